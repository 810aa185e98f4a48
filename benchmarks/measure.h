/* Times a row, checks its results, and weighs its scratch memory. */
#ifndef BENCHMARKS_MEASURE_H
#define BENCHMARKS_MEASURE_H

#include "benchmarks/row.h"

enum { MOST_RUNS = 9 };

typedef struct {
    const char *failure; /* Why the figures mean nothing, or NULL. */
    bool skipped;
    rj_route route;
    size_t traffic, peer_count;
    double seconds[1 + MOST_PEERS]; /* Ramjet's, then each peer's. */
    double scratch;                 /* As a share of the input's bytes; negative if it was not weighed. */
} Measurement;

/* Each time is the median of `runs` runs, and each run the median of many warm calls. With no runs, the results
 * are only checked. */
Measurement measure(const Row *row, rj_context *rj, size_t runs);

#endif
