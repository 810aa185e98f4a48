/* Where kernels come from: this process's memory, the precompiled table, the disk, or NVRTC. */
#ifndef CUDA_KERNEL_CACHE_H
#define CUDA_KERNEL_CACHE_H

#include "lib/cuda/launch.h"

typedef struct Kernel {
    CUfunction entries[MAX_ENTRIES];
} Kernel;

/* The kernel of a planned launch, loaded on the device, which must be current. It lasts as long as the process.
 * The route that it came by goes into the context's report. */
const Kernel *kernel_for(const Launch *launch, const Device *device);

/* The build generates the table, which ends with a row that has no cubin. */
typedef struct {
    Hash key;
    int architecture;
    const void *cubin;
} Precompiled;
extern const Precompiled precompiled_kernels[];

#endif
