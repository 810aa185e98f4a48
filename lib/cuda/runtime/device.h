/* A GPU and its primary context. */
#ifndef CUDA_RUNTIME_DEVICE_H
#define CUDA_RUNTIME_DEVICE_H

#include "lib/cuda/runtime/driver.h"

enum { OLDEST_ARCHITECTURE = 75 };

/* What a launcher may tune for. The multiprocessors may choose among kernels, but may not enter a kernel's text,
 * nor the order in which floats are added. */
typedef struct {
    int architecture;    /* 90 for sm_90. */
    size_t shared_bytes; /* The most that a block may have. */
    size_t multiprocessors;
} Card;

typedef struct {
    int ordinal;
    Card card;
    CUcontext context; /* The primary one, which the CUDA runtime uses too. */
    unsigned long long context_id;
    char name[96];
} Device;

Card card_of(int architecture, size_t multiprocessors);

/* Starts the driver and the device if need be. cudaDeviceReset destroys all modules and memory, so after it this
 * gives another `context_id`, and what was made under the old one must be forgotten. */
bool device_open(Device *device, int ordinal, Fault *fault);
/* Whether it can be opened. This starts the driver. */
bool device_is_usable(int ordinal, Fault *fault);
/* The name of a GPU that has been opened. */
const char *device_name(int ordinal);
/* Whether anything in the process has opened it. The driver must be loaded, and is not started. */
bool device_is_active(int ordinal);
/* Finds its name and card alone, which starts nothing on it. The fault also says if it is too old to use. */
bool device_describe(Device *device, int ordinal, Fault *fault);
/* Whether device_open() would give it again. */
bool device_is_live(const Device *device);

/* The driver's calls go between these two, which leave the thread's current context as they found it, and keep
 * those calls from spoiling a graph that is being captured on some other stream. */
bool device_enter(const Device *device, Fault *fault);
void device_leave(void);

/* The two halves of device_enter. Queueing work spoils no capture and needs only the first, which saves two calls
 * of the driver. Anything that allocates, frees or waits needs the second, which may be repeated. */
bool device_enter_to_queue(const Device *device, Fault *fault);
void device_relax_capture_mode(void);

#endif
