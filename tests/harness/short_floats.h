/* Half and bfloat16 by their definitions, in arithmetic that shares nothing with the library's. */
#ifndef TESTS_HARNESS_SHORT_FLOATS_H
#define TESTS_HARNESS_SHORT_FLOATS_H

#include <math.h>

#include "tests/harness/harness.h"

enum { SHORT_PATTERNS = 1 << 16, SHORT_SIGN = 1 << 15 };

static inline int fraction_bits(rj_kind kind)
{
    return kind == RJ_F16 ? 10 : 7;
}

/* The exponent of the least normal number. */
static inline int least_exponent(rj_kind kind)
{
    return kind == RJ_F16 ? -14 : -126;
}

static inline uint16_t infinite_bits(rj_kind kind)
{
    return (uint16_t)(SHORT_SIGN - (1 << fraction_bits(kind)));
}

static inline double short_value(rj_kind kind, uint16_t bits)
{
    const int one = 1 << fraction_bits(kind);
    const int field = bits % SHORT_SIGN / one;
    const int units = bits % one + (field ? one : 0);
    const double finite = ldexp(units, (field ? field - 1 : 0) + least_exponent(kind) - fraction_bits(kind));
    const double magnitude = bits % SHORT_SIGN < infinite_bits(kind) ? finite : bits % one ? NAN : INFINITY;
    return bits < SHORT_SIGN ? magnitude : -magnitude;
}

/* Rounds to nearest even. */
static inline uint16_t short_bits(rj_kind kind, long double x)
{
    const int sign = signbit(x) ? SHORT_SIGN : 0;
    if (!isfinite(x))
        return (uint16_t)(sign + infinite_bits(kind) + (isnan(x) != 0));
    const int steps = ilogbl(fmaxl(fabsl(x), ldexpl(1, least_exponent(kind)))) - least_exponent(kind);
    const long double units = rintl(ldexpl(fabsl(x), fraction_bits(kind) - least_exponent(kind) - steps));
    return (uint16_t)(sign + fminl(ldexpl(steps, fraction_bits(kind)) + units, infinite_bits(kind)));
}

static inline rj_iter short_array(rj_kind kind, const uint16_t *bits, size_t n)
{
    return rj_array_of((rj_type){(uint16_t)kind, sizeof *bits, sizeof *bits}, bits, n, sizeof *bits, false);
}

#endif
