/* A hash wide enough to stand for what it was made from. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include "lib/core/basics.h"

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_bytes(const void *bytes, size_t count);
/* Stands for what `hash` did, followed by these bytes. */
Hash hash_on(Hash hash, const void *bytes, size_t count);

static inline bool hashes_equal(Hash a, Hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
