#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform_reduce.h>

#include "benchmarks/gpu/peer.cuh"

struct Product {
    __device__ float operator()(thrust::tuple<float, float> pair) const
    {
        return thrust::get<0>(pair) * thrust::get<1>(pair);
    }
};

RUN(cub_reduce_i32)
{
    return CUB(DeviceReduce::Sum, (int32_t *)work->in, (int32_t *)work->out, length(work));
}

RUN(cub_reduce_f32)
{
    return CUB(DeviceReduce::Sum, (float *)work->in, (float *)work->out, length(work));
}

RUN(cub_reduce_by_key)
{
    return CUB(DeviceReduce::ReduceByKey, (int32_t *)work->keys, (int32_t *)work->keys_out, (float *)work->in,
               (float *)work->out, work->count, cuda::std::plus<>{}, length(work));
}

template <class Policy> static rj_status dot_product(Policy policy, Work *work)
{
    const auto pairs = thrust::make_zip_iterator((float *)work->in, (float *)work->keys);
    const float sum =
        thrust::transform_reduce(policy, pairs, pairs + work->n, Product{}, 0.0f, cuda::std::plus<>{});
    work->answer = (uint64_t)(int64_t)sum;
    return RJ_OK;
}

RUN(thrust_dot_product)
{
    return dot_product(thrust::device, work);
}

RUN(pooled_dot_product)
{
    return dot_product(pooled(), work);
}
