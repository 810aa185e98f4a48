#include "lib/cuda/shadows.h"

#include "lib/cuda/jit/kernel_cache.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/transfer.h"
#include "lib/job/finish.h"
#include "lib/job/primitives.h"

/* Its memory is laid out as a mirror's is: it stands for the bytes from a BLOCK_ALIGNMENT boundary on. */
typedef struct Shadow {
    const Mirror *mirror;
    const Mirrors *mirrors; /* That it is among. */
    char *work;             /* Where the job finds the first byte of the mirror's home. */
    char *start;            /* What that must hold when a run begins, or NULL. */
    struct Shadow *next;
} Shadow;

static bool is_of_host(const Shadow *shadow)
{
    return shadow->mirrors->memory == IN_HOST_MEMORY;
}

/* An array on the GPU can serve as its own start, unless the changes are to be found by comparison. */
static bool needs_snapshot(const Shadow *shadow)
{
    return is_of_host(shadow) ? shadow->mirror->needs_content : shadow->mirror->is_compared;
}

static bool holds(const Shadow *shadow, uintptr_t address)
{
    return address >= shadow->mirror->home.begin && address < shadow->mirror->home.end;
}

/* ---- Planning ---- */

static void add_shadows(const Run *run, const Mirrors *mirrors, Shadows *shadows)
{
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        const Shadow fresh = {mirror, mirrors, .next = shadows->list};
        Shadow *shadow = mirror->is_written ? call_copy(run->call, &fresh, sizeof fresh) : NULL;
        if (!shadow)
            continue;
        const size_t copies = (size_t)!is_of_host(shadow) + needs_snapshot(shadow);
        shadows->bytes = saturating_add(shadows->bytes, copies * whole_blocks(mirror->bytes));
        shadows->list = shadow;
    }
}

void shadows_plan(const Run *run, const Mirrors *of_host, Shadows *shadows)
{
    *shadows = (Shadows){0};
    mirrors_plan(run, NULL, IN_DEVICE_MEMORY, &shadows->of_gpu[0]);
    mirrors_plan(run, NULL, IN_MANAGED_MEMORY, &shadows->of_gpu[1]);
    add_shadows(run, of_host, shadows);
    for (size_t k = 0; k < COUNT_OF(shadows->of_gpu); k++)
        add_shadows(run, &shadows->of_gpu[k], shadows);
}

/* ---- Filling ---- */

static void copy_whole(const Run *run, const Shadow *shadow, char *to, const char *from)
{
    gpu_transfer(run->context, to, from, extent_bytes(shadow->mirror->home), &run->call->fault);
}

/* Returns the end of what it takes of `memory`. */
static char *place_shadow(const Run *run, Shadow *shadow, char *memory)
{
    const Mirror *mirror = shadow->mirror;
    const size_t offset = mirror->home.begin % BLOCK_ALIGNMENT;
    char *original = is_of_host(shadow) ? mirror->at + offset : (char *)mirror->home.begin;
    shadow->work = is_of_host(shadow) ? original : memory + offset;
    shadow->start = mirror->needs_content ? original : NULL;
    if (!is_of_host(shadow))
        memory += whole_blocks(mirror->bytes);
    if (!needs_snapshot(shadow))
        return memory;

    shadow->start = memory + offset;
    copy_whole(run, shadow, shadow->start, original);
    return memory + whole_blocks(mirror->bytes);
}

static void redirect_bases(const Run *run, const Shadow *shadow, char **bases)
{
    const Buffers *buffers = &run->job->buffers;
    const uintptr_t distance = (uintptr_t)shadow->work - shadow->mirror->home.begin;
    for (size_t k = 0; k < buffers->argument_count; k++) {
        const ByteRange used = buffers->arguments[k].used;
        if (!range_is_empty(used) && holds(shadow, extent_at(run->bases[k], used).begin))
            bases[k] = (char *)((uintptr_t)run->bases[k] + distance);
    }
}

char **shadows_fill(const Run *run, const Shadows *shadows, char *const *bases, char *memory)
{
    char **redirected = call_copy(run->call, bases, run->job->buffers.count * sizeof *bases);
    for (Shadow *shadow = shadows->list; shadow && redirected; shadow = shadow->next) {
        memory = place_shadow(run, shadow, memory);
        if (is_of_host(shadow))
            continue;
        redirect_bases(run, shadow, redirected);
        if (shadow->start)
            copy_whole(run, shadow, shadow->work, shadow->start);
    }
    return redirected;
}

void shadows_restore(const Run *run, const Shadows *shadows)
{
    for (const Shadow *shadow = shadows->list; shadow; shadow = shadow->next)
        if (shadow->start)
            copy_whole(run, shadow, shadow->work, shadow->start);
}

/* ---- Committing ---- */

/* A job over three buffers: copies each byte of the first that differs from the second's to the third. */
static bool describe_commit(Call *call, Job *job, size_t bytes)
{
    call->job = job;
    call->buffers = &job->buffers;
    Iter *work = temporary(call, number_type(RJ_U8), fixed_length(bytes));
    Iter *start = temporary(call, number_type(RJ_U8), fixed_length(bytes));
    Iter *home = temporary(call, number_type(RJ_U8), fixed_length(bytes));
    Iter *changed = transformed(call, ZIP(call, work, start), functor_builtin(call, RJ_NOT_EQUAL_TO), USE_TEST);
    add_masked_copy(call, work, changed, home);
    return job_finish(call);
}

/* The bytes that the job has left alone may be another thread's. */
static void commit_changes(const Queue *queue, const Run *run, const Shadow *shadow)
{
    const Device *device = &run->context->gpu->device;
    char *const bases[] = {shadow->work, shadow->start, (char *)shadow->mirror->home.begin};
    Job job = {0};
    CudaPlan plan = {.card = device->card};
    Call call = {0};
    call_begin(&call);
    if (describe_commit(&call, &job, extent_bytes(shadow->mirror->home)) && plan_steps(&call, &job, &plan) &&
        find_kernels(plan.steps, device->ordinal, &call.fault) &&
        load_kernels(plan.steps, &(Loader){&call, device, run->report, false}))
        queue_steps(queue, &plan, bases, NULL);
    if (call_failed(&call))
        *queue->fault = call.fault;
    call_end(&call);
}

/* The job has written every element of these arrays, which are dense. */
static void commit_outputs(const Run *run, const Shadow *shadow)
{
    for (const Access *access = shadow->mirrors->accesses; access; access = access->next) {
        const Extent home = extent_of(run, access->array);
        if (access->reach.writes && holds(shadow, home.begin))
            gpu_transfer(run->context, (void *)home.begin, shadow->work + (home.begin - shadow->mirror->home.begin),
                         extent_bytes(home), &run->call->fault);
    }
}

/* What needs a kernel goes first, so that nothing has been written if that cannot be had. */
void shadows_commit(const Queue *queue, const Run *run, const Shadows *shadows)
{
    for (const Shadow *shadow = shadows->list; shadow && !queue->fault->status; shadow = shadow->next)
        if (!is_of_host(shadow) && shadow->mirror->is_compared)
            commit_changes(queue, run, shadow);
    for (const Shadow *shadow = shadows->list; shadow; shadow = shadow->next)
        if (!is_of_host(shadow) && !shadow->mirror->is_compared)
            commit_outputs(run, shadow);
}
