/* A search across ranks: each searches its own part, and the lowest rank that finds something has the answer. */
#include "lib/mpi/collective.h"

static void find_across_ranks(Collective *call, rj_iter in, rj_functor predicate, size_t *index)
{
    size_t length = 0;
    size_t own = 0;
    if (LOCALLY(call, call->steps->measure(call->rj, &in, &length)))
        note_local(call, rj_find_if(call->rj, in, predicate, &own));
    const size_t *starts = gather_starts(call, length);
    const size_t *found = gather(call, &own, sizeof own);
    if (!found)
        return;

    /* A rank that finds nothing gives its length. For the last rank, that is the answer too. */
    size_t rank = 0;
    while (rank + 1 < call->ranks && starts[rank] + found[rank] == starts[rank + 1])
        rank++;
    store_size(call, starts[rank] + found[rank], index);
}

rj_status rj_mpi_find_if(rj_context *rj, MPI_Comm comm, rj_iter in, rj_functor predicate, size_t *index)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_find_if(rj, in, predicate, index));
    else
        find_across_ranks(&call, in, predicate, index);
    return collective_end(&call);
}
