/* Keeps NVRTC and the rest of the process from harming each other. */
#ifndef CUDA_ISOLATION_H
#define CUDA_ISOLATION_H

#include "lib/core/fault.h"

/* Runs `work` on a thread of its own, and waits. NVRTC must be loaded already. False if it did not run. */
bool run_isolated(void (*work)(void *argument), void *argument, Fault *fault);

#endif
