/* Where the pointers in a run's data lead, for a job whose functions follow them. On the GPU a function's text can
 * follow a pointer only to memory that the driver knows, and its machine code only to the host's. */
#ifndef BINDINGS_POINTEES_H
#define BINDINGS_POINTEES_H

#include "lib/bindings/run.h"

typedef enum {
    POINTEES_ON_DEVICE, /* Or pinned. So they are assumed to be, if data that could tell is out of sight. */
    POINTEES_ON_HOST,
    POINTEES_UNKNOWN, /* All data is in host memory, and no valid pointer was found in it. */
} Pointees;

/* It goes by the first pointers of each constant and array. Only a call that blocks anyway takes samples of device
 * memory. */
Pointees locate_pointees(const Run *run);

#endif
