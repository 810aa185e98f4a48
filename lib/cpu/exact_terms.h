/* Adding batches of terms to a superaccumulator. */
#ifndef CPU_EXACT_TERMS_H
#define CPU_EXACT_TERMS_H

#include "lib/core/column.h"
#include "lib/cuda/kernels/superaccumulator.h"

/* The terms are floats, doubles or rj_exact_sums. It may take a copy of them from the batch. */
void add_exact_terms(Superaccumulator *sum, Batch *batch, Column terms, const Type *type, size_t count);

/* The carries of `from` must have been propagated. */
static inline void add_superaccumulator(Superaccumulator *to, const Superaccumulator *from)
{
    make_room(to, 1);
    for (int k = from->low; k <= from->high; k++)
        to->limbs[k] += from->limbs[k];
    include_limbs(to, from->low, from->high);
    to->flags |= from->flags;
}

/* Adds one sum to another, and clears it. */
static inline void move_exact_sum(Superaccumulator *to, Superaccumulator *from)
{
    propagate_carries(from);
    add_superaccumulator(to, from);
    clear_sum(from);
}

#endif
