/* What the launchers of kernels that include segments.cuh share. */
#ifndef CUDA_LAUNCHERS_SEGMENTS_H
#define CUDA_LAUNCHERS_SEGMENTS_H

#include "lib/cuda/launch.h"

/* For segments of an input of this length. */
static inline Define index_bytes(size_t length)
{
    return (Define){"INDEX_BYTES", length <= INT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t)};
}

#endif
