/* Adding batches of terms to a superaccumulator. */
#ifndef CPU_EXACT_TERMS_H
#define CPU_EXACT_TERMS_H

#include "lib/core/column.h"
#include "lib/cuda/kernels/superaccumulator.h"

/* The terms are floats, doubles or rj_exact_sums. It may take a copy of them from the batch. */
void add_exact_terms(Superaccumulator *sum, Batch *batch, Column terms, const Type *type, size_t count);

/* Adds one sum to another, and clears it. */
void move_exact_sum(Superaccumulator *to, Superaccumulator *from);

#endif
