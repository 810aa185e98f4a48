/* A job on the GPU. Planning compiles and loads every kernel. A run finds its memory, and only then launches. */
#include "lib/cuda/route.h"

#include "lib/bindings/lengths.h"
#include "lib/bindings/mirrors.h"
#include "lib/cuda/capture.h"
#include "lib/cuda/jit/kernel_cache.h"
#include "lib/cuda/rounds.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/scratch.h"

/* ---- Planning ---- */

static bool is_reason_to_decline(rj_status status)
{
    return status == RJ_ERROR_UNAVAILABLE || status == RJ_ERROR_COMPILE;
}

static Answer answer(const Call *call, const CudaPlan *plan, const Function *culprit)
{
    const rj_status status = call->fault.status;
    if (status == RJ_OK)
        return (Answer){PLANNED, .plan = &plan->plan};
    return (Answer){is_reason_to_decline(status) ? DECLINED : FAILED, .culprit = culprit};
}

/* A plan that has its functions, but no card and no steps yet. */
static CudaPlan *begin_plan(Call *call, const Route *route, const Request *request, const Function **culprit)
{
    const Lifting *liftings = NULL;
    if (request->checks_functions || request->job->without_text.function)
        liftings = lift_functions(call, request->job, request->checks_functions, culprit);
    CudaPlan *plan = NEW(call, CudaPlan, 1);
    if (!plan)
        return NULL;
    *plan = (CudaPlan){{route},
                       .ordinal = request->context->device,
                       .checks_functions = request->checks_functions,
                       .liftings = liftings,
                       .host_reader = host_reader_among(liftings)};
    request->report->route = RJ_ROUTE_PRECOMPILED;
    request->report->lifted = liftings;
    return plan;
}

/* A module takes device memory, which the pool may be holding. */
static bool load(const StepPlan *steps, Call *call, rj_context *context, Report *report)
{
    const Loader loader = {call, &context->gpu->device, report, .remembers_refusals = context->backend == RJ_AUTO};
    if (load_kernels(steps, &loader))
        return true;
    device_relax_capture_mode();
    return gpu_make_room(context, &call->fault) && load_kernels(steps, &loader);
}

/* A job that is moved to the GPU unasked must be able to go back, so it is never captured. */
static Gpu *enter(const CudaPlan *plan, rj_context *context, bool *is_captured, Fault *fault)
{
    *is_captured = false;
    return plan->checks_functions ? gpu_enter(context, fault) : gpu_enter_to_queue(context, is_captured, fault);
}

static bool plan_for_gpu(Call *call, const Job *job, const Gpu *gpu, CudaPlan *plan)
{
    plan->card = gpu->device.card;
    return plan_steps(call, job, plan) && find_kernels(plan->steps, plan->ordinal, &call->fault);
}

static Answer plan_job(Call *call, const Request *request)
{
    const Function *culprit = NULL;
    bool is_captured = false;
    CudaPlan *plan = begin_plan(call, &cuda_route, request, &culprit);
    const Gpu *gpu = plan ? enter(plan, request->context, &is_captured, &call->fault) : NULL;
    if (gpu) {
        device_relax_capture_mode();
        if (plan_for_gpu(call, request->job, gpu, plan))
            load(plan->steps, call, request->context, request->report);
        gpu_leave(request->context);
    }
    return answer(call, plan, culprit);
}

/* Their steps are planned only to find the kernels, and are strung into one list. */
static void load_together(Call *call, rj_context *context, const Job *const *jobs, size_t count, Report *report)
{
    StepPlan *steps = NULL;
    StepPlan **end = &steps;
    for (size_t k = 0; k < count; k++) {
        const Function *culprit = NULL;
        CudaPlan *plan = begin_plan(call, &cuda_route, &(Request){jobs[k], context, report, false}, &culprit);
        if (plan && plan_for_gpu(call, jobs[k], context->gpu, plan))
            *end = plan->steps;
        while (*end)
            end = &(*end)->next;
        call->fault.status = RJ_OK;
    }
    load(steps, call, context, report);
}

void cuda_load_together(rj_context *context, const Job *const *jobs, size_t count, Report *report, Fault *fault)
{
    Call call;
    call_begin(&call);
    if (count && gpu_enter_device(context, &call.fault)) {
        load_together(&call, context, jobs, count, report);
        gpu_leave(context);
    }
    call_end(&call);
    if (call_failed(&call) && !is_reason_to_decline(call.fault.status))
        *fault = call.fault;
}

bool cuda_checks_functions(const Plan *plan)
{
    return ((const CudaPlan *)plan)->checks_functions;
}

