/* NVRTC, loaded with dlopen. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "lib/core/fault.h"
#include "lib/core/hash.h"

/* The files of lib/cuda/kernels, which the build embeds. */
enum { MAX_KERNEL_FILES = 128 };
extern const int kernel_file_count;
extern const char *const kernel_file_names[], *const kernel_file_texts[];

/* As 10 * major + minor, or 0 with a fault if there is no NVRTC. */
int nvrtc_version(Fault *fault);

/* The same, but 0 unless NVRTC has been loaded already, which takes longer than loading a cubin does. */
int nvrtc_version_if_loaded(void);

/* Of the library that has been loaded, or NULL. */
const char *nvrtc_path(void);

/* Stands for all that a cubin is made from but the compiler: the text, the files it includes, and the options. */
Hash nvrtc_fingerprint(const char *text, int architecture);

/* Appends the cubin of a kernel's generated text. */
bool nvrtc_compile(Text *cubin, const char *text, int architecture, Fault *fault);

#endif
