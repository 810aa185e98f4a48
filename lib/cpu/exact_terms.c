/* Depositing terms one by one takes several cycles each, so most blocks of terms are first condensed to a few
 * doubles with the same sum, by vector instructions.
 *
 * That is the error-free extraction of Rump, Ogita and Oishi (2008). Adding a large constant and taking it away
 * again splits each term into a high part, which is a multiple of one power of two, and a low part. The high parts
 * have so few bits that they add up without rounding. So do the low parts, unless the block's exponents lie far
 * apart, and then those are split in turn. */
#include "lib/cpu/exact_terms.h"

#include <ramjet/reduce.h>

_Static_assert(sizeof(ExactTotal) == sizeof(rj_exact_sum), "one is the other's layout");

enum {
    /* A block and its low parts stay in the first-level cache. */
    BLOCK_BITS = 10,
    BLOCK = 1 << BLOCK_BITS,
    /* A block of multiples of 1 that are at most 2^PART_BITS adds up exactly. */
    PART_BITS = DBL_MANT_DIG - BLOCK_BITS,
    /* Independent sums, enough to hide the latency of an addition. */
    LANES = 16,
    /* With fewer terms, or more passes, deposits are quicker. */
    LEAST_CONDENSED = 2 * LANES,
    MOST_PASSES = 8,
    /* The places, in the accumulator, of the least normal double and of the greatest power of two. */
    LEAST_NORMAL_PLACE = 52,
    GREATEST_PLACE = 2097,
};

/* ---- One by one ---- */

static inline unsigned float_bits(const float *x)
{
    unsigned bits = 0;
    memcpy(&bits, x, sizeof bits);
    return bits;
}

static inline Word double_bits(const double *x)
{
    Word bits = 0;
    memcpy(&bits, x, sizeof bits);
    return bits;
}

static inline Survey survey_of(const void *terms, size_t count, bool is_double)
{
    Survey survey = empty_survey();
    if (is_double)
        for (size_t i = 0; i < count; i++)
            survey = surveyed(survey, leading_word(double_bits((const double *)terms + i)));
    else
        for (size_t i = 0; i < count; i++)
            survey = surveyed(survey, float_bits((const float *)terms + i));
    return survey;
}

VECTOR_LOOP static Survey survey_of_block(const void *terms, size_t count, bool is_double)
{
    return survey_of(terms, count, is_double);
}

/* The limbs that the terms reach must be noted first, since it may carry on the way. */
static void deposit_all(Superaccumulator *sum, const void *terms, size_t count, bool is_double)
{
    const size_t weight = is_double ? 1 : DEPOSITS_FOR_FLOAT;
    const size_t at_once = is_double ? MOST_DEPOSITS : MOST_DEPOSITS / DEPOSITS_FOR_FLOAT;
    for (size_t first = 0; first < count; first += at_once) {
        const size_t end = smaller(first + at_once, count);
        make_room(sum, (unsigned)((end - first) * weight));
        if (is_double)
            for (size_t i = first; i < end; i++)
                deposit_double(sum, double_bits((const double *)terms + i));
        else
            for (size_t i = first; i < end; i++)
                deposit_float(sum, float_bits((const float *)terms + i));
    }
}

static void add_few(Superaccumulator *sum, const void *terms, size_t count, bool is_double)
{
    note_survey(sum, survey_of(terms, count, is_double), is_double);
    deposit_all(sum, terms, count, is_double);
}

/* ---- Condensing ---- */

typedef struct {
    double high, low;
} PartSums;

/* Splits a whole number of LANES of terms, and leaves their low parts in `lows`. Meanwhile it prefetches as many
 * from `next` on, since memory would otherwise be idle. */
#define DEFINE_SPLIT(name, T) \
    VECTOR_LOOP static PartSums name(const T *restrict terms, size_t count, double splitter, \
                                     double *restrict lows, uintptr_t next) \
    { \
        typedef double Doubles __attribute__((vector_size(4 * sizeof(double)))); \
        Doubles high_sums[LANES / 4] = {{0}}; \
        Doubles low_sums[LANES / 4] = {{0}}; \
        for (size_t i = 0; i < count; i += LANES) { \
            for (size_t line = 0; line < LANES * sizeof(T); line += 64) \
                __builtin_prefetch((const void *)(next + i * sizeof(T) + line)); \
            for (size_t v = 0; v < LANES / 4; v++) { \
                const T *four = terms + i + 4 * v; \
                const Doubles x = {four[0], four[1], four[2], four[3]}; \
                const Doubles high = x + splitter - splitter; \
                const Doubles low = x - high; \
                memcpy(lows + i + 4 * v, &low, sizeof low); \
                high_sums[v] += high; \
                low_sums[v] += low; \
            } \
        } \
        const Doubles high = high_sums[0] + high_sums[1] + high_sums[2] + high_sums[3]; \
        const Doubles low = low_sums[0] + low_sums[1] + low_sums[2] + low_sums[3]; \
        return (PartSums){high[0] + high[1] + high[2] + high[3], low[0] + low[1] + low[2] + low[3]}; \
    }
