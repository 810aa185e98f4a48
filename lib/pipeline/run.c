/* Running a plan once. */
#include "lib/context/reports.h"
#include "lib/core/trace.h"
#include "lib/cuda/route.h"
#include "lib/pipeline/pipeline.h"

static _Thread_local const PlanRun *innermost_run;

static bool is_running_here(const rj_plan *plan)
{
    const PlanRun *run = innermost_run;
    while (run && run->plan != plan)
        run = run->outer;
    return run;
}

static bool can_run(const PlanRun *run, Fault *fault)
{
    if (!run->context)
        return fault_set(fault, RJ_ERROR_ARGUMENT,
                         "plan: its context has been destroyed, or has ended with its thread; destroy plans first");
    if (run->context->recording)
        return fault_set(
            fault, RJ_ERROR_ARGUMENT,
            "plan: its context is recording another; call rj_end_plan first, or record the calls again");
    if (run->plan->device.context && !device_is_live(&run->plan->device))
        return fault_set(
            fault, RJ_ERROR_ARGUMENT,
            "plan: a reset of the device, a fork or the driver's end has taken its memory; record it again");
    for (RecordedCall *call = run->plan->calls; call; call = call->next)
        if (call->functions && !functions_exist(call, fault))
            return false;
    return true;
}

bool plan_run_begin(PlanRun *run, rj_plan *plan, const char *function)
{
    trace_begin(function);
    run->plan = plan;
    run->context = NULL;
    run->holds_plan = false;
    run->report = (Report){.job.algorithm = function, .route = RJ_ROUTE_CPU, .is_of_plan = true};
    run->fault.status = RJ_OK;
    if (!plan)
        return fault_set(&run->fault, RJ_ERROR_ARGUMENT, "plan: it is null; pass one that rj_end_plan has made");

    if (is_running_here(plan))
        return fault_set(&run->fault, RJ_ERROR_ARGUMENT,
                         "plan: it is running already; do not run it from its functors");

    lock_take(&plan->lock);
    run->context = plan->context;
    run->outer = innermost_run;
    innermost_run = run;
    run->holds_plan = true;
    run->report.call_count = plan->call_count;
    run->report.dry = run->context && run->context->dry_run.active;
    return can_run(run, &run->fault);
}

rj_status plan_run_end(PlanRun *run)
{
    trace_end();
    const rj_status status = report_call(run->context, &run->report, run->report.why, &run->fault);
    if (run->holds_plan) {
        innermost_run = run->outer;
        lock_give(&run->plan->lock);
    }
    return status;
}

static bool has_current_gpu_plan(const RecordedCall *call, rj_context *context)
{
    const Plan *plan = call->cached.plan;
    return plan && plan->route == &cuda_route && cuda_route.is_current(plan, &(Request){.context = context});
}

bool graph_serves(const PlanRun *run, ReplayMode mode)
{
    rj_plan *plan = run->plan;
    if (!plan->graph || plan->is_outdated)
        return false;

    /* The graph has the functions' text, which is not safe with all pointers. */
    plan->is_in_doubt = false;
    for (RecordedCall *call = plan->calls; call && plan->follows_pointers; call = call->next)
        plan->is_in_doubt |= has_work(call) && !may_go_as_text(call, run->context, mode);
    if (plan->is_in_doubt)
        return false;

    /* A translation of machine code holds only as long as that code, and the thread's way of rounding, are the
     * same. The calls are then planned again, and the graph cannot follow. */
    for (const RecordedCall *call = plan->calls; call && plan->graph_report.lifted; call = call->next)
        plan->is_outdated |= has_work(call) && !has_current_gpu_plan(call, run->context);
    return !plan->is_outdated && !run->report.dry;
}

static const char *why_one_by_one(const PlanRun *run)
{
    if (!run->plan->graph)
        return run->plan->why_no_graph;
    if (run->plan->is_outdated)
        return "the graph's translation of a plain function no longer holds";
    if (run->plan->is_in_doubt)
        return "a function follows pointers that may lead to host memory";
    return run->report.dry ? "nothing is launched" : "the stream is being captured";
}

/* As in a graph, a call that fails does not stop the later ones. */
void run_round(PlanRun *run, ReplayMode mode)
{
    const rj_plan *plan = run->plan;
    const bool waits = mode == REPLAY_BLOCKING || !run->context->async || plan->has_host_arrays;
    if (graph_serves(run, waits ? REPLAY_BLOCKING : mode) &&
        graph_launch(plan->graph, run->context, waits, &run->fault)) {
        add_report(&run->report, &plan->graph_report);
        return;
    }

    run->report.why = why_one_by_one(run);
    for (RecordedCall *call = plan->calls; call; call = call->next)
        if (has_work(call))
            replay(call, run->context, waits ? REPLAY_BLOCKING : mode, &run->report, &run->fault);
}

rj_status rj_plan_run(rj_plan *plan)
{
    PlanRun run;
    if (plan_run_begin(&run, plan, __func__))
        run_round(&run, REPLAY_AS_CALL);
    return plan_run_end(&run);
}
