/* How translated machine code reads host memory: through a page table, in copies of the host's pages. No address
 * that a function computes is ever followed on the GPU, so a wild pointer cannot fault there.
 *
 * A read of what is not mirrored is a miss. It is logged for the host, and the function returns at once, with a
 * result that means nothing. The host then runs the job again: see lib/cuda/rounds.c. The mirror stays the same
 * during a round, so in each round a function still gives one result for one input. */
#pragma once

#include "basics.cuh"
#include "page_table.h"

namespace x86
{

/* ---- The log. Nearly every call of a first round comes here, so each atomic follows a plain, cached load. ---- */

DEVICE bool is_first_to_log(u64 *at, u64 word)
{
    return !*at && !atomic_cas(at, 0ull, word);
}

DEVICE void log_miss(MissLog *log, u64 address, bool is_mirrored)
{
    /* No page is to be had where the host has tried already, nor near null, nor beyond a program's addresses. */
    const u32 block = address >> HOST_BLOCK_BITS;
    if (is_mirrored || !block || address >> HOST_ADDRESS_BITS) {
        is_first_to_log(&log->misses.unreadable, address | 1);
        return;
    }

    /* Whoever enters the block in the set lists it. One that finds no room is met again in the next round. */
    constexpr u32 MOST_PROBES = 8;
    ROLLED
    for (u32 probe = 0; probe < MOST_PROBES; probe++) {
        u32 *slot = &log->seen[(first_page_slot(block) + probe * PAGE_SLOT_STEP) % MOST_PAGE_SLOTS];
        const u32 held = *slot ? *slot : atomic_cas(slot, 0u, block);
        const u32 place = held ? MOST_FRAMES : atomic_add(&log->misses.count, 1u);
        if (place < MOST_FRAMES)
            log->blocks[place] = block;
        if (!held || held == block)
            return;
    }
}

DEVICE void log_callee(const PageMirror &mirror, u64 site, u64 target)
{
    if (is_first_to_log(&mirror.log->misses.site, site))
        mirror.log->misses.target = target;
}

/* Counts a turn of a loop. Given the result of a function that missed, a loop might never end. */
DEVICE bool may_turn(const PageMirror &mirror, u32 &turns)
{
    if (turns++ < mirror.most_turns)
        return true;
    mirror.log->misses.ran_long = 1;
    return false;
}

/* ---- Look-ups. A sort inlines dozens, so all but their commonest way is kept out of line. ---- */

DEVICE u64 entry_in_slot(const PageMirror &mirror, u32 slot)
{
    return load_read_only(mirror.table + (slot & mirror.slot_mask));
}

DEVICE u64 first_entry(const PageMirror &mirror, u64 address)
{
    return entry_in_slot(mirror, first_page_slot(address >> HOST_BLOCK_BITS));
}

/* An empty slot has no pages. */
DEVICE bool has_page(u64 entry, u64 address)
{
    const u32 page = (u32)address % HOST_BLOCK_BYTES / HOST_PAGE_BYTES;
    return (block_of_entry(entry) == address >> HOST_BLOCK_BITS) & ((u32)entry >> page & 1);
}

/* The rest of the byte's page follows its copy. */
DEVICE const u8 *copy_in(const PageMirror &mirror, u64 entry, u64 address)
{
    return mirror.frames + (frame_of_entry(entry) << HOST_BLOCK_BITS | address % HOST_BLOCK_BYTES);
}

/* Returns the entry that has the address's page, or else logs a miss and returns 0. */
static __noinline__ u64 search_table(const PageMirror &mirror, u64 address)
{
    /* The table is never more than half full. */
    const u64 block = address >> HOST_BLOCK_BITS;
    u32 slot = first_page_slot(block);
    u64 entry = entry_in_slot(mirror, slot);
    ROLLED
    while (entry && block_of_entry(entry) != block) {
        slot += PAGE_SLOT_STEP;
        entry = entry_in_slot(mirror, slot);
    }
    if (has_page(entry, address))
        return entry;
    log_miss(mirror.log, address, entry != 0);
    return 0;
}

DEVICE u64 find_entry(const PageMirror &mirror, u64 address)
{
    const u64 entry = first_entry(mirror, address);
    return has_page(entry, address) ? entry : search_table(mirror, address);
}

/* ---- Loads ---- */

/* The eight bytes that begin `skipped` bytes into the first of two words. */
DEVICE u64 straddling(u64 low, u64 high, u32 skipped)
{
    return low >> 8 * skipped | high << 1 << (63 - 8 * skipped);
}

struct HostBytes {
    u64 value;
    bool is_found;
};

/* x86 allows any address. The bytes lie in one aligned word or two, and those may lie in different frames. */
static __noinline__ HostBytes read_anywhere(const PageMirror &mirror, u64 address, u32 bytes)
{
    const u64 low = address & ~7ull;
    const u64 high = (address + bytes - 1) & ~7ull;
    const u64 low_entry = search_table(mirror, low);
    const u64 high_entry = high == low ? low_entry : search_table(mirror, high);
    if (!low_entry || !high_entry)
        return {0, false};
    const u64 first = *(const u64 *)copy_in(mirror, low_entry, low);
    const u64 second = *(const u64 *)copy_in(mirror, high_entry, high);
    return {straddling(first, second, address % 8), true};
}

/* False after a miss. */
template <class T> DEVICE bool read_host(const PageMirror &mirror, u64 address, T &value)
{
    const u64 entry = first_entry(mirror, address);
    if (has_page(entry, address) & (address % sizeof(T) == 0)) {
        value = load_read_only((const T *)copy_in(mirror, entry, address));
        return true;
    }
    const HostBytes bytes = read_anywhere(mirror, address, sizeof(T));
    value = bytes.value;
    return bytes.is_found;
}

/* ---- strncmp and memcmp ---- */

/* Reads bytes from any address, eight at a time, by aligned loads. */
struct WordStream {
    const u64 *next;
    u32 skipped;
    u64 held;

