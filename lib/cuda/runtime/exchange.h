/* Replacing what a device array holds: the old elements go to the host while the new ones come from there, so both
 * directions of the bus are busy at once. The copies have streams of their own, and so overlap the work on the
 * context's. The context's GPU must have been entered, and its bounce buffers must be idle. */
#ifndef CUDA_RUNTIME_EXCHANGE_H
#define CUDA_RUNTIME_EXCHANGE_H

#include "lib/context/context.h"
#include "lib/cuda/runtime/driver.h"

typedef struct {
    size_t first, count;
} Slice;

typedef struct {
    char *at;
    ptrdiff_t stride;
    bool is_direct; /* It is dense and pinned, so it needs no bounce buffer. */
} HostArray;

HostArray host_array_at(char *at, ptrdiff_t stride, const Type *type, size_t length);

static inline HostArray host_array_from(HostArray array, size_t first)
{
    array.at += (ptrdiff_t)first * array.stride;
    return array;
}

/* Between arrays that do not overlap, on all cores. */
void copy_host_array(const rj_context *context, HostArray to, HostArray from, const Type *type, size_t count);

typedef struct {
    char *device;
    const Type *type;
    /* Its first `out_count` elements go to `to`. */
    HostArray to;
    size_t out_count;
    /* It receives slices of `from`, end to end, which have `in_count` elements in all. */
    HostArray from;
    const Slice *slices;
    size_t in_count;
} Swap;

/* The bounce buffers that each direction takes in turn. */
enum { LANES = 4 };

typedef struct {
    CUstream stream;
    char *buffers;
    CUevent copied[LANES]; /* Each follows the latest copy of its lane. */
} Direction;

typedef struct {
    const rj_context *context;
    Fault *fault; /* After a fault, an exchange starts no more copies. */
    Direction up, down;
    char *pageable; /* In place of the bounce buffers, if no memory could be pinned. */
} Exchange;

/* It must be ended even if this fails. */
void exchange_begin(Exchange *exchange, rj_context *context, Fault *fault);
/* No other stream may be using the device array. On return no copy is under way, even after a fault. */
void exchange_swap(const Exchange *exchange, const Swap *swap);
void exchange_end(const Exchange *exchange);

#endif
