#include "tests/mpi/traffic.h"

#include <stdlib.h>

Traffic traffic;
rj_context *cuda_aware_mover;

static size_t bytes_of(int count, MPI_Datatype type)
{
    MPI_Count size = 0;
    MPI_Type_size_x(type, &size);
    return (size_t)count * (size_t)size;
}

static int ranks_of(MPI_Comm comm)
{
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    return ranks;
}

static void count_collective(size_t bytes)
{
    traffic.other_bytes += bytes;
    traffic.collectives++;
}

/* The two MPIs give the parameters different names. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    count_collective(bytes_of(count, type));
    return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Exscan(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    count_collective(bytes_of(count, type));
    return PMPI_Exscan(from, to, count, type, op, comm);
}

int MPI_Allgather(const void *from, int count, MPI_Datatype type, void *to, int to_count, MPI_Datatype to_type,
                  MPI_Comm comm)
{
    count_collective(bytes_of(count, type));
    return PMPI_Allgather(from, count, type, to, to_count, to_type, comm);
}

int MPI_Alltoall(const void *from, int count, MPI_Datatype type, void *to, int to_count, MPI_Datatype to_type,
                 MPI_Comm comm)
{
    count_collective(bytes_of(count * ranks_of(comm), type));
    return PMPI_Alltoall(from, count, type, to, to_count, to_type, comm);
}

/* Copies the bytes of each message, which is one item of a type without holes. */
static void move_messages(const void *from, void *to, const int *counts, const MPI_Datatype *types, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        MPI_Count first = 0;
        MPI_Count bytes = 0;
        MPI_Type_get_true_extent_x(types[rank], &first, &bytes);
        if (counts[rank] && rj_copy(cuda_aware_mover, rj_array((const uint8_t *)from + first, (size_t)bytes),
                                    rj_array((uint8_t *)to + first, (size_t)bytes)))
            abort();
    }
}

static void *host_room(const int *counts, const MPI_Datatype *types, int ranks)
{
    MPI_Count end = 1;
    for (int rank = 0; rank < ranks; rank++) {
        MPI_Count first = 0;
        MPI_Count bytes = 0;
        MPI_Type_get_true_extent_x(types[rank], &first, &bytes);
        end = counts[rank] && first + bytes > end ? first + bytes : end;
    }
    void *room = malloc((size_t)end);
    if (!room)
        abort();
    return room;
}

int MPI_Alltoallw(const void *from, const int counts[], const int places[], const MPI_Datatype types[], void *to,
                  const int to_counts[], const int to_places[], const MPI_Datatype to_types[], MPI_Comm comm)
{
    const int ranks = ranks_of(comm);
    for (int rank = 0; rank < ranks; rank++)
        traffic.element_bytes += bytes_of(counts[rank], types[rank]);
    traffic.last_outbox = from;
    traffic.collectives++;
    if (!cuda_aware_mover) {
        const double start = MPI_Wtime();
        const int result = PMPI_Alltoallw(from, counts, places, types, to, to_counts, to_places, to_types, comm);
        traffic.element_seconds += MPI_Wtime() - start;
        return result;
    }

    void *outbox = host_room(counts, types, ranks);
    void *inbox = host_room(to_counts, to_types, ranks);
    move_messages(from, outbox, counts, types, ranks);
    const int result = PMPI_Alltoallw(outbox, counts, places, types, inbox, to_counts, to_places, to_types, comm);
    move_messages(inbox, to, to_counts, to_types, ranks);
    free(inbox);
    free(outbox);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
