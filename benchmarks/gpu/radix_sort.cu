#include <cub/device/device_radix_sort.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include "benchmarks/gpu/pooled.cuh"
#include "benchmarks/gpu/radix_sort.h"
#include "benchmarks/platform.h"

static __device__ uint64_t key_at(size_t i, size_t n, size_t size, Keys kind)
{
    const uint64_t bits = scramble(i);
    const uint64_t second_byte = 255ull << 48 >> (64 - 8 * size);
    const double u = ((bits >> 32) + 1.0) * 0x1p-32;
    const double v = (uint32_t)bits * 0x1p-32;
    const double normal = sqrt(-2 * log(u)) * cospi(2 * v);
    switch (kind) {
    case KEYS_UNIFORM:
        return bits;
    case KEYS_BELOW_2_16:
        return (uint16_t)bits;
    case KEYS_NORMAL:
        return __float_as_uint((float)normal);
    case KEYS_SORTED:
        return i;
    case KEYS_REVERSED:
        return n - 1 - i;
    case KEYS_ZIPF:
        return (uint64_t)pow((double)n, v);
    case KEYS_CLUSTERED:
        return scramble(scramble(bits) % 1000) + (int64_t)ldexp(normal * 1e-6, 8 * (int)size);
    case KEYS_TWIN_BYTES:
        return (bits & ~second_byte) | (bits >> 8 & second_byte);
    case KEYS_REPEATED:
        return scramble(bits % (n / 40));
    case KEYS_RISING:
        return __float_as_uint((float)i);
    case KEYS_FALLING:
        return __float_as_uint((float)(n - i));
    case KEYS_TIMESTAMPS:
        return 1700000000000000000 + bits % 86400000000000;
    case KEYS_BAND:
        return 9876543210987654 + bits % (4 * n);
    case KEYS_LOG_NORMAL:
        return __double_as_longlong(exp(normal));
    default:
        return 0x12345678;
    }
}

static __global__ void fill(char *keys, size_t n, size_t size, Keys kind)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    const uint64_t key = key_at(i, n, size, kind);
    if (i < n)
        memcpy(keys + i * size, &key, size);
}

void fill_keys(void *keys, size_t n, size_t size, Keys kind)
{
    fill<<<(n + 255) / 256, 256>>>((char *)keys, n, size, kind);
    finish();
}

/* CUB sorts between two buffers. After an odd number of passes it has to copy back, as Ramjet does. */
template <class T> static rj_status sort_keys(Work *work)
{
    cub::DoubleBuffer<T> keys((T *)work->keys, (T *)work->keys_out);
    return with_scratch([&](void *scratch, size_t &bytes) {
        const cudaError_t error = cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, length(work));
        if (error || keys.selector == 0)
            return error;
        return cudaMemcpyAsync(work->keys, work->keys_out, work->n * sizeof(T), cudaMemcpyDeviceToDevice);
    });
}

RUN(cub_radix_sort_u8)
{
    return sort_keys<uint8_t>(work);
}

RUN(cub_radix_sort_f64)
{
    return sort_keys<double>(work);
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

RUN(thrust_sort_zip)
{
    const auto pairs = thrust::make_zip_iterator((int32_t *)work->keys, (int32_t *)work->in);
    thrust::sort(pooled(), pairs, pairs + length(work));
    return finish();
}

/* ---- Steps of other families ---- */

void sort_for_setup(int32_t *keys, size_t n)
{
    Work work = {};
    work.n = n;
    work.keys = keys;
    work.keys_out = platform_allocate(n * sizeof *keys);
    sort_keys<uint32_t>(&work);
    platform_free(work.keys_out);
}

void queue_sort_floats(const float *in, float *out, int n)
{
    QUEUE_CUB(DeviceRadixSort::SortKeys, in, out, n);
}

/* Four passes end where they began. */
void queue_sort_pairs(uint32_t *keys, uint32_t *values, uint32_t *room, int n)
{
    cub::DoubleBuffer<uint32_t> key_buffers(keys, room);
    cub::DoubleBuffer<uint32_t> value_buffers(values, room + n);
    QUEUE_CUB(DeviceRadixSort::SortPairs, key_buffers, value_buffers, n);
}
