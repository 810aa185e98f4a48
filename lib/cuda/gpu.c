#include "lib/cuda/gpu.h"

#include <stdlib.h>

#include "lib/cuda/cuda.h"

/* The legacy stream and the per-thread one have small numbers for handles. */
enum { LAST_BUILT_IN_STREAM = 2 };

static bool allocate(char **at, size_t bytes, Fault *fault)
{
    CUdeviceptr address = 0;
    const CUresult result = bytes > PTRDIFF_MAX ? CUDA_ERROR_OUT_OF_MEMORY : driver.allocate(&address, bytes);
    *at = result ? NULL : (char *)(uintptr_t)address;
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return driver_check(result, "allocating device memory", fault);
    return fault_set(fault, RJ_ERROR_MEMORY,
                     "the GPU has no room for %zu bytes; free some memory, or work in smaller pieces", bytes);
}

static void empty(Pool *pool)
{
    if (pool->at) driver.free((uintptr_t)pool->at);
    *pool = (Pool){NULL, 0};
}

static void free_memory(Gpu *gpu)
{
    empty(&gpu->scratch), empty(&gpu->tags);
    if (gpu->counters) driver.free((uintptr_t)gpu->counters);
    if (gpu->mailbox) driver.free_pinned(gpu->mailbox);
    if (gpu->relay) driver.free_pinned(gpu->relay);
}

bool gpu_clear(const rj_context *context, void *at, size_t bytes, Fault *fault)
{
    return driver_check(driver.set((uintptr_t)at, 0, bytes, context->stream), "clearing device memory", fault);
}

/* A reset has taken all that the context had on the device, and the user's streams too. */
static bool follow_device(rj_context *context, Fault *fault)
{
    if (context->gpu && device_is_live(context->gpu->device)) return true;
    const Device *device = device_open(context->device, fault);
    if (!device) return false;
    if (context->gpu && (uintptr_t)context->stream > LAST_BUILT_IN_STREAM) context->stream = NULL;
    if (!context->gpu && !(context->gpu = malloc(sizeof(Gpu)))) return fault_out_of_memory(fault);
    *context->gpu = (Gpu){.device = device};
    return true;
}

/* Makes the device current, and does not touch the stream. */
static bool enter(rj_context *context, Fault *fault)
{
    return follow_device(context, fault) && device_enter(context->gpu->device, fault);
}

/* A graph would replay a launch with its old tag, and with scratch that may since have been freed. */
static bool is_not_captured(const rj_context *context, Fault *fault)
{
    int status = 0;
    const CUresult result = driver.is_capturing(context->stream, &status);
    if (result != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT && (result || !status))
        return driver_check(result, "asking about the stream", fault);
    return fault_set(fault, RJ_ERROR_ARGUMENT,
                     "stream: %s being captured into a graph, which cannot hold this call; "
                     "end the capture first, or give rj_set_stream a non-blocking stream outside it",
                     result ? "the legacy stream waits for one that is" : "it is");
}

static bool furnish(const rj_context *context, Fault *fault)
{
    Gpu *gpu = context->gpu;
    void *mailbox = NULL;
    char *counters = NULL;
    const bool made = driver_check(driver.allocate_pinned(&mailbox, sizeof(Mailbox), CU_MEMHOSTALLOC_DEVICEMAP),
                                   "allocating pinned memory", fault) &&
                      allocate(&counters, COUNTERS * sizeof(Word), fault) &&
                      gpu_clear(context, counters, COUNTERS * sizeof(Word), fault);
    *gpu = (Gpu){gpu->device, mailbox, (Word *)(void *)counters, .busy = true};
    if (made)
        gpu->mailbox->trouble.kind = NO_TROUBLE;
    else
        free_memory(gpu), *gpu = (Gpu){.device = gpu->device};
    return made;
}

Gpu *gpu_enter(rj_context *context, Fault *fault)
{
    if (!enter(context, fault)) return NULL;
    if (is_not_captured(context, fault) && (context->gpu->mailbox || furnish(context, fault))) return context->gpu;
    device_leave();
    return NULL;
}

bool gpu_synchronize(rj_context *context, Trouble *trouble, Fault *fault)
{
    Gpu *gpu = context->gpu;
    gpu->busy = !driver_check(driver.synchronize(context->stream), "waiting for the GPU", fault);
    if (gpu->busy || !gpu->mailbox->trouble.kind) return !gpu->busy;
    if (!trouble->kind) *trouble = gpu->mailbox->trouble;
    gpu->busy = true;
    if (!gpu_clear(context, gpu->counters + COUNTER_TROUBLE, sizeof(Word), fault)) return false;
    gpu->mailbox->trouble.kind = NO_TROUBLE;
    return true;
}

