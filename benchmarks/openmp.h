/* What one would write by hand with OpenMP, on host memory. Each uses `threads` threads, or all for 0. */
#ifndef BENCHMARKS_OPENMP_H
#define BENCHMARKS_OPENMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DECLARE_LOOPS(suffix, T) \
    void openmp_scan_##suffix(const T *in, T *out, size_t n, bool exclusive, int threads); \
    T openmp_reduce_##suffix(const T *in, size_t n, int threads)
DECLARE_LOOPS(i32, int32_t);
DECLARE_LOOPS(f32, float);
DECLARE_LOOPS(u8, uint8_t);
DECLARE_LOOPS(u16, uint16_t);
DECLARE_LOOPS(u32, uint32_t);
DECLARE_LOOPS(u64, uint64_t);

/* `out[i] = x[i] * factor` */
void openmp_scale(const float *x, float factor, float *out, size_t n, int threads);
/* `out[i] = x[i] + y[i]` */
void openmp_add(const float *x, const float *y, float *out, size_t n, int threads);

#endif
