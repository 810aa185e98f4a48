/** @file
 * Scratch memory (CUB's temporary storage), and dry runs, which measure it and compile kernels ahead of time.
 *
 * A context holds at most one block of scratch on its GPU and one on the host, and keeps them from call to call.
 * A call that needs a larger block frees the old one first. While one thread's call has the host's block,
 * those of other threads use `malloc`. */
#ifndef RAMJET_SCRATCH_H
#define RAMJET_SCRATCH_H

#include "context.h"

RJ_BEGIN_

/** A source of scratch memory. `stream` is the context's for RJ_CUDA, and NULL for RJ_CPU.
 * Its functions may not run algorithms on the context that calls them. */
typedef struct {
    size_t size; /**< `sizeof(rj_allocator)`, which lets later releases add members. Earlier ones ignore those. */
    /** Gives `bytes` at a multiple of `alignment` for use on `stream`, or NULL. `alignment` is a power of two of at
     * most 256, and divides `bytes`. */
    void *(*allocate)(void *state, size_t bytes, size_t alignment, void *stream);
    /** Frees a block, given the size and stream that it was allocated with. As with `cudaFreeAsync`, work that is
     * queued on that stream may still use it. May be NULL. */
    void (*deallocate)(void *state, void *memory, size_t bytes, void *stream);
    void *state; /**< Passed to both. */
} rj_allocator;

/** Frees the context's scratch on one backend, RJ_CUDA or RJ_CPU, and allocates it from a copy of `allocator` from
 * now on. NULL restores Ramjet's own. A call whose allocator gives NULL is RJ_ERROR_MEMORY; memory that is
 * misaligned or not the backend's is RJ_ERROR_ARGUMENT. Either way no output is touched. After NULL, a sort of host
 * arrays on the GPU first asks for less and less, to work in pieces. */
RJ_CHECKED rj_status rj_set_allocator(rj_context *rj, rj_backend backend, const rj_allocator *allocator);

/** Makes the context hold at least this much scratch, so that no call which needs no more allocates.
 * The sizes are those that rj_end_dry_run() gives. */
RJ_CHECKED rj_status rj_reserve_scratch(rj_context *rj, size_t gpu_bytes, size_t cpu_bytes);

/** Frees all of the context's scratch. Waits for queued work, unless that uses an rj_allocator's memory. */
RJ_CHECKED rj_status rj_release_scratch(rj_context *rj);

/** Until rj_end_dry_run(), the context's algorithms check their arguments, compile and load their kernels and
 * measure their scratch, but read and write no array or result.
 *
 * `architecture` is 0 for the context's own backend and GPU. Any other, such as 90 for sm_90, only compiles each
 * call into the disk cache, for such GPUs elsewhere. That needs NVRTC, and neither a GPU nor a driver. */
RJ_CHECKED rj_status rj_begin_dry_run(rj_context *rj, int architecture);

/** Ends a dry run, and gives the most scratch that any of its calls needs on the GPU and on the CPU: just what an
 * allocator would be asked for. Both are 0 if it named an architecture. Either pointer may be NULL. */
RJ_CHECKED rj_status rj_end_dry_run(rj_context *rj, size_t *gpu_bytes, size_t *cpu_bytes);

/** An address with no memory behind it, which in a dry run stands for what rj_alloc() would give. Any other call
 * refuses it. It need not be freed. NULL if the size is past 2^48 bytes. */
RJ_API void *rj_placeholder(size_t count, size_t size);

RJ_END_

#endif
