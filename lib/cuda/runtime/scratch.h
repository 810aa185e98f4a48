/* The scratch memory that a context keeps for its GPU: the pool on the device, and staging memory on the host. */
#ifndef CUDA_RUNTIME_SCRATCH_H
#define CUDA_RUNTIME_SCRATCH_H

#include "lib/context/context.h"

/* ---- Between gpu_enter and gpu_leave ---- */

/* Makes the pool hold at least `bytes`. */
bool gpu_reserve_pool(rj_context *context, size_t bytes, Fault *fault);
/* The same for the frames of the page mirror, of which the first `kept` bytes are in use. */
bool gpu_reserve_frames(rj_context *context, size_t bytes, size_t kept, Fault *fault);
/* Gives the pool's block back, once that is safe. */
bool gpu_release_pool(rj_context *context, Fault *fault);
/* If the fault is a lack of memory and the pool holds some, releases that and withdraws the fault. Before a job has
 * its memory, whatever failed may then be tried again. */
bool gpu_make_room(rj_context *context, Fault *fault);
/* Device memory, for which the pool makes room if need be. NULL with a fault. */
char *gpu_allocate(rj_context *context, size_t bytes, Fault *fault);
/* At least so much host memory, which is the caller's until gpu_leave. */
char *gpu_staging(rj_context *context, size_t bytes, Fault *fault);

/* For a caller that runs jobs of its own, and keeps data from one to the next. It gets `bytes` of the pool, in
 * whole blocks, and the jobs have at least `job_bytes`. One that needs more than is left fails for lack of memory.
 * NULL with a fault. */
char *gpu_withhold(rj_context *context, size_t bytes, size_t job_bytes, Fault *fault);
void gpu_end_withholding(rj_context *context);

typedef struct {
    char *at; /* NULL with a fault. */
    size_t bytes;
} Staging;

/* Likewise it takes the staging memory from the context, so that its jobs get other memory meanwhile. */
Staging gpu_take_staging(rj_context *context, size_t bytes, Fault *fault);
void gpu_return_staging(rj_context *context, Staging staging);

/* ---- These enter the GPU themselves ---- */

bool cuda_reserve_scratch(rj_context *context, size_t bytes, Fault *fault);
bool cuda_release_scratch(rj_context *context, Fault *fault);

#endif
