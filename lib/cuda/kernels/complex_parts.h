/* The quotients and magnitudes of complex numbers, for which C fixes no method. Both the C compiler and NVRTC read
 * this file, and it uses only correctly rounded operations, so the built-ins give the same bits on both sides. */
#ifndef KERNELS_COMPLEX_PARTS_H
#define KERNELS_COMPLEX_PARTS_H

#include "short_floats.h"

#ifndef DEVICE
#include <math.h>
#endif

typedef struct {
    double re, im;
} ComplexParts;

SHARED_FUNCTION ComplexParts complex_parts(double re, double im)
{
    const ComplexParts z = {re, im};
    return z;
}

SHARED_FUNCTION double larger_part(ComplexParts z)
{
    return fmax(fabs(z.re), fabs(z.im));
}

SHARED_FUNCTION ComplexParts scaled_parts(ComplexParts z, double scale)
{
    return complex_parts(z.re * scale, z.im * scale);
}

/* ---- Infinities. To C, a number with one infinite part is infinite, even if the other is NaN. ---- */

SHARED_FUNCTION double infinite_part(void)
{
    return float_of_bits(FLOAT_INFINITY);
}

SHARED_FUNCTION bool has_infinite_part(ComplexParts z)
{
    return larger_part(z) == infinite_part();
}

SHARED_FUNCTION bool has_finite_parts(ComplexParts z)
{
    return fabs(z.re) < infinite_part() && fabs(z.im) < infinite_part();
}

/* Of an infinite number: each infinite part becomes 1, and any other 0, with its sign. */
SHARED_FUNCTION ComplexParts direction_of(ComplexParts z)
{
    return complex_parts(copysign(fabs(z.re) == infinite_part() ? 1.0 : 0.0, z.re),
                         copysign(fabs(z.im) == infinite_part() ? 1.0 : 0.0, z.im));
}

/* ---- Quotients ---- */

SHARED_FUNCTION ComplexParts times_conjugate(ComplexParts a, ComplexParts b)
{
    return complex_parts(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im);
}

/* Doubles hold the squares of floats, so those need no care. */
SHARED_FUNCTION ComplexParts quotient_of_floats(ComplexParts a, ComplexParts b)
{
    const double norm = b.re * b.re + b.im * b.im;
    const ComplexParts product = times_conjugate(a, b);
    return complex_parts(product.re / norm, product.im / norm);
}

/* Smith's method, which divides by the ratio of the divisor's parts, and squares nothing. */
SHARED_FUNCTION ComplexParts quotient_of_doubles(ComplexParts a, ComplexParts b)
{
    /* Keep the sums below clear of overflow, and of subnormal numbers. */
    const double largest = fmax(larger_part(a), larger_part(b));
    const bool is_tiny = fmin(larger_part(a), larger_part(b)) < 0x1p-960 && largest < 0x1p900;
    const double scale = largest >= 0x1p1023 ? 0.5 : is_tiny ? 0x1p110 : 1;
    a = scaled_parts(a, scale);
    b = scaled_parts(b, scale);

    /* Multiplying both by -i makes the divisor's real part its larger one. */
    if (fabs(b.re) < fabs(b.im)) {
        a = complex_parts(a.im, -a.re);
        b = complex_parts(b.im, -b.re);
    }
    const double ratio = b.im / b.re;
    const double divisor = b.im * ratio + b.re;

    /* A ratio that has underflowed would lose its products. */
    if (fabs(ratio) < 0x1p-1022 && b.im != 0)
        return complex_parts((a.im / b.re * b.im + a.re) / divisor, (a.im - a.re / b.re * b.im) / divisor);
    return complex_parts((a.im * ratio + a.re) / divisor, (a.im - a.re * ratio) / divisor);
}

/* With the infinities and zeros that Annex G of C11 asks for. */
SHARED_FUNCTION ComplexParts quotient_of_parts(ComplexParts a, ComplexParts b, bool are_floats)
{
    const ComplexParts quotient = are_floats ? quotient_of_floats(a, b) : quotient_of_doubles(a, b);
    if (quotient.re == quotient.re || quotient.im == quotient.im)
        return quotient;
    if (b.re == 0 && b.im == 0)
        return scaled_parts(a, copysign(infinite_part(), b.re));
    if (has_infinite_part(a) && has_finite_parts(b))
        return scaled_parts(times_conjugate(direction_of(a), b), infinite_part());
    if (has_infinite_part(b) && has_finite_parts(a))
        return scaled_parts(times_conjugate(scaled_parts(a, 0.5), direction_of(b)), 0);
    return quotient;
}

/* ---- Magnitudes ---- */

SHARED_FUNCTION double magnitude_of_parts(ComplexParts z)
{
    if (has_infinite_part(z))
        return infinite_part();

    /* Scaling by a power of two keeps the squares in range. */
    const double scale = larger_part(z) > 0x1p500 ? 0x1p-600 : larger_part(z) < 0x1p-500 ? 0x1p600 : 1;
    z = scaled_parts(z, scale);
    return sqrt(z.re * z.re + z.im * z.im) / scale;
}

#endif
