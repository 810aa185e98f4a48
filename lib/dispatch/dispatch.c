/* Which route a job takes. `reason` throughout receives what kept it off the GPU, if anything did. */
#include "lib/dispatch/dispatch.h"

#include "lib/bindings/locate.h"
#include "lib/bindings/stream_order.h"
#include "lib/context/reports.h"
#include "lib/cpu/route.h"
#include "lib/cuda/route.h"
#include "lib/cuda/runtime/streams.h"
#include "lib/dispatch/addresses.h"
#include "lib/dispatch/fallback.h"
#include "lib/dispatch/forms.h"
#include "lib/dispatch/offload.h"
#include "lib/dispatch/pieces.h"
#include "lib/dispatch/warnings.h"

/* The CPU is the last resort, so if it declines, that is the call's fault. */
static inline bool plan_for_cpu(Invocation *invocation, const char *why)
{
    invocation->report.route = RJ_ROUTE_CPU;
    invocation->report.why = why;
    invocation->report.job = invocation->run.job->cpu_summary;
    return find_plan(invocation, &cpu_route, false, &invocation->call.fault).verdict == PLANNED;
}

/* Runs the job's plan for the GPU. A sort that finds no room there goes in pieces. */
static inline void run_on_gpu(Invocation *invocation, const Run *run)
{
    const Plan *plan = invocation->cached->plan;
    run_plan(invocation, run);
    if (run->call->fault.status == RJ_ERROR_MEMORY && run->job->sorted_arrays)
        sort_in_pieces(invocation->cached, run, cuda_checks_functions(plan));
}

/* ---- A job that has arrays on the device, or a context that is RJ_CUDA ---- */

/* Only its run tells whether the GPU can have the host memory that a function reads. */
static Answer answer_after_run(Invocation *invocation, const Plan *plan, Fault *reason)
{
    Fault *fault = &invocation->call.fault;
    const bool may_decline = fault->status == RJ_ERROR_UNAVAILABLE || fault->status == RJ_ERROR_COMPILE;
    if (!may_decline || !cuda_host_reader(plan))
        return (Answer){PLANNED, .plan = plan};
    *reason = *fault;
    fault->status = RJ_OK;
    return (Answer){DECLINED, .culprit = cuda_host_reader(plan)};
}

static inline Answer try_gpu(Invocation *invocation, bool checks_functions, Fault *reason)
{
    const Answer answer = find_plan(invocation, &cuda_route, checks_functions, reason);
    if (answer.verdict != PLANNED)
        return answer;
    run_on_gpu(invocation, &invocation->run);
    return answer_after_run(invocation, answer.plan, reason);
}

static Answer refuse_capture_in_doubt(const FunctionUse *follower, Fault *reason)
{
    fault_set(reason, RJ_ERROR_ARGUMENT,
              "stream: it is being captured into a graph, and %s follows pointers that may lead to host memory; "
              "point them to device memory, and make the call once before the capture",
              follower->function->definition.name);
    return (Answer){.verdict = FAILED};
}

/* Not inlined, so that other calls do not pay for it. */
__attribute__((noinline)) static Answer try_following_pointers(Invocation *invocation, Fault *reason)
{
    const Run *run = &invocation->run;
    Fault *fault = &invocation->call.fault;
    const Choice choice = choose_form(run);
    if (choice.form == AS_TEXT)
        return try_gpu(invocation, false, reason);
    if (!run->report->dry && cuda_is_capturing(run->context))
        return refuse_capture_in_doubt(&run->job->follower, reason);

    /* The machine code goes first. It is needless if it reads device memory alone, or follows nothing. */
    const Answer answer = try_gpu(invocation, true, reason);
    const Report *report = run->report;
    const bool is_needless = !report->read_host && (report->read_device || !report->rounds);
    learn_from_code(run, choice, is_needless && answer.verdict != FAILED && !fault->status);

    /* Then the text takes over if the code is declined, or lacks the memory for its rounds. */
    const bool has_given_up = answer.verdict == DECLINED || fault->status == RJ_ERROR_MEMORY;
    if (!has_given_up || !is_needless || choice.form == AS_CODE)
        return answer;
    reason->status = RJ_OK;
    fault->status = RJ_OK;
    run->report->rounds = 0;
    return try_gpu(invocation, false, reason);
}

