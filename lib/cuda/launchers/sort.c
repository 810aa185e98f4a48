/* The shapes and passes of kernels/sort.cuh. */
#include <string.h>

#include "lib/cuda/launchers/segments.h"

enum { SORT_TILES, CUT_RUNS, MERGE_RUNS, FIND_SPANS };
enum {
    CUT_THREADS = 128,
    /* For each multiprocessor. From here on the card is full of large tiles, and their longer compilation pays. */
    LARGE_SORT = 32768,
    /* The comparator is inlined four times for each of a thread's items, so one with more text than this gets few.
     */
    LONG_TEXT = 400,
};

typedef struct {
    size_t threads, items; /* An odd number of items keeps a warp's lanes in different banks. */
    size_t blocks;         /* That a multiprocessor should hold at once. */
    size_t levels;         /* A pass merges up to 2^levels runs. */
} Shape;

/* Whether comparing costs more than moving. */
static bool is_costly(const Formula *test)
{
    size_t text = 0;
    for (size_t k = 0; k < test->count; k++) {
        const Term *term = test->terms[k];
        if (term->kind == TERM_POINTER || (term->kind == TERM_ELEMENT && term->count)) return true;
        if (term->kind == TERM_CALL) text += strlen(term->function->definition.source);
    }
    return text > LONG_TEXT;
}

/* The most items that `words` registers hold, within the bounds, as an odd number. */
static size_t items_in(size_t words, const Type *type, size_t most)
{
    const size_t registers = type->size / power_of_two_in(type->size, 4);
    return (larger(smaller(words / registers, most), 3) - 1) | 1;
}

/* Measured on an H100. Each shape fits in the 64 KiB of shared memory that the smallest card has. */
static Shape shape_of(const Step *step, const Card *card)
{
    const Type *type = step->iters[ROLE_IN]->type;
    const size_t threads = type->size > 32 ? 256 : 512;
    if (is_costly(step->test)) return (Shape){threads, items_in(23, type, 7), 2, 5};
    if (type->size > 32 || step->length < LARGE_SORT * card->multiprocessors)
        return (Shape){threads, items_in(23, type, 15), 2, 5};
    if (step->iters[ROLE_SEGMENTS]) return (Shape){256, items_in(33, type, 33), 4, 5};
    return type->size > 8 ? (Shape){256, items_in(60, type, 47), 3, 4} : (Shape){256, items_in(47, type, 47), 4, 5};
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

/* At least the size of the kernel's Margin. */
static size_t margin_bytes(const Step *step, Shape shape)
{
    return (step->iters[ROLE_SEGMENTS] ? 29 : 8) * shape.threads + 512;
}

static Grid warp_for_each(size_t count)
{
    return (Grid){divide_up(count, CUT_THREADS / 32), CUT_THREADS, 0};
}

/* How long the segments are is not known here, so they get the passes that one would need if it were the only one.
 */
static void run(Launch *launch)
{
    const Step *step = launch->step;
    const Iter *segments = step->iters[ROLE_SEGMENTS];
    const Shape shape = shape_of(step, launch->card);
    const size_t tiles = divide_up(step->length, tile_length(shape));
    const size_t element_bytes = shape.threads * shape.items * step->iters[ROLE_IN]->type->size;
    Grid grid = {tiles, shape.threads, element_bytes + margin_bytes(step, shape)};
    SortParameters parameters = {
        {.length = step->length}, segments ? segments->length : 0, .spans = (void *)launch->scratch};
    if (segments) launch_kernel(launch, FIND_SPANS, warp_for_each(tiles + 1), &parameters);
    launch_kernel(launch, SORT_TILES, grid, &parameters);
    grid.blocks *= segments ? 2 : 1;
    for (; parameters.pass * shape.levels < levels_for(tiles); parameters.pass++) {
        parameters.tiling.tags = launch_tags(launch, &parameters.tiling.tag);
        launch_kernel(launch, CUT_RUNS, warp_for_each(tiles - 1), &parameters);
        launch_kernel(launch, MERGE_RUNS, grid, &parameters);
    }
}

Plan plan_sort(const Step *step, const Card *card)
{
    const bool segmented = step->iters[ROLE_SEGMENTS];
    const Shape shape = shape_of(step, card);
    const size_t tiles = divide_up(step->length, tile_length(shape));
    const Variant variant = {"sort.cuh",
                             {{"THREADS", shape.threads},
                              {"ITEMS", shape.items},
                              {"BLOCKS", shape.blocks},
                              {"LEVELS", shape.levels},
                              {"TILE", tile_length(shape)},
                              {"TILE_WORDS", tile_words(shape)},
                              {"MARGIN_BYTES", margin_bytes(step, shape)},
                              {"MODE", 1},
                              {"CUT_THREADS", CUT_THREADS},
                              index_bytes(step, step->length)}};
    return (Plan){variant,
                  {"sort_tiles", "cut_runs", "merge_runs", segmented ? "find_spans" : NULL},
                  .scratch_bytes = segmented ? (tiles + 1) * sizeof(Span) : 0,
                  .tag_words = tiles * tile_words(shape),
                  .run = run};
}
