/* What is known of a value before the function runs.
 *
 * On the GPU a pointer that is not data is a synthetic number, and what the ABI leaves undefined is 0. A value's
 * range is true of that run. Its taints mark the bits in which the run on the CPU could differ, and these may
 * decide nothing. */
#ifndef LIFT_VALUE_H
#define LIFT_VALUE_H

#include "lib/lift/range.h"

typedef enum {
    /* Left open by the ABI on every way here. Such bits may be a struct's padding. Compilers do leave a variable
     * unset on a way that does not use it, and if it were used, 0 would be as right as anything. */
    TAINT_UNDEFINED,
    TAINT_FOREIGN, /* Of an address, of a caller's register, or of a flag that the processor leaves open. */
    TAINTS,
} Taint;

typedef struct {
    size_t count;
    uint64_t at[];
} Choices;

/* In its low `bits`, a value is an untainted number, plus one region's address and less another's. Each of those is
 * the region's number and 1, or 0 for none. Compilers step through two arrays with one pointer that way. */
typedef struct {
    uint8_t plus, minus, bits;
} Addresses;

/* Among a value's regions, this says that it may also be a plain number, such as a real address in the host. */
#define HOST_BIT UINT64_C(1)

typedef struct {
    Range range;
    uint64_t taints[TAINTS];
    /* If there are any, it is null or points into one of this set. An address that is fixed at link time cannot be
     * told from a number, so it keeps its value, and has regions but no taint. */
    uint64_t regions;
    Addresses addresses;    /* Of a value with foreign bits that is no whole pointer. */
    const Choices *choices; /* All that it can be, if it came from a table. */
    /* Values with one origin agree in their low `shared` bits, so a test of one tells of all. 0 is no origin. */
    uint32_t origin;
    uint8_t shared;
    uint8_t age; /* How often its range has grown at the head of a block. */
} Value;

static inline Value value_in(Range range)
{
    return (Value){.range = range};
}

static inline Value value_of(uint64_t number)
{
    return value_in(range_only(number, 64));
}

static inline Value value_tainted(Value value, Taint taint, uint64_t bits)
{
    value.taints[taint] |= bits;
    return value;
}

/* With those bits tainted, it is no pointer, nor any sum of them. */
static inline Value value_clobbered(Value value, Taint taint, uint64_t bits)
{
    value.regions = 0;
    value.addresses = (Addresses){0};
    return value_tainted(value, taint, bits);
}

static inline bool is_known(const Value *value)
{
    return range_is_single(value->range);
}

static inline uint64_t tainted_bits(const Value *value)
{
    return value->taints[TAINT_UNDEFINED] | value->taints[TAINT_FOREIGN];
}

/* Whether it is null or has a synthetic address, whichever way the code has come. */
static inline bool is_synthetic(const Value *value)
{
    return value->regions && !(value->regions & HOST_BIT);
}

static inline bool is_null(const Value *value)
{
    return is_known(value) && !value->range.low && !tainted_bits(value);
}

Addresses addresses_in(const Value *value);
/* Its low bits, extended with zeros. */
Value value_at(Value value, unsigned bits);
/* The `bits` bits from `first` on. */
Value value_part(Value value, unsigned first, unsigned bits);
/* One that may be either. */
Value value_join(const Value *a, const Value *b);
bool values_equal(const Value *a, const Value *b);
/* Takes in that `tested` lies in `fact`, if the two are related. */
void value_learn(Value *value, const Value *tested, Range fact);

#endif
