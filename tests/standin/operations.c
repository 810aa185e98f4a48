/* Launches, copies, fills and host functions: the calls that give them to a stream or a graph, and how
 * each runs. */
#include "tests/standin/work.h"

#include <stdlib.h>
#include <string.h>

static void *snapshot(const void *from, size_t bytes)
{
    void *copy = aligned_alloc(256, (bytes + 255) / 256 * 256);
    if (!copy)
        die("out of host memory");
    return memcpy(copy, from, bytes);
}

static bool is_pageable(const void *at)
{
    ptrdiff_t offset;
    return !allocation_near(at, &offset);
}

static void check_range(const char *user, const void *at, size_t bytes)
{
    ptrdiff_t offset;
    const Allocation *allocation = allocation_near(at, &offset);
    if (allocation && allocation->kind == FREE)
        die("%s touches memory that was freed", user);
    if (allocation && !fits(offset, bytes, allocation->bytes))
        die("%s: %zu bytes at offset %td of an allocation of %zu", user, bytes, offset, allocation->bytes);
}

static void require_loaded(CUfunction function)
{
    if (!function->entry)
        die("a kernel is used after its module was unloaded");
    if (function->context_id != primary_id)
        die("%s is launched after a reset", function->entry->name);
}

/* ---- Running ---- */

Operation operation_clone(const Operation *operation)
{
    Operation clone = *operation;
    if (clone.kind != KERNEL)
        return clone;
    require_loaded(clone.launch.function);
    for (int k = 0; k < 2; k++) {
        clone.owned[k] = snapshot(clone.launch.parameters[k], clone.launch.function->entry->parameter_bytes[k]);
        clone.launch.parameters[k] = clone.owned[k];
    }
    return clone;
}

/* A node may have outlived its memory or its module, so those are checked again. */
static void run_on_device(const Operation *operation)
{
    memory_open(true);
    if (operation->kind == KERNEL) {
        require_loaded(operation->launch.function);
        counts.kernels++;
        counts.blocks += operation->launch.blocks;
        run_grid(&operation->launch);
    } else if (operation->kind == COPY) {
        check_range("a copy", operation->to, operation->bytes);
        check_range("a copy", operation->from, operation->bytes);
        memcpy(operation->to, operation->from, operation->bytes);
    } else {
        check_range("a memset", operation->to, operation->bytes);
        memset(operation->to, operation->value, operation->bytes);
    }
    memory_open(false);
}

void operation_run(const Operation *operation)
{
    if (operation->kind == HOST_FUNCTION)
        call_back("a host function", operation->on_host, operation->to);
    else if (operation->kind == GRAPH_LAUNCH)
        executable_run(operation->executable);
    else if (operation->kind != MARKER)
        run_on_device(operation);
}

void operation_free(Operation *operation)
{
    free(operation->owned[0]);
    free(operation->owned[1]);
    if (operation->executable)
        executable_release(operation->executable);
}

/* ---- The driver's functions ---- */

/* Takes the operation over, for the stream's capture or else for its queue. */
static CUresult submit(CUstream stream, Operation operation)
{
    if (stream->capture)
        return capture_add(stream, operation);
    const CUresult result = capture_forbid(stream);
    if (result)
        operation_free(&operation);
    else
        queue_add(stream, operation, 0);
    return result;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    FALLIBLE;
    if (!bytes)
        return 0;
    if (!to || !from)
        return INVALID_VALUE;
    if (to != from && to < from + bytes && from < to + bytes)
        die("%s: the two ranges overlap", __func__);
    stream = stream_of(stream);
    Operation copy = {.kind = to == from ? MARKER : COPY, .to = (void *)to, .from = (void *)from, .bytes = bytes};
    check_range(__func__, copy.to, bytes);
    check_range(__func__, copy.from, bytes);

    /* The driver is done with pageable memory when it returns, which a graph cannot be. */
    const bool waits = is_pageable(copy.to);
    if (stream->capture && (waits || is_pageable(copy.from)))
        die("%s: a copy to or from pageable memory is captured into a graph", __func__);
    if (!waits && is_pageable(copy.from)) {
        copy.owned[0] = snapshot(copy.from, bytes);
        copy.from = copy.owned[0];
    }
    RETURN_ERROR(submit(stream, copy));
    if (waits) {
        counts.waits++;
        queue_finish(stream);
    }
    return 0;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)
{
    FALLIBLE;
    if (!bytes)
        return 0;
    if (is_pageable((void *)to))
        return INVALID_VALUE;
    check_range(__func__, (void *)to, bytes);
    return submit(stream_of(stream), (Operation){.kind = FILL, .to = (void *)to, .value = value, .bytes = bytes});
}

