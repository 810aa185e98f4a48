#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>

#include "benchmarks/gpu/peer.cuh"

RUN(cub_segmented_reduce)
{
    const int32_t *offsets = (int32_t *)work->offsets;
    return CUB(DeviceSegmentedReduce::Sum, (float *)work->in, (float *)work->out, work->pieces, offsets,
               offsets + 1);
}

/* Gives each element its segment's number, in `keys`. */
RUN(number_segments)
{
    const int32_t *ends = (int32_t *)work->offsets + 1;
    const thrust::counting_iterator<int32_t> first(0);
    thrust::upper_bound(pooled(), ends, ends + work->pieces, first, first + length(work), (int32_t *)work->keys);
    return finish();
}
