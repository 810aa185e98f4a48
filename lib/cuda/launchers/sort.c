#include "lib/cuda/launch.h"

static void run(Launch *launch)
{
    fault_set(&launch->job->call.fault, RJ_ERROR_UNAVAILABLE, "there is no sort for the GPU; use RJ_CPU");
}

Plan plan_sort(const Step *step, const Card *card)
{
    (void)step, (void)card;
    return (Plan){.run = run};
}
