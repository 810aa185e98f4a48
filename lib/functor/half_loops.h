/* Conversions between half and float by x86's F16C instructions, which are several times as fast as arithmetic. */
#ifndef FUNCTOR_HALF_LOOPS_H
#define FUNCTOR_HALF_LOOPS_H

#include "lib/functor/operations.h"

/* Older compilers cannot ask whether the processor has them. */
#if defined(__x86_64__) && __GNUC__ >= 11
#include <immintrin.h>

enum { HALVES_IN_VECTOR = 8 };

__attribute__((target("f16c"))) static bool widen_halves(size_t n, void *out, const void *a, const void *b)
{
    (void)b;
    const uint16_t *halves = a;
    float *floats = out;
    size_t i = 0;
    for (; i + HALVES_IN_VECTOR <= n; i += HALVES_IN_VECTOR)
        _mm256_storeu_ps(floats + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + i))));
    for (; i < n; i++)
        floats[i] = _cvtsh_ss(halves[i]);
    return true;
}

__attribute__((target("f16c"))) static bool round_to_halves(size_t n, void *out, const void *a, const void *b)
{
    (void)b;
    const float *floats = a;
    uint16_t *halves = out;
    size_t i = 0;
    for (; i + HALVES_IN_VECTOR <= n; i += HALVES_IN_VECTOR)
        _mm_storeu_si128((void *)(halves + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(floats + i), _MM_FROUND_TO_NEAREST_INT));
    for (; i < n; i++)
        halves[i] = _cvtss_sh(floats[i], _MM_FROUND_TO_NEAREST_INT);
    return true;
}

/* NULL for any other pair, or if the processor lacks the instructions. */
static inline DenseLoop half_loop(const Type *from, const Type *to)
{
    const bool widens = from->kind == RJ_F16 && to->kind == RJ_F32;
    const bool rounds = from->kind == RJ_F32 && to->kind == RJ_F16;
    if (!(widens || rounds) || !__builtin_cpu_supports("f16c"))
        return NULL;
    return widens ? widen_halves : round_to_halves;
}

#else

static inline DenseLoop half_loop(const Type *from, const Type *to)
{
    (void)from;
    (void)to;
    return NULL;
}

#endif

#endif
