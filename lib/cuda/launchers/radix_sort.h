/* The sorting primitive's second method, for orders that have a key. */
#ifndef LAUNCHERS_RADIX_SORT_H
#define LAUNCHERS_RADIX_SORT_H

#include "lib/cuda/launch.h"

/* Whether it can do the step, and faster than the comparison sort. */
bool sorts_by_digits(const Step *step);
Plan plan_by_digits(const Step *step, const Card *card);

#endif
