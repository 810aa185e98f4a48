#include "benchmarks/segments.h"

Run cub_segmented_reduce, cub_scan_by_key, number_segments;

/* CUB has no segmented scan. It is given each element's segment number, which it does not pay for making. */
static void make_scan_and_keys(Work *work)
{
    make_segmented_scan(work);
    work->keys = spare_array(work->n * sizeof(int32_t));
    number_segments(work);
}

// clang-format off
#define REDUCE(name, mix, floor) {"segmented reduce, 2^28 float, " name, 1 << 28, mix, make_segmented_reduce, \
    segmented_reduce, {PEER("CUB", cub_segmented_reduce, floor), COPY(0.5)}, 0.05}
#define SCAN(name, mix) {"segmented scan, 2^28 float, " name, 1 << 28, mix, make_scan_and_keys, segmented_scan, \
    {PEER("CUB, given keys", cub_scan_by_key, 0), COPY(0.65)}, 0.05}
static const Row rows[] = {
    REDUCE("mean 4", 4, 1), REDUCE("mean 16", 16, 20), REDUCE("mean 1,000", 1000, 1), REDUCE("mean 10^6", 1000000, 1),
    REDUCE("skewed", SKEWED, 1), REDUCE("2^24 empty in a row", DESERTED, 1),
    SCAN("mean 4", 4), SCAN("mean 16", 16), SCAN("mean 1,000", 1000), SCAN("mean 10^6", 1000000),
    SCAN("skewed", SKEWED), SCAN("2^24 empty in a row", DESERTED),
};
// clang-format on
FAMILY(rows);
