/* Small arithmetic that every layer needs. */
#ifndef CORE_BASICS_H
#define CORE_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Compiles a function a second time for AVX2, which is used where the processor has it. Results are the same. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTOR_LOOP __attribute__((target_clones("avx2", "default")))
#else
#define VECTOR_LOOP
#endif

/* Runs a statement with `bytes` for `size`, as a constant where that makes a copy one instruction. */
// clang-format off
#define WITH_SIZE(size, ...) \
    switch (size) { \
    case 1: { const size_t bytes = 1; __VA_ARGS__; break; } \
    case 2: { const size_t bytes = 2; __VA_ARGS__; break; } \
    case 4: { const size_t bytes = 4; __VA_ARGS__; break; } \
    case 8: { const size_t bytes = 8; __VA_ARGS__; break; } \
    case 16: { const size_t bytes = 16; __VA_ARGS__; break; } \
    default: { const size_t bytes = size; __VA_ARGS__; } \
    }
// clang-format on

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* A division takes as long as a short call's whole loop, and that has no need of one. */
static inline size_t divide_up(size_t a, size_t b)
{
    if (a <= b)
        return a != 0;
    return a / b + (a % b != 0);
}

static inline size_t round_up(size_t a, size_t power_of_two)
{
    return (a + power_of_two - 1) & ~(power_of_two - 1);
}

static inline size_t common_divisor(size_t a, size_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The largest power of two that divides `a`, up to `most`, which is one too. */
static inline size_t power_of_two_in(size_t a, size_t most)
{
    return (a | most) & (0 - (a | most));
}

/* How many times `a`, which is not 0, must be halved, rounding up, to reach 1. */
static inline size_t levels_for(size_t a)
{
    return a > 1 ? 64 - (size_t)__builtin_clzll(a - 1) : 0;
}

static inline size_t magnitude(ptrdiff_t a)
{
    return a < 0 ? 0 - (size_t)a : (size_t)a;
}

/* Linkers put nothing below 4 MiB, and Linux maps nothing from 2^48 on unless it is asked to. */
static inline bool could_be_address(uint64_t value)
{
    return value >> 22 && !(value >> 48);
}

/* These stop at SIZE_MAX, so that a size that overflows is refused as one that is too large. */
static inline size_t saturating_add(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t saturating_multiply(size_t a, size_t b)
{
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

#endif
