/* What the files that make and set up contexts share. */
#ifndef DISPATCH_CONTEXTS_H
#define DISPATCH_CONTEXTS_H

#include "lib/job/context.h"

/* Leaves `backend` alone unless RAMJET_BACKEND names one. */
bool backend_from_environment(rj_backend *backend, Fault *fault);

/* These open and close a function that sets up a context. The first gives the fault its first value. */
bool context_is_given(const rj_context *rj, Fault *fault);
rj_status context_report(rj_context *rj, const Fault *fault, const char *function);

#endif
