/* Memory for elements on their way between ranks. It comes from the user's allocator, if there is one. Pinning
 * memory takes longer than copying to it, so the context keeps the pinned block for the next call. */
#include <stdlib.h>

#include "lib/context/reports.h"
#include "lib/context/scratch.h"
#include "lib/cuda/runtime/allocations.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/partial/partial.h"

static void take_pinned(rj_context *rj, Block *block, Fault *fault)
{
    Gpu *gpu = gpu_enter(rj, fault);
    if (!gpu)
        return;
    if (gpu->exchange_bytes >= block->bytes) {
        block->at = gpu->exchange_buffer;
        block->bytes = gpu->exchange_bytes;
        gpu->exchange_buffer = NULL;
        gpu->exchange_bytes = 0;
    } else {
        void *memory = NULL;
        gpu_free_exchange_buffer(gpu);
        if (driver_check(driver.allocate_pinned(&memory, block->bytes, CU_MEMHOSTALLOC_PORTABLE),
                         "allocating pinned memory", fault))
            block->at = memory;
    }
    gpu_leave(rj);
}

/* A GPU that cannot be entered has lost its pinned memory. */
static void keep_pinned(rj_context *rj, const Block *block)
{
    Fault ignored = {RJ_OK, ""};
    if (!gpu_enter_device(rj, &ignored))
        return;
    gpu_free_exchange_buffer(rj->gpu);
    rj->gpu->exchange_buffer = block->at;
    rj->gpu->exchange_bytes = block->bytes;
    gpu_leave(rj);
}

static rj_allocator allocator_for(rj_context *rj, BlockKind kind)
{
    Lock *lock = kind == BLOCK_ON_DEVICE ? &rj->gpu_lock : &rj->lock;
    lock_take(lock);
    const rj_allocator allocator = kind == BLOCK_ON_DEVICE ? rj->gpu_allocator : rj->cpu_allocator;
    lock_give(lock);
    return allocator;
}

static void *stream_for(const rj_context *rj, const Block *block)
{
    return block->kind == BLOCK_ON_DEVICE ? rj->stream : NULL;
}

/* A user's allocator of device memory is called with the GPU current. */
static void take_from_user(rj_context *rj, Block *block, Fault *fault)
{
    if (block->kind == BLOCK_ON_DEVICE && !gpu_enter(rj, fault))
        return;
    block->at = allocator_take(&block->source, block->bytes, stream_for(rj, block), fault);
    if (block->kind == BLOCK_ON_DEVICE)
        gpu_leave(rj);
    else if (block->at && !rj->host_reaches(block->at))
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "allocator: what it gave is not host memory; for RJ_CPU, allocate there");
}

static void give_to_user(rj_context *rj, const Block *block)
{
    Fault ignored = {RJ_OK, ""};
    const bool has_entered = block->kind == BLOCK_ON_DEVICE && gpu_enter_device(rj, &ignored);
    allocator_give_back(&block->source, block->at, block->bytes, stream_for(rj, block));
    if (has_entered)
        gpu_leave(rj);
}

static void take_from_host(rj_context *rj, Block *block, Fault *fault)
{
    block->at = host_allocate(rj, block->bytes);
    if (block->at)
        ask_for_huge_pages(block->at, block->bytes);
    else
        fault_out_of_memory(fault);
}

rj_status partial_take_block(rj_context *rj, Block *block)
{
    Fault fault = {RJ_OK, ""};
    block->bytes = whole_blocks(larger(block->bytes, 1));
    if (block->kind != BLOCK_PINNED)
        block->source = allocator_for(rj, block->kind);

    if (block->kind == BLOCK_PINNED)
        take_pinned(rj, block, &fault);
    else if (block->source.allocate)
        take_from_user(rj, block, &fault);
    else if (block->kind == BLOCK_ON_DEVICE)
        block->at = cuda_allocate(rj, block->bytes, &fault);
    else
        take_from_host(rj, block, &fault);
    return report_fault(rj, &fault, "allocation");
}

void partial_give_block(rj_context *rj, Block *block)
{
    if (!block->at)
        return;
    if (block->kind == BLOCK_PINNED)
        keep_pinned(rj, block);
    else if (block->source.allocate)
        give_to_user(rj, block);
    else if (block->kind == BLOCK_ON_DEVICE)
        rj_free(rj, block->at);
    else
        free(block->at);
    block->at = NULL;
}
