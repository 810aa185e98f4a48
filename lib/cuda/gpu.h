/* What a context keeps on its GPU from call to call. All of these need the device to be current. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include "lib/cuda/device.h"
#include "lib/cuda/kernels/interface.h"
#include "lib/cuda/pool.h"
#include "lib/job/job.h"

/* Pinned host memory that kernels write to directly, which spares a small result its own transfer. */
typedef struct {
    _Alignas(BLOCK_ALIGNMENT) char results[4][2 * BLOCK_ALIGNMENT];
    Trouble trouble;
} Mailbox;

typedef struct Gpu {
    Device device;
    Mailbox *mailbox;
    Word *counters;
    CUevent handover; /* From one stream to the next. */
    Pool pool;
    char *relay; /* Pinned buffers for long transfers, made at the first. */
    unsigned last_tag;
    bool busy;      /* A call has returned with work still queued. */
    Trouble queued; /* The first that such work met. */
} Gpu;

/* Readies `context->gpu` for work on the context's stream, and makes the device current. device_leave undoes that.
 */
Gpu *gpu_enter(rj_context *context, Fault *fault);

bool gpu_is_not_captured(const rj_context *context, Fault *fault);
char *gpu_allocate(size_t bytes, Fault *fault);
bool gpu_clear(const rj_context *context, void *at, size_t bytes, Fault *fault);
/* Whether it is host memory that the driver does not know. */
bool is_pageable(const void *memory);
/* Whether all the bytes are that GPU's memory or managed, as far as the driver can tell. */
bool is_on_gpu(const void *memory, size_t bytes, int ordinal);
/* False unless cuda_allocate_pinned gave it. Needs no current device. */
bool free_if_pinned(void *memory);
/* How many of the bytes one copy can take. It cannot run out of a range that cudaHostRegister has pinned. */
size_t bytes_in_one_piece(const void *memory, size_t bytes);
/* Queues a copy between any two kinds of memory, unless the job has a fault. It may wait for one with the host. */
void gpu_transfer(Job *job, void *to, const void *from, size_t bytes);
/* Waits for the stream, and takes the trouble that its kernels reported. */
bool gpu_synchronize(rj_context *context, Trouble *trouble, Fault *fault);
/* Waits for earlier calls' work, if there is any, and keeps its trouble apart from that of later calls. */
bool gpu_drain(rj_context *context, Fault *fault);

#endif
