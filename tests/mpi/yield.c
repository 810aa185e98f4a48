/* Lets many ranks share few cores. A rank that waits in MPI polls, and would use up its time slice while the rank
 * that it waits for cannot run. These take the place of the functions that the two MPIs poll with. */
#include <dlfcn.h>
#include <sched.h>
#include <time.h>

/* Open MPI calls this when it is idle. A true yield would still keep a core from the stand-in's compiler. */
int sched_yield(void)
{
    static _Thread_local unsigned calls;
    static int (*yield)(void);
    if (!yield)
        *(void **)&yield = dlsym(RTLD_NEXT, "sched_yield");
    return ++calls % 16 ? yield() : nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

/* Debian's MPICH polls UCX, and has no setting that makes it yield. */
unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        *(void **)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    const unsigned events = progress ? progress(worker) : 0;
    if (!events)
        sched_yield();
    return events;
}
