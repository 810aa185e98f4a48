#include "lib/cpu/team.h"

#include <fenv.h>
#include <omp.h>
#include <sched.h>

enum {
    /* A footprint is a bound, a few times what is used. This much of it for each element leaves a batch full. */
    ITEM_BYTES = 256,
    /* This much of it is some 10 microseconds of work, which repays waking a thread. */
    THREAD_BYTES = 1 << 20,
    SPAN_BATCHES = 4,
    SPINS_BEFORE_YIELD = 4096,
    SMALLEST_PAGE_BYTES = 4096,
    /* A fold's loop prefetches nothing for a shorter run: see RJ_RUN_ALONG_. */
    SHORTEST_PREFETCHED = 32,
};

void plan_batches(TeamPlan *plan, size_t length, size_t most)
{
    const size_t per_item = plan->footprint.per_item;
    if (most == SHORT_BATCH && plan->footprint.widest <= 2)
        most *= plan->footprint.widest == 2 ? 2 : 4;
    size_t fitting = most;
    while (fitting > 1 && fitting * per_item > most * ITEM_BYTES)
        fitting /= 2;
    plan->batch_length = smaller(fitting, length);
    plan->threads = length <= fitting ? 1 : larger(1, saturating_multiply(length, per_item) / THREAD_BYTES);
}

size_t span_length(size_t length, size_t batch_length)
{
    if (length <= batch_length)
        return batch_length;
    return batch_length * larger(SPAN_BATCHES, divide_up(length, batch_length * MAX_SPANS));
}

/* ---- Forming a team ---- */

static size_t batch_bytes(const TeamPlan *plan)
{
    return plan->footprint.fixed + plan->batch_length * plan->footprint.per_item;
}

static size_t worker_bytes(const TeamPlan *plan)
{
    return whole_blocks(plan->own_bytes) + whole_blocks(batch_bytes(plan));
}

/* A fold's loop prefetches past its column, into batch memory that nothing may ever use. Until such a page is
 * mapped, each prefetch walks the page tables in vain, which makes the loop ten times as slow. A read maps it. */
static inline void map_batch_pages(const Worker *worker)
{
    const volatile char *const memory = worker->batch_start;
    const Team *team = worker->team;
    const size_t bytes = team->op && team->batch_length >= SHORTEST_PREFETCHED ? team->batch_bytes : 0;
    for (size_t at = SMALLEST_PAGE_BYTES; at < bytes; at += SMALLEST_PAGE_BYTES)
        (void)memory[at];
}

size_t team_bytes(const TeamPlan *plan)
{
    return saturating_add(whole_blocks(plan->shared_bytes),
                          saturating_multiply(plan->threads, sizeof(Worker) + worker_bytes(plan)));
}

static inline void form_worker(Team *team, size_t number, const TeamPlan *plan, char *const *bases, char *own)
{
    Worker *worker = &team->workers[number];
    worker->batch = (Batch){.bases = bases, .in_place = team->step->in_place};
    worker->team = team;
    worker->failed_task = 0;
    worker->own = own;
    worker->batch_start = own + round_up(plan->own_bytes, BLOCK_ALIGNMENT);
}

/* The memory is there, so no size has saturated. */
void team_form(Team *team, const Step *step, const TeamPlan *plan, char *const *bases, char *memory)
{
    team->step = step;
    team->op = plan->op;
    team->batch_length = plan->batch_length;
    team->batch_bytes = batch_bytes(plan);
    team->size = plan->threads;
    team->threads = plan->allowed_threads;
    team->workers = (void *)memory;
    team->shared = memory + team->size * sizeof(Worker);
    char *own = team->shared + round_up(plan->shared_bytes, BLOCK_ALIGNMENT);
    form_worker(team, 0, plan, bases, own);
    map_batch_pages(team->workers);
    for (size_t number = 1; number < team->size; number++)
        form_worker(team, number, plan, bases, own + number * worker_bytes(plan));
}

/* ---- Running tasks ---- */

/* Without other threads there is no need to lock the bus. */
static size_t take_task(Team *team, bool alone)
{
    if (!alone)
        return atomic_fetch_add_explicit(&team->next_task, 1, memory_order_relaxed);
    const size_t number = atomic_load_explicit(&team->next_task, memory_order_relaxed);
    atomic_store_explicit(&team->next_task, number + 1, memory_order_relaxed);
    return number;
}

static void work(Worker *worker, bool alone, size_t count, Task *task, void *state)
{
    for (size_t number = 0; (number = take_task(worker->team, alone)) < count;) {
        if (!worker->batch.error.kind)
            worker->failed_task = number;
        task(worker, number, state);
    }
}

/* All allowed threads are woken even if some will idle, since libgomp ends those that a region leaves out.
 * Each takes on the caller's rounding mode. */
static void work_together(Team *team, size_t count, Task *task, void *state)
{
    fenv_t callers;
    fegetenv(&callers);
#pragma omp parallel num_threads((int)team->threads)
    {
        const size_t number = (size_t)omp_get_thread_num();
        fenv_t own;
        fegetenv(&own);
        fesetenv(&callers);
        if (number < team->size) {
            map_batch_pages(&team->workers[number]);
            work(&team->workers[number], false, count, task, state);
        }
        fesetenv(&own);
    }
}

void team_run_many(Team *team, size_t count, Task *task, void *state)
{
    atomic_init(&team->next_task, 0);
    if (team->size > 1 && count > 1)
        work_together(team, count, task, state);
    else
        work(team->workers, true, count, task, state);
}

void team_stop(Team *team)
{
    atomic_store_explicit(&team->next_task, PTRDIFF_MAX, memory_order_relaxed);
}

/* Tasks start in order, so the one whose turn it is has a thread. Yielding lets it have a core too. */
void team_spin_until_turn(Team *team, size_t number)
{
    for (size_t spins = 0; atomic_load_explicit(&team->turn, memory_order_acquire) != number; spins++)
        if (spins >= SPINS_BEFORE_YIELD)
            sched_yield();
}
