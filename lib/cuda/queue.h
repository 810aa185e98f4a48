#ifndef CUDA_QUEUE_H
#define CUDA_QUEUE_H

#include "lib/cuda/plan.h"
#include "lib/cuda/runtime/workspace.h"

/* Where commands go, and what they share. */
typedef struct {
    Sink *sink;
    Workspace *workspace;
    /* The context whose stream the sink is, and whose buffers long transfers may use. NULL if the commands end up
     * in a graph. */
    const rj_context *context;
    Fault *fault;

    /* For a job that reads host memory. `is_futile` is asked before each launch, and may call it off. */
    PageMirror mirror;
    bool (*is_futile)(void *state);
    void *state;
} Queue;

/* Binds a plan's commands to `bases` and to the steps' scratch, and queues them. The GPU must have been entered,
 * and the kernels loaded. It stops at a fault. */
void queue_steps(const Queue *queue, const CudaPlan *plan, char *const *bases, char *scratch);
/* The same for a job that has no mirrors, if the workspace's pool has room for it. `bases` receives the
 * temporaries'. */
void queue_job_in_place(const Queue *queue, const CudaPlan *plan, const Job *job, char **bases);

/* In a graph, clears COUNTER_FAILED unless that has been done. */
bool clear_stale_failure(const Queue *queue);

#endif
