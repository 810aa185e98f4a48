/* Making, setting and destroying contexts, and their memory. */
#include <pthread.h>
#include <stdlib.h>

#include "lib/context/reports.h"
#include "lib/context/scratch.h"
#include "lib/core/environment.h"
#include "lib/cpu/pool.h"
#include "lib/cuda/runtime/allocations.h"
#include "lib/cuda/runtime/device.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/streams.h"
#include "lib/pipeline/pipeline.h"

/* More than any machine has cores. OpenMP's runtime would exit if it could not start them. */
enum { MAX_THREADS = 4096 };

/* With the fault of any malformed variable. */
static void set_up(rj_context *context, rj_backend backend, int device, Fault *fault)
{
    variables_are_well_formed(fault);
    context->backend = backend == RJ_AUTO ? backend_variable(fault) : backend;
    context->device = device;
    context->logs = log_variable(fault);
    context->release_cpu = cpu_release;
    context->host_reaches = host_can_reach;
    context->explain = rj_explain;
}

/* ---- Default contexts ----
 * A thread may have handed its own to others. So when it ends, its context gives back all that it holds, but is
 * kept for the next new thread. */

static rj_context first_default;
static rj_context *spares = &first_default;
LOCK_AWAITED_BY_FORKS(spares_lock)
static _Thread_local rj_context *own_default;
static pthread_key_t default_key;

static void forget_settings(rj_context *context)
{
    lock_take(&context->gpu_lock);
    lock_take(&context->lock);
    context->threads = 0;
    context->async = false;
    context->dry_run.active = false;
    context->dry_run.architecture = 0;
    context->stream = NULL;
    context->gpu_allocator = (rj_allocator){0};
    context->cpu_allocator = (rj_allocator){0};
    context->forgone = 0;
    context->retry_after = 0;
    forget_reports(context);
    lock_give(&context->lock);
    lock_give(&context->gpu_lock);
}

/* A later destructor of the thread that asks for a context gets one again, which is then released again. */
static void release_default(void *argument)
{
    rj_context *context = argument;
    abandon_plans(context);
    cuda_release(context);
    cpu_release(context);
    forget_settings(context);
    own_default = NULL;

    pthread_mutex_lock(&spares_lock);
    context->next_spare = spares;
    spares = context;
    pthread_mutex_unlock(&spares_lock);
}

static void make_default_key(void)
{
    pthread_key_create(&default_key, release_default);
}

static rj_context *take_spare(void)
{
    pthread_mutex_lock(&spares_lock);
    rj_context *context = spares;
    if (context)
        spares = context->next_spare;
    pthread_mutex_unlock(&spares_lock);
    return context;
}

rj_context *rj_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (own_default)
        return own_default;

    /* Without memory for a context, the thread shares the first. */
    rj_context *context = take_spare();
    if (!context)
        context = calloc(1, sizeof *context);
    if (!context)
        return &first_default;

    context->is_default = true;
    context->unusable.status = RJ_OK;
    set_up(context, RJ_AUTO, 0, &context->unusable);
    pthread_once(&once, make_default_key);
    pthread_setspecific(default_key, context);
    own_default = context;
    return context;
}

/* ---- Other contexts ---- */

static rj_context *create(rj_backend backend, int device, Fault *fault)
{
    if (backend != RJ_AUTO && backend != RJ_CPU && backend != RJ_CUDA) {
        fault_set(fault, RJ_ERROR_ARGUMENT, "backend: it is %d; pass RJ_AUTO, RJ_CPU or RJ_CUDA", (int)backend);
        return NULL;
    }
    rj_context *context = calloc(1, sizeof *context);
    if (!context) {
        fault_out_of_memory(fault);
        return NULL;
    }
    set_up(context, backend, device, fault);
    if (context->backend != RJ_CPU && device < 0)
        fault_set(fault, RJ_ERROR_ARGUMENT, "device: it is %d; GPUs count from 0", device);
    if (!fault->status && (context->backend != RJ_CUDA || device_is_usable(context->device, fault)))
        return context;
    free(context);
    return NULL;
}

