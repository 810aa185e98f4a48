/* What one would write by hand with OpenMP, on host memory. Each uses `threads` threads, or all for 0. */
#ifndef BENCHMARKS_OPENMP_H
#define BENCHMARKS_OPENMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void openmp_scan_i32(const int32_t *in, int32_t *out, size_t n, bool exclusive, int threads);
void openmp_scan_f32(const float *in, float *out, size_t n, bool exclusive, int threads);
int32_t openmp_reduce_i32(const int32_t *in, size_t n, int threads);
float openmp_reduce_f32(const float *in, size_t n, int threads);
/* `out[i] = x[i] + y[i]` */
void openmp_add(const float *x, const float *y, float *out, size_t n, int threads);

#endif
