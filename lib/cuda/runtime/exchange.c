/* An array is swapped in chunks. Downloads run a few chunks ahead, on one stream. A chunk's turn comes once it has
 * arrived: all cores store it, and gather its replacement, which then goes up on the other stream. Each direction
 * has a ring of bounce buffers, its lanes. */
#include "lib/cuda/runtime/exchange.h"

#include <omp.h>
#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/transfer.h"

enum {
    CHUNK_BYTES = BOUNCE_BYTES / (2 * LANES),
    /* A turn ends with its slowest thread. On the H100's host, tasks of 128 KiB were slower. */
    TASK_BYTES = 32 << 10,
};

_Static_assert((size_t)CHUNK_BYTES >= MAX_ELEMENT_BYTES, "a chunk holds any element");

/* ---- On the host ---- */

HostArray host_array_at(char *at, ptrdiff_t stride, const Type *type, size_t length)
{
    const size_t bytes = length * type->size;
    const bool is_dense = stride == (ptrdiff_t)type->size;
    return (HostArray){at, stride, is_dense && !is_pageable(at) && bytes_in_one_piece(at, bytes) == bytes};
}

static HostArray in_buffer(char *buffer, const Type *type)
{
    return (HostArray){buffer, type->size, true};
}

static size_t task_length(const Type *type)
{
    return divide_up(TASK_BYTES, type->size);
}

static void copy_slice(HostArray to, HostArray from, const Type *type, Slice slice)
{
    const Column elements = strided_column(host_array_from(from, slice.first).at, from.stride);
    column_store(elements, type, slice.count, host_array_from(to, slice.first).at, to.stride);
}

/* The same from a buffer, into an array that is too long for the caches. Non-temporal stores do not read the lines
 * that they replace, which saves up to a tenth of a sort's time. */
static void store_slice(HostArray to, HostArray buffer, const Type *type, Slice slice)
{
#ifdef __SSE2__
    enum { LINE = 64, PREFETCHED = 32 * LINE };
    const size_t bytes = slice.count * type->size;
    if (to.stride == buffer.stride && bytes >= LINE) {
        char *first = host_array_from(to, slice.first).at;
        const char *from = host_array_from(buffer, slice.first).at;
        size_t done = round_up((uintptr_t)first, LINE) - (uintptr_t)first;
        memcpy(first, from, done);
        for (; done + LINE <= bytes; done += LINE) {
            __builtin_prefetch((const void *)((uintptr_t)from + done + PREFETCHED), 0, 2);
            for (size_t k = done; k < done + LINE; k += sizeof(__m128i))
                _mm_stream_si128((void *)(first + k), _mm_loadu_si128((const void *)(from + k)));
        }
        memcpy(first + done, from + done, bytes - done);
        _mm_sfence();
        return;
    }
#endif
    copy_slice(to, buffer, type, slice);
}

/* The part of `count` elements that one task copies. */
static Slice task_slice(const Type *type, size_t count, size_t task)
{
    const size_t first = task * task_length(type);
    return (Slice){first, smaller(task_length(type), count - first)};
}

void copy_host_array(const rj_context *context, HostArray to, HostArray from, const Type *type, size_t count)
{
    const size_t tasks = divide_up(count, task_length(type));
#pragma omp parallel for num_threads((int)threads_allowed(context->threads)) if (tasks > 1)
    for (size_t task = 0; task < tasks; task++)
        copy_slice(to, from, type, task_slice(type, count, task));
}

/* Of the swap's incoming elements from `first` to below `end`, the first ones that lie side by side in `from`. */
static Slice incoming(const Swap *swap, size_t first, size_t end)
{
    const Slice *slice = swap->slices;
    size_t skipped = first;
    for (; skipped >= slice->count; slice++)
        skipped -= slice->count;
    return (Slice){slice->first + skipped, smaller(slice->count - skipped, end - first)};
}

/* Puts some of the swap's incoming elements side by side. */
static void gather(const Swap *swap, Slice wanted, char *to)
{
    const Type *type = swap->type;
    for (size_t done = 0; done < wanted.count;) {
        const Slice part = incoming(swap, wanted.first + done, wanted.first + wanted.count);
        copy_slice(in_buffer(to + done * type->size, type), host_array_from(swap->from, part.first), type,
                   (Slice){0, part.count});
        done += part.count;
    }
}

/* ---- One chunk ---- */

/* The chunk with this number, of `count` elements. It is empty past their end. */
static Slice chunk_at(const Swap *swap, size_t number, size_t count)
{
    const size_t length = CHUNK_BYTES / swap->type->size;
    const size_t first = number * length;
    return (Slice){first, smaller(length, count - smaller(first, count))};
}

static char *buffer_of(const Direction *direction, size_t number)
{
    return direction->buffers + number % LANES * CHUNK_BYTES;
}

static void queue_copy(const Direction *direction, char *to, const char *from, size_t bytes, Fault *fault)
{
    if (!fault->status)
        sink_copy(&(Sink){.stream = direction->stream}, to, from, bytes, fault);
}

static void mark_lane(const Direction *direction, size_t number, Fault *fault)
{
    if (!fault->status)
        driver_check(driver.record_event(direction->copied[number % LANES], direction->stream), "copying memory",
                     fault);
}

static void await_lane(const Direction *direction, size_t number, Fault *fault)
{
    if (!fault->status)
        driver_check(driver.synchronize_event(direction->copied[number % LANES]), "copying memory", fault);
}

