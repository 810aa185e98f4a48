/* Where the pointers in a run's data lead, for a job whose functions follow them. */
#ifndef BINDINGS_POINTEES_H
#define BINDINGS_POINTEES_H

#include "lib/bindings/run.h"

/* A set. The device's side is all memory that the driver knows, and so includes what is pinned. */
typedef enum { POINTEES_NOWHERE, POINTEES_ON_DEVICE, POINTEES_ON_HOST, POINTEES_ON_BOTH } Pointees;

typedef enum {
    TO_FIRST_POINTER,      /* In each array. */
    TO_FIRST_HOST_POINTER, /* So all pointers are looked at, if they lead to the device. */
} Depth;

/* It goes by each constant, and by each host array. A dry run touches no array. */
Pointees pointees_of_host_data(const Run *run, Depth depth);

/* Adds what samples of the device arrays show. False if they cannot be had: because the stream is being captured,
 * or because it is busy and the call may not wait. */
bool sample_pointees(const Run *run, Depth depth, bool may_wait, Pointees *pointees);

#endif
