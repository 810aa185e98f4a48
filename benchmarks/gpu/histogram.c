#include "benchmarks/row.h"

Run cub_histogram_i32, cub_histogram_u8, cub_histogram_f32;

enum { BINS = 256 };

/* The parameter is the number of values that occur. */
static void make(Work *work, Format format, size_t words, uint64_t range)
{
    work->in = input_array(work, words * sizeof(int32_t));
    platform_random(work->in, words, format, 0, range);
    work->pieces = BINS;
    work->out = output_array(work, BINS * sizeof(uint32_t));
}

static void make_i32(Work *work)
{
    make(work, AS_I32, work->n, work->parameter);
}

static void make_u8(Work *work)
{
    make(work, AS_I32, work->n / 4, work->parameter == BINS ? 0 : 1);
}

static void make_f32(Work *work)
{
    make(work, AS_F32, work->n, work->parameter);
}

static int upper_of(const Work *work)
{
    return work->parameter > BINS ? (int)work->parameter : BINS;
}

static rj_status histogram(Work *work, rj_iter in, rj_iter upper)
{
    return rj_histogram_even(work->rj, in, rj_array((uint32_t *)work->out, BINS), rj_constant(0), upper);
}

static rj_status histogram_i32(Work *work)
{
    return histogram(work, ITEMS(int32_t, in), rj_constant(upper_of(work)));
}

static rj_status histogram_u8(Work *work)
{
    return histogram(work, ITEMS(uint8_t, in), rj_constant(BINS));
}

static rj_status histogram_f32(Work *work)
{
    return histogram(work, ITEMS(float, in), rj_constant((float)upper_of(work)));
}

// clang-format off
static const Row rows[] = {
    {"histogram_even, 2^28 int32, 256 bins, uniform", 1 << 28, BINS, make_i32, histogram_i32,
     {PEER("CUB", cub_histogram_i32, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 int32, 256 bins, all equal", 1 << 28, 1, make_i32, histogram_i32,
     {PEER("CUB", cub_histogram_i32, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 bytes, 256 bins, uniform", 1 << 28, BINS, make_u8, histogram_u8,
     {PEER("CUB", cub_histogram_u8, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 bytes, 256 bins, all equal", 1 << 28, 1, make_u8, histogram_u8,
     {PEER("CUB", cub_histogram_u8, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 int32 below 2^20, 256 bins", 1 << 28, 1 << 20, make_i32, histogram_i32,
     {PEER("CUB", cub_histogram_i32, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 float, 256 bins, uniform", 1 << 28, 1 << 24, make_f32, histogram_f32,
     {PEER("CUB", cub_histogram_f32, 1.0), COPY(0)}, 0.01},
    {"histogram_even, 2^28 float, 256 bins, all on an edge", 1 << 28, 1, make_f32, histogram_f32,
     {PEER("CUB", cub_histogram_f32, 1.0), COPY(0)}, 0.01},
};
// clang-format on
FAMILY(rows);
