#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/tiles.h"
#include "lib/job/segments.h"

enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    BLOCKS = 4,
    FIXED_BYTES = 128,
};

_Static_assert((int)SEGMENT_GROUP == GROUP_SEGMENTS, "the kernels and the job agree");

void plan_check_segments(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"check_segments", NULL};
    const CheckSegmentsStep *check = &step->check_segments;

    /* A segmented reduce checks a few segments by itself. */
    const bool is_for_reduce = !check->ascending && !check->needs_groups;
    if (is_for_reduce && !step->exact_length && are_few_segments(step->length, check->elements->length))
        return;

    const size_t groups = check->segments.groups->length;
    const size_t groups_a_warp = groups_for_warp(step->length, WARPS);
    const size_t if_fewer = step->exact_length ? smaller(divide_up(groups, WARPS), WANTED_CHECK_BLOCKS) : 0;
    const size_t blocks = larger(divide_up(groups, WARPS * groups_a_warp), if_fewer);
    plan->spec.variant = (Variant){"check_segments.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", BLOCKS},
                                    {"FIXED_BYTES", FIXED_BYTES},
                                    {"ASCENDING", check->ascending},
                                    index_bytes(check->segments, check->elements->length)}};
    plan->entries = entries;
    plan->status_words = tree_words(blocks, sizeof(Word));

    const CheckParameters q = {{step->length, .items = (unsigned)groups_a_warp},
                               check->elements->length,
                               (uintptr_t)check->segments.bounds->argument};
    add_tiled_launch(call, plan, (Launch){0, {blocks, THREADS, FIXED_BYTES}, PARAMETERS(q), .epoch = NEW_EPOCH});
}
