#include "lib/cuda/launch.h"

enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    /* Vectors that a thread has in flight. */
    ROWS = 8,
    /* Enough for the card to stay busy to the end, and few enough for one block to fold their totals quickly. */
    MAX_BLOCKS = 4096,
    /* A span is whole rows, whatever the chunk. */
    SPAN_UNIT = 512,
};

static size_t span_of(const Step *step)
{
    return round_up(divide_up(step->length, MAX_BLOCKS * WARPS), SPAN_UNIT);
}

static size_t blocks_of(const Step *step)
{
    return divide_up(step->length, span_of(step) * WARPS);
}

static void run(Launch *launch)
{
    const Step *step = launch->step;
    launch_kernel(launch, 0, (Grid){blocks_of(step), THREADS, (size_t)WARPS * step->op->type->size},
                  &(ReduceParameters){step->length, span_of(step), launch->scratch, step->has_init});
}

Plan plan_reduce(const Step *step, const Card *card)
{
    (void)card;
    return (Plan){{"reduce.cuh", {{"THREADS", THREADS}, {"ROWS", ROWS}}},
                  {"reduce"},
                  .scratch_bytes = blocks_of(step) > 1 ? blocks_of(step) * step->op->type->size : 0,
                  .run = run};
}
