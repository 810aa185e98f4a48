#include <cub/device/device_radix_sort.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include "benchmarks/gpu/peer.cuh"
#include "benchmarks/gpu/radix_sort.h"
#include "benchmarks/platform.h"

static __device__ uint32_t key_at(size_t i, size_t n, Keys kind)
{
    const uint64_t bits = scramble(i);
    const double u = ((bits >> 32) + 1.0) * 0x1p-32, v = (uint32_t)bits * 0x1p-32;
    switch (kind) {
    case KEYS_UNIFORM: return (uint32_t)bits;
    case KEYS_BELOW_2_16: return (uint16_t)bits;
    case KEYS_NORMAL: return __float_as_uint((float)(sqrt(-2 * log(u)) * cospi(2 * v)));
    case KEYS_SORTED: return i;
    case KEYS_REVERSED: return n - 1 - i;
    case KEYS_ZIPF: return (uint32_t)pow((double)n, v);
    default: return 0x12345678;
    }
}

static __global__ void fill(uint32_t *keys, size_t n, Keys kind)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) keys[i] = key_at(i, n, kind);
}

void fill_keys(uint32_t *keys, size_t n, Keys kind)
{
    fill<<<(n + 255) / 256, 256>>>(keys, n, kind);
    finish();
}

/* CUB sorts between two buffers, and after an even number of passes ends in the first, as Ramjet does. */
template <class T> static rj_status sort_keys(Work *work)
{
    cub::DoubleBuffer<T> keys((T *)work->keys, (T *)work->keys_out);
    return CUB(DeviceRadixSort::SortKeys, keys, length(work));
}

RUN(cub_radix_sort_u16)
{
    return sort_keys<uint16_t>(work);
}

RUN(cub_radix_sort_u32)
{
    return sort_keys<uint32_t>(work);
}

RUN(cub_radix_sort_f32)
{
    return sort_keys<float>(work);
}

RUN(cub_radix_sort_u64)
{
    return sort_keys<uint64_t>(work);
}

RUN(cub_radix_sort_pairs)
{
    cub::DoubleBuffer<uint32_t> keys((uint32_t *)work->keys, (uint32_t *)work->keys_out);
    cub::DoubleBuffer<uint32_t> values((uint32_t *)work->in, (uint32_t *)work->out);
    return CUB(DeviceRadixSort::SortPairs, keys, values, length(work));
}

RUN(cub_radix_sort_copy)
{
    return CUB(DeviceRadixSort::SortKeys, (const uint32_t *)work->keys, (uint32_t *)work->out, length(work));
}

RUN(cub_sort_and_take)
{
    CUB(DeviceRadixSort::SortKeys, (const float *)work->keys, (float *)work->keys_out, length(work));
    return finish(
        cudaMemcpyAsync(work->out, work->keys_out, work->pieces * sizeof(float), cudaMemcpyDeviceToDevice));
}

RUN(thrust_sort_zip)
{
    const auto pairs = thrust::make_zip_iterator((int32_t *)work->keys, (int32_t *)work->in);
    thrust::sort(pooled(), pairs, pairs + length(work));
    return finish();
}
