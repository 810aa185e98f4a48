#include <cub/device/device_merge_sort.cuh>

#include "benchmarks/gpu/peer.cuh"

struct Before {
    __device__ bool operator()(int32_t a, int32_t b) const
    {
        return a < b;
    }
};

RUN(cub_merge_sort_i32)
{
    return CUB(DeviceMergeSort::StableSortKeys, (int32_t *)work->keys, length(work), Before{});
}
