#include "lib/cuda/page_mirror.h"

#include <stdlib.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/scratch.h"
#include "lib/cuda/runtime/transfer.h"

enum {
    /* With so many slots for each block, a look-up seldom needs a second probe. */
    SLOTS_FOR_BLOCK = 8,
    /* A thread reads this many blocks at a time, with one system call if they are neighbours. */
    TASK_BLOCKS = 16,
    /* Threads that read through one of the system's page tables, which spans 2 MiB, contend for its lock. So tasks
     * that run at the same time lie this many tasks apart. */
    TASK_SPACING = 4,
    /* Each of the driver's allocations begins at a multiple of this. */
    ALLOCATION_ALIGNMENT = 256,
};

void pages_free(MirroredPages *pages)
{
    free(pages->mappings.at);
}

static bool has_mappings(MirroredPages *pages)
{
    return pages->mappings.count || list_mappings(&pages->mappings, &pages->run->call->fault);
}

/* ---- The table ---- */

/* The block's slot, or the empty one that it would take. */
static Word *slot_of(const MirroredPages *pages, Word block)
{
    for (unsigned slot = first_page_slot((unsigned)block);; slot += PAGE_SLOT_STEP) {
        Word *entry = &pages->table[slot & (pages->slots - 1)];
        if (!*entry || block_of_entry(*entry) == block)
            return entry;
    }
}

PageMirror pages_publish(MirroredPages *pages, Word *table)
{
    const Run *run = pages->run;
    pages->slots = smaller((size_t)SLOTS_FOR_BLOCK << levels_for(pages->count), MOST_PAGE_SLOTS);
    pages->table = NEW(run->call, Word, pages->slots);
    for (size_t k = 0; pages->table && k < pages->count; k++)
        *slot_of(pages, block_of_entry(pages->entries[k])) = pages->entries[k];
    gpu_transfer(run->context, table, pages->table, pages->slots * sizeof *table, &run->call->fault);
    return (PageMirror){table, (unsigned char *)run->context->gpu->frames, .slot_mask = (unsigned)pages->slots - 1};
}

/* ---- Choosing blocks ---- */

