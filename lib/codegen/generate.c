#include <stdlib.h>
#include <string.h>

#include "lib/codegen/listing.h"
#include "lib/cuda/kernels/interface.h"

enum { MAX_CHUNK_BYTES = 64 };

/* The fewest elements of a size that make whole vectors, unless they would take too many registers. */
static size_t chunk_for(size_t size)
{
    const size_t count = VECTOR_BYTES / power_of_two_in(size, VECTOR_BYTES);
    return count * size <= MAX_CHUNK_BYTES ? count : 1;
}

static void list_access(Listing *listing, const Iter *it, bool writes)
{
    text_print(&listing->nodes,
               "template <bool WIDE, u32 N> static DEVICE void %s(const Arguments &p, u64 i, %sItem (&x)[N]) {\n",
               writes ? "write" : "read", writes ? "const " : "");
    if (it->kind->text)
        it->kind->text(it, writes, &listing->nodes);
    text_add(&listing->nodes, "\n}\n");
}

static void note_parallel_array(Listing *listing, const Iter *it, size_t word)
{
    const size_t chunk = chunk_for(it->type->size);
    listing->chunk = listing->chunk ? smaller(listing->chunk, chunk) : chunk;
    listing->is_strided |= it->array.strided;
    if (is_dense_array(it) && !is_large(it->type))
        text_print(&listing->prefetches, " prefetch_range(p.word[%zu] + i * %u, n * %u);", word, it->type->size,
                   it->type->size);
}

static void list_iter(Visitor *visitor, Iter *it, Reach reach)
{
    Listing *listing = (Listing *)visitor;
    const unsigned number = listing->next_number++;
    const size_t word = listing->packing.argument_count;
    pack_iter(it, &listing->packing);
    if (reach.parallel && is_array(it))
        note_parallel_array(listing, it, word);

    text_print(&listing->nodes, "struct n%u { // %s\ntypedef %s Item;\nenum { WORD = %zu };\n", number,
               it->kind->name, cuda_type(listing, it->type).text, word);
    if (it->formula)
        pop_as(listing, "Formula", SIZE_MAX);
    for (size_t k = it->count; k--;)
        pop_as(listing, "Child", k);
    if (reach.reads)
        list_access(listing, it, false);
    if (reach.writes)
        list_access(listing, it, true);
    text_add(&listing->nodes, "};\n");
    push(listing, number);
}

/* `number` is the operand's place in its list. */
static void list_iter_operand(Listing *listing, const Step *step, const Operand *operand, unsigned number)
{
    const Iter *it = operand_iter(step, operand);
    text_print(&listing->nodes, "#define %s %d\n", operand->macro, it != NULL);
    if (!it)
        return;

    /* Its nodes. */
    listing->chunk = 0;
    listing->is_strided = false;
    text_truncate(&listing->prefetches, 0);
    visit_operand(&listing->visitor, step, operand);
    pop_as(listing, "Root", number);
    const bool has_length = operand_length(step, operand);
    if (has_length)
        pop_as(listing, "Length", number);

    /* The struct that the kernel knows it by. */
    text_print(
        &listing->nodes,
        "struct %s : Root%u {\nstatic constexpr u32 ROLE = %u, CHUNK = %zu; static constexpr bool DENSE = %d, STRIDED = %d;\n"
        "static DEVICE Item *address(const Arguments &p) { return (Item *)p.word[WORD]; }\n"
        "static DEVICE void prefetch(const Arguments &p, u64 i, u32 n) {%s }\n",
        operand->name, number, number, listing->chunk ? listing->chunk : chunk_for(it->type->size),
        is_dense_array(it) && !is_large(it->type), listing->is_strided, text_string(&listing->prefetches));
    text_add(&listing->nodes, "static DEVICE u64 length(const Arguments &p, u64 planned) { ");
    text_print(&listing->nodes, has_length ? "return get<Length%u>(p, 0); }\n};\n" : "return planned; }\n};\n",
               number);
}

static void list_operands(Listing *listing, const Step *step)
{
    unsigned number = 0;
    EACH_OPERAND(operand, step) {
        if (operand->use != OPERAND_FORMULA) {
            list_iter_operand(listing, step, operand, number);
        } else if (operand_formula(step, operand)) {
            visit_operand(&listing->visitor, step, operand);
            pop_as(listing, operand->name, SIZE_MAX);
        }
        number++;
    }
}

/* Users' functions come first, where no name of the kernel's can reach them. */
static void assemble(Text *out, const Listing *listing, const Variant *variant)
{
#define DATA_ERROR_TEXT(name, ...) ", " #name
    text_add(out, "#include \"basics.cuh\"\n#include \"segment_places.cuh\"\n");
    if (listing->functions.length)
        text_print(out, "#include \"c_prelude.cuh\"\n%s\n", listing->functions.bytes);
    text_print(out,
               "enum { NO_DATA_ERROR" DATA_ERRORS(
                   DATA_ERROR_TEXT) " };\nstruct Arguments { Header header; u64 word[%zu]; };\n",
               larger(listing->packing.argument_count, 1));
    for (size_t k = 0; k < COUNT_OF(variant->defines) && variant->defines[k].name; k++)
        text_print(out, "#define %s %zu\n", variant->defines[k].name, variant->defines[k].value);
    text_print(out, "%s%s#include \"%s\"\n", text_string(&listing->types), text_string(&listing->nodes),
               variant->file);
}

bool generate_kernel(Text *out, const KernelSpec *spec, Fault *fault)
{
    Listing listing = {.visitor = {list_iter, list_formula}, .liftings = spec->liftings};
    call_begin(&listing.call);
    list_operands(&listing, spec->step);
    assemble(out, &listing, &spec->variant);

    if (call_failed(&listing.call))
        fault_set(fault, listing.call.fault.status, "%s", listing.call.fault.message);
    Text *parts[] = {&listing.functions, &listing.types, &listing.nodes, &listing.prefetches};
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        out->failed |= parts[k]->failed;
        text_free(parts[k]);
    }
    call_end(&listing.call);
    if (out->failed)
        fault_out_of_memory(fault);
    return !fault->status;
}
