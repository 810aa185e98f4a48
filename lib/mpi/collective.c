#include "lib/mpi/collective.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI counts in int. */
enum { MOST_WORDS_AT_ONCE = 1 << 27 };

/* ---- Faults ---- */

bool collective_fail(Collective *call, rj_status status, const char *format, ...)
{
    if (call->fault.status)
        return false;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it errs when a build has this file for two MPIs.
    vsnprintf(call->fault.message, sizeof call->fault.message, format, arguments);
    va_end(arguments);
    call->fault.status = status;
    return false;
}

bool note_local(Collective *call, rj_status status)
{
    if (!status && call->rj)
        status = rj_wait(call->rj);
    if (!status)
        return true;

    /* The message begins with the local function's name, which the user never called. */
    const char *message = rj_error_message(call->rj);
    const char *colon = strstr(message, ": ");
    return collective_fail(call, status, "%s", colon ? colon + 2 : message);
}

bool note_mpi(Collective *call, int result)
{
    if (result == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(result, text, &(int){0});
    call->is_over = true;
    return collective_fail(call, RJ_ERROR_UNAVAILABLE, "comm: MPI failed on rank %zu: %s", call->rank, text);
}

/* ---- The private communicator ----
 * It is made at the first call on the user's, and kept as an attribute of that. The attribute's value is the
 * Fortran handle, which fits in a pointer, so that no rank can fail for want of memory before there is a way to say
 * so. */

static int attribute = MPI_KEYVAL_INVALID;

static MPI_Comm communicator_in(void *value)
{
    return MPI_Comm_f2c((MPI_Fint)(intptr_t)value);
}

static int free_duplicate(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm;
    (void)key;
    (void)state;

    /* MPI_Finalize deletes MPI_COMM_WORLD's attributes late, and frees all communicators itself. */
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended)
        return MPI_SUCCESS;
    MPI_Comm duplicate = communicator_in(value);
    return MPI_Comm_free(&duplicate);
}

static void make_attribute(void)
{
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_duplicate, &attribute, NULL);
}

static bool find_duplicate(Collective *call, MPI_Comm comm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_attribute);
    void *value = NULL;
    int is_found = 0;
    if (!note_mpi(call, MPI_Comm_get_attr(comm, attribute, (void *)&value, &is_found)))
        return false;
    if (is_found) {
        call->comm = communicator_in(value);
        return true;
    }
    return note_mpi(call, MPI_Comm_dup(comm, &call->comm)) &&
           note_mpi(call, MPI_Comm_set_attr(comm, attribute, (void *)(intptr_t)MPI_Comm_c2f(call->comm)));
}

static bool is_usable(Collective *call, MPI_Comm comm)
{
    int has_started = 0;
    int has_ended = 0;
    int joins_groups = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return collective_fail(call, RJ_ERROR_UNAVAILABLE,
                               "comm: MPI is not running; call between MPI_Init_thread and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return collective_fail(call, RJ_ERROR_ARGUMENT,
                               "comm: it is MPI_COMM_NULL; call only on ranks that have one");
    if (!note_mpi(call, MPI_Comm_test_inter(comm, &joins_groups)))
        return false;
    return !joins_groups || collective_fail(call, RJ_ERROR_ARGUMENT,
                                            "comm: it is an intercommunicator; join it with MPI_Intercomm_merge");
}

/* ---- A call's begin and end ---- */

void collective_connect(Collective *call, MPI_Comm comm, const char *name)
{
    *call = (Collective){name, .steps = rj_partial_steps_()};
    int rank = 0;
    int ranks = 0;
    call->is_over = !is_usable(call, comm) || !note_mpi(call, MPI_Comm_rank(comm, &rank)) ||
                    !note_mpi(call, MPI_Comm_size(comm, &ranks)) || !find_duplicate(call, comm);
    call->rank = (size_t)rank;
    call->ranks = (size_t)ranks;
    if (strcmp(rj_version(), RAMJET_VERSION) != 0)
        collective_fail(call, RJ_ERROR_UNAVAILABLE,
                        "libramjet is %s, and libramjet-mpi is %s; use one release of both", rj_version(),
                        RAMJET_VERSION);
}

void collective_begin(Collective *call, rj_context *rj, MPI_Comm comm, const char *name)
{
    collective_connect(call, comm, name);
    call->rj = rj;

    /* This one does not wait, since that would spoil a capture. */
    const rj_status status = call->fault.status ? RJ_OK : call->steps->check_context(rj);
    if (status)
        note_local(call, status);
}

