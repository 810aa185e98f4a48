/* Reductions and scans across ranks, as reduce-then-scan. Each rank folds its part into one partial result, and all
 * ranks gather those. A reduction then folds them all, and a scan starts from those of the earlier ranks. They stay
 * in the ranks' order, so the operator need not commute. A scan reads its input twice. */
#include "lib/mpi/folds.h"

#include <string.h>

bool inspect_fold(Collective *call, FoldPart *part)
{
    if (!LOCALLY(call, call->steps->inspect_fold(call->rj, part)))
        return false;
    call->signature = part->signature;
    return true;
}

void fold_range(Collective *call, const FoldPart *part, size_t begin, size_t end, void *partial)
{
    if (begin < end && !call->fault.status)
        note_local(call, call->steps->fold_range(call->rj, part, begin, end, partial));
}

char *gather_partials(Collective *call, const FoldPart *part, size_t begin, size_t end)
{
    void *own = collective_allocate(call, 1, part->partial_bytes);
    fold_range(call, part, begin, end, own);
    return gather(call, own, part->partial_bytes);
}

Partials select_partials(const FoldPart *part, char *partials, const size_t *starts, size_t first, size_t end)
{
    const size_t size = part->partial_bytes;
    size_t count = 0;
    for (size_t rank = first; rank < end; rank++)
        if (starts[rank] < starts[rank + 1])
            memmove(partials + count++ * size, partials + rank * size, size);
    return (Partials){partials, count};
}

static void reduce_across_ranks(Collective *call, FoldPart *part)
{
    inspect_fold(call, part);
    const size_t *starts = gather_starts(call, part->length);
    char *partials = gather_partials(call, part, 0, part->length);
    if (!partials)
        return;

    /* If all parts are empty, this rank's own gives the result. */
    const Partials all = select_partials(part, partials, starts, 0, call->ranks);
    note_local(call, all.count ? call->steps->write_total(call->rj, part, all, 0, NULL)
                               : rj_reduce(call->rj, *part->values, *part->init, *part->op, *part->out));
}

static void scan_across_ranks(Collective *call, FoldPart *part)
{
    /* No rank needs the last one's partial result. */
    inspect_fold(call, part);
    const size_t *starts = gather_starts(call, part->length);
    char *partials = gather_partials(call, part, 0, call->rank + 1 < call->ranks ? part->length : 0);
    if (!partials || !part->length)
        return;

    const Partials earlier = select_partials(part, partials, starts, 0, call->rank);
    note_local(call, call->steps->write_scan(call->rj, part, earlier, (Pieces){part->length, part->length}));
}

rj_status rj_mpi_reduce(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter init, rj_functor op, rj_iter result)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_reduce(rj, in, init, op, result));
    else
        reduce_across_ranks(&call,
                            &(FoldPart){FOLD_REDUCE, .values = &in, .out = &result, .init = &init, .op = &op});
    return collective_end(&call);
}

rj_status rj_mpi_inclusive_scan(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter out, rj_functor op)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_inclusive_scan(rj, in, out, op));
    else
        scan_across_ranks(&call, &(FoldPart){FOLD_INCLUSIVE_SCAN, .values = &in, .out = &out, .op = &op});
    return collective_end(&call);
}

rj_status rj_mpi_exclusive_scan(rj_context *rj, MPI_Comm comm, rj_iter in, rj_iter out, rj_iter init, rj_functor op)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_exclusive_scan(rj, in, out, init, op));
    else
        scan_across_ranks(&call,
                          &(FoldPart){FOLD_EXCLUSIVE_SCAN, .values = &in, .out = &out, .init = &init, .op = &op});
    return collective_end(&call);
}
