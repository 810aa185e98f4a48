#include "benchmarks/jobs.h"

Run cub_merge_sort_i32;

// clang-format off
static const Row rows[] = {
    {"sort, 2^26 int32, a user's comparator", 1 << 26, 0, make_sort_i32, sort_by_function,
     {PEER("CUB's merge sort", cub_merge_sort_i32, 1.5)}, 1.05},
};
// clang-format on
FAMILY(rows);
