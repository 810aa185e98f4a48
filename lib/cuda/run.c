/* A job on the GPU: plan and compile every step, find memory, and only then launch. */
#include <stdlib.h>

#include "lib/cuda/cuda.h"
#include "lib/cuda/gpu.h"
#include "lib/cuda/kernel_cache.h"
#include "lib/cuda/mirrors.h"
#include "lib/lift/job.h"

static bool plan(Launch *launch, Job *job, const Step *step, const Card *card)
{
    *launch = (Launch){job, step, card, .plan = plan_step(step, card)};
    launch->step = planned_step(&job->call, step, &launch->plan);
    return !call_failed(&job->call);
}

static Launch *prepare(Job *job, const Step *step, const Device *device)
{
    Launch *launch = step ? NEW(&job->call, Launch, 1) : NULL;
    if (!launch || !plan(launch, job, step, &device->card)) return NULL;
    if (launch->plan.variant.file && !(launch->kernel = kernel_for(launch, device)) &&
        pool_make_room(job->context, &job->call.fault))
        launch->kernel = kernel_for(launch, device);
    launch->next = prepare(job, step->next, device);
    return launch;
}

static bool only_transfers(const Job *job)
{
    for (const Step *step = job->steps; step; step = step->next)
        if (!is_transfer(step)) return false;
    return true;
}

static bool all_in_device_memory(const Job *job)
{
    for (const Access *access = job->accesses; access; access = access->next)
        if (access->memory == IN_HOST_MEMORY) return false;
    return true;
}

/* Small results go to the mailbox, and any other mirror becomes one of the job's blocks. */
static void place_mirrors(Job *job, Mirror *mirror)
{
    Mailbox *mailbox = job->context->gpu->mailbox;
    for (size_t used = 0; mirror; mirror = mirror->next) {
        mirror->shared = !mirror->needs_content && mirror->block.bytes <= sizeof *mailbox->results &&
                         used < COUNT_OF(mailbox->results);
        if (mirror->shared)
            mirror->block.at = mailbox->results[used++];
        else
            mirror->block.next = job->blocks, job->blocks = &mirror->block;
    }
}

/* Blocks last for the job. Steps run one after another, so they all have the same tags and scratch. */
typedef struct {
    size_t tag_bytes, scratch_bytes; /* The blocks are part of the scratch. */
} Needs;

static Needs needs_of(const Job *job, const Launch *launches)
{
    size_t bytes = 0, tag_words = 0;
    for (const Launch *launch = launches; launch; launch = launch->next) {
        bytes = larger(bytes, whole_blocks(launch->plan.scratch_bytes));
        tag_words = larger(tag_words, launch->plan.tag_words);
    }
    for (const Block *block = job->blocks; block; block = block->next)
        bytes = saturating_add(bytes, whole_blocks(block->bytes));
    return (Needs){whole_blocks(saturating_multiply(tag_words, sizeof(Word))), bytes};
}

static bool find_memory(Job *job, Launch *launches, Needs needs)
{
    uintptr_t at = (uintptr_t)pool_lend(job->context, needs.tag_bytes, needs.scratch_bytes, &job->call.fault);
    for (Block *block = job->blocks; block; block = block->next)
        block->at = (char *)at, at += whole_blocks(block->bytes);
    for (Launch *launch = launches; launch; launch = launch->next) launch->scratch = (char *)at;
    return !call_failed(&job->call);
}

/* Outputs go home even after trouble, since a count comes with a short output; but a bad segment leaves them alone.
 */
static void finish(Job *job, const Mirrors *mirrors)
{
    Fault *fault = &job->call.fault;
    Trouble trouble = {0};
    if (!gpu_synchronize(job->context, &trouble, fault)) return;
    if (!is_bad_segment(&trouble)) mirrors_send_home(job, mirrors);
    gpu_drain(job->context, fault);
    trouble_check(&trouble, fault);
}

static void execute(Job *job, Launch *launches, const Mirrors *mirrors, Needs needs)
{
    rj_context *context = job->context;
    const bool blocks = !context->async || !all_in_device_memory(job);
    if ((blocks && !gpu_drain(context, &job->call.fault)) || !find_memory(job, launches, needs)) return;
    job->refused = false, context->gpu->busy = true;
    mirrors_fill(job, mirrors);
    for (Launch *launch = launches; launch && !call_failed(&job->call); launch = launch->next)
        launch->plan.run(launch);
    if (blocks) finish(job, mirrors);
}

