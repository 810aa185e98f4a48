/* A row-major matrix of `pieces` rows and `parameter` columns, read by rows and through its transposed view. */
#include "benchmarks/row.h"

Run kernel_column_sums_f32, kernel_column_sums_f64, kernel_transpose_f32, kernel_transpose_f64,
    kernel_transpose_triples, sum_rows_by_threads, cub_reduce_rows;

#define TRANSPOSED(T) rj_pitched(rj_strided(ITEMS(T, in), work->parameter), work->parameter, sizeof(T))

#define JOBS_OF(name, T, format) \
    static void make_column_sums_##name(Work *work) \
    { \
        work->pieces = work->n / work->parameter; \
        work->in = input_steps(work, format); \
        work->out = output_array(work, work->parameter * sizeof(T)); \
    } \
    static rj_status column_sums_##name(Work *work) \
    { \
        return rj_segmented_reduce(work->rj, rj_rows(work->parameter, work->pieces), TRANSPOSED(T), \
                                   rj_array((T *)work->out, work->parameter), rj_constant(0), rj_plus); \
    } \
    static void make_transpose_##name(Work *work) \
    { \
        work->pieces = work->n / work->parameter; \
        work->in = input_array(work, work->n * sizeof(T)); \
        work->out = output_array(work, work->n * sizeof(T)); \
        platform_random(work->in, work->n, format, 0, 1 << 24); \
    } \
    static rj_status transpose_##name(Work *work) \
    { \
        return rj_copy(work->rj, TRANSPOSED(T), ITEMS(T, out)); \
    }
JOBS_OF(f32, float, AS_F32)
JOBS_OF(f64, double, AS_F64)

static void make_row_sums(Work *work)
{
    work->pieces = work->n / work->parameter;
    work->in = input_steps(work, AS_F32);
    work->out = output_array(work, work->pieces * sizeof(float));
}

static rj_status row_sums(Work *work)
{
    return rj_segmented_reduce(work->rj, rj_rows(work->pieces, work->parameter), ITEMS(float, in),
                               rj_array((float *)work->out, work->pieces), rj_constant(0), rj_plus);
}

// clang-format off
#define SUMS(name, n, width, type, ...) {"matrix, column sums of " name, n, width, make_column_sums_##type, \
    column_sums_##type, {PEER("a kernel", kernel_column_sums_##type, 0.95), COPY(0)}, __VA_ARGS__}
#define TRANSPOSE(name, n, width, type, ...) {"matrix, transposing " name, n, width, make_transpose_##type, \
    transpose_##type, {PEER("a tiled kernel", kernel_transpose_##type, 0.95), COPY(0)}, __VA_ARGS__}
static const Row rows[] = {
    SUMS("2^21 x 128 floats", 1 << 28, 128, f32, HEADLINE),
    SUMS("16,384 x 16,384 floats", 1 << 28, 16384, f32, 0),
    SUMS("2^26 x 3 floats", 3 << 26, 3, f32, 0),
    SUMS("2^20 x 128 doubles", 1 << 27, 128, f64, 0),
    TRANSPOSE("2^21 x 128 floats", 1 << 28, 128, f32, HEADLINE),
    TRANSPOSE("16,384 x 16,384 floats", 1 << 28, 16384, f32, 0),
    TRANSPOSE("2^20 x 128 doubles", 1 << 27, 128, f64, 0),
    {"matrix, transposing 2^26 x 3 floats", 3 << 26, 3, make_transpose_f32, transpose_f32,
     {PEER("a thread a row", kernel_transpose_triples, 0.95), COPY(0)}},
    {"matrix, sums of 2^26 rows of 3 floats", 3 << 26, 3, make_row_sums, row_sums,
     {PEER("a thread a row", sum_rows_by_threads, 0.95), PEER("CUB, fixed size", cub_reduce_rows, 0.95), COPY(0)}},
};
// clang-format on
FAMILY(rows);
