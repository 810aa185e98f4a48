/* Merges of dense arrays of numbers by rj_less or rj_greater, which need no formula to be evaluated. */
#ifndef CPU_MERGE_NUMBERS_H
#define CPU_MERGE_NUMBERS_H

#include "lib/job/job.h"

/* Marks a source in the second input. */
#define IN_SECOND ((size_t)1 << 63)

bool merges_numbers(const MergeStep *merge);
/* Writes `count` keys of the result, from `first` on. Unless `sources` is NULL, it lists where each came from. */
void merge_numbers(const MergeStep *merge, char *const *bases, size_t first, size_t count, size_t *sources);

#endif
