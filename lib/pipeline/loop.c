/* Running a plan as a loop: in its graph if that can be done, and else from the host. Either way the condition is
 * read by a recorded call of the library's own, so it can be any iterator, anywhere. */
#include <stdlib.h>

#include "lib/context/reports.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/streams.h"
#include "lib/pipeline/pipeline.h"

typedef struct {
    rj_iter condition;
    size_t limit;
    size_t *rounds;
} Loop;

/* ---- The library's own calls ---- */

static RecordedCall *end_own_call(Call *call, PlanRun *run)
{
    RecordedCall *recorded = end_recorded_call(call);
    if (!recorded)
        run->fault = call->fault;
    return recorded;
}

static Iter *truth_of(Call *call, Iter *condition)
{
    return converted(call, first_of(call, condition), number_type(RJ_BOOL));
}

static RecordedCall *record_device_test(PlanRun *run, rj_iter condition, rj_iter state)
{
    BEGIN_INVOCATION(run->context, "loop test", true, INPUT(condition), OUTPUT(state));
    if (needs_job(call))
        add_copy(call, truth_of(call, args.condition), loop_test(call, args.state));
    return end_own_call(call, run);
}

static RecordedCall *record_host_test(PlanRun *run, rj_iter condition, bool *goes_on)
{
    BEGIN_INVOCATION(run->context, "loop test", true, INPUT(condition), RESULT(goes_on));
    if (needs_job(call))
        add_copy(call, truth_of(call, args.condition), args.goes_on);
    return end_own_call(call, run);
}

static RecordedCall *record_store(PlanRun *run, rj_iter begun, size_t *rounds)
{
    BEGIN_INVOCATION(run->context, "loop count", true, INPUT(begun), RESULT(rounds));
    if (needs_job(call))
        add_copy(call, args.begun, args.rounds);
    return end_own_call(call, run);
}

/* How these calls run is no part of the plan's report. */
static bool replay_own_call(RecordedCall *recorded, const PlanRun *run, ReplayMode mode, Fault *fault)
{
    Report ignored = {0};
    return replay(recorded, run->context, mode, &ignored, fault);
}

/* ---- On the device ---- */

/* The test's kernel must run whatever the data, or nothing would end the loop. */
static bool fits_in_graph(const RecordedCall *test)
{
    const Job *job = &test->cached.job;
    return !test->mirrored && !job->condition && !job->steps->next && !job->buffers.temporaries;
}

/* A fault here, such as an NVRTC that is too old for the test's kernel, only leaves the loop to the host. */
static bool make_loop(const PlanRun *run, RecordedCall *test, Fault *fault)
{
    if (!fits_in_graph(test))
        return false;
    const BoundJob bound_test = {&test->cached.job, plan_for_gpu_alone(test, run->context, fault), test->bases};
    const BoundJobs jobs = bind_calls(run->plan, fault);
    const bool is_made = !fault->status && graph_make_loop(run->plan->graph, run->context, jobs, bound_test, fault);
    free((void *)jobs.at);
    return is_made;
}

/* The graph keeps the loop of the latest condition. */
static bool has_loop_for(PlanRun *run, rj_iter condition)
{
    rj_plan *plan = run->plan;
    RecordedCall *test = record_device_test(run, condition, graph_loop_state(plan->graph));
    if (!test)
        return false;
    Fault ignored = {RJ_OK, ""};
    if (plan->loop_test && is_same_call(test, plan->loop_test) && functions_exist(plan->loop_test, &ignored)) {
        recorded_calls_free(test);
        return plan->has_loop;
    }
    recorded_calls_free(plan->loop_test);
    Fault fault = {RJ_OK, ""};
    plan->has_loop = make_loop(run, test, &fault);
    plan->loop_test = test;

    /* A lack of memory may pass, so then the next run tries again. */
    if (fault.status == RJ_ERROR_MEMORY) {
        recorded_calls_free(test);
        plan->loop_test = NULL;
    }
    return plan->has_loop;
}

static bool kernel_or_host_can_store(const rj_context *context, const size_t *rounds)
{
    return !rounds || host_can_reach(rounds) || is_on_gpu(rounds, sizeof *rounds, context->device);
}

/* Says whether the run is over. */
static bool loop_on_device(PlanRun *run, const Loop *loop)
{
    rj_plan *plan = run->plan;
    if (!graph_serves(run, REPLAY_AS_CALL) || !driver_has_conditionals() ||
        !kernel_or_host_can_store(run->context, loop->rounds))
        return false;
    if (!has_loop_for(run, loop->condition) || !may_go_as_text(plan->loop_test, run->context, REPLAY_AS_CALL))
        return run->fault.status;
    const bool waits = !run->context->async || plan->has_host_arrays || plan->loop_test->has_host_arrays;
    add_report(&run->report, &plan->graph_report);
    run->report.loops_on_device = true;
    return graph_launch_loop(plan->graph, run->context, loop->limit, loop->rounds, waits, &run->fault);
}

/* ---- On the host ---- */

static void run_rounds(PlanRun *run, RecordedCall *test, const bool *goes_on, size_t limit, size_t *begun)
{
    /* A dry run reads no condition, and one round shows all that there is to see. */
    if (run->report.dry) {
        if (replay_own_call(test, run, REPLAY_BLOCKING, &run->fault))
            run_round(run, REPLAY_BLOCKING);
        return;
    }
    while (!run->fault.status && replay_own_call(test, run, REPLAY_BLOCKING, &run->fault) && *goes_on &&
           *begun < limit) {
        ++*begun;
        run_round(run, REPLAY_BLOCKING);
    }
}

static void loop_on_host(PlanRun *run, const Loop *loop)
{
    bool goes_on = false;
    size_t begun = 0;
    RecordedCall *test = record_host_test(run, loop->condition, &goes_on);
    RecordedCall *store = test && loop->rounds ? record_store(run, rj_scalar(&begun), loop->rounds) : NULL;
    if (!run->fault.status) {
        run->report.why = run->plan->graph ? NULL : run->plan->why_no_graph;
        if (run->plan->graph)
            add_report(&run->report, &run->plan->graph_report);
        run_rounds(run, test, &goes_on, loop->limit, &begun);
        if (store)
            replay_own_call(store, run, REPLAY_BLOCKING, &run->fault);
    }
    recorded_calls_free(test);
    recorded_calls_free(store);
}

/* ---- Either ---- */

static bool is_outside_capture(PlanRun *run)
{
    return run->report.dry || !cuda_is_capturing(run->context) ||
           fault_set(&run->fault, RJ_ERROR_ARGUMENT,
                     "stream: it is being captured into a graph, which cannot hold a plan's loop; "
                     "end the capture first");
}

rj_status rj_plan_run_while(rj_plan *plan, rj_iter condition, size_t limit, size_t *rounds)
{
    PlanRun run;
    const Loop loop = {condition, limit, rounds};
    if (plan_run_begin(&run, plan, __func__) && is_outside_capture(&run) && !loop_on_device(&run, &loop))
        loop_on_host(&run, &loop);
    return plan_run_end(&run);
}
