/* A plan for the CPU gives each step its batch length, its threads and its memory. A step whose length is known
 * only when it runs is planned again then, so it does just what a step of that fixed length does. */
#include "lib/cpu/route.h"

#include <string.h>

#include "lib/cpu/fold.h"
#include "lib/cpu/pool.h"
#include "lib/job/rehearsal.h"
#include "lib/job/run_lengths.h"

/* A job that needs no more than this runs on the stack. */
enum { STACK_BYTES = 65536 };

typedef struct PlannedStep {
    const Step *step;
    TeamPlan team;
    struct PlannedStep *next;
} PlannedStep;

typedef struct {
    Plan plan;
    size_t allowed_threads;
    bool is_short; /* It runs on the stack, and would use one thread however many were allowed. */
    size_t bytes;  /* Of memory. */
    PlannedStep *steps;
} CpuPlan;

#define PRIMITIVE_ROW(primitive, name, Parameters) [primitive] = {cpu_plan_##name, cpu_run_##name},
static const struct {
    void (*plan)(const Step *step, TeamPlan *plan);
    void (*run)(const Step *step, Team *team);
} primitives[] = {PRIMITIVES(PRIMITIVE_ROW)};

/* ---- Planning ---- */

static TeamPlan plan_step(Call *call, const Step *step, size_t threads)
{
    const Fold *fold = fold_of(step);
    TeamPlan plan = {.threads = 1, .allowed_threads = threads, .op = fold ? operator_new(call, fold->op) : NULL};
    if (call_failed(call))
        return plan;
    EACH_OPERAND(operand, step) {
        iter_footprint(operand_iter(step, operand), &plan.footprint);
        formula_footprint(operand_formula(step, operand), &plan.footprint);
    }
    primitives[step->primitive].plan(step, &plan);
    plan.threads = smaller(plan.threads, threads);
    return plan;
}

/* The CPU calls a function as it is, with no checks. */
static bool never(const Term *call, const void *state)
{
    (void)call;
    (void)state;
    return false;
}

/* The reason why the call is on the CPU may come with a cure, such as to use the CPU, which is none here. */
static Answer decline(Call *call, const FunctionUse *missing, const char *why)
{
    call_fail(call, RJ_ERROR_UNAVAILABLE, missing->argument,
              "%s has no form for the CPU, where the call stays because %.*s; give it a callback or a loop, "
              "or run it on a GPU with RJ_CUDA",
              missing->function->definition.name, (int)strcspn(why, ";"), why);
    return (Answer){DECLINED, .culprit = missing->function};
}

static Answer plan_job(Call *call, const Request *request)
{
    const Job *job = request->job;
    if (job->without_loop.function)
        return decline(call, &job->without_loop, request->report->why);
    CpuPlan *plan = NEW(call, CpuPlan, 1);
    if (!plan)
        return (Answer){.verdict = FAILED};
    *plan = (CpuPlan){{&cpu_route}, .allowed_threads = threads_allowed(request->context->threads)};

    /* Steps run one after another, so they share their memory. */
    size_t bytes = 0;
    bool is_serial = plan->allowed_threads > 1 && !job->condition;
    PlannedStep **end = &plan->steps;
    for (const Step *step = job->steps; step; step = step->next) {
        if (step->side == GPU_SIDE || (step->is_rehearsal && !step_can_fail(step, never, NULL)))
            continue;
        const PlannedStep planned = {step, plan_step(call, step, plan->allowed_threads), NULL};
        *end = call_copy(call, &planned, sizeof planned);
        if (!*end)
            return (Answer){.verdict = FAILED};
        end = &(*end)->next;
        bytes = larger(bytes, team_bytes(&planned.team));
        is_serial &= planned.team.threads == 1;
    }

    /* The temporaries lie before that. */
    plan->bytes = saturating_add(bytes, temporary_bytes(job, CPU_SIDE));
    plan->is_short = is_serial && plan->bytes <= STACK_BYTES;
    return (Answer){PLANNED, .plan = &plan->plan};
}

