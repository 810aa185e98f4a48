/* Sorting just some places of an array, stably, by a comparator that is evaluated on whole batches. */
#ifndef CPU_QUICKSELECT_H
#define CPU_QUICKSELECT_H

#include "lib/cpu/team.h"

/* `spare` has room for as many elements as `items`. */
typedef struct {
    char *items, *spare;
    size_t count;
} Pile;

/* Adds what the functions here take from a batch, beyond one evaluation. */
void quickselect_footprint(const Formula *before, Footprint *footprint);

/* Gives the places from `begin` to below `end` the elements that a stable sort would put there. It leaves the
 * worker's batch as it was. */
void quickselect(const Formula *before, Worker *worker, Pile pile, size_t begin, size_t end);

/* `before(a[i], b[i])`, in the batch. */
const bool *compare_columns(const Formula *before, Batch *batch, Column a, Column b, size_t count);

#endif
