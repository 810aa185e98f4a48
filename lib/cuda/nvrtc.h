/* NVRTC, loaded with dlopen. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "lib/core/fault.h"

/* The files of lib/cuda/kernels, which the build embeds. */
extern const int kernel_file_count;
extern const char *const kernel_file_names[], *const kernel_file_texts[];

/* As 10 * major + minor, or 0 with a fault if there is no NVRTC. */
int nvrtc_version(Fault *fault);

/* Appends the cubin of a kernel's generated text. */
bool nvrtc_compile(Text *cubin, const char *text, int architecture, Fault *fault);

#endif
