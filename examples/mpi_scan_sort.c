/* A prefix sum and a sort of one sequence that is spread over MPI's ranks, a rank to a GPU.
 *
 *     mpiexec -n 3 mpi_scan_sort */
#include <inttypes.h>

#include <ramjet/mpi.h>

#include "example.h"

enum { LENGTH = 300007, SEED = 7 };

int main(int argc, char **argv)
{
    /* Ramjet's CPU backend has threads, which never call MPI. */
    int rank = 0;
    int ranks = 0;
    rj_context *rj = NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(NULL, rj_mpi_context_create(MPI_COMM_WORLD, RJ_AUTO, &rj));

    /* This rank's part. A random element depends on its index alone, so the whole is the same for any ranks. */
    const size_t first = (size_t)LENGTH * (size_t)rank / (size_t)ranks;
    const size_t n = (size_t)LENGTH * (size_t)(rank + 1) / (size_t)ranks - first;
    uint32_t *sizes = rj_new(rj, uint32_t, n);
    uint64_t *sums = rj_new(rj, uint64_t, n);
    check(rj, rj_copy(rj, rj_sliced(rj_random_bits(SEED), first, n), rj_array(sizes, n)));

    /* How many of the largest sizes make up half of the total? */
    uint64_t total = 0;
    size_t index = 0;
    check(rj, rj_mpi_sort(rj, MPI_COMM_WORLD, rj_array(sizes, n), rj_greater));
    check(rj, rj_mpi_inclusive_scan(rj, MPI_COMM_WORLD, rj_array(sizes, n), rj_array(sums, n), rj_plus));
    check(rj, rj_mpi_reduce(rj, MPI_COMM_WORLD, rj_array(sizes, n), rj_constant(0), rj_plus, rj_scalar(&total)));
    check(rj, rj_mpi_find_if(rj, MPI_COMM_WORLD, rj_array(sums, n), rj_bind(rj_greater, rj_constant(total / 2)),
                             &index));
    if (rank == 0)
        printf("The largest %zu of %d sizes make up half of %" PRIu64 ".\n", index + 1, LENGTH, total);

    rj_free(rj, sums);
    rj_free(rj, sizes);
    rj_context_destroy(rj);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
