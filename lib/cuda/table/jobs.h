#ifndef CUDA_TABLE_JOBS_H
#define CUDA_TABLE_JOBS_H

#include <ramjet/ramjet.h>

/* Makes every call whose kernels are precompiled, on arrays that do not exist. False if one is refused. */
bool call_common_jobs(rj_context *rj);

#endif
