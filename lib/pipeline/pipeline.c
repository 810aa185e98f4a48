/* Recording plans, preparing them, and destroying them. */
#include "lib/pipeline/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/context/reports.h"
#include "lib/core/trace.h"
#include "lib/cpu/pool.h"
#include "lib/cuda/route.h"
#include "lib/cuda/runtime/scratch.h"
#include "lib/cuda/runtime/streams.h"

/* All plans, so that a context can find its own when it ends. The lock is held for moments. */
static rj_plan *plans;
LOCK_AWAITED_BY_FORKS(plans_lock)

/* ---- Recording ---- */

static void begin_recording(rj_context *rj, Fault *fault)
{
    if (rj->recording) {
        fault_set(fault, RJ_ERROR_ARGUMENT, "rj: it is recording a plan already; call rj_end_plan first");
    } else if (rj->dry_run.active) {
        fault_set(fault, RJ_ERROR_ARGUMENT, "rj: it is in a dry run; call rj_end_dry_run first");
    } else {
        rj->recording = calloc(1, sizeof(Recording));
        if (!rj->recording)
            fault_out_of_memory(fault);
    }
}

rj_status rj_begin_plan(rj_context *rj)
{
    Fault fault;
    if (context_is_given(rj, &fault)) {
        lock_take(&rj->lock);
        begin_recording(rj, &fault);
        lock_give(&rj->lock);
    }
    return report_fault(rj, &fault, __func__);
}

static Recording *take_recording(rj_context *rj)
{
    lock_take(&rj->lock);
    Recording *recording = rj->recording;
    rj->recording = NULL;
    lock_give(&rj->lock);
    return recording;
}

static void free_recording(Recording *recording)
{
    if (recording)
        recorded_calls_free(recording->first);
    free(recording);
}

/* ---- Preparing ---- */

static void compile_side_by_side(const rj_plan *plan, Report *report, Fault *fault)
{
    const Job **jobs = calloc(plan->call_count + 1, sizeof(Job *));
    if (!jobs) {
        fault_out_of_memory(fault);
        return;
    }
    size_t count = 0;
    for (const RecordedCall *call = plan->calls; call; call = call->next)
        if (call->is_for_gpu)
            jobs[count++] = &call->cached.job;
    cuda_load_together(plan->context, jobs, count, report, fault);
    free((void *)jobs);
}

/* Says whether one of the calls, which have been planned, is a reason to make them one by one. */
static bool explain_lack_of_graph(rj_plan *plan)
{
    char *why = plan->why_no_graph;
    const size_t room = sizeof plan->why_no_graph;
    snprintf(why, room, "there is nothing to do");
    bool has_any_work = false;
    for (const RecordedCall *call = plan->calls; call; call = call->next) {
        const char *algorithm = call->cached.job.summary.algorithm;
        if (!has_work(call))
            continue;
        if (!call->is_for_gpu) {
            snprintf(why, room, "call %zu, %s, is for the CPU", call->number, algorithm);
            return true;
        }
        if (call->cached.plan->route != &cuda_route) {
            snprintf(why, room, "call %zu, %s, falls back to the CPU", call->number, algorithm);
            return true;
        }
        if (cuda_host_reader(call->cached.plan)) {
            snprintf(why, room, "call %zu, %s, has a function that reads host memory", call->number, algorithm);
            return true;
        }
        if (call->mirrored) {
            snprintf(why, room, "call %zu, %s, copies its %s between host and device", call->number, algorithm,
                     call->mirrored);
            return true;
        }
        has_any_work = true;
    }
    return !has_any_work;
}

BoundJobs bind_calls(const rj_plan *plan, Fault *fault)
{
    BoundJob *jobs = calloc(plan->call_count + 1, sizeof *jobs);
    size_t count = 0;
    if (!jobs)
        fault_out_of_memory(fault);
    for (RecordedCall *call = plan->calls; jobs && call; call = call->next) {
        if (!has_work(call))
            continue;
        jobs[count] = (BoundJob){&call->cached.job, plan_for_gpu_alone(call, plan->context, fault), call->bases};
        count++;
    }
    return (BoundJobs){jobs, count};
}

static void make_graph(rj_plan *plan, const Report *report, Fault *fault)
{
    const BoundJobs jobs = bind_calls(plan, fault);
    if (!fault->status)
        plan->graph = graph_create(plan->context, jobs, fault);
    free((void *)jobs.at);
    plan->graph_report.route = report->route == RJ_ROUTE_PRECOMPILED ? RJ_ROUTE_PRECOMPILED : RJ_ROUTE_CACHED;
    plan->graph_report.lifted = report->lifted;
}

static bool may_sort_in_pieces(const rj_plan *plan)
{
    for (const RecordedCall *call = plan->calls; call; call = call->next)
        if (call->cached.job.sorted_arrays && call->has_host_arrays)
            return true;
    return false;
}

/* Calls that are made one by one use the context's scratch. A sort that goes in pieces needs less than was
 * measured, and finds that when it runs. */
