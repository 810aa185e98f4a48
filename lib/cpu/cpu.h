/* The CPU backend. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include "lib/job/job.h"

/* Runs a finished job whose arrays are all in host memory. It takes all the memory that it needs, for the job's
 * blocks too, before the first step runs. A fault goes to the job's call. */
bool cpu_run(Job *job);
/* Makes `context->cpu` hold at least `bytes`. */
bool cpu_reserve(rj_context *context, size_t bytes, Fault *fault);
/* Frees `context->cpu`. */
void cpu_release(rj_context *context);

#endif
