/* A job on the GPU: plan and compile every step, find memory, and only then launch. */
#include <stdlib.h>

#include "lib/cuda/cuda.h"
#include "lib/cuda/gpu.h"
#include "lib/cuda/kernel_cache.h"
#include "lib/cuda/mirrors.h"

static Launch *prepare(Job *job, const Step *step, const Device *device)
{
    Launch *launch = step ? NEW(&job->call, Launch, 1) : NULL;
    if (!launch) return NULL;
    *launch = (Launch){job, step, &device->card, .plan = plan_step(step, &device->card)};
    launch->step = planned_step(&job->call, step, &launch->plan);
    if (call_failed(&job->call)) return NULL;
    if (launch->plan.variant.file && !(launch->kernel = kernel_for(launch, device)) &&
        gpu_make_room(job->context, &job->call.fault))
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

static size_t room_for(size_t bytes)
{
    return saturating_multiply(divide_up(bytes, BLOCK_ALIGNMENT), BLOCK_ALIGNMENT);
}

/* Blocks last for the job. Steps run one after another, so they all have the same scratch, after the blocks. */
static bool find_memory(Job *job, Launch *launches)
{
    size_t blocks = 0, scratch = 0, tag_words = 0;
    for (const Block *block = job->blocks; block; block = block->next)
        blocks = saturating_add(blocks, room_for(block->bytes));
    for (const Launch *launch = launches; launch; launch = launch->next) {
        scratch = larger(scratch, launch->plan.scratch_bytes);
        tag_words = larger(tag_words, launch->plan.tag_words);
    }
    if (!gpu_reserve(job->context, saturating_add(blocks, scratch), saturating_multiply(tag_words, sizeof(Word)),
                     &job->call.fault))
        return false;
    uintptr_t at = (uintptr_t)job->context->gpu->scratch.at;
    for (Block *block = job->blocks; block; block = block->next)
        block->at = (char *)at, at += room_for(block->bytes);
    for (Launch *launch = launches; launch; launch = launch->next) launch->scratch = (char *)at;
    return true;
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

static void execute(Job *job, Launch *launches)
{
    rj_context *context = job->context;
    const bool blocks = !context->async || !all_in_device_memory(job);
    Block *const own_blocks = job->blocks;
    Mirrors mirrors = {0};
    if (blocks) gpu_drain(context, &job->call.fault);
    if (!only_transfers(job) && mirrors_make(job, IN_HOST_MEMORY, &mirrors)) place_mirrors(job, mirrors.list);
    if (!call_failed(&job->call) && find_memory(job, launches)) {
        job->refused = false, context->gpu->busy = true;
        mirrors_fill(job, &mirrors);
        for (Launch *launch = launches; launch && !call_failed(&job->call); launch = launch->next)
            launch->plan.run(launch);
        if (blocks) finish(job, &mirrors);
    }
    job->blocks = own_blocks;
    mirrors_free(&mirrors);
}

bool cuda_run(Job *job)
{
    const Missing *missing = &job->without_text;
    job->refused = true;
    if (missing->function)
        return call_fail(&job->call, RJ_ERROR_UNAVAILABLE, missing->argument,
                         "%s has no text for the GPU; define it with RJ_FUNCTION to run it there",
                         missing->function->definition.name);
    const Gpu *gpu = gpu_enter(job->context, &job->call.fault);
    if (!gpu) return false;
    job->context->report.route = RJ_ROUTE_PRECOMPILED;
    Launch *launches = prepare(job, job->steps, gpu->device);
    if (!call_failed(&job->call)) execute(job, launches);
    device_leave();
    return !call_failed(&job->call);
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
