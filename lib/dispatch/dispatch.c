/* Where a job runs. */
#include "lib/dispatch/dispatch.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/log.h"
#include "lib/core/trace.h"
#include "lib/cpu/cpu.h"
#include "lib/cuda/cuda.h"
#include "lib/dispatch/trip.h"

static const Access *first_in(const Job *job, Memory memory)
{
    const Access *access = job->accesses;
    while (access && access->memory != memory) access = access->next;
    return access;
}

/* The reason may come with a cure, such as to use the CPU, which is none here. */
static bool refuse_on_cpu(Job *job, const Missing *missing)
{
    const char *why = job->context->report.why;
    return call_fail(&job->call, RJ_ERROR_UNAVAILABLE, missing->argument,
                     "%s has no form for the CPU, where the call stays because %.*s; give it a callback or a loop, "
                     "or run it on a GPU with RJ_CUDA",
                     missing->function->definition.name, (int)strcspn(why, ";"), why);
}

static bool run_on_cpu(Job *job)
{
    const Missing *missing = &job->without_loop;
    if (missing->function) return refuse_on_cpu(job, missing);
    /* A functor may make calls of its own on this context. */
    const Report report = job->context->report;
    const bool ran = cpu_run(job);
    job->context->report = report;
    job->context->report.route = RJ_ROUTE_CPU;
    return ran;
}

static void run_on_cpu_because(Job *job, const char *why)
{
    job->context->report.why = why;
    run_on_cpu(job);
}

/* Takes the fault that kept the job off the GPU for the reason that it runs on the CPU. */
static void note_detour(Job *job)
{
    rj_context *context = job->context;
    snprintf(context->detour, sizeof context->detour, "%s", job->call.fault.message);
    context->report.why = context->detour;
    job->call.fault.status = RJ_OK;
}

/* The data is on the GPU, and the job cannot be. */
static void fall_back(Job *job)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    note_detour(job);
    if (!atomic_flag_test_and_set(&warned))
        log_line("warning: %s runs on the CPU, though its data is on the GPU: %s", job->algorithm,
                 job->context->detour);
    cuda_lend_to_host(job, run_on_cpu);
}

/* Nobody asked for the GPU, so whatever keeps the job from starting there is no error, if the CPU can run it. */
static void route_host_arrays(Job *job)
{
    const char *why = reason_to_stay(job);
    if (why) {
        run_on_cpu_because(job, why);
    } else if (!cuda_run(job) && job->refused &&
               (!job->without_loop.function || job->call.fault.status == RJ_ERROR_UNAVAILABLE)) {
        note_detour(job);
        run_on_cpu(job);
    }
}

static void route(Job *job)
{
    const Access *on_device = first_in(job, IN_DEVICE_MEMORY);
    const rj_backend backend = job->context->backend;
    if (backend == RJ_CPU && on_device) {
        call_fail(&job->call, RJ_ERROR_ARGUMENT, on_device->array->argument,
                  "it is in device memory, and the context is RJ_CPU; use RJ_AUTO or RJ_CUDA, or pass host memory");
    } else if (backend == RJ_CPU || (backend == RJ_AUTO && !on_device && !first_in(job, IN_MANAGED_MEMORY))) {
        route_host_arrays(job);
    } else if (!cuda_run(job) && backend == RJ_AUTO && !job->without_loop.function) {
        const rj_status status = job->call.fault.status;
        if (status == RJ_ERROR_UNAVAILABLE || status == RJ_ERROR_COMPILE) fall_back(job);
    }
}

static void begin_report(const Job *job, Report *report)
{
    const DryRun *dry_run = &job->context->dry_run;
    *report = (Report){.algorithm = job->algorithm, .dry = dry_run->active, .architecture = dry_run->architecture};
    for (const Step *step = job->steps; step; step = step->next) {
        if (report->step_count < COUNT_OF(report->steps)) report->steps[report->step_count++] = step->primitive;
        report->length = larger(report->length, step->length);
    }
}

rj_status dispatch(Call *call)
{
    Job *job = job_of(call);
    rj_context *context = job->context;
    if (!job->done && job_finish(job)) {
        begin_report(job, &context->report);
        if (context->dry_run.architecture)
            cuda_compile_ahead(job);
        else if (cuda_locate(job))
            route(job);
    }
    call_end(call);
    trace_end();
    const rj_status status =
        fault_report(&call->fault, job->algorithm, context ? context->message : orphan_message());
    if (context && status) context->report = (Report){.algorithm = job->algorithm};
    if (context && context->logs) log_line("%s", rj_explain(context));
    return status;
}
