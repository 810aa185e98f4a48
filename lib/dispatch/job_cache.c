#include "lib/dispatch/job_cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/job/assumptions.h"
#include "lib/lift/job.h"

enum {
    /* Enough for a program's main loop, and few enough to search one by one. */
    CACHED_JOBS = 64,
    /* Jobs with one key that differ in their assumptions. More would slow a call whose constants keep changing. */
    MOST_VARIANTS = 4,
    HINT_BITS = 8,
};

typedef struct {
    size_t count;
    size_t next_victim;
    uint8_t hints[1 << HINT_BITS]; /* By some bits of its hash, where the last such key was found. */
    uint64_t hashes[CACHED_JOBS];
    CachedJob jobs[CACHED_JOBS];
} JobCache;

/* ---- The thread's cache ---- */

static _Thread_local JobCache *own_cache;
static pthread_key_t cache_key;
static bool has_cache_key;

/* A later destructor of the thread that makes a call gets a cache again, which is then freed again. */
static void free_cache(void *argument)
{
    JobCache *cache = argument;
    for (size_t k = 0; k < cache->count; k++)
        arena_end(&cache->jobs[k].arena);
    free(cache);
    own_cache = NULL;
}

static void make_cache_key(void)
{
    has_cache_key = pthread_key_create(&cache_key, free_cache) == 0;
}

/* It is one allocation, so that later calls need none. Its pages are touched only as it fills. */
__attribute__((cold)) static JobCache *make_cache(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_cache_key);
    JobCache *cache = has_cache_key ? malloc(sizeof *cache) : NULL;
    if (!cache || pthread_setspecific(cache_key, cache)) {
        free(cache);
        return NULL;
    }
    cache->count = 0;
    cache->next_victim = 0;
    memset(cache->hints, CACHED_JOBS, sizeof cache->hints);
    own_cache = cache;
    return cache;
}

/* ---- Claiming a job ---- */

static bool is_usable(const CachedJob *cached)
{
    return cached->is_finished && cached->registry_version == registry_version;
}

static inline bool serves(const CachedJob *cached, const CallKey *key)
{
    return !cached->is_claimed && is_usable(cached) && cached->record_count == key->count &&
           memcmp(cached->records, key->records, key->count * sizeof(Record)) == 0 &&
           assumptions_hold(&cached->job, key->bases) &&
           (!cached->job.assumed_code || liftings_hold(cached->job.assumed_code));
}

static uint8_t *hint_for(JobCache *cache, const CallKey *key)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    return &cache->hints[key->hash * odd >> (64 - HINT_BITS)];
}

/* An unused place, or else the oldest job that no call is at work on. NULL if there is none. */
static CachedJob *evict(JobCache *cache)
{
    if (cache->count < CACHED_JOBS) {
        CachedJob *unused = &cache->jobs[cache->count++];
        arena_begin(&unused->arena);
        return unused;
    }
    for (size_t tries = 0; tries < CACHED_JOBS; tries++) {
        CachedJob *oldest = &cache->jobs[cache->next_victim];
        cache->next_victim = (cache->next_victim + 1) % CACHED_JOBS;
        if (!oldest->is_claimed)
            return oldest;
    }
    return NULL;
}

CachedJob *claim_empty(CachedJob *place)
{
    arena_begin(&place->arena);
    place->is_claimed = true;
    place->is_finished = false;
    place->registry_version = registry_version;
    place->plan = NULL;
    return place;
}

/* Among the jobs with the key's hash, finds one that serves, or else one to replace. */
__attribute__((noinline)) static CachedJob *search(const CallKey *key, CachedJob *spare)
{
    JobCache *cache = own_cache ? own_cache : make_cache();
    if (!cache)
        return claim_empty(spare);

    CachedJob *replaced = NULL;
    size_t variants = 0;
    for (size_t k = 0; k < cache->count; k++) {
        CachedJob *cached = &cache->jobs[k];
        if (cache->hashes[k] != key->hash || cached->is_claimed)
            continue;
        if (serves(cached, key)) {
            *hint_for(cache, key) = (uint8_t)k;
            cached->is_claimed = true;
            return cached;
        }
        variants++;
        if (!is_usable(cached) || (!replaced && variants >= MOST_VARIANTS))
            replaced = cached;
    }

    CachedJob *place = replaced ? replaced : evict(cache);
    if (!place)
        return claim_empty(spare);
    cache->hashes[place - cache->jobs] = key->hash;
    arena_end(&place->arena);
    return claim_empty(place);
}

CachedJob *job_cache_claim(const CallKey *key, CachedJob *spare)
{
    JobCache *cache = own_cache;
    const size_t hint = cache ? *hint_for(cache, key) : CACHED_JOBS;
    if (hint == CACHED_JOBS || !serves(&cache->jobs[hint], key))
        return search(key, spare);
    cache->jobs[hint].is_claimed = true;
    return &cache->jobs[hint];
}
