/* The four methods of the sorting primitive. */
#ifndef CPU_SORT_H
#define CPU_SORT_H

#include "lib/cpu/team.h"

/* For a whole input whose order has a key. */
void cpu_plan_radix_sort(const Step *step, TeamPlan *plan);
void cpu_run_radix_sort(const Step *step, Team *team);

/* For a whole input of so few elements that one batch holds all their pairs. */
enum { LONGEST_TINY_SORT = 16 };
void cpu_plan_tiny_sort(const Step *step, TeamPlan *plan);
void cpu_run_tiny_sort(const Step *step, Team *team);

/* For a long whole input. */
enum { SHORTEST_SAMPLE_SORT = 1 << 15 };
void cpu_plan_sample_sort(const Step *step, TeamPlan *plan);
void cpu_run_sample_sort(const Step *step, Team *team);

/* For any other. */
void cpu_plan_merge_sort(const Step *step, TeamPlan *plan);
void cpu_run_merge_sort(const Step *step, Team *team);

#endif
