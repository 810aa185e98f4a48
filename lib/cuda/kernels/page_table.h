/* The page mirror's tables, as both the host and the kernels see them. lib/cuda/rounds.c has the method.
 *
 * Host memory is mirrored in blocks of 64 KiB, each of which lies in a frame of device memory. The page table is a
 * hash table with open addressing. An entry is one word, and 0 is an empty slot:
 *
 *     | the block's number: 31 bits | its frame: 17 bits | a bit for each of its 16 pages that could be read | */
#ifndef KERNELS_PAGE_TABLE_H
#define KERNELS_PAGE_TABLE_H

#include "division.h"

enum {
    HOST_PAGE_BITS = 12,
    HOST_PAGE_BYTES = 1 << HOST_PAGE_BITS,
    HOST_BLOCK_BITS = 16,
    HOST_BLOCK_BYTES = 1 << HOST_BLOCK_BITS,
    PAGES_IN_BLOCK = HOST_BLOCK_BYTES / HOST_PAGE_BYTES,
    /* Linux gives a program no address above these unless it asks. */
    HOST_ADDRESS_BITS = 47,
    FRAME_BITS = 17,
    MOST_FRAMES = 1 << FRAME_BITS,
    MOST_PAGE_SLOTS = 2 * MOST_FRAMES,
    /* From a slot that is taken to the next one. It is odd, so it reaches all, and long, so it leaves the run of
     * slots that a stretch of the heap takes. */
    PAGE_SLOT_STEP = 0x2779B,
    /* A comparison of strings may load this far past the last frame. */
    FRAME_PADDING = 16,
};

/* Neighbouring blocks have neighbouring slots, so the entries of a dense heap stay in the L1 cache. Each 16 GiB
 * of addresses starts at a slot of its own. */
SHARED_FUNCTION unsigned first_page_slot(unsigned block)
{
    return block + (block >> 18) * 0x9E3779B1U;
}

SHARED_FUNCTION Word page_entry(Word block, Word frame, Word pages)
{
    return (block << FRAME_BITS | frame) << PAGES_IN_BLOCK | pages;
}

SHARED_FUNCTION Word block_of_entry(Word entry)
{
    return entry >> (FRAME_BITS + PAGES_IN_BLOCK);
}

SHARED_FUNCTION Word frame_of_entry(Word entry)
{
    return entry >> PAGES_IN_BLOCK & (MOST_FRAMES - 1);
}

/* Why functions stopped short in a round. It starts as zeros. */
typedef struct {
    Word unreadable;   /* An address that the host cannot read, with its lowest bit set. */
    Word site, target; /* Of a call through a pointer, whose target the translation does not have. */
    unsigned ran_long; /* A function used up the turns that its loops may take. */
    unsigned count;    /* Of the blocks that were missed. It may pass MOST_FRAMES. */
} Misses;

typedef struct MissLog {
    Misses misses;
    unsigned seen[MOST_PAGE_SLOTS]; /* A hash set of those blocks. It starts as zeros too. */
    unsigned blocks[MOST_FRAMES];
} MissLog;

#endif
