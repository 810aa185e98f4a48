/* The sorting primitive, and the ways round it for elements that are too large to move again and again. */
#ifndef JOB_SORT_H
#define JOB_SORT_H

#include "lib/job/job.h"

typedef struct {
    Iter *keys;
    Functor *before;
    Iter *values; /* Optional: each moves with its key. */
} Sort;

/* Sorts stably and in place.
 * PRIMITIVE_SORT: ROLE_IN reads what ROLE_OUT writes, and ROLE_SPARE reads what ROLE_SPARE_OUT writes, which is a
 * temporary of the same length. All have one type, of at most MAX_SORTED_BYTES. `test` is `before`. */
void add_sort(Call *call, Sort sort);

/* Up to this size, moving an element in every pass costs less than fetching it for every comparison. */
enum { MAX_SORTED_BYTES = 64 };

/* `out[i]` is the index of the element of `in` that sorting would put at i. */
void add_argsort(Call *call, Iter *in, Functor *before, Iter *out);

#endif
