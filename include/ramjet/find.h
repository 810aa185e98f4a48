/** @file
 * Searches from the front. One that finds nothing gives the length.
 * Results go to host or device memory, or nowhere if their pointer is NULL. */
#ifndef RAMJET_FIND_H
#define RAMJET_FIND_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** The index of the first element for which `predicate` holds. It may be asked about later elements too. */
RJ_CHECKED rj_status rj_find_if(rj_context *rj, rj_iter in, rj_functor predicate, size_t *index);

RJ_END_

#endif
