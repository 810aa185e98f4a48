/* RJ_AUTO's rule for a job whose arrays are all in host memory. Nobody has asked for the GPU, so the job goes there
 * only if that is faster, and cannot change its result. */
#ifndef DISPATCH_OFFLOAD_H
#define DISPATCH_OFFLOAD_H

#include "lib/bindings/run.h"

/* Why an RJ_AUTO context's job should run on the CPU, or NULL if it should be tried on the GPU. */
const char *reason_to_stay(const Run *run);
/* Whether a sort that goes in pieces of this length is still faster on the GPU. */
bool repays_offloading(const Job *job, size_t piece_length);
/* Tells the rule how that went. */
void note_offload(const Run *run, rj_status status);

/* For a job that is tried there: how much host memory may be copied for its functions to read. Never 0. */
size_t bytes_worth_mirroring(const Run *run);

#endif
