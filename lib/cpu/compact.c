/* Memory is read once. A thread finds what its batch keeps, takes its turn to learn where that goes, and
 * writes it. */
#include <string.h>

#include "lib/cpu/fold.h"

typedef struct {
    Total carry; /* Of the run that reaches the batch whose turn it is. */
    size_t kept; /* By the batches before that one. */
    const Operator *op;
} Compactor;

void cpu_plan_compact(const Step *step, TeamPlan *plan)
{
    if (step->compact.fold.op)
        operator_footprint(step->compact.fold.op, &plan->footprint);
    runs_of_keys_footprint(step->compact.keys, &plan->footprint);
    /* The kept keys and the rest are listed and read, and totals are written twice. */
    iter_footprint(step->compact.keys, &plan->footprint);
    iter_footprint(step->compact.keys, &plan->footprint);
    iter_footprint(step->compact.out, &plan->footprint);
    footprint_add(&plan->footprint, number_type(RJ_BOOL), 2);
    plan_batches(plan, step->length, LONG_BATCH);
}

static Positions passing(const Step *step, Batch *batch, Positions at)
{
    const Column keys = iter_read(step->compact.keys, batch, at);
    const char *truths = column_dense(batch, evaluate(step->compact.test, batch, at.count, &keys),
                                      step->compact.test->type, at.count);
    size_t *list = batch_take(batch, at.count, number_type(RJ_U64));
    return (Positions){.count = list_where((const bool *)truths, true, at.count, at.first, list), .list = list};
}

static Positions heads_of(Batch *batch, Runs runs, Positions at)
{
    const size_t count = runs.count - runs.continued;
    size_t *list = batch_take(batch, count, number_type(RJ_U64));
    for (size_t r = 0; r < count; r++)
        list[r] = at.first + runs.begins[r + runs.continued];
    return (Positions){.count = count, .list = list};
}

static Positions others(Batch *batch, Positions kept, Positions at)
{
    bool *taken = memset(batch_take(batch, at.count, number_type(RJ_BOOL)), false, at.count);
    for (size_t k = 0; k < kept.count; k++)
        taken[kept.list[k] - at.first] = true;
    size_t *list = batch_take(batch, at.count, number_type(RJ_U64));
    return (Positions){.count = list_where(taken, false, at.count, at.first, list), .list = list};
}

typedef struct {
    Column column;
    size_t count;
} Keys;

/* Reading by a list copies. */
static Keys read_keys(const Step *step, Batch *batch, Positions at)
{
    return (Keys){at.count ? iter_read(step->compact.keys, batch, at) : (Column){.at = NULL}, at.count};
}

static void write_keys(const Iter *out, Batch *batch, Keys keys, size_t first)
{
    const Positions to = fitting(out, first, keys.count);
    if (to.count)
        iter_write(out, batch, to, keys.column);
}

static void write_totals(const Iter *out, Batch *batch, const char *totals, size_t first, size_t count)
{
    const Positions to = fitting(out, first, count);
    if (to.count)
        iter_write(out, batch, to, dense_column(totals, out->type));
}

/* The run that was open ends in this batch if another begins here. Then `ended` receives its total. */
static void carry_on(Compactor *compactor, Batch *batch, Runs runs, const char *totals, Total *ended)
{
    const Operator *op = compactor->op;
    if (runs.continued)
        total_add(&compactor->carry, op, batch, totals);
    if (last_run(runs).continued)
        return;
    total_set(ended, op, total_value(&compactor->carry));
    total_set(&compactor->carry, op, totals + (runs.count - 1) * op->type->size);
}

static void compact_batch(Worker *worker, size_t number, void *state)
{
    Compactor *compactor = state;
    Team *team = worker->team;
    const Step *step = team->step;
    Batch *batch = fresh_batch(worker);
    const Positions at = batch_from(team, number * team->batch_length, step->length);
    const bool by_runs = step->compact.test->arity == 2;
    const Runs runs = by_runs ? runs_of_keys(step->compact.keys, step->compact.test, batch, at) : (Runs){0};
    const Positions kept = by_runs ? heads_of(batch, runs, at) : passing(step, batch, at);
    const char *totals = step->compact.fold.op
                             ? fold_runs(compactor->op, batch, iter_read(step->compact.fold.in, batch, at), runs)
                             : NULL;
    const Iter *keys_out = step->compact.keys_out;
    const Iter *rest = step->compact.rest;
    const Iter *out = step->compact.out;
    const Keys kept_keys = read_keys(step, batch, kept);
    const Keys other_keys = rest ? read_keys(step, batch, others(batch, kept, at)) : (Keys){.count = 0};

    Total ended;
    ended.held = false;
    team_await_turn(team, number);
    const size_t first = compactor->kept;
    compactor->kept += kept.count;
    if (totals)
        carry_on(compactor, batch, runs, totals, &ended);
    team_end_turn(team, number);

    write_keys(keys_out, batch, kept_keys, first);
    if (rest)
        write_keys(rest, batch, other_keys, at.first - first);
    if (ended.held)
        write_totals(out, batch, ended.value, first - 1, 1);
    if (totals && kept.count)
        write_totals(out, batch, runs.continued ? totals + out->type->size : totals, first, kept.count - 1);
}

void cpu_run_compact(const Step *step, Team *team)
{
    Compactor compactor;
    compactor.carry.held = false;
    compactor.kept = 0;
    compactor.op = team->op;
    team_run(team, divide_up(step->length, team->batch_length), compact_batch, &compactor);

    Batch *batch = fresh_batch(team->workers);
    const size_t kept = compactor.kept;
    if (step->compact.fold.op)
        write_totals(step->compact.out, batch, compactor.carry.value, kept - 1, 1);
    iter_write(step->compact.count_out, batch, (Positions){.count = 1}, dense_column(&kept, number_type(RJ_U64)));
    check_room(batch, step->compact.keys_out, kept);
    check_room(batch, step->compact.out, kept);
    check_room(batch, step->compact.rest, step->length - kept);
}
