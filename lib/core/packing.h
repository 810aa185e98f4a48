/* What a step hands to the GPU, in two parts. The key is all that its kernel's text depends on. The arguments are
 * all the rest: addresses, lengths and values. */
#ifndef CORE_PACKING_H
#define CORE_PACKING_H

#include "lib/core/hash.h"

/* A kernel's parameters hold 4 KiB, of which some are the primitive's own. */
enum { MAX_ARGUMENT_WORDS = 464, KEY_WORDS = 128 };

/* Starts with both counts at 0. */
typedef struct {
    uint64_t arguments[MAX_ARGUMENT_WORDS];
    size_t key_count;
    size_t argument_count; /* Goes on counting past the limit. */
    uint64_t key[KEY_WORDS];
} Packing;

void pack_key(Packing *packing, uint64_t word);
void pack_argument(Packing *packing, uint64_t word);
void pack_argument_bytes(Packing *packing, const void *bytes, size_t count);
Hash packed_key(const Packing *packing);

#endif
