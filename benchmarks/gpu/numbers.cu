#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda_fp16.h>

#include "benchmarks/gpu/numbers.h"
#include "benchmarks/gpu/top_k.cuh"
#include "benchmarks/platform.h"

static __global__ void draw_halves(__half *halves, size_t n, Halves kind, uint64_t seed)
{
    for (size_t i = thread_index(); i < n; i += thread_count()) {
        const uint64_t bits = scramble(seed + i);
        const float radius = sqrtf(-2 * logf(((bits >> 40) + 1) * 0x1p-24f));
        halves[i] = kind == HALVES_STEPS ? (float)(bits % 3) - 1 : radius * cospif((uint32_t)bits * 0x1p-31f);
    }
}

void fill_halves(void *halves, size_t n, Halves kind)
{
    draw_halves<<<RESIDENT_BLOCKS, THREADS>>>((__half *)halves, n, kind, next_seed());
    finish();
}

/* ---- Sums ---- */

struct Plus {
    __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
    __device__ float2 operator()(float2 a, float2 b) const
    {
        return {a.x + b.x, a.y + b.y};
    }
};

RUN(cub_reduce_halves)
{
    return CUB(DeviceReduce::Reduce, (__half *)work->in, (float *)work->out, length(work), Plus{}, 0.0f);
}

RUN(cub_scan_halves)
{
    return CUB(DeviceScan::InclusiveScanInit, (__half *)work->in, (__half *)work->out, Plus{}, 0.0f, length(work));
}

RUN(cub_scan_complex)
{
    return CUB(DeviceScan::InclusiveScan, (float2 *)work->in, (float2 *)work->out, Plus{}, length(work));
}

/* ---- Orders ---- */

template <class Key> static rj_status sort_in_place(const Work *work)
{
    cub::DoubleBuffer<Key> keys((Key *)work->keys, (Key *)work->spare);
    QUEUE_CUB(DeviceRadixSort::SortKeys, keys, length(work));
    if (keys.Current() != work->keys)
        check(cudaMemcpyAsync(work->keys, keys.Current(), work->n * sizeof(Key), cudaMemcpyDeviceToDevice));
    return finish();
}

RUN(cub_sort_halves)
{
    return sort_in_place<__half>(work);
}

RUN(cub_sort_wide)
{
    return sort_in_place<__uint128_t>(work);
}

template <int WIDTH> static void queue_top_logits(const __half *in, __half *out, size_t rows)
{
    QUEUE_CUB(DeviceBatchedTopK::MaxKeys, rows_of(in, WIDTH), rows_of(out, TOP_LOGITS),
              cuda::args::constant<WIDTH>{}, cuda::args::constant<int{TOP_LOGITS}>{},
              cuda::args::immediate{(int64_t)rows}, in_any_order());
}

/* CUB takes only rows that fit one block. So a row goes in pieces, and then the pieces' winners meet. */
RUN(cub_top_logits)
{
    enum { PIECES = 32, WINNERS = PIECES * TOP_LOGITS };
    __half *winners = (__half *)work->spare;
    __half *top = winners + LOGIT_ROWS * WINNERS;
    queue_top_logits<VOCABULARY / PIECES>((const __half *)work->keys, winners, LOGIT_ROWS * PIECES);
    queue_top_logits<WINNERS>(winners, top, LOGIT_ROWS);
    sort_short_rows<true><<<LOGIT_ROWS, TOP_LOGITS>>>(top, (__half *)work->out);
    return finish();
}
