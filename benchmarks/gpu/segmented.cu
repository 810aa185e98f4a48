#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_scan.cuh>

#include "benchmarks/gpu/peer.cuh"

#define IN ((float *)work->in)
#define OUT ((float *)work->out)
#define OFFSETS ((const int32_t *)work->offsets)

RUN(cub_segmented_reduce)
{
    return CUB(DeviceSegmentedReduce::Sum, IN, OUT, work->pieces, OFFSETS, OFFSETS + 1);
}

RUN(cub_reduce_rows)
{
    return CUB(DeviceSegmentedReduce::Sum, IN, OUT, work->pieces, (int)work->parameter);
}

RUN(cub_segmented_scan)
{
    return CUB(DeviceSegmentedScan::InclusiveSegmentedSum, IN, OUT, OFFSETS, OFFSETS + 1, work->pieces);
}

/* ---- Hand-written kernels, in which each segment has `LANES` threads of one warp ---- */

/* It stands in for the offsets of rows. */
struct RowStarts {
    int width;
    __device__ int operator[](unsigned row) const
    {
        return row * width;
    }
};

template <int LANES, class Offsets>
static __global__ void sum_segments(const float *in, Offsets offsets, unsigned segments, float *out)
{
    const unsigned segment = thread_index() / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0;
    if (segment < segments) {
        const int end = offsets[segment + 1];
#pragma unroll 4
        for (int i = offsets[segment] + lane; i < end; i += LANES)
            sum += in[i];
    }
    for (int distance = LANES / 2; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (segment < segments && lane == 0)
        out[segment] = sum;
}

template <int LANES, class Offsets> static rj_status sum_by_lanes(Work *work, Offsets offsets)
{
    sum_segments<LANES><<<blocks_for(work->pieces * LANES), THREADS>>>(IN, offsets, work->pieces, OUT);
    return finish();
}

RUN(sum_by_threads)
{
    return sum_by_lanes<1>(work, OFFSETS);
}

RUN(sum_by_quads)
{
    return sum_by_lanes<4>(work, OFFSETS);
}

RUN(sum_by_warps)
{
    return sum_by_lanes<32>(work, OFFSETS);
}

RUN(sum_rows_by_threads)
{
    return sum_by_lanes<1>(work, RowStarts{(int)work->parameter});
}

RUN(sum_rows_by_warps)
{
    return sum_by_lanes<32>(work, RowStarts{(int)work->parameter});
}

/* ---- These give each element its segment's number, in `keys`. ---- */

template <int LANES> static __global__ void fill_segments(const int32_t *offsets, unsigned segments, int32_t *out)
{
    const unsigned segment = thread_index() / LANES;
    if (segment >= segments)
        return;
    const int end = offsets[segment + 1];
    for (int i = offsets[segment] + threadIdx.x % LANES; i < end; i += LANES)
        out[i] = segment;
}

template <int LANES> static rj_status number_by_lanes(Work *work)
{
    fill_segments<LANES>
        <<<blocks_for(work->pieces * LANES), THREADS>>>(OFFSETS, work->pieces, (int32_t *)work->keys);
    return finish();
}

RUN(number_by_octets)
{
    return number_by_lanes<8>(work);
}

RUN(number_by_warps)
{
    return number_by_lanes<32>(work);
}
