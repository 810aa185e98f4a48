/* OpenMP's runtime ends the process if it cannot start a thread. A call that must not fail finds out first. */
#ifndef CPU_THREAD_START_H
#define CPU_THREAD_START_H

#include <stddef.h>

/* Sees to it that OpenMP holds `wanted` threads for the calling thread, which counts as one of them. Returns how
 * many it holds, which is fewer if the system has no more to give. */
size_t start_threads(size_t wanted);

#endif
