/* Where work for the GPU goes, one piece after another: onto a stream, or to the end of a chain of nodes in a
 * graph. All of these need the device to be current.
 *
 * Ramjet does not capture a stream to build its own graphs. While any stream is being captured, a
 * cudaDeviceSynchronize in another of the program's threads fails. */
#ifndef CUDA_RUNTIME_SINK_H
#define CUDA_RUNTIME_SINK_H

#include "lib/cuda/runtime/driver.h"

/* The first architecture with programmatic dependent launch. */
enum { OLDEST_TO_OVERLAP = 90 };

typedef struct {
    CUstream stream; /* Unless there is a graph. */
    CUgraph graph;
    CUcontext context; /* That the graph's nodes run in. */
    CUgraphNode last;  /* NULL while the chain is empty. */
    /* A kernel may be launched before the kernel that it follows has ended: see await_previous_kernel. */
    bool overlaps_launches;
    /* A stream that is likely to be busy starts with this set, since the driver overlaps a kernel only with
     * another. Such a launch takes the host half a microsecond less, which a call that waits does not gain. */
    bool last_is_kernel;
} Sink;

bool sink_launch(Sink *sink, const KernelNode *launch, Fault *fault);
bool sink_clear(Sink *sink, void *at, size_t bytes, Fault *fault);
bool sink_copy(Sink *sink, void *to, const void *from, size_t bytes, Fault *fault);

/* Adds a WHILE node to a graph. `body` receives the sink of its body, and `handle` that of its condition. */
bool sink_while(Sink *sink, Sink *body, uint64_t *handle, Fault *fault);

#endif
