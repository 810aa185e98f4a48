/* A graph is a chain of the nodes that its jobs would queue on a stream. A loop is
 *
 *     clear COUNTER_FAILED -> test -> WHILE { job -> job -> ... -> test } */
#include "lib/cuda/graph.h"

#include <stdlib.h>

#include "lib/cuda/queue.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/scratch.h"

typedef struct {
    CUgraph graph;
    CUgraphExec executable;
} Instance;

struct Graph {
    Device device;
    LoopState *state; /* The start of its device memory. */
    Pool pool;        /* The rest. */
    Instance once;
    Instance loop;
    uint64_t loop_handle;
    LoopState stored; /* What `state` holds, once the queued work is done. Zeros if that is not known. */
};

/* ---- Building ---- */

static const char building[] = "building a graph";

typedef struct {
    Sink sink;
    Workspace workspace;
    Queue queue;
} GraphBuilder;

/* With the GPU entered. */
static bool begin_building(GraphBuilder *builder, const Graph *graph, const Gpu *gpu, Fault *fault)
{
    builder->sink = (Sink){.context = gpu->device.context,
                           .overlaps_launches =
                               gpu->device.card.architecture >= OLDEST_TO_OVERLAP && driver_has_conditionals()};
    builder->workspace = gpu->workspace;
    builder->workspace.pool = graph->pool;
    builder->workspace.last_epoch = 0;
    workspace_begin_graph(&builder->workspace);
    builder->queue = (Queue){&builder->sink, &builder->workspace, .fault = fault};
    return driver_check(driver.create_graph(&builder->sink.graph, 0), building, fault);
}

static bool add_jobs(const Queue *queue, BoundJobs jobs)
{
    for (const BoundJob *job = jobs.at; job < jobs.at + jobs.count && !queue->fault->status; job++)
        queue_job_in_place(queue, (const CudaPlan *)job->plan, job->job, job->bases);
    return !queue->fault->status;
}

/* The context's later steps must have higher numbers than any that the graph can leave in COUNTER_FAILED. */
static bool end_building(const GraphBuilder *builder, Instance *instance, Gpu *gpu)
{
    Fault *fault = builder->queue.fault;
    gpu->workspace.last_step = builder->workspace.last_step;
    Instance built = {builder->sink.graph, NULL};
    if (fault->status ||
        !driver_check(driver.instantiate_graph(&built.executable, built.graph, 0), building, fault)) {
        driver.destroy_graph(built.graph);
        return false;
    }
    *instance = built;
    return true;
}

static void destroy_instance(Instance *instance)
{
    if (instance->graph) {
        driver.destroy_executable(instance->executable);
        driver.destroy_graph(instance->graph);
    }
    *instance = (Instance){0};
}

static bool allocate(Graph *graph, BoundJobs jobs, rj_context *context, Fault *fault)
{
    size_t bytes = 0;
    for (size_t k = 0; k < jobs.count; k++)
        bytes = larger(bytes, pool_bytes_of((const CudaPlan *)jobs.at[k].plan));
    char *memory = gpu_allocate(context, saturating_add(BLOCK_ALIGNMENT, bytes), fault);
    if (!memory)
        return false;
    graph->state = (LoopState *)memory;
    graph->pool = (Pool){memory + BLOCK_ALIGNMENT, bytes, 0};
    return true;
}

static bool build_once(Graph *graph, BoundJobs jobs, Gpu *gpu, Fault *fault)
{
    GraphBuilder builder;
    if (!begin_building(&builder, graph, gpu, fault))
        return false;
    add_jobs(&builder.queue, jobs);
    return end_building(&builder, &graph->once, gpu);
}

Graph *graph_create(rj_context *context, BoundJobs jobs, Fault *fault)
{
    Graph *graph = calloc(1, sizeof *graph);
    if (!graph) {
        fault_out_of_memory(fault);
        return NULL;
    }
    bool is_captured = false;
    Gpu *gpu = gpu_enter_to_queue(context, &is_captured, fault);
    if (!gpu) {
        free(graph);
        return NULL;
    }

    device_relax_capture_mode();
    graph->device = gpu->device;
    const bool is_built = allocate(graph, jobs, context, fault) && build_once(graph, jobs, gpu, fault);
    gpu_leave(context);
    if (is_built)
        return graph;
    graph_destroy(graph);
    return NULL;
}

