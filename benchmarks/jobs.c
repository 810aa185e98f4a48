#include "benchmarks/jobs.h"

#include <float.h>
#include <math.h>

RJ_FUNCTION(float, add, (float a, float b), { return a + b; });
RJ_FUNCTION(float, product, (float a, float b), { return a * b; });
RJ_FUNCTION(bool, before, (int32_t a, int32_t b), { return a < b; });

void make_scan_i32(Work *work)
{
    work->in = input_steps(work, AS_I32);
    work->out = output_array(work, work->n * sizeof(int32_t));
}

void make_scan_f32(Work *work)
{
    work->in = input_steps(work, AS_F32);
    work->out = output_array(work, work->n * sizeof(float));
}

rj_status scan_i32(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(int32_t, in), ITEMS(int32_t, out), rj_plus);
}

rj_status scan_f32(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(float, in), ITEMS(float, out), rj_plus);
}

rj_status scan_by_function(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(float, in), ITEMS(float, out), rj_fn(add));
}

void make_reduce_i32(Work *work)
{
    work->in = input_steps(work, AS_I32);
    work->out = output_array(work, sizeof(int32_t));
}

void make_reduce_f32(Work *work)
{
    work->in = input_steps(work, AS_F32);
    work->out = output_array(work, sizeof(float));
}

rj_status reduce_i32(Work *work)
{
    return rj_reduce(work->rj, ITEMS(int32_t, in), rj_constant(0), rj_plus, rj_scalar((int32_t *)work->out));
}

rj_status reduce_f32(Work *work)
{
    return rj_reduce(work->rj, ITEMS(float, in), rj_constant(0), rj_plus, rj_scalar((float *)work->out));
}

rj_status reduce_by_function(Work *work)
{
    return rj_reduce(work->rj, ITEMS(float, in), rj_constant(0), rj_fn(add), rj_scalar((float *)work->out));
}

static double wide_ranging_term(size_t i, int digits)
{
    enum { BINADES = 30 };
    const uint64_t significand = (scramble(i) | 1ULL << 63) >> (64 - digits);
    const double magnitude = ldexp((double)significand, (int)(scramble(~i) / 2 % BINADES));
    return scramble(~i) % 2 ? magnitude : -magnitude;
}

/* The terms repeat, with a period that is far longer than any tile or batch. */
static void make_exact_sum(Work *work, size_t size)
{
    enum { PERIOD = 1000003 };
    static union {
        float floats[PERIOD];
        double doubles[PERIOD];
    } terms;
    for (size_t i = 0; i < PERIOD; i++) {
        if (size == sizeof(float))
            terms.floats[i] = (float)wide_ranging_term(i, FLT_MANT_DIG);
        else
            terms.doubles[i] = wide_ranging_term(i, DBL_MANT_DIG);
    }

    work->in = input_array(work, work->n * size);
    work->out = output_array(work, size);
    for (size_t first = 0; first < work->n; first += PERIOD) {
        const size_t count = work->n - first < PERIOD ? work->n - first : PERIOD;
        platform_copy((char *)work->in + first * size, &terms, count * size);
    }
}

void make_exact_sum_f32(Work *work)
{
    make_exact_sum(work, sizeof(float));
}

void make_exact_sum_f64(Work *work)
{
    make_exact_sum(work, sizeof(double));
}

rj_status exact_sum_f32(Work *work)
{
    return rj_reduce(work->rj, ITEMS(float, in), rj_constant(0), rj_exact_plus, rj_scalar((float *)work->out));
}

rj_status exact_sum_f64(Work *work)
{
    return rj_reduce(work->rj, ITEMS(double, in), rj_constant(0), rj_exact_plus, rj_scalar((double *)work->out));
}

static void make_runs(Work *work)
{
    work->keys = input_array(work, work->n * sizeof(int32_t));
    work->pieces = platform_runs(work->keys, work->n, work->parameter);
}

void make_scan_by_key(Work *work)
{
    make_runs(work);
    make_scan_f32(work);
}

void make_reduce_by_key(Work *work)
{
    make_runs(work);
    work->in = input_steps(work, AS_F32);
    work->keys_out = output_array(work, work->pieces * sizeof(int32_t));
    work->out = output_array(work, work->pieces * sizeof(float));
    work->count = output_array(work, sizeof(size_t));
}

rj_status scan_by_key(Work *work)
{
    return rj_inclusive_scan_by_key(work->rj, ITEMS(int32_t, keys), ITEMS(float, in), ITEMS(float, out),
                                    rj_equal_to, rj_plus);
}

rj_status reduce_by_key(Work *work)
{
    return rj_reduce_by_key(work->rj, ITEMS(int32_t, keys), ITEMS(float, in),
                            rj_array((int32_t *)work->keys_out, work->pieces),
                            rj_array((float *)work->out, work->pieces), rj_equal_to, rj_plus, work->count);
}

void make_dot_product(Work *work)
{
    work->in = input_steps(work, AS_F32);
    work->keys = input_steps(work, AS_F32);
}

rj_status dot_product(Work *work)
{
    float sum = 0;
    const rj_iter products = rj_transformed(rj_zip(ITEMS(float, in), ITEMS(float, keys)), rj_fn(product));
    const rj_status status = rj_reduce(work->rj, products, rj_constant(0), rj_plus, rj_scalar(&sum));
    work->answer = (uint64_t)(int64_t)sum;
    return status;
}

/* `out` is for the reduction that a search is held against. */
void make_find(Work *work)
{
    const int32_t hit = 1;
    work->in = input_array(work, work->n * sizeof hit);
    work->out = output_array(work, sizeof hit);
    platform_copy((int32_t *)work->in + work->parameter, &hit, sizeof hit);
    work->traffic = (work->parameter + 1) * sizeof hit;
}

rj_status find_i32(Work *work)
{
    size_t index = 0;
    const rj_status status = rj_find_if(work->rj, ITEMS(int32_t, in), rj_nonzero, &index);
    work->answer = index;
    return status;
}

void make_sort_i32(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(int32_t));
    platform_random(work->keys, work->n, AS_I32, 0, 0);
}

rj_status sort_by_function(Work *work)
{
    return rj_sort(work->rj, ITEMS(int32_t, keys), rj_fn(before));
}
