/* Complex numbers in translated C: the operators that common/numbers.cuh lacks, and the functions of <complex.h>.
 * The transcendental ones are the usual formulas over CUDA's real functions, with C's branch cuts. */
#pragma once

#include "c_math.cuh"

/* ---- Operators. A real operand has no imaginary part, which is not the same as one of zero. ---- */

template <class T> DEVICE constexpr Complex<T> operator+(Complex<T> z)
{
    return z;
}
template <class T> DEVICE constexpr Complex<T> operator+(Complex<T> z, T x)
{
    return {z.re + x, z.im};
}
template <class T> DEVICE constexpr Complex<T> operator+(T x, Complex<T> z)
{
    return z + x;
}
template <class T> DEVICE constexpr Complex<T> operator-(Complex<T> z, T x)
{
    return {z.re - x, z.im};
}
template <class T> DEVICE constexpr Complex<T> operator-(T x, Complex<T> z)
{
    return {x - z.re, -z.im};
}
template <class T> DEVICE constexpr Complex<T> operator*(Complex<T> z, T x)
{
    return {z.re * x, z.im * x};
}
template <class T> DEVICE constexpr Complex<T> operator*(T x, Complex<T> z)
{
    return z * x;
}
template <class T> DEVICE constexpr Complex<T> operator/(Complex<T> z, T x)
{
    return {z.re / x, z.im / x};
}
template <class T> DEVICE Complex<T> operator/(Complex<T> a, Complex<T> b)
{
    return complex_quotient(a, b);
}
template <class T> DEVICE Complex<T> operator/(T x, Complex<T> z)
{
    return Complex<T>(x) / z;
}
template <class T> DEVICE constexpr bool operator!=(Complex<T> a, Complex<T> b)
{
    return !(a == b);
}

namespace libc
{

DEVICE constexpr c64 CMPLX(f64 re, f64 im)
{
    return {re, im};
}
DEVICE constexpr c32 CMPLXF(f32 re, f32 im)
{
    return {re, im};
}

/* ---- Parts ---- */

#define PARTS(f, T) \
    DEVICE constexpr T creal##f(Complex<T> z) \
    { \
        return z.re; \
    } \
    DEVICE constexpr T cimag##f(Complex<T> z) \
    { \
        return z.im; \
    } \
    DEVICE constexpr Complex<T> conj##f(Complex<T> z) \
    { \
        return {z.re, -z.im}; \
    } \
    DEVICE T cabs##f(Complex<T> z) \
    { \
        return libc::hypot##f(z.re, z.im); \
    } \
    DEVICE T carg##f(Complex<T> z) \
    { \
        return ::atan2##f(z.im, z.re); \
    }
PARTS(, f64)
PARTS(f, f32)
#undef PARTS

DEVICE c64 cproj(c64 z)
{
    return has_infinite_part(z.parts()) ? c64(inf(), ::copysign(0.0, z.im)) : z;
}

/* ---- Powers and logarithms ---- */

/* A product in which a zero stays one, even beside an infinity. */
DEVICE f64 times_unless_zero(f64 factor, f64 x)
{
    return x == 0 ? x * ::copysign(1.0, factor) : factor * x;
}

DEVICE c64 cexp(c64 z)
{
    /* The modulus may overflow where its products do not. Then it is applied in two halves. */
    const bool is_large = z.re > 700;
    const f64 factor = ::exp(is_large ? z.re / 2 : z.re);
    const f64 again = is_large ? factor : 1;
    return {factor * ::cos(z.im) * again, z.im == 0 ? z.im : factor * ::sin(z.im) * again};
}

DEVICE c64 clog(c64 z)
{
    /* Near the unit circle, rounding the modulus would leave little of its logarithm. */
    const f64 high = larger_part(z.parts());
    const f64 low = ::fabs(z.re) == high ? z.im : z.re;
    if (high > 0.7 && high < 1.3)
        return {::log1p(::fma(low, low, (high - 1) * (high + 1))) / 2, libc::carg(z)};
    const f64 scale = high > 0x1p1022 ? 0.5 : high < 0x1p-1000 ? 0x1p100 : 1;
    return {::log(libc::cabs(z * scale)) - ::log(scale), libc::carg(z)};
}

DEVICE c64 cpow(c64 base, c64 exponent)
{
    return libc::cexp(exponent * libc::clog(base));
}

DEVICE c64 csqrt(c64 z)
{
    if (::fabs(z.im) == inf())
        return {inf(), z.im};
    if (!z)
        return {0.0, z.im};

    /* The larger part of the root comes from a sum that cannot cancel, and the smaller from a division. */
    const f64 high = larger_part(z.parts());
    const f64 scale = high > 0x1p1021 ? 0.25 : high < 0x1p-1000 ? 0x1p100 : 1;
    const f64 major = ::sqrt((::fabs(z.re) * scale + libc::cabs(z * scale)) / 2) / ::sqrt(scale);
    const f64 minor = ::fabs(z.im) / (2 * major);
    return z.re >= 0 ? c64(major, ::copysign(minor, z.im)) : c64(minor, ::copysign(major, z.im));
}

/* ---- Hyperbolic functions, and the circular ones as those of iz ---- */

DEVICE c64 csinh(c64 z)
{
    return {::sinh(z.re) * ::cos(z.im), times_unless_zero(::cosh(z.re), ::sin(z.im))};
}

DEVICE c64 ccosh(c64 z)
{
    return {::cosh(z.re) * ::cos(z.im), times_unless_zero(::sinh(z.re), ::sin(z.im))};
}

DEVICE c64 ctanh(c64 z)
{
    const f64 sine = ::sin(z.im);
    const f64 cosine = ::cos(z.im);
    if (::fabs(z.re) > 40)
        return {::copysign(1.0, z.re), 4 * sine * cosine * ::exp(-2 * ::fabs(z.re))};
    const f64 hyperbolic_sine = ::sinh(z.re);
    const f64 divisor = hyperbolic_sine * hyperbolic_sine + cosine * cosine;
    return {hyperbolic_sine * ::cosh(z.re) / divisor, sine * cosine / divisor};
}

DEVICE c64 csin(c64 z)
{
    const c64 turned = libc::csinh({-z.im, z.re});
    return {turned.im, -turned.re};
}

DEVICE c64 ccos(c64 z)
{
    return libc::ccosh({-z.im, z.re});
}

DEVICE c64 ctan(c64 z)
{
    const c64 turned = libc::ctanh({-z.im, z.re});
    return {turned.im, -turned.re};
}

/* ---- The versions for float compute in double ---- */

#define IN_DOUBLE(name) \
    template <class... Arguments> DEVICE c32 name##f(Arguments... z) \
    { \
        return c32(libc::name(c64(z)...)); \
    }
IN_DOUBLE(cproj)
IN_DOUBLE(cexp)
IN_DOUBLE(clog)
IN_DOUBLE(cpow)
IN_DOUBLE(csqrt)
IN_DOUBLE(csinh)
IN_DOUBLE(ccosh)
IN_DOUBLE(ctanh)
IN_DOUBLE(csin)
IN_DOUBLE(ccos)
IN_DOUBLE(ctan)
#undef IN_DOUBLE

} // namespace libc