rj_status rj_context_create(rj_backend backend, int device, rj_context **context)
{
    Fault fault = {RJ_OK, ""};
    if (context)
        *context = create(backend, device, &fault);
    else
        fault_set(&fault, RJ_ERROR_ARGUMENT, "context: it is null; pass the address of an rj_context pointer");
    return fault_report(&fault, __func__, orphan_message());
}

void rj_context_destroy(rj_context *rj)
{
    if (!rj || rj->is_default)
        return;
    abandon_plans(rj);
    cuda_release(rj);
    cpu_release(rj);
    free_reports(rj);
    free(rj);
}

rj_backend rj_context_backend(const rj_context *rj)
{
    Fault ignored = {RJ_OK, ""};
    return rj && rj->backend != RJ_CPU && device_is_usable(rj->device, &ignored) ? RJ_CUDA : RJ_CPU;
}

rj_status rj_set_stream(rj_context *rj, void *stream)
{
    Fault fault;
    if (!context_is_given(rj, &fault))
        return report_fault(rj, &fault, __func__);
    if (rj->gpu || (stream && rj_context_backend(rj) == RJ_CUDA))
        cuda_set_stream(rj, stream, &fault);
    else
        rj->stream = stream;
    return report_fault(rj, &fault, __func__);
}

rj_status rj_set_async(rj_context *rj, bool async)
{
    Fault fault;
    if (context_is_given(rj, &fault))
        rj->async = async;
    return report_fault(rj, &fault, __func__);
}

rj_status rj_set_threads(rj_context *rj, int threads)
{
    Fault fault;
    if (context_is_given(rj, &fault) && threads >= 0 && threads <= MAX_THREADS)
        rj->threads = threads;
    else
        fault_set(&fault, threads < 0 ? RJ_ERROR_ARGUMENT : RJ_ERROR_LIMIT,
                  "threads: it is %d; pass 1 to %d, or 0 for OpenMP's choice", threads, MAX_THREADS);
    return report_fault(rj, &fault, __func__);
}

rj_status rj_wait(rj_context *rj)
{
    Fault fault;
    if (context_is_given(rj, &fault))
        cuda_wait(rj, &fault);
    return report_fault(rj, &fault, __func__);
}

typedef void *GpuAllocator(rj_context *rj, size_t bytes, Fault *fault);

static void *allocate(rj_context *rj, size_t count, size_t size, GpuAllocator *with_gpu, Fault *fault)
{
    const size_t bytes = larger(saturating_multiply(count, size), 1);
    if (rj->unusable.status) {
        *fault = rj->unusable;
        return NULL;
    }
    if (bytes <= PTRDIFF_MAX && (rj->backend == RJ_CUDA || rj_context_backend(rj) == RJ_CUDA))
        return with_gpu(rj, bytes, fault);
    void *memory = host_allocate(rj, bytes);
    if (!memory)
        fault_set(fault, RJ_ERROR_MEMORY,
                  "there is no room for %zu elements of %zu bytes; free some memory, or ask for less", count, size);
    return memory;
}

void *rj_alloc(rj_context *rj, size_t count, size_t size)
{
    Fault fault;
    void *memory = context_is_given(rj, &fault) ? allocate(rj, count, size, cuda_allocate, &fault) : NULL;
    report_fault(rj, &fault, __func__);
    return memory;
}

void *rj_alloc_pinned(rj_context *rj, size_t count, size_t size)
{
    Fault fault;
    void *memory = context_is_given(rj, &fault) ? allocate(rj, count, size, cuda_allocate_pinned, &fault) : NULL;
    report_fault(rj, &fault, __func__);
    return memory;
}

void rj_free(rj_context *rj, void *memory)
{
    if (memory && !is_placeholder((uintptr_t)memory) && !cuda_free(rj, memory))
        free(memory);
}
