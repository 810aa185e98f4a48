/* Plans a job, finds its memory, and runs its steps. */
#include "lib/cpu/cpu.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "lib/core/process.h"
#include "lib/cpu/team.h"
#include "lib/job/scratch.h"

/* A job that needs no more than this runs on the stack. */
enum { STACK_BYTES = 24576 };

/* The memory that a context keeps between calls. */
struct Cpu {
    size_t bytes; /* With this header. */
    rj_allocator source;
    _Alignas(TEAM_ALIGNMENT) char memory[];
};

#define PRIMITIVE_ROW(primitive, name) [primitive] = {cpu_plan_##name, cpu_run_##name},
static const struct {
    void (*plan)(const Step *step, Plan *plan);
    void (*run)(const Step *step, Team *team);
} primitives[] = {PRIMITIVES(PRIMITIVE_ROW)};

/* A call owns the pool while it runs, so one that a functor makes on the same context finds none, and makes its
 * own. */
static struct Cpu *swap_pool(rj_context *context, struct Cpu *pool)
{
    return __atomic_exchange_n(&context->cpu, pool, __ATOMIC_ACQ_REL);
}

/* A sort scatters over all of its scratch, which small pages would make it pay for in the TLB. */
static void ask_for_huge_pages(char *memory, size_t bytes)
{
    const size_t huge = 2 << 20, skipped = round_up((uintptr_t)memory, huge) - (uintptr_t)memory;
    if (bytes >= skipped + huge) madvise(memory + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
}

static void free_pool(struct Cpu *pool)
{
    if (pool && pool->source.allocate)
        allocator_give_back(&pool->source, pool, pool->bytes, NULL);
    else
        free(pool);
}

static struct Cpu *allocate_pool(size_t bytes, Fault *fault)
{
    void *pool = bytes < PTRDIFF_MAX / 2 ? aligned_alloc(TEAM_ALIGNMENT, bytes) : NULL;
    if (pool) return ask_for_huge_pages(pool, bytes), pool;
    fault_set(fault, RJ_ERROR_MEMORY,
              "out of host memory, needing %zu bytes of scratch; free some, or pass less at a time", bytes);
    return NULL;
}

static struct Cpu *take_from_user(const rj_context *context, size_t bytes, Fault *fault)
{
    void *pool = allocator_take(&context->cpu_allocator, bytes, NULL, fault);
    if (!pool || context->host_reaches(pool)) return pool;
    fault_set(fault, RJ_ERROR_ARGUMENT, "allocator: what it gave is not host memory; for RJ_CPU, allocate there");
    allocator_give_back(&context->cpu_allocator, pool, bytes, NULL);
    return NULL;
}

static struct Cpu *take_pool(rj_context *context, size_t bytes, Fault *fault)
{
    struct Cpu *pool = swap_pool(context, NULL);
    if (pool && pool->bytes >= bytes) return pool;
    free_pool(pool);
    const rj_allocator source = context->cpu_allocator;
    pool = source.allocate ? take_from_user(context, bytes, fault) : allocate_pool(bytes, fault);
    if (pool) pool->bytes = bytes, pool->source = source;
    return pool;
}

bool cpu_reserve(rj_context *context, size_t bytes, Fault *fault)
{
    struct Cpu *pool = take_pool(context, whole_blocks(bytes), fault);
    free_pool(swap_pool(context, pool));
    return pool;
}

void cpu_release(rj_context *context)
{
    free_pool(swap_pool(context, NULL));
}

static Plan plan_step(const Step *step, size_t threads)
{
    Plan plan = {.threads = 1, .allowed_threads = threads};
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (step->iters[role]) iter_footprint(step->iters[role], &plan.footprint);
    formula_footprint(step->op, &plan.footprint);
    formula_footprint(step->test, &plan.footprint);
    primitives[step->primitive].plan(step, &plan);
    plan.threads = smaller(plan.threads, threads);
    return plan;
}

/* Steps run one after another, so they share their memory. The blocks lie before it. */
static size_t bytes_needed(const Job *job, size_t threads, Plan *plans)
{
    size_t bytes = 0;
    for (const Step *step = job->steps; step; step = step->next, plans++) {
        *plans = plan_step(step, threads);
        bytes = larger(bytes, team_bytes(plans));
    }
    for (const Block *block = job->blocks; block; block = block->next)
        bytes = saturating_add(bytes, padded(block->bytes));
    return bytes;
}

static bool run_steps(Job *job, size_t threads, const Plan *plans, char *memory)
{
    for (Block *block = job->blocks; block; block = block->next) {
        block->at = memory;
        memory += padded(block->bytes);
    }
    for (const Step *step = job->steps; step; step = step->next, plans++) {
        Team team;
        team_form(&team, step, plans, threads, memory);
        primitives[step->primitive].run(step, &team);
        const bool fine = trouble_check(team_trouble(&team), &job->call.fault);
        job->refused = !fine && step->primitive == PRIMITIVE_CHECK_SEGMENTS;
        if (job->refused) break;
    }
    return !call_failed(&job->call);
}

/* Not inlined, so that only small jobs pay for the stack. */
__attribute__((noinline)) static bool run_on_stack(Job *job, size_t threads, const Plan *plans)
{
    _Alignas(TEAM_ALIGNMENT) char memory[STACK_BYTES];
    return run_steps(job, threads, plans, memory);
}

bool cpu_run(Job *job)
{
    job->refused = true;
    size_t step_count = 0;
    for (const Step *step = job->steps; step; step = step->next) step_count++;
    Plan *plans = NEW(&job->call, Plan, step_count);
    if (!plans) return false;
    const size_t threads = threads_allowed(job->context->threads), bytes = bytes_needed(job, threads, plans);
    const size_t pooled = bytes <= STACK_BYTES ? 0 : whole_blocks(saturating_add(bytes, sizeof(struct Cpu)));
    DryRun *dry_run = &job->context->dry_run;
    if (dry_run->active) return dry_run->cpu_bytes = larger(dry_run->cpu_bytes, pooled), true;
    if (!pooled) return run_on_stack(job, threads, plans);

    struct Cpu *pool = take_pool(job->context, pooled, &job->call.fault);
    if (!pool) return false;
    const bool done = run_steps(job, threads, plans, pool->memory);
    free_pool(swap_pool(job->context, pool));
    return done;
}
