#include "lib/cuda/runtime/streams.h"

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/graph_memory.h"
#include "lib/cuda/runtime/scratch.h"

/* A context with nothing queued leaves its stream alone, which the user may have destroyed. */
bool cuda_drain(rj_context *context, Fault *fault)
{
    lock_take(&context->gpu_lock);
    bool drained = !context->gpu || !context->gpu->busy;
    if (!drained && gpu_enter_device(context, fault)) {
        drained = gpu_is_not_captured(context, fault) && gpu_drain(context, fault);
        gpu_leave(context);
    }
    lock_give(&context->gpu_lock);
    return drained;
}

/* The user launches captured graphs unseen, so as long as there is one, the stream may hold work of Ramjet's. */
static bool await_calls_and_graphs(rj_context *context, Fault *fault)
{
    const GraphsHeld held = graphs_held_by(context);
    if (held == NO_GRAPHS)
        return cuda_drain(context, fault);
    if (held == LIVE_GRAPHS ? !gpu_enter(context, fault) : !gpu_enter_device(context, fault))
        return false;
    if (held == LIVE_GRAPHS ? gpu_synchronize(context, &context->gpu->queued, fault) : cuda_drain(context, fault))
        graph_memory_collect(context, fault);
    gpu_leave(context);
    return !fault->status;
}

bool cuda_wait(rj_context *context, Fault *fault)
{
    lock_take(&context->gpu_lock);
    if (context->gpu && await_calls_and_graphs(context, fault)) {
        data_error_check(&context->gpu->queued, fault);
        context->gpu->queued.kind = NO_DATA_ERROR;
    }
    lock_give(&context->gpu_lock);
    return !fault->status;
}

bool cuda_is_capturing(rj_context *context)
{
    Fault ignored = {RJ_OK, ""};
    if (!context->gpu || !gpu_enter_device(context, &ignored))
        return false;
    const bool is_capturing = capture_state(context->stream, NULL) == CAPTURED;
    gpu_leave(context);
    return is_capturing;
}

static bool is_own_stream(const rj_context *context, void *stream, Fault *fault)
{
    CUcontext owner = NULL;
    if (!driver_check(driver.stream_context(stream, &owner), "asking about the stream", fault))
        return false;
    return owner == context->gpu->device.context ||
           fault_set(fault, RJ_ERROR_ARGUMENT,
                     "stream: it belongs to another GPU or CUDA context; create it after cudaSetDevice(%d)",
                     context->device);
}

static bool join(const rj_context *context, void *stream, Fault *fault)
{
    CUevent handover = context->gpu->handover;
    return driver_check(driver.record_event(handover, context->stream), "leaving a stream", fault) &&
           driver_check(driver.await_event(stream, handover, 0), "joining a stream", fault);
}

/* Whether the context has calls in the capture that `stream` belongs to, by way of its present stream. */
static bool shares_capture(const rj_context *context, void *stream)
{
    int status = 0;
    uint64_t id = 0;
    return !driver.capture_info(stream, &status, &id, NULL, NULL, NULL) &&
           status == CU_STREAM_CAPTURE_STATUS_ACTIVE && graph_memory_is_in_capture(context, id);
}

/* The workspace serves one stream at a time. A stream that is being captured cannot wait for an event from outside,
 * so then the host does. A user's allocator gets its block back on the stream that it was made for. */
static bool hand_over(rj_context *context, void *stream, Fault *fault)
{
    if (context->gpu_allocator.allocate && !gpu_release_pool(context, fault))
        return false;
    if (!context->gpu->busy)
        return !shares_capture(context, stream) || join(context, stream, fault);
    if (capture_state(context->stream, NULL) == CAPTURED)
        return fault_set(
            fault, RJ_ERROR_ARGUMENT,
            "stream: the context's present one is being captured into a graph, and may still hold calls "
            "from before that; call rj_wait before the capture begins");
    if (!gpu_is_not_captured(context, fault))
        return false;
    if (capture_state(stream, NULL) != NOT_CAPTURED)
        return gpu_drain(context, fault);
    return join(context, stream, fault);
}

bool cuda_set_stream(rj_context *context, void *stream, Fault *fault)
{
    if (!gpu_enter_device(context, fault))
        return false;
    if (stream != context->stream && (is_built_in_stream(stream) || is_own_stream(context, stream, fault)) &&
        hand_over(context, stream, fault))
        context->stream = stream;
    gpu_leave(context);
    return !fault->status;
}
