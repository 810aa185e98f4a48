/* Host memory whose pages a test lays out itself. */
#ifndef TESTS_HARNESS_MAPPINGS_H
#define TESTS_HARNESS_MAPPINGS_H

#include "tests/harness/harness.h"

#include <sys/mman.h>

/* The page mirror copies blocks. */
enum { PAGE = 4096, BLOCK = 16 * PAGE };

/* For munmap. */
static inline char *map_zeros(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

#endif
