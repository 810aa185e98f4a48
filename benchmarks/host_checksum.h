#ifndef BENCHMARKS_HOST_CHECKSUM_H
#define BENCHMARKS_HOST_CHECKSUM_H

#include "benchmarks/platform.h"

/* What platform_checksum gives, for host memory whose size is a multiple of 8 bytes. */
static inline uint64_t host_checksum(const void *memory, size_t bytes)
{
    const uint64_t *words = memory;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        sum += scramble(words[i] + scramble(i));
    return sum;
}

#endif
