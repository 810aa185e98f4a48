/* A formula as a CUDA function, with one line for each term. */
#include <stdio.h>
#include <string.h>

#include "lib/cfront/translate.h"
#include "lib/codegen/listing.h"

static size_t operand(const Term *term, size_t k)
{
    return term->operands[k]->place;
}

/* Whether two calls run the same text. */
static bool call_alike(const Listing *listing, const Term *a, const Term *b)
{
    const Lifted *lifted = lifted_call(listing->liftings, a);
    if (lifted != lifted_call(listing->liftings, b))
        return false;
    return lifted || memcmp(a->function->hash, b->function->hash, sizeof a->function->hash) == 0;
}

/* Lists the function, unless an earlier call has. */
static unsigned function_number(Listing *listing, const Term *call)
{
    for (const Seen *seen = listing->seen_functions; seen; seen = seen->next)
        if (call_alike(listing, seen->what, call))
            return seen->number;
    const unsigned number = remember(listing, &listing->seen_functions, call);
    const Lifted *lifted = lifted_call(listing->liftings, call);
    if (lifted)
        text_print(&listing->functions, "#include \"x86.cuh\"\nnamespace lifted%u {\n%s}\n", number, lifted->text);
    else
        translate_function(&listing->functions, call->function, number, &listing->call.fault);
    return number;
}

/* The displacements of each call follow the sizes of all bound arrays. */
static void list_needs(Listing *listing, const Formula *formula, const Term *term)
{
    size_t word = 1;
    for (size_t k = 0; k < formula->count; k++) {
        const Lifted *earlier = k < term->place ? lifted_call(listing->liftings, formula->terms[k]) : NULL;
        word += earlier ? earlier->needs.displacement_count : formula->terms[k]->kind == TERM_POINTER;
    }

    const Needs *needs = &lifted_call(listing->liftings, term)->needs;
    text_add(&listing->nodes, needs->uses_mirror ? ", p.header.mirror" : "");
    for (size_t k = 0; k < needs->displacement_count; k++)
        text_print(&listing->nodes, ", p.word[WORD + %zu]", word + k);
}

/* The sizes of bound arrays follow the formula's own argument, in the order of their terms. */
static void list_lifted_call(Listing *listing, const Formula *formula, const Term *term)
{
    Text *out = &listing->nodes;
    text_print(out, "{}; if (const u32 error = lifted%u::run(&t%zu", function_number(listing, term), term->place);
    for (size_t k = 0; k < term->count; k++) {
        size_t word = 1;
        for (size_t m = 0; m < operand(term, k); m++)
            word += formula->terms[m]->kind == TERM_POINTER;
        text_print(out, ", address_of(t%zu)", operand(term, k));
        if (term->operands[k]->kind == TERM_POINTER)
            text_print(out, ", p.word[WORD + %zu]", word);
    }
    list_needs(listing, formula, term);
    text_add(out, ")) report_error(p.header, error, p.word[WORD], 0, 0)");
}

static void list_call(Listing *listing, const Term *term)
{
    Text *out = &listing->nodes;
    text_print(out, "{}; function%u(&t%zu", function_number(listing, term), term->place);
    for (size_t k = 0; k < term->count; k++)
        text_print(out,
                   term->operands[k]->kind == TERM_POINTEE ? ", same_bits<void *>(t%zu)" : ", address_of(t%zu)",
                   operand(term, k));
    text_add(out, ")");
}

static void list_operation(Listing *listing, const Term *term)
{
    const Type *type = term->operands[0]->type;
    text_print(&listing->nodes, "; { typedef %s T; typedef u%zu U; const T a = t%zu, b = t%zu; t%zu = %s; }",
               cuda_type(listing, type).text, 8 * larger(type->size, 4), operand(term, 0), operand(term, 1),
               term->place, operation_text(term->operation, type));
}

static void list_at_most(Listing *listing, const Term *term)
{
    text_print(&listing->nodes,
               " = t%zu; { const u64 value = t%zu, highest = %zuull;\n"
               "if (value > highest) report_error(p.header, %u, p.word[WORD], value, highest); }",
               operand(term, 0), term->place, (size_t)term->index, (unsigned)term->error);
}

/* Member by member, so that the padding stays zero. */
static void list_members_into(Listing *listing, const Term *term, const Type *type, size_t offset, const char *path)
{
    if (!is_zip(type))
        text_print(&listing->nodes, "; place<%zu>(t%zu, t%zu%s)", offset, term->place, operand(term, 0), path);
    for (size_t k = 0; k < type->count; k++) {
        const size_t bytes = strlen(path) + 24;
        char *longer = call_allocate(&listing->call, bytes);
        if (!longer)
            return;
        snprintf(longer, bytes, "%s.m%zu", path, k);
        list_members_into(listing, term, type->members[k], offset + type->offsets[k], longer);
    }
}

