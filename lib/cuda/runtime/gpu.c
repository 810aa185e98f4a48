#include "lib/cuda/runtime/gpu.h"

#include <stdlib.h>

void gpu_free_staging(Gpu *gpu)
{
    free(gpu->staging);
    gpu->staging = NULL;
    gpu->staging_bytes = 0;
}

void gpu_free_frames(Gpu *gpu)
{
    if (gpu->frames)
        driver.free((uintptr_t)gpu->frames);
    gpu->frames = NULL;
    gpu->frame_bytes = 0;
}

void gpu_free_bounce_buffers(Gpu *gpu)
{
    if (gpu->bounce_buffers)
        driver.free_pinned(gpu->bounce_buffers);
    gpu->bounce_buffers = NULL;
    gpu->bounce_bytes = 0;
}

void gpu_free_exchange_buffer(Gpu *gpu)
{
    if (gpu->exchange_buffer)
        driver.free_pinned(gpu->exchange_buffer);
    gpu->exchange_buffer = NULL;
    gpu->exchange_bytes = 0;
}

void gpu_free_fixed_memory(Gpu *gpu)
{
    workspace_close(&gpu->workspace);
    if (gpu->mapped)
        driver.free_pinned(gpu->mapped);
    if (gpu->handover)
        driver.destroy_event(gpu->handover);
    *gpu = (Gpu){.device = gpu->device};
}

/* A reset has taken all that the context had on the device, and the user's streams too. */
static bool follow_device(rj_context *context, Fault *fault)
{
    if (context->gpu && device_is_live(&context->gpu->device))
        return true;
    Device device;
    if (!device_open(&device, context->device, fault))
        return false;
    if (context->gpu) {
        gpu_free_staging(context->gpu);
        if (!is_built_in_stream(context->stream))
            context->stream = NULL;
    }
    Gpu *gpu = context->gpu ? context->gpu : malloc(sizeof *gpu);
    if (!gpu)
        return fault_out_of_memory(fault);
    *gpu = (Gpu){.device = device};
    context->gpu = gpu;
    return true;
}

CaptureState capture_state(void *stream, Fault *fault)
{
    int status = 0;
    const CUresult result = driver.is_capturing(stream, &status);
    if (!result)
        return status ? CAPTURED : NOT_CAPTURED;
    if (fault && result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "stream: the legacy stream waits for one that is being captured into a graph; "
                  "give rj_set_stream that stream, or a non-blocking stream outside the capture");
    else if (fault)
        driver_check(result, "asking about the stream", fault);
    return CAPTURE_UNKNOWN;
}

/* cudaStreamPerThread is another stream in each thread, and no thread can name another's. So whoever leaves work on
 * it records an event, and whoever comes next waits for that. */
static bool leaves_work_on_own_stream(const rj_context *context)
{
    return (uintptr_t)context->stream == PER_THREAD_STREAM && context->gpu->busy && context->gpu->handover &&
           capture_state(context->stream, NULL) == NOT_CAPTURED;
}

static inline bool take_gpu(rj_context *context, Fault *fault)
{
    lock_take(&context->gpu_lock);
    if (!follow_device(context, fault) || !device_enter_to_queue(&context->gpu->device, fault)) {
        lock_give(&context->gpu_lock);
        return false;
    }
    if (leaves_work_on_own_stream(context))
        driver.await_event(context->stream, context->gpu->handover, 0);
    return true;
}

bool gpu_enter_device(rj_context *context, Fault *fault)
{
    if (!take_gpu(context, fault))
        return false;
    device_relax_capture_mode();
    return true;
}

void gpu_leave(rj_context *context)
{
    if (leaves_work_on_own_stream(context))
        driver.record_event(context->gpu->handover, context->stream);
    device_leave();
    lock_give(&context->gpu_lock);
}

static bool refuse_capture(Fault *fault)
{
    return fault_set(fault, RJ_ERROR_ARGUMENT,
                     "stream: it is being captured into a graph, and this call must wait for it on the host; "
                     "end the capture first, or give rj_set_stream a non-blocking stream outside it");
}

bool gpu_is_not_captured(const rj_context *context, Fault *fault)
{
    const CaptureState state = capture_state(context->stream, fault);
    return state == CAPTURED ? refuse_capture(fault) : state == NOT_CAPTURED;
}

static bool allocate_fixed_memory(Gpu *gpu, Fault *fault)
{
    void *mapped = NULL;
    const CUresult result = driver.allocate_pinned(&mapped, sizeof(MappedResults), CU_MEMHOSTALLOC_DEVICEMAP);
    if (!driver_check(result, "allocating pinned memory", fault))
        return false;
    gpu->mapped = mapped;

    CUevent handover = NULL;
    if (!driver_check(driver.create_event(&handover, CU_EVENT_DISABLE_TIMING), "making an event", fault))
        return false;
    gpu->handover = handover;
    return workspace_open(&gpu->workspace, fault);
}

static bool set_up(Gpu *gpu, Fault *fault)
{
    device_relax_capture_mode();
    if (allocate_fixed_memory(gpu, fault))
        return true;
    gpu_free_fixed_memory(gpu);
    return false;
}

Gpu *gpu_enter_to_queue(rj_context *context, bool *is_captured, Fault *fault)
{
    if (!take_gpu(context, fault))
        return NULL;
    const CaptureState state = capture_state(context->stream, fault);
    *is_captured = state == CAPTURED;
    if (state != CAPTURE_UNKNOWN && (context->gpu->mapped || set_up(context->gpu, fault)))
        return context->gpu;
    gpu_leave(context);
    return NULL;
}

Gpu *gpu_enter_unless_captured(rj_context *context, Fault *fault)
{
    bool is_captured = false;
    Gpu *gpu = gpu_enter_to_queue(context, &is_captured, fault);
    if (!gpu)
        return NULL;
    if (is_captured) {
        gpu_leave(context);
        return NULL;
    }
    device_relax_capture_mode();
    return gpu;
}

/* An earlier fault wins. */
Gpu *gpu_enter(rj_context *context, Fault *fault)
{
    Gpu *gpu = gpu_enter_unless_captured(context, fault);
    if (!gpu)
        refuse_capture(fault);
    return gpu;
}

bool gpu_synchronize(rj_context *context, DataError *error, Fault *fault)
{
    Gpu *gpu = context->gpu;
    gpu->busy = !driver_check(driver.synchronize(context->stream), "waiting for the GPU", fault) ||
                !workspace_take_error(&gpu->workspace, error, fault);
    return !gpu->busy;
}

bool gpu_drain(rj_context *context, Fault *fault)
{
    return !context->gpu->busy || gpu_synchronize(context, &context->gpu->queued, fault);
}
