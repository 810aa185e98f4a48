/** @file
 * Contexts: where calls run, the memory that they use, and what they report.
 * A context is thread-safe, and reports to each thread about that thread's own calls. Its calls on the GPU run one
 * at a time. Different contexts run concurrently and share compiled kernels. */
#ifndef RAMJET_CONTEXT_H
#define RAMJET_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "status.h"

RJ_BEGIN_

/** Holds a backend, a stream, scratch memory and the last call's report. */
typedef struct rj_context rj_context;

/** Where a context's calls run. */
typedef enum {
    RJ_AUTO = 0, /**< Where the data is, but long sorts of host arrays may go to the GPU.
                      `RAMJET_BACKEND=cpu` or `cuda` takes its place. */
    RJ_CPU = 1,  /**< On the CPU. A device pointer is an error. */
    RJ_CUDA = 2, /**< On the GPU, or an error that says why not. Host arrays are copied there and back. */
} rj_backend;

/** How a call ran. A call with several kernels reports the highest value among them. */
typedef enum {
    RJ_ROUTE_NONE = 0,        /**< No call yet, or the last one was refused. */
    RJ_ROUTE_CPU = 1,         /**< On the CPU. */
    RJ_ROUTE_PRECOMPILED = 2, /**< On the GPU, with nothing but what the library was built with. */
    RJ_ROUTE_CACHED = 3,      /**< On the GPU, by a kernel that an earlier call or process compiled. */
    RJ_ROUTE_COMPILED = 4,    /**< On the GPU, by a kernel that this call JIT-compiled. */
} rj_route;

/** The calling thread's own RJ_AUTO context on device 0. It ends with the thread. Never NULL. */
RJ_API rj_context *rj_default(void);

/** Makes a context on the GPU numbered `device`, which RJ_CPU ignores.
 * On failure `*context` is NULL, and `rj_error_message(NULL)` says why. */
RJ_CHECKED rj_status rj_context_create(rj_backend backend, int device, rj_context **context);

/** Waits for the context's work and frees it. NULL and the default context are left alone. */
RJ_API void rj_context_destroy(rj_context *rj);

/** RJ_CUDA if the context has a GPU to use, else RJ_CPU. Starts the driver to find out. */
RJ_API rj_backend rj_context_backend(const rj_context *rj);

/** Queues later GPU work on `stream`, a `cudaStream_t` or `CUstream`. NULL, the default, is the legacy stream.
 * That work runs after what the context has queued on its previous stream, and a call on the CPU waits for the
 * stream. A stream of another GPU is RJ_ERROR_ARGUMENT.
 *
 * While the stream is being captured into a CUDA graph, calls on device memory go into that graph, which owns their
 * scratch. A call that needs the host as it runs is RJ_ERROR_ARGUMENT, and leaves the capture valid. */
RJ_CHECKED rj_status rj_set_stream(rj_context *rj, void *stream);

/** With `async`, a call whose arguments and results are all in device memory returns once it is queued,
 * and rj_wait() reports what went wrong on the device. One whose function reads host memory still blocks, as all
 * calls do by default. The first call of a function that follows pointers in a device array waits to look at them.
 * Call rj_wait() or rj_set_stream() before destroying the stream that such a call was queued on. */
RJ_CHECKED rj_status rj_set_async(rj_context *rj, bool async);

/** Sets the most CPU threads that a call may use. 0, the default, leaves that to OpenMP. */
RJ_CHECKED rj_status rj_set_threads(rj_context *rj, int threads);

/** Waits for queued work and returns the first error that it met. While a graph that was captured from the context
 * exists, this waits for all work on the context's stream, and also returns the errors of that graph's launches.
 * So call rj_set_stream() before destroying a stream that was captured. */
RJ_CHECKED rj_status rj_wait(rj_context *rj);

/** Why the context's last failing call failed: the algorithm, the argument, the cause and the fix. With NULL, it
 * describes this thread's last failure that had no context. Empty if nothing has failed. */
RJ_API const char *rj_error_message(const rj_context *rj);

/** How the context's last algorithm ran. */
RJ_API rj_route rj_last_route(const rj_context *rj);

/** Describes how the last algorithm ran in a line of text, which `RAMJET_LOG=1` prints after each call. Valid until
 * the next call. */
RJ_API const char *rj_explain(const rj_context *rj);

/** Allocates `count` elements of `size` bytes: device memory if the context has a GPU, else host memory.
 * NULL on failure, and rj_error_message() says why. */
RJ_API void *rj_alloc(rj_context *rj, size_t count, size_t size);

/** rj_alloc() for `count` elements of type `T`. */
#define rj_new(rj, T, count) ((T *)rj_alloc(rj, count, sizeof(T)))

/** Like rj_alloc(), but in host memory. If the context has a GPU the memory is pinned (page-locked), so that copies
 * run at the full bandwidth of PCIe. */
RJ_API void *rj_alloc_pinned(rj_context *rj, size_t count, size_t size);

/** rj_alloc_pinned() for `count` elements of type `T`. */
#define rj_new_pinned(rj, T, count) ((T *)rj_alloc_pinned(rj, count, sizeof(T)))

/** Frees what rj_alloc() or rj_alloc_pinned() gave, once queued work is done with it. It ignores NULL. */
RJ_API void rj_free(rj_context *rj, void *memory);

RJ_END_

#endif
