/* Sorts by a built-in order beside libstdc++'s and Highway's, and by a comparator beside qsort. Selection beside
 * libstdc++'s. */
#include <stdlib.h>

#include "benchmarks/cpu/cores.h"
#include "benchmarks/cpu/sort_peers.h"

static void make_sort_i64(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(int64_t));
    platform_random(work->keys, work->n, AS_I64, 0, 0);
}

/* A sum of four uniform numbers is close to normal, so a few exponents hold most keys. */
static void make_bell(Work *work)
{
    float *keys = in_place_array(work, work->n * sizeof(float));
    work->keys = keys;
    for (size_t i = 0; i < work->n; i++) {
        keys[i] = -2;
        for (size_t k = 0; k < 4; k++)
            keys[i] += (float)((double)scramble(4 * i + k) * 0x1p-64);
    }
}

#define DEFINE_SORT(suffix, T) \
    static rj_status sort_##suffix(Work *work) \
    { \
        return rj_sort(work->rj, ITEMS(T, keys), rj_less); \
    }
DEFINE_SORT(i32, int32_t)
DEFINE_SORT(i64, int64_t)
DEFINE_SORT(f32, float)

static int ascending(const void *a, const void *b)
{
    const int32_t x = *(const int32_t *)a;
    const int32_t y = *(const int32_t *)b;
    return (x > y) - (x < y);
}

static rj_status qsort_i32(Work *work)
{
    qsort(work->keys, work->n, sizeof(int32_t), ascending);
    return RJ_OK;
}

static rj_status sort_by_pointer(Work *work)
{
    return rj_sort(work->rj, ITEMS(int32_t, keys), rj_fn(ascending));
}

/* The parameter is the number of results. */
static void make_selection(Work *work)
{
    work->keys = input_array(work, work->n * sizeof(float));
    work->out = output_array(work, work->parameter * sizeof(float));
    work->spare = spare_array(work->n * sizeof(float));
    platform_random(work->keys, work->n, AS_F32, 0, 0);
}

static rj_status top_k(Work *work)
{
    return rj_top_k(work->rj, ITEMS(float, keys), rj_array((float *)work->out, work->parameter), rj_less);
}

static rj_status median(Work *work)
{
    return rj_nth_value(work->rj, ITEMS(float, keys), work->n / 2, rj_less, rj_scalar((float *)work->out));
}

DEFINE_LIMITED(sort_i32)
DEFINE_LIMITED(sort_by_pointer)
DEFINE_LIMITED(sort_by_function)

// clang-format off
#ifdef HAS_VQSORT
#define VQSORT(suffix) PEER("VQSort, one core", vqsort_##suffix, 0)
#else
#define VQSORT(suffix)
#endif
#define LIBRARIES(suffix, floor) {PEER("__gnu_parallel", gnu_sort_##suffix, floor), VQSORT(suffix)}

/* The floor of 6 is for 16 cores. */
static const Row rows[] = {
    {"sort, 10^7 int32, all cores", 10000000, ALL_CORES, make_sort_i32, sort_i32, LIBRARIES(i32, 2.0), 1.05},
    {"sort, 10^7 int64, all cores", 10000000, ALL_CORES, make_sort_i64, sort_i64, LIBRARIES(i64, 2.0), 1.05},
    {"sort, 10^7 bell-shaped floats, all cores", 10000000, ALL_CORES, make_bell, sort_f32, LIBRARIES(f32, 2.0), 1.05},
    {"sort, 10^5 int32, all cores", 100000, ALL_CORES, make_sort_i32, sort_i32, LIBRARIES(i32, 0), 0},
    {"sort, 10^7 int32, one core", 10000000, ONE_CORE, make_sort_i32, limited_sort_i32, LIBRARIES(i32, 0), 0},
    {"sort, 10^6 int32, qsort's comparator, one core", 1000000, ONE_CORE, make_sort_i32, limited_sort_by_pointer,
     {PEER("qsort", qsort_i32, 1.0)}, 0},
    {"sort, 10^6 int32, qsort's comparator, all cores", 1000000, ALL_CORES, make_sort_i32, limited_sort_by_pointer,
     {PEER("qsort", qsort_i32, 6.0)}, 0},
    {"sort, 10^6 int32, a user's comparator, one core", 1000000, ONE_CORE, make_sort_i32, limited_sort_by_function,
     {PEER("qsort", qsort_i32, 1.0)}, 0},
    {"selection, top 100 of 2^22 floats", 1 << 22, 100, make_selection, top_k, {PEER("partial_sort_copy", std_top_k, 0)}},
    {"selection, median of 2^22 floats", 1 << 22, 1, make_selection, median, {PEER("nth_element", std_median, 0)}},
};
// clang-format on
FAMILY(rows);
