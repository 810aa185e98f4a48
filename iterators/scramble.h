/* The source of all random numbers. Its steps are macros, which the CPU compiles and the GPU's text quotes, so that
 * the two cannot disagree. */
#ifndef ITERATORS_SCRAMBLE_H
#define ITERATORS_SCRAMBLE_H

#include "iterators/kinds.h"

#define QUOTED(...) RJ_TEXT_(__VA_ARGS__)

/* Replaces the 64-bit variable `z` with number `z` of the SplitMix64 stream whose state is `key`. */
// clang-format off
#define SCRAMBLE(z, key) \
    (z) = (key) + ((z) + 1) * 0x9E3779B97F4A7C15ULL; \
    (z) = ((z) ^ (z) >> 30) * 0xBF58476D1CE4E5B9ULL; \
    (z) = ((z) ^ (z) >> 27) * 0x94D049BB133111EBULL; \
    (z) ^= (z) >> 31
// clang-format on

/* Seeds that are alike give keys that are not, so their streams lie far apart. */
static inline uint64_t key_of(uint64_t seed)
{
    uint64_t key = 0;
    SCRAMBLE(key, seed);
    return key;
}

#endif
