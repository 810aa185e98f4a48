/* The keys that the radix sort's rows are given. A row's `parameter` is one of these. */
#ifndef BENCHMARKS_GPU_RADIX_SORT_H
#define BENCHMARKS_GPU_RADIX_SORT_H

#include "benchmarks/work.h"

RJ_BEGIN_

typedef enum {
    KEYS_UNIFORM,
    KEYS_BELOW_2_16,
    KEYS_NORMAL, /* The bits of floats. */
    KEYS_SORTED,
    KEYS_REVERSED,
    KEYS_EQUAL,
    KEYS_ZIPF, /* From 1 to n, each about as likely as its reciprocal. */
} Keys;

void fill_keys(uint32_t *keys, size_t n, Keys kind);

RJ_END_

#endif
