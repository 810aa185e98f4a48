#include <cub/device/device_find.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

#include "benchmarks/gpu/pooled.cuh"

struct Product {
    __device__ float operator()(cuda::std::tuple<float, float> pair) const
    {
        return cuda::std::get<0>(pair) * cuda::std::get<1>(pair);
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

/* ---- For exact_sum.c ---- */

RUN(cub_reduce_f64)
{
    return CUB(DeviceReduce::Sum, (double *)work->in, (double *)work->out, length(work));
}

/* Those terms are whole numbers, whose sum has fewer than 127 bits. So this is exact too. */
struct ToWideInteger {
    template <class T> __device__ __int128 operator()(T x) const
    {
        return (__int128)x;
    }
};

template <class T> static rj_status wide_sum(Work *work)
{
    return CUB(DeviceReduce::TransformReduce, (T *)work->in, (T *)work->out, length(work), cuda::std::plus<>{},
               ToWideInteger{}, (__int128)0);
}

RUN(cub_wide_sum_f32)
{
    return wide_sum<float>(work);
}

RUN(cub_wide_sum_f64)
{
    return wide_sum<double>(work);
}

/* ---- For find.c ---- */

#define IN ((int32_t *)work->in)

struct Nonzero {
    __device__ bool operator()(int32_t x) const
    {
        return x != 0;
    }
};

RUN(pooled_find_i32)
{
    work->answer = thrust::find_if(pooled(), IN, IN + work->n, Nonzero{}) - IN;
    return RJ_OK;
}

/* CUB would poll a result of the length's own width as it searches, across the bus. A wider one it writes once. */
RUN(cub_find_i32)
{
    const rj_status status = CUB(DeviceFind::FindIf, IN, host_result<int64_t>(), Nonzero{}, length(work));
    work->answer = *host_result<int64_t>();
    return status;
}

RUN(cub_reduce_to_host)
{
    return answered(work, CUB(DeviceReduce::Sum, IN, host_result<int>(), length(work)));
}

/* ---- For small.c ---- */

static __global__ void nothing()
{
}

RUN(empty_launch)
{
    (void)work;
    nothing<<<1, 32>>>();
    return finish();
}

RUN(thrust_small_reduce)
{
    work->answer = (uint64_t)thrust::reduce(thrust::device, IN, IN + work->n);
    return RJ_OK;
}

RUN(pooled_small_reduce)
{
    work->answer = (uint64_t)thrust::reduce(pooled(), IN, IN + work->n);
    return RJ_OK;
}

RUN(thrust_small_find)
{
    work->answer = thrust::find_if(thrust::device, IN, IN + work->n, Nonzero{}) - IN;
    return RJ_OK;
}
