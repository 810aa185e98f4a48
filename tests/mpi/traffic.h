/* What this rank has handed to MPI's collectives, seen through MPI's profiling interface. The benchmark uses it
 * too. */
#ifndef TESTS_MPI_TRAFFIC_H
#define TESTS_MPI_TRAFFIC_H

#include <ramjet/mpi.h>

typedef struct {
    size_t element_bytes; /* In all-to-alls of columns, */
    double element_seconds;
    const void *last_outbox;
    size_t other_bytes; /* and in all else. */
    size_t collectives;
} Traffic;

extern Traffic traffic;
/* If set, this context moves the columns to and from the host, so that any MPI acts as a CUDA-aware one. */
extern rj_context *cuda_aware_mover;

#endif
