/* A set of the bytes of an element, such as those that a function reads. It may hold more than was added. */
#ifndef CORE_BYTE_SET_H
#define CORE_BYTE_SET_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_BYTE_RUNS = 6, BYTE_RUN_UNIT = 4 };

typedef struct {
    uint32_t begin, end;
} ByteRun;

/* The runs are whole units, in no order, and do not touch. Zeros are the empty set. */
typedef struct {
    size_t count;
    ByteRun runs[MAX_BYTE_RUNS];
} ByteSet;

/* An end that lies past every element. */
#define LAST_BYTE ((uint32_t)1 << 30)
#define ALL_BYTES ((ByteSet){1, {{0, LAST_BYTE}}})

void byte_set_add(ByteSet *set, uint64_t begin, uint64_t end);

#endif
