#include "lib/cpu/runs.h"

void cpu_plan_copy(const Step *step, TeamPlan *plan)
{
    if (step->copy.mask)
        footprint_add(&plan->footprint, number_type(RJ_BOOL), 1);
    if (step->reads_previous)
        footprint_add(&plan->footprint, step->copy.in->type, 1);
    plan_batches(plan, step->length, step->reads_previous ? LONG_BATCH : SHORT_BATCH);
}

static Positions unmasked(const Iter *mask, Batch *batch, Positions at)
{
    const bool *truths = (const bool *)column_dense(batch, iter_read(mask, batch, at), mask->type, at.count);
    size_t *list = batch_take(batch, at.count, number_type(RJ_U64));
    const size_t count = list_where(truths, true, at.count, at.first, list);
    return count == at.count ? at : (Positions){.count = count, .list = list};
}

static void copy_batch(const Step *step, Batch *batch, Positions at)
{
    if (step->copy.mask)
        at = unmasked(step->copy.mask, batch, at);
    const Iter *in = step->copy.in;
    const Iter *out = step->copy.out;
    /* Computing straight into the output lets memory's reads and writes overlap. */
    batch->room = step->in_place ? NULL : room_in(out, batch, at);
    batch->formula = batch->room ? in->formula : NULL;
    if (at.count)
        iter_write(out, batch, at, iter_read(in, batch, at));
}

static void copy_span(Worker *worker, size_t number, void *state)
{
    const Team *team = worker->team;
    const size_t span = *(const size_t *)state;
    const size_t end = smaller((number + 1) * span, team->step->length);
    for (size_t first = number * span; first < end; first += team->batch_length)
        copy_batch(team->step, fresh_batch(worker), batch_from(team, first, end));
}

/* ---- A transposed view ---- */

/* A block of the matrix. Its rows follow each other while the cache lines of its columns are still at hand. */
enum { BLOCK_HEIGHT = 64, BLOCK_WIDTH = 256 };

static void copy_block(Worker *worker, size_t number, void *state)
{
    const Team *team = worker->team;
    const size_t width = *(const size_t *)state;
    const size_t blocks_across = divide_up(width, BLOCK_WIDTH);
    const size_t top = number / blocks_across * BLOCK_HEIGHT;
    const size_t left = number % blocks_across * BLOCK_WIDTH;
    for (size_t row = top; row < top + BLOCK_HEIGHT; row++) {
        const size_t end = smaller(row * width + smaller(left + BLOCK_WIDTH, width), team->step->length);
        for (size_t first = row * width + left; first < end; first += team->batch_length)
            copy_batch(team->step, fresh_batch(worker), batch_from(team, first, end));
    }
}

/* ---- In place, from the previous element ---- */

/* Batches are taken from the end. One is written once the batch after it has been read, which the turn says. */
static void copy_batch_backwards(Worker *worker, size_t number, void *state)
{
    Team *team = worker->team;
    const CopyStep *copy = &team->step->copy;
    const size_t batches = *(const size_t *)state;
    const Positions at = batch_from(team, (batches - 1 - number) * team->batch_length, team->step->length);
    Batch *batch = fresh_batch(worker);
    const char *items = column_copy(batch, iter_read(copy->in, batch, at), copy->in->type, at.count);
    team_await_turn(team, number);
    team_end_turn(team, number);
    iter_write(copy->out, batch, at, dense_column(items, copy->in->type));
}

void cpu_run_copy(const Step *step, Team *team)
{
    if (step->reads_previous) {
        size_t batches = divide_up(step->length, team->batch_length);
        team_run(team, batches, copy_batch_backwards, &batches);
        return;
    }

    size_t width =
        step->length > SHORT_BATCH ? larger(transposed_width(step->copy.in), transposed_width(step->copy.out)) : 0;
    if (width > BLOCK_WIDTH) {
        const size_t blocks_down = divide_up(divide_up(step->length, width), BLOCK_HEIGHT);
        team_run(team, blocks_down * divide_up(width, BLOCK_WIDTH), copy_block, &width);
        return;
    }

    size_t span = span_length(step->length, team->batch_length);
    team_run(team, divide_up(step->length, span), copy_span, &span);
}
