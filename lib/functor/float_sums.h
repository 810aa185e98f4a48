/* Finding rj_plus on floats in an operator. Scans add those in an order of their own, so that on nonnegative input
 * the sums never fall, a zero changes nothing, and the error grows with the logarithm of the length at most. */
#ifndef FUNCTOR_FLOAT_SUMS_H
#define FUNCTOR_FLOAT_SUMS_H

#include "lib/functor/formula.h"

/* The accumulator, or a number in it. */
typedef struct {
    const Type *type;
    size_t offset;
} FloatSum;

typedef struct {
    size_t count;
    bool is_all; /* The operator does nothing else. */
    FloatSum at[MAX_VALUE_BYTES / sizeof(float)];
} FloatSums;

void find_float_sums(FloatSums *sums, const Formula *op);

/* Whether the accumulator is one float, and the operator adds it. */
static inline bool is_float_sum(const Formula *op)
{
    FloatSums sums;
    find_float_sums(&sums, op);
    return is_float(op->type) && sums.count == 1;
}

#endif
