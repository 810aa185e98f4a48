/* The functions of the table in steps.h, and what they share. */
#ifndef PARTIAL_PARTIAL_H
#define PARTIAL_PARTIAL_H

#include "lib/dispatch/dispatch.h"
#include "lib/partial/steps.h"

rj_status partial_inspect_fold(rj_context *rj, FoldPart *part);
rj_status partial_inspect_sort(rj_context *rj, SortPart *part);
rj_status partial_measure(rj_context *rj, const rj_iter *in, size_t *length);

rj_status partial_fold_range(rj_context *rj, const FoldPart *part, size_t begin, size_t end, void *partial);
rj_status partial_write_total(rj_context *rj, const FoldPart *part, Partials partials, size_t place,
                              const rj_iter *key);
rj_status partial_write_scan(rj_context *rj, const FoldPart *part, Partials earlier, Pieces pieces);
rj_status partial_write_runs(rj_context *rj, const FoldPart *part, Pieces pieces, size_t *count);

rj_status partial_take_block(rj_context *rj, Block *block);
void partial_give_block(rj_context *rj, Block *block);

/* ---- Opening a fold's arguments ---- */

enum { MOST_FOLD_PARAMETERS = 14 };

/* A step of a fold while it is described. Arguments that the call lacks stay NULL. */
typedef struct {
    Iter *keys, *values, *keys_out, *out, *init;
    Functor *same, *op;

    uint64_t kind;
    uint64_t number; /* Receives each number, which nothing reads from here. */
    size_t count;
    Parameter parameters[MOST_FOLD_PARAMETERS];
    Invocation invocation;
} FoldStep;

/* Lists the user's arguments, under the names that the namesake has for them. */
void list_arguments(FoldStep *step, const FoldPart *part);
/* Lists one more, after those. `opened` is NULL for a number, which only goes into the job's key. */
void list_parameter(FoldStep *step, const char *name, ParameterKind kind, const void *given, void *opened);
/* Fits the operator as the namesake would, and gives the output that takes its accumulator. */
Iter *fit_part(Call *call, const FoldStep *step, Fold *fold);
/* How many rj_exact_sums a partial result of such values has. */
size_t count_exact_sums(const Type *values);

#endif
