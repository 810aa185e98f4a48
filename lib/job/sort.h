/* The sorting primitive, and the ways round it for elements that are too large to move again and again. */
#ifndef JOB_SORT_H
#define JOB_SORT_H

#include "lib/job/job.h"

typedef struct {
    Iter *keys;
    Functor *before;
    Iter *segments; /* Optional: each is sorted by itself, and what lies between them stays. */
    Iter *values;   /* At most one of these two: each value moves with its key; */
    Iter *out;      /* or the keys are only read, and it is as if they were copied here and then sorted. */
} Sort;

/* Sorts stably. */
void add_sort(Call *call, Sort sort);

/* Whether `before` is an order of this type that is built from built-ins. A fault if it is no order of it. */
bool has_key(Call *call, const Functor *before, const Type *type);

/* Up to this size, moving an element in every pass costs less than fetching it for every comparison. */
enum { MAX_SORTED_BYTES = 64 };
/* From this length on, it is the passes over memory that take a sort's time, and not its launches. */
enum { LONG_SORT = 100000 };

/* `out[i]` is the index of the element of `in` that sorting would put at i. */
void add_argsort(Call *call, Iter *in, Functor *before, Iter *out);

/* The order that glibc's qsort makes of a three-way comparator. */
Functor *qsort_order(Call *call, Functor *compare);

#endif
