/* Each thread keeps the jobs of its latest calls, each with its plan. A warm call finds its job by its key, and
 * skips describing and planning. No other thread sees them, so there is no lock. */
#ifndef DISPATCH_JOB_CACHE_H
#define DISPATCH_JOB_CACHE_H

#include "lib/core/call_key.h"
#include "lib/route/route.h"

typedef struct {
    bool is_claimed;       /* By a call that is at work. A functor may make another meanwhile. */
    bool is_finished;      /* The job is. Until then the rest may be unset. */
    const Record *records; /* Of its key. */
    size_t record_count;
    size_t registry_version; /* From before it looked up its functions. */
    Job job;

    const Plan *plan;     /* The latest, or NULL. */
    ArenaMark end_of_job; /* What follows in the arena is the plan's. */
    Arena arena;
} CachedJob;

/* Claims the finished job that serves this key and its bases, or else an empty place to describe it in. If the
 * cache has no room, that is `spare`, which may be unset. */
CachedJob *job_cache_claim(const CallKey *key, CachedJob *spare);
/* Claims an unset place, which need not be in a cache. */
CachedJob *claim_empty(CachedJob *place);

static inline void job_cache_release(CachedJob *cached, const CachedJob *spare)
{
    cached->is_claimed = false;
    if (cached == spare)
        arena_end(&cached->arena);
}

#endif
