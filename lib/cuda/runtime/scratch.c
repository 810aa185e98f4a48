#include "lib/cuda/runtime/scratch.h"

#include <stdlib.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/graph_memory.h"
#include "lib/cuda/runtime/transfer.h"

/* A user's allocator frees in the stream's order, so there is no need to wait. */
bool gpu_release_pool(rj_context *context, Fault *fault)
{
    const bool in_order = context->gpu_allocator.allocate;
    if (!context->gpu->workspace.pool.at)
        return true;
    if (context->gpu->withheld)
        return fault_set(fault, RJ_ERROR_MEMORY,
                         "the GPU has no room beside the pieces of a sort; free some memory");
    if ((in_order || context->gpu->busy) && !gpu_is_not_captured(context, fault))
        return false;
    if (!in_order && !gpu_drain(context, fault))
        return false;
    pool_free(&context->gpu->workspace.pool, context);
    gpu_free_frames(context->gpu);
    return true;
}

bool gpu_make_room(rj_context *context, Fault *fault)
{
    if (fault->status != RJ_ERROR_MEMORY || !context->gpu->workspace.pool.at)
        return false;
    fault->status = RJ_OK;
    return gpu_release_pool(context, fault);
}

char *gpu_allocate(rj_context *context, size_t bytes, Fault *fault)
{
    char *memory = device_allocate(bytes, fault);
    return memory || !gpu_make_room(context, fault) ? memory : device_allocate(bytes, fault);
}

bool gpu_reserve_pool(rj_context *context, size_t bytes, Fault *fault)
{
    Pool *pool = &context->gpu->workspace.pool;
    bytes = whole_blocks(bytes);
    return bytes <= pool->bytes || (gpu_release_pool(context, fault) && pool_allocate(pool, context, bytes, fault));
}

bool gpu_reserve_frames(rj_context *context, size_t bytes, size_t kept, Fault *fault)
{
    Gpu *gpu = context->gpu;
    if (bytes <= gpu->frame_bytes)
        return true;
    if (!kept)
        gpu_free_frames(gpu);

    /* Move what is in use to a larger block. */
    char *frames = device_allocate(bytes, fault);
    if (!frames)
        return false;
    gpu_transfer(context, frames, gpu->frames, kept, fault);
    gpu_await_stream(context, fault);
    gpu_free_frames(gpu);
    gpu->frames = frames;
    gpu->frame_bytes = bytes;
    return !fault->status;
}

char *gpu_staging(rj_context *context, size_t bytes, Fault *fault)
{
    Gpu *gpu = context->gpu;
    if (bytes <= gpu->staging_bytes)
        return gpu->staging;
    free(gpu->staging);
    gpu->staging = host_allocate(context, bytes);
    gpu->staging_bytes = gpu->staging ? bytes : 0;
    if (gpu->staging)
        ask_for_huge_pages(gpu->staging, bytes);
    else
        fault_out_of_memory(fault);
    return gpu->staging;
}

char *gpu_withhold(rj_context *context, size_t bytes, size_t job_bytes, Fault *fault)
{
    Pool *pool = &context->gpu->workspace.pool;
    if (!gpu_reserve_pool(context, saturating_add(bytes, job_bytes), fault))
        return NULL;
    context->gpu->withheld = bytes;
    pool->bytes -= bytes;
    pool->status_bytes = smaller(pool->status_bytes, pool->bytes);
    return pool->at + pool->bytes;
}

void gpu_end_withholding(rj_context *context)
{
    Pool *pool = &context->gpu->workspace.pool;
    pool->bytes += context->gpu->withheld;
    context->gpu->withheld = 0;
}

Staging gpu_take_staging(rj_context *context, size_t bytes, Fault *fault)
{
    Gpu *gpu = context->gpu;
    gpu_staging(context, bytes, fault);
    const Staging taken = {gpu->staging, gpu->staging_bytes};
    gpu->staging = NULL;
    gpu->staging_bytes = 0;
    return taken;
}

void gpu_return_staging(rj_context *context, Staging staging)
{
    Gpu *gpu = context->gpu;
    gpu_free_staging(gpu);
    gpu->staging = staging.at;
    gpu->staging_bytes = staging.bytes;
}

bool cuda_reserve_scratch(rj_context *context, size_t bytes, Fault *fault)
{
    if (!gpu_enter(context, fault))
        return false;
    const bool reserved = gpu_reserve_pool(context, bytes, fault);
    gpu_leave(context);
    return reserved;
}

bool cuda_release_scratch(rj_context *context, Fault *fault)
{
    if (!context->gpu)
        return true;
    if (!gpu_enter_device(context, fault))
        return false;
    const bool released = gpu_release_pool(context, fault);
    gpu_free_bounce_buffers(context->gpu);
    gpu_free_staging(context->gpu);
    gpu_free_exchange_buffer(context->gpu);
    graph_memory_collect(context, fault);
    gpu_leave(context);
    return released && !fault->status;
}
