/* One call of an algorithm, and its three stages:
 *
 *     describe    the algorithm builds a job from its arguments, unless the thread has kept one that serves
 *     plan        a route makes a plan of the job, unless the job has kept one that is current
 *     run         the plan is bound to this call's arrays, and run
 *
 * What a warm call does after finding its job is inline here. */
#ifndef DISPATCH_INVOCATION_H
#define DISPATCH_INVOCATION_H

#include "lib/core/trace.h"
#include "lib/dispatch/recording.h"

typedef enum {
    PARAMETER_INPUT,
    PARAMETER_OUTPUT,
    PARAMETER_FUNCTOR,
    PARAMETER_SIZE_RESULT,
    PARAMETER_BOOL_RESULT,
    PARAMETER_NUMBER,
} ParameterKind;

typedef struct {
    const char *name; /* For messages. */
    ParameterKind kind;
    const void *given;     /* The address of the argument, or for a result the pointer itself. */
    void *opened;          /* Where its Iter *, Functor * or uint64_t goes, if the job must be described. */
    size_t end_of_records; /* Where its share of the call's key ends. */
} Parameter;

typedef struct {
    Call call;
    Report report;
    Run run;
    CallKey key;
    CachedJob *cached; /* NULL if the call failed before it had one. */
    CachedJob spare;
    bool is_recorded;       /* Its job is kept, and not run. */
    RecordedCall *recorded; /* Then this holds `cached`. It is freed with the invocation, unless it is taken. */
} Invocation;

static inline Invocation *invocation_of(Call *call)
{
    return (Invocation *)call;
}

/* ---- Describe ---- */

/* Looks for a job that serves these arguments. Without one, it opens them in order, so the first that is wrong is
 * the one that is blamed. The name must last as long as the library. */
Call *invocation_begin(Invocation *invocation, rj_context *context, const char *algorithm, bool is_recorded,
                       Parameter *parameters, size_t count);
/* Begins one whose job and bases are those of a recorded call. */
void invocation_resume(Invocation *invocation, rj_context *context, RecordedCall *recorded);

/* Whether the algorithm has to add its steps. */
static inline bool needs_job(Call *call)
{
    return !call_failed(call) && !invocation_of(call)->cached->is_finished;
}

/* Finishes the job that the algorithm has described. */
void end_description(Invocation *invocation);

/* After the algorithm's last step. It finishes a new job, and gives `invocation->run` the job and its bases. */
static inline bool bind_job(Invocation *invocation)
{
    Call *call = &invocation->call;
    if (needs_job(call))
        end_description(invocation);
    call->arena = &call->own_arena;
    if (call_failed(call))
        return false;

    /* The key has the arguments' bases, and often room for those of the temporaries. */
    const Job *job = &invocation->cached->job;
    char **bases = invocation->key.bases;
    if (job->buffers.temporaries && job->buffers.count > invocation->key.base_room) {
        bases = NEW(call, char *, job->buffers.count);
        if (!bases)
            return false;
        memcpy((void *)bases, (void *)invocation->key.bases, job->buffers.argument_count * sizeof *bases);
    }

    rj_context *context = invocation->run.context;
    Report *report = &invocation->report;
    report->job = job->summary;
    report->dry = context->dry_run.active;
    report->architecture = context->dry_run.architecture;
    invocation->run = (Run){call, context, report, job, job->all_or_nothing, context->async, .bases = bases};
    return true;
}

/* ---- Plan ---- */

/* The rest of find_plan, for a job that has kept none that is current. */
Answer plan_anew(CachedJob *cached, const Route *route, const Request *request, Fault *reason);

/* Without a plan, `reason` receives the fault. A plan lasts until the next is asked for. A dry run always plans,
 * since that is what readies its context's GPU. */
static inline Answer find_plan(Invocation *invocation, const Route *route, bool checks_functions, Fault *reason)
{
    CachedJob *cached = invocation->cached;
    const Plan *kept = cached->plan;
    const Request request = {&cached->job, invocation->run.context, &invocation->report, checks_functions};
    if (kept && kept->route == route && !invocation->report.dry && route->is_current &&
        route->is_current(kept, &request))
        return (Answer){PLANNED, .plan = kept};
    return plan_anew(cached, route, &request, reason);
}

/* ---- Run ---- */

/* Runs the job's latest plan. A dry run only measures it. */
static inline void run_plan(Invocation *invocation, const Run *run)
{
    const Plan *plan = invocation->cached->plan;
    if (run->report->dry)
        plan->route->measure(plan, run);
    else
        plan->route->run(plan, run);

    /* What went wrong may make the route decline the next time. */
    if (call_failed(run->call))
        invocation->cached->plan = NULL;
}

static inline void invocation_end(Invocation *invocation)
{
    if (invocation->cached)
        job_cache_release(invocation->cached, &invocation->spare);
    if (invocation->recorded)
        recorded_calls_free(invocation->recorded);
    call_end(&invocation->call);
    trace_end();
}

#endif
