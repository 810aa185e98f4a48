/* rj_exact_plus beside ordinary sums. */
#include "benchmarks/jobs.h"
#include "benchmarks/segments.h"

Run cub_reduce_f32, cub_reduce_f64, cub_wide_sum_f32, cub_wide_sum_f64;

static void make_bins(Work *work)
{
    work->in = input_steps(work, AS_F32);
    work->keys = input_array(work, work->n * sizeof(int32_t));
    work->out = output_array(work, work->parameter * sizeof(float));
    platform_random(work->keys, work->n, AS_I32, 0, work->parameter);
}

static rj_status sum_bins_by(Work *work, rj_functor op)
{
    return rj_scatter_reduce(work->rj, ITEMS(float, in), ITEMS(int32_t, keys),
                             rj_array((float *)work->out, work->parameter), rj_constant(0), op);
}

static rj_status sum_bins(Work *work)
{
    return sum_bins_by(work, rj_plus);
}

static rj_status exact_sum_bins(Work *work)
{
    return sum_bins_by(work, rj_exact_plus);
}

static rj_status exact_sum_segments(Work *work)
{
    return rj_segmented_reduce(work->rj, SEGMENTS(), ITEMS(float, in), rj_array((float *)work->out, work->pieces),
                               rj_constant(0), rj_exact_plus);
}

static rj_status exact_sum_runs(Work *work)
{
    return rj_reduce_by_key(work->rj, ITEMS(int32_t, keys), ITEMS(float, in),
                            rj_array((int32_t *)work->keys_out, work->pieces),
                            rj_array((float *)work->out, work->pieces), rj_equal_to, rj_exact_plus, work->count);
}

// clang-format off
#define SEGMENTS_ROW(name, mean) \
    {"exact sums of segments, 2^28 float, " name, 1 << 28, mean, make_segmented_reduce, exact_sum_segments, \
     {PEER("rj_plus", segmented_reduce, 0)}, 0.01}
#define RUNS_ROW(name, mean) \
    {"exact sums by key, 2^28 float, mean run " name, 1 << 28, mean, make_reduce_by_key, exact_sum_runs, \
     {PEER("rj_plus", reduce_by_key, 0)}, 0.05}
#define BINS_ROW(name, bins) \
    {"exact sums by bin, 2^26 float, " name " bins", 1 << 26, bins, make_bins, exact_sum_bins, {PEER("rj_plus", sum_bins, 0)}, 0}
static const Row rows[] = {
    {"exact sum, 2^28 float", 1 << 28, 0, make_exact_sum_f32, exact_sum_f32,
     {YARDSTICK("CUB, inexact", cub_reduce_f32, 0.9), PEER("CUB in __int128", cub_wide_sum_f32, 0)}, 0.01},
    {"exact sum, 2^27 double", 1 << 27, 0, make_exact_sum_f64, exact_sum_f64,
     {YARDSTICK("CUB, inexact", cub_reduce_f64, 0.7), PEER("CUB in __int128", cub_wide_sum_f64, 0)}, 0.01},
    SEGMENTS_ROW("mean 16", 16),
    SEGMENTS_ROW("mean 100", 100),
    SEGMENTS_ROW("mean 1,000", 1000),
    SEGMENTS_ROW("skewed", SKEWED),
    RUNS_ROW("16", 16),
    RUNS_ROW("1,000", 1000),
    BINS_ROW("100", 100),
    BINS_ROW("10^6", 1000000),
};
// clang-format on
FAMILY(rows);
