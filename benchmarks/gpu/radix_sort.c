#include "benchmarks/gpu/radix_sort.h"

#include "benchmarks/row.h"

Run cub_radix_sort_u16, cub_radix_sort_u32, cub_radix_sort_f32, cub_radix_sort_u64, cub_radix_sort_f64,
    cub_radix_sort_pairs, cub_radix_sort_copy, cub_argsort, thrust_sort_zip;

static void make_keys(Work *work, size_t size)
{
    work->keys = in_place_array(work, work->n * size);
    work->keys_out = spare_array(work->n * size);
    fill_keys(work->keys, work->n, size, (Keys)work->parameter);
}

#define SORT_OF(name, T) \
    static void make_##name(Work *work) \
    { \
        make_keys(work, sizeof(T)); \
    } \
    static rj_status sort_##name(Work *work) \
    { \
        return rj_sort(work->rj, ITEMS(T, keys), rj_less); \
    }
SORT_OF(u16, uint16_t)
SORT_OF(u32, uint32_t)
SORT_OF(f32, float)
SORT_OF(u64, uint64_t)
SORT_OF(f64, double)

static void make_unaligned(Work *work)
{
    uint32_t *room = in_place_array(work, (work->n + 1) * sizeof *room);
    work->keys = room + 1;
    work->keys_out = spare_array(work->n * sizeof *room);
    fill_keys(work->keys, work->n, sizeof *room, KEYS_UNIFORM);
}

/* CUB does not sort so few in place. */
static void make_copy(Work *work)
{
    work->keys = input_array(work, work->n * sizeof(uint32_t));
    work->out = output_array(work, work->n * sizeof(uint32_t));
    fill_keys(work->keys, work->n, sizeof(uint32_t), (Keys)work->parameter);
}

static rj_status sort_copy(Work *work)
{
    return rj_sort_copy(work->rj, ITEMS(uint32_t, keys), ITEMS(uint32_t, out), rj_less);
}

static void make_pairs(Work *work)
{
    make_u32(work);
    work->in = in_place_array(work, work->n * sizeof(uint32_t));
    work->out = spare_array(work->n * sizeof(uint32_t));
    platform_random(work->in, work->n, AS_I32, 0, 0);
}

static rj_status sort_pairs(Work *work)
{
    return rj_sort_by_key(work->rj, ITEMS(uint32_t, keys), ITEMS(uint32_t, in), rj_less);
}

static rj_status sort_zip(Work *work)
{
    return rj_sort(work->rj, rj_zip(ITEMS(int32_t, keys), ITEMS(int32_t, in)), rj_less);
}

static void make_argsort(Work *work)
{
    work->keys = input_array(work, work->n * sizeof(float));
    work->out = output_array(work, work->n * sizeof(uint32_t));
    work->spare = spare_array(3 * work->n * sizeof(uint32_t));
    fill_keys(work->keys, work->n, sizeof(float), (Keys)work->parameter);
}

static rj_status argsort(Work *work)
{
    return rj_argsort(work->rj, ITEMS(float, keys), ITEMS(uint32_t, out), rj_less);
}

// clang-format off
#define SORT(name, n, keys, type, floor, ...) {"radix sort, " name, n, keys, make_##type, sort_##type, \
    {PEER("CUB's radix sort", cub_radix_sort_##type, floor)}, (n) >= 1 << 26 ? 1.05 : 0, __VA_ARGS__}
static const Row rows[] = {
    {"radix sort, 1,000 uint32, into another array", 1000, KEYS_UNIFORM, make_copy, sort_copy,
     {PEER("CUB's radix sort", cub_radix_sort_copy, 0.95)}, 0},
    SORT("10^5 uint32", 100000, KEYS_UNIFORM, u32, 0.95),
    SORT("10^6 uint32", 1000000, KEYS_UNIFORM, u32, 0.95),
    SORT("10^7 uint32", 10000000, KEYS_UNIFORM, u32, 0.95),
    SORT("2^28 uint32", 1 << 28, KEYS_UNIFORM, u32, 1.5, HEADLINE),
    SORT("10^9 uint32", 1000000000, KEYS_UNIFORM, u32, 0.95),
    {"radix sort, 2^28 uint32, unaligned", 1 << 28, 0, make_unaligned, sort_u32,
     {PEER("CUB's radix sort", cub_radix_sort_u32, 0.95)}, 1.05},
    SORT("2^28 uint32 with uint32 values", 1 << 28, KEYS_UNIFORM, pairs, 1.15),
    SORT("2^28 normally distributed floats", 1 << 28, KEYS_NORMAL, f32, 1.4),
    SORT("2^28 uint16", 1 << 28, KEYS_UNIFORM, u16, 0.95),
    SORT("10^8 uint64", 100000000, KEYS_UNIFORM, u64, 2),
    SORT("2^28 uint64", 1 << 28, KEYS_UNIFORM, u64, 2, HEADLINE),
    SORT("2^28 uint32 below 2^16", 1 << 28, KEYS_BELOW_2_16, u32, 2.2),
    SORT("2^28 uint32, sorted", 1 << 28, KEYS_SORTED, u32, 1.2),
    SORT("2^28 uint32, reversed", 1 << 28, KEYS_REVERSED, u32, 1.2),
    SORT("2^28 uint32, all equal", 1 << 28, KEYS_EQUAL, u32, 1.2),
    SORT("2^28 uint32, Zipf", 1 << 28, KEYS_ZIPF, u32, 1.2),
    SORT("2^28 uint32 in 1,000 clusters", 1 << 28, KEYS_CLUSTERED, u32, 1.2),
    SORT("2^28 uint32, top two bytes equal", 1 << 28, KEYS_TWIN_BYTES, u32, 1.2),
    SORT("2^28 uint32, each about 40 times", 1 << 28, KEYS_REPEATED, u32, 1.2),
    SORT("2^28 uint64, each about 40 times", 1 << 28, KEYS_REPEATED, u64, 1.1),
    SORT("2^28 uint64 in 1,000 clusters", 1 << 28, KEYS_CLUSTERED, u64, 1.2),
    SORT("2^28 uint64, top two bytes equal", 1 << 28, KEYS_TWIN_BYTES, u64, 1.2),
    SORT("2^28 uint64 timestamps", 1 << 28, KEYS_TIMESTAMPS, u64, 1.2),
    SORT("2^28 uint64 ids in a narrow band", 1 << 28, KEYS_BAND, u64, 1.2),
    SORT("2^28 log-normal doubles", 1 << 28, KEYS_LOG_NORMAL, f64, 1.2),
    {"radix sort, 2^26 of a zip of two int32", 1 << 26, KEYS_UNIFORM, make_pairs, sort_zip,
     {PEER("Thrust", thrust_sort_zip, 2)}, 1.05},
    {"short, argsort of 10^6 floats", 1000000, KEYS_NORMAL, make_argsort, argsort, {PEER("CUB's radix sort", cub_argsort, 0.95)}},
    {"short, argsort of 10^5 floats", 100000, KEYS_NORMAL, make_argsort, argsort, {PEER("CUB's radix sort", cub_argsort, 0.95)}},
};
// clang-format on
FAMILY(rows);
