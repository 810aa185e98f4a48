#include "benchmarks/jobs.h"

Run cub_reduce_i32, pooled_find_i32;

/* A search is held against a reduction of the whole array; with the hit half way, against 0.6 of its time. */
// clang-format off
static const Row rows[] = {
    {"find_if, 2^28 int32, hit at the end", 1 << 28, (1 << 28) - 1, make_find, find_i32,
     {YARDSTICK("CUB's reduce", cub_reduce_i32, 0.9), PEER("Thrust, pooled", pooled_find_i32, 0)}, 0.01},
    {"find_if, 2^28 int32, hit in the middle", 1 << 28, 1 << 27, make_find, find_i32,
     {YARDSTICK("CUB's reduce", cub_reduce_i32, 1 / 0.6), PEER("Thrust, pooled", pooled_find_i32, 0)}, 0.01},
};
// clang-format on
FAMILY(rows);
