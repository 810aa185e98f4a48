/* What a context keeps on its GPU from call to call. All of these need the device to be current. */
#ifndef CUDA_RUNTIME_GPU_H
#define CUDA_RUNTIME_GPU_H

#include "lib/cuda/runtime/device.h"
#include "lib/cuda/runtime/workspace.h"

enum { MAPPED_RESULTS = 4, MAPPED_RESULT_BYTES = 2 * BLOCK_ALIGNMENT };

/* Pinned host memory that kernels write to directly, which spares a small result its own transfer. */
typedef struct {
    _Alignas(BLOCK_ALIGNMENT) char results[MAPPED_RESULTS][MAPPED_RESULT_BYTES];
} MappedResults;

typedef struct Gpu {
    Device device;
    MappedResults *mapped;
    Workspace workspace;
    size_t withheld;      /* Bytes past the pool's end that belong to its block: see gpu_withhold. */
    CUevent handover;     /* From one stream to the next. */
    char *bounce_buffers; /* Pinned buffers for long transfers, which grow with them. */
    size_t bounce_bytes;
    char *staging; /* Host memory for the mirrors of host arrays, kept from call to call. */
    size_t staging_bytes;
    char *exchange_buffer; /* Pinned, for what ranks send each other. NULL while a call has borrowed it. */
    size_t exchange_bytes;
    /* Device memory for the host pages that functions read. No dry run can measure it, so it is not the user's
     * allocator's to give. It is released with the pool. */
    char *frames;
    size_t frame_bytes;
    bool busy;        /* A call has returned with work still queued. */
    DataError queued; /* The first data error that such work met. */
} Gpu;

/* The legacy stream and the per-thread one have small numbers for handles. */
enum { PER_THREAD_STREAM = 2 };

static inline bool is_built_in_stream(const void *stream)
{
    return (uintptr_t)stream <= PER_THREAD_STREAM;
}

/* Takes the context's GPU for this thread, makes the device current, and readies `context->gpu` for work on the
 * context's stream. gpu_leave undoes that, unless it fails. */
Gpu *gpu_enter(rj_context *context, Fault *fault);
/* The same, but for a stream that is being captured into a graph it gives NULL with no fault. */
Gpu *gpu_enter_unless_captured(rj_context *context, Fault *fault);
/* The same, but it enters such a stream too, and only as device_enter_to_queue does. */
Gpu *gpu_enter_to_queue(rj_context *context, bool *is_captured, Fault *fault);
/* As gpu_enter, but it readies nothing, and does not touch the stream. */
bool gpu_enter_device(rj_context *context, Fault *fault);
void gpu_leave(rj_context *context);

typedef enum { NOT_CAPTURED, CAPTURED, CAPTURE_UNKNOWN } CaptureState;

/* Whether a stream is being captured into a graph. If that is unknown, `fault` says why, unless it is NULL. */
CaptureState capture_state(void *stream, Fault *fault);
/* False with a fault, unless the context's stream is known not to be. */
bool gpu_is_not_captured(const rj_context *context, Fault *fault);
/* Waits for the stream, and takes the data error that its kernels reported. */
bool gpu_synchronize(rj_context *context, DataError *error, Fault *fault);
/* Waits for earlier calls' work, if there is any, and keeps its data error apart from that of later calls. */
bool gpu_drain(rj_context *context, Fault *fault);

/* Each frees one of the things that a Gpu holds. */
void gpu_free_staging(Gpu *gpu);
void gpu_free_frames(Gpu *gpu);
void gpu_free_bounce_buffers(Gpu *gpu);
void gpu_free_exchange_buffer(Gpu *gpu);
void gpu_free_fixed_memory(Gpu *gpu);

#endif
