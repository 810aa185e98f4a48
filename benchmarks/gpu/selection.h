/* What selection.c and its peers agree on. */
#ifndef BENCHMARKS_GPU_SELECTION_H
#define BENCHMARKS_GPU_SELECTION_H

/* How many of each row are kept, and the bytes of a row's `spare`, which hold any peer's candidates or counts. */
enum { TOP_OF_ROW = 32, SPARE_BYTES = 4 << 20 };

#endif
