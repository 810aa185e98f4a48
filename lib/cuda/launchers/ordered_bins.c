#include "lib/cuda/launchers/launcher.h"
#include "lib/functor/float_sums.h"

enum { FILL_TABLES, COMBINE_TABLES };

enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    /* For an accumulator of up to a word: the blocks that a multiprocessor holds, and the rows that a warp has in
     * flight. */
    BLOCKS = 4,
    ROWS = 8,
    /* Each bit of a bin's number costs a ballot. Tables that need no more than this share a kernel. */
    LEAST_BIN_BITS = 6,
};

/* An even number. The bin after the last stands for all that are not in the table. */
static size_t bits_for(size_t bins)
{
    size_t bits = LEAST_BIN_BITS;
    while (bins >> bits)
        bits += 2;
    return bits;
}

/* Lengths that turn out shorter may make more blocks. */
static size_t most_blocks(const Step *step, size_t cell_bytes)
{
    const size_t length = step->ordered_bins.fold.in->length;
    const size_t bins = step->ordered_bins.out->length;
    const size_t warps = warps_with_tables(bins * cell_bytes, WARPS);
    if (step->exact_length)
        return smaller(divide_up(length, warps * BIN_SPAN_UNIT), MOST_BIN_BLOCKS);
    return divide_up(length, warps * bin_span_for(length, bins, warps));
}

void plan_ordered_bins(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {[FILL_TABLES] = "fill_tables", [COMBINE_TABLES] = "combine_tables", NULL};
    const OrderedBinsStep *ordered = &step->ordered_bins;
    const size_t length = ordered->fold.in->length;
    const size_t bins = ordered->out->length;
    const size_t size = larger(ordered->fold.op->type->size, 1);
    const bool has_flags = !is_float_sum(ordered->fold.op);
    const size_t cell_bytes = size + has_flags;
    const size_t window_bins = smaller(bins, plan->card->shared_bytes / cell_bytes);
    plan->spec.variant = (Variant){"ordered_bins.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", size <= sizeof(Word) ? BLOCKS : 1},
                                    {"ROWS", larger(1, ROWS / divide_up(size, sizeof(Word)))},
                                    {"BIN_BITS", bits_for(window_bins)},
                                    {"HAS_FLAGS", has_flags}}};
    plan->entries = entries;

    /* Every block but the last has an element for each bin of its table. */
    const size_t blocks = most_blocks(step, cell_bytes);
    const size_t cells = smaller(blocks * bins, saturating_add(length, bins));
    plan->scratch_bytes = cells * cell_bytes;
    const OrderedBinsParameters q = {.length = length,
                                     .bins = bins,
                                     .argument = (uintptr_t)ordered->bins->argument,
                                     .totals = scratch_offset(0),
                                     .flags = scratch_offset(cells * size),
                                     .window_bins = (unsigned)window_bins};
    const uint32_t tables =
        SCRATCH_POINTER(OrderedBinsParameters, totals) | SCRATCH_POINTER(OrderedBinsParameters, flags);

    /* A warp for each span, and then one for each bin. */
    const size_t table_bytes = window_bins * cell_bytes;
    const Grid filling = {blocks, THREADS, larger(table_bytes, smaller(WARPS * table_bytes, BLOCK_TABLE_BYTES))};
    const Grid combining = {divide_up(bins, WARPS), THREADS, THREADS * cell_bytes};
    if (blocks)
        add_launch(call, plan, (Launch){FILL_TABLES, filling, PARAMETERS(q), .scratch_pointers = tables});
    add_launch(call, plan, (Launch){COMBINE_TABLES, combining, PARAMETERS(q), .scratch_pointers = tables});
}
