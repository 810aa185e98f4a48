/* A worker reduces a span of the input into a table of its own, and adds that to the team's table in the spans'
 * order. A float sum updates the table element by element. For any other operator, a counting sort makes each bin
 * of a batch a run, and the runs are folded. */
#include <fenv.h>
#include <string.h>

#include "lib/cpu/bins.h"
#include "lib/cpu/fold.h"
#include "lib/functor/float_sums.h"

/* Tables are added one at a time, so a span is long beside its table. */
enum { ELEMENTS_PER_BIN = 32 };

typedef struct {
    char *totals;
    bool *held; /* Whether each bin has a total yet. */
} Table;

typedef struct {
    const OrderedBinsStep *step;
    Operator op;
    size_t bins, span;
    Table result;
} Reduction;

static size_t span_for(const OrderedBinsStep *step, size_t batch_length)
{
    return larger(span_length(step->fold.in->length, batch_length), step->out->length * ELEMENTS_PER_BIN);
}

static size_t table_bytes(const OrderedBinsStep *step)
{
    return step->out->length * (step->fold.op->type->size + sizeof(bool));
}

static Table table_at(const Reduction *reduction, char *memory)
{
    return (Table){memory, (bool *)memory + reduction->bins * reduction->op.type->size};
}

void cpu_plan_ordered_bins(const Step *step, TeamPlan *plan)
{
    const OrderedBinsStep *ordered = &step->ordered_bins;
    const Formula *op = ordered->fold.op;
    const bool sorts = !is_float_sum(op);
    if (sorts) {
        operator_footprint(op, &plan->footprint);
        formula_footprint(op, &plan->footprint);
        plan->footprint.fixed += (ordered->out->length + 1) * sizeof(size_t);
    }
    footprint_add(&plan->footprint, op->type, sorts ? 7 : 2);
    footprint_add(&plan->footprint, number_type(RJ_U64), 2);
    plan_batches(plan, step->length, sorts ? LONG_BATCH : SHORT_BATCH);

    const size_t spans = divide_up(ordered->fold.in->length, span_for(ordered, plan->batch_length));
    plan->threads = smaller(plan->threads, larger(spans, 1));
    plan->own_bytes = table_bytes(ordered);
    plan->shared_bytes = table_bytes(ordered);
}

/* Some of a table's bins, which all differ, or the bins of a batch. Each has a value. */
typedef struct {
    size_t count;
    const size_t *bins;
    const char *values;
} Updates;

/* ---- Float sums ---- */

/* Adding this zero changes nothing, not even the sign of another. */
static void clear_sums(const Reduction *reduction, Table table)
{
    const double zero = fegetround() == FE_DOWNWARD ? 0.0 : -0.0;
    const float narrow_zero = (float)zero;
    const Type *type = reduction->op.type;
    const Column zeros = {.at = type->kind == RJ_F32 ? (const void *)&narrow_zero : (const void *)&zero};
    column_store(zeros, type, reduction->bins, table.totals, type->size);
}

static void add_floats(const Type *type, void *sums, Updates updates)
{
    const void *values = updates.values;
    if (type->kind == RJ_F32) {
        for (size_t i = 0; i < updates.count; i++)
            ((float *)sums)[updates.bins[i]] += ((const float *)values)[i];
    } else {
        for (size_t i = 0; i < updates.count; i++)
            ((double *)sums)[updates.bins[i]] += ((const double *)values)[i];
    }
}

/* ---- Any operator ---- */

/* The bins must all differ. */
static void update_table(const Operator *op, Batch *batch, Table table, Updates updates)
{
    const Type *type = op->type;
    const size_t size = type->size;
    size_t *held_bins = batch_take(batch, updates.count, number_type(RJ_U64));
    char *left = batch_take(batch, updates.count, type);
    char *right = batch_take(batch, updates.count, type);

    /* An empty bin takes its value as it is. The others' are set aside. */
    size_t count = 0;
    for (size_t i = 0; i < updates.count; i++) {
        const size_t bin = updates.bins[i];
        char *to = table.held[bin] ? right + count * size : table.totals + bin * size;
        memcpy(to, updates.values + i * size, size);
        held_bins[count] = bin;
        count += table.held[bin];
        table.held[bin] = true;
    }
    if (!count)
        return;

    /* One evaluation combines them all. */
    gather_elements(left, table.totals, type->size, held_bins, count, size);
    const Column operands[] = {dense_column(left, type), dense_column(right, type)};
    const char *results = column_dense(batch, evaluate(op->formula, batch, count, operands), type, count);
    scatter_elements(table.totals, type->size, held_bins, dense_column(results, type), count, size);
}

