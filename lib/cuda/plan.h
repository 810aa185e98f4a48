/* A job's plan for one GPU: a kernel and a list of commands for each step, and the memory that they share. */
#ifndef CUDA_PLAN_H
#define CUDA_PLAN_H

#include "lib/cuda/launchers/launcher.h"
#include "lib/route/route.h"

typedef struct {
    Plan plan;
    /* What it was made for. */
    Card card;
    int ordinal;
    bool checks_functions;
    const Lifting *liftings;
    const Lifting *host_reader; /* One of those that reads host memory. If there is any, it runs in rounds. */

    StepPlan *steps;
    bool has_kernels; /* Without any it only transfers, which the driver can do wherever the arrays are. */
    bool has_checks;  /* Some step can cancel the later ones. */
    size_t too_long;  /* The length of a step whose grid passes the limit, or 0. */
    /* In whole blocks. Steps run one after another, so they all have the same status words and scratch. The scratch
     * includes the job's temporaries. */
    size_t status_bytes;
    size_t scratch_bytes;
} CudaPlan;

/* Has each step's launcher plan it for `plan->card`, with `plan->liftings`. It needs no driver. */
bool plan_steps(Call *call, const Job *job, CudaPlan *plan);
/* False, with a fault, for a plan that is too long. */
bool can_be_launched(const CudaPlan *plan, Fault *fault);
/* Likewise for one that needs the host between its launches. */
bool can_join_graph(const CudaPlan *plan, Fault *fault);

/* What it needs of a pool, if it has no mirrors. */
static inline size_t pool_bytes_of(const CudaPlan *plan)
{
    return saturating_add(plan->status_bytes, plan->scratch_bytes);
}

#endif
