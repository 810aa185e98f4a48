#include <cub/device/device_partition.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/iterator>
#include <thrust/copy.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/unique.h>

#include "benchmarks/gpu/pooled.cuh"

struct IsOdd {
    __device__ bool operator()(int32_t x) const
    {
        return x & 1;
    }
};

#define IN ((int32_t *)work->in)
#define OUT ((int32_t *)work->out)
#define OTHER ((int32_t *)work->keys_out)

RUN(cub_copy_if)
{
    return answered(work, CUB(DeviceSelect::If, IN, OUT, host_result<int>(), length(work), IsOdd{}));
}

RUN(thrust_copy_if)
{
    work->answer = thrust::copy_if(pooled(), IN, IN + work->n, OUT, IsOdd{}) - OUT;
    return finish();
}

RUN(cub_partition)
{
    return answered(work, CUB(DevicePartition::If, IN, OUT, host_result<int>(), length(work), IsOdd{}));
}

RUN(thrust_partition_copy)
{
    work->answer = thrust::stable_partition_copy(pooled(), IN, IN + work->n, OUT, OTHER, IsOdd{}).first - OUT;
    return finish();
}

RUN(cub_unique)
{
    return answered(work, CUB(DeviceSelect::Unique, IN, OUT, host_result<int>(), length(work)));
}

RUN(thrust_unique_copy)
{
    work->answer = thrust::unique_copy(pooled(), IN, IN + work->n, OUT) - OUT;
    return finish();
}

RUN(cub_run_length_encode)
{
    return answered(work, CUB(DeviceRunLengthEncode::Encode, IN, OUT, OTHER, host_result<int>(), length(work)));
}

RUN(thrust_run_length_encode)
{
    work->answer =
        thrust::reduce_by_key(pooled(), IN, IN + work->n, cuda::make_constant_iterator(1), OUT, OTHER).first - OUT;
    return finish();
}