static void measure_or_execute(Job *job, Launch *launches)
{
    DryRun *dry_run = &job->context->dry_run;
    Block *const own_blocks = job->blocks;
    Mirrors mirrors = {0};
    if (!only_transfers(job) && mirrors_make(job, IN_HOST_MEMORY, &mirrors)) place_mirrors(job, mirrors.list);
    const Needs needs = needs_of(job, launches);
    if (dry_run->active)
        dry_run->gpu_bytes = larger(dry_run->gpu_bytes, saturating_add(needs.tag_bytes, needs.scratch_bytes));
    else if (!call_failed(&job->call))
        execute(job, launches, &mirrors, needs);
    job->blocks = own_blocks;
    mirrors_free(&mirrors);
}

static bool has_text(Job *job)
{
    return !job->without_text.function || lift_job(job);
}

bool cuda_run(Job *job)
{
    job->refused = true;
    const Gpu *gpu = has_text(job) ? gpu_enter(job->context, &job->call.fault) : NULL;
    if (!gpu) return false;
    job->context->report.route = RJ_ROUTE_PRECOMPILED;
    Launch *launches = prepare(job, job->steps, &gpu->device);
    if (!call_failed(&job->call)) measure_or_execute(job, launches);
    device_leave();
    return !call_failed(&job->call);
}

/* ---- For another machine ---- */

/* Cards of one architecture differ in size, and a launcher may pick a kernel by that. So each step is planned for
 * cards of all sizes. */
enum { MOST_MULTIPROCESSORS = 512 };

static void compile_step_ahead(Job *job, const Step *step)
{
    const DryRun *dry_run = &job->context->dry_run;
    Hash last = {0};
    for (size_t multiprocessors = 1; multiprocessors <= MOST_MULTIPROCESSORS; multiprocessors *= 2) {
        const Card card = card_of(dry_run->architecture, multiprocessors);
        Launch launch;
        Hash key;
        if (!plan(&launch, job, step, &card) || !launch.plan.variant.file || !key_of(&launch, &key)) return;
        if (!hashes_equal(key, last)) (dry_run->keep ? dry_run->keep : keep_on_disk)(&launch);
        last = key;
    }
}

void cuda_compile_ahead(Job *job)
{
    if (!has_text(job)) return;
    job->context->report.route = RJ_ROUTE_PRECOMPILED;
    for (const Step *step = job->steps; step; step = step->next) compile_step_ahead(job, step);
}

/* ---- On the CPU, with device arrays ---- */

static bool fetch_to_host(Job *job, Mirrors *mirrors)
{
    if (!mirrors_make(job, IN_DEVICE_MEMORY, mirrors)) return false;
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        mirror->block.at = host_allocate(job->context, mirror->block.bytes);
        if (!mirror->block.at) return fault_out_of_memory(&job->call.fault);
    }
    mirrors_fill(job, mirrors);
    /* Managed arrays are used where they are, so the user's kernels must be done with them. */
    job->context->gpu->busy = true;
    return gpu_drain(job->context, &job->call.fault) && !call_failed(&job->call);
}

/* Outputs go home after trouble too, as they do from the GPU, so the fault is set aside while they travel. */
static void return_to_device(Job *job, const Mirrors *mirrors)
{
    const Fault met = job->call.fault;
    job->call.fault.status = RJ_OK;
    mirrors_send_home(job, mirrors);
    gpu_drain(job->context, &job->call.fault);
    if (met.status) job->call.fault = met;
}

bool cuda_lend_to_host(Job *job, bool (*run)(Job *job))
{
    if (job->context->dry_run.active) return run(job);
    if (!gpu_enter(job->context, &job->call.fault)) return false;
    Mirrors mirrors = {0};
    if (fetch_to_host(job, &mirrors)) {
        run(job);
        if (!job->refused) return_to_device(job, &mirrors);
    }
    for (Mirror *mirror = mirrors.list; mirror; mirror = mirror->next) free(mirror->block.at);
    mirrors_free(&mirrors);
    device_leave();
    return !call_failed(&job->call);
}
