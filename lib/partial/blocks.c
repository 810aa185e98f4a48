/* Memory for elements on their way between ranks. It is not scratch: a user's allocator is promised that a context
 * holds only one of its blocks at a time. Pinning memory takes longer than copying to it, so the context keeps the
 * pinned block for the next call. */
#include <stdlib.h>

#include "lib/context/reports.h"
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
    if (block->kind == BLOCK_PINNED)
        take_pinned(rj, block, &fault);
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
    else if (block->kind == BLOCK_ON_DEVICE)
        rj_free(rj, block->at);
    else
        free(block->at);
    block->at = NULL;
}
