/* The numbers that NVRTC has no types for: 16-bit floats and complex numbers. They have the layouts of C's, and a
 * cast converts any number to any other as C does. */
#pragma once

#include "intrinsics.cuh"

/* A header that the host shares needs DEVICE first. */
#include "complex_parts.h"

typedef __int128 i128;
typedef unsigned __int128 u128;

template <class T> struct Complex;
template <bool IS_HALF> struct ShortFloat;

/* ---- 16-bit floats ---- */

/* A float that rounds to 16 bits as the number itself would. */
template <class Integer> DEVICE f32 float_for_rounding(Integer x)
{
    if constexpr (sizeof x <= 2)
        return x;
    else if constexpr (sizeof x == 4)
        return odd_float_of_double(x);
    else
        return odd_float_of_integer(x, x < 0);
}
DEVICE f32 float_for_rounding(f32 x)
{
    return x;
}
DEVICE f32 float_for_rounding(f64 x)
{
    return odd_float_of_double(x);
}
template <bool IS_HALF> DEVICE f32 float_for_rounding(ShortFloat<IS_HALF> x)
{
    return x;
}
template <class T> DEVICE f32 float_for_rounding(Complex<T> z)
{
    return float_for_rounding(z.re);
}

/* It has no arithmetic of its own, which is done in float. */
template <bool IS_HALF> struct ShortFloat {
    static constexpr u32 DIGITS = IS_HALF ? 11 : 8;
    static constexpr u32 INFINITE_BITS = IS_HALF ? HALF_INFINITY : BFLOAT_INFINITY;
    u16 bits;

    ShortFloat() = default;
    DEVICE constexpr ShortFloat(bool is_negative, u32 magnitude) : bits(is_negative * SHORT_SIGN | magnitude)
    {
    }
    template <class T> DEVICE explicit ShortFloat(T x)
    {
        *this = x;
    }
    template <class T> DEVICE ShortFloat &operator=(T x)
    {
        bits = IS_HALF ? round_to_half(float_for_rounding(x)) : round_to_bfloat(float_for_rounding(x));
        return *this;
    }
    DEVICE operator f32() const
    {
        return IS_HALF ? widen_half(bits) : float_of_bfloat(bits);
    }
};

typedef ShortFloat<true> f16;
typedef ShortFloat<false> bf16;

/* ---- Complex numbers ---- */

/* For a product whose parts both came out as NaN: the infinity that Annex G of C11 asks for, if any. */
template <class T> DEVICE ComplexParts infinite_product(ComplexParts a, ComplexParts b)
{
    const auto operand = [](ComplexParts z) {
        return has_infinite_part(z) ? direction_of(z)
                                    : complex_parts(z.re == z.re ? z.re : 0, z.im == z.im ? z.im : 0);
    };
    const bool overflows =
        has_infinite_part({T(a.re * b.re), T(a.im * b.im)}) || has_infinite_part({T(a.re * b.im), T(a.im * b.re)});
    if (has_infinite_part(a) || has_infinite_part(b) || overflows) {
        a = operand(a);
        b = operand(b);
    }
    return scaled_parts({a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}, infinite_part());
}

template <class T> struct Complex {
    T re, im;

    Complex() = default;
    DEVICE constexpr Complex(T re, T im) : re(re), im(im)
    {
    }
    template <class Real> DEVICE constexpr explicit Complex(Real x) : re(T(x)), im(0)
    {
    }
    template <class Other> DEVICE constexpr explicit Complex(Complex<Other> z) : re(z.re), im(z.im)
    {
    }
    DEVICE constexpr explicit Complex(ComplexParts z) : re(z.re), im(z.im)
    {
    }
    template <class Real> DEVICE constexpr explicit operator Real() const
    {
        return Real(re);
    }
    DEVICE constexpr explicit operator bool() const
    {
        return re != 0 || im != 0;
    }
    DEVICE constexpr ComplexParts parts() const
    {
        return {re, im};
    }
};

typedef Complex<f32> c32;
typedef Complex<f64> c64;

template <class T> DEVICE constexpr Complex<T> operator-(Complex<T> z)
{
    return {-z.re, -z.im};
}
template <class T> DEVICE constexpr Complex<T> operator+(Complex<T> a, Complex<T> b)
{
    return {a.re + b.re, a.im + b.im};
}
template <class T> DEVICE constexpr Complex<T> operator-(Complex<T> a, Complex<T> b)
{
    return {a.re - b.re, a.im - b.im};
}
template <class T> DEVICE constexpr Complex<T> operator*(Complex<T> a, Complex<T> b)
{
    const Complex<T> product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    if (product.re == product.re || product.im == product.im)
        return product;
    return Complex<T>(infinite_product<T>(a.parts(), b.parts()));
}
template <class T> DEVICE constexpr bool operator==(Complex<T> a, Complex<T> b)
{
    return a.re == b.re && a.im == b.im;
}

/* The generated text of the built-ins uses these two. */
template <class T> DEVICE Complex<T> complex_quotient(Complex<T> a, Complex<T> b)
{
    return Complex<T>(quotient_of_parts(a.parts(), b.parts(), sizeof(T) == sizeof(f32)));
}
template <class T> DEVICE Complex<T> complex_magnitude(Complex<T> z)
{
    return Complex<T>(magnitude_of_parts(z.parts()));
}

/* ---- Conversion to integers ---- */

/* Converts a float to an integer type, clamping it to that type's range. A NaN gives 0. */
template <class To, class From> DEVICE To saturate(From x)
{
    /* No float holds 2^128. */
    if constexpr (sizeof(To) == sizeof(u128) && sizeof(From) < sizeof(f64)) {
        return saturate<To>(f64(x));
    } else {
        constexpr bool SIGNED = To(-1) < 0;
        constexpr To GREATEST = ~u128(0) >> (128 - 8 * sizeof(To) + SIGNED);
        constexpr From ROOT = From(u64(1) << (4 * sizeof(To) - 1));
        constexpr From BEYOND = ROOT * ROOT * (SIGNED ? 2 : 4);
        constexpr From LEAST = SIGNED ? -BEYOND : 0;
        return x >= BEYOND ? GREATEST : x > LEAST ? To(x) : x == x && SIGNED ? To(~GREATEST) : To(0);
    }
}
template <class To, bool IS_HALF> DEVICE To saturate(ShortFloat<IS_HALF> x)
{
    return saturate<To>(f32(x));
}
template <class To, class T> DEVICE To saturate(Complex<T> z)
{
    return saturate<To>(z.re);
}
