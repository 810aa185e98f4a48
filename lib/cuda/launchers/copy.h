/* The methods of the copying primitive, beside the plain one. */
#ifndef CUDA_LAUNCHERS_COPY_H
#define CUDA_LAUNCHERS_COPY_H

#include "lib/cuda/launchers/launcher.h"

/* False, with nothing planned, unless one side is a transposed matrix that tiles would copy faster. */
bool plan_transpose(Call *call, const Step *step, StepPlan *plan);

#endif
