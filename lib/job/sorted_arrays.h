/* What a job tells of itself if it is nothing but one sort of arrays. The dispatcher can then do the same sort in
 * pieces, where the GPU has no room for the job: see lib/dispatch/pieces.c. */
#ifndef JOB_SORTED_ARRAYS_H
#define JOB_SORTED_ARRAYS_H

#include "lib/job/job.h"

/* One array of keys or of values. In a sort in place its two iterators are the same elements. */
typedef struct {
    const Type *type;
    const Iter *in;  /* NULL for the indices of an argsort. */
    const Iter *out; /* NULL for its keys. */
} SortedArray;

typedef struct SortedArrays {
    size_t length;
    const Type *keys, *values; /* Either may be a zip. `values` may be NULL. */
    size_t key_count, count;
    bool is_qsort;        /* The order is qsort_order of the last parameter. */
    SortedArray arrays[]; /* The members of the keys, depth first, and then those of the values. */
} SortedArrays;

/* An algorithm calls one of these after adding its steps, if its last parameter is the order. They note nothing
 * unless the iterators are arrays or zips of arrays, of a fixed length. `out` may be `keys`, and `values` NULL. */
void note_sorted_arrays(Call *call, const Iter *keys, const Iter *out, const Iter *values);
void note_argsorted_arrays(Call *call, const Iter *keys, const Iter *indices_out);
void note_qsorted_array(Call *call, const Iter *base);

#endif
