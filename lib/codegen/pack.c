/* One walk that finds a step's key and arguments, and builds no text. */
#include <string.h>

#include "lib/codegen/listing.h"

static void pack_type(const Type *type, Packing *packing)
{
    pack_key(packing, (uint64_t)type->size << 32 | (uint64_t)type->alignment << 16 | type->count << 8 | type->kind);
    for (size_t k = 0; k < type->count; k++)
        pack_type(type->members[k], packing);
}

void pack_iter(const Iter *it, Packing *packing)
{
    pack_key(packing, it->count << 8 | it->kind->node);
    pack_type(it->type, packing);
    if (it->kind->pack)
        it->kind->pack(it, packing);
}

static void pack_function(const Term *call, const Lifting *liftings, Packing *packing)
{
    const Lifted *lifted = lifted_call(liftings, call);
    pack_key(packing, lifted ? lifted->hash.low : call->function->hash[0]);
    pack_key(packing, lifted ? lifted->hash.high : call->function->hash[1]);
}

static void pack_term(const Term *term, const Lifting *liftings, Packing *packing)
{
    pack_key(packing, (uint64_t)term->error << 32 | term->count << 8 | term->kind);
    pack_type(term->type, packing);
    for (size_t k = 0; k < term->count; k++)
        pack_key(packing, term->operands[k]->place);
    if (term->kind == TERM_ARGUMENT || term->kind == TERM_LITERAL || term->kind == TERM_MEMBER ||
        term->kind == TERM_AT_MOST || term->kind == TERM_SLICE || term->kind == TERM_PLACE)
        pack_key(packing, term->index);
    if (term->kind == TERM_OPERATION)
        pack_key(packing, term->operation);
    if (term->kind == TERM_CALL)
        pack_function(term, liftings, packing);
}

void pack_formula(const Formula *formula, const Lifting *liftings, Packing *packing)
{
    pack_key(packing, formula->count << 16 | formula->arity << 8 | 255);
    for (size_t k = 0; k < formula->arity; k++)
        pack_type(formula->parameters[k], packing);
    for (size_t k = 0; k < formula->count; k++)
        pack_term(formula->terms[k], liftings, packing);
    pack_argument(packing, (uintptr_t)formula->argument);
    /* Translated machine code checks its indices against these. */
    for (size_t k = 0; k < formula->count; k++)
        if (formula->terms[k]->kind == TERM_POINTER)
            pack_argument(packing, formula->terms[k]->source->length * formula->terms[k]->type->size);

    /* And it finds globals by these. */
    for (size_t k = 0; k < formula->count; k++) {
        const Lifted *lifted = lifted_call(liftings, formula->terms[k]);
        for (size_t m = 0; lifted && m < lifted->needs.displacement_count; m++)
            pack_argument(packing, lifted->needs.displacements[m]);
    }
}

typedef struct {
    Visitor visitor;
    const Lifting *liftings;
    Packing *packing;
    uint32_t operand_bit;
} Packer;

static void on_iter(Visitor *visitor, Iter *it, Reach reach)
{
    const Packer *packer = (const Packer *)visitor;
    packer->packing->vector_operand = reach.parallel && is_dense_array(it) ? packer->operand_bit : 0;
    pack_iter(it, packer->packing);
}

static void on_formula(Visitor *visitor, const Formula *formula)
{
    const Packer *packer = (const Packer *)visitor;
    pack_formula(formula, packer->liftings, packer->packing);
}

Hash pack_kernel(const KernelSpec *spec, Packing *packing)
{
    packing->key_count = 0;
    packing->argument_count = 0;
    packing->relocation_count = 0;

    /* The step's operands. */
    Packer packer = {{on_iter, on_formula}, spec->liftings, packing, .operand_bit = 1};
    EACH_OPERAND(operand, spec->step) {
        const bool is_there = operand_iter(spec->step, operand) || operand_formula(spec->step, operand);
        pack_key(packing, (uint64_t)is_there + (operand_length(spec->step, operand) != NULL));
        visit_operand(&packer.visitor, spec->step, operand);
        packer.operand_bit <<= 1;
    }

    /* The kernel's file, which implies the primitive, and its tuning. */
    const Variant *variant = &spec->variant;
    pack_key(packing, hash_bytes(variant->file, strlen(variant->file)).low);
    for (size_t k = 0; k < COUNT_OF(variant->defines) && variant->defines[k].name; k++)
        pack_key(packing, variant->defines[k].value);
    return packed_key(packing);
}
