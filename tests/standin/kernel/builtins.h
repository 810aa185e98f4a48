/* What NVRTC has built in. It comes before every kernel's text. */
#pragma once

#include "architecture.h"

#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef unsigned long size_t;
typedef long ptrdiff_t;

// clang-format off
#define STANDIN_LIBM(T, f) \
    T acos##f(T), acosh##f(T), asin##f(T), asinh##f(T), atan##f(T), atanh##f(T), cbrt##f(T), ceil##f(T), cos##f(T), \
      cosh##f(T), erf##f(T), erfc##f(T), exp##f(T), exp2##f(T), exp10##f(T), expm1##f(T), fabs##f(T), floor##f(T), \
      j0##f(T), j1##f(T), lgamma##f(T), log##f(T), log10##f(T), log1p##f(T), log2##f(T), logb##f(T), \
      nearbyint##f(T), rint##f(T), round##f(T), sin##f(T), sinh##f(T), sqrt##f(T), tan##f(T), tanh##f(T), \
      tgamma##f(T), trunc##f(T), y0##f(T), y1##f(T), atan2##f(T, T), copysign##f(T, T), fdim##f(T, T), \
      fmax##f(T, T), fmin##f(T, T), fmod##f(T, T), hypot##f(T, T), nextafter##f(T, T), pow##f(T, T), \
      remainder##f(T, T), fma##f(T, T, T), frexp##f(T, int *), ldexp##f(T, int), scalbn##f(T, int), \
      scalbln##f(T, long), modf##f(T, T *), remquo##f(T, T, int *), nan##f(const char *), jn##f(int, T), \
      yn##f(int, T); \
    int ilogb##f(T); \
    long lrint##f(T), lround##f(T); \
    long long llrint##f(T), llround##f(T); \
    void sincos##f(T, T *, T *);
// clang-format on

extern "C" {
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
int printf(const char *format, ...);
int abs(int);
long labs(long);
long long llabs(long long);
STANDIN_LIBM(double, )
STANDIN_LIBM(float, f)
}
