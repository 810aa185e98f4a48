#include "lib/cuda/runtime/sink.h"

/* The two parameters of a new node that say what it depends on. */
#define AFTER_LAST(sink) (sink)->last ? &(sink)->last : NULL, (sink)->last != NULL

static bool extend_chain(Sink *sink, CUresult result, CUgraphNode node, Fault *fault)
{
    if (!result)
        sink->last = node;
    return driver_check(result, "building a graph", fault);
}

static CUresult add_overlapping_kernel(const Sink *sink, const KernelNode *launch, CUgraphNode *node)
{
    const GraphEdge edge = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                            .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    const CUresult result = driver.add_kernel_node(node, sink->graph, NULL, 0, launch);
    return result ? result : driver.add_edges(sink->graph, &sink->last, node, &edge, 1);
}

static CUresult launch_overlapping_kernel(const Sink *sink, const KernelNode *launch)
{
    LaunchAttribute overlaps = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value = 1};
    const LaunchConfig config = {
        {launch->blocks[0], 1, 1}, {launch->threads[0], 1, 1}, launch->shared_bytes, sink->stream, &overlaps, 1};
    return driver.launch_with(&config, launch->function, launch->parameters, NULL);
}

bool sink_launch(Sink *sink, const KernelNode *launch, Fault *fault)
{
    const bool overlaps = sink->overlaps_launches && sink->last_is_kernel;
    if (!sink->graph) {
        const CUresult result =
            overlaps ? launch_overlapping_kernel(sink, launch)
                     : driver.launch(launch->function, launch->blocks[0], 1, 1, launch->threads[0], 1, 1,
                                     launch->shared_bytes, sink->stream, launch->parameters, NULL);
        sink->last_is_kernel = true;
        return driver_check(result, "launching a kernel", fault);
    }
    CUgraphNode node = NULL;
    const CUresult result = overlaps ? add_overlapping_kernel(sink, launch, &node)
                                     : driver.add_kernel_node(&node, sink->graph, AFTER_LAST(sink), launch);
    sink->last_is_kernel = extend_chain(sink, result, node, fault);
    return sink->last_is_kernel;
}

bool sink_clear(Sink *sink, void *at, size_t bytes, Fault *fault)
{
    if (!bytes)
        return true;
    sink->last_is_kernel = false;
    if (!sink->graph)
        return driver_check(driver.set((uintptr_t)at, 0, bytes, sink->stream), "clearing device memory", fault);
    const MemsetNode fill = {.to = (uintptr_t)at, .element_bytes = 1, .width = bytes, .height = 1};
    CUgraphNode node = NULL;
    const CUresult result = driver.add_memset_node(&node, sink->graph, AFTER_LAST(sink), &fill, sink->context);
    return extend_chain(sink, result, node, fault);
}

bool sink_copy(Sink *sink, void *to, const void *from, size_t bytes, Fault *fault)
{
    if (!bytes || to == from)
        return true;
    sink->last_is_kernel = false;
    if (!sink->graph)
        return driver_check(driver.copy((uintptr_t)to, (uintptr_t)from, bytes, sink->stream), "copying memory",
                            fault);
    const CopyNode copy = {.from = {.memory_type = CU_MEMORYTYPE_UNIFIED, .address = (uintptr_t)from},
                           .to = {.memory_type = CU_MEMORYTYPE_UNIFIED, .address = (uintptr_t)to},
                           .bytes = bytes,
                           .height = 1,
                           .depth = 1};
    CUgraphNode node = NULL;
    const CUresult result = driver.add_copy_node(&node, sink->graph, AFTER_LAST(sink), &copy, sink->context);
    return extend_chain(sink, result, node, fault);
}

bool sink_while(Sink *sink, Sink *body, uint64_t *handle, Fault *fault)
{
    if (!driver_check(driver.create_conditional(handle, sink->graph, sink->context, 0, 0), "building a graph",
                      fault))
        return false;
    ConditionalNode loop = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
                            .handle = *handle,
                            .conditional_type = CU_GRAPH_COND_TYPE_WHILE,
                            .body_count = 1,
                            .context = sink->context};
    CUgraphNode node = NULL;
    sink->last_is_kernel = false;
    const CUresult result = driver.add_node(&node, sink->graph, AFTER_LAST(sink), &loop);
    if (!extend_chain(sink, result, node, fault))
        return false;
    *body = (Sink){.graph = loop.bodies[0], .context = sink->context, .overlaps_launches = sink->overlaps_launches};
    return true;
}
