/* Each span is folded by itself, and then the spans' totals are. */
#include <string.h>

#include "lib/cpu/fold.h"

void cpu_plan_reduce(const Step *step, TeamPlan *plan)
{
    operator_footprint(step->reduce.fold.op, &plan->footprint);
    /* Without a loop, a batch costs an evaluation for each level of its tree, which a long one shares out. */
    plan_batches(plan, step->length, plan->op->loop_count ? SHORT_BATCH : LONG_BATCH);
    plan->shared_bytes =
        divide_up(step->length, span_length(step->length, plan->batch_length)) * step->reduce.fold.op->type->size;
}

static void reduce_span(Worker *worker, size_t number, void *state)
{
    const Team *team = worker->team;
    const size_t span = *(const size_t *)state;
    const size_t first = number * span;
    const size_t size = team->op->type->size;
    Total total;
    fresh_batch(worker);
    fold_input(&total, team->op, worker, team->step->reduce.fold.in, first,
               smaller(first + span, team->step->length));
    memcpy(team->shared + number * size, total.value, size);
}

/* Adds the spans' totals, which the team works out, to `total`. */
__attribute__((noinline)) static void add_spans(Total *total, Team *team)
{
    const Operator *op = team->op;
    size_t span = span_length(team->step->length, team->batch_length);
    const size_t spans = divide_up(team->step->length, span);
    team_run(team, spans, reduce_span, &span);
    for (size_t first = 0; first < spans; first += team->batch_length) {
        Batch *batch = fresh_batch(team->workers);
        const Column totals = dense_column(team->shared + first * op->type->size, op->type);
        total_add_all(total, op, batch, totals, batch_from(team, first, spans).count);
    }
}

void cpu_run_reduce(const Step *step, Team *team)
{
    const Fold *fold = &step->reduce.fold;
    const Operator *op = team->op;

    /* The init, and then the input. One batch needs no team. */
    Total total;
    Batch *batch = fresh_batch(team->workers);
    total_set(&total, op, read_init(fold, batch));
    if (step->length <= team->batch_length) {
        const Column values = iter_read(fold->in, batch, (Positions){.count = step->length});
        total_add_all(&total, op, batch, values, step->length);
    } else {
        add_spans(&total, team);
    }
    iter_write(step->reduce.out, fresh_batch(team->workers), (Positions){.count = 1},
               dense_column(total.value, op->type));
}
