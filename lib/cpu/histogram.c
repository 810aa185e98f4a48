/* Each worker reduces into a table of its own, and these are combined at the end. The first has the
 * output itself. */
#include "lib/cpu/bins.h"

/* Another table pays if the input has this many elements for each of its bins. */
enum { ELEMENTS_PER_BIN = 2 };

void cpu_plan_histogram(const Step *step, TeamPlan *plan)
{
    const Iter *table = step->histogram.table;
    footprint_add(&plan->footprint, table->type, 2);
    plan_batches(plan, step->length, SHORT_BATCH);
    plan->threads = smaller(plan->threads, larger(1, step->length / larger(table->length, 1) / ELEMENTS_PER_BIN));
    plan->own_bytes = plan->threads > 1 ? table->length * table->type->size : 0;
}

typedef struct {
    size_t count;
    size_t bin_count;
    const size_t *bins;
    Column values;
} Updates;

// clang-format off
#define UPDATE(T, combined) \
    for (size_t i = 0; i < updates.count; i++) { \
        if (updates.bins[i] >= updates.bin_count) continue; \
        const T a = ((T *)table)[updates.bins[i]]; \
        const T b = *(const T *)(const void *)(updates.values.at + (ptrdiff_t)i * updates.values.step); \
        ((T *)table)[updates.bins[i]] = (combined); \
    }
#define DEFINE_UPDATE(name, Signed, Unsigned) \
    static void name(void *table, const Formula *op, Updates updates) { \
        const bool by_sign = is_signed(op->type); \
        switch (formula_result(op)->operation) { \
        case OP_MIN: if (by_sign) UPDATE(Signed, b < a ? b : a) else UPDATE(Unsigned, b < a ? b : a) break; \
        case OP_MAX: if (by_sign) UPDATE(Signed, a < b ? b : a) else UPDATE(Unsigned, a < b ? b : a) break; \
        case OP_AND: UPDATE(Unsigned, a & b) break; \
        case OP_OR: UPDATE(Unsigned, a | b) break; \
        case OP_XOR: UPDATE(Unsigned, a ^ b) break; \
        default: UPDATE(Unsigned, a + b) \
        } \
    }
DEFINE_UPDATE(update_32, int32_t, uint32_t)
DEFINE_UPDATE(update_64, int64_t, uint64_t)
// clang-format on

static char *table_of(const Worker *worker)
{
    return worker == worker->team->workers ? array_address(worker->team->step->histogram.table, worker->batch.bases)
                                           : worker->own;
}

static void tally_batch(Worker *worker, Positions at)
{
    static const uint64_t one = 1;
    const Step *step = worker->team->step;
    const Iter *values = step->histogram.values;
    Batch *batch = fresh_batch(worker);
    const Updates updates = {at.count, step->histogram.table->length, read_bins(step->histogram.bins, batch, at),
                             values ? iter_read(values, batch, at) : (Column){.at = (const char *)&one}};
    if (step->histogram.checks_bins)
        check_bins(step->histogram.bins, batch, updates.bins, at.count, updates.bin_count);
    (step->histogram.op->type->size == 4 ? update_32 : update_64)(table_of(worker), step->histogram.op, updates);
}

static void tally_span(Worker *worker, size_t number, void *state)
{
    const Team *team = worker->team;
    const size_t span = *(const size_t *)state;
    const size_t end = smaller((number + 1) * span, team->step->length);
    for (size_t first = number * span; first < end; first += team->batch_length)
        tally_batch(worker, batch_from(team, first, end));
}

/* A task is the table of one worker after the first, whoever runs it. */
static void clear_table(Worker *worker, size_t number, void *state)
{
    (void)state;
    const Team *team = worker->team;
    const Iter *out = team->step->histogram.table;
    const Column identity = iter_read(team->step->histogram.identity, fresh_batch(worker), (Positions){.count = 1});
    column_store((Column){.at = identity.at}, out->type, out->length, table_of(&team->workers[number + 1]),
                 out->type->size);
}

static void combine_bins(Worker *worker, size_t number, void *state)
{
    (void)state;
    const Team *team = worker->team;
    const Formula *op = team->step->histogram.op;
    const size_t first = number * LONG_BATCH;
    const size_t count = smaller(LONG_BATCH, team->step->histogram.table->length - first);
    char *totals = table_of(team->workers) + first * op->type->size;
    for (size_t k = 1; k < team->size; k++)
        operation_loop(formula_result(op)->operation,
                       op->type)(count, totals, totals, table_of(&team->workers[k]) + first * op->type->size);
}

void cpu_run_histogram(const Step *step, Team *team)
{
    size_t span = span_length(step->length, team->batch_length);
    team_run(team, team->size - 1, clear_table, NULL);
    team_run(team, divide_up(step->length, span), tally_span, &span);
    team_run(team, divide_up(step->histogram.table->length, LONG_BATCH), combine_bins, NULL);
}
