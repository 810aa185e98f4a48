#include "lib/cuda/gpu.h"

#include <stdlib.h>

#include "lib/cuda/cuda.h"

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

static void destroy(Gpu *gpu)
{
    empty(&gpu->scratch), empty(&gpu->tags);
    if (gpu->counters) driver.free((uintptr_t)gpu->counters);
    if (gpu->mailbox) driver.free_pinned(gpu->mailbox);
    if (gpu->relay) driver.free_pinned(gpu->relay);
    free(gpu);
}

bool gpu_clear(const rj_context *context, void *at, size_t bytes, Fault *fault)
{
    return driver_check(driver.set((uintptr_t)at, 0, bytes, context->stream), "clearing device memory", fault);
}

static Gpu *create(const rj_context *context, const Device *device, Fault *fault)
{
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return fault_out_of_memory(fault), NULL;
    void *mailbox = NULL;
    char *counters = NULL;
    const bool made = driver_check(driver.allocate_pinned(&mailbox, sizeof(Mailbox), CU_MEMHOSTALLOC_DEVICEMAP),
                                   "allocating pinned memory", fault) &&
                      allocate(&counters, COUNTERS * sizeof(Word), fault) &&
                      gpu_clear(context, counters, COUNTERS * sizeof(Word), fault);
    *gpu = (Gpu){device, mailbox, (Word *)(void *)counters, .busy = true};
    if (!made) return destroy(gpu), NULL;
    gpu->mailbox->trouble.kind = NO_TROUBLE;
    return gpu;
}

Gpu *gpu_enter(rj_context *context, Fault *fault)
{
    const Device *device = context->gpu ? context->gpu->device : device_open(context->device, fault);
    if (!device || !device_enter(device, fault)) return NULL;
    if (!context->gpu) context->gpu = create(context, device, fault);
    if (!context->gpu) device_leave();
    return context->gpu;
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

bool gpu_reserve(rj_context *context, size_t scratch_bytes, size_t tag_bytes, Fault *fault)
{
    Gpu *gpu = context->gpu;
    if (scratch_bytes > gpu->scratch.bytes && !grow(context, &gpu->scratch, scratch_bytes, fault)) return false;
    if (tag_bytes <= gpu->tags.bytes) return true;
    if (grow(context, &gpu->tags, tag_bytes, fault) && gpu_clear(context, gpu->tags.at, tag_bytes, fault))
        return true;
    empty(&gpu->tags);
    return false;
}

/* ---- For the dispatcher ---- */

bool cuda_is_usable(const rj_context *context, Fault *fault)
{
    return context->gpu || device_open(context->device, fault);
}

bool cuda_drain(rj_context *context, Fault *fault)
{
    if (!context->gpu || !context->gpu->busy) return true;
    if (!gpu_enter(context, fault)) return false;
    const bool drained = gpu_drain(context, fault);
    device_leave();
    return drained;
}

bool cuda_wait(rj_context *context, Fault *fault)
{
    if (!cuda_drain(context, fault) || !context->gpu) return !fault->status;
    const Trouble trouble = context->gpu->queued;
    context->gpu->queued.kind = NO_TROUBLE;
    return trouble_check(&trouble, fault);
}

/* The pooled scratch is given back before giving up. */
void *cuda_allocate(rj_context *context, size_t bytes, Fault *fault)
{
    Gpu *gpu = gpu_enter(context, fault);
    if (!gpu) return NULL;
    char *memory = NULL;
    if (!allocate(&memory, bytes, fault) && fault->status == RJ_ERROR_MEMORY && gpu->scratch.at) {
        fault->status = RJ_OK;
        if (gpu_drain(context, fault)) empty(&gpu->scratch), allocate(&memory, bytes, fault);
    }
    device_leave();
    return memory;
}

void cuda_release(rj_context *context)
{
    Fault ignored = {RJ_OK, ""};
    if (!context->gpu) return;
    if (gpu_enter(context, &ignored)) {
        gpu_drain(context, &ignored);
        destroy(context->gpu);
        device_leave();
    } else {
        free(context->gpu);
    }
    context->gpu = NULL;
}

const char *cuda_device_name(const rj_context *context)
{
    return context->gpu ? context->gpu->device->name : NULL;
}
