/* Decoupled look-back: how a tile learns the total of all tiles before it, within a single launch.
 *
 * The idea is from Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back" (2016). There a
 * tile walks back over its predecessors until it meets a finished prefix, so the grouping of the terms depends on
 * timing. Here it is fixed. The tiles' totals are the leaves of a 32-ary tree, and the last of 32 siblings
 * publishes their parent. Write a tile's number in base 32: each digit says how many earlier siblings it needs at
 * that level. So float results repeat bit for bit, and no chain of waits runs from tile to tile.
 *
 * A total is published as 64-bit status words, each with 32 bits of the value and the launch's epoch. A word is
 * valid once it shows the current epoch, so neither fences nor clearing are needed. A tile writes one node, and
 * reads at most 31 at each level. It waits only for earlier tiles, which assumes that tiles start in the order of
 * their indices. */
#pragma once

#include "block.cuh"

/* The number of status words in one node. */
template <class T> constexpr u32 WORDS_OF = divide_up<u32>(sizeof(T), 4);

/* Returns a node's address. The levels lie one after another, from the leaves up. */
template <class T> DEVICE u64 *tree_node(const Tiling &tiling, u32 level, u32 node)
{
    u64 index = node;
    ROLLED
    for (u32 below = 0; below < level; below++)
        index += tile_count(tiling) >> 5 * below;
    return tiling.status + index * WORDS_OF<T>;
}

template <class T> DEVICE void publish_at(const Tiling &tiling, u64 *node, const T &total)
{
    u32 words[WORDS_OF<T>] = {};
    memcpy(words, &total, sizeof total);
    EACH(k, WORDS_OF<T>)
        store_relaxed(node + k, (u64)tiling.epoch << 32 | words[k]);
}

/* Publishes this tile's leaf, or its ancestor at a higher level. */
template <class T> DEVICE void publish_node(const Tiling &tiling, u32 level, const T &total)
{
    publish_at(tiling, tree_node<T>(tiling, level, tile_index(tiling) >> 5 * level), total);
}

/* Waits until a node has been published, and returns its value. */
template <class T> DEVICE T await_node(const Tiling &tiling, const u64 *node)
{
    /* Poll until all of the node's words show this launch's epoch. */
    u32 words[WORDS_OF<T>];
    for (;; back_off()) {
        bool ready = true;
        EACH(k, WORDS_OF<T>) {
            const u64 word = load_relaxed(node + k);
            words[k] = (u32)word;
            ready &= word >> 32 == tiling.epoch;
        }
        if (ready)
            break;
    }
    T total;
    memcpy(&total, words, sizeof total);
    return total;
}

/* How many earlier siblings this tile's ancestor has at a level. That is one base-32 digit of the tile's number. */
DEVICE u32 earlier_siblings(const Tiling &tiling, u32 level)
{
    return tile_index(tiling) >> 5 * level & 31;
}

/* Whether this tile is the last of 32 siblings. If so it must call look_back, even if it needs no prefix. */
DEVICE bool publishes_parent(const Tiling &tiling)
{
    return earlier_siblings(tiling, 0) == 31;
}

/* A block calls this as soon as it knows its total, and calls look_back as late as it can. */
template <class T> DEVICE void publish_total(const Tiling &tiling, const T &total)
{
    if (thread_index() == 0 && tile_index(tiling) + 1 < tile_count(tiling))
        publish_node(tiling, 0, total);
}

/* Sets `shared[level]` to the total of this tile's earlier siblings, at each level that has any, and returns the
 * number of levels. `shared` must have room for MAX_LEVELS values. `reduce(value, count)` gives lane 0 the
 * total of a warp's first `count` lanes. */
template <class T, class Combine, class Reduce>
DEVICE u32 gather_siblings(const Tiling &tiling, const T &total, T *shared, Combine combine, Reduce reduce)
{
    if (tile_index(tiling) == 0)
        return 0;

    /* A warp takes each level, and each of its lanes waits for one sibling. */
    const u32 levels = highest_one(tile_index(tiling)) / 5 + 1;
    ROLLED
    for (u32 level = warp_index(); level < levels; level += WARPS) {
        const u32 count = earlier_siblings(tiling, level);
        const u32 first = (tile_index(tiling) >> 5 * level) - count;
        T sibling = total;
        if (lane_index() < count)
            sibling = await_node<T>(tiling, tree_node<T>(tiling, level, first + lane_index()));

        /* The warp reduces them. */
        sibling = reduce(sibling, count);
        if (lane_index() == 0)
            shared[level] = sibling;

        /* A parent of leaves is published before the barrier, since the next 32 tiles are waiting for it. */
        if (thread_index() == 0 && level == 0 && count == 31)
            publish_node(tiling, 1, combine(sibling, total));
    }
    sync_block();

    /* If that parent is itself the last of 32, this tile also publishes the higher ancestors that it completes. */
    if (thread_index() == 0 && earlier_siblings(tiling, 0) == 31 && earlier_siblings(tiling, 1) == 31) {
        T node = total;
        ROLLED
        for (u32 level = 0; earlier_siblings(tiling, level) == 31; level++) {
            node = combine(shared[level], node);
            if (level)
                publish_node(tiling, level + 1, node);
        }
    }
    return levels;
}

/* Returns the total of all earlier tiles, which is undefined in tile 0. The whole block calls this. */
template <class T, class Combine>
DEVICE T look_back(const Tiling &tiling, const T &total, T *shared, Combine combine)
{
    const auto reduce = [&](const T &sibling, u32 count) { return warp_reduce(sibling, count, combine); };
    const u32 levels = gather_siblings(tiling, total, shared, combine, reduce);

    /* Higher levels cover earlier tiles, so each is added on the left. */
    T prefix = total;
    bool any = false;
    ROLLED
    for (u32 level = 0; level < levels; level++) {
        if (!earlier_siblings(tiling, level))
            continue;
        prefix = any ? combine(shared[level], prefix) : shared[level];
        any = true;
    }
    return prefix;
}

/* Reports an output that is too short. The last tile calls this, since only it learns how many results there
 * are. */
DEVICE void check_capacity(const Header &header, u64 needed, const Capacity &room)
{
    if (needed > room.length)
        report_error(header, DATA_ERROR_SHORT_OUTPUT, room.argument, needed, room.length);
}
