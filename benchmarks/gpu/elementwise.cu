#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/gather.h>
#include <thrust/transform.h>

#include "benchmarks/gpu/peer.cuh"

struct Saxpy {
    __device__ float operator()(float x, float y) const
    {
        return 3 * x + y;
    }
};

struct IsPositive {
    __device__ int operator()(float x) const
    {
        return x > 0;
    }
};

#define IN ((float *)work->in)
#define OUT ((float *)work->out)

RUN(cub_saxpy)
{
    return finish(cub::DeviceTransform::Transform(cuda::std::make_tuple(IN, (float *)work->keys), OUT, length(work),
                                                  Saxpy{}));
}

RUN(thrust_saxpy)
{
    thrust::transform(pooled(), IN, IN + work->n, (float *)work->keys, OUT, Saxpy{});
    return finish();
}

RUN(thrust_gather)
{
    thrust::gather(pooled(), (int32_t *)work->keys, (int32_t *)work->keys + work->n, IN, OUT);
    return finish();
}

RUN(cub_min_element)
{
    float *least = host_result<float>() + 2;
    const rj_status status = CUB(DeviceReduce::ArgMin, IN, least, host_result<int64_t>(), (int64_t)work->n);
    work->answer = *host_result<int64_t>();
    return status;
}

RUN(thrust_min_element)
{
    work->answer = thrust::min_element(pooled(), IN, IN + work->n) - IN;
    return RJ_OK;
}

RUN(cub_count_if)
{
    return answered(work, CUB(DeviceReduce::TransformReduce, IN, host_result<int>(), length(work),
                              cuda::std::plus<>{}, IsPositive{}, 0));
}

RUN(thrust_count_if)
{
    work->answer = thrust::count_if(pooled(), IN, IN + work->n, IsPositive{});
    return RJ_OK;
}
