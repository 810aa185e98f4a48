#include <cub/device/device_segmented_sort.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include "benchmarks/gpu/pooled.cuh"

RUN(cub_segmented_sort)
{
    const int32_t *offsets = (int32_t *)work->offsets;
    return CUB(DeviceSegmentedSort::StableSortKeys, (const int32_t *)work->in, (int32_t *)work->out, length(work),
               work->pieces, offsets, offsets + 1);
}

struct SegmentThenValue {
    typedef cuda::std::tuple<int32_t, int32_t> Pair;
    __device__ bool operator()(const Pair &a, const Pair &b) const
    {
        return cuda::std::get<0>(a) != cuda::std::get<0>(b) ? cuda::std::get<0>(a) < cuda::std::get<0>(b)
                                                            : cuda::std::get<1>(a) < cuda::std::get<1>(b);
    }
};

/* The segment numbers ascend, so sorting leaves them as they were. */
RUN(thrust_sort_by_segment)
{
    const auto pairs = thrust::make_zip_iterator((int32_t *)work->keys, (int32_t *)work->out);
    thrust::stable_sort(pooled(), pairs, pairs + length(work), SegmentThenValue{});
    return finish();
}
