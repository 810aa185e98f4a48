/* The built-ins of gcc and clang for integers and floats, which the macros of <math.h> and <endian.h> expand to. */
#pragma once

#include "basics.cuh"

namespace libc
{

/* ---- Integers ---- */

DEVICE constexpr i32 abs(i32 x)
{
    return x < 0 ? 0u - x : x;
}
DEVICE constexpr i64 labs(i64 x)
{
    return x < 0 ? 0ull - x : x;
}
DEVICE constexpr i64 llabs(i64 x)
{
    return labs(x);
}
DEVICE constexpr i64 imaxabs(i64 x)
{
    return labs(x);
}

/* Signed division in which the least value divided by -1 wraps to itself. U is the unsigned twin of T. */
template <class T, class U> DEVICE constexpr T quotient(T a, T b)
{
    return b == -1 ? T(-U(a)) : a / b;
}
template <class T, class U> DEVICE constexpr T remainder_of(T a, T b)
{
    return b == -1 ? 0 : a % b;
}

#define BIT_COUNTS(suffix, T) \
    DEVICE i32 popcount##suffix(T x) \
    { \
        return count_ones(x); \
    } \
    DEVICE i32 parity##suffix(T x) \
    { \
        return count_ones(x) & 1; \
    } \
    DEVICE i32 clz##suffix(T x) \
    { \
        return 8 * sizeof x - 1 - highest_one(x); \
    } \
    DEVICE i32 ctz##suffix(T x) \
    { \
        return lowest_one(x); \
    } \
    DEVICE i32 ffs##suffix(T x) \
    { \
        return x ? lowest_one(x) + 1 : 0; \
    }
BIT_COUNTS(, u32)
BIT_COUNTS(l, u64)
BIT_COUNTS(ll, u64)
#undef BIT_COUNTS

DEVICE constexpr u16 bswap16(u16 x)
{
    return x << 8 | x >> 8;
}
DEVICE constexpr u32 bswap32(u32 x)
{
    return u32(bswap16(x)) << 16 | bswap16(x >> 16);
}
DEVICE constexpr u64 bswap64(u64 x)
{
    return u64(bswap32(x)) << 32 | bswap32(x >> 32);
}
DEVICE constexpr u16 bswap_16(u16 x)
{
    return bswap16(x);
}
DEVICE constexpr u32 bswap_32(u32 x)
{
    return bswap32(x);
}
DEVICE constexpr u64 bswap_64(u64 x)
{
    return bswap64(x);
}
DEVICE constexpr u16 uint16_identity(u16 x)
{
    return x;
}
DEVICE constexpr u32 uint32_identity(u32 x)
{
    return x;
}
DEVICE constexpr u64 uint64_identity(u64 x)
{
    return x;
}

template <class T> DEVICE i128 widened(T x)
{
    static_assert(sizeof x <= 8, "the overflow built-ins take 64 bits at most on the GPU");
    return x;
}

/* Stores a result that is right modulo 2^128, and tells whether it was changed. */
template <class R> DEVICE bool overflows(u128 exact, R *result)
{
    *result = R(exact);
    return u128(widened(*result)) != exact;
}
template <class A, class B, class R> DEVICE bool add_overflow(A a, B b, R *r)
{
    return overflows(widened(a) + widened(b), r);
}
template <class A, class B, class R> DEVICE bool sub_overflow(A a, B b, R *r)
{
    return overflows(widened(a) - widened(b), r);
}
template <class A, class B, class R> DEVICE bool mul_overflow(A a, B b, R *r)
{
    return overflows(u128(widened(a)) * u128(widened(b)), r);
}

/* ---- Floats ---- */

/* INFINITY and NAN must serve in constant initializers. NVRTC has no __builtin_bit_cast before 12.3, but unlike C++
 * it takes a division by zero for a constant. Its 0 / 0 has the sign bit set, and C's NAN has not. */
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3
DEVICE constexpr f32 inff()
{
    return 1.0f / 0.0f;
}
DEVICE constexpr f64 inf()
{
    return 1.0 / 0.0;
}
DEVICE constexpr f32 nanf(const void *)
{
    return -(0.0f / 0.0f);
}
DEVICE constexpr f64 nan(const void *)
{
    return -(0.0 / 0.0);
}
DEVICE constexpr bool is_negative_constant(f64 x)
{
    return x < 0 || 1 / x < 0;
}
#else
DEVICE constexpr f32 inff()
{
    return __builtin_bit_cast(f32, 0x7f800000u);
}
DEVICE constexpr f64 inf()
{
    return __builtin_bit_cast(f64, 0x7ffull << 52);
}
DEVICE constexpr f32 nanf(const void *)
{
    return __builtin_bit_cast(f32, 0x7fc00000u);
}
DEVICE constexpr f64 nan(const void *)
{
    return __builtin_bit_cast(f64, 0xfffull << 51);
}
DEVICE constexpr bool is_negative_constant(f64 x)
{
    return __builtin_bit_cast(u64, x) >> 63;
}
#endif
DEVICE constexpr f32 huge_valf()
{
    return inff();
}
DEVICE constexpr f64 huge_val()
{
    return inf();
}

/* Rounds to a 16-bit float by arithmetic alone, for a constant initializer. */
template <class T> DEVICE constexpr T rounded_constant(f64 x)
{
    constexpr u32 LEAST_NORMAL = 1 << (T::DIGITS - 1);
    constexpr f64 SUBNORMAL_UNIT = T::DIGITS == 11 ? 0x1p-24 : 0x1p-133;
    const bool is_negative = is_negative_constant(x);
    if (x != x)
        return T(is_negative, T::INFINITE_BITS | LEAST_NORMAL / 2);
    if (x >= 0x1p128 || x <= -0x1p128)
        return T(is_negative, T::INFINITE_BITS);

    /* Count in units of the last place, which doubles with each step of the exponent. */
    f64 units = (is_negative ? -x : x) / SUBNORMAL_UNIT;
    u32 exponent_bits = 0;
    for (; units >= 2 * LEAST_NORMAL; units /= 2)
        exponent_bits += LEAST_NORMAL;
    const u32 whole = units;
    const bool rounds_up = units - whole > 0.5 || (units - whole == 0.5 && whole % 2);
    return T(is_negative, smaller(exponent_bits + whole + rounds_up, u32(T::INFINITE_BITS)));
}

DEVICE i32 signbit(f32 x)
{
    return same_bits<u32>(x) >> 31;
}
DEVICE i32 signbit(f64 x)
{
    return same_bits<u64>(x) >> 63;
}
template <bool IS_HALF> DEVICE i32 signbit(ShortFloat<IS_HALF> x)
{
    return x.bits >> 15;
}
DEVICE i32 signbitf(f32 x)
{
    return signbit(x);
}
DEVICE bool is_tiny(f32 x)
{
    return ::fabsf(x) < 0x1p-126f;
}
DEVICE bool is_tiny(f16 x)
{
    return ::fabsf(x) < 0x1p-14f;
}
DEVICE bool is_tiny(f64 x)
{
    return ::fabs(x) < 0x1p-1022;
}

template <class T> DEVICE i32 isnan(T x)
{
    return x != x;
}
template <class T> DEVICE i32 isinf_sign(T x)
{
    return (x == T(inff())) - (x == -T(inff()));
}
template <class T> DEVICE i32 isinf(T x)
{
    return libc::isinf_sign(x) != 0;
}
template <class T> DEVICE i32 isfinite(T x)
{
    return x > -T(inff()) && x < T(inff());
}
template <class T> DEVICE i32 isnormal(T x)
{
    return libc::isfinite(x) && !is_tiny(x);
}

template <class T>
DEVICE i32 fpclassify(i32 if_nan, i32 if_infinite, i32 if_normal, i32 if_subnormal, i32 if_zero, T x)
{
    if (!libc::isfinite(x))
        return x != x ? if_nan : if_infinite;
    return x == 0 ? if_zero : is_tiny(x) ? if_subnormal : if_normal;
}

template <class A, class B> DEVICE i32 isgreater(A a, B b)
{
    return a > b;
}
template <class A, class B> DEVICE i32 isgreaterequal(A a, B b)
{
    return a >= b;
}
template <class A, class B> DEVICE i32 isless(A a, B b)
{
    return a < b;
}
template <class A, class B> DEVICE i32 islessequal(A a, B b)
{
    return a <= b;
}
template <class A, class B> DEVICE i32 islessgreater(A a, B b)
{
    return a < b || a > b;
}
template <class A, class B> DEVICE i32 isunordered(A a, B b)
{
    return a != a || b != b;
}

} // namespace libc
