/* Segments for the GPU's rows and the CPU's. */
#ifndef BENCHMARKS_SEGMENTS_H
#define BENCHMARKS_SEGMENTS_H

#include "benchmarks/row.h"

/* A row's `parameter` is the mean length of its segments, each from 0 to twice that, or one of these. */
enum {
    SKEWED = 0,  /* One segment holds half of the elements, and the rest have a mean length of 4. */
    DESERTED = 1 /* A mean length of 1,000, and in the middle an empty segment for every 16 elements. */
};

/* Sets `offsets`, which are int32, and `pieces`. */
void make_offsets(Work *work);
#define SEGMENTS() rj_offsets(rj_array((int32_t *)work->offsets, work->pieces + 1))

/* Of the floats in `in`, to `out`. */
void make_segmented_reduce(Work *work), make_segmented_scan(Work *work);
Run segmented_reduce, segmented_scan;

#endif
