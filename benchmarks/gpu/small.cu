#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/reduce.h>

#include "benchmarks/gpu/peer.cuh"

struct IsSet {
    __device__ bool operator()(int32_t x) const
    {
        return x != 0;
    }
};

#define IN ((int32_t *)work->in)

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
    work->answer = thrust::find_if(thrust::device, IN, IN + work->n, IsSet{}) - IN;
    return RJ_OK;
}