bool gpu_drain(rj_context *context, Fault *fault)
{
    /* Taking trouble queues a little more work. */
    while (context->gpu->busy)
        if (!gpu_synchronize(context, &context->gpu->queued, fault)) return false;
    return true;
}

static bool grow(rj_context *context, Pool *pool, size_t bytes, Fault *fault)
{
    if (!gpu_drain(context, fault)) return false;
    empty(pool);
    if (!allocate(&pool->at, bytes, fault)) return false;
    pool->bytes = bytes;
    return true;
}

static bool reserve(rj_context *context, size_t scratch_bytes, size_t tag_bytes, Fault *fault)
{
    Gpu *gpu = context->gpu;
    if (scratch_bytes > gpu->scratch.bytes && !grow(context, &gpu->scratch, scratch_bytes, fault)) return false;
    if (tag_bytes <= gpu->tags.bytes) return true;
    if (grow(context, &gpu->tags, tag_bytes, fault) && gpu_clear(context, gpu->tags.at, tag_bytes, fault))
        return true;
    empty(&gpu->tags);
    return false;
}

bool gpu_make_room(rj_context *context, Fault *fault)
{
    Gpu *gpu = context->gpu;
    if (fault->status != RJ_ERROR_MEMORY || !(gpu->scratch.at || gpu->tags.at)) return false;
    fault->status = RJ_OK;
    if (!cuda_drain(context, fault)) return false;
    empty(&gpu->scratch), empty(&gpu->tags);
    return true;
}

/* One pool may hold more than this job needs, and so starve the other. A job that is refused leaves both empty. */
bool gpu_reserve(rj_context *context, size_t scratch_bytes, size_t tag_bytes, Fault *fault)
{
    if (reserve(context, scratch_bytes, tag_bytes, fault)) return true;
    if (!gpu_make_room(context, fault)) return false;
    if (reserve(context, scratch_bytes, tag_bytes, fault)) return true;
    empty(&context->gpu->scratch);
    return false;
}

/* ---- For the dispatcher ---- */

bool cuda_is_usable(const rj_context *context, Fault *fault)
{
    return device_open(context->device, fault);
}

/* A context with nothing queued leaves its stream alone, which the user may have destroyed. */
bool cuda_drain(rj_context *context, Fault *fault)
{
    if (!context->gpu || !context->gpu->busy) return true;
    if (!enter(context, fault)) return false;
    const bool drained = is_not_captured(context, fault) && gpu_drain(context, fault);
    device_leave();
    return drained;
}

static bool is_own_stream(const rj_context *context, void *stream, Fault *fault)
{
    CUcontext owner = NULL;
    if (!driver_check(driver.stream_context(stream, &owner), "asking about the stream", fault)) return false;
    return owner == context->gpu->device->context ||
           fault_set(fault, RJ_ERROR_ARGUMENT,
                     "stream: it belongs to another GPU or CUDA context; create it after cudaSetDevice(%d)",
                     context->device);
}

bool cuda_set_stream(rj_context *context, void *stream, Fault *fault)
{
    if (!enter(context, fault)) return false;
    if (stream != context->stream &&
        ((uintptr_t)stream <= LAST_BUILT_IN_STREAM || is_own_stream(context, stream, fault)) &&
        cuda_drain(context, fault))
        context->stream = stream;
    device_leave();
    return !fault->status;
}

bool cuda_wait(rj_context *context, Fault *fault)
{
    if (!cuda_drain(context, fault) || !context->gpu) return !fault->status;
    const Trouble trouble = context->gpu->queued;
    context->gpu->queued.kind = NO_TROUBLE;
    return trouble_check(&trouble, fault);
}

void *cuda_allocate(rj_context *context, size_t bytes, Fault *fault)
{
    if (!enter(context, fault)) return NULL;
    char *memory = NULL;
    if (!allocate(&memory, bytes, fault) && gpu_make_room(context, fault)) allocate(&memory, bytes, fault);
    device_leave();
    return memory;
}

void cuda_release(rj_context *context)
{
    Fault ignored = {RJ_OK, ""};
    Gpu *gpu = context->gpu;
    if (gpu && device_is_live(gpu->device) && device_enter(gpu->device, &ignored)) {
        cuda_drain(context, &ignored);
        free_memory(gpu);
        device_leave();
    }
    free(gpu);
    context->gpu = NULL;
}

const char *cuda_device_name(const rj_context *context)
{
    return context->gpu ? context->gpu->device->name : NULL;
}
