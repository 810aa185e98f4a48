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

struct alignas(16) Record {
    int32_t major, minor, load[2];
};

struct RecordBefore {
    __device__ bool operator()(const Record &a, const Record &b) const
    {
        return a.major < b.major || (a.major == b.major && a.minor < b.minor);
    }
};

RUN(cub_merge_sort_records)
{
    return CUB(DeviceMergeSort::StableSortKeys, (Record *)work->keys, length(work), RecordBefore{});
}
