/* A sort of host arrays that is larger than the GPU's memory. */
#ifndef DISPATCH_PIECES_H
#define DISPATCH_PIECES_H

#include "lib/dispatch/job_cache.h"

/* For a run of a job that has `sorted_arrays`, and that has failed for lack of memory. If the sort can go in
 * pieces, the run's fault becomes the outcome of that. `checks_functions` is as in that run's Request.
 *
 * After a failure the arrays are as they were, or else hold the input in sorted runs. Equal keys are then still in
 * their first order, so sorting again gives the same result. */
void sort_in_pieces(const CachedJob *cached, const Run *run, bool checks_functions);

#endif
