/* Demand paging in software, for functions that read host memory.
 *
 * A translated function looks up each host address in the page mirror, which starts empty. It logs what it misses,
 * and returns early. After a round with misses the host copies those blocks, and runs the whole job again from the
 * same inputs. Each round gets at least one pointer further. The first that logs nothing has read just what the CPU
 * would have, and only its outputs and its data errors count.
 *
 * The other rounds compute with meaningless results. That is safe, since kernels stay in bounds whatever their
 * functors return, every function of such a job is checked, and loops have a limit. */
#include "lib/cuda/rounds.h"

#include "lib/cuda/page_mirror.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/transfer.h"
#include "lib/cuda/shadows.h"

enum {
    MOST_ROUNDS = 24,
    /* The first misses are copied alone. Each later round takes twice as many neighbours with each, up to this many
     * blocks, so a long list that winds through the heap is soon all there. */
    LARGEST_GROUP = 1024,
    /* The turns that one call's loops may take: at first, and after a round in which nothing else was amiss. */
    FIRST_TURNS = 1 << 12,
    MOST_TURNS = 1 << 20,
};

/* The start of the scratch memory. The shadows follow, and then the steps' own. */
typedef struct {
    Word table[MOST_PAGE_SLOTS];
    MissLog log;
} RoundsMemory;

typedef struct {
    const Queue *queue;
    const CudaPlan *plan;
    const Run *run;
    Mirrors *mirrors;
    Findings *findings;
    RoundsMemory *memory;
    char *const *bases;
    char *scratch;
    MirroredPages pages;
    size_t group;
    unsigned most_turns;

    /* Of the round that is under way. */
    bool has_launched;
    Misses misses; /* As far as they have been read. */
} Rounds;

size_t bytes_for_rounds(const Run *run, const Mirrors *mirrors)
{
    Shadows shadows;
    shadows_plan(run, mirrors, &shadows);
    return saturating_add(whole_blocks(sizeof(RoundsMemory)), shadows.bytes);
}

/* ---- One round ---- */

static bool download(const Rounds *rounds, void *to, const void *from, size_t bytes)
{
    gpu_transfer(rounds->run->context, to, from, bytes, rounds->queue->fault);
    return gpu_await_stream(rounds->run->context, rounds->queue->fault);
}

static bool read_misses(Rounds *rounds)
{
    rounds->queue->sink->last_is_kernel = false;
    return download(rounds, &rounds->misses, &rounds->memory->log.misses, sizeof rounds->misses);
}

/* Once more is missing than is there, later kernels would find little else. With fewer misses they run, since each
 * that they find saves a round. */
static bool is_futile(void *state)
{
    Rounds *rounds = state;
    if (rounds->has_launched && rounds->misses.count <= rounds->pages.count && !read_misses(rounds))
        return true;
    rounds->has_launched = true;
    return rounds->misses.count > rounds->pages.count;
}

static bool run_round(Rounds *rounds)
{
    Queue queue = *rounds->queue;
    MissLog *log = &rounds->memory->log;
    queue.mirror = pages_publish(&rounds->pages, rounds->memory->table);
    queue.mirror.log = log;
    queue.mirror.most_turns = rounds->most_turns;
    queue.is_futile = is_futile;
    queue.state = rounds;
    if (queue.fault->status || !sink_clear(queue.sink, log, offsetof(MissLog, blocks), queue.fault))
        return false;

    /* Queue the job. If it has missed nothing so far, its results are likely to go home, so the backups are made
     * during its last kernel. */
    rounds->run->report->rounds++;
    rounds->findings->error = (DataError){0};
    rounds->has_launched = false;
    rounds->misses = (Misses){0};
    queue_steps(&queue, rounds->plan, rounds->bases, rounds->scratch);
    if (rounds->pages.count && !rounds->misses.count)
        mirrors_back_up(rounds->run, rounds->mirrors);

    /* See how it went. */
    const bool has_run = gpu_synchronize(rounds->run->context, &rounds->findings->error, queue.fault);
    rounds->run->context->gpu->busy = true;
    return has_run && read_misses(rounds);
}

/* ---- What a round's misses call for. Each of these says whether to run another. ---- */

/* No message gives an address: those are the program's data. */
static bool stop(const Rounds *rounds, rj_status status, const char *cause, const char *cure)
{
    const Lifting *reader = rounds->plan->host_reader;
    call_fail(rounds->run->call, status, reader->argument, "%s %s; %s", reader->call->function->definition.name,
              cause, cure);
    return false;
}

