/* An array is swapped in chunks, which take the lanes in turn. A lane's stream copies a chunk down and then its
 * replacement up, so one lane's download runs beside another's upload. Meanwhile all cores empty and fill the
 * buffers of the lane whose turn is next. */
#include "lib/cuda/runtime/exchange.h"

#include <stdlib.h>
#include <emmintrin.h>

#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/pointers.h"
#include "lib/cuda/runtime/transfer.h"

static size_t CHUNK_BYTES = 4 << 20, TASK_BYTES = 128 << 10, NL = 4, NT;
static size_t knob(const char *name, size_t usual) { return getenv(name) ? (size_t)atol(getenv(name)) : usual; }
static void move(char *to, ptrdiff_t ts, const char *from, ptrdiff_t fs, const Type *type, size_t count, bool nt)
{
    if (!nt || ts != type->size || fs != ts || count * type->size < 256) {
        column_store(strided_column(from, fs), type, count, to, ts);
        return;
    }
    size_t bytes = count * type->size;
    size_t head = (0 - (uintptr_t)to) & 63;
    memcpy(to, from, head);
    size_t i = head;
    for (; i + 64 <= bytes; i += 64) {
        if (NT & 4) __builtin_prefetch(from + i + 2048, 0, 2);
        for (size_t k = 0; k < 64; k += 16)
            _mm_stream_si128((void *)(to + i + k), _mm_loadu_si128((const void *)(from + i + k)));
    }
    memcpy(to + i, from + i, bytes - i);
    _mm_sfence();
}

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

static void copy_slice(HostArray to, HostArray from, const Type *type, Slice slice, bool nt)
{
    move(host_array_from(to, slice.first).at, to.stride, host_array_from(from, slice.first).at, from.stride, type, slice.count, nt);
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
        copy_slice(to, from, type, task_slice(type, count, task), false);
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
                   (Slice){0, part.count}, NT & 1);
        done += part.count;
    }
}

/* ---- A lane's turn ---- */

/* Waits for the lane, stores what it has brought down, and fills its other buffer with these incoming elements. */
static bool turn_buffers(const Exchange *exchange, Lane *lane, const Swap *swap, Slice chunk)
{
    const bool has_arrived = driver_check(driver.synchronize(lane->stream), "copying memory", exchange->fault);
    if (!has_arrived || exchange->fault->status)
        return false;

    const size_t stores = lane->count ? divide_up(lane->count, task_length(lane->type)) : 0;
    const size_t tasks = stores + (chunk.count ? divide_up(chunk.count, task_length(swap->type)) : 0);
#pragma omp parallel for schedule(dynamic) num_threads((int)threads_allowed(exchange->context->threads)) if (tasks > 2)
    for (size_t task = 0; task < tasks; task++) {
        if (task < stores) {
            const Slice part = task_slice(lane->type, lane->count, task);
            copy_slice(lane->to, in_buffer(lane->down, lane->type), lane->type, part, NT & 2);
        } else {
            const Slice part = task_slice(swap->type, chunk.count, task - stores);
            gather(swap, (Slice){chunk.first + part.first, part.count}, lane->up + part.first * swap->type->size);
        }
    }
    lane->count = 0;
    return true;
}

static void queue_copy(const Exchange *exchange, const Lane *lane, char *to, const char *from, size_t bytes)
{
    if (bytes && !exchange->fault->status)
        sink_copy(&(Sink){.stream = lane->stream}, to, from, bytes, exchange->fault);
}

static void queue_download(const Exchange *exchange, Lane *lane, const Swap *swap, Slice chunk)
{
    if (!chunk.count)
        return;
    const size_t size = swap->type->size;
    lane->type = swap->type;
    lane->to = host_array_from(swap->to, chunk.first);
    lane->count = swap->to.is_direct ? 0 : chunk.count;
    char *arrival = swap->to.is_direct ? lane->to.at : lane->down;
    queue_copy(exchange, lane, arrival, swap->device + chunk.first * size, chunk.count * size);
}

static void queue_upload(const Exchange *exchange, const Lane *lane, const Swap *swap, Slice chunk)
{
    const size_t size = swap->type->size;
    const size_t end = chunk.first + chunk.count;
    for (size_t first = chunk.first; first < end;) {
        const Slice part = swap->from.is_direct ? incoming(swap, first, end) : chunk;
        const char *from = swap->from.is_direct ? host_array_from(swap->from, part.first).at : lane->up;
        queue_copy(exchange, lane, swap->device + first * size, from, part.count * size);
        first += part.count;
    }
}

static Lane *next_lane(Exchange *exchange)
{
    return &exchange->lanes[exchange->next_lane++ % NL];
}

/* The chunk that begins at `first`, of `count` elements. It is empty past their end. */
static Slice chunk_at(size_t first, size_t chunk_length, size_t count)
{
    return (Slice){first, smaller(chunk_length, count - smaller(first, count))};
}

void exchange_swap(Exchange *exchange, const Swap *swap)
{
    const size_t chunk_length = CHUNK_BYTES / swap->type->size;
    for (size_t first = 0; first < larger(swap->out_count, swap->in_count); first += chunk_length) {
        const Slice in = chunk_at(first, chunk_length, swap->in_count);
        Lane *lane = next_lane(exchange);
        if (exchange->fault->status || !turn_buffers(exchange, lane, swap, swap->from.is_direct ? (Slice){0} : in))
            return;
        queue_download(exchange, lane, swap, chunk_at(first, chunk_length, swap->out_count));
        queue_upload(exchange, lane, swap, in);
    }
}

void exchange_finish(Exchange *exchange)
{
    for (size_t k = 0; k < NL; k++) {
        Lane *lane = next_lane(exchange);
        if (lane->stream)
            turn_buffers(exchange, lane, NULL, (Slice){0});
    }
}

/* ---- Its life ---- */

void exchange_begin(Exchange *exchange, rj_context *context, Fault *fault)
{
    *exchange = (Exchange){context, .fault = fault};
    CHUNK_BYTES = knob("X_CHUNK", 4096) << 10, TASK_BYTES = knob("X_TASK", 128) << 10, NL = knob("X_LANES", 4), NT = knob("X_NT", 0);
    static void *big;
    if (getenv("X_CHUNK") && !big)
        driver.allocate_pinned(&big, 256 << 20, 0);

    /* Without pinned buffers the copies are only slower. */
    char *buffers = big ? big : gpu_bounce_buffers(context->gpu);
    if (!buffers)
        buffers = exchange->pageable = host_allocate(context, BOUNCE_BYTES);
    if (!buffers)
        fault_out_of_memory(fault);

    for (size_t k = 0; k < NL && !fault->status; k++) {
        CUstream stream = NULL;
        if (driver_check(driver.create_stream(&stream, CU_STREAM_NON_BLOCKING), "making a stream", fault))
            exchange->lanes[k] = (Lane){stream, .up = buffers + 2 * k * CHUNK_BYTES, .down = buffers + (2 * k + 1) * CHUNK_BYTES};
    }
}

void exchange_end(Exchange *exchange)
{
    for (size_t k = 0; k < NL && exchange->lanes[k].stream; k++)
        driver.destroy_stream(exchange->lanes[k].stream);
    free(exchange->pageable);
}
