#include "lib/cuda/launchers/tiles.h"

enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    /* Vectors that a thread has in flight. */
    ROWS = 8,
    /* That a multiprocessor should hold, unless values are wide. */
    BLOCKS = 4,
    WIDENED_CHUNKS = 4,
};

/* An input that turns out shorter has shorter spans, and so may have more tiles. */
static size_t most_tiles(const Step *step, size_t span)
{
    if (!step->exact_length)
        return divide_up(step->length, span * WARPS);
    const size_t if_short = smaller(divide_up(step->length, (size_t)SPAN_UNIT * WARPS), WANTED_TILES);
    return larger(if_short, smaller(divide_up(step->length, (size_t)LONG_SPAN * WARPS), MOST_REDUCE_TILES));
}

void plan_reduce(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"reduce", NULL};
    const Fold *fold = &step->reduce.fold;
    const size_t size = fold->op->type->size;
    const size_t span = reduce_span_for(step->length, WARPS);
    const size_t tiles = most_tiles(step, span);
    plan->spec.variant = (Variant){"reduce.cuh",
                                   {{"THREADS", THREADS},
                                    {"ROWS", ROWS},
                                    {"WIDENED_CHUNKS", WIDENED_CHUNKS},
                                    {"BLOCKS", size <= sizeof(Word) ? BLOCKS : 1}}};
    plan->entries = entries;
    plan->status_words = tiles > 1 ? tree_words(tiles, size) : 0;

    const ReduceParameters q = {{.length = step->length}, span, fold->has_init};
    add_tiled_launch(call, plan,
                     (Launch){0, {tiles, THREADS, (WARPS + MAX_LEVELS) * size}, PARAMETERS(q), .epoch = NEW_EPOCH});
}
