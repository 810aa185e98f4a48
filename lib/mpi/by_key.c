/* Scans and reductions by key across ranks. Only a part's first and last run can span ranks. So each rank finds
 * those two, and the ranks gather their partial results. The runs between them are the local algorithm's.
 *
 *     rank      0          1      2    3
 *     keys      a a b b b  b b b  -    b c c d
 *     pieces        tail   head        head  tail */
#include "lib/mpi/columns.h"
#include "lib/mpi/folds.h"

typedef struct {
    const size_t *starts;
    const Pieces *pieces; /* Of every rank. */
} Runs;

static size_t length_of_rank(const Runs *runs, size_t rank)
{
    return runs->starts[rank + 1] - runs->starts[rank];
}

/* Whether a run begins in that rank's part. */
static bool has_tail(const Runs *runs, size_t rank)
{
    return runs->pieces[rank].tail_begin < length_of_rank(runs, rank);
}

/* ---- Finding the pieces ---- */

/* Copies one key to host memory, which it returns, and leaves the part's Shape on it. */
static char *copy_key(Collective *call, FoldPart *part, size_t index)
{
    char *memory = collective_allocate(call, 1, columns_bytes(&part->key, 1));
    if (!memory || index >= part->length)
        return memory;
    place_columns(&part->key, memory, 1);
    note_local(call, rj_copy(call->rj, rj_sliced(*part->keys, index, 1), columns_range(&part->key, 0, 1)));
    return memory;
}

/* How many pairs of neighbours in a row belong together. */
static size_t count_same(Collective *call, const FoldPart *part, rj_iter previous, rj_iter current)
{
    size_t count = 0;
    return LOCALLY(call, rj_mismatch(call->rj, previous, current, *part->same, &count)) ? count : 0;
}

/* `last_keys` has the last key of every rank. */
static bool continues_a_run(Collective *call, FoldPart *part, const size_t *starts, char *last_keys)
{
    if (!starts[call->rank])
        return false;
    size_t previous = call->rank - 1;
    while (starts[previous] == starts[previous + 1])
        previous--;
    place_columns(&part->key, last_keys + previous * columns_bytes(&part->key, 1), 1);
    return count_same(call, part, columns_range(&part->key, 0, 1), rj_sliced(*part->keys, 0, 1)) != 0;
}

/* Each search ends at its first boundary, so short runs cost next to nothing. */
static Pieces find_pieces(Collective *call, const FoldPart *part, bool continues)
{
    const size_t pairs = part->length - 1;
    const rj_iter previous = rj_sliced(*part->keys, 0, pairs);
    const rj_iter current = rj_sliced(*part->keys, 1, pairs);
    const size_t head_end = continues ? 1 + count_same(call, part, previous, current) : 0;
    if (head_end == part->length)
        return (Pieces){head_end, head_end};
    return (Pieces){head_end, pairs - count_same(call, part, rj_reversed(previous), rj_reversed(current))};
}

/* It agrees. */
static bool find_runs(Collective *call, FoldPart *part, Runs *runs)
{
    inspect_fold(call, part);
    runs->starts = gather_starts(call, part->length);
    if (!runs->starts)
        return false;
    char *last_keys = gather(call, copy_key(call, part, part->length - 1), columns_bytes(&part->key, 1));
    if (!last_keys)
        return false;

    Pieces own = {0, 0};
    if (part->length)
        own = find_pieces(call, part, continues_a_run(call, part, runs->starts, last_keys));
    runs->pieces = gather(call, &own, sizeof own);
    return runs->pieces;
}

/* ---- The scan ---- */

static void scan_by_key(Collective *call, FoldPart *part)
{
    Runs runs;
    if (!find_runs(call, part, &runs))
        return;

    /* Each rank passes on its last run, which may be all of its head. */
    const Pieces own = runs.pieces[call->rank];
    char *partials = gather_partials(call, part, has_tail(&runs, call->rank) ? own.tail_begin : 0, part->length);
    if (!partials || !part->length)
        return;

    /* A head goes on from the nearest tail before it, through all the heads between. */
    size_t first = call->rank;
    if (own.head_end) {
        first--;
        while (!has_tail(&runs, first))
            first--;
    }
    const Partials earlier = select_partials(part, partials, runs.starts, first, call->rank);
    note_local(call, call->steps->write_scan(call->rj, part, earlier, own));
}

rj_status rj_mpi_inclusive_scan_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values, rj_iter out,
                                       rj_functor same, rj_functor op)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_inclusive_scan_by_key(rj, keys, values, out, same, op));
    else
        scan_by_key(&call, &(FoldPart){FOLD_SCAN_BY_KEY, &keys, &values, .out = &out, .same = &same, .op = &op});
    return collective_end(&call);
}

/* ---- The reduction ---- */

/* The rank after the last one whose head goes on with this rank's tail. */
static size_t end_of_run(const Collective *call, const Runs *runs)
{
    size_t end = call->rank + 1;
    while (end < call->ranks && !has_tail(runs, end))
        end++;
    return end < call->ranks && runs->pieces[end].head_end ? end + 1 : end;
}

/* Of a part that has a tail. Gives the number of runs, also if an output is too short for them. */
static size_t write_totals(Collective *call, FoldPart *part, const Runs *runs, char *heads)
{
    /* The tail is read first, since the outputs may be the inputs. Its partial result takes the head's place. */
    const Pieces own = runs->pieces[call->rank];
    fold_range(call, part, own.tail_begin, part->length, heads + call->rank * part->partial_bytes);
    copy_key(call, part, own.tail_begin);

    size_t count = 0;
    if (own.head_end < own.tail_begin && !call->fault.status)
        note_local(call, call->steps->write_runs(call->rj, part, own, &count));
    if (!call->fault.status) {
        const rj_iter key = columns_range(&part->key, 0, 1);
        const Partials partials = select_partials(part, heads, runs->starts, call->rank, end_of_run(call, runs));
        note_local(call, call->steps->write_total(call->rj, part, partials, count, &key));
    }
    return count + 1;
}

static void reduce_by_key(Collective *call, FoldPart *part, size_t *count)
{
    Runs runs;
    char *heads =
        find_runs(call, part, &runs) ? gather_partials(call, part, 0, runs.pieces[call->rank].head_end) : NULL;
    if (heads)
        store_size(call, has_tail(&runs, call->rank) ? write_totals(call, part, &runs, heads) : 0, count);
}

rj_status rj_mpi_reduce_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values, rj_iter keys_out,
                               rj_iter values_out, rj_functor same, rj_functor op, size_t *count)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_reduce_by_key(rj, keys, values, keys_out, values_out, same, op, count));
    else
        reduce_by_key(
            &call,
            &(FoldPart){FOLD_REDUCE_BY_KEY, &keys, &values, &keys_out, &values_out, .same = &same, .op = &op},
            count);
    return collective_end(&call);
}
