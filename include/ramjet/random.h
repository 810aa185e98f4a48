/** @file
 * Random iterators. An element depends on the seed and on its index alone: it is reproducible, the same on every
 * backend and every time it is read, and takes no memory. Different seeds give unrelated sequences. None is fit for
 * cryptography. */
#ifndef RAMJET_RANDOM_H
#define RAMJET_RANDOM_H

#include "types.h"

RJ_BEGIN_

/** Random `uint64_t` values without end, from the SplitMix64 generator. */
RJ_API rj_iter rj_random_bits(uint64_t seed);

/** Random `double` values in [0, 1) without end: the high 53 bits of rj_random_bits(). Where Ramjet converts one
 * to `float`, half or bfloat16, it stays below 1. */
RJ_API rj_iter rj_random_uniform(uint64_t seed);

/** The elements of `it` in a random order, to read or write. It must be bounded. The order depends on the seed and
 * the length alone.
 * @code
 * rj_sliced(rj_shuffled(rj_array(x, n), seed), 0, 100) // A sample without replacement, which reads only those 100.
 * @endcode */
RJ_API rj_iter rj_shuffled(rj_iter it, uint64_t seed);

RJ_END_

#endif
