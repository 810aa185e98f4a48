#include "benchmarks/segments.h"

Run cub_segmented_sort, thrust_sort_by_segment, number_by_warps;

RJ_FUNCTION(bool, before, (int32_t a, int32_t b), { return a < b; });

/* CUB sorts segments only from one array into another. */
static void make_apart(Work *work)
{
    make_offsets(work);
    work->in = input_array(work, work->n * sizeof(int32_t));
    work->out = output_array(work, work->n * sizeof(int32_t));
    platform_random(work->in, work->n, AS_I32, 0, 0);
}

static rj_status sort_apart(Work *work)
{
    return rj_segmented_sort_copy(work->rj, SEGMENTS(), ITEMS(int32_t, in), ITEMS(int32_t, out), rj_less);
}

/* Thrust is given each element's segment number, which it does not pay for making. */
static void make_in_place(Work *work)
{
    make_offsets(work);
    work->out = in_place_array(work, work->n * sizeof(int32_t));
    work->keys = spare_array(work->n * sizeof(int32_t));
    platform_random(work->out, work->n, AS_I32, 0, 0);
    number_by_warps(work);
}

static rj_status sort_in_place(Work *work)
{
    return rj_segmented_sort(work->rj, SEGMENTS(), ITEMS(int32_t, out), rj_fn(before));
}

// clang-format off
#define BUILT_IN(name, mix, floor, ...) {"segmented sort, 2^26 int32, " name, 1 << 26, mix, make_apart, sort_apart, \
    {PEER("CUB", cub_segmented_sort, floor)}, 1.05, __VA_ARGS__}
#define BY_FUNCTION(name, mix) {"segmented sort, 2^26 int32, a user's comparator, " name, 1 << 26, mix, \
    make_in_place, sort_in_place, {PEER("Thrust's sort of a zip", thrust_sort_by_segment, 3)}, 1.05}
static const Row rows[] = {
    BUILT_IN("mean 4", 4, 1), BUILT_IN("mean 16", 16, 1), BUILT_IN("mean 1,000", 1000, 3, HEADLINE),
    BUILT_IN("mean 10^6", 1000000, 3), BUILT_IN("skewed", SKEWED, 1),
    BY_FUNCTION("mean 4", 4), BY_FUNCTION("mean 16", 16), BY_FUNCTION("mean 1,000", 1000),
    BY_FUNCTION("mean 10^6", 1000000), BY_FUNCTION("skewed", SKEWED),
};
// clang-format on
FAMILY(rows);
