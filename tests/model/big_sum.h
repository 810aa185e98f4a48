/* The true sum of doubles, by schoolbook arithmetic on big integers. It shares no method with the library: it keeps
 * the positive and the negative terms apart, carries at once, and rounds by looking at single bits. */
#ifndef TESTS_MODEL_BIG_SUM_H
#define TESTS_MODEL_BIG_SUM_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Bit 0 counts 2^BIG_UNIT, which is the last place that frexp gives the least double. */
enum { BIG_UNIT = DBL_MIN_EXP - 2 * DBL_MANT_DIG, BIG_WORDS = 36 };

typedef struct {
    uint64_t words[BIG_WORDS];
} Big;

typedef struct {
    Big positive, negative;
    double others; /* The IEEE sum of the infinities and NaNs, and of a zero for each other term. */
} BigSum;

static inline BigSum big_sum_of_none(void)
{
    return (BigSum){.others = -0.0};
}

static inline void big_add_word(Big *big, int k, uint64_t word)
{
    for (; word; k++) {
        big->words[k] += word;
        word = big->words[k] < word;
    }
}

static inline void big_sum_add(BigSum *sum, double x)
{
    if (!isfinite(x) || x == 0) {
        sum->others += x;
        return;
    }
    sum->others += 0.0;
    int exponent = 0;
    const uint64_t significand = (uint64_t)(frexp(fabs(x), &exponent) * 0x1p53);
    const int bit = exponent - DBL_MANT_DIG - BIG_UNIT;
    Big *big = x > 0 ? &sum->positive : &sum->negative;
    big_add_word(big, bit / 64, significand << bit % 64);
    big_add_word(big, bit / 64 + 1, bit % 64 ? significand >> (64 - bit % 64) : 0);
}

/* Returns whether it borrowed from beyond the top, as it does if `b` is the greater. */
static inline bool big_subtract(Big *difference, const Big *a, const Big *b)
{
    bool borrow = false;
    for (int k = 0; k < BIG_WORDS; k++) {
        difference->words[k] = a->words[k] - b->words[k] - borrow;
        borrow = borrow ? a->words[k] <= b->words[k] : a->words[k] < b->words[k];
    }
    return borrow;
}

static inline bool big_bit(const Big *big, int bit)
{
    return big->words[bit / 64] >> bit % 64 & 1;
}

static inline bool big_has_bit_below(const Big *big, int bit)
{
    bool any = big->words[bit / 64] & ((1ULL << bit % 64) - 1);
    for (int k = 0; k < bit / 64; k++)
        any |= big->words[k] != 0;
    return any;
}

/* -1 if it is 0. */
static inline int big_top_bit(const Big *big)
{
    for (int k = BIG_WORDS - 1; k >= 0; k--)
        if (big->words[k])
            return 64 * k + 63 - __builtin_clzll(big->words[k]);
    return -1;
}

/* The nearest number of a format that has these values of <float.h>, with ties to even. */
static inline double big_sum_rounded(const BigSum *sum, int mant_dig, int min_exp, int max_exp)
{
    Big magnitude;
    const bool is_negative = big_subtract(&magnitude, &sum->positive, &sum->negative);
    if (is_negative)
        big_subtract(&magnitude, &sum->negative, &sum->positive);
    const int top = big_top_bit(&magnitude);
    if (!isfinite(sum->others) || top < 0)
        return isnan(sum->others) ? (double)NAN : sum->others;

    /* Keep the bits down to the format's last place, and let those below it decide the rounding. */
    const int least = min_exp - mant_dig - BIG_UNIT;
    const int last = top - mant_dig + 1 > least ? top - mant_dig + 1 : least;
    uint64_t kept = 0;
    for (int bit = top; bit >= last; bit--)
        kept = 2 * kept + big_bit(&magnitude, bit);
    if (big_bit(&magnitude, last - 1) && (kept % 2 || big_has_bit_below(&magnitude, last - 1)))
        kept++;
    const double rounded = ldexp((double)kept, last + BIG_UNIT);
    return copysign(rounded > 0 && ilogb(rounded) >= max_exp ? (double)INFINITY : rounded, is_negative ? -1 : 1);
}

#endif
