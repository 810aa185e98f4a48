/* A sort across ranks. Each rank sorts its part; the ranks find where to cut those (splitters.c); one all-to-all
 * sends each element to its rank (exchange.c); and each rank merges the runs that it received, in the order of the
 * ranks.
 *
 * No failure loses an element. Until all ranks have agreed that the exchange went well, each has its own elements
 * in the user's iterators. From then on, each ends by writing there what it received, in order or not. */
#include "lib/mpi/columns.h"
#include "lib/mpi/exchange.h"
#include "lib/mpi/splitters.h"

enum {
    /* Merging more runs than these takes longer than a radix sort. The CPU is quickest on plain keys alone. */
    MOST_RUNS_ON_GPU = 16,
    MOST_PLAIN_RUNS_ON_CPU = 64,
    MOST_OTHER_RUNS_ON_CPU = 4,
    /* Runs of less than this on average take less time to sort again than the merges take to start. */
    SHORTEST_MERGED_RUN = 2048,
};

/* Room for the whole part. A sort without values has an empty Shape for them. */
typedef struct {
    Shape keys, values;
    bool is_users; /* These are the user's own arrays. */
    Block block;
} Buffer;

typedef struct {
    Collective *call;
    const SortPart *part;
    Buffer outbox, inbox;
} Sorting;

/* ---- Buffers, and local calls on them ---- */

static void allocate(Sorting *sorting, Buffer *buffer)
{
    const SortPart *part = sorting->part;
    Collective *call = sorting->call;
    const size_t bytes =
        saturating_add(columns_bytes(&part->key, part->length), columns_bytes(&part->value, part->length));
    buffer->block = (Block){part->on_device ? BLOCK_ON_DEVICE : BLOCK_ON_HOST, .bytes = bytes};
    if (LOCALLY(call, call->steps->take_block(call->rj, &buffer->block)))
        place_columns(&buffer->values, place_columns(&buffer->keys, buffer->block.at, part->length), part->length);
}

static void release(Sorting *sorting, Buffer *buffer)
{
    if (buffer->block.at)
        sorting->call->steps->give_block(sorting->call->rj, &buffer->block);
}

static rj_status read_part(const Sorting *sorting, const Buffer *to)
{
    const SortPart *part = sorting->part;
    rj_context *rj = sorting->call->rj;
    const rj_status status = rj_copy(rj, *part->keys, columns_range(&to->keys, 0, part->length));
    return status || !part->values ? status
                                   : rj_copy(rj, *part->values, columns_range(&to->values, 0, part->length));
}

static rj_status write_part(const Sorting *sorting, const Buffer *from)
{
    const SortPart *part = sorting->part;
    rj_context *rj = sorting->call->rj;
    const rj_status status = rj_copy(rj, columns_range(&from->keys, 0, part->length), *part->keys);
    return status || !part->values ? status
                                   : rj_copy(rj, columns_range(&from->values, 0, part->length), *part->values);
}

static rj_status sort_buffer(const Sorting *sorting, const Buffer *buffer)
{
    const SortPart *part = sorting->part;
    rj_context *rj = sorting->call->rj;
    const rj_iter keys = columns_range(&buffer->keys, 0, part->length);
    if (!part->values)
        return rj_sort(rj, keys, *part->before);
    return rj_sort_by_key(rj, keys, columns_range(&buffer->values, 0, part->length), *part->before);
}

/* The runs from `begin` to `middle`, and from there to `end`. */
static rj_status merge_pair(const Sorting *sorting, const Buffer *from, const Buffer *to, size_t begin,
                            size_t middle, size_t end)
{
    rj_context *rj = sorting->call->rj;
    const rj_iter a = columns_range(&from->keys, begin, middle - begin);
    const rj_iter b = columns_range(&from->keys, middle, end - middle);
    const rj_iter out = columns_range(&to->keys, begin, end - begin);
    if (!sorting->part->values)
        return rj_merge(rj, a, b, out, *sorting->part->before);
    return rj_merge_by_key(rj, a, b, columns_range(&from->values, begin, middle - begin),
                           columns_range(&from->values, middle, end - middle), out,
                           columns_range(&to->values, begin, end - begin), *sorting->part->before);
}

/* ---- Before the exchange ---- */

/* Dense arrays are their own outbox. Any other iterator is read into one. It is also written back at once, so that
 * whatever could go wrong with the final write does so while nothing has moved. */
static void sort_own_part(Sorting *sorting)
{
    Collective *call = sorting->call;
    if (!sorting->outbox.is_users) {
        allocate(sorting, &sorting->outbox);
        if (LOCALLY(call, read_part(sorting, &sorting->outbox)))
            note_local(call, write_part(sorting, &sorting->outbox));
    }
    if (!call->fault.status)
        note_local(call, sort_buffer(sorting, &sorting->outbox));
}

