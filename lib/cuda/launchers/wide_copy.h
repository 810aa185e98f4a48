/* The copy primitive's method for wide elements. */
#ifndef CUDA_LAUNCHERS_WIDE_COPY_H
#define CUDA_LAUNCHERS_WIDE_COPY_H

#include "lib/cuda/launchers/launcher.h"

/* Whether the elements hold a struct that is too large for registers, or a wide one that is only moved. */
bool suits_wide_copy(const Step *step);
void plan_wide_copy(Call *call, const Step *step, StepPlan *plan);

#endif
