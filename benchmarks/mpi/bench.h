/* The benchmark of libramjet-mpi. One launch measures every row; rank 0 prints. */
#ifndef BENCHMARKS_MPI_BENCH_H
#define BENCHMARKS_MPI_BENCH_H

#include <ramjet/mpi.h>

extern size_t rank, ranks;
/* With -k, sizes are small, and no floor counts. */
extern bool only_checks;

/* Ends all ranks if a call has failed, or a result is wrong. */
void check(rj_context *rj, rj_status status);
void require(bool holds, const char *what);

/* The length to use for a row that names `n`. */
size_t scaled(size_t n);
/* `n` elements of the one random sequence, from `first` on. */
rj_iter random_keys(size_t first, size_t n);

enum { MOST_TIMES = 41 };

typedef struct {
    size_t count;
    double seconds[MOST_TIMES];
} Times;

/* Adds the time that a statement takes. */
#define TIME(times, ...) \
    do { \
        const double start = MPI_Wtime(); \
        __VA_ARGS__; \
        (times)->seconds[(times)->count++] = MPI_Wtime() - start; \
    } while (0)
double median(Times times);

/* Measures the terms of the cost model on this rank's GPU, and prints those and what they predict. */
void print_model(rj_context *rj);

#endif