static inline Answer try_text_if_safe(Invocation *invocation, Fault *reason)
{
    return invocation->run.job->follower.function ? try_following_pointers(invocation, reason)
                                                  : try_gpu(invocation, false, reason);
}

/* Machine code gives out the host's own addresses of constants, and is declined if it gives out that of a copy.
 * The CPU is then no help, since it would work on copies of the device's arrays. */
__attribute__((noinline)) static Answer try_showing_addresses(Invocation *invocation, Fault *reason)
{
    Fault doubt;
    if (has_true_addresses(&invocation->run, &doubt))
        return try_text_if_safe(invocation, reason);
    const Answer answer = try_gpu(invocation, true, reason);
    if (answer.verdict != DECLINED)
        return answer;
    *reason = doubt;
    return (Answer){.verdict = FAILED};
}

static void route_to_gpu(Invocation *invocation, Fault *reason)
{
    const Run *run = &invocation->run;
    const Answer answer = run->job->shows_addresses ? try_showing_addresses(invocation, reason)
                                                    : try_text_if_safe(invocation, reason);
    if (answer.verdict == PLANNED)
        return;
    if (answer.verdict == FAILED || run->context->backend != RJ_AUTO || run->job->without_loop.function) {
        invocation->call.fault = *reason;
        return;
    }

    /* The data is on the GPU, and the job cannot be. */
    if (!run->report->dry && cuda_is_capturing(run->context)) {
        fault_set(&invocation->call.fault, RJ_ERROR_ARGUMENT,
                  "stream: it is being captured into a graph, and this call would run on the CPU, because %s",
                  reason->message);
        return;
    }
    warn_of_fallback(run->job->summary.algorithm, answer.culprit, reason->message);
    if (plan_for_cpu(invocation, reason->message))
        run_on_host_mirrors(invocation);
}

/* ---- A job whose arrays are all in host memory. Each of these says whether the call is over. ---- */

/* The job has no form for the CPU, so only the lack of a GPU sends it there, to be told so. */
static bool try_only_route(Invocation *invocation, Fault *reason)
{
    if (find_plan(invocation, &cuda_route, false, reason).verdict == PLANNED)
        run_on_gpu(invocation, &invocation->run);
    else if (reason->status == RJ_ERROR_UNAVAILABLE)
        return false;
    else
        invocation->call.fault = *reason;
    return true;
}

/* Nobody asked for the GPU. So whatever goes wrong there is no fault of the call's, and leaves the inputs as they
 * were. Not inlined, so that other calls do not pay for its stack. */
__attribute__((noinline)) static bool try_offload(Invocation *invocation, Fault *reason)
{
    if (find_plan(invocation, &cuda_route, true, reason).verdict == PLANNED) {
        Call attempt;
        call_begin(&attempt);
        Run run = invocation->run;
        run.most_mirrored_bytes = bytes_worth_mirroring(&run);
        run.call = &attempt;
        run.all_or_nothing = true;
        run_on_gpu(invocation, &run);
        call_end(&attempt);
        if (call_failed(&attempt))
            *reason = attempt.fault;
    }
    note_offload(&invocation->run, reason->status);
    return reason->status == RJ_OK;
}

static void route_host_arrays(Invocation *invocation, Fault *reason)
{
    Run *run = &invocation->run;
    const char *why = run->context->backend == RJ_CPU ? "the context is RJ_CPU" : reason_to_stay(run);
    if (!why) {
        if (run->job->without_loop.function ? try_only_route(invocation, reason) : try_offload(invocation, reason))
            return;
        why = reason->message;
    }
    if (!call_failed(run->call) && (!run->has_driver || follow_stream(run)) && plan_for_cpu(invocation, why))
        run_plan(invocation, run);
}

/* ---- Any job ---- */

static inline void route(Invocation *invocation, Fault *reason)
{
    if (invocation->report.architecture)
        find_plan(invocation, &cuda_ahead_route, false, &invocation->call.fault);
    else if (locate_arrays(&invocation->run))
        (is_for_gpu(&invocation->run) ? route_to_gpu : route_host_arrays)(invocation, reason);
}

