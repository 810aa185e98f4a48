/* Folding a few elements one at a time, by an operator that has no loop of its own. An evaluation of its formula
 * costs hundreds of instructions however short the batch is. So the formula is compiled, when its step is planned,
 * to a list of calls and moves between fixed places. */
#ifndef CPU_SERIAL_FOLD_H
#define CPU_SERIAL_FOLD_H

#include "iterators/iterator.h"

typedef struct SerialFold SerialFold;

/* NULL with a fault, or if the operator reads anything but its two operands. */
const SerialFold *serial_fold_new(Call *call, const Formula *op);

/* As an rj_fold, whose `out` may be NULL or `in`. It needs the batch's room for one evaluation of one element, and
 * leaves the batch as it was. */
void serial_fold(const SerialFold *fold, Batch *batch, size_t count, const char *in, char *out, char *total);

#endif