static CUresult make_launch(Operation *operation, const KernelNode *given, bool has_extras)
{
    require_loaded(given->function);
    const EntryPoint *entry = given->function->entry;
    const unsigned *blocks = given->blocks;
    const unsigned *threads = given->threads;
    if (blocks[1] != 1 || blocks[2] != 1 || threads[1] != 1 || threads[2] != 1 || threads[0] % 32 || has_extras)
        die("%s: only one-dimensional grids of whole warps, with `parameters`, run here", entry->name);
    if (!blocks[0] || blocks[0] > INT32_MAX || !threads[0] || threads[0] > entry->most_threads ||
        threads[0] > 1024 || given->shared_bytes > (unsigned)given->function->most_shared_bytes)
        return INVALID_VALUE;
    const Launch launch = {
        given->function, blocks[0], threads[0], given->shared_bytes, {given->parameters[0], given->parameters[1]}};
    *operation = operation_clone(&(Operation){.kind = KERNEL, .launch = launch});
    return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    FALLIBLE;
    const KernelNode given = {
        function, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes, parameters, {0}};
    Operation launch;
    RETURN_ERROR(make_launch(&launch, &given, extra));
    return submit(stream_of(stream), launch);
}

/* Kernels never overlap here, which the one attribute that it knows only allows. */
CUresult cuLaunchKernelEx(const LaunchConfig *config, CUfunction function, void **parameters, void **extra)
{
    for (unsigned k = 0; k < config->attribute_count; k++)
        if (config->attributes[k].id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            return INVALID_VALUE;
    return cuLaunchKernel(function, config->blocks[0], config->blocks[1], config->blocks[2], config->threads[0],
                          config->threads[1], config->threads[2], config->shared_bytes, config->stream, parameters,
                          extra);
}

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *), void *argument)
{
    IN_WORKING_CONTEXT;
    return submit(stream_of(stream), (Operation){.kind = HOST_FUNCTION, .on_host = function, .to = argument});
}

/* ---- The same as nodes ---- */

static CUresult add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count,
                         Operation operation)
{
    graph_require_live(graph);
    if (!graph_has_nodes(graph, after, after_count)) {
        operation_free(&operation);
        return INVALID_VALUE;
    }
    *node = graph_add_node(graph, after, after_count);
    (*node)->operation = operation;
    return 0;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count,
                                 const KernelNode *launch)
{
    FALLIBLE;
    Operation operation;
    RETURN_ERROR(make_launch(&operation, launch, launch->unused[0] || launch->unused[1] || launch->unused[2]));
    return add_node(node, graph, after, after_count, operation);
}

/* Unlike a stream, a graph refuses a fill or a copy of no bytes. */
CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count,
                              const MemsetNode *fill, CUcontext context)
{
    FALLIBLE;
    if (fill->element_bytes != 1 || fill->height != 1)
        die("%s: only fills of one row of bytes run here", __func__);
    void *to = (void *)fill->to;
    if (!fill->width || is_pageable(to) || context != require_context(__func__))
        return INVALID_VALUE;
    check_range(__func__, to, fill->width);
    const Operation operation = {.kind = FILL, .to = to, .value = (unsigned char)fill->value, .bytes = fill->width};
    return add_node(node, graph, after, after_count, operation);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count,
                              const CopyNode *copy, CUcontext context)
{
    FALLIBLE;
    if (copy->from.memory_type != CU_MEMORYTYPE_UNIFIED || copy->to.memory_type != CU_MEMORYTYPE_UNIFIED ||
        copy->height != 1 || copy->depth != 1)
        die("%s: only copies of one row between unified addresses run here", __func__);
    const Operation operation = {
        .kind = COPY, .to = (void *)copy->to.address, .from = (void *)copy->from.address, .bytes = copy->bytes};
    if (!copy->bytes || is_pageable(operation.to) || is_pageable(operation.from) ||
        context != require_context(__func__))
        return INVALID_VALUE;
    if (copy->to.address < copy->from.address + copy->bytes && copy->from.address < copy->to.address + copy->bytes)
        die("%s: the two ranges overlap", __func__);
    check_range(__func__, operation.to, copy->bytes);
    check_range(__func__, operation.from, copy->bytes);
    return add_node(node, graph, after, after_count, operation);
}
