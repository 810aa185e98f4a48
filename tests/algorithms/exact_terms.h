/* Terms that are hard to add up, as floats or as doubles, and the checks of their sums against big integers. */
#ifndef TESTS_ALGORITHMS_EXACT_TERMS_H
#define TESTS_ALGORITHMS_EXACT_TERMS_H

#include "tests/harness/harness.h"
#include "tests/model/big_sum.h"

typedef struct {
    rj_kind kind;
    uint32_t size;
    int mant_dig, min_exp, max_exp;
} Format;

static const Format floats = {RJ_F32, sizeof(float), FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
static const Format doubles = {RJ_F64, sizeof(double), DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};

typedef enum {
    ANY_FINITE,
    BAND,       /* The exponents lie in a band of random place and width. */
    CANCELLING, /* Most terms have their negation somewhere, and the others are far smaller. */
    SUBNORMAL,
    CARRYING,   /* One sign, one exponent, and significands of all ones. */
    TYING,      /* Powers of two, which lie about as far apart as a significand is long. */
    NEAR_LIMIT, /* Partial sums overflow, and the whole may. */
    SPECIAL,    /* Zeros of both signs, with rare infinities and NaNs. */
    PATTERNS,
} Pattern;

#define EACH_PATTERN(pattern) for (Pattern pattern = 0; pattern < PATTERNS; pattern++)

static inline int random_between(int least, int greatest)
{
    return least + (int)random_below((size_t)(greatest - least) + 1);
}

static inline double with_random_sign(double x)
{
    return random_bits() % 2 ? x : -x;
}

/* Its magnitude is below 2^exponent, for an exponent in this range. */
static inline double random_term(Format format, int least, int greatest)
{
    const double significand = (double)(random_bits() >> (64 - format.mant_dig));
    return with_random_sign(ldexp(significand, random_between(least, greatest) - format.mant_dig));
}

static inline double rare_special(size_t n)
{
    const double specials[] = {INFINITY, -INFINITY, NAN, -NAN, 0.0, 1};
    return random_below(n) < 2 ? specials[random_below(COUNT(specials))] : -0.0;
}

/* `n` values that the format holds. */
static inline double *hard_terms(Format format, Pattern pattern, size_t n)
{
    const int digits = format.mant_dig;
    const int least = format.min_exp - digits + 1;
    const int top = random_between(format.min_exp + 2 * digits, format.max_exp);
    const int bottom = top - random_between(0, 1 << random_below(10));
    const double all_ones = with_random_sign(ldexp(1 - ldexp(1, -digits), top));
    double *x = host_array(double, n + 1);
    for (size_t i = 0; i < n; i++) {
        if (pattern == ANY_FINITE)
            x[i] = random_term(format, least, format.max_exp - 12);
        if (pattern == BAND)
            x[i] = random_term(format, bottom, top);
        if (pattern == CANCELLING)
            x[i] = i % 3 == 1 ? -x[i - 1] : random_term(format, least, i % 3 ? top - 2 * digits : format.max_exp);
        if (pattern == SUBNORMAL)
            x[i] = random_term(format, least, format.min_exp);
        if (pattern == CARRYING)
            x[i] = all_ones;
        if (pattern == TYING)
            x[i] = with_random_sign(ldexp(1, top - 1 - digits * random_between(0, 2) - random_between(0, 1)));
        if (pattern == NEAR_LIMIT)
            x[i] = random_term(format, format.max_exp, format.max_exp);
        if (pattern == SPECIAL)
            x[i] = rare_special(n);
        if (format.kind == RJ_F32)
            x[i] = (float)x[i];
    }

    /* Terms that cancel must not always be neighbours. */
    for (size_t i = 0; pattern == CANCELLING && i < n; i += 2) {
        const size_t other = random_below(i + 1);
        const double kept = x[i];
        x[i] = x[other];
        x[other] = kept;
    }
    return x;
}

/* ---- Arrays of either format ---- */

static inline rj_iter array_in(Format format, void *at, size_t n)
{
    return format.kind == RJ_F32 ? rj_array((float *)at, n) : rj_array((double *)at, n);
}

/* The values in that format, in host memory. */
static inline void *stored_as(Format format, const double *x, size_t n)
{
    float *narrow = host_array(float, n + 1);
    for (size_t i = 0; i < n && format.kind == RJ_F32; i++)
        narrow[i] = (float)x[i];
    return format.kind == RJ_F32 ? (void *)narrow : (void *)x;
}

static inline rj_iter input_in(Format format, const double *x, size_t n)
{
    return array_in(format, place_bytes(stored_as(format, x, n), n * format.size), n);
}

static inline void *blank_in(Format format, size_t n)
{
    return place_bytes(NULL, n * format.size);
}

static inline rj_iter constant_in(Format format, double value)
{
    return format.kind == RJ_F32 ? rj_constant((float)value) : rj_constant(value);
}

/* ---- Checks ---- */

static inline double rounded_to(Format format, const BigSum *sum)
{
    return big_sum_rounded(sum, format.mant_dig, format.min_exp, format.max_exp);
}

static inline double true_sum(Format result, double init, const double *x, size_t n)
{
    BigSum sum = big_sum_of_none();
    big_sum_add(&sum, init);
    for (size_t i = 0; i < n; i++)
        big_sum_add(&sum, x[i]);
    return rounded_to(result, &sum);
}

/* `got` is in that format, and has the bits of the doubles `want`. */
#define assert_sums(format, got, want, n) \
    check_items((rj_type){(format).kind, (format).size, (format).size}, got, stored_as(format, want, n), n, \
                __FILE__, __LINE__)

#endif
