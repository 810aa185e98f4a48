/* One MPI_Alltoallw for each column. Its counts and displacements are ints, so each message is one item of a
 * datatype that holds both in 64 bits. What stays on its rank is copied there, and MPI never sees it. Device memory
 * goes straight to an MPI that is CUDA-aware, and otherwise by way of pinned memory. */
#include "lib/mpi/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "lib/mpi/columns.h"

/* A message is so many chunks and a remainder, which allows 2^47 bytes. */
enum { CHUNK_BYTES = 1 << 16 };

/* Open MPI and MPICH 4 have this. Weak, it is NULL in any other. */
// NOLINTNEXTLINE(readability-redundant-declaration)
__attribute__((weak, visibility("default"))) int MPIX_Query_cuda_support(void);

static bool is_cuda_aware(Collective *call)
{
    const char *setting = getenv("RAMJET_MPI_CUDA_AWARE");
    if (!setting || !*setting)
        return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
    if (strcmp(setting, "0") != 0 && strcmp(setting, "1") != 0)
        collective_fail(call, RJ_ERROR_ARGUMENT, "RAMJET_MPI_CUDA_AWARE: it is \"%.40s\"; set it to 0 or 1",
                        setting);
    return *setting == '1';
}

static size_t count_at(const size_t *places, size_t rank)
{
    return places[rank + 1] - places[rank];
}

/* A rank receives as many elements from the others as it sends to them. */
static size_t count_abroad(const Collective *call, const Exchange *exchange)
{
    return exchange->sent[call->ranks] - count_at(exchange->sent, call->rank);
}

bool exchange_begin(Collective *call, Exchange *exchange, size_t widest)
{
    uint64_t *counts = collective_allocate(call, 2 * call->ranks, sizeof *counts);
    exchange->received = collective_allocate(call, call->ranks + 1, sizeof(size_t));
    exchange->types = collective_allocate(call, 2 * call->ranks, sizeof(MPI_Datatype));
    exchange->counts = collective_allocate(call, 2 * call->ranks, sizeof(int));
    exchange->zeros = collective_allocate(call, call->ranks, sizeof(int));
    const size_t staged_bytes = round_up(count_abroad(call, exchange) * widest, COLUMN_ALIGNMENT);
    exchange->pinned = (Block){BLOCK_PINNED, .bytes = 2 * staged_bytes};
    if (exchange->on_device && !is_cuda_aware(call) && !call->fault.status)
        note_local(call, call->steps->take_block(call->rj, &exchange->pinned));
    if (!agree(call))
        return false;

    uint64_t *incoming = counts + call->ranks;
    for (size_t rank = 0; rank < call->ranks; rank++)
        counts[rank] = count_at(exchange->sent, rank);
    if (!note_mpi(call, MPI_Alltoall(counts, 1, MPI_UINT64_T, incoming, 1, MPI_UINT64_T, call->comm)))
        return false;
    for (size_t rank = 0; rank < call->ranks; rank++)
        exchange->received[rank + 1] = exchange->received[rank] + incoming[rank];
    return true;
}

void exchange_end(Collective *call, Exchange *exchange)
{
    if (exchange->pinned.at)
        call->steps->give_block(call->rj, &exchange->pinned);
}

/* ---- Messages ---- */

static bool make_type(Collective *call, size_t offset, size_t bytes, MPI_Datatype *type)
{
    MPI_Datatype chunk = MPI_DATATYPE_NULL;
    if (!note_mpi(call, MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &chunk)))
        return false;
    const size_t rest = bytes % CHUNK_BYTES;
    const int lengths[] = {(int)(bytes / CHUNK_BYTES), (int)rest};
    const MPI_Aint offsets[] = {(MPI_Aint)offset, (MPI_Aint)(offset + bytes - rest)};
    const MPI_Datatype members[] = {chunk, MPI_BYTE};
    const bool is_made = note_mpi(call, MPI_Type_create_struct(2, lengths, offsets, members, type)) &&
                         note_mpi(call, MPI_Type_commit(type));
    MPI_Type_free(&chunk);
    return is_made;
}

