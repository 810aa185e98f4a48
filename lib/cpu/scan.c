/* Memory is read once. A thread folds its batch, takes its turn to pass the carry on, and scans the batch while it
 * is still in the cache. */
#include <string.h>

#include "lib/cpu/fold.h"
#include "lib/cpu/scan_sums.h"
#include "lib/cpu/segments.h"

typedef struct {
    Total carry; /* Of the run that reaches the batch whose turn it is. */
    Total init;
    const Operator *op;
    bool chained; /* The carry is taken from the end of each scanned batch, and nothing is folded. */
    Summer summer;
} Scanner;

/* One run by an operator's own loops takes far less than the general bound, which still sizes batches and teams:
 * the values made dense to be folded and again to be scanned, the results, and a few single elements. */
static void tighten_footprint(const Step *step, const Operator *op, Footprint *footprint)
{
    if (!op->loop_count || step->scan.same || step->scan.segments.bounds)
        return;
    const Iter *in = step->scan.fold.in;
    const Iter *out = step->scan.out;
    Footprint columns = {.per_item = op->type->size};
    if (!is_dense_array(in) || is_zip(in->type)) {
        iter_footprint(in, &columns);
        columns.per_item += 2 * (size_t)op->type->size;
    }
    if (!is_dense_array(out))
        iter_footprint(out, &columns);
    footprint->fixed += footprint->per_item;
    footprint->per_item = columns.per_item;
}

/* A lone thread hands no turn on, so it takes short batches, unless that would show. */
void cpu_plan_scan(const Step *step, TeamPlan *plan)
{
    operator_footprint(step->scan.fold.op, &plan->footprint);
    if (step->scan.same)
        runs_of_keys_footprint(step->scan.keys, &plan->footprint);
    if (step->scan.segments.bounds)
        segments_footprint(step->scan.segments, &plan->footprint);
    footprint_add(&plan->footprint, step->scan.fold.op->type, 2);
    plan_batches(plan, step->length,
                 plan->allowed_threads == 1 && !may_hold_floats(step->scan.fold.op->type) ? SHORT_BATCH
                                                                                          : LONG_BATCH);
    tighten_footprint(step, plan->op, &plan->footprint);
    FloatSums sums;
    find_float_sums(&sums, step->scan.fold.op);
    sums_footprint(step, &sums, &plan->footprint);
}

static void carry_on(Scanner *scanner, Batch *batch, Runs last, const char *total)
{
    if (!last.continued)
        total_set(&scanner->carry, scanner->op, total_value(&scanner->init));
    total_add(&scanner->carry, scanner->op, batch, total);
}

static const char *element_of(Batch *batch, Column column, const Type *type, size_t index)
{
    return column_copy(batch, column_from(batch, column, type, index), type, 1);
}

/* ---- Gaps between segments ---- */

static Column with_gaps(Batch *batch, const Type *type, Column values, Column results, Runs runs, size_t count,
                        char *room)
{
    size_t covered = 0;
    for (size_t r = 0; r < runs.count; r++)
        covered += runs.ends[r] - runs.begins[r];
    if (covered == count)
        return results;
    const char *in = column_dense(batch, values, type, count);
    char *all = room && results.at == room ? room : batch_take(batch, count, type);
    column_store(results, type, runs.ends[runs.count - 1], all, type->size);
    for (size_t r = 0; r <= runs.count; r++) {
        const size_t begin = r ? runs.ends[r - 1] : 0;
        const size_t end = r < runs.count ? runs.begins[r] : count;
        if (begin < end)
            memmove(all + begin * type->size, in + begin * type->size, (end - begin) * type->size);
    }
    return dense_column(all, type);
}

static void write_runs(const Iter *out, Batch *batch, Positions at, Column results, Runs runs)
{
    char *const mark = batch->free;
    for (size_t r = 0; r < runs.count; r++, batch->free = mark)
        iter_write(out, batch, (Positions){at.first + runs.begins[r], runs.ends[r] - runs.begins[r], NULL},
                   column_from(batch, results, out->type, runs.begins[r]));
}

static void write_results(const Step *step, Batch *batch, Positions at, Column values, Column results, Runs runs)
{
    const Iter *out = step->scan.out;
    if (step->scan.skips_gaps)
        write_runs(out, batch, at, results, runs);
    else if (runs.count)
        iter_write(
            out, batch, at,
            with_gaps(batch, out->type, values, results, runs, at.count, room_in(step->scan.out, batch, at)));
    else
        iter_write(out, batch, at, values);
}

/* ---- Batches ---- */

static Runs runs_in(const Step *step, Batch *batch, const Positions *at)
{
    static const size_t start = 0;
    if (step->scan.segments.bounds)
        return runs_of_segments(step->scan.segments, batch, *at);
    return step->scan.same ? runs_of_keys(step->scan.keys, step->scan.same, batch, *at)
                           : (Runs){1, &start, &at->count, at->first > 0};
}

static void scan_batch(Worker *worker, size_t number, void *state)
{
    Scanner *scanner = state;
    const Operator *op = scanner->op;
    Team *team = worker->team;
    const Step *step = team->step;
    Batch *batch = fresh_batch(worker);
    const Positions at = batch_from(team, number * team->batch_length, step->length);
    const Column values = iter_read(step->scan.fold.in, batch, at);
    const Runs runs = runs_in(step, batch, &at);
    const bool may_go_on =
        at.first + at.count < step->length && runs.count && runs.ends[runs.count - 1] == at.count;

    char *room = room_in(step->scan.out, batch, at);
    Summer *summer = &scanner->summer;
    const bool sums = runs.count && summer->sums.count;
    const bool scans = runs.count && !summer->sums.is_all;

    /* What the batch can do by itself. */
    const char *total =
        scans && may_go_on && !scanner->chained ? fold_runs(op, batch, values, last_run(runs)) : NULL;
    SummedColumn *summed = sums ? sum_batch(summer, batch, values, runs, room) : NULL;

    /* In turn, it takes the carry and passes it on. */
    Total seed;
    team_await_turn(team, number);
    total_set(&seed, op, total_value(scans && runs.continued ? &scanner->carry : &scanner->init));
    if (total)
        carry_on(scanner, batch, last_run(runs), total);
    if (sums)
        pass_carries_on(summer, summed, runs);
    team_end_turn(team, number);

    /* The results. An operator's float sums take the place of what it gives for them as a whole. */
    const Seeds seeds = {total_value(&seed), total_value(&scanner->init), step->scan.exclusive};
    Column results = scans ? scan_runs(op, batch, values, runs, seeds, room) : values;
    if (sums)
        results = finish_sums(summer, batch, summed, runs, results);
    if (may_go_on && scanner->chained) {
        total_set(&scanner->carry, op, element_of(batch, results, op->type, at.count - 1));
        if (step->scan.exclusive)
            total_add(&scanner->carry, op, batch, element_of(batch, values, op->type, at.count - 1));
    }
    write_results(step, batch, at, values, results, runs);
}

void cpu_run_scan(const Step *step, Team *team)
{
    Scanner scanner;
    scanner.op = team->op;
    total_set(&scanner.init, scanner.op, read_init(&step->scan.fold, fresh_batch(team->workers)));
    scanner.chained = team->size == 1 && !may_hold_floats(scanner.op->type);
    scanner.summer.step = step;
    scanner.summer.init = total_value(&scanner.init);
    find_float_sums(&scanner.summer.sums, step->scan.fold.op);
    team_run(team, divide_up(step->length, team->batch_length), scan_batch, &scanner);
}
