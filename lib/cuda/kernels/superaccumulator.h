/* Exact sums of floats and doubles, in a fixed-point number that spans the whole range of a double: a small
 * superaccumulator (Neal, 2015). Both the C compiler and NVRTC read this file, so the backends cannot round apart.
 *
 * Limb k counts in units of 2^(32 k - 1074). It stands for 32 bits but holds 64, so a term is deposited in one or
 * two limbs with no carry. Carries are propagated only when the spare bits could run out. All arithmetic is on
 * integers, so neither the order of the terms nor the rounding mode can show.
 *
 * A kernel keeps the limbs in shared memory. It defines LIMB_STRIDE, the distance between those of one thread, and
 * FIRST_LIMB and LAST_LIMB, which may leave out those that no sum of floats reaches. */
#ifndef KERNELS_SUPERACCUMULATOR_H
#define KERNELS_SUPERACCUMULATOR_H

#include "division.h"

typedef long long Limb;

enum {
    /* The range of a double takes 2,098 bits, and 2^64 terms take 64 more. */
    ALL_LIMBS = 68,
    FIRST_FLOAT_LIMB = 28,
    LAST_FLOAT_LIMB = 39,

    /* How many deposits of up to 2^52 a limb takes between carries. That of a float is up to 2^55. */
    MOST_DEPOSITS = 2040,
    DEPOSITS_FOR_FLOAT = 8,
};

/* What the limbs cannot tell of the terms. A NaN counts as both infinities. */
enum {
    SAW_PLUS = 1,
    SAW_MINUS = 2,
    SAW_PLUS_INFINITY = 4,
    SAW_MINUS_INFINITY = 8,
    SAW_NAN = SAW_PLUS_INFINITY | SAW_MINUS_INFINITY,
    SAW_ALL = SAW_PLUS | SAW_MINUS | SAW_NAN,
};

/* An rj_exact_sum. Equal terms give equal bytes. */
typedef struct {
    Word words[ALL_LIMBS / 2]; /* In two's complement, with the least significant first. */
    Word flags;
} ExactTotal;

#ifdef DEVICE
#define LIMB(sum, k) ((sum)->limbs[((k)-FIRST_LIMB) * LIMB_STRIDE])
#define HIGHEST_ONE(bits) ((int)highest_one(bits))
#else
enum { FIRST_LIMB = 0, LAST_LIMB = ALL_LIMBS - 1 };
#define LIMB(sum, k) ((sum)->limbs[k])
#define HIGHEST_ONE(bits) (31 - __builtin_clz(bits))
#endif

typedef struct {
#ifdef DEVICE
    Limb *limbs;
#else
    Limb limbs[ALL_LIMBS];
#endif
    int low, high; /* Limbs outside this range, which may be empty, are 0. */
    unsigned flags;
    unsigned deposits; /* Since the last carry. */
} Superaccumulator;

/* ---- The two formats ---- */

SHARED_FUNCTION int fraction_bits(bool is_double)
{
    return is_double ? 52 : 23;
}

/* The exponent field of an infinity. */
SHARED_FUNCTION int infinite_field(bool is_double)
{
    return is_double ? 2047 : 255;
}

/* Which bit of the accumulator is the last place of a number with this exponent field. */
SHARED_FUNCTION int last_place(int field, bool is_double)
{
    return (field ? field : 1) + (is_double ? -1 : 924);
}

/* ---- Limbs ---- */

/* For one whose limbs are all 0. */
SHARED_FUNCTION void forget_terms(Superaccumulator *sum)
{
    sum->low = ALL_LIMBS;
    sum->high = -1;
    sum->flags = 0;
    sum->deposits = 0;
}

/* For one that holds rubbish. */
SHARED_FUNCTION void begin_sum(Superaccumulator *sum)
{
    for (int k = FIRST_LIMB; k <= LAST_LIMB; k++)
        LIMB(sum, k) = 0;
    forget_terms(sum);
}

SHARED_FUNCTION void clear_sum(Superaccumulator *sum)
{
    for (int k = sum->low; k <= sum->high; k++)
        LIMB(sum, k) = 0;
    forget_terms(sum);
}

SHARED_FUNCTION void include_limbs(Superaccumulator *sum, int low, int high)
{
    sum->low = low < sum->low ? low : sum->low;
    sum->high = high > sum->high ? high : sum->high;
}

/* Multiplies the sum by `sign`, which is 1 or -1, and propagates the carries. Each limb is then an unsigned number
 * of 32 bits, except that the highest is signed. */
SHARED_FUNCTION void carry_with_sign(Superaccumulator *sum, int sign)
{
    Limb carried = 0;
    sum->deposits = 0;
    for (int k = sum->low; k <= sum->high; k++) {
        const Limb value = LIMB(sum, k) * sign + carried;
        if (k == sum->high && value != (int)value && k < LAST_LIMB)
            sum->high++;
        LIMB(sum, k) = k == sum->high ? (Limb)(int)value : (Limb)(unsigned)value;
        carried = value >> 32;
    }
}

