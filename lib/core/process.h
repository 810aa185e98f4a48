/* Threads and forks in the process that the library is a guest of. */
#ifndef CORE_PROCESS_H
#define CORE_PROCESS_H

#include <fenv.h>
#include <pthread.h>

#include "lib/core/hash.h"

bool is_forked_child(void);
/* How many OpenMP threads a call may use here and now. A wish of 0 leaves it to OpenMP. */
size_t threads_allowed(int wish);
/* Puts a limit on that for the calling thread, and returns the last one. 0 is none. */
size_t limit_threads(size_t most);

/* How this thread rounds floats and treats subnormals, as bits that are only to be compared. */
static inline uint64_t float_mode(void)
{
#ifdef __x86_64__
    const unsigned exception_flags = 0x3f;
    return __builtin_ia32_stmxcsr() & ~exception_flags;
#else
    return (uint64_t)fegetround();
#endif
}

/* As pthread_create, but the thread takes none of the program's signals. */
int start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* As dl_iterate_phdr, but a fork waits for it: the loader's own lock would stay locked in the child. */
struct dl_phdr_info;
int each_loaded_object(int (*visit)(struct dl_phdr_info *object, size_t size, void *state), void *state);
/* A number above 0 that changes whenever the process has loaded an object, and has it still. */
unsigned long long count_of_loads(void);
/* Stands for the loaded object that holds an address: its path, its place and its build ID. Zeros if none does. */
Hash identity_of_object_at(uintptr_t address);

/* A lock that its holder may take again, and that a forked child finds open. It starts as zeros. */
typedef struct {
    pthread_mutex_t mutex;
    _Atomic unsigned generation; /* Of the process in which `mutex` was set up. */
} Lock;

void lock_take(Lock *lock);
void lock_give(Lock *lock);

/* Runs before the program's own constructors, also where the library is linked statically. */
#define AT_LOAD __attribute__((constructor(101)))

/* A child has only the thread that forked, so a lock that another held would stay locked there. */
#define ON_FORK(name, before, in_parent, in_child) \
    AT_LOAD static void name##_watch_forks(void) \
    { \
        pthread_atfork(before, in_parent, in_child); \
    }

/* Defines a lock that a fork waits for, so that the child finds what it guards whole. */
#define LOCK_AWAITED_BY_FORKS(name) \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER; \
    static void name##_before_fork(void) \
    { \
        pthread_mutex_lock(&(name)); \
    } \
    static void name##_after_fork(void) \
    { \
        pthread_mutex_unlock(&(name)); \
    } \
    ON_FORK(name, name##_before_fork, name##_after_fork, name##_after_fork)

/* Defines a lock that a child finds open. It is for calls into the driver, which may itself fork. */
#define LOCK_OPENED_BY_FORKS(name) \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER; \
    static void name##_open(void) \
    { \
        pthread_mutex_init(&(name), NULL); \
    } \
    ON_FORK(name, NULL, NULL, name##_open)

#endif
