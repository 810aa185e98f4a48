/* Looks for cliffs: lengths that are not round, unsigned types of each size, and arrays that begin anywhere.
 * A row's `parameter` is how many elements its arrays lie past an aligned address. */
#include "benchmarks/row.h"

/* Below this share of CUB's speed a cliff begins. */
#define FLOOR 0.95

typedef void *Allocate(Work *work, size_t bytes);

static void *numbers(Work *work, Allocate *allocate, size_t size)
{
    const size_t words = (work->n + work->parameter) * size / sizeof(uint64_t) + 1;
    char *memory = allocate(work, words * sizeof(uint64_t));
    platform_random(memory, words, AS_I64, 0, 0);
    return memory + work->parameter * size;
}

// clang-format off
#define DEFINE(t, T, Sum) \
    Run cub_sweep_scan_##t, cub_sweep_reduce_##t, cub_sweep_copy_if_##t, cub_sweep_sort_##t, cub_radix_sort_##t; \
    RJ_FUNCTION(bool, is_odd_##t, (T x), { return x & 1; }); \
    RJ_FUNCTION(bool, before_##t, (T a, T b), { return a < b; }); \
    static void make_map_##t(Work *work) { \
        work->in = numbers(work, input_array, sizeof(T)); \
        work->out = numbers(work, output_array, sizeof(T)); \
    } \
    static void make_sum_##t(Work *work) { \
        work->in = numbers(work, input_array, sizeof(T)); \
        work->out = output_array(work, sizeof(Sum)); \
    } \
    static void make_keys_##t(Work *work) { \
        work->keys = numbers(work, in_place_array, sizeof(T)); \
        work->keys_out = spare_array(work->n * sizeof(T)); \
    } \
    static rj_status scan_##t(Work *work) { \
        return rj_inclusive_scan(work->rj, ITEMS(T, in), ITEMS(T, out), rj_plus); \
    } \
    static rj_status reduce_##t(Work *work) { \
        return rj_reduce(work->rj, ITEMS(T, in), rj_constant(0), rj_plus, rj_scalar((Sum *)work->out)); \
    } \
    static rj_status copy_if_##t(Work *work) { \
        return rj_copy_if(work->rj, ITEMS(T, in), ITEMS(T, out), rj_fn(is_odd_##t), &work->answer); \
    } \
    static rj_status sort_##t(Work *work) { return rj_sort(work->rj, ITEMS(T, keys), rj_fn(before_##t)); } \
    static rj_status radix_sort_##t(Work *work) { return rj_sort(work->rj, ITEMS(T, keys), rj_less); }
DEFINE(u8, uint8_t, uint32_t)
DEFINE(u16, uint16_t, uint32_t)
DEFINE(u32, uint32_t, uint32_t)
DEFINE(u64, uint64_t, uint64_t)

#define ROW(job, data, peer, scratch, bits, length, n, skipped) \
    {"sweep, " #job ", uint" #bits ", " length, n, skipped, make_##data##_u##bits, job##_u##bits, \
     {PEER("CUB", peer##_u##bits, FLOOR)}, (n) == 1000000000 ? scratch : 0}
#define LENGTHS(...) \
    ROW(__VA_ARGS__, "10^5", 100000, 0), ROW(__VA_ARGS__, "2^20 + 1", (1 << 20) + 1, 0), \
    ROW(__VA_ARGS__, "5,000,011", 5000011, 0), ROW(__VA_ARGS__, "10^8 - 1, unaligned", 99999999, 1)
/* The longest rows take seconds, so only the narrowest and the widest type have one. */
#define TYPES(...) \
    LENGTHS(__VA_ARGS__, 8), ROW(__VA_ARGS__, 8, "10^9", 1000000000, 0), LENGTHS(__VA_ARGS__, 16), \
    LENGTHS(__VA_ARGS__, 32), LENGTHS(__VA_ARGS__, 64), ROW(__VA_ARGS__, 64, "10^9", 1000000000, 0)
static const Row rows[] = {
    TYPES(scan, map, cub_sweep_scan, 0.01), TYPES(reduce, sum, cub_sweep_reduce, 0.01),
    TYPES(copy_if, map, cub_sweep_copy_if, 0.01), TYPES(sort, keys, cub_sweep_sort, 1.05),
    TYPES(radix_sort, keys, cub_radix_sort, 1.05),
};
// clang-format on
FAMILY(rows);