SHARED_FUNCTION void propagate_carries(Superaccumulator *sum)
{
    carry_with_sign(sum, 1);
}

/* Comes before so many deposits, which are no more than MOST_DEPOSITS. */
SHARED_FUNCTION void make_room(Superaccumulator *sum, unsigned deposits)
{
    if (sum->deposits + deposits > MOST_DEPOSITS)
        propagate_carries(sum);
    sum->deposits += deposits;
}

/* ---- Adding terms. A batch takes make_room, then a deposit of each, and then note_survey. ---- */

/* An infinity or a NaN is deposited as if it were finite. The flags then override the limbs. */
SHARED_FUNCTION void deposit_float(Superaccumulator *sum, unsigned bits)
{
    /* A subnormal number has no leading one. Doubled, it lies one place lower, as its field of 0 suggests. */
    const unsigned if_normal = (bits & 0x7FFFFF) | 0x800000;
    const int magnitude = (int)(2 * bits < if_normal ? 2 * bits : if_normal);
    const int place = (int)(bits >> 23 & 255) + last_place(1, false) - 1;

    /* A GPU shifts and adds with one multiply-add. Both factors are negated, since an int cannot hold 2^31. */
    const int negated = (int)bits < 0 ? magnitude : -magnitude;
    LIMB(sum, place >> 5) += (Limb)negated * (int)(~0U << (place & 31));
}

SHARED_FUNCTION void deposit_double(Superaccumulator *sum, Word bits)
{
    const int field = (int)(bits >> 52 & 2047);
    const int place = last_place(field, true);
    const Limb magnitude = (Limb)((bits & ((1ULL << 52) - 1)) | (field ? 1ULL << 52 : 0));
    const Limb significand = (Limb)bits < 0 ? -magnitude : magnitude;
    LIMB(sum, place >> 5) += (unsigned)significand << (place & 31);
    LIMB(sum, (place >> 5) + 1) += significand >> (32 - (place & 31));
}

/* Three extremes of the terms' leading words tell all their signs, their infinities and NaNs, and their range. */
typedef struct {
    int greatest_signed;        /* Of the positive terms, if there are any. */
    unsigned greatest_unsigned; /* Of the negative terms, if there are any. */
    unsigned least;             /* Twice the least magnitude, less one. That puts zeros last. */
} Survey;

SHARED_FUNCTION Survey empty_survey(void)
{
    const Survey survey = {-1, 0, ~0U};
    return survey;
}

/* A double's high word, whose last bit also stands for the low word. A float is its own leading word. */
SHARED_FUNCTION unsigned leading_word(Word bits)
{
    return (unsigned)(bits >> 32) | ((unsigned)bits != 0);
}

SHARED_FUNCTION Survey surveyed(Survey survey, unsigned word)
{
    const unsigned rank = 2 * word - 1;
    survey.greatest_signed = (int)word > survey.greatest_signed ? (int)word : survey.greatest_signed;
    survey.greatest_unsigned = word > survey.greatest_unsigned ? word : survey.greatest_unsigned;
    survey.least = rank < survey.least ? rank : survey.least;
    return survey;
}

SHARED_FUNCTION bool saw_only_zeros(Survey survey)
{
    return survey.least == ~0U;
}

/* These give the exponent fields of the least and the greatest terms that are not 0. There must be some. */
SHARED_FUNCTION int least_field(Survey survey, bool is_double)
{
    return (int)((survey.least + 1) >> (fraction_bits(is_double) % 32 + 1));
}

SHARED_FUNCTION int greatest_field(Survey survey, bool is_double)
{
    const unsigned positive = survey.greatest_signed > 0 ? (unsigned)survey.greatest_signed : 0;
    const unsigned other = survey.greatest_unsigned & 0x7FFFFFFF;
    return (int)((positive > other ? positive : other) >> fraction_bits(is_double) % 32);
}

SHARED_FUNCTION unsigned flags_of(Survey survey, bool is_double)
{
    const int plus_infinity = infinite_field(is_double) << fraction_bits(is_double) % 32;
    const unsigned minus_infinity = (unsigned)plus_infinity | 1U << 31;
    unsigned flags = 0;
    if (survey.greatest_signed >= 0)
        flags |= SAW_PLUS;
    if (survey.greatest_unsigned >> 31)
        flags |= SAW_MINUS;
    if (survey.greatest_signed >= plus_infinity)
        flags |= survey.greatest_signed == plus_infinity ? SAW_PLUS_INFINITY : SAW_NAN;
    if (survey.greatest_unsigned >= minus_infinity)
        flags |= survey.greatest_unsigned == minus_infinity ? SAW_MINUS_INFINITY : SAW_NAN;
    return flags;
}

SHARED_FUNCTION void note_survey(Superaccumulator *sum, Survey survey, bool is_double)
{
    sum->flags |= flags_of(survey, is_double);
    if (saw_only_zeros(survey))
        return;
    const int low = last_place(least_field(survey, is_double), is_double) >> 5;
    const int high = last_place(greatest_field(survey, is_double), is_double) >> 5;
    include_limbs(sum, low, high + is_double);
}

