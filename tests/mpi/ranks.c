#include "tests/mpi/ranks.h"

#include <stdio.h>
#include <stdlib.h>

size_t rank, ranks;
rj_context *alone;

static void end_ranks(void)
{
    rj_context_destroy(alone);
    MPI_Finalize();
}

/* A rank whose assertion fails aborts, which ends the others. Only rank 0 lists the tests. */
__attribute__((constructor)) static void start_ranks(void)
{
    int own = 0;
    int count = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(WORLD, &own);
    MPI_Comm_size(WORLD, &count);
    rank = (size_t)own;
    ranks = (size_t)count;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if ((rank && !freopen("/dev/null", "w", stdout)) || rj_context_create(RJ_CPU, 0, &alone) || atexit(end_ranks))
        abort();
}

static size_t weight_of(size_t of_rank, Division division)
{
    switch (division) {
    case AT_RANDOM:
        return 1 + random_below(100);
    case WITH_EMPTY_PARTS:
        return of_rank % 3 == 1 || (of_rank == 0 && ranks > 3) ? 0 : 1 + random_below(3);
    case ALL_ON_FIRST:
        return of_rank == 0;
    case ALL_ON_LAST:
        return of_rank == ranks - 1;
    default:
        return 1;
    }
}

Part part_of(size_t n, Division division)
{
    size_t before = 0;
    size_t own = 0;
    size_t all = 0;
    for (size_t k = 0; k < ranks; k++) {
        const size_t weight = weight_of(k, division);
        before += k < rank ? weight : 0;
        own += k == rank ? weight : 0;
        all += weight;
    }
    if (!all)
        abort();
    const size_t first = n * before / all;
    return (Part){first, n * (before + own) / all - first};
}

const char *blame(size_t culprit)
{
    char *text = host_bytes(32);
    snprintf(text, 32, "rank %zu: ", culprit);
    return text;
}