    static DEVICE WordStream from(const u8 *bytes)
    {
        const u32 skipped = (u64)bytes % 8;
        const u64 *first = (const u64 *)(bytes - skipped);
        return {first + 1, skipped, load_read_only(first)};
    }

    DEVICE u64 take()
    {
        const u64 low = held;
        held = load_read_only(next++);
        return straddling(low, held, skipped);
    }
};

/* Its lowest set bit lies in the first byte that is zero. */
DEVICE u64 zero_bytes(u64 word)
{
    return (word - 0x0101010101010101ull) & ~word & 0x8080808080808080ull;
}

/* Whether the comparison ends within `count` bytes. What it loads beyond those decides nothing. */
template <bool ENDS_AT_NUL> DEVICE bool compare_copies(const u8 *a, const u8 *b, u32 count, u32 &order)
{
    WordStream first = WordStream::from(a);
    WordStream second = WordStream::from(b);
    ROLLED
    for (u32 done = 0; done < count; done += 8) {
        const u64 x = first.take();
        const u64 y = second.take();
        const u64 stops = (x ^ y) | (ENDS_AT_NUL ? zero_bytes(x) : 0);
        if (!stops)
            continue;

        /* The first byte that differs, or ends both strings, gives the order. */
        const u32 position = lowest_one(stops) / 8;
        order = byte_of(x, position) - byte_of(y, position);
        return done + position < count;
    }
    return false;
}

/* It looks up each page once, and only when the comparison reaches it. False after a miss. */
template <bool ENDS_AT_NUL> DEVICE bool compare_host(const PageMirror &mirror, u64 a, u64 b, u64 limit, u32 &order)
{
    ROLLED
    while (limit) {
        /* Both are looked up, so that a round logs both misses. */
        const u64 first = find_entry(mirror, a);
        const u64 second = find_entry(mirror, b);
        if (!first || !second)
            return false;

        /* Compare up to the nearer end of a page. */
        const u32 room = HOST_PAGE_BYTES - larger((u32)a % HOST_PAGE_BYTES, (u32)b % HOST_PAGE_BYTES);
        const u32 count = smaller<u64>(limit, room);
        if (compare_copies<ENDS_AT_NUL>(copy_in(mirror, first, a), copy_in(mirror, second, b), count, order))
            return true;
        a += count;
        b += count;
        limit -= count;
    }
    order = 0;
    return true;
}

} // namespace x86
