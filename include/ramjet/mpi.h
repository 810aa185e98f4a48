/** @file
 * Distributed algorithms: one sequence across MPI's ranks. Link `ramjet-mpi`. ramjet.h does not include this
 * header.
 *
 * Each call is collective: every rank of `comm` makes it, with its own part of the sequence. The result is what the
 * namesake would give on the parts laid end to end in the order of the ranks. Parts may be uneven or empty. All
 * ranks must pass the same types, functors and `init`, and what a functor reads elsewhere must be alike on all.
 * Their memory and their backends may differ.
 *
 * A call returns when its work is done, also on an async context. An error on one rank is returned on all, with a
 * message that names that rank. The calls use a duplicate of `comm`, so their messages never meet the program's. */
#ifndef RAMJET_MPI_H
#define RAMJET_MPI_H

#include <mpi.h>

#include "ramjet.h"

RJ_BEGIN_

/** Makes a context on this rank's share of its machine. The machine's ranks take its GPUs in turn, and ranks that
 * may run on the same cores divide those, unless `OMP_NUM_THREADS` is set. If it fails on any rank, `*context` is
 * NULL on all, and `rj_error_message(NULL)` says why. End it with rj_context_destroy(). */
RJ_CHECKED rj_status rj_mpi_context_create(MPI_Comm comm, rj_backend backend, rj_context **context);

/** rj_reduce() of all ranks' elements. `init` is used once, and every rank receives the result. With rj_exact_plus,
 * its bits do not depend on how the sequence is divided.
 * @code
 * rj_mpi_reduce(rj, MPI_COMM_WORLD, rj_array(x, n), rj_constant(0), rj_plus, rj_scalar(&sum));
 * @endcode */
RJ_CHECKED rj_status rj_mpi_reduce(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter init, rj_functor op,
                                   rj_iter result);

/** rj_find_if() in all ranks' elements. Every rank receives the index, which counts from rank 0's first element. If
 * nothing is found, that is the length of the whole sequence. */
RJ_CHECKED rj_status rj_mpi_find_if(rj_context *rj, MPI_Comm comm, rj_iter in, rj_functor predicate, size_t *index);

/** rj_inclusive_scan() across the ranks. Each receives the prefix sums of its own elements. */
RJ_CHECKED rj_status rj_mpi_inclusive_scan(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter out, rj_functor op);

/** rj_exclusive_scan() across the ranks. `init` stands before the first element of the whole sequence. */
RJ_CHECKED rj_status rj_mpi_exclusive_scan(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter out, rj_iter init,
                                           rj_functor op);

/** rj_inclusive_scan_by_key() across the ranks. A run of keys may span any number of them. */
RJ_CHECKED rj_status rj_mpi_inclusive_scan_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values,
                                                  rj_iter out, rj_functor same, rj_functor op);

/** rj_reduce_by_key() across the ranks. A run's key and total go to the rank where the run begins, and `count`
 * receives the number of runs that begin on this rank. If an output is too short for those, the call gives
 * RJ_ERROR_LENGTH and still sets `count` on every rank. */
RJ_CHECKED rj_status rj_mpi_reduce_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values,
                                          rj_iter keys_out, rj_iter values_out, rj_functor same, rj_functor op,
                                          size_t *count);

/** rj_sort() of all ranks' elements, which is stable. Each rank ends with as many elements as it had, and no
 * element is sent twice. Elements travel as bytes, so a pointer in one means nothing on another rank. After a
 * failure every element is still on some rank. */
RJ_CHECKED rj_status rj_mpi_sort(rj_context *rj, MPI_Comm comm, rj_iter it, rj_functor before);

/** rj_mpi_sort() of `keys`, which moves each of `values` with its key. */
RJ_CHECKED rj_status rj_mpi_sort_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values,
                                        rj_functor before);

RJ_END_

#endif
