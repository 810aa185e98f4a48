/* What Thrust's peers are written with. Its headers take seconds to compile, so the other peers do without. */
#ifndef BENCHMARKS_GPU_POOLED_CUH
#define BENCHMARKS_GPU_POOLED_CUH

#include <map>

#include <thrust/system/cuda/execution_policy.h>

#include "benchmarks/gpu/peer.cuh"

/* Keeps what it is given back, so that a warm call allocates nothing. */
struct Pool {
    using value_type = char;
    std::multimap<size_t, char *> idle;

    char *allocate(size_t bytes)
    {
        char *memory = nullptr;
        const auto found = idle.find(bytes);
        if (found == idle.end())
            check(cudaMalloc(&memory, bytes));
        else
            memory = idle.extract(found).mapped();
        return memory;
    }

    void deallocate(char *memory, size_t bytes)
    {
        idle.emplace(bytes, memory);
    }
};

/* Thrust's best case. With `thrust::device`, as most programs use it, each call allocates and frees. */
inline auto pooled()
{
    static Pool pool;
    return thrust::cuda::par(pool);
}

#endif
