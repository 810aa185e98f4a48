#include "lib/core/process.h"

#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

/* 1 in the first process, and one more after each fork. */
static unsigned generation = 1;

static void note_fork(void)
{
    generation++;
}

ON_FORK(process, NULL, NULL, note_fork)

bool is_forked_child(void)
{
    return generation > 1;
}

static _Thread_local size_t most_threads;

size_t limit_threads(size_t most)
{
    const size_t last = most_threads;
    most_threads = most;
    return last;
}

/* In a forked child libgomp would wait for its parent's threads. */
size_t threads_allowed(int wish)
{
    if (is_forked_child() || omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    const size_t wanted = (size_t)(wish > 0 ? wish : omp_get_max_threads());
    return most_threads && most_threads < wanted ? most_threads : wanted;
}

int start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return error;
}

LOCK_AWAITED_BY_FORKS(looking)

int each_loaded_object(int (*visit)(struct dl_phdr_info *object, size_t size, void *state), void *state)
{
    pthread_mutex_lock(&looking);
    const int result = dl_iterate_phdr(visit, state);
    pthread_mutex_unlock(&looking);
    return result;
}

/* ---- Counting loads ----
 * Asking the loader takes two locks. But it only ever appends to its list of objects, and never unloads itself or
 * this library. So while one of those two is the last, no object has been added that is still there. */

static const struct link_map *own_object;
static const struct link_map *_Atomic permanent_tail;
static atomic_ullong loads_at_tail;

AT_LOAD static void find_own_object(void)
{
#ifdef __GLIBC__
    Dl_info info;
    if (!dladdr1(&generation, &info, (void **)&own_object, RTLD_DL_LINKMAP))
        own_object = NULL;
#endif
}

/* The list does not change while this runs. */
static int read_loads(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    if (object->dlpi_adds == loads_at_tail || permanent_tail)
        return 1;

    const struct link_map *tail = own_object;
    while (tail && tail->l_next)
        tail = tail->l_next;
    loads_at_tail = object->dlpi_adds;
    if (tail && (tail == own_object || tail->l_addr == getauxval(AT_BASE)))
        permanent_tail = tail;
    return 1;
}

unsigned long long count_of_loads(void)
{
    const struct link_map *tail = permanent_tail;
    if (tail && !__atomic_load_n(&tail->l_next, __ATOMIC_RELAXED))
        return loads_at_tail;
    unsigned long long loads = 0;
    each_loaded_object(read_loads, &loads);
    return loads;
}

/* ---- Identifying an object ---- */

typedef struct {
    uintptr_t address;
    Hash identity;
} ObjectSearch;

static int identify_object(struct dl_phdr_info *object, size_t size, void *state)
{
    (void)size;
    ObjectSearch *search = state;
    const ElfW(Phdr) *const end = object->dlpi_phdr + object->dlpi_phnum;
    bool holds = false;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < end; segment++)
        holds |=
            segment->p_type == PT_LOAD && search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    if (!holds)
        return 0;

    /* The build ID is among the notes. */
    Hash hash = hash_bytes(object->dlpi_name, strlen(object->dlpi_name));
    hash = hash_on(hash, &object->dlpi_addr, sizeof object->dlpi_addr);
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            hash = hash_on(hash, (const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz);
    search->identity = hash;
    return 1;
}

Hash identity_of_object_at(uintptr_t address)
{
    ObjectSearch search = {address, {0, 0}};
    each_loaded_object(identify_object, &search);
    return search.identity;
}

/* ---- Locks ---- */

LOCK_OPENED_BY_FORKS(setting_up)

__attribute__((cold)) static void set_up(Lock *lock)
{
    pthread_mutex_lock(&setting_up);
    if (lock->generation != generation) {
        pthread_mutexattr_t recursive;
        pthread_mutexattr_init(&recursive);
        pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
        pthread_mutex_init(&lock->mutex, &recursive);
        pthread_mutexattr_destroy(&recursive);
        lock->generation = generation;
    }
    pthread_mutex_unlock(&setting_up);
}

void lock_take(Lock *lock)
{
    if (atomic_load_explicit(&lock->generation, memory_order_acquire) != generation)
        set_up(lock);
    pthread_mutex_lock(&lock->mutex);
}

void lock_give(Lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}
