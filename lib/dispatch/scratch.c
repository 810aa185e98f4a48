/* A user's control of scratch memory, and dry runs. */
#include "lib/cpu/cpu.h"
#include "lib/cuda/cuda.h"
#include "lib/dispatch/contexts.h"

static bool is_allocator(const rj_allocator *allocator, Fault *fault)
{
    if (allocator->size < sizeof *allocator)
        return fault_set(fault, RJ_ERROR_ARGUMENT, "allocator: its size is %zu; set size to sizeof(rj_allocator)",
                         allocator->size);
    return allocator->allocate ||
           fault_set(fault, RJ_ERROR_ARGUMENT,
                     "allocator: its allocate is null; set it, or pass NULL for Ramjet's own allocator");
}

static void set_allocator(rj_context *rj, rj_backend backend, rj_allocator allocator, Fault *fault)
{
    if (backend == RJ_CPU)
        cpu_release(rj), rj->cpu_allocator = allocator, rj->host_reaches = cuda_lets_host_reach;
    else if (backend != RJ_CUDA)
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "backend: it is %d; pass RJ_CUDA for an allocator of device memory, or RJ_CPU", (int)backend);
    else if (cuda_release_scratch(rj, fault))
        rj->gpu_allocator = allocator;
}

rj_status rj_set_allocator(rj_context *rj, rj_backend backend, const rj_allocator *allocator)
{
    Fault fault;
    if (context_is_given(rj, &fault) && (!allocator || is_allocator(allocator, &fault)))
        set_allocator(rj, backend, allocator ? *allocator : (rj_allocator){0}, &fault);
    return context_report(rj, &fault, __func__);
}

static bool reserve_on_gpu(rj_context *rj, size_t bytes, Fault *fault)
{
    if (rj->backend != RJ_CPU) return cuda_reserve_scratch(rj, bytes, fault);
    return fault_set(fault, RJ_ERROR_ARGUMENT, "gpu_bytes: it is %zu, and the context is RJ_CPU; pass 0", bytes);
}

rj_status rj_reserve_scratch(rj_context *rj, size_t gpu_bytes, size_t cpu_bytes)
{
    Fault fault;
    if (context_is_given(rj, &fault) && (!gpu_bytes || reserve_on_gpu(rj, gpu_bytes, &fault)) && cpu_bytes)
        cpu_reserve(rj, cpu_bytes, &fault);
    return context_report(rj, &fault, __func__);
}

rj_status rj_release_scratch(rj_context *rj)
{
    Fault fault;
    if (context_is_given(rj, &fault)) cpu_release(rj), cuda_release_scratch(rj, &fault);
    return context_report(rj, &fault, __func__);
}

static void begin_dry_run(rj_context *rj, int architecture, Fault *fault)
{
    if (rj->dry_run.active)
        fault_set(fault, RJ_ERROR_ARGUMENT, "rj: it is in a dry run already; call rj_end_dry_run first");
    else if (architecture && architecture < OLDEST_ARCHITECTURE)
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "architecture: it is %d; pass 0 for this machine, or a number from %d on, such as 90 for sm_90",
                  architecture, OLDEST_ARCHITECTURE);
    else
        rj->dry_run = (DryRun){true, architecture, .forgone = rj->forgone};
}

rj_status rj_begin_dry_run(rj_context *rj, int architecture)
{
    Fault fault;
    if (context_is_given(rj, &fault)) begin_dry_run(rj, architecture, &fault);
    return context_report(rj, &fault, __func__);
}

rj_status rj_end_dry_run(rj_context *rj, size_t *gpu_bytes, size_t *cpu_bytes)
{
    Fault fault;
    if (context_is_given(rj, &fault) && rj->dry_run.active) {
        if (gpu_bytes) *gpu_bytes = rj->dry_run.gpu_bytes;
        if (cpu_bytes) *cpu_bytes = rj->dry_run.cpu_bytes;
        rj->forgone = rj->dry_run.forgone, rj->dry_run = (DryRun){0};
    } else {
        fault_set(&fault, RJ_ERROR_ARGUMENT, "rj: it is in no dry run; call rj_begin_dry_run first");
    }
    return context_report(rj, &fault, __func__);
}
