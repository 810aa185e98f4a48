/** @file
 * DLPack tensors as iterators: arrays of NumPy, PyTorch, CuPy, JAX and others, with no copy.
 * This header does not need DLPack's own. */
#ifndef RAMJET_DLPACK_H
#define RAMJET_DLPACK_H

#include "types.h"

RJ_BEGIN_

/** The elements of a `DLTensor`, or of a `DLManagedTensor`, which begins with one. They come in row-major order,
 * with any shape and strides; a tensor of no dimensions has one element.
 *
 * It holds integers of 8 to 128 bits, floats of 16 to 64, bfloat16, complex numbers of 64 or 128, or bools, with
 * one lane; any other type is RJ_ERROR_TYPE. Its device is the CPU, or CUDA's device, pinned or managed memory; any
 * other is RJ_ERROR_ARGUMENT.
 *
 * The struct, its shape and its strides are read at once. The elements stay the producer's, and must outlast every
 * call that uses the iterator: Ramjet never calls the deleter. */
RJ_API rj_iter rj_dlpack(const void *tensor);

/** rj_dlpack() of a `DLManagedTensorVersioned` of major version 1. If it is flagged read-only, so is
 * the iterator. */
RJ_API rj_iter rj_dlpack_versioned(const void *tensor);

RJ_END_

#endif
