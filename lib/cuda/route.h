#ifndef CUDA_ROUTE_H
#define CUDA_ROUTE_H

#include "lib/route/route.h"

/* It runs jobs on the context's GPU, with mirrors of their host arrays. It declines one that it has no GPU or no
 * kernel for. */
extern const Route cuda_route;

/* What a run of one of its plans needs of the context's pool. */
size_t cuda_scratch_bytes(const Plan *plan, const Run *run);

/* Loads the kernels that the jobs will need on that route, and compiles them side by side. A reason to decline a
 * job is no fault here, and is left for planning to find. */
void cuda_load_together(rj_context *context, const Job *const *jobs, size_t count, Report *report, Fault *fault);

/* It plans for the architecture that the context's dry run names, and stores the kernels on disk. It needs no GPU,
 * and its plans are not run. */
extern const Route cuda_ahead_route;

/* What the request for one of this route's plans said. */
bool cuda_checks_functions(const Plan *plan);

/* A function for which one of this route's plans must read host memory, or NULL. Such a plan cannot join a graph.
 * Its run may still decline, with RJ_ERROR_UNAVAILABLE or RJ_ERROR_COMPILE, and has then written nothing. */
const Function *cuda_host_reader(const Plan *plan);

#endif
