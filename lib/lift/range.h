/* The numbers that a value may hold. A range is an arc of the circle that a register's values form, so one serves
 * for signed and unsigned numbers alike. */
#ifndef LIFT_RANGE_H
#define LIFT_RANGE_H

#include "lib/core/basics.h"

/* The low `bits` are one of low, low + stride, ... low + span, modulo 2^bits. */
typedef struct {
    uint64_t low, span, stride;
    unsigned bits;
    bool whole; /* The bits above them are 0. */
} Range;

static inline uint64_t mask_of(unsigned bits)
{
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

static inline uint64_t sign_of(unsigned bits)
{
    return mask_of(bits) / 2 + 1;
}

static inline uint64_t sign_extended(uint64_t number, unsigned bits)
{
    return ((number & mask_of(bits)) ^ sign_of(bits)) - sign_of(bits);
}

/* All bits from the highest that is set down. */
static inline uint64_t filled_down(uint64_t bits)
{
    return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

static inline bool range_is_single(Range range)
{
    return !range.span && range.whole;
}

/* How many numbers it has after the first. */
static inline uint64_t range_steps(Range range)
{
    return range.span ? range.span / range.stride : 0;
}

Range range_only(uint64_t number, unsigned bits);
Range range_any(unsigned bits);
/* Upwards from `first` to `last`, past the greatest number if need be. */
Range range_between(uint64_t first, uint64_t last, unsigned bits);
/* The multiples of the lowest bit of `pattern`, up to `last`. */
Range range_of_multiples(uint64_t pattern, uint64_t last, unsigned bits);
/* Of the value when it is cut, or extended with zeros, to `bits`. */
Range range_at(Range range, unsigned bits);
bool ranges_equal(Range a, Range b);

/* As unsigned numbers. */
uint64_t range_least(Range range);
uint64_t range_greatest(Range range);

/* ---- Arithmetic, on whole ranges of one width ---- */

Range range_add(Range a, Range b);
Range range_negate(Range a);
Range range_multiply(Range a, Range b);
Range range_shift_right(Range a, unsigned count);
Range range_shift_signed(Range a, unsigned count);
Range range_sign_extend(Range a);

/* ---- Sets ---- */

/* Holds both. */
Range range_join(Range a, Range b);
/* Keeps what lies on the arc, whose stride is ignored. False if that is nothing. */
bool range_meet(Range *range, Range arc);
/* Takes in what is known of the value's low `fact.bits`. */
Range range_narrow(Range range, Range fact);
/* Moves the end at which `grown` exceeds `old` on to the next of the `limits`, so that a loop's ranges settle. */
Range range_widen(Range old, Range grown, const uint64_t *limits, size_t count);

#endif
