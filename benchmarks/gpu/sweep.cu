#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "benchmarks/gpu/peer.cuh"

struct IsOdd {
    template <class T> __device__ bool operator()(T x) const
    {
        return x & 1;
    }
};

#define PEERS(t, T, Total) \
    RUN(cub_sweep_scan_##t) \
    { \
        return CUB(DeviceScan::InclusiveSum, (T *)work->in, (T *)work->out, length(work)); \
    } \
    RUN(cub_sweep_reduce_##t) \
    { \
        return CUB(DeviceReduce::Sum, (T *)work->in, (Total *)work->out, length(work)); \
    } \
    RUN(cub_sweep_copy_if_##t) \
    { \
        return answered(work, CUB(DeviceSelect::If, (T *)work->in, (T *)work->out, host_result<int>(), \
                                  length(work), IsOdd{})); \
    } \
    RUN(cub_sweep_sort_##t) \
    { \
        return CUB(DeviceMergeSort::StableSortKeys, (T *)work->keys, length(work), cuda::std::less<T>{}); \
    }
PEERS(u8, uint8_t, uint32_t)
PEERS(u16, uint16_t, uint32_t)
PEERS(u32, uint32_t, uint32_t)
PEERS(u64, uint64_t, uint64_t)
