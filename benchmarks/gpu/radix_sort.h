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
    KEYS_ZIPF,       /* From 1 to n, each about as likely as its reciprocal. */
    KEYS_CLUSTERED,  /* Bell curves round 1,000 random centres, each a millionth of the type's range wide. */
    KEYS_TWIN_BYTES, /* The top two bytes are equal. */
    KEYS_REPEATED,   /* Random, and each comes about 40 times. */
    KEYS_RISING,     /* The bits of floats that ascend. */
    KEYS_FALLING,    /* The same, descending. */
    /* Of 8 bytes. */
    KEYS_TIMESTAMPS, /* Nanoseconds since 1970, within one day. */
    KEYS_BAND,       /* Ids, among 4 n that follow a large number. */
    KEYS_LOG_NORMAL, /* The bits of doubles. */
} Keys;

/* Of 8 bytes each, or fewer. */
void fill_keys(void *keys, size_t n, size_t size, Keys kind);
/* Of keys that are not negative. */
void sort_for_setup(int32_t *keys, size_t n);

RJ_END_

#endif