/* Gives each bin that occurs once, with its total. */
static Updates folded_by_bin(const Reduction *reduction, Batch *batch, Updates updates)
{
    const Type *type = reduction->op.type;
    const Type *word = number_type(RJ_U64);
    size_t *next = batch_take(batch, reduction->bins, word);
    memset(next, 0, reduction->bins * sizeof *next);
    for (size_t i = 0; i < updates.count; i++)
        next[updates.bins[i]]++;

    /* Give each bin that occurs a run. */
    size_t *bins = batch_take(batch, updates.count, word);
    size_t *bounds = batch_take(batch, updates.count + 1, word);
    Runs runs = {.begins = bounds, .ends = bounds + 1};
    bounds[0] = 0;
    for (size_t bin = 0; bin < reduction->bins; bin++) {
        if (!next[bin])
            continue;
        bins[runs.count] = bin;
        bounds[runs.count + 1] = bounds[runs.count] + next[bin];
        next[bin] = bounds[runs.count];
        runs.count++;
    }

    /* Move the values there in order, and fold them. */
    size_t *places = batch_take(batch, updates.count, word);
    char *sorted = batch_take(batch, updates.count, type);
    for (size_t i = 0; i < updates.count; i++)
        places[i] = next[updates.bins[i]]++;
    scatter_elements(sorted, type->size, places, dense_column(updates.values, type), updates.count, type->size);
    return (Updates){runs.count, bins, fold_runs(&reduction->op, batch, dense_column(sorted, type), runs)};
}

static void add_table(const Reduction *reduction, Worker *worker, Table table)
{
    const Type *type = reduction->op.type;
    for (size_t first = 0; first < reduction->bins; first += worker->team->batch_length) {
        Batch *batch = fresh_batch(worker);
        const size_t most = batch_from(worker->team, first, reduction->bins).count;
        size_t *bins = batch_take(batch, most, number_type(RJ_U64));
        char *totals = batch_take(batch, most, type);
        const size_t count = list_where(table.held + first, true, most, first, bins);
        gather_elements(totals, table.totals, type->size, bins, count, type->size);
        update_table(&reduction->op, batch, reduction->result, (Updates){count, bins, totals});
    }
}

/* ---- Either way ---- */

static void reduce_span(Worker *worker, size_t number, void *state)
{
    const Reduction *reduction = state;
    const Iter *in = reduction->step->fold.in;
    const bool is_sum = is_float_sum(reduction->op.formula);
    const Table table = table_at(reduction, worker->own);
    if (is_sum)
        clear_sums(reduction, table);
    else
        memset(table.held, false, reduction->bins);

    /* Reduce the span's batches into the worker's table. */
    const size_t end = smaller((number + 1) * reduction->span, in->length);
    for (size_t first = number * reduction->span; first < end; first += worker->team->batch_length) {
        Batch *batch = fresh_batch(worker);
        const Positions at = batch_from(worker->team, first, end);
        const size_t *bins = read_bins(reduction->step->bins, batch, at);
        if (!check_bins(reduction->step->bins, batch, bins, at.count, reduction->bins))
            break;
        const Updates updates = {at.count, bins, column_dense(batch, iter_read(in, batch, at), in->type, at.count)};
        if (is_sum)
            add_floats(in->type, table.totals, updates);
        else
            update_table(&reduction->op, batch, table, folded_by_bin(reduction, batch, updates));
    }

    /* Add that to the team's. */
    char *result = reduction->result.totals;
    team_await_turn(worker->team, number);
    if (is_sum)
        operation_loop(OP_PLUS, in->type)(reduction->bins, result, result, table.totals);
    else
        add_table(reduction, worker, table);
    team_end_turn(worker->team, number);
}

void cpu_run_ordered_bins(const Step *step, Team *team)
{
    const OrderedBinsStep *ordered = &step->ordered_bins;
    const Type *type = ordered->fold.op->type;
    Reduction reduction = {ordered, .bins = ordered->out->length, .span = span_for(ordered, team->batch_length)};
    operator_prepare(&reduction.op, ordered->fold.op);

    /* Every bin starts from the init. */
    const Table result = table_at(&reduction, team->shared);
    const Column init = {.at = read_init(&ordered->fold, fresh_batch(team->workers))};
    column_store(init, type, reduction.bins, result.totals, type->size);
    memset(result.held, true, reduction.bins);
    reduction.result = result;

    team_run(team, divide_up(ordered->fold.in->length, reduction.span), reduce_span, &reduction);
    for (size_t first = 0; first < reduction.bins; first += team->batch_length)
        iter_write(ordered->out, fresh_batch(team->workers), batch_from(team, first, reduction.bins),
                   dense_column(result.totals + first * type->size, type));
}