typedef struct Allocation {
    struct Allocation *older;
} Allocation;

rj_status collective_end(Collective *call)
{
    agree(call);
    while (call->held) {
        Allocation *newest = call->held;
        call->held = newest->older;
        free(newest);
    }
    return call->steps->report(call->rj, &call->fault, call->name);
}

/* ---- On this rank alone ---- */

void *collective_allocate(Collective *call, size_t count, size_t size)
{
    if (call->fault.status)
        return NULL;
    const size_t bytes = COLUMN_ALIGNMENT + round_up(count * size, COLUMN_ALIGNMENT);
    Allocation *allocation = aligned_alloc(COLUMN_ALIGNMENT, bytes);
    if (!allocation) {
        collective_fail(call, RJ_ERROR_MEMORY, "out of host memory; free some");
        return NULL;
    }
    memset(allocation, 0, bytes);
    allocation->older = call->held;
    call->held = allocation;
    return (char *)allocation + COLUMN_ALIGNMENT;
}

void store_size(Collective *call, size_t value, size_t *result)
{
    if (result)
        note_local(call, rj_copy(call->rj, rj_scalar(&value), rj_scalar(result)));
}

/* ---- Agreeing ---- */

/* Of the call's name and types. It is positive, so that its negative is a number too. */
static int64_t signature_of(const Collective *call)
{
    uint64_t hash = call->signature;
    for (const char *letter = call->name; *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 0x100000001B3;
    return (int64_t)(hash >> 1);
}

static void share_fault(Collective *call, int culprit)
{
    Fault fault = call->fault;
    if (!note_mpi(call, MPI_Bcast(&fault, sizeof fault, MPI_BYTE, culprit, call->comm)))
        return;
    call->fault.status = RJ_OK;
    collective_fail(call, fault.status, "rank %d: %s", culprit, fault.message);
    call->is_over = true;
}

bool agree(Collective *call)
{
    if (call->is_over)
        return false;

    /* The lowest rank that has failed, and the least and the greatest signature. */
    const int64_t own = signature_of(call);
    int64_t least[] = {(int64_t)(call->fault.status ? call->rank : call->ranks), own, -own};
    if (!note_mpi(call, MPI_Allreduce(MPI_IN_PLACE, least, COUNT_OF(least), MPI_INT64_T, MPI_MIN, call->comm)))
        return false;
    if (least[0] < (int64_t)call->ranks) {
        share_fault(call, (int)least[0]);
        return false;
    }
    if (least[1] == -least[2])
        return true;

    /* Those that differ from rank 0 fail. */
    int64_t first = own;
    if (note_mpi(call, MPI_Bcast(&first, 1, MPI_INT64_T, 0, call->comm)) && own != first)
        collective_fail(call, RJ_ERROR_TYPE,
                        "its call or its types differ from those of rank 0; make the same call on every rank");
    return agree(call);
}

void *gather(Collective *call, const void *own, size_t bytes)
{
    void *all = collective_allocate(call, call->ranks, bytes);
    const bool has_all = agree(call) && note_mpi(call, MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes,
                                                                     MPI_BYTE, call->comm));
    return has_all ? all : NULL;
}

size_t *gather_starts(Collective *call, size_t length)
{
    size_t *starts = collective_allocate(call, call->ranks + 1, sizeof *starts);
    const size_t *lengths = gather(call, &length, sizeof length);
    if (!lengths)
        return NULL;
    for (size_t rank = 0; rank < call->ranks; rank++)
        starts[rank + 1] = saturating_add(starts[rank], lengths[rank]);
    if (starts[call->ranks] <= PTRDIFF_MAX)
        return starts;
    collective_fail(call, RJ_ERROR_RANGE, "an index in the whole sequence would pass 2^63; pass shorter parts");
    agree(call);
    return NULL;
}

bool combine(Collective *call, uint64_t *words, size_t count, MPI_Op op)
{
    words[count] = call->fault.status != RJ_OK;
    for (size_t done = 0; done <= count && !call->is_over; done += MOST_WORDS_AT_ONCE) {
        const int now = (int)smaller(count + 1 - done, MOST_WORDS_AT_ONCE);
        note_mpi(call, MPI_Allreduce(MPI_IN_PLACE, words + done, now, MPI_UINT64_T, op, call->comm));
    }
    return !call->is_over && (!words[count] || agree(call));
}
