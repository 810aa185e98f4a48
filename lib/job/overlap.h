#ifndef JOB_OVERLAP_H
#define JOB_OVERLAP_H

#include "lib/job/job.h"

/* Of two of the user's arrays that are not empty. Exact, so two fields of one array of structs share nothing. */
bool share_bytes(const Call *call, const Iter *first, const Iter *second);

/* Goes through the job's accesses. Any copy that it needs becomes a step at the front. True if it has added
 * a step. */
bool resolve_overlaps(Call *call);

#endif
