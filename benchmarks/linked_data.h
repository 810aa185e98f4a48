/* Arrays in host memory whose qsort comparator reads beyond the elements, for the CPU's rows and the GPU's. */
#ifndef BENCHMARKS_LINKED_DATA_H
#define BENCHMARKS_LINKED_DATA_H

#include <stddef.h>

typedef enum {
    LINKED_WORDS,   /* Pointers to words of 3 to 12 letters, by strcmp. */
    LINKED_PATHS,   /* Pointers to paths of about 70 bytes, of which all share the first 48, by strcmp. */
    LINKED_STRUCTS, /* Pointers to structs of 48 bytes, by two of their fields. */
    LINKED_INDICES, /* int32 indices into a global array of floats, by those. */
} LinkedKind;

typedef struct {
    const void *elements; /* Unsorted, in the order of allocation. Sort a copy. */
    size_t count, size;
    int (*compare)(const void *a, const void *b);
} LinkedData;

/* With a `heap_bytes` of 0 each object is malloc'ed. Otherwise the objects lie evenly over a mapping of that size,
 * and `elements` is NULL if there is no room for it. The data is the same on every run. */
LinkedData linked_data_make(LinkedKind kind, size_t count, size_t heap_bytes);
/* Only one set exists at a time. */
void linked_data_free(void);

#endif