static void queue_download(const Exchange *exchange, const Swap *swap, size_t number)
{
    const size_t size = swap->type->size;
    const Slice chunk = chunk_at(swap, number, swap->out_count);
    if (!chunk.count)
        return;
    char *to = swap->to.is_direct ? host_array_from(swap->to, chunk.first).at : buffer_of(&exchange->down, number);
    queue_copy(&exchange->down, to, swap->device + chunk.first * size, chunk.count * size, exchange->fault);
    mark_lane(&exchange->down, number, exchange->fault);
}

static void queue_upload(const Exchange *exchange, const Swap *swap, size_t number)
{
    const size_t size = swap->type->size;
    const Slice chunk = chunk_at(swap, number, swap->in_count);
    if (!chunk.count)
        return;

    /* A buffer has the whole chunk. Without one, each slice is a copy of its own. */
    const size_t end = chunk.first + chunk.count;
    for (size_t first = chunk.first; first < end;) {
        const Slice part = swap->from.is_direct ? incoming(swap, first, end) : chunk;
        const char *from =
            swap->from.is_direct ? host_array_from(swap->from, part.first).at : buffer_of(&exchange->up, number);
        queue_copy(&exchange->up, swap->device + first * size, from, part.count * size, exchange->fault);
        first += part.count;
    }
    mark_lane(&exchange->up, number, exchange->fault);
}

/* Called by all threads of a team. It empties the chunk's buffer for downloads, and fills that for uploads. */
static void turn_buffers(const Exchange *exchange, const Swap *swap, size_t number)
{
    const Type *type = swap->type;
    const Slice out = chunk_at(swap, number, swap->to.is_direct ? 0 : swap->out_count);
    const Slice in = chunk_at(swap, number, swap->from.is_direct ? 0 : swap->in_count);
    const HostArray arrived = in_buffer(buffer_of(&exchange->down, number), type);
    char *leaving = buffer_of(&exchange->up, number);

    const size_t stores = divide_up(out.count, task_length(type));
    const size_t tasks = stores + divide_up(in.count, task_length(type));
#pragma omp for schedule(dynamic) nowait
    for (size_t task = 0; task < tasks; task++) {
        if (task < stores) {
            store_slice(host_array_from(swap->to, out.first), arrived, type, task_slice(type, out.count, task));
        } else {
            const Slice part = task_slice(type, in.count, task - stores);
            gather(swap, (Slice){in.first + part.first, part.count}, leaving + part.first * type->size);
        }
    }
}

/* ---- A swap ---- */

/* A chunk's turn can come when it has left the device, and the last upload of its lane has left the host. */
static void await_chunk(const Exchange *exchange, size_t number)
{
    await_lane(&exchange->down, number, exchange->fault);
    await_lane(&exchange->up, number, exchange->fault);
}

/* After its turn. */
static void release_chunk(const Exchange *exchange, const Swap *swap, size_t number)
{
    queue_upload(exchange, swap, number);
    queue_download(exchange, swap, number + LANES);
}

void exchange_swap(const Exchange *exchange, const Swap *swap)
{
    Fault *fault = exchange->fault;
    const size_t length = larger(swap->out_count, swap->in_count);
    const size_t chunks = divide_up(length, chunk_at(swap, 0, SIZE_MAX).count);
    const bool is_long = length > task_length(swap->type);
    for (size_t number = 0; number < LANES; number++)
        queue_download(exchange, swap, number);
    await_chunk(exchange, 0);

    /* During a chunk's turn, the calling thread first talks to the driver about the chunks on either side. */
    for (size_t number = 0; number < chunks && !fault->status; number++) {
#pragma omp parallel num_threads((int)threads_allowed(exchange->context->threads)) if (is_long)
        {
            if (omp_get_thread_num() == 0) {
                if (number)
                    release_chunk(exchange, swap, number - 1);
                await_chunk(exchange, number + 1);
            }
            turn_buffers(exchange, swap, number);
        }
    }
    if (chunks)
        release_chunk(exchange, swap, chunks - 1);

    /* Only a fault leaves downloads under way. */
    if (fault->status)
        driver.synchronize(exchange->down.stream);
    driver_check(driver.synchronize(exchange->up.stream), "copying memory", fault);
}

/* ---- An exchange's life ---- */

static void open_direction(Direction *direction, char *buffers, Fault *fault)
{
    direction->buffers = buffers;
    CUstream stream = NULL;
    if (!fault->status &&
        driver_check(driver.create_stream(&stream, CU_STREAM_NON_BLOCKING), "making a stream", fault))
        direction->stream = stream;
    for (size_t lane = 0; lane < LANES && !fault->status; lane++) {
        CUevent event = NULL;
        if (driver_check(driver.create_event(&event, CU_EVENT_DISABLE_TIMING), "making an event", fault))
            direction->copied[lane] = event;
    }
}

static void close_direction(const Direction *direction)
{
    for (size_t lane = 0; lane < LANES && direction->copied[lane]; lane++)
        driver.destroy_event(direction->copied[lane]);
    if (direction->stream)
        driver.destroy_stream(direction->stream);
}

void exchange_begin(Exchange *exchange, rj_context *context, Fault *fault)
{
    *exchange = (Exchange){context, .fault = fault};

    /* Without pinned buffers the copies are only slower. */
    char *buffers = gpu_bounce_buffers(context);
    if (!buffers) {
        exchange->pageable = host_allocate(context, BOUNCE_BYTES);
        buffers = exchange->pageable;
    }
    if (!buffers) {
        fault_out_of_memory(fault);
        return;
    }
    open_direction(&exchange->up, buffers, fault);
    open_direction(&exchange->down, buffers + BOUNCE_BYTES / 2, fault);
}

void exchange_end(const Exchange *exchange)
{
    close_direction(&exchange->up);
    close_direction(&exchange->down);
    free(exchange->pageable);
}
