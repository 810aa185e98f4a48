/* Threads and forks in the process that the library is a guest of. */
#ifndef CORE_PROCESS_H
#define CORE_PROCESS_H

#include <pthread.h>

#include "lib/core/basics.h"

bool is_forked_child(void);
/* How many OpenMP threads a call may use here and now. A wish of 0 leaves it to OpenMP. */
size_t threads_allowed(int wish);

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
    static void name##_take(void) \
    { \
        pthread_mutex_lock(&(name)); \
    } \
    static void name##_give(void) \
    { \
        pthread_mutex_unlock(&(name)); \
    } \
    ON_FORK(name, name##_take, name##_give, name##_give)

/* Defines a lock that a child finds open. It is for calls into the driver, which may itself fork. */
#define LOCK_OPENED_BY_FORKS(name) \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER; \
    static void name##_open(void) \
    { \
        pthread_mutex_init(&(name), NULL); \
    } \
    ON_FORK(name, NULL, NULL, name##_open)

#endif
