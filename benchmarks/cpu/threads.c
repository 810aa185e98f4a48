/* The CPU backend beside hand-written OpenMP loops. */
#include "benchmarks/cpu/cores.h"
#include "benchmarks/openmp.h"

RJ_FUNCTION(float, add, (float a, float b), { return a + b; });
RJ_FUNCTION(float, scale, (float x, float factor), { return x * factor; });

static void make_add(Work *work)
{
    make_dot_product(work);
    work->out = output_array(work, work->n * sizeof(float));
}

static rj_status transform(Work *work)
{
    return rj_transform(work->rj, rj_zip(ITEMS(float, in), ITEMS(float, keys)), ITEMS(float, out), rj_plus);
}

static rj_status transform_by_function(Work *work)
{
    return rj_transform(work->rj, rj_zip(ITEMS(float, in), ITEMS(float, keys)), ITEMS(float, out), rj_fn(add));
}

static rj_status scale_by_constant(Work *work)
{
    return rj_transform(work->rj, ITEMS(float, in), ITEMS(float, out), rj_bind(rj_multiplies, rj_constant(2.5f)));
}

static rj_status scale_by_function(Work *work)
{
    return rj_transform(work->rj, ITEMS(float, in), ITEMS(float, out), rj_bind(rj_fn(scale), rj_constant(2.5f)));
}

static rj_status by_hand_scale(Work *work)
{
    openmp_scale(work->in, 2.5f, work->out, work->n, threads(work));
    return RJ_OK;
}

static rj_status by_hand_transform(Work *work)
{
    openmp_add(work->in, work->keys, work->out, work->n, threads(work));
    return RJ_OK;
}

static rj_status by_hand_scan_i32(Work *work)
{
    openmp_scan_i32(work->in, work->out, work->n, false, threads(work));
    return RJ_OK;
}

static rj_status by_hand_scan_f32(Work *work)
{
    openmp_scan_f32(work->in, work->out, work->n, false, threads(work));
    return RJ_OK;
}

static rj_status by_hand_reduce_i32(Work *work)
{
    *(int32_t *)work->out = openmp_reduce_i32(work->in, work->n, threads(work));
    return RJ_OK;
}

static rj_status by_hand_reduce_f32(Work *work)
{
    *(float *)work->out = openmp_reduce_f32(work->in, work->n, threads(work));
    return RJ_OK;
}

/* X(name, make, run, by hand) */
// clang-format off
#define JOBS(X) \
    X("scan, 10^8 int32", make_scan_i32, scan_i32, by_hand_scan_i32) \
    X("scan, 10^8 float", make_scan_f32, scan_f32, by_hand_scan_f32) \
    X("scan, 10^8 float, a user's operator", make_scan_f32, scan_by_function, by_hand_scan_f32) \
    X("reduce, 10^8 int32", make_reduce_i32, reduce_i32, by_hand_reduce_i32) \
    X("reduce, 10^8 float", make_reduce_f32, reduce_f32, by_hand_reduce_f32) \
    X("reduce, 10^8 float, a user's operator", make_reduce_f32, reduce_by_function, by_hand_reduce_f32) \
    X("transform, 10^8 float pairs", make_add, transform, by_hand_transform) \
    X("transform, 10^8 float pairs, a user's", make_add, transform_by_function, by_hand_transform) \
    X("transform, 10^8 float, bound", make_scan_f32, scale_by_constant, by_hand_scale) \
    X("transform, 10^8 float, a user's, bound", make_scan_f32, scale_by_function, by_hand_scale)

#define DEFINE(name, make, run, by_hand) DEFINE_LIMITED(run)
JOBS(DEFINE)

#define ROWS(name, make, run, by_hand) \
    {name ", one core", 100000000, ONE_CORE, make, limited_##run, {PEER("OpenMP", by_hand, 0.9)}, 0}, \
    {name ", all cores", 100000000, ALL_CORES, make, limited_##run, {PEER("OpenMP", by_hand, 0.9)}, 0},
static const Row rows[] = {JOBS(ROWS)};
// clang-format on
FAMILY(rows);
