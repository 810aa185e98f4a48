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

/* Compiles that kernel for the launch's card, and fails unless the disk cache then has it. Needs no driver. */
void keep_on_disk(const Launch *launch);
/* Stands for that kernel. Fails if the launch has more arguments than one can take. */
bool key_of(const Launch *launch, Hash *key);

/* The build generates the table, which ends with a row that has no cubin. */
typedef struct {
    Hash key;
    int architecture;
    const void *cubin;
} Precompiled;
extern const Precompiled precompiled_kernels[];

#endif
