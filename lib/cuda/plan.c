#include "lib/cuda/plan.h"

#include <limits.h>

#include "lib/job/rehearsal.h"

static bool lifted_call_can_fail(const Term *call, const void *liftings)
{
    const Lifted *lifted = lifted_call(liftings, call);
    return lifted && lifted->can_fail;
}

static void pack_arguments(Call *call, StepPlan *plan)
{
    Packing packing;
    plan->key = pack_kernel(&plan->spec, &packing);
    if (packing.argument_count > MAX_ARGUMENT_WORDS)
        fault_set(&call->fault, RJ_ERROR_LIMIT, "the arguments are more than one kernel can take; split the call");
    plan->arguments = (KernelArguments){
        .count = packing.argument_count,
        .words = call_copy(call, packing.arguments, packing.argument_count * sizeof(uint64_t)),
        .relocation_count = packing.relocation_count,
        .relocations = call_copy(call, packing.relocations, packing.relocation_count * sizeof(Relocation))};
}

static StepPlan *plan_step(Call *call, const Job *job, const Step *step, const CudaPlan *whole)
{
#define LAUNCHER_ROW(primitive, name, Parameters) [primitive] = plan_##name,
    static void (*const launchers[])(Call *, const Step *, StepPlan *) = {PRIMITIVES(LAUNCHER_ROW)};
    StepPlan *plan = NEW(call, StepPlan, 1);
    if (!plan)
        return NULL;
    plan->card = &whole->card;
    plan->is_for_graph = job->suits_graph;
    plan->spec.step = step;
    plan->spec.liftings = whole->liftings;
    launchers[step->primitive](call, step, plan);
    if (plan->spec.variant.file)
        pack_arguments(call, plan);
    return call_failed(call) ? NULL : plan;
}

static bool grids_fit(const StepPlan *plan)
{
    for (const Command *command = plan->commands; command; command = command->next)
        if (command->launch.grid.blocks > INT_MAX)
            return false;
    return true;
}

bool plan_steps(Call *call, const Job *job, CudaPlan *plan)
{
    size_t scratch_bytes = 0;
    size_t status_words = 0;
    StepPlan **end = &plan->steps;
    for (const Step *step = job->steps; step; step = step->next) {
        if (step->side == CPU_SIDE)
            continue;
        if (step->is_rehearsal && !step_can_fail(step, lifted_call_can_fail, plan->liftings))
            continue;
        StepPlan *planned = plan_step(call, job, step, plan);
        if (!planned)
            return false;
        *end = planned;
        end = &planned->next;
        plan->has_kernels |= planned->spec.variant.file != NULL;
        plan->has_checks |= step->is_check;
        if (!grids_fit(planned))
            plan->too_long = step->length;
        scratch_bytes = larger(scratch_bytes, whole_blocks(planned->scratch_bytes));
        status_words = larger(status_words, planned->status_words);
    }
    plan->status_bytes = whole_blocks(saturating_multiply(status_words, sizeof(Word)));
    plan->scratch_bytes = saturating_add(scratch_bytes, temporary_bytes(job, GPU_SIDE));
    return true;
}

bool can_be_launched(const CudaPlan *plan, Fault *fault)
{
    return !plan->too_long ||
           fault_set(fault, RJ_ERROR_LIMIT, "%zu elements are more than one launch can take; work in pieces",
                     plan->too_long);
}

bool can_join_graph(const CudaPlan *plan, Fault *fault)
{
    const Lifting *reader = plan->host_reader;
    return !reader ||
           fault_set(fault, RJ_ERROR_ARGUMENT,
                     "stream: it is being captured into a graph, and %s reads host memory, which a graph "
                     "cannot copy for it; pass what it needs with rj_bind, or end the capture first",
                     reader->call->function->definition.name);
}
