#include "benchmarks/platform.h"
#include "benchmarks/host_checksum.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

rj_backend platform_backend(void)
{
    return RJ_CPU;
}

void platform_describe(void)
{
    printf("The CPU, with %ld cores online. The plain loops and qsort use one.\n", sysconf(_SC_NPROCESSORS_ONLN));
}

/* Only differences matter. */
size_t platform_free_memory(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return PTRDIFF_MAX - heap.uordblks - heap.hblkhd;
}

void *platform_allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    perror("malloc");
    exit(EXIT_FAILURE);
}

void platform_free(void *memory)
{
    free(memory);
}

void platform_copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void platform_set(void *to, uint8_t byte, size_t bytes)
{
    const size_t piece = 1 << 21;
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += piece)
        memset((char *)to + at, byte, bytes - at < piece ? bytes - at : piece);
}

uint64_t platform_checksum(const uint64_t *words, size_t n)
{
    return host_checksum(words, n * sizeof(uint64_t));
}

void platform_random(void *to, size_t n, Format format, int64_t low, uint64_t range)
{
    const uint64_t seed = next_seed();
#pragma omp parallel for
    for (size_t i = 0; i < n; i++)
        store_random(to, i, format, low, range, seed);
}

size_t platform_runs(int32_t *keys, size_t n, size_t mean_length)
{
    int32_t key = 0;
    for (size_t i = 0; i < n; i++)
        keys[i] = key += starts_run(i, mean_length);
    return (size_t)key + 1;
}
