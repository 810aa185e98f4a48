#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/tiles.h"
#include "lib/job/segments.h"

enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    BLOCKS = 4,
    FIXED_BYTES = 128,
    /* Once there are this many blocks, a warp takes more groups, which spreads the cost of the scan over them. */
    WANTED_BLOCKS = 1024,
    MOST_GROUPS = 32, /* A lane keeps each. */
};

_Static_assert((int)SEGMENT_GROUP == GROUP_SEGMENTS, "the kernels and the job agree");

static size_t groups_a_warp(const Step *step)
{
    return smaller(divide_up(step->iters[ROLE_OUT]->length, (size_t)WARPS * WANTED_BLOCKS), MOST_GROUPS);
}

static size_t blocks_of(const Step *step)
{
    return divide_up(step->iters[ROLE_OUT]->length, WARPS * groups_a_warp(step));
}

static void run(Launch *launch)
{
    const Step *step = launch->step;
    const CheckParameters parameters = {tiling_of(launch, &(Tiles){.items = groups_a_warp(step)}), step->rule.end,
                                        (uintptr_t)step->iters[ROLE_SEGMENTS]->argument};
    launch_kernel(launch, 0, (Grid){blocks_of(step), THREADS, FIXED_BYTES}, &parameters);
}

Plan plan_check_segments(const Step *step, const Card *card)
{
    (void)card;
    return (Plan){{"check_segments.cuh",
                   {{"THREADS", THREADS},
                    {"BLOCKS", BLOCKS},
                    {"FIXED_BYTES", FIXED_BYTES},
                    {"ASCENDING", step->rule.ascending},
                    index_bytes(step, step->rule.end)}},
                  {"check_segments"},
                  .tag_words = tree_words(blocks_of(step), sizeof(Word)),
                  .run = run};
}