void graph_destroy(Graph *graph)
{
    Fault ignored = {RJ_OK, ""};
    if (graph && device_is_live(&graph->device) && device_enter(&graph->device, &ignored)) {
        destroy_instance(&graph->once);
        destroy_instance(&graph->loop);
        if (graph->state)
            driver.free((uintptr_t)graph->state);
        device_leave();
    }
    free(graph);
}

/* ---- Launching ---- */

/* A launch that waits keeps earlier calls' data errors apart from its own, which goes to `error`. */
static bool launch(const Instance *instance, rj_context *context, bool waits, DataError *error, Fault *fault)
{
    if (waits && !gpu_drain(context, fault))
        return false;
    context->gpu->busy = true;
    return driver_check(driver.launch_graph(instance->executable, context->stream), "launching a graph", fault) &&
           (!waits || gpu_synchronize(context, error, fault));
}

bool graph_launch(const Graph *graph, rj_context *context, bool waits, Fault *fault)
{
    if (!gpu_enter_unless_captured(context, fault))
        return fault->status;
    DataError error = {0};
    launch(&graph->once, context, waits, &error, fault);
    gpu_leave(context);
    data_error_check(&error, fault);
    return true;
}

/* ---- Loops ---- */

rj_iter graph_loop_state(const Graph *graph)
{
    return rj_array((uint64_t *)graph->state, sizeof(LoopState) / sizeof(uint64_t));
}

/* A round begins only if no step has failed, so the body need not clear that counter. */
static void add_loop(Graph *graph, const Queue *queue, BoundJobs jobs, BoundJobs test)
{
    Sink body;
    if (!clear_stale_failure(queue) || !add_jobs(queue, test) ||
        !sink_while(queue->sink, &body, &graph->loop_handle, queue->fault))
        return;
    const Queue into_body = {&body, queue->workspace, .fault = queue->fault};
    if (add_jobs(&into_body, jobs))
        add_jobs(&into_body, test);
}

/* The driver lets a launch finish even if its graph is destroyed, so there is no need to wait for the old loop. */
bool graph_make_loop(Graph *graph, rj_context *context, BoundJobs jobs, BoundJob test, Fault *fault)
{
    Gpu *gpu = gpu_enter_unless_captured(context, fault);
    if (!gpu)
        return false;
    destroy_instance(&graph->loop);

    GraphBuilder builder;
    if (begin_building(&builder, graph, gpu, fault)) {
        add_loop(graph, &builder.queue, jobs, (BoundJobs){&test, 1});
        end_building(&builder, &graph->loop, gpu);
    }
    gpu_leave(context);
    return !fault->status;
}

/* The driver takes a copy of pageable memory as the copy is queued. */
static bool store_state(Graph *graph, const rj_context *context, const LoopState *wanted, Fault *fault)
{
    if (memcmp(wanted, &graph->stored, sizeof *wanted) == 0)
        return true;
    context->gpu->busy = true;
    const CUresult result =
        driver.copy((uintptr_t)graph->state, (uintptr_t)wanted, sizeof *wanted, context->stream);
    graph->stored = result ? (LoopState){0} : *wanted;
    return driver_check(result, "copying memory", fault);
}

bool graph_launch_loop(Graph *graph, rj_context *context, size_t limit, size_t *rounds, bool waits, Fault *fault)
{
    const Gpu *gpu = gpu_enter_unless_captured(context, fault);
    if (!gpu)
        return fault->status;

    /* A count for the host passes through mapped memory. */
    const bool is_for_host = rounds && !pointer_info((uintptr_t)rounds).on_device;
    Word *rounds_out = is_for_host ? (Word *)gpu->mapped->results[0] : (Word *)rounds;
    DataError error = {0};
    const bool has_run =
        store_state(graph, context, &(LoopState){graph->loop_handle, limit, rounds_out, 0}, fault) &&
        launch(&graph->loop, context, waits || is_for_host, &error, fault);
    if (has_run && is_for_host)
        *rounds = *rounds_out;
    gpu_leave(context);
    data_error_check(&error, fault);
    return true;
}
