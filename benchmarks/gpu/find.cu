#include <thrust/find.h>

#include "benchmarks/gpu/peer.cuh"

struct Nonzero {
    __device__ bool operator()(int32_t x) const
    {
        return x != 0;
    }
};

RUN(pooled_find_i32)
{
    const int32_t *in = (int32_t *)work->in;
    work->answer = thrust::find_if(pooled(), in, in + work->n, Nonzero{}) - in;
    return RJ_OK;
}
