#include "benchmarks/jobs.h"

Run cub_reduce_i32, cub_find_i32, pooled_find_i32;

/* The same memory is searched as bytes and as int32, and the answer is the int32 that holds the hit. */
static void make_find_bytes(Work *work)
{
    make_find(work);
    platform_set(work->in, 0, work->n * sizeof(int32_t));
    platform_set((uint8_t *)work->in + work->n * sizeof(int32_t) - 1, 1, 1);
}

static rj_status find_bytes(Work *work)
{
    size_t index = 0;
    const rj_status status =
        rj_find_if(work->rj, rj_array((uint8_t *)work->in, work->n * sizeof(int32_t)), rj_nonzero, &index);
    work->answer = index / sizeof(int32_t);
    return status;
}

/* A search is held against a reduction of the whole array; with the hit half way, against 0.6 of its time. */
// clang-format off
static const Row rows[] = {
    {"find_if, 2^28 int32, hit at the end", 1 << 28, (1 << 28) - 1, make_find, find_i32,
     {YARDSTICK("CUB's reduce", cub_reduce_i32, 0.9), PEER("CUB", cub_find_i32, 0.95), PEER("Thrust, pooled", pooled_find_i32, 0)}, 0.01, HEADLINE},
    {"find_if, 2^28 int32, hit in the middle", 1 << 28, 1 << 27, make_find, find_i32,
     {YARDSTICK("CUB's reduce", cub_reduce_i32, 1 / 0.6), PEER("CUB", cub_find_i32, 0.95), PEER("Thrust, pooled", pooled_find_i32, 0)}, 0.01},
    {"find_if, 2^30 bytes, hit at the end", 1 << 28, (1 << 28) - 1, make_find_bytes, find_bytes,
     {PEER("Ramjet, on int32", find_i32, 0.97), PEER("CUB, on int32", cub_find_i32, 0.95)}, 0.01},
};
// clang-format on
FAMILY(rows);
