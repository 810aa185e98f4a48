/* For a top-k whose k is too large for the selection primitive, and yet a small part of the input. */
#ifndef JOB_SHORTLIST_H
#define JOB_SHORTLIST_H

#include "lib/job/job.h"

bool suits_shortlist(const Iter *in, size_t k);
/* Some of `in`'s elements, in their order there, among which are the first `k` of its stable sort. */
Iter *shortlist(Call *call, Iter *in, size_t k, Functor *before);

#endif
