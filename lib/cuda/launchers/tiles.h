/* The shape of a single-pass kernel's tiles: see warp_tile.cuh and look_back.cuh in kernels/common. */
#ifndef CUDA_LAUNCHERS_TILES_H
#define CUDA_LAUNCHERS_TILES_H

#include "lib/cuda/launchers/launcher.h"

enum {
    /* How far reading runs ahead, into L2. It takes a scan from 88% of the copy rate to 95%. */
    PREFETCH_BYTES = 5 << 20,
};

/* What a kernel needs beyond one slot for each element, which holds its key and then its value. */
typedef struct {
    size_t spare_bytes;  /* Of shared memory, for each element. */
    size_t thread_bytes; /* Of shared memory, for each thread. */
    size_t total_bytes;  /* At least the size of what a tile posts. */
    size_t flags;        /* The sets of bits, with one for each element, that it keeps in shared memory. */
} TileNeeds;

typedef struct {
    Grid grid;
    size_t items, ahead;
    size_t status_words;
    Variant variant; /* Without its file. */
} Tiles;

/* For a step's keys and values, of which one may be NULL. */
Tiles tiles_for(const Step *step, Iter *keys, Iter *values, const Card *card, TileNeeds needs);
/* For the tree over this many tiles. */
size_t tree_words(size_t tiles, size_t total_bytes);
Tiling tiling_of(size_t length, const Tiles *tiles);

/* NULL has none. */
static inline Capacity capacity_of(const Iter *out)
{
    return out ? (Capacity){out->length, (uintptr_t)out->argument} : (Capacity){0, 0};
}

/* The bytes that one element of `it` takes from dense arrays. NULL takes none. */
size_t streamed_bytes(Iter *it);

#endif