static void reserve_scratch(const rj_plan *plan, Fault *fault)
{
    rj_context *rj = plan->context;
    const size_t gpu_bytes = rj->dry_run.gpu_bytes;
    const size_t cpu_bytes = rj->dry_run.cpu_bytes;
    if (gpu_bytes)
        cuda_reserve_scratch(rj, gpu_bytes, fault);
    if (fault->status == RJ_ERROR_MEMORY && may_sort_in_pieces(plan))
        fault->status = RJ_OK;
    if (cpu_bytes && !fault->status)
        cpu_reserve(rj, cpu_bytes, fault);
}

static bool prepare(rj_plan *plan, Report *report, Fault *fault)
{
    rj_context *rj = plan->context;
    Fault ignored = {RJ_OK, ""};
    for (RecordedCall *call = plan->calls; call; call = call->next) {
        plan->has_host_arrays |= call->has_host_arrays;
        plan->follows_pointers |= call->cached.job.follower.function != NULL;
        if (call->ordinal >= 0 && !plan->device.context)
            device_open(&plan->device, call->ordinal, &ignored);
        if (!functions_exist(call, fault))
            return false;
    }

    /* A dry run of the calls gives each its route, and measures their scratch. */
    compile_side_by_side(plan, report, fault);
    rj->dry_run.gpu_bytes = 0;
    rj->dry_run.cpu_bytes = 0;
    for (RecordedCall *call = plan->calls; call && !fault->status; call = call->next)
        replay(call, rj, REPLAY_DRY, report, fault);
    if (fault->status)
        return false;

    if (explain_lack_of_graph(plan)) {
        report->why = plan->why_no_graph;
        reserve_scratch(plan, fault);
    } else {
        make_graph(plan, report, fault);
    }
    return !fault->status;
}

static void free_plan(rj_plan *plan)
{
    recorded_calls_free(plan->calls);
    recorded_calls_free(plan->loop_test);
    free(plan);
}

static rj_plan *make_plan(rj_context *rj, Recording *recording, Report *report, Fault *fault)
{
    rj_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        fault_out_of_memory(fault);
        return NULL;
    }
    plan->context = rj;
    plan->holders = 1;
    plan->calls = recording->first;
    plan->call_count = recording->count;
    recording->first = NULL;
    report->call_count = plan->call_count;
    if (!prepare(plan, report, fault)) {
        report->why = NULL;
        free_plan(plan);
        return NULL;
    }

    pthread_mutex_lock(&plans_lock);
    plan->next = plans;
    plans = plan;
    pthread_mutex_unlock(&plans_lock);
    return plan;
}

rj_status rj_end_plan(rj_context *rj, rj_plan **plan)
{
    Fault fault;
    if (plan)
        *plan = NULL;
    if (!context_is_given(rj, &fault))
        return report_fault(rj, &fault, __func__);

    trace_begin(__func__);
    Report report = {.job.algorithm = __func__, .route = RJ_ROUTE_CPU, .is_of_plan = true};
    Recording *recording = take_recording(rj);
    if (!recording)
        fault_set(&fault, RJ_ERROR_ARGUMENT, "rj: it is recording no plan; call rj_begin_plan first");
    else if (recording->fault.status)
        fault = recording->fault;
    else if (!plan)
        fault_set(&fault, RJ_ERROR_ARGUMENT, "plan: it is null; pass the address of an rj_plan pointer");
    else
        *plan = make_plan(rj, recording, &report, &fault);
    free_recording(recording);
    trace_end();
    return report_call(rj, &report, report.why, &fault);
}

/* ---- Destroying ---- */

/* A context that is ending waits for the plan's lock, so it lasts for as long as this needs it. */
static void leave_context(rj_plan *plan)
{
    Fault ignored = {RJ_OK, ""};
    lock_take(&plan->lock);
    if (plan->context)
        cuda_drain(plan->context, &ignored);
    graph_destroy(plan->graph);
    plan->graph = NULL;
    plan->context = NULL;
    lock_give(&plan->lock);
}

static void let_go(rj_plan *plan)
{
    if (atomic_fetch_sub(&plan->holders, 1) == 1)
        free_plan(plan);
}

void rj_plan_destroy(rj_plan *plan)
{
    if (!plan)
        return;
    leave_context(plan);
    pthread_mutex_lock(&plans_lock);
    rj_plan **place = &plans;
    while (*place != plan)
        place = &(*place)->next;
    *place = plan->next;
    pthread_mutex_unlock(&plans_lock);
    let_go(plan);
}

/* NULL if the context has none left. */
static rj_plan *hold_plan_of(const rj_context *context)
{
    pthread_mutex_lock(&plans_lock);
    rj_plan *plan = plans;
    while (plan && plan->context != context)
        plan = plan->next;
    if (plan)
        plan->holders++;
    pthread_mutex_unlock(&plans_lock);
    return plan;
}

/* A default context ends with its thread, while another may be running or destroying one of its plans. */
void abandon_plans(rj_context *context)
{
    free_recording(take_recording(context));
    for (rj_plan *plan; (plan = hold_plan_of(context));) {
        leave_context(plan);
        let_go(plan);
    }
}