/* An LSD radix sort. The GPU and the bus are idle meanwhile, and qsort takes four times as long. */
static bool sort_blocks(Call *call, unsigned *blocks, size_t count)
{
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
    unsigned *spare = NEW(call, unsigned, count);
    if (!spare)
        return false;
    for (unsigned shift = 0; shift < HOST_ADDRESS_BITS - HOST_BLOCK_BITS; shift += DIGIT_BITS) {
        /* Find where each digit's blocks start. */
        size_t starts[DIGITS + 1] = {0};
        for (size_t k = 0; k < count; k++)
            starts[(blocks[k] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];

        /* Move them there. */
        for (size_t k = 0; k < count; k++)
            spare[starts[(blocks[k] >> shift) % DIGITS]++] = blocks[k];
        memcpy(blocks, spare, count * sizeof *blocks);
    }
    return true;
}

static Extent extent_of_block(Word block)
{
    return (Extent){block << HOST_BLOCK_BITS, (block + 1) << HOST_BLOCK_BITS};
}

/* The numbers of the blocks to copy for one that was missed. Block 0 is never mirrored. */
static Extent neighbourhood(const MirroredPages *pages, size_t block, size_t group)
{
    const Mapping *mapping = group > 1 ? mapping_within(&pages->mappings, extent_of_block(block)) : NULL;
    if (!mapping || mapping->is_of_device)
        return (Extent){block, block + 1};
    const size_t first = block - block % group;
    return (Extent){larger(larger(first, 1), mapping->extent.begin / HOST_BLOCK_BYTES),
                    smaller(first + group, divide_up(mapping->extent.end, HOST_BLOCK_BYTES))};
}

/* Returns how many blocks are to be copied. Unless `fresh` is NULL, it receives their numbers, in order. */
static size_t choose_blocks(const MirroredPages *pages, const unsigned *missed, size_t count, size_t group,
                            Word *fresh)
{
    size_t chosen = 0;
    size_t block = 0;
    for (size_t k = 0; k < count && chosen <= pages->most_blocks; k++) {
        const Extent wanted = neighbourhood(pages, missed[k], group);
        for (block = larger(block, wanted.begin); block < wanted.end; block++) {
            if (*slot_of(pages, block))
                continue;
            if (fresh)
                fresh[chosen] = block;
            chosen++;
        }
    }
    return chosen;
}

/* Where the k-th of `count` blocks comes among their frames, which are filled in order. Whole tasks are dealt into
 * TASK_SPACING piles, and those that are left over stay at the end. */
static size_t turn_of(size_t k, size_t count)
{
    const size_t pile = count / TASK_BLOCKS / TASK_SPACING;
    const size_t task = k / TASK_BLOCKS;
    if (task >= pile * TASK_SPACING)
        return k;
    return (task % TASK_SPACING * pile + task / TASK_SPACING) * TASK_BLOCKS + k % TASK_BLOCKS;
}

/* ---- Copying them ---- */

/* Page `page` of a list of blocks. */
static uintptr_t address_of_page(const Word *entries, size_t page)
{
    return extent_of_block(block_of_entry(entries[page / PAGES_IN_BLOCK])).begin +
           page % PAGES_IN_BLOCK * HOST_PAGE_BYTES;
}

/* Reads the blocks into `to`, and notes in their entries which pages could be read. */
static void read_blocks(const Mappings *mappings, Word *entries, size_t count, char *to)
{
    const size_t end = count * PAGES_IN_BLOCK;
    for (size_t page = 0; page < end;) {
        /* Find the run of pages that follow each other in one mapping. */
        const uintptr_t from = address_of_page(entries, page);
        const Mapping *mapping = mapping_within(mappings, (Extent){from, from + 1});
        const uintptr_t limit = mapping && !mapping->is_of_device ? mapping->extent.end : from;
        size_t bytes = 0;
        for (size_t next = page;
             next < end && from + bytes < limit && address_of_page(entries, next) == from + bytes; next++)
            bytes += HOST_PAGE_BYTES;

        /* Read it. If not even its first page can be read, pass over that. */
        const size_t read = bytes ? read_own_pages(to + page * HOST_PAGE_BYTES, from, bytes) / HOST_PAGE_BYTES : 0;
        for (size_t k = page; k < page + read; k++)
            entries[k / PAGES_IN_BLOCK] |= (Word)1 << k % PAGES_IN_BLOCK;
        page += larger(read, 1);
    }
}

/* A Producer, of the frames that come after those in use. */
static void produce_frames(const rj_context *context, char *buffer, size_t offset, size_t bytes, const void *state)
{
    const MirroredPages *pages = state;
    Word *entries = pages->entries + pages->count + offset / HOST_BLOCK_BYTES;
    const size_t count = bytes / HOST_BLOCK_BYTES;
#pragma omp parallel for num_threads((int)threads_allowed(context->threads)) if (count > TASK_BLOCKS)
    for (size_t k = 0; k < count; k += TASK_BLOCKS)
        read_blocks(&pages->mappings, entries + k, smaller(TASK_BLOCKS, count - k), buffer + k * HOST_BLOCK_BYTES);
}

/* Copies the parts of a block that the driver knows. No copy may run past the end of an allocation. */
static void copy_device_block(const Run *run, Word *entry)
{
    const Extent block = extent_of_block(block_of_entry(*entry));
    char *frame = run->context->gpu->frames + frame_of_entry(*entry) * HOST_BLOCK_BYTES;
    for (size_t offset = 0, end = 0; offset < HOST_BLOCK_BYTES; offset = round_up(end, ALLOCATION_ALIGNMENT)) {
        const PointerInfo found = pointer_info(block.begin + offset);
        end = offset + ALLOCATION_ALIGNMENT;
        if (!found.known)
            continue;
        if (found.allocation.end > block.begin + offset)
            end = smaller(found.allocation.end, block.end) - block.begin;

        gpu_transfer(run->context, frame + offset, (const char *)block.begin + offset, end - offset,
                     &run->call->fault);
        for (size_t page = offset / HOST_PAGE_BYTES; page < divide_up(end, HOST_PAGE_BYTES); page++)
            *entry |= (Word)1 << page;
    }
}

static bool has_pages(Word entry)
{
    return entry % ((Word)1 << PAGES_IN_BLOCK);
}

/* A function's text may follow pointers to device memory, so its machine code must be able to as well. */
static void complete_block(const Run *run, Word *entry)
{
    if (has_pages(*entry)) {
        run->report->read_host = true;
    } else if (run->job->follower.function) {
        copy_device_block(run, entry);
        run->report->read_device |= has_pages(*entry);
    }
}

bool pages_fetch(MirroredPages *pages, unsigned *missed, size_t count, size_t group)
{
    const Run *run = pages->run;
    Fault *fault = &run->call->fault;
    if (!has_mappings(pages) || !sort_blocks(run->call, missed, count))
        return false;

    /* Neighbours are only a guess, so they may take no more than half of the room that is left. */
    while (group > 1 && 2 * choose_blocks(pages, missed, count, group, NULL) > pages->most_blocks - pages->count)
        group /= 2;
    const size_t chosen = choose_blocks(pages, missed, count, group, NULL);

    /* Give each an entry and a frame. */
    Word *blocks = NEW(run->call, Word, chosen);
    Word *entries = NEW(run->call, Word, pages->count + chosen);
    const size_t used_bytes = pages->count * HOST_BLOCK_BYTES;
    const size_t fresh_bytes = chosen * HOST_BLOCK_BYTES;
    if (fault->status ||
        !gpu_reserve_frames(run->context, used_bytes + fresh_bytes + FRAME_PADDING, used_bytes, fault))
        return false;
    if (pages->count)
        memcpy(entries, pages->entries, pages->count * sizeof *entries);
    pages->entries = entries;
    choose_blocks(pages, missed, count, group, blocks);
    for (size_t k = 0; k < chosen; k++) {
        const size_t frame = pages->count + turn_of(k, chosen);
        entries[frame] = page_entry(blocks[k], frame, 0);
    }

    /* Fill the frames. */
    gpu_upload(run->context, run->context->gpu->frames + used_bytes, fresh_bytes, produce_frames, pages, fault);
    for (size_t k = 0; k < chosen && !fault->status; k++)
        complete_block(run, &entries[pages->count + k]);
    run->report->copied_bytes += fresh_bytes;
    pages->count += chosen;
    return !fault->status;
}

bool cpu_could_read(MirroredPages *pages, uintptr_t address)
{
    return has_mappings(pages) && mapping_within(&pages->mappings, (Extent){address, address + 1}) &&
           host_can_reach((const void *)address);
}