static void list_conversion(Listing *listing, const Term *term)
{
    const Type *from = term->operands[0]->type;
    const bool saturates = !is_integer(from) && is_integer(term->type) && term->type->kind != RJ_BOOL;
    const char *how = !is_number(from) || !is_number(term->type) ? "same_bits"
                      : saturates                                ? "saturate"
                                                                 : "static_cast";
    if (is_zip(from)) {
        text_add(&listing->nodes, "{}");
        list_members_into(listing, term, from, 0, "");
    } else {
        text_print(&listing->nodes, " = %s<%s>(t%zu)", how, cuda_type(listing, term->type).text, operand(term, 0));
    }
}

static bool calls_machine_code(const Listing *listing, const Formula *formula)
{
    for (size_t k = 0; k < formula->count; k++)
        if (lifted_call(listing->liftings, formula->terms[k]))
            return true;
    return false;
}

/* A large struct is only an address, so the first of its parts declares the bytes too. Machine code may branch on
 * more bytes than its source reads, so for that they are zeros. */
static void list_place(Listing *listing, const Formula *formula, const Term *term)
{
    Text *out = &listing->nodes;
    const char *zeros = calls_machine_code(listing, formula) ? "{}" : "";
    if (term->count > 1)
        text_print(out, " = t%zu", operand(term, 1));
    else if (is_large(term->type))
        text_print(out, "; Bytes<%u, %u> bytes%zu%s; t%zu.at = (char *)&bytes%zu", term->type->size,
                   term->type->alignment, term->place, zeros, term->place, term->place);
    else
        text_add(out, zeros);
    text_print(out, "; place<%zu>(*(char *)address_of(t%zu), t%zu)", (size_t)term->index, term->place,
               operand(term, 0));
}

/* What follows the term's name in its declaration. */
static void list_value(Listing *listing, const Formula *formula, const Term *term)
{
    Text *out = &listing->nodes;
    switch (term->kind) {
    case TERM_ARGUMENT:
        text_print(out, " = a%zu", (size_t)term->index);
        break;
    case TERM_LITERAL:
        text_print(out, " = %zuull", (size_t)term->index);
        break;
    case TERM_ELEMENT:
        text_print(out, term->count ? " = get<Source%zu>(p, t%zu)" : " = get<Source%zu>(p, %zu)", term->place,
                   term->count ? operand(term, 0) : 0);
        break;
    case TERM_POINTER:
        text_print(out, " = {(char *)p.word[Source%zu::WORD]}", term->place);
        break;
    case TERM_MEMBER:
        text_print(out, " = t%zu.m%zu", operand(term, 0), (size_t)term->index);
        break;
    case TERM_ZIP:
        for (size_t k = 0; k < term->count; k++)
            text_print(out, k ? ", t%zu" : " = {t%zu", operand(term, k));
        text_add(out, "}");
        break;
    case TERM_CONVERT:
        list_conversion(listing, term);
        break;
    case TERM_SLICE:
        text_print(out, "; memcpy(&t%zu, (char *)address_of(t%zu) + %zu, %u)", term->place, operand(term, 0),
                   (size_t)term->index, term->type->size);
        break;
    case TERM_PLACE:
        list_place(listing, formula, term);
        break;
    case TERM_OPERATION:
        list_operation(listing, term);
        break;
    case TERM_SELECT:
        text_print(out, " = t%zu ? t%zu : t%zu", operand(term, 0), operand(term, 1), operand(term, 2));
        break;
    case TERM_AT_MOST:
        list_at_most(listing, term);
        break;
    case TERM_CALL:
        list_call(listing, term);
        break;
    case TERM_COPY:
    case TERM_AFTER:
    case TERM_POINTEE:
        text_print(out, " = t%zu", operand(term, 0));
        break;
    }
}

void list_formula(Visitor *visitor, const Formula *formula)
{
    Listing *listing = (Listing *)visitor;
    Text *out = &listing->nodes;
    const unsigned number = listing->next_number++;
    text_print(out, "struct n%u {\nenum { WORD = %zu, ARITY = %zu };\n", number, listing->packing.argument_count,
               formula->arity);
    pack_formula(formula, listing->liftings, &listing->packing);
    for (size_t k = formula->count; k--;)
        if (formula->terms[k]->kind == TERM_ELEMENT || formula->terms[k]->kind == TERM_POINTER)
            pop_as(listing, "Source", k);

    text_print(out, "static DEVICE %s apply(const Arguments &p", cuda_type(listing, formula->type).text);
    for (size_t k = 0; k < formula->arity; k++)
        text_print(out, ", const %s &a%zu", cuda_type(listing, formula->parameters[k]).text, k);
    text_add(
        out,
        ") {\nconst auto by_zero = [&] { return report_error(p.header, DATA_ERROR_DIVISION, p.word[WORD], 0, 0), 0; };\n");
    for (size_t k = 0; k < formula->count; k++) {
        const Term *term = formula->terms[k];
        text_print(out, "%s t%zu", term->kind == TERM_POINTER ? "Large<0, 1>" : cuda_type(listing, term->type).text,
                   k);
        if (term->kind == TERM_CALL && lifted_call(listing->liftings, term))
            list_lifted_call(listing, formula, term);
        else
            list_value(listing, formula, term);
        text_add(out, ";\n");
    }
    text_print(out, "return t%zu;\n} };\n", formula->count - 1);
    push(listing, number);
}
