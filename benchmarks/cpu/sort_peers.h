/* C++ libraries' sorts and selections of a row's `keys`. */
#ifndef BENCHMARKS_CPU_SORT_PEERS_H
#define BENCHMARKS_CPU_SORT_PEERS_H

#include "benchmarks/work.h"

RJ_BEGIN_
Run gnu_sort_i32, gnu_sort_i64, gnu_sort_f32;
/* These use one core. */
Run vqsort_i32, vqsort_i64, vqsort_f32;
/* The first `parameter` floats in order, or the median, to `out`. The latter reorders a copy, in `spare`. */
Run std_top_k, std_median;
RJ_END_

#endif
