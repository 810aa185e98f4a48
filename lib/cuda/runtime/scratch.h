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

/* ---- These enter the GPU themselves ---- */

bool cuda_reserve_scratch(rj_context *context, size_t bytes, Fault *fault);
bool cuda_release_scratch(rj_context *context, Fault *fault);

#endif
