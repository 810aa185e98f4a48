/* The two 16-bit floats, as bits. Both the C compiler and NVRTC read this file, so it needs no support for them
 * from either. Half is IEEE 754's binary16, and bfloat16 is the top half of a float.
 *
 * Conversions round to nearest even, and have no branches, so that loops of them become vector code. A wider number
 * goes by way of a float that is rounded to odd: an inexact result gets its last bit set. It then never looks like
 * a tie, so rounding it again gives what rounding once would. */
#ifndef KERNELS_SHORT_FLOATS_H
#define KERNELS_SHORT_FLOATS_H

#include "shared_function.h"

enum { SHORT_SIGN = 0x8000, HALF_INFINITY = 0x7C00, BFLOAT_INFINITY = 0x7F80, FLOAT_INFINITY = 0x7F800000 };

/* A float's exponent field less a half's, for the same number, where it lies in a float. */
enum { HALF_REBIAS = (127 - 15) << 23 };

typedef union {
    float number;
    unsigned bits;
} FloatBits;

SHARED_FUNCTION unsigned bits_of_float(float x)
{
    FloatBits both;
    both.number = x;
    return both.bits;
}

SHARED_FUNCTION float float_of_bits(unsigned bits)
{
    FloatBits both;
    both.bits = bits;
    return both.number;
}

/* Divides by 2^count, and rounds to nearest even. */
SHARED_FUNCTION unsigned shift_to_nearest(unsigned bits, unsigned count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* ---- To float, which is exact ---- */

SHARED_FUNCTION float float_of_half(unsigned bits)
{
    const unsigned magnitude = bits % SHORT_SIGN;
    const unsigned if_normal = (magnitude << 13) + (magnitude < HALF_INFINITY ? HALF_REBIAS : 2 * HALF_REBIAS);
    const unsigned if_subnormal = bits_of_float((float)(int)magnitude * 0x1p-24F);
    const unsigned is_subnormal = 0U - (magnitude < 0x400);
    return float_of_bits((bits & SHORT_SIGN) << 16 | (if_subnormal & is_subnormal) | (if_normal & ~is_subnormal));
}

SHARED_FUNCTION float float_of_bfloat(unsigned bits)
{
    return float_of_bits(bits << 16);
}

/* ---- From float. A NaN gives a quiet NaN. ---- */

SHARED_FUNCTION unsigned half_of_float(float x)
{
    const unsigned bits = bits_of_float(x);
    const unsigned magnitude = bits << 1 >> 1;
    const unsigned exponent = magnitude >> 23;

    /* A subnormal result takes the significand with its leading one, and drops more of its bits. */
    const bool is_subnormal = exponent < 113;
    const unsigned exact = is_subnormal ? (magnitude & 0x7FFFFF) | 0x800000 : magnitude - HALF_REBIAS;
    const unsigned dropped = exponent < 101 ? 25 : is_subnormal ? 126 - exponent : 13;
    const unsigned rounded = shift_to_nearest(exact, dropped);

    const unsigned beyond = magnitude > FLOAT_INFINITY ? HALF_INFINITY | 0x200 : HALF_INFINITY;
    return (bits >> 16 & SHORT_SIGN) | (rounded < HALF_INFINITY ? rounded : beyond);
}

SHARED_FUNCTION unsigned bfloat_of_float(float x)
{
    const unsigned bits = bits_of_float(x);
    return bits << 1 >> 1 > FLOAT_INFINITY ? bits >> 16 | 0x40 : shift_to_nearest(bits, 16);
}

/* ---- Rounding to odd ---- */

SHARED_FUNCTION float odd_float_of_double(double x)
{
    const float nearest = (float)x;
    const bool is_inexact = (nearest < x) | (nearest > x);
    const bool went_outwards = ((nearest > x) & (x > 0)) | ((nearest < x) & (x < 0));
    return float_of_bits((bits_of_float(nearest) - went_outwards) | is_inexact);
}

/* `bits` are those of an integer of either sign. */
SHARED_FUNCTION float odd_float_of_integer(unsigned __int128 bits, bool is_negative)
{
    /* Drop whole bytes until a double holds the rest. */
    unsigned __int128 magnitude = is_negative ? 0 - bits : bits;
    double scale = is_negative ? -1 : 1;
    while (magnitude >> 53) {
        magnitude = magnitude >> 8 | ((magnitude & 255) != 0);
        scale *= 256;
    }
    return odd_float_of_double((double)(long long)magnitude * scale);
}

/* ---- Order ---- */

/* An unsigned integer that is ordered as the float is, with the zeros equal and the NaNs last. */
SHARED_FUNCTION unsigned short short_ordinal(unsigned bits, unsigned infinity)
{
    const unsigned magnitude = bits % SHORT_SIGN;
    const unsigned of_number = bits >= SHORT_SIGN ? SHORT_SIGN - magnitude : SHORT_SIGN + magnitude;
    return (unsigned short)(magnitude > infinity ? 0xFFFF : of_number);
}

#endif
