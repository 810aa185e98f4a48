/* The methods of the sorting primitive. */
#ifndef CUDA_LAUNCHERS_SORT_H
#define CUDA_LAUNCHERS_SORT_H

#include "lib/cuda/launchers/launcher.h"

/* Whether the radix sort can do the step, and faster than the merge sort. */
bool suits_radix_sort(const Step *step);
void plan_radix_sort(Call *call, const Step *step, StepPlan *plan);
/* Whether the counting sort can, and faster still. */
bool suits_counting_sort(const Step *step, const Card *card);
void plan_counting_sort(Call *call, const Step *step, StepPlan *plan);
void plan_merge_sort(Call *call, const Step *step, StepPlan *plan);

/* Whether comparing costs more than moving. */
bool is_costly(const Formula *before, const Lifting *liftings);

#endif
