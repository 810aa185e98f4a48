/* rj_exact_plus beside rj_plus, on all cores. */
#include "benchmarks/jobs.h"

static rj_status reduce_f64(Work *work)
{
    return rj_reduce(work->rj, ITEMS(double, in), rj_constant(0), rj_plus, rj_scalar((double *)work->out));
}

/* The terms are whole numbers, whose sum has fewer than 127 bits. So this is exact too. */
// clang-format off
#define DEFINE_WIDE_SUM(name, T) \
    static rj_status name(Work *work) { \
        const T *in = work->in; \
        __int128 sum = 0; \
        _Pragma("omp parallel for reduction(+ : sum)") \
        for (size_t i = 0; i < work->n; i++) \
            sum += (__int128)in[i]; \
        *(T *)work->out = (T)sum; \
        return RJ_OK; \
    }
DEFINE_WIDE_SUM(wide_sum_f32, float)
DEFINE_WIDE_SUM(wide_sum_f64, double)

static const Row rows[] = {
    {"exact sum, 2^28 float, all cores", 1 << 28, 0, make_exact_sum_f32, exact_sum_f32,
     {YARDSTICK("rj_plus", reduce_f32, 0.3), PEER("OpenMP, __int128", wide_sum_f32, 0)}, 0},
    {"exact sum, 2^27 double, all cores", 1 << 27, 0, make_exact_sum_f64, exact_sum_f64,
     {YARDSTICK("rj_plus", reduce_f64, 0.3), PEER("OpenMP, __int128", wide_sum_f64, 0)}, 0},
};
// clang-format on
FAMILY(rows);