static bool decline(const Rounds *rounds, const char *cause)
{
    return stop(rounds, RJ_ERROR_UNAVAILABLE, cause,
                "pass what it needs with rj_bind, or use RJ_CPU with host arrays");
}

static bool fetch_missed(Rounds *rounds, size_t count)
{
    MirroredPages *pages = &rounds->pages;
    if (count > pages->most_blocks - pages->count)
        return decline(rounds, rounds->run->most_mirrored_bytes
                                   ? "reads host memory that lies too far apart to repay copying it"
                                   : "reads host memory in more places than can be copied for the GPU");

    unsigned *missed = NEW(rounds->run->call, unsigned, count);
    const size_t group = rounds->group;
    rounds->group = smaller(2 * group, LARGEST_GROUP);
    return download(rounds, missed, rounds->memory->log.blocks, count * sizeof *missed) &&
           pages_fetch(pages, missed, count, group);
}

static bool allow_longer_loops(Rounds *rounds)
{
    if (rounds->most_turns == MOST_TURNS)
        return decline(rounds, "reads host memory, and a function of the call loops over a million times");
    rounds->most_turns = MOST_TURNS;
    return true;
}

/* The next round needs other kernels. */
static bool note_callee(const Rounds *rounds, const Misses *misses)
{
    Callees *callees = &rounds->findings->callees;
    if (callees->count == MAX_CALLEES)
        return decline(rounds, "calls too many different functions through pointers");
    callees->at[callees->count].site = misses->site;
    callees->at[callees->count].target = misses->target;
    callees->count++;
    return false;
}

static bool refuse_address(Rounds *rounds, uintptr_t address)
{
    if (cpu_could_read(&rounds->pages, address))
        return decline(
            rounds, "reads unified memory, a device's mapping, or other memory that cannot be copied for the GPU");
    if (rounds->run->job->follower.function)
        return stop(rounds, RJ_ERROR_RANGE, "followed a pointer that is null or wild", "keep its pointers valid");
    return stop(rounds, RJ_ERROR_RANGE, "followed a pointer that is null, wild, or to device memory",
                "keep its pointers valid, and pass device memory with rj_bind");
}

/* A function that stops short can cause any of the later faults in another, so only the first is believed. */
static bool answer_misses(Rounds *rounds, const Misses *misses)
{
    if (misses->count)
        return fetch_missed(rounds, misses->count);
    if (misses->site)
        return note_callee(rounds, misses);
    if (misses->ran_long)
        return allow_longer_loops(rounds);
    return refuse_address(rounds, misses->unreadable);
}

/* ---- All rounds ---- */

static bool run_until_whole(Rounds *rounds, const Shadows *shadows)
{
    for (size_t round = 1;; round++) {
        if (!run_round(rounds))
            return false;
        const Misses misses = rounds->misses;
        if (!misses.count && !misses.site && !misses.ran_long && !misses.unreadable)
            return true;
        if (round == MOST_ROUNDS)
            return decline(rounds, "follows a longer chain of pointers through host memory than the GPU can");
        if (!answer_misses(rounds, &misses))
            return false;
        shadows_restore(rounds->run, shadows);
    }
}

/* The run's own limit is for all of the call's plans together. */
static size_t most_blocks(const Run *run, const Findings *findings)
{
    if (!run->most_mirrored_bytes)
        return MOST_FRAMES;
    return smaller(run->most_mirrored_bytes / HOST_BLOCK_BYTES - findings->copied_blocks, MOST_FRAMES);
}

bool run_in_rounds(const Queue *queue, const CudaPlan *plan, const Run *run, Mirrors *mirrors, char *const *bases,
                   char *scratch, Findings *findings)
{
    Shadows shadows;
    shadows_plan(run, mirrors, &shadows);
    char *shadow_memory = scratch + whole_blocks(sizeof(RoundsMemory));
    Rounds rounds = {queue,
                     plan,
                     run,
                     mirrors,
                     findings,
                     .memory = (RoundsMemory *)scratch,
                     .bases = shadows_fill(run, &shadows, bases, shadow_memory),
                     .scratch = shadow_memory + shadows.bytes,
                     .pages = {run, .most_blocks = most_blocks(run, findings)},
                     .group = 1,
                     .most_turns = FIRST_TURNS};

    const bool is_whole = run_until_whole(&rounds, &shadows);
    if (is_whole && leaves_results(data_error_status(&findings->error)))
        shadows_commit(queue, run, &shadows);
    findings->copied_blocks += rounds.pages.count;
    pages_free(&rounds.pages);
    return is_whole;
}
