#include "lib/cuda/queue.h"

#include <limits.h>

#include "lib/cuda/jit/kernel_cache.h"
#include "lib/cuda/runtime/transfer.h"

/* A kernel's first parameter. */
typedef struct {
    Header header;
    uint64_t words[MAX_ARGUMENT_WORDS];
} BoundArguments;

static void bind_arguments(BoundArguments *bound, const KernelArguments *planned, char *const *bases)
{
    memcpy(bound->words, planned->words, planned->count * sizeof *bound->words);
    bound->header.wide = ~(Word)0;
    for (size_t k = 0; k < planned->relocation_count; k++) {
        const Relocation relocation = planned->relocations[k];
        uint64_t *word = &bound->words[relocation.word];
        if (relocation.value_bytes) {
            memcpy(word, bases[relocation.buffer], relocation.value_bytes);
            continue;
        }
        *word += (uintptr_t)bases[relocation.buffer];
        if (*word % VECTOR_BYTES)
            bound->header.wide &= ~(Word)relocation.vector_operand;
    }
}

/* Before the numbers come round again, the words that hold old ones are cleared. */
static bool begin_epoch(const Queue *queue)
{
    Workspace *workspace = queue->workspace;
    const Pool *pool = &workspace->pool;
    if (workspace->last_epoch == UINT_MAX) {
        if (!sink_clear(queue->sink, pool->at, pool->status_bytes, queue->fault))
            return false;
        workspace->last_epoch = 0;
    }
    workspace->last_epoch++;
    return true;
}

static void queue_launch(const Queue *queue, const StepPlan *plan, const Launch *launch, BoundArguments *arguments,
                         char *scratch)
{
    if (queue->is_futile && queue->is_futile(queue->state))
        return;
    if (launch->epoch == NEW_EPOCH && !begin_epoch(queue))
        return;

    /* The kernel's second parameter. */
    union {
        Word words[MAX_PARAMETER_WORDS];
        Tiling tiling;
    } parameters;
    memcpy(&parameters, launch->parameters, launch->parameter_bytes);
    for (uint32_t rest = launch->scratch_pointers; rest; rest &= rest - 1)
        parameters.words[__builtin_ctz(rest)] += (uintptr_t)scratch;
    if (launch->epoch != NO_EPOCH) {
        parameters.tiling.status = (void *)queue->workspace->pool.at;
        parameters.tiling.epoch = queue->workspace->last_epoch;
    }

    const Grid grid = launch->grid;
    void *both[] = {arguments, &parameters};
    const KernelNode node = {.function = kernel_entry(plan->kernel, launch->entry),
                             .blocks = {(unsigned)grid.blocks, 1, 1},
                             .threads = {(unsigned)grid.threads, 1, 1},
                             .shared_bytes = (unsigned)grid.shared_bytes,
                             .parameters = both};
    sink_launch(queue->sink, &node, queue->fault);
}

/* A graph has no pageable memory, so there the driver can take any copy whole. */
static void queue_transfer(const Queue *queue, void *to, const void *from, size_t bytes)
{
    queue->sink->last_is_kernel = false;
    if (queue->context)
        gpu_transfer(queue->context, to, from, bytes, queue->fault);
    else
        sink_copy(queue->sink, to, from, bytes, queue->fault);
}

static void queue_commands(const Queue *queue, const StepPlan *plan, BoundArguments *arguments, char *const *bases,
                           char *scratch)
{
    const CopyStep *copy = &plan->spec.step->copy;
    for (const Command *command = plan->commands; command && !queue->fault->status; command = command->next) {
        switch (command->kind) {
        case COMMAND_LAUNCH:
            queue_launch(queue, plan, &command->launch, arguments, scratch);
            break;
        case COMMAND_CLEAR:
            sink_clear(queue->sink, scratch, command->bytes, queue->fault);
            break;
        case COMMAND_TRANSFER:
            queue_transfer(queue, array_address(copy->out, bases), array_address(copy->in, bases), command->bytes);
            break;
        }
    }
}

bool clear_stale_failure(const Queue *queue)
{
    Workspace *workspace = queue->workspace;
    if (workspace->has_stale_failure &&
        !sink_clear(queue->sink, workspace->counters + COUNTER_FAILED, sizeof(Word), queue->fault))
        return false;
    workspace->has_stale_failure = false;
    return true;
}

void queue_steps(const Queue *queue, const CudaPlan *plan, char *const *bases, char *scratch)
{
    Workspace *workspace = queue->workspace;
    if (plan->has_checks && !clear_stale_failure(queue))
        return;

    BoundArguments arguments;
    arguments.header = (Header){.report = (Word *)workspace->error,
                                .counters = workspace->counters,
                                .first_step = workspace->last_step + 1,
                                .mirror = queue->mirror};
    for (const StepPlan *step = plan->steps; step && !queue->fault->status; step = step->next) {
        arguments.header.own_step = ++workspace->last_step;
        if (step->kernel)
            bind_arguments(&arguments, &step->arguments, bases);
        queue_commands(queue, step, &arguments, bases, scratch);
        if (step->spec.step->is_check)
            arguments.header.last_check = arguments.header.own_step;
    }
}

void queue_job_in_place(const Queue *queue, const CudaPlan *plan, const Job *job, char **bases)
{
    if (!can_be_launched(plan, queue->fault) || !can_join_graph(plan, queue->fault))
        return;
    char *memory =
        pool_lend(&queue->workspace->pool, queue->sink, plan->status_bytes, plan->scratch_bytes, queue->fault);
    if (!queue->fault->status)
        queue_steps(queue, plan, bases, place_temporaries(job, GPU_SIDE, bases, memory));
}
