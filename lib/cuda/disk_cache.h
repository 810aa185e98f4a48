/* Cubins on disk, so that a second process compiles nothing. Any failure is a miss, and none is reported. */
#ifndef CUDA_DISK_CACHE_H
#define CUDA_DISK_CACHE_H

#include "lib/core/hash.h"
#include "lib/core/text.h"

/* Appends the cubin, and gives the version of the NVRTC that made it. 0 is a miss. */
int disk_cache_read(Hash key, Text *cubin);
void disk_cache_write(Hash key, const Text *cubin, int nvrtc_version);

#endif
