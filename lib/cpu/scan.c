/* Memory is read once. A thread folds its batch, takes its turn to pass the carry on, and scans the batch while it
 * is still in the cache. */
#include "lib/cpu/fold.h"

typedef struct {
    Total carry; /* Of the run that reaches the batch whose turn it is. */
    Total init;
    Operator op;
    bool chained; /* The carry is taken from the end of each scanned batch, and nothing is folded. */
} Scanner;

void cpu_plan_scan(const Step *step, Plan *plan)
{
    operator_footprint(step->op, &plan->footprint);
    if (step->test) runs_of_keys_footprint(step, &plan->footprint);
    plan_batches(plan, step->length, LONG_BATCH);
}

/* Whether the grouping of operands cannot show in a result. */
static bool is_exact(const Type *type)
{
    for (size_t k = 0; k < type->count; k++)
        if (!is_exact(type->members[k])) return false;
    if (type->kind != RJ_BYTES) return !is_float(type);
    for (size_t k = 0; type->layout && k < type->layout->count; k++)
        if (is_float(number_type(type->layout->kinds[k]))) return false;
    return type->layout && type->layout->count;
}

static void carry_on(Scanner *scanner, Batch *batch, Runs last, const char *total)
{
    if (!last.continued) total_set(&scanner->carry, &scanner->op, total_value(&scanner->init));
    total_add(&scanner->carry, &scanner->op, batch, total);
}

/* The output itself, where results can go straight into it. */
static char *room_in(const Step *step, Positions at)
{
    const Iter *out = step->iters[ROLE_OUT];
    if (!is_dense_array(out) || (step->in_place && step->exclusive)) return NULL;
    return array_address(out) + at.first * out->type->size;
}

static const char *element_of(Batch *batch, Column column, const Type *type, size_t index)
{
    return column_copy(batch, column_from(batch, column, type, index), type, 1);
}

static void scan_batch(Worker *worker, size_t number, void *state)
{
    Scanner *scanner = state;
    const Operator *op = &scanner->op;
    Team *team = worker->team;
    const Step *step = team->step;
    Batch *batch = fresh_batch(worker);
    const Positions at = batch_from(team, number * team->batch_length, step->length);
    const bool more = at.first + at.count < step->length;
    const Column values = iter_read(step->iters[ROLE_IN], batch, at);
    const Runs runs = step->test ? runs_of_keys(step, batch, at) : (Runs){1, &(size_t){0}, &at.count, number > 0};

    const char *total = more && !scanner->chained ? fold_runs(op, batch, values, last_run(runs)) : NULL;
    Total seed;
    team_await_turn(team, number);
    total_set(&seed, op, total_value(runs.continued ? &scanner->carry : &scanner->init));
    if (total) carry_on(scanner, batch, last_run(runs), total);
    team_end_turn(team, number);

    const Seeds seeds = {total_value(&seed), total_value(&scanner->init), step->exclusive};
    const Column results = scan_runs(op, batch, values, runs, seeds, room_in(step, at));
    if (more && scanner->chained) {
        total_set(&scanner->carry, op, element_of(batch, results, op->type, at.count - 1));
        if (step->exclusive)
            total_add(&scanner->carry, op, batch, element_of(batch, values, op->type, at.count - 1));
    }
    iter_write(step->iters[ROLE_OUT], batch, at, results);
}

void cpu_run_scan(const Step *step, Team *team)
{
    Scanner scanner;
    operator_prepare(&scanner.op, step->op);
    total_set(&scanner.init, &scanner.op, read_init(step, fresh_batch(team->workers)));
    scanner.chained = team->size == 1 && is_exact(scanner.op.type);
    team_run(team, divide_up(step->length, team->batch_length), scan_batch, &scanner);
}
