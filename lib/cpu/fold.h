/* Folding and scanning the runs of a column by an operator. Operands keep their order, and never come from two runs
 * or from between them. How they are grouped depends on the runs and the operator alone. */
#ifndef CPU_FOLD_H
#define CPU_FOLD_H

#include "lib/cpu/runs.h"

typedef struct Operator {
    const Formula *formula;
    const Type *type;
    /* Loops that fold the type or each of its members. With none, the formula is evaluated on whole batches. */
    size_t loop_count;
    rj_fold loops[MAX_MEMBERS];
    const struct SerialFold *serial; /* What takes the evaluations' place for a few elements, or NULL. */
} Operator;

/* A step's own is made when it is planned, and is `team->op`. NULL with a fault. */
const Operator *operator_new(Call *call, const Formula *formula);
/* The same without `serial`, which would take memory. */
void operator_prepare(Operator *op, const Formula *formula);
/* Adds what the functions here take from a batch, beyond one evaluation: enough for one call of each. */
void operator_footprint(const Formula *formula, Footprint *footprint);

/* An accumulator that may not have a value yet. */
typedef struct {
    _Alignas(MAX_VALUE_BYTES) char value[MAX_VALUE_BYTES];
    bool held;
} Total;

static inline const char *total_value(const Total *total)
{
    return total->held ? total->value : NULL;
}

/* Makes `*total` itself combined with `*value`. It leaves the batch as it was. */
void accumulate(const Operator *op, Batch *batch, char *total, const char *value);

/* Makes it `value`, or empty for NULL. */
void total_set(Total *total, const Operator *op, const char *value);
/* Takes in one operand on the right. It leaves the batch as it was. */
void total_add(Total *total, const Operator *op, Batch *batch, const char *value);
/* The same with the total of `count` values, which takes from the batch. */
void total_add_all(Total *total, const Operator *op, Batch *batch, Column values, size_t count);

/* Makes it the total of the input from `first` to below `end`. It leaves the worker's batch as it was. */
void fold_input(Total *total, const Operator *op, Worker *worker, const Iter *in, size_t first, size_t end);

/* An array of each run's total. */
char *fold_runs(const Operator *op, Batch *batch, Column values, Runs runs);

/* The leftmost operand of the first run, and of each other. NULL for none, but an exclusive scan needs both, and
 * there are no `others` without a `first`. */
typedef struct {
    const char *first, *others;
    bool exclusive;
} Seeds;

/* The running totals, to the end of the last run. Between runs the column holds rubbish.
 * `room` is NULL, or an array in which they may be put. It may be where `values` are. */
Column scan_runs(const Operator *op, Batch *batch, Column values, Runs runs, Seeds seeds, char *room);

/* The init, in the batch, or NULL if it has none. */
const char *read_init(const Fold *fold, Batch *batch);

#endif
