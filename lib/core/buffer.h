/* A job holds no addresses. It names memory by buffers, which are numbered, and each run of the job gives every
 * buffer an address: its base. The arguments' arrays and constants come first, and then the job's temporaries. */
#ifndef CORE_BUFFER_H
#define CORE_BUFFER_H

#include "lib/core/basics.h"

/* Of temporaries, and of all scratch memory. */
enum { BLOCK_ALIGNMENT = 256 };

/* The bytes from `begin` to below `end`, counted from a buffer's base. A negative stride reaches below that. */
typedef struct {
    ptrdiff_t begin;
    ptrdiff_t end;
} ByteRange;

/* The same as addresses. */
typedef struct {
    uintptr_t begin;
    uintptr_t end;
} Extent;

typedef enum { BUFFER_ARRAY, BUFFER_CONSTANT, BUFFER_TEMPORARY } BufferKind;

/* Where the two backends are fastest by different steps, a job has both lists, and each has its own temporaries. */
typedef enum { BOTH_SIDES, CPU_SIDE, GPU_SIDE } Side;

static inline bool is_on_side(Side own, Side side)
{
    return own == BOTH_SIDES || own == side;
}

typedef struct Buffer {
    BufferKind kind;
    bool is_null; /* An array's pointer is. */
    Side side;
    size_t scope; /* Of a temporary, or 0. Those of different scopes are never in use at once, and share memory. */
    size_t index; /* Of its base. */
    size_t bytes; /* Of a constant or a temporary. */
    /* Of an array: all that its iterators span, and the part of that which the job reads or writes. */
    ByteRange spanned;
    ByteRange used;
    const void *assumed_value; /* Of a constant, if the job is right only for this one. */
    struct Buffer *next;       /* Among the temporaries. */
} Buffer;

typedef struct Buffers {
    size_t count;
    size_t argument_count;
    Buffer *arguments;   /* An array. */
    Buffer *temporaries; /* A list. */
    Side side;           /* Of the temporaries and the steps that are added next. */
    size_t scope;        /* Of those temporaries. */
} Buffers;

static inline bool range_is_empty(ByteRange range)
{
    return range.begin == range.end;
}

/* The least range that holds both. */
static inline ByteRange range_hull(ByteRange a, ByteRange b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    return (ByteRange){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

static inline Extent extent_at(const char *base, ByteRange range)
{
    return (Extent){(uintptr_t)base + (uintptr_t)range.begin, (uintptr_t)base + (uintptr_t)range.end};
}

static inline size_t extent_bytes(Extent extent)
{
    return extent.end - extent.begin;
}

static inline bool extents_overlap(Extent a, Extent b)
{
    return a.begin < b.end && b.begin < a.end;
}

/* Rounds up to BLOCK_ALIGNMENT. A size that has saturated stays too large. */
static inline size_t whole_blocks(size_t bytes)
{
    return round_up(smaller(bytes, PTRDIFF_MAX), BLOCK_ALIGNMENT);
}

#endif
