#include "lib/core/hash.h"

/* Inlined, so that the installed library depends on no xxHash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_bytes(const void *bytes, size_t count)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, count);
    return (Hash){hash.low64, hash.high64};
}

Hash hash_on(Hash hash, const void *bytes, size_t count)
{
    const Hash pair[] = {hash, hash_bytes(bytes, count)};
    return hash_bytes(pair, sizeof pair);
}
