#include <cub/device/device_find.cuh>
#include <cub/device/device_merge.cuh>
#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>

#include "benchmarks/gpu/pooled.cuh"

RUN(cub_merge)
{
    const int32_t *keys = (int32_t *)work->keys;
    const int32_t n = length(work);
    return CUB(DeviceMerge::MergeKeys, keys, n, keys + n, n, (int32_t *)work->keys_out);
}

RUN(cub_merge_by_key)
{
    const int32_t *keys = (int32_t *)work->keys;
    const int32_t *values = (int32_t *)work->in;
    const int32_t n = length(work);
    return CUB(DeviceMerge::MergePairs, keys, values, n, keys + n, values + n, n, (int32_t *)work->keys_out,
               (int32_t *)work->out);
}

RUN(pooled_merge)
{
    const int32_t *a = (int32_t *)work->keys;
    const int32_t *b = a + work->n;
    thrust::merge(pooled(), a, b, b, b + work->n, (int32_t *)work->keys_out);
    return RJ_OK;
}

RUN(pooled_intersection)
{
    int32_t *a = (int32_t *)work->keys;
    int32_t *b = a + work->n;
    int32_t *out = (int32_t *)work->keys_out;
    work->answer = thrust::set_intersection(pooled(), a, b, b, b + work->n, out) - out;
    return RJ_OK;
}

RUN(pooled_union)
{
    int32_t *a = (int32_t *)work->keys;
    int32_t *b = a + work->n;
    int32_t *out = (int32_t *)work->keys_out;
    work->answer = thrust::set_union(pooled(), a, b, b, b + work->n, out) - out;
    return RJ_OK;
}

RUN(thrust_lower_bound)
{
    const int32_t *sorted = (int32_t *)work->keys;
    const int32_t *needles = (int32_t *)work->in;
    thrust::lower_bound(pooled(), sorted, sorted + work->n, needles, needles + work->n, (int32_t *)work->out);
    return RJ_OK;
}

RUN(cub_lower_bound)
{
    return CUB(DeviceFind::LowerBound, (const int32_t *)work->keys, length(work), (const int32_t *)work->in,
               length(work), (int32_t *)work->out, cuda::std::less<>{});
}

RUN(cub_lower_bound_of_sorted)
{
    return CUB(DeviceFind::LowerBoundSortedValues, (const int32_t *)work->keys, length(work),
               (const int32_t *)work->in, length(work), (int32_t *)work->out, cuda::std::less<>{});
}
