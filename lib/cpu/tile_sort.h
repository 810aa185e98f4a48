/* What the comparison sorts share: a worker loads a tile of elements into its own memory, where they stay in the
 * cache, sorts stretches of it there, and stores it. */
#ifndef CPU_TILE_SORT_H
#define CPU_TILE_SORT_H

#include "lib/cpu/runs.h"

/* Elements `first` to below `end` of an iterator. Returns the end of what it has put at `to`. */
char *load_tile(Worker *worker, const Iter *it, size_t first, size_t end, char *to);
void store_tile(Worker *worker, const Iter *it, size_t first, size_t end, const char *from);

/* Merge sorts each stretch of the `count` elements at `tile`, with as many at `spare` to work in. Returns the one
 * of the two that they all end in. */
char *sort_stretches(Worker *worker, Runs stretches, char *tile, char *spare, size_t count);

#endif
