#include "lib/job/job.h"

Step *job_add(Call *call, const Step *step)
{
    Step *copy = call_copy(call, step, sizeof *step);
    Step **last = &call->job->steps;
    if (!copy)
        return NULL;
    copy->is_guarded = call->job->is_checked;
    copy->side = call->job->buffers.side;
    while (*last)
        last = &(*last)->next;
    *last = copy;
    return copy;
}

void make_check(Call *call, Step *step)
{
    if (!step)
        return;
    step->is_check = true;
    call->job->is_checked = true;
}

Step *last_step(Call *call)
{
    Step *step = call->job->steps;
    while (step && step->next)
        step = step->next;
    return call_failed(call) ? NULL : step;
}

void depend_on_condition(Call *call, Step *step)
{
    step->condition = call->job->condition;
    if (step->condition)
        step->exact_length = length_number(call, step_length(step));
}
