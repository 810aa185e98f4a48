/* The methods of the copying primitive, beside the plain one. */
#ifndef CUDA_LAUNCHERS_COPY_H
#define CUDA_LAUNCHERS_COPY_H

#include "lib/cuda/launchers/launcher.h"

/* Whether one side is a transposed matrix, which tiles copy faster. */
bool suits_transpose(const Step *step);
void plan_transpose(Call *call, const Step *step, StepPlan *plan);

/* Whether the elements hold a struct that is too large for registers, or a wide one that is only moved. */
bool suits_wide_copy(const Step *step);
void plan_wide_copy(Call *call, const Step *step, StepPlan *plan);

#endif
