#include "benchmarks/cpu/sort_peers.h"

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
