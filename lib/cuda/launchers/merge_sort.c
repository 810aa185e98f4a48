/* The shapes and passes of kernels/merge_sort/merge_sort.cuh. */
#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/sort.h"

/* A kernel has at most one of the last two. */
enum { SORT_TILES, PARTITION_RUNS, MERGE_RUNS, FIND_SPANS, PROBE_NEIGHBOURS = FIND_SPANS };
enum {
    CUT_THREADS = 128,
    CUT_BLOCKS = 12,
    /* The search for cuts counts to about ten times the length. Up to this one, that fits in 32 bits. */
    NARROW_CUTS = 1 << 27,
    /* Elements for each multiprocessor. From here on the card is full even of large tiles. */
    LARGE_SORT = 32768,
    /* A cheap comparator is inlined several times for each of a thread's items. One that does more is not. */
    MOST_CHEAP_OPERATIONS = 66,
    BULKY_BYTES = 32,
    /* With the spare, scratch memory then stays within 105% of the data. */
    BYTES_FOR_ONE_OF_CUTS = 21,
};

typedef struct {
    size_t threads, items; /* An odd number of items keeps a warp's lanes in different banks. */
    size_t blocks;         /* That a multiprocessor should hold at once. */
    size_t levels;         /* A pass merges up to 2^levels runs. */
    size_t stride_bits;    /* That a step of the search for cuts settles: 2 waits less, and 1 reads less. */
} Shape;

static bool reads_host(const Formula *before, const Lifting *liftings)
{
    for (size_t k = 0; k < before->count; k++) {
        const Lifted *lifted = before->terms[k]->kind == TERM_CALL ? lifted_call(liftings, before->terms[k]) : NULL;
        if (lifted && lifted->needs.reads_host)
            return true;
    }
    return false;
}

bool is_costly(const Formula *before, const Lifting *liftings)
{
    size_t operations = 0;
    for (size_t k = 0; k < before->count; k++) {
        const Term *term = before->terms[k];
        const bool reads_memory = term->kind == TERM_POINTER || (term->kind == TERM_ELEMENT && term->count);
        if (reads_memory)
            return true;
        if (term->kind != TERM_CALL)
            continue;
        const Lifted *lifted = lifted_call(liftings, term);
        operations += lifted ? lifted->operations : term->function->operations;
    }
    return operations > MOST_CHEAP_OPERATIONS || reads_host(before, liftings);
}

/* The most items that `words` registers hold, within the bounds, as an odd number. */
static size_t items_in(size_t words, const Type *type, size_t most)
{
    const size_t registers = type->size / power_of_two_in(type->size, 4);
    return (larger(smaller(words / registers, most), 3) - 1) | 1;
}

/* Each pair of runs in a merge may leave a thread part full. Tiles begin on sectors. */
static size_t tile_length(Shape shape)
{
    return (shape.threads - ((size_t)1 << shape.levels) / 2) * shape.items / 32 * 32;
}

/* A mark, and a cut for each run, of two words each. */
static size_t tile_words(Shape shape)
{
    return 2 + ((size_t)2 << shape.levels);
}

static size_t passes_of(const Step *step, Shape shape)
{
    return divide_up(levels_for(divide_up(step->length, tile_length(shape))), shape.levels);
}

/* The places for elements in the tiles of the busiest multiprocessor. */
static size_t busiest_load(const Step *step, Shape shape, const Card *card)
{
    const size_t tiles = divide_up(step->length, tile_length(shape));
    return divide_up(tiles, larger(card->multiprocessors, 1)) * shape.threads * shape.items;
}

/* Measured on an H100. Each shape fits in the 64 KiB of shared memory that the smallest card has. A short sort
 * takes as long as one thread does, so it has few items; a long one gains from few passes, so it has many. */
static Shape fastest_shape(const Step *step, const StepPlan *plan)
{
    const Card *card = plan->card;
    const Type *type = step->sort.in->type;
    const bool segmented = step->sort.segments.bounds;
    const bool is_short = step->length < LARGE_SORT * card->multiprocessors;
    const Shape tiny = {256, items_in(23, type, 5), 2, 1, 2};
    if (step->length <= tile_length(tiny))
        return tiny;
    const bool costly = is_costly(step->sort.before, plan->spec.liftings);
    const Shape half = {256, items_in(23, type, costly ? 7 : 11), 2, 5, 2};
    const Shape full = {512, half.items, 2, 5, 2};
    if (type->size > BULKY_BYTES)
        return half;
    /* Half the threads sort a tile sooner, but that makes up neither for another pass, nor for more kernels in the
     * precompiled table. With only a few tiles for each multiprocessor, their length should divide the work evenly.
     */
    if (is_short && !segmented && !step->sort.key && passes_of(step, half) == passes_of(step, full)) {
        const Shape longer = {256, items_in(35, type, 17), 2, 5, 2};
        return !costly && busiest_load(step, longer, card) < busiest_load(step, half, card) ? longer : half;
    }
    if (is_short || (costly && segmented))
        return full;
    if (costly) {
        /* What the resident tiles point to should stay in the L2 cache. With two blocks, scattered objects do not.
         */
        const size_t blocks = reads_host(step->sort.before, plan->spec.liftings) ? 1 : 2;
        return (Shape){512, items_in(23, type, 11), blocks, 5, 2};
    }
    if (segmented)
        return (Shape){256, items_in(41, type, 41), 4, 5, 1};
    return (Shape){256, items_in(60, type, 47), type->size > 4 ? 3 : 4, 5, 1};
}

