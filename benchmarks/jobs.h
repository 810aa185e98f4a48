/* The data and the calls that the GPU's rows and the CPU's have in common. */
#ifndef BENCHMARKS_JOBS_H
#define BENCHMARKS_JOBS_H

#include "benchmarks/row.h"

/* From `in` to `out`. */
void make_scan_i32(Work *work), make_scan_f32(Work *work);
Run scan_i32, scan_f32, scan_by_function;

/* From `in` to `out[0]`. */
void make_reduce_i32(Work *work), make_reduce_f32(Work *work);
Run reduce_i32, reduce_f32, reduce_by_function;

/* The same by rj_exact_plus. The terms are whole numbers of either sign, with full significands in 30 binades. */
void make_exact_sum_f32(Work *work), make_exact_sum_f64(Work *work);
Run exact_sum_f32, exact_sum_f64;

/* int32 `keys` in runs of mean length `parameter`, and float values. */
void make_scan_by_key(Work *work), make_reduce_by_key(Work *work);
Run scan_by_key, reduce_by_key;

/* Of the floats in `in` and `keys`, as the `answer`. */
void make_dot_product(Work *work);
Run dot_product;

/* The first int32 that is not 0, which stands at `parameter`, as the `answer`. */
void make_find(Work *work);
Run find_i32;

/* Random int32 `keys`, in place. */
void make_sort_i32(Work *work);
Run sort_by_function;

#endif
