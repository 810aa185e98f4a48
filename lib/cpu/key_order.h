/* Sorting the indices of a few thousand unsigned keys, within the cache. */
#ifndef CPU_KEY_ORDER_H
#define CPU_KEY_ORDER_H

#include "lib/core/basics.h"

/* A wider digit scatters to more places than the cache and the TLB can keep track of. */
enum { MOST_DIGIT_BITS = 11, MOST_DIGITS = 1 << MOST_DIGIT_BITS };

typedef uint16_t KeyIndex;
enum { MOST_KEYS = UINT16_MAX };

/* The least and the greatest of some keys. */
typedef struct {
    uint64_t low, high;
} KeyRange;

#define NO_KEYS ((KeyRange){UINT64_MAX, 0})

static inline KeyRange range_union(KeyRange a, KeyRange b)
{
    return (KeyRange){smaller(a.low, b.low), larger(a.high, b.high)};
}

/* How many bits `key - range.low` needs. */
static inline size_t range_bits(KeyRange range)
{
    return range.high > range.low ? 64 - (size_t)__builtin_clzll(range.high - range.low) : 0;
}

KeyRange range_of(const uint64_t *keys, size_t count);

/* Sorts `order`, a permutation of the indices below `count`, stably by their keys. `spare` is as long. */
void order_by_keys(const uint64_t *keys, size_t count, KeyIndex *order, KeyIndex *spare);

#endif
