#include "lib/bindings/stream_order.h"

#include "lib/cuda/runtime/gpu.h"

/* The CUDA context whose stream is meant. False if there is none yet, and so no work. */
static bool find_owner(Device *owner, void *stream, int ordinal)
{
    Fault ignored;
    ignored.status = RJ_OK;
    if (!is_built_in_stream(stream))
        return driver.stream_context && !driver.stream_context(stream, &owner->context);
    return device_is_active(ordinal) && device_open(owner, ordinal, &ignored);
}

/* With the stream's CUDA context current. A stream that has failed holds no more work, and host arrays still serve.
 * Nor does one run that is being captured; but what its graph will do to pinned memory cannot come before this
 * call. */
static void await_stream(Run *run, bool is_shared_with_gpu)
{
    Fault capturing;
    capturing.status = RJ_OK;
    if (gpu_is_not_captured(run->context, &capturing))
        driver.synchronize(run->context->stream);
    else if (is_shared_with_gpu && capturing.status == RJ_ERROR_ARGUMENT)
        run->call->fault = capturing;
}

bool follow_stream(Run *run)
{
    rj_context *context = run->context;
    if (run->report->dry)
        return true;

    /* An RJ_CPU context has no GPU, and so no default stream, but for that of the memory that it is given. */
    const Location *shared = first_known_to_driver(run);
    if (context->backend == RJ_CPU && !context->stream && !shared)
        return true;

    Fault ignored;
    ignored.status = RJ_OK;
    if (context->gpu) {
        if (gpu_enter_device(context, &ignored)) {
            await_stream(run, shared);
            gpu_leave(context);
        }
        return !call_failed(run->call);
    }

    /* The context has queued nothing itself, but the user may have. */
    Device owner = {0};
    const int ordinal = context->backend == RJ_CPU && shared ? shared->ordinal : context->device;
    if (find_owner(&owner, context->stream, ordinal) && device_enter(&owner, &ignored)) {
        await_stream(run, shared);
        device_leave();
    }
    return !call_failed(run->call);
}
