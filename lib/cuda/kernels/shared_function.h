/* Marks a function that both the C compiler and NVRTC compile. */
#ifndef KERNELS_SHARED_FUNCTION_H
#define KERNELS_SHARED_FUNCTION_H

#ifdef DEVICE
#define SHARED_FUNCTION DEVICE
#else
#include <stdbool.h>
#define SHARED_FUNCTION static inline
#endif

#endif
