/* Copies between host and device. The driver moves pageable memory through one thread's memcpy, at a fraction of
 * what the bus can carry. All but a short copy goes instead through pinned bounce buffers: all cores fill or empty
 * one while the other is on the bus. */
#include "lib/cuda/runtime/transfer.h"

#include <string.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"

enum {
    BUFFER_BYTES = BOUNCE_BYTES / 2,
    /* The driver is as quick with less. */
    MIN_BOUNCED_BYTES = 128 << 10,
    THREAD_BYTES = 128 << 10,
};

void copy_on_all_cores(const rj_context *context, char *to, const char *from, size_t bytes)
{
#pragma omp parallel for num_threads((int)threads_allowed(context->threads)) if (bytes > 4 * (size_t)THREAD_BYTES)
    for (size_t done = 0; done < bytes; done += THREAD_BYTES)
        memcpy(to + done, from + done, smaller(THREAD_BYTES, bytes - done));
}

static bool queue_copy(const rj_context *context, void *to, const void *from, size_t bytes, Fault *fault)
{
    return sink_copy(&(Sink){.stream = context->stream}, to, from, bytes, fault);
}

bool gpu_await_stream(const rj_context *context, Fault *fault)
{
    return !fault->status && driver_check(driver.synchronize(context->stream), "copying memory", fault);
}

static char *buffer_for(const rj_context *context, size_t done)
{
    return context->gpu->bounce_buffers + done % (2 * (size_t)BUFFER_BYTES);
}

static void produce_copy(const rj_context *context, char *buffer, size_t offset, size_t bytes, const void *from)
{
    copy_on_all_cores(context, buffer, (const char *)from + offset, bytes);
}

/* The first wait is for whatever was using the buffers. */
static void bounce_to_device(const rj_context *context, char *to, size_t bytes, Producer *produce,
                             const void *state, Fault *fault)
{
    bool fine = gpu_await_stream(context, fault);
    for (size_t done = 0; fine && done < bytes; done += BUFFER_BYTES) {
        const size_t count = smaller(BUFFER_BYTES, bytes - done);
        produce(context, buffer_for(context, done), done, count, state);
        fine = gpu_await_stream(context, fault) &&
               queue_copy(context, to + done, buffer_for(context, done), count, fault);
    }
}

static void bounce_to_host(const rj_context *context, char *to, const char *from, size_t bytes, Fault *fault)
{
    if (!queue_copy(context, buffer_for(context, 0), from, smaller(BUFFER_BYTES, bytes), fault))
        return;
    for (size_t done = 0; done < bytes && gpu_await_stream(context, fault); done += BUFFER_BYTES) {
        const size_t next = done + BUFFER_BYTES;
        if (next < bytes && !queue_copy(context, buffer_for(context, next), from + next,
                                        smaller(BUFFER_BYTES, bytes - next), fault))
            return;
        copy_on_all_cores(context, to + done, buffer_for(context, done), smaller(BUFFER_BYTES, bytes - done));
    }
}

/* Pinning is slow, so the buffers grow only as far as copies need. One that fits the first needs no second. */
static CUresult ensure_buffers(const rj_context *context, size_t copied_bytes)
{
    Gpu *gpu = context->gpu;
    const size_t bytes = (size_t)1 << levels_for(smaller(copied_bytes, BOUNCE_BYTES));
    if (bytes <= gpu->bounce_bytes)
        return 0;

    /* A copy may still be reading the old ones. */
    void *buffers = NULL;
    CUresult result = gpu->bounce_buffers ? driver.synchronize(context->stream) : 0;
    if (!result)
        result = driver.allocate_pinned(&buffers, bytes, 0);
    if (result)
        return result;
    gpu_free_bounce_buffers(gpu);
    gpu->bounce_buffers = buffers;
    gpu->bounce_bytes = bytes;
    return 0;
}

/* Without the buffers a copy is only slower. */
static bool has_buffers(const rj_context *context, size_t copied_bytes)
{
    return !ensure_buffers(context, copied_bytes);
}

char *gpu_bounce_buffers(const rj_context *context)
{
    return has_buffers(context, BOUNCE_BYTES) ? context->gpu->bounce_buffers : NULL;
}

static void transfer_piece(const rj_context *context, void *to, const void *from, size_t bytes, Fault *fault)
{
    const bool is_long = bytes >= MIN_BOUNCED_BYTES;
    const bool up = is_long && is_pageable(from);
    const bool down = is_long && is_pageable(to);
    if (up == down || !has_buffers(context, bytes))
        queue_copy(context, to, from, bytes, fault);
    else if (up)
        bounce_to_device(context, to, bytes, produce_copy, from, fault);
    else
        bounce_to_host(context, to, from, bytes, fault);
}

void gpu_transfer(const rj_context *context, void *to, const void *from, size_t bytes, Fault *fault)
{
    for (size_t done = 0, piece = 0; done < bytes && to != from && !fault->status; done += piece) {
        piece = bytes_in_one_piece((char *)to + done, bytes_in_one_piece((const char *)from + done, bytes - done));
        transfer_piece(context, (char *)to + done, (const char *)from + done, piece, fault);
    }
}

void gpu_upload(const rj_context *context, char *to, size_t bytes, Producer *produce, const void *state,
                Fault *fault)
{
    if (driver_check(ensure_buffers(context, bytes), "allocating pinned memory", fault))
        bounce_to_device(context, to, bytes, produce, state, fault);
}