const Function *cuda_host_reader(const Plan *plan)
{
    const Lifting *reader = ((const CudaPlan *)plan)->host_reader;
    return reader ? reader->call->function : NULL;
}

static bool is_current(const Plan *base, const Request *request)
{
    const CudaPlan *plan = (const CudaPlan *)base;
    return plan->ordinal == request->context->device && plan->checks_functions == request->checks_functions &&
           (!plan->liftings || liftings_hold(plan->liftings));
}

/* ---- Memory ---- */

/* Lays out the mirrors of host arrays. Small results go to mapped memory, and the others into the pool. Returns
 * what the run needs there beside its status words. */
static size_t plan_memory(const CudaPlan *plan, const Run *run, char *const *counts, Mirrors *mirrors)
{
    *mirrors = (Mirrors){.memory = IN_HOST_MEMORY};
    if (plan->has_kernels && uses_memory(run, IN_HOST_MEMORY))
        mirrors_plan(run, counts, IN_HOST_MEMORY, mirrors);

    size_t bytes = plan->scratch_bytes;
    size_t mapped = 0;
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        mirror->is_mapped =
            !mirror->needs_content && mirror->bytes <= MAPPED_RESULT_BYTES && mapped < MAPPED_RESULTS;
        if (mirror->is_mapped)
            mapped++;
        else
            bytes = saturating_add(bytes, whole_blocks(mirror->bytes));
    }
    return plan->host_reader ? saturating_add(bytes, bytes_for_rounds(run, mirrors)) : bytes;
}

size_t cuda_scratch_bytes(const Plan *plan, const Run *run)
{
    const CudaPlan *own = (const CudaPlan *)plan;
    Mirrors mirrors;
    return saturating_add(own->status_bytes, plan_memory(own, run, NULL, &mirrors));
}

static void measure(const Plan *plan, const Run *run)
{
    note_scratch(&run->context->dry_run.gpu_bytes, cuda_scratch_bytes(plan, run));
}

/* Returns the end of what they take of `memory`. */
static char *place_mirrors(const Mirrors *mirrors, MappedResults *mapped, char *memory)
{
    size_t used = 0;
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        if (mirror->is_mapped) {
            mirror->at = mapped->results[used++];
        } else {
            mirror->at = memory;
            memory += whole_blocks(mirror->bytes);
        }
    }
    return memory;
}

/* ---- Running ---- */

/* The driver takes pageable memory as it is when a copy is queued, and not when the stream comes to it. */
static bool reads_pageable_memory(const Run *run)
{
    for (const Access *access = run->job->accesses; access; access = access->next) {
        const Location location = location_of(run, access->array);
        if (location.memory == IN_HOST_MEMORY && access->reach.reads && !location.is_known_to_driver)
            return true;
    }
    return false;
}

/* `error` is one that has been taken from the GPU already, or none. */
static void await_results(const Run *run, Mirrors *mirrors, DataError error)
{
    Fault *fault = &run->call->fault;
    mirrors_back_up(run, mirrors);
    if (!gpu_synchronize(run->context, &error, fault))
        return;
    if (leaves_results(data_error_status(&error)) && !fault->status)
        mirrors_send_home(run, mirrors);
    data_error_check(&error, fault);
}

/* `findings` is NULL unless the plan reads host memory. */
static void run_loaded(const CudaPlan *plan, const Run *run, Findings *findings)
{
    rj_context *context = run->context;
    Gpu *gpu = context->gpu;
    Fault *fault = &run->call->fault;
    const bool has_host_arrays = uses_memory(run, IN_HOST_MEMORY);
    const bool blocks = !run->is_async || has_host_arrays || findings;

    /* Only a call that neither waits nor grows the pool does nothing but queue. */
    if (blocks || pool_bytes_of(plan) > gpu->workspace.pool.bytes)
        device_relax_capture_mode();

    /* A call that blocks keeps earlier calls' data errors apart from its own. Before the host reads counts, backups
     * or pageable memory, the user's own work on the stream must be done too. */
    if (has_host_arrays && (run->job->counts || run->all_or_nothing || reads_pageable_memory(run)))
        gpu->busy = true;
    if (blocks && !gpu_drain(context, fault))
        return;

    /* All memory is taken before anything is written. */
    Mirrors mirrors;
    char *const *counts = has_host_arrays ? fetch_counts(run) : NULL;
    const size_t scratch_bytes = plan_memory(plan, run, counts, &mirrors);
    if (fault->status || !gpu_reserve_pool(context, saturating_add(plan->status_bytes, scratch_bytes), fault))
        return;
    if (!can_be_launched(plan, fault))
        return;
    Sink sink = {.stream = context->stream,
                 .overlaps_launches = plan->card.architecture >= OLDEST_TO_OVERLAP,
                 .last_is_kernel = !blocks};
    char *memory = pool_lend(&gpu->workspace.pool, &sink, plan->status_bytes, scratch_bytes, fault);
    char *staging = fault->status ? NULL : gpu_staging(context, mirrors.host_bytes, fault);
    if (fault->status)
        return;
    memory = place_mirrors(&mirrors, gpu->mapped, memory);
    memory = place_temporaries(run->job, GPU_SIDE, run->bases, memory);

    /* The work. */
    gpu->busy = true;
    char *const *bases = mirrors_fill(run, &mirrors, staging);
    const Queue queue = {&sink, &gpu->workspace, context, .fault = fault};
    if (findings) {
        if (run_in_rounds(&queue, plan, run, &mirrors, bases, memory, findings))
            await_results(run, &mirrors, findings->error);
        return;
    }
    queue_steps(&queue, plan, bases, memory);
    if (blocks)
        await_results(run, &mirrors, (DataError){0});
}

