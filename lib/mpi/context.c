/* A context for one rank: its turn among the machine's GPUs, and its share of the cores. */
#include <sched.h>
#include <stdlib.h>

#include "lib/mpi/collective.h"

typedef struct {
    int place;   /* Among the ranks of its machine. */
    int threads; /* 0 leaves it to OpenMP. */
} Share;

/* A core that several ranks may run on counts as a fraction for each. */
static int share_of_cores(Collective *call, MPI_Comm machine)
{
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own))
        CPU_ZERO(&own);
    int users[CPU_SETSIZE];
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &own) != 0;
    if (!note_mpi(call, MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine)))
        return 0;

    /* The sum starts a little above 0, so that rounding cannot leave it just short of a whole core. */
    double cores = 1e-6;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &own))
            cores += 1.0 / users[core];
    if (!CPU_COUNT(&own) || getenv("OMP_NUM_THREADS"))
        return 0;
    return cores < 1 ? 1 : (int)cores;
}

static Share find_share(Collective *call)
{
    Share share = {0};
    MPI_Comm machine = MPI_COMM_NULL;
    if (!note_mpi(call, MPI_Comm_split_type(call->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)))
        return share;
    if (note_mpi(call, MPI_Comm_rank(machine, &share.place)))
        share.threads = share_of_cores(call, machine);
    MPI_Comm_free(&machine);
    return share;
}

static rj_context *create(Collective *call, rj_backend backend)
{
    const Share share = find_share(call);
    const int gpus = call->fault.status ? 0 : call->steps->count_gpus(backend);
    rj_context *rj = NULL;
    if (LOCALLY(call, rj_context_create(backend, gpus ? share.place % gpus : 0, &rj)))
        note_local(call, rj_set_threads(rj, share.threads));
    return rj;
}

rj_status rj_mpi_context_create(MPI_Comm comm, rj_backend backend, rj_context **context)
{
    Collective call;
    collective_connect(&call, comm, __func__);
    if (!context)
        collective_fail(&call, RJ_ERROR_ARGUMENT, "context: it is null; pass the address of an rj_context pointer");
    rj_context *rj = agree(&call) ? create(&call, backend) : NULL;

    const rj_status status = collective_end(&call);
    if (status)
        rj_context_destroy(rj);
    if (context)
        *context = status ? NULL : rj;
    return status;
}
