/* Making, setting and destroying contexts, and their memory. */
#include "lib/dispatch/contexts.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/log.h"
#include "lib/cpu/cpu.h"
#include "lib/cuda/cuda.h"
#include "lib/job/scratch.h"

/* More than any machine has cores. OpenMP's runtime would exit if it could not start them. */
enum { MAX_THREADS = 4096 };

static _Thread_local rj_context default_context;
static pthread_key_t default_key;

bool backend_from_environment(rj_backend *backend, Fault *fault)
{
    const char *value = getenv("RAMJET_BACKEND");
    if (!value || !*value || strcmp(value, "auto") == 0) return true;
    if (strcmp(value, "cpu") != 0 && strcmp(value, "cuda") != 0)
        return fault_set(fault, RJ_ERROR_ARGUMENT,
                         "RAMJET_BACKEND: it is \"%.40s\"; set it to cpu or cuda, or unset it", value);
    *backend = strcmp(value, "cpu") == 0 ? RJ_CPU : RJ_CUDA;
    return true;
}

static void release(rj_context *context)
{
    cuda_release(context);
    cpu_release(context);
}

/* A later destructor of the thread that asks for the context sets it up again, and so has it released again. */
static void release_default(void *context)
{
    release(context);
    default_context.is_default = false;
}

static void make_default_key(void)
{
    pthread_key_create(&default_key, release_default);
}

rj_context *rj_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    rj_context *context = &default_context;
    if (context->is_default) return context;
    context->is_default = true, context->logs = log_enabled(), context->release_cpu = cpu_release;
    backend_from_environment(&context->backend, &context->unusable);
    pthread_once(&once, make_default_key);
    pthread_setspecific(default_key, context);
    return context;
}

static rj_context *create(rj_backend backend, int device, Fault *fault)
{
    if (backend != RJ_AUTO && backend != RJ_CPU && backend != RJ_CUDA)
        fault_set(fault, RJ_ERROR_ARGUMENT, "backend: it is %d; pass RJ_AUTO, RJ_CPU or RJ_CUDA", (int)backend);
    if (backend == RJ_AUTO) backend_from_environment(&backend, fault);
    if (backend != RJ_CPU && device < 0)
        fault_set(fault, RJ_ERROR_ARGUMENT, "device: it is %d; GPUs count from 0", device);
    if (fault->status) return NULL;
    rj_context *context = calloc(1, sizeof *context);
    if (!context) return fault_out_of_memory(fault), NULL;
    context->backend = backend, context->device = device, context->logs = log_enabled();
    context->release_cpu = cpu_release;
    if (backend != RJ_CUDA || cuda_is_usable(context, fault)) return context;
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
    if (!rj || rj->is_default || rj == &default_context) return;
    release(rj);
    free(rj);
}

rj_backend rj_context_backend(const rj_context *rj)
{
    Fault ignored = {RJ_OK, ""};
    return rj && rj->backend != RJ_CPU && cuda_is_usable(rj, &ignored) ? RJ_CUDA : RJ_CPU;
}

bool context_is_given(const rj_context *rj, Fault *fault)
{
    fault->status = RJ_OK;
    return rj || fault_set(fault, RJ_ERROR_ARGUMENT, "rj: the context is null; pass rj_default()");
}

rj_status context_report(rj_context *rj, const Fault *fault, const char *function)
{
    return fault_report(fault, function, rj ? rj->message : orphan_message());
}

rj_status rj_set_stream(rj_context *rj, void *stream)
{
    Fault fault;
    if (!context_is_given(rj, &fault)) return context_report(rj, &fault, __func__);
    if (rj->gpu || (stream && rj_context_backend(rj) == RJ_CUDA))
        cuda_set_stream(rj, stream, &fault);
    else
        rj->stream = stream;
    return context_report(rj, &fault, __func__);
}

rj_status rj_set_async(rj_context *rj, bool async)
{
    Fault fault;
    if (context_is_given(rj, &fault)) rj->async = async;
    return context_report(rj, &fault, __func__);
}

rj_status rj_set_threads(rj_context *rj, int threads)
{
    Fault fault;
    if (context_is_given(rj, &fault) && threads >= 0 && threads <= MAX_THREADS)
        rj->threads = threads;
    else
        fault_set(&fault, threads < 0 ? RJ_ERROR_ARGUMENT : RJ_ERROR_LIMIT,
                  "threads: it is %d; pass 1 to %d, or 0 for OpenMP's choice", threads, MAX_THREADS);
    return context_report(rj, &fault, __func__);
}

rj_status rj_wait(rj_context *rj)
{
    Fault fault;
    if (context_is_given(rj, &fault)) cuda_wait(rj, &fault);
    return context_report(rj, &fault, __func__);
}

typedef void *GpuAllocator(rj_context *rj, size_t bytes, Fault *fault);

static void *allocate(rj_context *rj, size_t count, size_t size, GpuAllocator *with_gpu, Fault *fault)
{
    const size_t bytes = larger(saturating_multiply(count, size), 1);
    if (rj->unusable.status) return *fault = rj->unusable, NULL;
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
    context_report(rj, &fault, __func__);
    return memory;
}

void *rj_alloc_pinned(rj_context *rj, size_t count, size_t size)
{
    Fault fault;
    void *memory = context_is_given(rj, &fault) ? allocate(rj, count, size, cuda_allocate_pinned, &fault) : NULL;
    context_report(rj, &fault, __func__);
    return memory;
}

void rj_free(rj_context *rj, void *memory)
{
    if (memory && !is_placeholder((uintptr_t)memory) && !cuda_free(rj, memory)) free(memory);
}