SHARED_FUNCTION void add_total(Superaccumulator *sum, const ExactTotal *total)
{
    make_room(sum, 1);
    for (int k = 0; k < ALL_LIMBS; k++) {
        const unsigned digit = (unsigned)(total->words[k / 2] >> k % 2 * 32);
        if (!digit)
            continue;
        LIMB(sum, k) += k == ALL_LIMBS - 1 ? (Limb)(int)digit : (Limb)digit;
        include_limbs(sum, k, k);
    }
    sum->flags |= (unsigned)total->flags & SAW_ALL;
}

/* ---- Results. Each leaves the sum to be cleared. ---- */

SHARED_FUNCTION void store_total(Superaccumulator *sum, ExactTotal *total)
{
    /* An infinity or a NaN makes all else moot. */
    const unsigned infinities = sum->flags & SAW_NAN;
    total->flags = infinities ? infinities : sum->flags;
    if (infinities)
        clear_sum(sum);
    propagate_carries(sum);

    /* Above the highest limb, its sign is repeated. */
    const Limb extension = sum->low <= sum->high ? LIMB(sum, sum->high) >> 63 : 0;
    for (int k = 0; k < ALL_LIMBS; k++) {
        const Word digit = (unsigned)(k > sum->high ? extension : k < sum->low ? 0 : LIMB(sum, k));
        total->words[k / 2] = k % 2 ? total->words[k / 2] | digit << 32 : digit;
    }
}

/* Of a positive sum without carries: the 64 bits from its leading one down, which is bit `lead` of limb `top`. The
 * last is sticky: it also stands for all below it. */
SHARED_FUNCTION Word leading_bits(const Superaccumulator *sum, int top, int lead)
{
    const Word second = top - 1 >= sum->low ? (Word)LIMB(sum, top - 1) : 0;
    const Word third = top - 2 >= sum->low ? (Word)LIMB(sum, top - 2) : 0;
    Word below = third << (63 - lead);
    for (int k = sum->low; k < top - 2; k++)
        below |= (Word)LIMB(sum, k);
    return ((Word)LIMB(sum, top) << 32 | second) << (31 - lead) | third >> (lead + 1) | (below != 0);
}

/* The bits of the float or double nearest to a positive sum without carries, whose highest limb but zeros is `top`.
 */
SHARED_FUNCTION Word rounded_magnitude(const Superaccumulator *sum, int top, bool is_double, bool to_odd)
{
    /* Find the result's last place. That of a subnormal number is fixed. */
    const int lead = HIGHEST_ONE((unsigned)LIMB(sum, top));
    const int least_place = last_place(0, is_double);
    const int normal_place = 32 * top + lead - fraction_bits(is_double);
    const int place = normal_place > least_place ? normal_place : least_place;

    /* Split the leading bits there. */
    const Word bits = leading_bits(sum, top, lead);
    const int dropped = 63 - (32 * top + lead - place);
    const Word significand = dropped < 64 ? bits >> dropped : 0;
    const Word remainder = dropped <= 64 ? bits << (64 - dropped) : 1;

    /* A significand's leading one, and any carry out of it, go into the exponent field. */
    const Word truncated = ((Word)(place - least_place) << fraction_bits(is_double)) + significand;
    const Word infinity = (Word)infinite_field(is_double) << fraction_bits(is_double);
    if (to_odd)
        return least_of(truncated | (remainder != 0), infinity - 1);
    const Word half = 1ULL << 63;
    return least_of(truncated + (remainder > half || (remainder == half && significand % 2)), infinity);
}

/* The bits of the sum as a float or a double, rounded to nearest with ties to even. A result that is rounded
 * `to_odd` can be rounded again to a narrower format, with the effect of rounding once (Boldo and Melquiond, 2008).
 */
SHARED_FUNCTION Word rounded_sum(Superaccumulator *sum, bool is_double, bool to_odd)
{
    const Word sign = 1ULL << (is_double ? 63 : 31);
    const Word infinity = (Word)infinite_field(is_double) << fraction_bits(is_double);
    if ((sum->flags & SAW_NAN) == SAW_NAN)
        return infinity | 1ULL << (fraction_bits(is_double) - 1);
    if (sum->flags & SAW_NAN)
        return sum->flags & SAW_MINUS_INFINITY ? sign | infinity : infinity;

    /* Take the magnitude. */
    propagate_carries(sum);
    const bool is_negative = sum->low <= sum->high && LIMB(sum, sum->high) < 0;
    if (is_negative)
        carry_with_sign(sum, -1);
    int top = sum->high;
    while (top >= sum->low && !LIMB(sum, top))
        top--;

    /* A sum of 0 is negative only if all its terms are. */
    if (top < sum->low)
        return sum->flags == SAW_MINUS ? sign : 0;
    return (is_negative ? sign : 0) | rounded_magnitude(sum, top, is_double, to_odd);
}

#endif
