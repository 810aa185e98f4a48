/* The memory that the rows work in: gpu/platform.cu or cpu/platform.c. Data is made and checked where it lies, and
 * without Ramjet. A function that fails ends the program; one that returns has finished its work. */
#ifndef BENCHMARKS_PLATFORM_H
#define BENCHMARKS_PLATFORM_H

#include <stddef.h>
#include <stdint.h>

#include <ramjet/context.h>

#ifdef __CUDACC__
#define EVERYWHERE __host__ __device__
#else
#define EVERYWHERE
#endif

RJ_BEGIN_

typedef enum { AS_I32, AS_I64, AS_F32, AS_F64 } Format;

rj_backend platform_backend(void);
/* Prints a line that names the hardware and the peers' versions. */
void platform_describe(void);
/* The free bytes, or 0 if they cannot be known. */
size_t platform_free_memory(void);

void *platform_allocate(size_t bytes);
void platform_free(void *memory);
/* Either side may be host memory. */
void platform_copy(void *to, const void *from, size_t bytes);
void platform_set(void *to, uint8_t byte, size_t bytes);
/* The sum of scramble(words[i] + scramble(i)). */
uint64_t platform_checksum(const uint64_t *words, size_t n);

/* `n` random integers from `low` to `low + range - 1`, or of any value if `range` is 0. */
void platform_random(void *to, size_t n, Format format, int64_t low, uint64_t range);
/* `n` keys that count runs of `mean_length` from 0. Returns the number of runs. */
size_t platform_runs(int32_t *keys, size_t n, size_t mean_length);

static inline EVERYWHERE uint64_t scramble(uint64_t bits)
{
    bits = (bits + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    return bits ^ bits >> 32;
}

/* Each array gets numbers of its own. */
static inline uint64_t next_seed(void)
{
    static uint64_t calls;
    return scramble(calls++);
}

static inline EVERYWHERE void store_random(void *to, size_t i, Format format, int64_t low, uint64_t range,
                                           uint64_t seed)
{
    const uint64_t bits = scramble(seed + i);
    const int64_t value = (int64_t)(range ? (uint64_t)low + bits % range : bits);
    if (format == AS_I32)
        ((int32_t *)to)[i] = (int32_t)value;
    if (format == AS_I64)
        ((int64_t *)to)[i] = value;
    if (format == AS_F32)
        ((float *)to)[i] = (float)value;
    if (format == AS_F64)
        ((double *)to)[i] = (double)value;
}

static inline EVERYWHERE int32_t starts_run(size_t i, size_t mean_length)
{
    return i != 0 && scramble(~i) % mean_length == 0;
}

RJ_END_

#endif
