/* What the CPU's primitives share: a plan of the memory that a step needs, and the threads that run it. */
#ifndef CPU_TEAM_H
#define CPU_TEAM_H

#include <stdatomic.h>

#include "lib/job/job.h"

/* All memory is aligned to TEAM_ALIGNMENT, and holds rubbish at first. */
enum { TEAM_ALIGNMENT = BLOCK_ALIGNMENT };

typedef struct {
    Footprint footprint; /* It comes with one read or write of each iterator and one evaluation of each formula. */
    size_t batch_length; /* The most elements in a batch. See plan_batches. */
    size_t threads;      /* The most that are worth starting. */
    size_t allowed_threads;    /* Given: the most that will be started. */
    size_t own_bytes;          /* For each worker. */
    size_t shared_bytes;       /* For the team. */
    const struct Operator *op; /* Given: that of the step's fold, if it has one. */
} TeamPlan;

/* Sets `batch_length`, from `most` down as the footprint demands, and `threads`, for `length` elements.
 * The batch length depends on nothing but these and the footprint, so work that is cut by it repeats bit
 * for bit. */
void plan_batches(TeamPlan *plan, size_t length, size_t most);

/* The columns of a short batch stay in the first-level cache; of 1- and 2-byte elements it has as many bytes as of
 * 4-byte ones. Those of a long one stay in the second, and it takes
 * far longer than handing the turn to another core does. */
enum { SHORT_BATCH = 2048, LONG_BATCH = 16384 };

typedef struct Worker {
    _Alignas(TEAM_ALIGNMENT) Batch batch;
    char *own; /* `own_bytes`, which last for the step. */
    struct Team *team;
    char *batch_start;
    size_t failed_task;
} Worker;

typedef struct Team {
    const Step *step;
    const struct Operator *op; /* As in the plan. */
    size_t batch_length;
    size_t batch_bytes; /* Of each worker. */
    size_t size;        /* Of `workers`. Fewer may turn up. */
    Worker *workers;    /* Outside team_run the first is the caller's. */
    char *shared;       /* `shared_bytes`, which last for the step. */
    size_t threads;     /* That OpenMP is asked for. */
    _Alignas(64) atomic_size_t next_task;
    _Alignas(64) atomic_size_t turn;
} Team;

/* The worker's batch, emptied. */
static inline Batch *fresh_batch(Worker *worker)
{
    worker->batch.free = worker->batch_start;
    worker->batch.formula = NULL;
    return &worker->batch;
}

/* The batch that starts at `first`, of the elements below `end`. */
static inline Positions batch_from(const Team *team, size_t first, size_t end)
{
    return (Positions){.first = first, .count = smaller(team->batch_length, end - first)};
}

/* Those of `count` places from `first` on that the output has. */
static inline Positions fitting(const Iter *out, size_t first, size_t count)
{
    return (Positions){.first = first, .count = smaller(count, out->length - smaller(first, out->length))};
}

/* `out` may be NULL. */
static inline void check_room(Batch *batch, const Iter *out, size_t needed)
{
    if (out && needed > out->length)
        data_error_note(&batch->error, DATA_ERROR_SHORT_OUTPUT, out->argument, needed, out->length);
}

/* Where a batch of an output lies, if results can be put straight there, or NULL. */
static inline char *room_in(const Iter *out, const Batch *batch, Positions at)
{
    return is_dense_array(out) && !at.list ? array_address(out, batch->bases) + at.first * out->type->size : NULL;
}

/* A span is a few batches: enough that asking for the next costs nothing, and few enough that the threads end
 * together. There are at most MAX_SPANS, and their length does not depend on the threads. */
enum { MAX_SPANS = 4096 };
size_t span_length(size_t length, size_t batch_length);

typedef void Task(Worker *worker, size_t number, void *state);

/* The rest of team_run, for any count but 1. */
void team_run_many(Team *team, size_t count, Task *task, void *state);

/* Runs the tasks from 0 to below `count`, which start in that order, and returns when all have ended. */
static inline void team_run(Team *team, size_t count, Task *task, void *state)
{
    atomic_init(&team->turn, 0);
    if (count == 1)
        task(team->workers, 0, state);
    else
        team_run_many(team, count, task, state);
}

/* From within a task: no further one starts. */
void team_stop(Team *team);

/* The rest of team_await_turn, for a task that has to wait. */
void team_spin_until_turn(Team *team, size_t number);

/* What tasks do between these two, they do one at a time and in order. If any task calls them, all must, once. */
static inline void team_await_turn(Team *team, size_t number)
{
    if (atomic_load_explicit(&team->turn, memory_order_acquire) != number)
        team_spin_until_turn(team, number);
}

static inline void team_end_turn(Team *team, size_t number)
{
    atomic_store_explicit(&team->turn, number + 1, memory_order_release);
}

/* A primitive is two functions. The first cannot fail, and calls plan_batches. The second notes what goes
 * wrong in a worker's batch. */
#define DECLARE_CPU_PRIMITIVE(primitive, name, Parameters) \
    void cpu_plan_##name(const Step *step, TeamPlan *plan); \
    void cpu_run_##name(const Step *step, Team *team);
PRIMITIVES(DECLARE_CPU_PRIMITIVE)

/* ---- For whoever runs steps ---- */

size_t team_bytes(const TeamPlan *plan);
void team_form(Team *team, const Step *step, const TeamPlan *plan, char *const *bases, char *memory);

/* That of the earliest task. */
static inline const DataError *team_error(const Team *team)
{
    const Worker *first = team->workers;
    for (const Worker *other = first + 1; other < team->workers + team->size; other++)
        if (other->batch.error.kind && (!first->batch.error.kind || other->failed_task < first->failed_task))
            first = other;
    return &first->batch.error;
}

#endif
