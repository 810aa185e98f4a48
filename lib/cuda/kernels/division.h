/* How much of an input a thread, a warp or a block takes, as a function of its length. Both the C compiler and
 * NVRTC read this file. A launcher applies these to a fixed length, and a kernel to one that it reads on the
 * device. So the two cases group the terms of a float sum alike. */
#ifndef KERNELS_DIVISION_H
#define KERNELS_DIVISION_H

#include "interface.h"
#include "shared_function.h"

SHARED_FUNCTION Word least_of(Word a, Word b)
{
    return a < b ? a : b;
}

SHARED_FUNCTION Word parts_in(Word whole, Word part)
{
    return whole / part + (whole % part != 0);
}

/* A short input is cut into about this many tiles, so that the whole card works on it. */
enum { WANTED_TILES = 256 };

/* ---- Scans and compactions ---- */

/* The most groups that fit in `most` items, if that is odd, else one fewer. At least one. */
SHARED_FUNCTION Word odd_groups(Word most, Word group)
{
    const Word groups = most / group;
    return groups > 1 ? (groups - 1 + groups % 2) * group : group;
}

/* A tile of this many items for each thread takes less time than a look-back does. */
enum { LEAST_SPLIT_ITEMS = 20 };

/* The items for each thread: `most`, unless the input is short. */
SHARED_FUNCTION Word tile_items(Word length, Word threads, Word group, Word most)
{
    const Word for_one_tile = least_of(parts_in(length, threads) + 2 * group - 1, LEAST_SPLIT_ITEMS);
    const Word for_card = parts_in(length, threads * WANTED_TILES) + 8;
    return odd_groups(least_of(most, for_card > for_one_tile ? for_card : for_one_tile), group);
}

/* ---- Reductions ---- */

enum {
    /* A warp's span is whole rows, whatever the chunk. */
    SPAN_UNIT = 512,
    /* A long input has spans of this length, or of a multiple that keeps the tiles to MOST_REDUCE_TILES. */
    LONG_SPAN = 2048,
    MOST_REDUCE_TILES = 16384,
};

SHARED_FUNCTION Word reduce_span_for(Word length, Word warps)
{
    const Word short_span = parts_in(length, WANTED_TILES * warps * SPAN_UNIT) * SPAN_UNIT;
    return least_of(short_span, parts_in(length, MOST_REDUCE_TILES * warps * LONG_SPAN) * LONG_SPAN);
}

/* ---- Segments ---- */

enum {
    /* Once a check has this many blocks, a warp takes more groups, which spreads the cost of the scan over them. */
    WANTED_CHECK_BLOCKS = 1024,
    MOST_CHECKED_GROUPS = 32, /* A lane keeps each. */

    /* A share of a segmented reduce is at least this many chunks, since a warp must first search for its start. */
    LEAST_SHARE = 64,
    /* Enough for the card to stay busy to the end. */
    MOST_SHARES = 32768,
    /* Overlapping segments may make far more work than the input's length shows. This many shares fill the card. */
    SPARE_SHARES = 4096,

    /* Every block of a short segmented reduce checks all its segments. */
    MOST_FEW_SEGMENTS = 16384,
};

/* Whether a segmented reduce is so short that one kernel does it all: see reduce_few_segments.cuh. */
SHARED_FUNCTION bool are_few_segments(Word segments, Word length)
{
    return segments <= MOST_FEW_SEGMENTS && length <= least_of(segments * 2048, 1 << 20);
}

/* There, a power of two: the fewest that take a segment of the mean length in one round, up to a warp. */
SHARED_FUNCTION Word lanes_for_segment(Word segments, Word length)
{
    Word lanes = 1;
    while (lanes < 32 && lanes * SEGMENT_CHUNK * segments < length)
        lanes *= 2;
    return lanes;
}

SHARED_FUNCTION Word groups_for_warp(Word segments, Word warps)
{
    return least_of(parts_in(segments, GROUP_SEGMENTS * warps * WANTED_CHECK_BLOCKS), MOST_CHECKED_GROUPS);
}

/* Whole blocks of them. The bounds are not read for this, so the work can only be estimated. */
SHARED_FUNCTION Word shares_for(Word segments, Word length, Word warps)
{
    const Word enough = (Word)MOST_SHARES * LEAST_SHARE;
    const Word chunks = least_of(length / SEGMENT_CHUNK + 1, enough);
    const Word likely = (chunks + least_of(segments, enough)) / LEAST_SHARE;
    const Word most = chunks * least_of(segments, enough) / LEAST_SHARE;
    const Word shares = least_of(most, likely > SPARE_SHARES ? likely : SPARE_SHARES) + 1;
    return parts_in(least_of(shares, MOST_SHARES), warps) * warps;
}

/* ---- Ordered bins ---- */

enum {
    /* For all of a block's tables, so that a multiprocessor of an H100 holds four blocks. */
    BLOCK_TABLE_BYTES = 55 << 10,
    /* Two waves on an H100. Each block writes a table that must be read again. */
    MOST_BIN_BLOCKS = 1024,
    BIN_SPAN_UNIT = 256,
};

/* How many of a block's warps get a table. */
SHARED_FUNCTION Word warps_with_tables(Word table_bytes, Word warps)
{
    while (warps > 1 && warps * table_bytes > BLOCK_TABLE_BYTES)
        warps--;
    return warps;
}

/* A warp takes at least an element for each bin, which repays clearing and combining its table. */
SHARED_FUNCTION Word bin_span_for(Word length, Word bins, Word warps)
{
    const Word even = parts_in(length, MOST_BIN_BLOCKS * warps);
    return parts_in(even > bins ? even : bins + 1, BIN_SPAN_UNIT) * BIN_SPAN_UNIT;
}

/* ---- The radix sort ---- */

enum {
    /* The items in a short sort's tiles. More choices than one would cost a long sort 6%. */
    SHORT_ITEMS = 8,
    MEDIUM_ITEMS = 16,
    /* Each choice costs a long sort a little, so only long tiles have the medium one. */
    LEAST_ITEMS_WITH_MEDIUM = 40,
    /* Shares of the buckets begin on whole cache lines. */
    SHARE_UNIT = 128,
};

/* Short tiles are done sooner, if they all run at once, as those of `resident_threads` do. */
SHARED_FUNCTION Word pass_items(Word length, Word resident_threads, Word most)
{
    const Word items = parts_in(length, resident_threads);
    if (items <= SHORT_ITEMS)
        return least_of(SHORT_ITEMS, most);
    return items <= MEDIUM_ITEMS && most >= LEAST_ITEMS_WITH_MEDIUM ? MEDIUM_ITEMS : most;
}

SHARED_FUNCTION Word bucket_share_length(Word length, Word most_shares, Word window)
{
    const Word even = parts_in(length, most_shares * SHARE_UNIT) * SHARE_UNIT;
    return even > window * 3 / 4 ? even : window * 3 / 4;
}

/* About the square root of the length, up to `most`. */
SHARED_FUNCTION Word samples_for(Word length, Word most)
{
    Word samples = 1;
    while (samples < most && samples * samples < length)
        samples *= 2;
    return least_of(samples, most);
}

#endif