/* Fills in the types and the counts from `first` on. Pinned memory has no room for the rank's own share. */
static void describe_messages(Collective *call, Exchange *exchange, const size_t *places, size_t size, size_t first)
{
    const size_t skipped = exchange->pinned.at ? count_at(places, call->rank) : 0;
    for (size_t rank = 0; rank < call->ranks; rank++) {
        const size_t place = places[rank] - (rank > call->rank ? skipped : 0);
        const size_t count = rank == call->rank ? 0 : count_at(places, rank);
        MPI_Datatype type = MPI_BYTE;
        exchange->counts[first + rank] = count && make_type(call, place * size, count * size, &type);
        exchange->types[first + rank] = type;
    }
}

static void send_and_receive(Collective *call, Exchange *exchange, const ShapeNode *from, const ShapeNode *to)
{
    const size_t ranks = call->ranks;
    describe_messages(call, exchange, exchange->sent, from->type.size, 0);
    describe_messages(call, exchange, exchange->received, to->type.size, ranks);
    if (!call->is_over)
        note_mpi(call,
                 MPI_Alltoallw(from->array, exchange->counts, exchange->zeros, exchange->types, to->array,
                               exchange->counts + ranks, exchange->zeros, exchange->types + ranks, call->comm));
    for (size_t k = 0; k < 2 * ranks; k++)
        if (exchange->counts[k])
            MPI_Type_free(&exchange->types[k]);
}

/* ---- A column ---- */

static void copy_range(Collective *call, const ShapeNode *from, size_t source, const ShapeNode *to, size_t target,
                       size_t count)
{
    if (count && !call->fault.status)
        note_local(call, rj_copy(call->rj, column_range(from, source, count), column_range(to, target, count)));
}

static void exchange_directly(Collective *call, Exchange *exchange, const ShapeNode *from, const ShapeNode *to)
{
    rj_status status = RJ_OK;
    const bool enters = exchange->on_device && !call->fault.status;
    if (enters)
        status = call->steps->enter_gpu(call->rj);
    if (status)
        note_local(call, status);
    if (agree(call))
        send_and_receive(call, exchange, from, to);
    if (enters && !status)
        call->steps->leave_gpu();
}

static void exchange_by_host(Collective *call, Exchange *exchange, const ShapeNode *from, const ShapeNode *to)
{
    const size_t abroad = count_abroad(call, exchange);
    const ShapeNode outbox = {0, from->type, exchange->pinned.at};
    const ShapeNode inbox = {0, from->type, outbox.array + round_up(abroad * from->type.size, COLUMN_ALIGNMENT)};

    /* Each way there are two copies: of what lies before the rank's own share, and of what lies after it. */
    const size_t *sent = exchange->sent + call->rank;
    copy_range(call, from, 0, &outbox, 0, sent[0]);
    copy_range(call, from, sent[1], &outbox, sent[0], abroad - sent[0]);
    if (!agree(call))
        return;
    send_and_receive(call, exchange, &outbox, &inbox);
    const size_t *received = exchange->received + call->rank;
    copy_range(call, &inbox, 0, to, 0, received[0]);
    copy_range(call, &inbox, received[0], to, received[1], abroad - received[0]);
}

void exchange_columns(Collective *call, Exchange *exchange, const Shape *from, const Shape *to)
{
    const size_t own = call->rank;
    EACH_COLUMN(column, from) {
        const ShapeNode *target = &to->nodes[column - from->nodes];
        copy_range(call, column, exchange->sent[own], target, exchange->received[own],
                   count_at(exchange->sent, own));
        (exchange->pinned.at ? exchange_by_host : exchange_directly)(call, exchange, column, target);
    }
}
