#include "benchmarks/platform.h"

#include <cub/version.cuh>

#include "benchmarks/gpu/peer.cuh"

enum { BLOCKS = 4096 };

template <class Body> __global__ void each_kernel(size_t n, Body body)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        body(i);
}

template <class Body> static void for_each_index(size_t n, Body body)
{
    each_kernel<<<BLOCKS, THREADS>>>(n, body);
    finish();
}

__device__ unsigned long long checksum;

__global__ void checksum_kernel(const uint64_t *words, size_t n)
{
    unsigned long long sum = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        sum += scramble(words[i] + scramble(i));
    if (sum)
        atomicAdd(&checksum, sum);
}

rj_backend platform_backend(void)
{
    return RJ_CUDA;
}

void platform_describe(void)
{
    cudaDeviceProp card;
    check(cudaGetDeviceProperties(&card, 0));
    printf("%s; CUDA %d.%d, CUB and Thrust %d.%d.%d.\n", card.name, CUDART_VERSION / 1000,
           CUDART_VERSION % 1000 / 10, CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
}

size_t platform_free_memory(void)
{
    size_t available;
    size_t total;
    check(cudaMemGetInfo(&available, &total));
    return available;
}

void *platform_allocate(size_t bytes)
{
    void *memory;
    check(cudaMalloc(&memory, bytes));
    return memory;
}

void platform_free(void *memory)
{
    check(cudaFree(memory));
}

void platform_copy(void *to, const void *from, size_t bytes)
{
    finish(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
}

void platform_set(void *to, uint8_t byte, size_t bytes)
{
    finish(cudaMemsetAsync(to, byte, bytes));
}

uint64_t platform_checksum(const uint64_t *words, size_t n)
{
    unsigned long long sum = 0;
    check(cudaMemcpyToSymbol(checksum, &sum, sizeof sum));
    checksum_kernel<<<BLOCKS, THREADS>>>(words, n);
    finish();
    check(cudaMemcpyFromSymbol(&sum, checksum, sizeof sum));
    return sum;
}

void platform_random(void *to, size_t n, Format format, int64_t low, uint64_t range)
{
    const uint64_t seed = next_seed();
    for_each_index(n, [=] __device__(size_t i) { store_random(to, i, format, low, range, seed); });
}

size_t platform_runs(int32_t *keys, size_t n, size_t mean_length)
{
    int32_t last;
    for_each_index(n, [=] __device__(size_t i) { keys[i] = starts_run(i, mean_length); });
    queue_prefix_sum(keys, (int)n);
    platform_copy(&last, keys + n - 1, sizeof last);
    return (size_t)last + 1;
}
