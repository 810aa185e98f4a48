/* What lets a job run several times on a GPU, and have the effect of its last run alone.
 *
 * It writes to shadows: copies of the user's arrays in device memory, which are committed at the end. A host array
 * has its mirror for that. Whatever a run both reads and writes is restored before the next. */
#ifndef CUDA_SHADOWS_H
#define CUDA_SHADOWS_H

#include "lib/bindings/mirrors.h"
#include "lib/cuda/queue.h"

typedef struct {
    Mirrors
        of_gpu[2]; /* Of the arrays in device memory and in managed memory. Those that are written are shadows. */
    struct Shadow *list;
    size_t bytes; /* Of device memory, in whole blocks. */
} Shadows;

/* `of_host` are the run's mirrors of host arrays. */
void shadows_plan(const Run *run, const Mirrors *of_host, Shadows *shadows);

/* The rest need the GPU to have been entered, and do nothing after a fault. */
/* Once those mirrors are filled, and `bases` are theirs. Gives the shadows `memory`, and returns the job's bases.
 */
char **shadows_fill(const Run *run, const Shadows *shadows, char *const *bases, char *memory);
void shadows_restore(const Run *run, const Shadows *shadows);
/* Queues the copies to the user's arrays, of just what the job was asked to write. */
void shadows_commit(const Queue *queue, const Run *run, const Shadows *shadows);

#endif
