#include "lib/cpu/thread_start.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/core/process.h"

enum {
    /* More than OpenMP allocates for each thread of a team. */
    BYTES_FOR_THREAD = 1024,
    MOST_YIELDS = 1000,
};

static long own_id(void)
{
    return syscall(SYS_gettid);
}

static bool is_alive(long thread)
{
    return syscall(SYS_tgkill, getpid(), thread, 0) == 0;
}

/* ---- A trial with threads of our own ---- */

typedef struct {
    pthread_t thread;
    pthread_mutex_t *release;
    long id;
} Trial;

static void *await_release(void *argument)
{
    Trial *trial = argument;
    trial->id = own_id();
    pthread_mutex_lock(trial->release);
    pthread_mutex_unlock(trial->release);
    return NULL;
}

static bool can_start(size_t count)
{
    Trial *trials = malloc(count * (sizeof(Trial) + BYTES_FOR_THREAD));
    if (!trials)
        return false;

    /* They must all be there at once. */
    pthread_mutex_t release = PTHREAD_MUTEX_INITIALIZER;
    size_t started = 0;
    pthread_mutex_lock(&release);
    for (; started < count; started++) {
        trials[started].release = &release;
        if (start_quiet_thread(&trials[started].thread, await_release, &trials[started]))
            break;
    }
    pthread_mutex_unlock(&release);

    /* A thread counts against the system's limits for a moment after it has been joined. */
    for (size_t k = 0; k < started; k++) {
        pthread_join(trials[k].thread, NULL);
        for (size_t yields = 0; yields < MOST_YIELDS && is_alive(trials[k].id); yields++)
            sched_yield();
    }
    free(trials);
    return started == count;
}

/* ---- OpenMP's own ---- */

size_t start_threads(size_t wanted)
{
    /* OpenMP keeps a team's threads for the next. A smaller team of the program's ends the last ones, and a nested
     * team ends them all. */
    static _Thread_local size_t held;
    static _Thread_local long last_thread;
    if (wanted < 2)
        return 1;
    if (held < 2 || omp_get_level() > 0 || !is_alive(last_thread))
        held = 1;
    if (wanted <= held)
        return wanted;
    if (!can_start(wanted - held))
        return held;

    /* Have it start them while that is possible. */
    long last = 0;
#pragma omp parallel num_threads((int)wanted)
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
        last = own_id();
    last_thread = last;
    held = wanted;
    return wanted;
}
