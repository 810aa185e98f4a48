/* Copies between host and device, on the stream of a context whose GPU has been entered. After a fault they do
 * nothing. */
#ifndef CUDA_RUNTIME_TRANSFER_H
#define CUDA_RUNTIME_TRANSFER_H

#include "lib/context/context.h"

enum { BOUNCE_BYTES = 32 << 20 };

/* All BOUNCE_BYTES of the pinned memory that long copies pass through, or NULL if that is not to be had. */
char *gpu_bounce_buffers(const rj_context *context);

/* Queues a copy between any two kinds of memory. It may wait for one with the host. */
void gpu_transfer(const rj_context *context, void *to, const void *from, size_t bytes, Fault *fault);
/* Waits for the copies, and for all else on the stream. */
bool gpu_await_stream(const rj_context *context, Fault *fault);
/* Writes the bytes of an upload from `offset` on, which is a multiple of 1 MiB, to `buffer`. */
typedef void Producer(const rj_context *context, char *buffer, size_t offset, size_t bytes, const void *state);
/* Queues a copy to the device of bytes that are produced a piece at a time, while the last piece is on the bus. */
void gpu_upload(const rj_context *context, char *to, size_t bytes, Producer *produce, const void *state,
                Fault *fault);
/* memcpy, on as many threads as repay it. */
void copy_on_all_cores(const rj_context *context, char *to, const char *from, size_t bytes);

#endif