/* A plan for this run alone, whose functions have those callees inlined. NULL with a fault. */
static const CudaPlan *plan_with_callees(const CudaPlan *last, const Run *run, const Callees *callees)
{
    const Lifting *liftings = lift_with_callees(run->call, run->job, callees);
    CudaPlan *plan = NEW(run->call, CudaPlan, 1);
    if (!plan)
        return NULL;
    *plan = (CudaPlan){.ordinal = last->ordinal, .liftings = liftings, .host_reader = last->host_reader};
    const bool is_ready = plan_for_gpu(run->call, run->job, run->context->gpu, plan) &&
                          load(plan->steps, run->call, run->context, run->report);
    return is_ready ? plan : NULL;
}

/* Where a call through a pointer leads is not known until it is made. Each new callee starts the run again. */
__attribute__((noinline)) static void run_reading_host(const CudaPlan *plan, const Run *run)
{
    Findings findings = {0};
    while (plan) {
        const size_t known = findings.callees.count;
        run_loaded(plan, run, &findings);
        plan = findings.callees.count > known ? plan_with_callees(plan, run, &findings.callees) : NULL;
    }
}

static void run_on_stream(const CudaPlan *plan, const Run *run)
{
    if (plan->host_reader)
        run_reading_host(plan, run);
    else
        run_loaded(plan, run, NULL);
}

static void run_job(const Plan *base, const Run *run)
{
    const CudaPlan *plan = (const CudaPlan *)base;
    bool is_captured = false;
    if (!enter(plan, run->context, &is_captured, &run->call->fault))
        return;
    /* Its kernels are loaded already, unless the device has been reset. */
    if (run->report->route < RJ_ROUTE_PRECOMPILED)
        run->report->route = RJ_ROUTE_PRECOMPILED;
    run->report->lifted = plan->liftings;
    if (load(plan->steps, run->call, run->context, run->report))
        (is_captured ? capture_job : run_on_stream)(plan, run);
    gpu_leave(run->context);
}

const Route cuda_route = {plan_job, is_current, measure, run_job};

/* ---- For another machine ---- */

/* Cards of one architecture differ in size, and a launcher may pick a kernel by that. So a job is planned for cards
 * of all sizes. */
enum { MOST_MULTIPROCESSORS = 512 };

/* `previous` is the same step for the last size of card, or NULL. */
static void keep_kernels(Call *call, const Request *request, const StepPlan *step, const StepPlan *previous)
{
    const DryRun *dry_run = &request->context->dry_run;
    for (; step && !call_failed(call); step = step->next) {
        if (step->spec.variant.file && !(previous && hashes_equal(previous->key, step->key)))
            (dry_run->keep ? dry_run->keep : keep_on_disk)(step, request->report, &call->fault);
        previous = previous ? previous->next : NULL;
    }
}

static Answer plan_ahead(Call *call, const Request *request)
{
    const Function *culprit = NULL;
    CudaPlan *plan = begin_plan(call, &cuda_ahead_route, request, &culprit);
    for (size_t multiprocessors = 1; plan && multiprocessors <= MOST_MULTIPROCESSORS; multiprocessors *= 2) {
        const StepPlan *previous = plan->steps;
        plan->card = card_of(request->report->architecture, multiprocessors);
        if (!plan_steps(call, request->job, plan))
            break;
        keep_kernels(call, request, plan->steps, previous);
    }
    return answer(call, plan, culprit);
}

const Route cuda_ahead_route = {.plan = plan_ahead};