static bool is_current(const Plan *base, const Request *request)
{
    const CpuPlan *plan = (const CpuPlan *)base;
    return plan->is_short || plan->allowed_threads == threads_allowed(request->context->threads);
}

static size_t pool_bytes_for(size_t bytes)
{
    return bytes > STACK_BYTES ? whole_blocks(saturating_add(bytes, sizeof(struct Cpu))) : 0;
}

static void measure(const Plan *plan, const Run *run)
{
    note_scratch(&run->context->dry_run.cpu_bytes, pool_bytes_for(((const CpuPlan *)plan)->bytes));
}

/* ---- Running ---- */

/* Says whether later steps may run. */
static inline bool run_step(const PlannedStep *planned, const Run *run, char *memory)
{
    const Step *step = planned->step;
    Team team;
    team_form(&team, step, &planned->team, run->bases, memory);
    primitives[step->primitive].run(step, &team);
    data_error_check(team_error(&team), &run->call->fault);
    return !step->is_check || !call_failed(run->call);
}

/* The steps as their lengths turn out. `bytes` is raised to the most that any of them needs. */
static const PlannedStep *replan(const CpuPlan *plan, const PlannedStep *planned, const Run *run, size_t *bytes)
{
    PlannedStep *steps = NULL;
    PlannedStep **end = &steps;
    for (; planned && !call_failed(run->call); planned = planned->next) {
        const Step *step = resolved_step(run->call, planned->step, run->bases);
        *end = step ? NEW(run->call, PlannedStep, 1) : NULL;
        if (!*end)
            continue;
        **end = (PlannedStep){step, plan_step(run->call, step, plan->allowed_threads), NULL};
        *bytes = larger(*bytes, team_bytes(&(*end)->team));
        end = &(*end)->next;
    }
    return call_failed(run->call) ? NULL : steps;
}

/* Runs the steps from `planned` on, whose lengths are known only now. They have the memory from `rest` on, which is
 * `taken` bytes into the run's. It returns as run_steps does. */
__attribute__((noinline)) static size_t run_replanned(const CpuPlan *plan, const PlannedStep *planned,
                                                      const Run *run, char *rest, size_t taken, size_t bytes)
{
    size_t needed = 0;
    planned = replan(plan, planned, run, &needed);
    if (planned && taken + needed > bytes)
        return taken + needed;
    while (planned && run_step(planned, run, rest))
        planned = planned->next;
    return 0;
}

/* Returns 0, or else the bytes that the steps turn out to need. It has then written only to temporaries. */
static inline size_t run_steps(const CpuPlan *plan, const Run *run, char *memory, size_t bytes)
{
    char *const rest =
        run->job->buffers.temporaries ? place_temporaries(run->job, CPU_SIDE, run->bases, memory) : memory;

    /* These are all the steps, or else those that copy counts. */
    const PlannedStep *planned = plan->steps;
    for (; planned && !planned->step->condition; planned = planned->next)
        if (!run_step(planned, run, rest))
            return 0;
    return planned ? run_replanned(plan, planned, run, rest, (size_t)(rest - memory), bytes) : 0;
}

/* Not inlined, so that only small jobs pay for the stack. */
__attribute__((noinline)) static size_t run_on_stack(const CpuPlan *plan, const Run *run)
{
    _Alignas(TEAM_ALIGNMENT) char memory[STACK_BYTES];
    return run_steps(plan, run, memory, sizeof memory);
}

static size_t run_in_pool(const CpuPlan *plan, const Run *run, size_t bytes)
{
    const Borrowed borrowed = borrow_pool(run->context, pool_bytes_for(bytes), &run->call->fault);
    const size_t needed = borrowed.pool ? run_steps(plan, run, borrowed.pool->memory, bytes) : 0;
    return_pool(run->context, borrowed);
    return needed;
}

static void run_job(const Plan *base, const Run *run)
{
    const CpuPlan *plan = (const CpuPlan *)base;
    size_t bytes = plan->bytes > STACK_BYTES ? plan->bytes : run_on_stack(plan, run);
    while (bytes)
        bytes = run_in_pool(plan, run, bytes);
}

const Route cpu_route = {plan_job, is_current, measure, run_job};
