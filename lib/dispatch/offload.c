#include "lib/dispatch/offload.h"

#include "lib/bindings/lengths.h"
#include "lib/bindings/mirrors.h"
#include "lib/lift/lift.h"

enum {
    /* Only a sort does enough with each byte to repay sending it: the CPU finishes any other primitive in about the
     * time that it takes to hand the data to the bus. From this length on, an H100 and its bus beat 16 cores. */
    LEAST_SORTED = 1 << 16,
    /* Savings are counted in elements that are sorted by key. One that is sorted by a test counts for more. */
    SAVING_BY_TEST = 5,
    /* A sort in pieces copies everything twice, and waits for each piece. So each must save this much. */
    LEAST_SAVING_OF_PIECE = 1 << 18,
    /* Starting the driver costs this much, and so does finding that the card is full. */
    COST_OF_STARTING = 1 << 27,
    /* One unit of saving pays for copying this many bytes. The CPU's own passes over a sorted element take as long
     * as this many copies of it. */
    BYTES_FOR_SAVING = 16,
    COPIES_OF_ELEMENT = 4,
    /* A function that follows pointers makes the CPU wait for memory, so there a unit pays for this many more. */
    MIRRORED_BYTES_FOR_SAVING = 48,
};

/* ---- Would it be faster? ---- */

typedef struct {
    size_t saving;
    size_t bytes; /* That the saving pays for copying. */
} Gain;

/* These only guide the choice, so a condition that fails is left for the run to report. */
static char *const *peek_at_counts(const Run *run)
{
    if (!run->job->counts || run->report->dry)
        return NULL;
    char *const *counts = fetch_counts(run);
    if (run->call->fault.status != RJ_ERROR_MEMORY)
        run->call->fault.status = RJ_OK;
    return counts;
}

static size_t weight_of(const Step *sort)
{
    return sort->sort.key ? 1 : SAVING_BY_TEST;
}

/* A length that the host cannot tell gains nothing. */
static Gain gain_of(const Run *run, char *const *counts)
{
    Gain gain = {0, 0};
    for (const Step *step = run->job->steps; step; step = step->next) {
        if (step->primitive != PRIMITIVE_SORT || step->side == GPU_SIDE || (step->exact_length && !counts))
            continue;
        const size_t length = length_in_run(run, counts, step_length(step));
        if (length < LEAST_SORTED)
            continue;
        const size_t weight = weight_of(step);
        const size_t bytes = weight * BYTES_FOR_SAVING + (size_t)COPIES_OF_ELEMENT * step->sort.in->type->size;
        gain.saving = saturating_add(gain.saving, saturating_multiply(length, weight));
        gain.bytes = saturating_add(gain.bytes, saturating_multiply(length, bytes));
    }
    return gain;
}

bool repays_offloading(const Job *job, size_t piece_length)
{
    for (const Step *step = job->steps; step; step = step->next)
        if (step->primitive == PRIMITIVE_SORT && step->side != GPU_SIDE)
            return piece_length * weight_of(step) >= LEAST_SAVING_OF_PIECE;
    return false;
}

static size_t bytes_to_copy(const Run *run, char *const *counts)
{
    Mirrors mirrors;
    mirrors_plan(run, counts, IN_HOST_MEMORY, &mirrors);
    return mirrors_traffic(&mirrors);
}

size_t bytes_worth_mirroring(const Run *run)
{
    return larger(saturating_multiply(gain_of(run, peek_at_counts(run)).saving, MIRRORED_BYTES_FOR_SAVING), 1);
}

/* The GPU is started once the context has forgone as much as that costs. So neither one call nor many lose much. */
static const char *reason_not_to_start(rj_context *context, size_t saving)
{
    const char *why = NULL;
    lock_take(&context->lock);
    context->forgone = saturating_add(context->forgone, saving);
    if (saving >= context->too_large && context->forgone < context->retry_after)
        why = "the GPU had no room for such a job";
    else if (!context->gpu && context->forgone < COST_OF_STARTING)
        why = "starting the GPU would cost more than it saves";
    lock_give(&context->lock);
    return why;
}

/* Each time that the card proves full, twice as much must be forgone before the next try. A card that could not
 * even be opened has no room for any job. */
void note_offload(const Run *run, rj_status status)
{
    rj_context *context = run->context;
    const size_t saving = gain_of(run, peek_at_counts(run)).saving;
    if (run->report->dry)
        return;
    lock_take(&context->lock);
    if (status == RJ_ERROR_MEMORY) {
        context->too_large = context->gpu ? saving : 0;
        context->retry_after =
            larger(saturating_multiply(context->retry_after, 2), saturating_add(COST_OF_STARTING, saving));
        context->forgone = 0;
    } else if (saving >= context->too_large) {
        context->retry_after = 0;
    }
    lock_give(&context->lock);
}

/* ---- Would it give the same? Users' functions are seen to in lib/lift/job.c. ---- */

/* The backends group an operator's operands differently. */
static bool rounds_by_backend(const Job *job)
{
    for (const Step *step = job->steps; step; step = step->next) {
        const Fold *fold = fold_of(step);
        if (fold && may_hold_floats(fold->op->type))
            return true;
    }
    return false;
}

/* The CPU never touches what lies between the elements, which need not even be readable. */
static bool skips_whole_pages(const Job *job)
{
    for (const Access *access = job->accesses; access; access = access->next)
        if (skips_pages(access->array))
            return true;
    return false;
}

const char *reason_to_stay(const Run *run)
{
    const Job *job = run->job;
    if (job->without_loop.function && job->shows_addresses)
        return "a function could give out the address of a copy";
    if (job->without_loop.function)
        return job->follower.function ? "a function follows what could be a pointer to host memory" : NULL;

    char *const *counts = peek_at_counts(run);
    const Gain gain = gain_of(run, counts);
    if (!gain.saving)
        return "no array is in device memory";
    if (bytes_to_copy(run, counts) > gain.bytes)
        return "copying its arrays would cost more than the GPU saves";
    if (skips_whole_pages(job))
        return "whole pages lie between an array's elements";
    if (rounds_by_backend(job))
        return "the GPU would round its sums differently";
    if (!floats_are_default())
        return "this thread has changed how floats are rounded, flushed or trapped";
    return reason_not_to_start(run->context, gain.saving);
}
