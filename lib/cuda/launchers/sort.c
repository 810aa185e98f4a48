#include "lib/cuda/launchers/sort.h"

/* A step has its order in two forms, and a kernel is generated with just the one that it uses. */
void plan_sort(Call *call, const Step *step, StepPlan *plan)
{
    Step *generated = call_copy(call, step, sizeof *step);
    if (!generated)
        return;
    plan->spec.step = generated;
    if (suits_counting_sort(step, plan->card)) {
        generated->sort.before = NULL;
        plan_counting_sort(call, step, plan);
    } else if (suits_radix_sort(step)) {
        generated->sort.before = NULL;
        plan_radix_sort(call, step, plan);
    } else {
        generated->sort.key_formula = NULL;
        plan_merge_sort(call, step, plan);
    }
}
