/* What the peers that call CUB's top-k share. */
#ifndef BENCHMARKS_GPU_TOP_K_CUH
#define BENCHMARKS_GPU_TOP_K_CUH

#include <cub/device/device_batched_topk.cuh>
#include <cuda/iterator>

#include "benchmarks/gpu/peer.cuh"

/* All that CUB offers. */
static auto in_any_order()
{
    using namespace cuda::execution;
    return cuda::std::execution::env{
        require(determinism::not_guaranteed, tie_break::unspecified, output_ordering::unsorted)};
}

/* A block sorts a row of at most THREADS: each thread counts the keys that go before its own. */
template <bool DESCENDS = false, class Key> static __global__ void sort_short_rows(const Key *in, Key *out)
{
    __shared__ float row[THREADS];
    const Key given = in[thread_index()];
    const float key = DESCENDS ? -(float)given : (float)given;
    row[threadIdx.x] = key;
    __syncthreads();
    unsigned rank = 0;
    for (unsigned i = 0; i < blockDim.x; i++)
        rank += row[i] < key || (row[i] == key && i < threadIdx.x);
    out[blockIdx.x * blockDim.x + rank] = given;
}

template <class T> struct RowAt {
    T *first;
    size_t width;
    __host__ __device__ T *operator()(int64_t row) const
    {
        return first + row * width;
    }
};

template <class T> static auto rows_of(T *first, size_t width)
{
    return cuda::make_transform_iterator(cuda::counting_iterator<int>(0), RowAt<T>{first, width});
}

#endif