DEFINE_SPLIT(split_floats, float)
DEFINE_SPLIT(split_doubles, double)

/* The constant whose last place is `place`. It lies mid-way in its binade, so that a term leaves it there. */
static double splitter_for(int place)
{
    const Word bits = (Word)(place + 1) << 52 | 1ULL << 51;
    double splitter = 0;
    memcpy(&splitter, &bits, sizeof splitter);
    return splitter;
}

/* Extraction is error-free only if each operation rounds to the nearest double. */
static bool rounds_to_nearest(void)
{
    const volatile double tiny = 0x1p-60;
    return FLT_EVAL_METHOD == 0 && 1 + tiny == 1 && 1 - tiny == 1;
}

/* Returns false, having done nothing, if the terms do not suit. `count` is a whole number of LANES. */
static bool add_condensed(Superaccumulator *sum, const void *terms, size_t count, bool is_double, Survey survey)
{
    /* The terms are multiples of the place `bottom`, and below the place `top`. */
    const int least = least_field(survey, is_double);
    const int greatest = greatest_field(survey, is_double);
    const int bottom = last_place(least, is_double);
    int top = last_place(greatest, is_double) + fraction_bits(is_double) + 1;
    const int passes = top - bottom > PART_BITS ? (top - bottom) / (PART_BITS + 1) : 1;

    /* Nothing may overflow. Nor may anything be subnormal, since the processor may be set to flush that to 0. */
    const bool may_overflow = greatest == infinite_field(is_double) || top + BLOCK_BITS > GREATEST_PLACE;
    const bool may_flush = !least || bottom < LEAST_NORMAL_PLACE;
    if (passes > MOST_PASSES || may_overflow || may_flush || !rounds_to_nearest())
        return false;

    /* Each pass takes PART_BITS from the top. What it leaves is at most half of the last of those. */
    _Alignas(64) double lows[2][BLOCK];
    double parts[MOST_PASSES + 1];
    const uintptr_t next = (uintptr_t)terms + count * (is_double ? sizeof(double) : sizeof(float));
    for (int pass = 0; pass < passes; pass++, top -= PART_BITS + 1) {
        const double splitter = splitter_for(top - PART_BITS);
        double *left = lows[pass % 2];
        const PartSums sums = pass ? split_doubles(lows[1 - pass % 2], count, splitter, left, (uintptr_t)left)
                              : is_double ? split_doubles(terms, count, splitter, left, next)
                                          : split_floats(terms, count, splitter, left, next);
        parts[pass] = sums.high;
        parts[pass + 1] = sums.low;
    }

    /* The flags are those of the terms, and not of their parts. */
    const unsigned flags = sum->flags | flags_of(survey, is_double);
    add_few(sum, parts, (size_t)passes + 1, true);
    sum->flags = flags;
    return true;
}

static void add_block(Superaccumulator *sum, const void *terms, size_t count, bool is_double)
{
    const Survey survey = survey_of_block(terms, count, is_double);
    if (saw_only_zeros(survey)) {
        note_survey(sum, survey, is_double);
    } else if (!add_condensed(sum, terms, count, is_double, survey)) {
        note_survey(sum, survey, is_double);
        deposit_all(sum, terms, count, is_double);
    }
}

/* ---- Batches ---- */

void add_exact_terms(Superaccumulator *sum, Batch *batch, Column terms, const Type *type, size_t count)
{
    if (!is_number(type)) {
        for (size_t i = 0; i < count; i++)
            add_total(sum, (const void *)column_at(terms, i));
        return;
    }

    /* Whole blocks, a shorter one, and then the last few terms. */
    const bool is_double = type->kind == RJ_F64;
    const char *at = column_dense(batch, terms, type, count);
    while (count >= LEAST_CONDENSED) {
        const size_t length = smaller(count, BLOCK) / LANES * LANES;
        add_block(sum, at, length, is_double);
        at += length * type->size;
        count -= length;
    }
    if (count)
        add_few(sum, at, count, is_double);
}
