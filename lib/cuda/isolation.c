/* NVRTC recurses deeply, replaces the handlers of two signals, reads numbers by the thread's locale, and
 * crashes if exit() runs its destructors during a compilation or before one. */
#include "lib/cuda/isolation.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/core/process.h"

enum { STACK_BYTES = 64 << 20 };

static const int signals[] = {SIGINT, SIGTERM};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t idle = PTHREAD_COND_INITIALIZER;
static struct sigaction handlers[COUNT_OF(signals)]; /* As the first of the running compilations found them. */
static size_t running;
static bool exiting;

static void restore_handlers(void)
{
    for (size_t k = 0; k < COUNT_OF(signals); k++) sigaction(signals[k], &handlers[k], NULL);
}

static void forget_parents_work(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&idle, NULL);
    if (running) restore_handlers();
    running = 0;
}

ON_FORK(isolation, NULL, NULL, forget_parents_work)

static void await_work_at_exit(void)
{
    pthread_mutex_lock(&lock);
    exiting = true;
    while (running) pthread_cond_wait(&idle, &lock);
    pthread_mutex_unlock(&lock);
}

static void await_running_work(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    const bool busy = running;
    pthread_mutex_unlock(&lock);
    if (busy) await_work_at_exit();
}

/* How glibc runs the destructors of C++'s thread-local objects. */
__attribute__((weak)) int at_thread_exit(void (*run)(void *), void *argument,
                                         void *within_library) __asm__("__cxa_thread_atexit_impl");

/* A compilation that is under way may have added exit handlers which are newer than ours. Only the destructors of
 * the thread that calls exit() run before those, and it is nearly always the main thread. */
AT_LOAD static void watch_main_thread(void)
{
    if (at_thread_exit && gettid() == getpid()) at_thread_exit(await_running_work, NULL, &lock);
}

/* Exit handlers run newest first, and NVRTC adds its own as it loads and as it compiles. So ours is added anew on
 * both sides of each compilation. */
static bool begin(void)
{
    pthread_mutex_lock(&lock);
    const bool allowed = !exiting;
    for (size_t k = 0; !running && k < COUNT_OF(signals); k++) sigaction(signals[k], NULL, &handlers[k]);
    running += allowed;
    pthread_mutex_unlock(&lock);
    if (allowed) atexit(await_work_at_exit);
    return allowed;
}

static void end(void)
{
    atexit(await_work_at_exit);
    pthread_mutex_lock(&lock);
    if (!--running) restore_handlers(), pthread_cond_broadcast(&idle);
    pthread_mutex_unlock(&lock);
}

typedef struct {
    void (*work)(void *argument);
    void *argument;
} Errand;

static void *run_errand(void *errand)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), users = uselocale(plain);
    ((Errand *)errand)->work(((Errand *)errand)->argument);
    end();
    uselocale(users);
    if (plain) freelocale(plain);
    return NULL;
}

/* The thread takes no signals, and ends the compilation itself, so that a handler may call exit() on any other. */
static bool start(pthread_t *thread, Errand *errand)
{
    pthread_attr_t attributes;
    sigset_t all, callers;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    const bool started = !pthread_create(thread, &attributes, run_errand, errand);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool run_isolated(void (*work)(void *argument), void *argument, Fault *fault)
{
    if (!begin())
        return fault_set(fault, RJ_ERROR_UNAVAILABLE,
                         "NVRTC has shut down, as the process is exiting; make this call once before exit()");
    pthread_t thread;
    Errand errand = {work, argument};
    const bool started = start(&thread, &errand);
    if (started)
        pthread_join(thread, NULL);
    else
        end();
    return started ||
           fault_set(fault, RJ_ERROR_MEMORY,
                     "no thread could be started for the compiler; free some memory, or end some threads");
}
