/* Every algorithm, as one chain of calls for each family. */
#ifndef TESTS_HARNESS_FAMILIES_H
#define TESTS_HARNESS_FAMILIES_H

#include "tests/harness/harness.h"

enum { SEGMENTS = 10 };

typedef struct {
    size_t n;
    int32_t *items;   /* `n`, each from 0 to below `n`. */
    int32_t *sorted;  /* `n` that ascend, in runs. */
    int32_t *offsets; /* Of SEGMENTS segments that cover `n`. */
    int32_t *x, *y;   /* 2 * `n` each, for outputs. */
    size_t *counts;   /* Two. */
    bool *answer;
} Arrays;

/* Each gives true if a call has failed. It stops after the first few unless it is to make `all`. */
typedef bool Family(rj_context *context, const Arrays *arrays, bool all);

// clang-format off
#define FAMILIES(X) \
    X(transforms) X(rearrangements) X(reductions) X(counts) X(extrema) X(scans) X(finds) X(searches) X(selections) \
    X(sorts) X(merges) X(segmented_calls) X(histograms)
// clang-format on

#define DECLARE_FAMILY(name) Family call_##name;
FAMILIES(DECLARE_FAMILY)

#endif
