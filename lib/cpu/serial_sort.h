/* A stable sort by a qsort comparator on the calling thread alone. It needs no job, no context and no memory. */
#ifndef CPU_SERIAL_SORT_H
#define CPU_SERIAL_SORT_H

#include <stddef.h>

/* One of the two functions is NULL. */
typedef struct {
    int (*compare)(const void *a, const void *b);
    int (*compare_with_state)(const void *a, const void *b, void *state);
    void *state;
} QsortComparator;

/* The comparator is given only elements of the array, with the one that came earlier first. */
void serial_sort(void *base, size_t count, size_t size, const QsortComparator *comparator);

#endif
