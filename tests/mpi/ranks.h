/* The harness on several ranks. Every rank runs every test, and draws the same random numbers. So each has the
 * whole sequence, works out what one process would give, and compares its own part with that. */
#ifndef TESTS_MPI_RANKS_H
#define TESTS_MPI_RANKS_H

#include <ramjet/mpi.h>

#include "tests/harness/harness.h"

#define WORLD MPI_COMM_WORLD

extern size_t rank, ranks;
/* A context on the CPU, for the one process that does the whole job. */
extern rj_context *alone;

typedef struct {
    size_t first, length;
} Part;

/* Ways to divide a sequence. */
typedef enum { EVENLY, AT_RANDOM, WITH_EMPTY_PARTS, ALL_ON_FIRST, ALL_ON_LAST, DIVISION_COUNT } Division;
#define EACH_DIVISION(division) for (Division division = 0; division < DIVISION_COUNT; division++)
/* This rank's part of `n` elements. */
Part part_of(size_t n, Division division);

/* A copy in the context's memory of this rank's part of `whole`, and an iterator over such a copy. */
#define placed_part(whole, part) placed((whole) + (part).first, (part).length)
#define input_part(whole, part) input((whole) + (part).first, (part).length)

/* "rank 2: ", as a message has it. */
const char *blame(size_t culprit);

#endif
