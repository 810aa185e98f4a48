/* Each span is folded by itself, and then the spans' totals are. */
#include <string.h>

#include "lib/cpu/fold.h"

typedef struct {
    Operator op;
    size_t span;
} Reduction;

void cpu_plan_reduce(const Step *step, Plan *plan)
{
    operator_footprint(step->op, &plan->footprint);
    plan_batches(plan, step->length, SHORT_BATCH);
    plan->shared_bytes =
        divide_up(step->length, span_length(step->length, plan->batch_length)) * step->op->type->size;
}

static void take_in(Total *total, const Operator *op, Batch *batch, Column values, size_t count)
{
    total_add(total, op, batch, fold_runs(op, batch, values, ONE_RUN(0, count)));
}

static void reduce_span(Worker *worker, size_t number, void *state)
{
    const Reduction *reduction = state;
    const Team *team = worker->team;
    const Iter *in = team->step->iters[ROLE_IN];
    const size_t end = smaller((number + 1) * reduction->span, team->step->length);
    Total total;
    total.held = false;
    for (size_t first = number * reduction->span; first < end; first += team->batch_length) {
        Batch *batch = fresh_batch(worker);
        const Positions at = batch_from(team, first, end);
        take_in(&total, &reduction->op, batch, iter_read(in, batch, at), at.count);
    }
    memcpy(team->shared + number * in->type->size, total.value, in->type->size);
}

void cpu_run_reduce(const Step *step, Team *team)
{
    Reduction reduction;
    const Operator *op = &reduction.op;
    operator_prepare(&reduction.op, step->op);
    reduction.span = span_length(step->length, team->batch_length);
    const size_t spans = divide_up(step->length, reduction.span);
    team_run(team, spans, reduce_span, &reduction);

    Total total;
    total_set(&total, op, read_init(step, fresh_batch(team->workers)));
    for (size_t first = 0; first < spans; first += team->batch_length)
        take_in(&total, op, fresh_batch(team->workers),
                dense_column(team->shared + first * op->type->size, op->type),
                batch_from(team, first, spans).count);
    iter_write(step->iters[ROLE_OUT], fresh_batch(team->workers), (Positions){.count = 1},
               dense_column(total.value, op->type));
}