__attribute__((cold)) static void record_into_plan(Invocation *invocation)
{
    RecordedCall *recorded = end_recorded_call(&invocation->call);
    add_to_recording(invocation->run.context, recorded, invocation->report.job.algorithm, &invocation->call.fault);
    invocation->report.recorded = true;
}

rj_status dispatch(Call *call)
{
    Invocation *invocation = invocation_of(call);
    Fault reason;
    reason.status = RJ_OK;
    if (invocation->is_recorded) {
        record_into_plan(invocation);
    } else {
        if (bind_job(invocation))
            route(invocation, &reason);
        invocation_end(invocation);
    }
    const bool why_is_brief = invocation->report.why == reason.message;
    return report_call(invocation->run.context, &invocation->report, why_is_brief, &call->fault);
}

/* ---- A call that has no status to return ---- */

static void route_or_fall_back(Invocation *invocation, Fault *reason)
{
    Run *run = &invocation->run;
    Fault *fault = &invocation->call.fault;
    invocation->report.dry = false;
    invocation->report.architecture = 0;
    run->is_async = false;
    run->all_or_nothing = true;
    route(invocation, reason);
    if (!fault->status)
        return;

    /* The arrays are as they were, or in stably sorted runs. */
    *reason = *fault;
    fault->status = RJ_OK;
    if (plan_for_cpu(invocation, reason->message))
        run_plan(invocation, run);
}

bool dispatch_or_fall_back(Call *call)
{
    Invocation *invocation = invocation_of(call);
    Fault reason;
    reason.status = RJ_OK;
    if (bind_job(invocation))
        route_or_fall_back(invocation, &reason);
    invocation_end(invocation);
    if (call_failed(call))
        return false;
    const bool why_is_brief = invocation->report.why == reason.message;
    report_call(invocation->run.context, &invocation->report, why_is_brief, &call->fault);
    return true;
}

/* ---- Recorded calls ---- */

RecordedCall *end_recorded_call(Call *call)
{
    Invocation *invocation = invocation_of(call);
    RecordedCall *recorded = NULL;
    if (bind_job(invocation) && locate_arrays(&invocation->run) &&
        keep_run(invocation->recorded, &invocation->run)) {
        recorded = invocation->recorded;
        invocation->recorded = NULL;
    }
    invocation_end(invocation);
    return recorded;
}

bool replay(RecordedCall *recorded, rj_context *context, ReplayMode mode, Report *report, Fault *fault)
{
    Invocation invocation;
    Fault reason;
    reason.status = RJ_OK;
    invocation_resume(&invocation, context, recorded);
    if (bind_job(&invocation)) {
        invocation.run.is_async &= mode == REPLAY_AS_CALL;
        invocation.report.dry |= mode == REPLAY_DRY;
        route(&invocation, &reason);
    }
    invocation_end(&invocation);
    add_report(report, &invocation.report);

    const Fault *own = &invocation.call.fault;
    return !own->status || blame_recorded_call(recorded, own, fault);
}

bool may_go_as_text(RecordedCall *recorded, rj_context *context, ReplayMode mode)
{
    if (!recorded->cached.job.follower.function)
        return true;
    Invocation invocation;
    invocation_resume(&invocation, context, recorded);
    const bool is_bound = bind_job(&invocation) && locate_arrays(&invocation.run);
    invocation.run.is_async &= mode == REPLAY_AS_CALL;
    const bool is_safe = is_bound && choose_form(&invocation.run).form == AS_TEXT;
    invocation_end(&invocation);
    return is_safe;
}

const Plan *plan_for_gpu_alone(RecordedCall *recorded, rj_context *context, Fault *fault)
{
    Invocation invocation;
    Fault *own = &invocation.call.fault;
    invocation_resume(&invocation, context, recorded);
    const Plan *plan = bind_job(&invocation) ? find_plan(&invocation, &cuda_route, false, own).plan : NULL;
    invocation_end(&invocation);
    if (!own->status)
        return plan;
    blame_recorded_call(recorded, own, fault);
    return NULL;
}
