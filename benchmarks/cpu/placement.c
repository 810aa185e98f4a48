/* Calls that send neighbouring elements far apart, beside plain loops: a transpose, and sums by bin. */
#include <string.h>

#include "benchmarks/row.h"

/* The matrix has `parameter` columns. */
static void make_matrix(Work *work)
{
    work->in = input_array(work, work->n * sizeof(float));
    work->out = output_array(work, work->n * sizeof(float));
    platform_random(work->in, work->n, AS_F32, 0, 1 << 24);
}

static rj_status transpose(Work *work)
{
    const rj_iter column = rj_strided(ITEMS(float, in), work->parameter);
    return rj_copy(work->rj, rj_pitched(column, work->parameter, sizeof(float)), ITEMS(float, out));
}

static rj_status loop_transpose(Work *work)
{
    const float *in = work->in;
    float *out = work->out;
    const size_t width = work->parameter;
    const size_t height = work->n / width;
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < height; row++)
            out[column * height + row] = in[row * width + column];
    return RJ_OK;
}

/* There are `parameter` bins. */
static void make_bins(Work *work)
{
    work->in = input_steps(work, AS_F32);
    work->keys = input_array(work, work->n * sizeof(int32_t));
    work->out = output_array(work, work->parameter * sizeof(float));
    platform_random(work->keys, work->n, AS_I32, 0, work->parameter);
}

static rj_status sum_bins(Work *work)
{
    return rj_scatter_reduce(work->rj, ITEMS(float, in), ITEMS(int32_t, keys),
                             rj_array((float *)work->out, work->parameter), rj_constant(0), rj_plus);
}

static rj_status loop_sum_bins(Work *work)
{
    const int32_t *keys = work->keys;
    const float *in = work->in;
    float *out = work->out;
    memset(out, 0, work->parameter * sizeof *out);
    for (size_t i = 0, n = work->n; i < n; i++)
        out[keys[i]] += in[i];
    return RJ_OK;
}

// clang-format off
static const Row rows[] = {
    {"matrix, transposing 2^15 x 128 floats", 1 << 22, 128, make_matrix, transpose, {PEER("a plain loop", loop_transpose, 0)}},
    {"bins, sums of 2^22 floats, 1,000 bins", 1 << 22, 1000, make_bins, sum_bins, {PEER("a plain loop", loop_sum_bins, 0)}},
};
// clang-format on
FAMILY(rows);
