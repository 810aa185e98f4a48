#include "tests/lift/pages.h"

#include <stdlib.h>
#include <string.h>

#include "lib/cuda/runtime/host_memory.h"

/* The table is small, so that its slots collide. */
enum { FRAMES = 100, SLOTS = 128 };

static Word table[SLOTS];
static _Alignas(8) unsigned char frames[FRAMES * HOST_BLOCK_BYTES + FRAME_PADDING];
static size_t frame_count;
static MissLog miss_log;

const PageMirror *empty_mirror(void)
{
    static const PageMirror mirror = {table, frames, &miss_log, SLOTS - 1, 1 << 20};
    memset(table, 0, sizeof table);
    memset(&miss_log.misses, 0, sizeof miss_log.misses);
    frame_count = 0;
    return &mirror;
}

static void fetch_block(unsigned block)
{
    if (frame_count == FRAMES)
        abort();
    Word pages = 0;
    for (size_t k = 0; k < PAGES_IN_BLOCK; k++) {
        unsigned char *to = frames + frame_count * HOST_BLOCK_BYTES + k * HOST_PAGE_BYTES;
        if (read_own_pages(to, (uintptr_t)block * HOST_BLOCK_BYTES + k * HOST_PAGE_BYTES, HOST_PAGE_BYTES))
            pages |= (Word)1 << k;
    }

    /* Enter it in the first free slot. */
    unsigned slot = first_page_slot(block);
    while (table[slot % SLOTS])
        slot += PAGE_SLOT_STEP;
    table[slot % SLOTS] = page_entry(block, frame_count++, pages);
}

bool fetch_missed_blocks(void)
{
    const size_t count = miss_log.misses.count;
    for (size_t k = 0; k < count; k++)
        fetch_block(miss_log.blocks[k]);
    if (count)
        memset(&miss_log, 0, offsetof(MissLog, blocks));
    return count;
}
