/* One collective call on one rank: its communicator, its memory and its first fault.
 *
 * A rank that fails makes no more local calls, but goes on to the next agreement. There every rank learns of the
 * fault, and all return. So whether a rank sends or waits never depends on a fault that only it knows of. Functions
 * here that say they agree give false or NULL on all ranks or on none, and send nothing once the call is over. */
#ifndef MPI_COLLECTIVE_H
#define MPI_COLLECTIVE_H

#include <ramjet/mpi.h>

#include "lib/core/basics.h"
#include "lib/partial/steps.h"

/* What any element's type may ask for. */
enum { COLUMN_ALIGNMENT = 256 };

typedef struct {
    const char *name;
    rj_context *rj;
    const PartialSteps *steps;
    MPI_Comm comm; /* The library's duplicate of the user's. */
    size_t rank, ranks;
    uint64_t signature; /* Of the call's types, which each agreement compares. */
    Fault fault;
    bool is_over;            /* All ranks have the fault, or MPI cannot tell them. */
    struct Allocation *held; /* What collective_allocate gave. */
} Collective;

/* For a call that has no context. Without a communicator to agree over, the call is over at once. */
void collective_connect(Collective *call, MPI_Comm comm, const char *name);
/* The same, and it checks the context. */
void collective_begin(Collective *call, rj_context *rj, MPI_Comm comm, const char *name);
/* Agrees for the last time, frees the call's memory, and reports to the context. */
rj_status collective_end(Collective *call);

/* Whether it is the only rank, and has not failed. Then the namesake does all the work. */
static inline bool is_alone(const Collective *call)
{
    return call->ranks == 1 && !call->fault.status;
}

/* ---- On this rank alone ---- */

/* Records a fault, unless the call has one. Returns false. */
PRINTF_LIKE(3) bool collective_fail(Collective *call, rj_status status, const char *format, ...);
/* Takes the status of a local call, and waits for its work. Returns whether that succeeded. */
bool note_local(Collective *call, rj_status status);
/* Makes a local call, unless this rank has failed. */
#define LOCALLY(call, ...) (!(call)->fault.status && note_local(call, __VA_ARGS__))
/* Takes the result of an MPI function. A failure ends the call on this rank. */
bool note_mpi(Collective *call, int result);

/* Zeroed host memory, which lasts for the call. NULL with a fault. */
void *collective_allocate(Collective *call, size_t count, size_t size);
/* Writes a result that may be in host or device memory, or NULL. It does so after a fault too. */
void store_size(Collective *call, size_t value, size_t *result);

/* ---- These agree ---- */

/* Whether no rank has failed, and all make the same call on the same types. */
bool agree(Collective *call);
/* Gives every rank's `bytes` at `own`, in the order of the ranks. */
void *gather(Collective *call, const void *own, size_t bytes);
/* Gives where each rank's part begins in the whole sequence, and after those the whole length. */
size_t *gather_starts(Collective *call, size_t length);
/* Replaces the words by their MPI_SUM or MPI_BOR over all ranks. It uses one word more, to agree in the same
 * message. */
bool combine(Collective *call, uint64_t *words, size_t count, MPI_Op op);

#endif