static size_t widest_column(const SortPart *part)
{
    size_t widest = 0;
    EACH_COLUMN(column, &part->key)
        widest = larger(widest, column->type.size);
    EACH_COLUMN(column, &part->value)
        widest = larger(widest, column->type.size);
    return widest;
}

/* ---- After the exchange ---- */

/* Drops the places of empty runs, and gives the number of the others. */
static size_t drop_empty_runs(size_t *places, size_t count)
{
    size_t runs = 0;
    for (size_t k = 1; k <= count; k++)
        if (places[k] > places[runs])
            places[++runs] = places[k];
    return runs;
}

/* Pairwise, to and fro between the buffers. Gives the one that has every element, also after a failure. */
static const Buffer *merge_runs(Sorting *sorting, const size_t *places, size_t runs)
{
    const Buffer *from = &sorting->inbox;
    const Buffer *to = &sorting->outbox;
    for (size_t width = 1; width < runs; width *= 2) {
        for (size_t k = 0; k < runs; k += 2 * width) {
            const size_t middle = places[smaller(k + width, runs)];
            const size_t end = places[smaller(k + 2 * width, runs)];
            if (!note_local(sorting->call, merge_pair(sorting, from, to, places[k], middle, end)))
                return from;
        }
        const Buffer *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

/* With a comparator that is no strict weak ordering, a merge could lose elements, and a sort cannot. */
static bool suits_merging(const SortPart *part, size_t runs)
{
    const size_t most_on_cpu =
        part->has_plain_order && !part->values ? MOST_PLAIN_RUNS_ON_CPU : MOST_OTHER_RUNS_ON_CPU;
    const size_t most = part->on_device ? MOST_RUNS_ON_GPU : most_on_cpu;
    return part->has_key && runs <= most && part->length >= runs * SHORTEST_MERGED_RUN;
}

static void order_received(Sorting *sorting, size_t *places)
{
    Collective *call = sorting->call;
    const SortPart *part = sorting->part;
    const size_t runs = drop_empty_runs(places, call->ranks);

    const Buffer *result = &sorting->inbox;
    if (suits_merging(part, runs))
        result = merge_runs(sorting, places, runs);
    else if (runs > 1)
        note_local(call, sort_buffer(sorting, result));

    /* This rank now has the only copy of these elements, so a write that fails is tried once more. */
    if (!result->is_users && !note_local(call, write_part(sorting, result)))
        note_local(call, write_part(sorting, result));
}

/* ---- The whole ---- */

static void sort_across_ranks(Collective *call, SortPart *part)
{
    if (LOCALLY(call, call->steps->inspect_sort(call->rj, part)))
        call->signature = part->signature;
    const size_t *starts = gather_starts(call, part->length);
    if (!starts)
        return;

    Sorting sorting = {call, part, .outbox = {part->key, part->value, .is_users = part->is_dense},
                       .inbox = {part->key, part->value, .is_users = false}};
    allocate(&sorting, &sorting.inbox);
    sort_own_part(&sorting);

    Exchange exchange = {.on_device = part->on_device};
    exchange.sent = agree(call) ? cut_parts(call, &sorting.outbox.keys, starts, *part->before) : NULL;
    if (exchange.sent && exchange_begin(call, &exchange, widest_column(part))) {
        exchange_columns(call, &exchange, &sorting.outbox.keys, &sorting.inbox.keys);
        exchange_columns(call, &exchange, &sorting.outbox.values, &sorting.inbox.values);
    }
    exchange_end(call, &exchange);

    if (agree(call))
        order_received(&sorting, exchange.received);
    release(&sorting, &sorting.inbox);
    release(&sorting, &sorting.outbox);
}

rj_status rj_mpi_sort(rj_context *rj, MPI_Comm comm, rj_iter it, rj_functor before)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_sort(rj, it, before));
    else
        sort_across_ranks(&call, &(SortPart){.keys = &it, .before = &before});
    return collective_end(&call);
}

rj_status rj_mpi_sort_by_key(rj_context *rj, MPI_Comm comm, rj_iter keys, rj_iter values, rj_functor before)
{
    Collective call;
    collective_begin(&call, rj, comm, __func__);
    if (is_alone(&call))
        note_local(&call, rj_sort_by_key(rj, keys, values, before));
    else
        sort_across_ranks(&call, &(SortPart){.keys = &keys, .values = &values, .before = &before});
    return collective_end(&call);
}
