/* Runs a job whose functions read host memory. */
#ifndef CUDA_ROUNDS_H
#define CUDA_ROUNDS_H

#include "lib/bindings/mirrors.h"
#include "lib/cuda/queue.h"

/* The scratch memory that it needs beside the plan's, in whole blocks. The pages' frames are apart from that. */
size_t bytes_for_rounds(const Run *run, const Mirrors *mirrors);

/* What one call has found out so far. It starts as zeros. */
typedef struct {
    Callees callees;
    size_t copied_blocks;
    DataError error; /* Of the round that counts. */
} Findings;

/* In place of queue_steps, once the mirrors of host arrays are filled. `scratch` has room for bytes_for_rounds too.
 * True if a round has run to its end, and its outputs are queued for their arrays or mirrors. Otherwise nothing has
 * been written, and there is either a fault, or a new callee for which the job must be planned again. */
bool run_in_rounds(const Queue *queue, const CudaPlan *plan, const Run *run, Mirrors *mirrors, char *const *bases,
                   char *scratch, Findings *findings);

#endif
