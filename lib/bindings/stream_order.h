/* A call that runs on the CPU follows the work on its context's stream, as one on the GPU does. That work may be
 * writing its arrays, or still reading them. */
#ifndef BINDINGS_STREAM_ORDER_H
#define BINDINGS_STREAM_ORDER_H

#include "lib/bindings/run.h"

/* Waits for the work on the context's stream, whoever queued it. The run's arrays must have been located,
 * and the process must have a driver. */
bool follow_stream(Run *run);

#endif