/* A long sort of narrow elements merges fewer runs at once, or their cuts would take too much memory. */
static Shape shape_of(const Step *step, const StepPlan *plan)
{
    Shape shape = fastest_shape(step, plan);
    const size_t size = step->sort.in->type->size;
    if (step->length < LARGE_SORT * plan->card->multiprocessors)
        return shape;
    while (shape.levels > 1 && tile_words(shape) * sizeof(Word) * BYTES_FOR_ONE_OF_CUTS > tile_length(shape) * size)
        shape.levels--;
    return shape;
}

/* At least the size of the kernel's SortStorage. */
static size_t storage_bytes(const Step *step, Shape shape)
{
    return (step->sort.segments.bounds ? 29 : 8) * shape.threads + 512;
}

static Grid warp_for_each(size_t count)
{
    return (Grid){divide_up(count, CUT_THREADS / 32), CUT_THREADS, 0};
}

/* What lies between segments must not be compared. */
static bool has_probe(const Step *step, const StepPlan *plan)
{
    return !step->sort.segments.bounds && reads_host(step->sort.before, plan->spec.liftings);
}

/* The lengths of segments are not known here, so they get the passes that the whole input would need. */
static void add_launches(Call *call, const Step *step, Shape shape, StepPlan *plan)
{
    const Iter *segments = step->sort.segments.bounds;
    const size_t tiles = divide_up(step->length, tile_length(shape));
    const size_t element_bytes = shape.threads * shape.items * step->sort.in->type->size;
    const uint32_t spans = SCRATCH_POINTER(SortParameters, spans);
    Grid grid = {tiles, shape.threads, element_bytes + storage_bytes(step, shape)};
    SortParameters q = {.tiling.length = step->length,
                        .segment_count = segments ? segments->length : 0,
                        .spans = scratch_offset(0),
                        .skips_gaps = step->sort.skips_gaps};

    if (has_probe(step, plan) && tiles > 1)
        add_tiled_launch(call, plan, (Launch){PROBE_NEIGHBOURS, {tiles, shape.threads, 0}, PARAMETERS(q)});

    /* Each tile is sorted by itself. */
    if (segments)
        add_tiled_launch(call, plan,
                         (Launch){FIND_SPANS, warp_for_each(tiles + 1), PARAMETERS(q), NO_EPOCH, spans});
    add_tiled_launch(call, plan, (Launch){SORT_TILES, grid, PARAMETERS(q), NO_EPOCH, spans});

    /* The merge passes. A tile may hold the end of one segment and the beginning of another. */
    grid.blocks *= segments ? 2 : 1;
    for (q.pass = 0; q.pass < passes_of(step, shape); q.pass++) {
        add_tiled_launch(call, plan,
                         (Launch){PARTITION_RUNS, warp_for_each(tiles - 1), PARAMETERS(q), NEW_EPOCH, spans});
        add_tiled_launch(call, plan, (Launch){MERGE_RUNS, grid, PARAMETERS(q), SAME_EPOCH, spans});
    }
}

void plan_merge_sort(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"sort_tiles", "partition_runs", "merge_runs", NULL};
    static const char *const segmented_entries[] = {"sort_tiles", "partition_runs", "merge_runs", "find_spans",
                                                    NULL};
    static const char *const probed_entries[] = {"sort_tiles", "partition_runs", "merge_runs", "probe_neighbours",
                                                 NULL};
    const bool segmented = step->sort.segments.bounds;
    const bool probes = has_probe(step, plan);
    const Shape shape = shape_of(step, plan);
    const size_t tiles = divide_up(step->length, tile_length(shape));
    plan->spec.variant = (Variant){"merge_sort.cuh",
                                   {{"THREADS", shape.threads},
                                    {"ITEMS", shape.items},
                                    {"BLOCKS", shape.blocks},
                                    {"LEVELS", shape.levels},
                                    {"TILE", tile_length(shape)},
                                    {"TILE_WORDS", tile_words(shape)},
                                    {"STORAGE_BYTES", storage_bytes(step, shape)},
                                    {"STRIDE_BITS", shape.stride_bits},
                                    {"CUT_THREADS", CUT_THREADS},
                                    {"CUT_BLOCKS", shape.stride_bits > 1 ? 1 : CUT_BLOCKS},
                                    {"WIDE_CUTS", step->length > NARROW_CUTS},
                                    {"PROBES", probes},
                                    {"HAS_COSTLY_ORDER", is_costly(step->sort.before, plan->spec.liftings)},
                                    index_bytes(step->sort.segments, step->length)}};
    plan->entries = segmented ? segmented_entries : probes ? probed_entries : entries;
    plan->scratch_bytes = segmented ? (tiles + 1) * sizeof(Span) : 0;
    plan->status_words = tiles * tile_words(shape);
    add_launches(call, step, shape, plan);
}
