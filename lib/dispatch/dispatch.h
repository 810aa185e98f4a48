/* All that an algorithm's file needs. */
#ifndef DISPATCH_DISPATCH_H
#define DISPATCH_DISPATCH_H

#include <ramjet/ramjet.h>

#include "lib/dispatch/parameters.h"
#include "lib/job/primitives.h"

/* Ends an algorithm: picks a route for the call's job, plans and runs it, reports to the context, and frees the
 * call. */
rj_status dispatch(Call *call);
/* The same for a call on host arrays that has no status to return. It runs now and blocks, whatever the context's
 * settings, and whatever goes wrong on the GPU takes it to the CPU. False, with the arrays as they were and nothing
 * reported, if that fails too. */
bool dispatch_or_fall_back(Call *call);

/* ---- For plans. None of these reports to the context. ---- */

/* Ends a call that was begun as a recorded one, and gives what is kept of it. NULL with the call's fault. */
RecordedCall *end_recorded_call(Call *call);

typedef enum {
    REPLAY_AS_CALL,
    REPLAY_BLOCKING, /* Even on an async context. */
    REPLAY_DRY,      /* As in a dry run. */
} ReplayMode;

/* Makes a recorded call, and adds how it went to a plan's report. */
bool replay(RecordedCall *recorded, rj_context *context, ReplayMode mode, Report *report, Fault *fault);
/* Whether the pointers that its functions follow, as they are now, allow what a graph would run. */
bool may_go_as_text(RecordedCall *recorded, rj_context *context, ReplayMode mode);
/* Its plan from cuda_route, with no fallback. NULL with a fault. */
const Plan *plan_for_gpu_alone(RecordedCall *recorded, rj_context *context, Fault *fault);

#endif
