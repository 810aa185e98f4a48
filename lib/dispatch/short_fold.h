/* The shortest route. Building a job takes longer than folding a few hundred numbers does, so a reduce or a scan
 * that needs nothing from a job runs without one. */
#ifndef DISPATCH_SHORT_FOLD_H
#define DISPATCH_SHORT_FOLD_H

#include "lib/job/job.h"

/* An algorithm's own arguments. */
typedef struct {
    enum { FOLD_TOTAL, FOLD_INCLUSIVE, FOLD_EXCLUSIVE } gives;
    const rj_iter *in, *init, *out; /* `init` may be NULL. */
    const rj_functor *op;
} Fold;

/* Whether it has been done, with the bits that a job would give. If not, nothing has changed, and nothing is known
 * of the arguments: it is for the job to find their faults. */
bool fold_if_short(Call *call, Fold fold);

#endif
