#include "benchmarks/cpu/sort_peers.h"

#include <algorithm>
#include <parallel/algorithm>

#define EACH_TYPE(X) X(i32, int32_t) X(i64, int64_t) X(f32, float)

#define DEFINE_GNU(suffix, T) \
    rj_status gnu_sort_##suffix(Work *work) \
    { \
        T *keys = static_cast<T *>(work->keys); \
        __gnu_parallel::sort(keys, keys + work->n); \
        return RJ_OK; \
    }
EACH_TYPE(DEFINE_GNU)

rj_status std_top_k(Work *work)
{
    const float *keys = static_cast<float *>(work->keys);
    float *out = static_cast<float *>(work->out);
    std::partial_sort_copy(keys, keys + work->n, out, out + work->parameter);
    return RJ_OK;
}

rj_status std_median(Work *work)
{
    float *copy = static_cast<float *>(work->spare);
    std::copy_n(static_cast<float *>(work->keys), work->n, copy);
    std::nth_element(copy, copy + work->n / 2, copy + work->n);
    *static_cast<float *>(work->out) = copy[work->n / 2];
    return RJ_OK;
}

#ifdef HAS_VQSORT
#include <hwy/contrib/sort/vqsort.h>

static const hwy::Sorter sorter;

#define DEFINE_VQSORT(suffix, T) \
    rj_status vqsort_##suffix(Work *work) \
    { \
        sorter(static_cast<T *>(work->keys), work->n, hwy::SortAscending()); \
        return RJ_OK; \
    }
EACH_TYPE(DEFINE_VQSORT)
#endif
