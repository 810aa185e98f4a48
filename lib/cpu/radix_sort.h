/* PRIMITIVE_SORT by a step's `key`, without segments. */
#ifndef CPU_RADIX_SORT_H
#define CPU_RADIX_SORT_H

#include "lib/cpu/team.h"

void plan_radix_sort(const Step *step, Plan *plan);
void run_radix_sort(const Step *step, Team *team);

#endif
