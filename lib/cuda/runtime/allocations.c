#include "lib/cuda/runtime/allocations.h"

#include <stdlib.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/graph_memory.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/scratch.h"
#include "lib/cuda/runtime/streams.h"

/* ---- Pinned memory ---- */

/* After a reset, a fork or its own end the driver cannot tell such memory from malloc's, so a list remembers it. */
typedef struct Pinned {
    void *memory;
    Device device;
    struct Pinned *next;
} Pinned;

static Pinned *list;
LOCK_AWAITED_BY_FORKS(lock)

static bool pin(Pinned *pinned, int ordinal, size_t bytes, Fault *fault)
{
    if (!device_open(&pinned->device, ordinal, fault) || !device_enter(&pinned->device, fault))
        return false;
    const CUresult result = driver.allocate_pinned(&pinned->memory, bytes, CU_MEMHOSTALLOC_PORTABLE);
    device_leave();
    return driver_check(result, "allocating pinned memory", fault);
}

void *cuda_allocate_pinned(rj_context *context, size_t bytes, Fault *fault)
{
    Pinned *pinned = malloc(sizeof *pinned);
    if (!pinned) {
        fault_out_of_memory(fault);
        return NULL;
    }
    if (!pin(pinned, context->device, bytes, fault)) {
        free(pinned);
        return NULL;
    }
    pthread_mutex_lock(&lock);
    pinned->next = list;
    list = pinned;
    pthread_mutex_unlock(&lock);
    return pinned->memory;
}

static Pinned *take_off_list(const void *memory)
{
    pthread_mutex_lock(&lock);
    Pinned **place = &list;
    while (*place && (*place)->memory != memory)
        place = &(*place)->next;
    Pinned *pinned = *place;
    if (pinned)
        *place = pinned->next;
    pthread_mutex_unlock(&lock);
    return pinned;
}

static bool free_if_pinned(void *memory)
{
    Fault ignored = {RJ_OK, ""};
    Pinned *pinned = take_off_list(memory);
    if (!pinned)
        return false;
    if (device_is_live(&pinned->device) && device_enter(&pinned->device, &ignored)) {
        driver.free_pinned(memory);
        device_leave();
    }
    free(pinned);
    return true;
}

/* ---- Device memory ---- */

void *cuda_allocate(rj_context *context, size_t bytes, Fault *fault)
{
    if (!gpu_enter_device(context, fault))
        return NULL;
    char *memory = gpu_allocate(context, bytes, fault);
    gpu_leave(context);
    return memory;
}

bool cuda_free(rj_context *context, void *memory)
{
    if (!driver_is_loaded())
        return false;
    if (free_if_pinned(memory))
        return true;
    const PointerInfo found = pointer_info((uintptr_t)memory);
    /* A reset, a fork or the driver's end may have taken device memory away. */
    if (!found.on_device)
        return is_out_of_reach((uintptr_t)memory) || (context && context->gpu && !driver_is_gone(found.lost));
    Fault ignored = {RJ_OK, ""};
    if (context)
        cuda_drain(context, &ignored);
    Device device;
    if (device_open(&device, found.ordinal, &ignored) && device_enter(&device, &ignored)) {
        driver.free((uintptr_t)memory);
        device_leave();
    }
    return true;
}

void cuda_release(rj_context *context)
{
    Fault ignored = {RJ_OK, ""};
    lock_take(&context->gpu_lock);
    Gpu *gpu = context->gpu;
    if (gpu)
        gpu_free_staging(gpu);
    if (gpu && device_is_live(&gpu->device) && device_enter(&gpu->device, &ignored)) {
        cuda_drain(context, &ignored);
        graph_memory_collect(context, &ignored);
        pool_free(&gpu->workspace.pool, context);
        gpu_free_frames(gpu);
        gpu_free_bounce_buffers(gpu);
        gpu_free_exchange_buffer(gpu);
        gpu_free_fixed_memory(gpu);
        device_leave();
    }
    graph_memory_disown(context);
    context->gpu = NULL;
    free(gpu);
    lock_give(&context->gpu_lock);
}
