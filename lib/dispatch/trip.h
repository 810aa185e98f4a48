/* RJ_AUTO's rule for a job whose arrays are all in host memory. */
#ifndef DISPATCH_TRIP_H
#define DISPATCH_TRIP_H

#include "lib/job/job.h"

/* Why the job should not make the trip to the GPU, or NULL if it should. It asks nothing of the driver. */
const char *reason_to_stay(const Job *job);

#endif
