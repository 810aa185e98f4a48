#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/tiles.h"

enum { REDUCE_SHARES, COMBINE_PARTIALS, REDUCE_FEW_SEGMENTS };

enum {
    THREADS = 128,
    WARPS = THREADS / 32,
    /* For a small accumulator: a warp has one round in flight, so it takes many warps to keep memory busy. */
    BLOCKS = 8,
    TREE_LEVELS = 7,
    /* In reduce_few_segments. */
    FEW_THREADS = 512,
};

static size_t total_bytes(const Step *step)
{
    return (size_t)step->segmented_reduce.fold.op->type->size + step->segmented_reduce.fold.op->type->alignment;
}

static size_t partials_bytes(const Step *step)
{
    const size_t alignment = larger(step->segmented_reduce.fold.op->type->alignment, sizeof(Word));
    return round_up(step->segmented_reduce.fold.op->type->size + total_bytes(step), alignment) + alignment;
}

static size_t fixed_bytes(const Step *step)
{
    return (WARPS + TREE_LEVELS) * total_bytes(step);
}

static size_t few_bytes(const Step *step)
{
    return FEW_THREADS / 32 * (total_bytes(step) + sizeof(uint32_t));
}

typedef struct {
    Visitor visitor;
    bool harmless;
} Harm;

static void note_iter(Visitor *visitor, Iter *it, Reach reach)
{
    (void)reach;
    ((Harm *)visitor)->harmless &= !it->kind->verify;
}

static void note_formula(Visitor *visitor, const Formula *formula)
{
    for (size_t k = 0; k < formula->count; k++) {
        const Term *term = formula->terms[k];
        const bool divides =
            term->kind == TERM_OPERATION && (term->operation == OP_DIVIDE || term->operation == OP_MODULUS);
        if (divides || term->kind == TERM_CALL || (term->kind == TERM_ELEMENT && term->count))
            ((Harm *)visitor)->harmless = false;
    }
}

/* Whether reading an element that is not wanted calls no function of the user's, and can meet no data error. */
static bool is_harmless(Iter *it)
{
    Harm harm = {{note_iter, note_formula}, true};
    visit_iter(&harm.visitor, it, (Reach){.reads = true, .parallel = true});
    return harm.harmless;
}

void plan_segmented_reduce(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"reduce_shares", "combine_partials", "reduce_few_segments", NULL};
    const SegmentedReduceStep *reduce = &step->segmented_reduce;
    Iter *in = reduce->fold.in;
    const size_t shares = shares_for(step->length, in->length, WARPS);
    const size_t combining_blocks = divide_up(shares, THREADS);
    plan->spec.variant = (Variant){"segmented_reduce.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", reduce->fold.op->type->size <= sizeof(float) ? BLOCKS : 1},
                                    {"FIXED_BYTES", fixed_bytes(step)},
                                    {"PARTIALS_BYTES", partials_bytes(step)},
                                    {"FEW_THREADS", FEW_THREADS},
                                    {"FEW_BYTES", few_bytes(step)},
                                    {"READS_ARE_PURE", is_harmless(in)},
                                    index_bytes(reduce->segments, in->length)}};
    plan->entries = entries;
    const size_t lanes = step->exact_length ? 32 : lanes_for_segment(step->length, in->length);
    const SegmentedReduceParameters q = {.tiling = {shares, .items = (unsigned)lanes},
                                         .count = step->length,
                                         .length = smaller(in->length, PTRDIFF_MAX),
                                         .argument = (uintptr_t)reduce->segments.bounds->argument,
                                         .partials = scratch_offset(0)};

    /* With lengths that are read on the device, both ways are launched, and one of them does nothing. */
    if (step->exact_length || are_few_segments(step->length, in->length)) {
        const size_t threads = smaller(step->length, MOST_FEW_SEGMENTS) * lanes;
        const Grid grid = {divide_up(threads, FEW_THREADS), FEW_THREADS, few_bytes(step)};
        add_tiled_launch(call, plan, (Launch){REDUCE_FEW_SEGMENTS, grid, PARAMETERS(q)});
        if (!step->exact_length)
            return;
    }

    /* A warp for each share, and then a thread for each share's partial totals. */
    plan->scratch_bytes = shares * partials_bytes(step);
    plan->status_words = tree_words(combining_blocks, total_bytes(step));
    const uint32_t partials = SCRATCH_POINTER(SegmentedReduceParameters, partials);
    add_tiled_launch(call, plan,
                     (Launch){REDUCE_SHARES, {shares / WARPS, THREADS, 0}, PARAMETERS(q), NEW_EPOCH, partials});
    add_tiled_launch(
        call, plan,
        (Launch){
            COMBINE_PARTIALS, {combining_blocks, THREADS, fixed_bytes(step)}, PARAMETERS(q), SAME_EPOCH, partials});
}
