#include "lib/core/process.h"

#include <omp.h>

static bool forked;

static void note_fork(void)
{
    forked = true;
}

ON_FORK(process, NULL, NULL, note_fork)

bool is_forked_child(void)
{
    return forked;
}

/* In a forked child libgomp would wait for its parent's threads. */
size_t threads_allowed(int wish)
{
    if (forked || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
    return (size_t)(wish > 0 ? wish : omp_get_max_threads());
}
