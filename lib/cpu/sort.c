#include "lib/cpu/sort.h"

typedef struct {
    void (*plan)(const Step *step, TeamPlan *plan);
    void (*run)(const Step *step, Team *team);
} Method;

static Method method_for(const Step *step)
{
    const bool is_whole = !step->sort.segments.bounds;
    if (is_whole && step->sort.key)
        return (Method){cpu_plan_radix_sort, cpu_run_radix_sort};
    if (is_whole && step->length <= LONGEST_TINY_SORT)
        return (Method){cpu_plan_tiny_sort, cpu_run_tiny_sort};
    if (is_whole && step->length >= SHORTEST_SAMPLE_SORT)
        return (Method){cpu_plan_sample_sort, cpu_run_sample_sort};
    return (Method){cpu_plan_merge_sort, cpu_run_merge_sort};
}

void cpu_plan_sort(const Step *step, TeamPlan *plan)
{
    method_for(step).plan(step, plan);
}

void cpu_run_sort(const Step *step, Team *team)
{
    method_for(step).run(step, team);
}
