/* The values `in`, or ones, combined by their int32 `keys` into `parameter` bins. */
#include <math.h>

#include "benchmarks/row.h"

Run shared_maxima_f32, shared_sums_f32, shared_sums_f64, shared_counts, shared_counts_in_halves, global_sums_i32,
    draw_zipf_keys;

#define BINS(T) rj_array((T *)work->out, work->parameter)

static void make_bins(Work *work, size_t size)
{
    work->keys = input_array(work, work->n * sizeof(int32_t));
    work->out = output_array(work, work->parameter * size);
    platform_random(work->keys, work->n, AS_I32, 0, work->parameter);
}

static void make_counts(Work *work)
{
    make_bins(work, sizeof(uint32_t));
}

static rj_status counts(Work *work)
{
    return rj_histogram_even(work->rj, ITEMS(int32_t, keys), BINS(uint32_t), rj_constant(0),
                             rj_constant((int)work->parameter));
}

static void make_maxima(Work *work)
{
    make_bins(work, sizeof(float));
    work->in = input_array(work, work->n * sizeof(float));
    platform_random(work->in, work->n, AS_F32, -(1 << 23), 1 << 24);
}

static rj_status maxima(Work *work)
{
    return rj_scatter_reduce(work->rj, ITEMS(float, in), ITEMS(int32_t, keys), BINS(float), rj_constant(-INFINITY),
                             rj_max);
}

#define SUMS_OF(name, T, format) \
    static void make_sums_##name(Work *work) \
    { \
        make_bins(work, sizeof(T)); \
        work->in = input_steps(work, format); \
    } \
    static rj_status sums_##name(Work *work) \
    { \
        return rj_scatter_reduce(work->rj, ITEMS(T, in), ITEMS(int32_t, keys), BINS(T), rj_constant(0), rj_plus); \
    }
SUMS_OF(i32, int32_t, AS_I32)
SUMS_OF(f32, float, AS_F32)
SUMS_OF(f64, double, AS_F64)

/* ---- Zipf keys. The uniform ones that they are held against move to `spare`. ---- */

static void skew_keys(Work *work)
{
    work->spare = work->keys;
    work->keys = spare_array(work->n * sizeof(int32_t));
    draw_zipf_keys(work);
}

static void make_zipf_counts(Work *work)
{
    make_counts(work);
    skew_keys(work);
}

static void make_zipf_sums(Work *work)
{
    make_sums_i32(work);
    skew_keys(work);
}

static rj_status on_uniform_keys(const Work *work, Run *run)
{
    Work uniform = *work;
    uniform.keys = work->spare;
    return run(&uniform);
}

static rj_status uniform_counts(Work *work)
{
    return on_uniform_keys(work, counts);
}

static rj_status uniform_sums(Work *work)
{
    return on_uniform_keys(work, sums_i32);
}

/* Ramjet's sums of floats repeat bit for bit. Those by atomics do not, hence their lower floor. */
// clang-format off
#define SHARED(run, floor) {PEER("shared atomics", run, floor), COPY(0)}
#define ZIPF(uniform) {YARDSTICK("on uniform keys", uniform, 0.7), PEER("global atomics", global_sums_i32, 0.95)}
static const Row rows[] = {
    {"bins, maxima of 2^26 floats, 1,000 bins", 1 << 26, 1000, make_maxima, maxima, SHARED(shared_maxima_f32, 0.95), HEADLINE},
    {"bins, maxima of 2^26 floats, 10 bins", 1 << 26, 10, make_maxima, maxima, SHARED(shared_maxima_f32, 0.95)},
    {"bins, sums of 2^26 floats, 1,000 bins", 1 << 26, 1000, make_sums_f32, sums_f32, SHARED(shared_sums_f32, 0.6), HEADLINE},
    {"bins, sums of 2^26 floats, 10 bins", 1 << 26, 10, make_sums_f32, sums_f32, SHARED(shared_sums_f32, 0.6)},
    {"bins, sums of 2^26 doubles, 1,000 bins", 1 << 26, 1000, make_sums_f64, sums_f64, SHARED(shared_sums_f64, 0.6)},
    {"bins, counts of 2^28 int32, 10 bins", 1 << 28, 10, make_counts, counts, SHARED(shared_counts, 0.95)},
    {"bins, counts of 2^28 int32, 10^4 bins", 1 << 28, 10000, make_counts, counts, SHARED(shared_counts, 0.95)},
    {"bins, counts of 2^28 int32, 65,536 bins", 1 << 28, 65536, make_counts, counts, SHARED(shared_counts_in_halves, 0.95), HEADLINE},
    {"bins, counts of 2^26 Zipf keys, 10^5 bins", 1 << 26, 100000, make_zipf_counts, counts, ZIPF(uniform_counts)},
    {"bins, int32 sums by 2^26 Zipf keys, 10^5 bins", 1 << 26, 100000, make_zipf_sums, sums_i32, ZIPF(uniform_sums)},
};
// clang-format on
FAMILY(rows);
