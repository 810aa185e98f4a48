/* Exact sums. Each worker has one superaccumulator, which it uses for one sum after another.
 *
 * For one sum, the workers take spans, and their accumulators are added at the end. For segments or runs, the work
 * is cut into equal tasks as in segmented_reduce.c. A task finishes the sums that lie wholly within it, and then
 * takes its turn to pass on its part of one that is cut. */
#include "lib/cpu/exact_terms.h"
#include "lib/cpu/segments.h"

enum {
    TASK_WORK = 1 << 16,
    /* A worker's results that wait to be written. */
    RESULT_BYTES = 2048,
};

typedef struct {
    Superaccumulator sum;
    union {
        float floats[RESULT_BYTES / sizeof(float)];
        double doubles[RESULT_BYTES / sizeof(double)];
        ExactTotal totals[RESULT_BYTES / sizeof(ExactTotal)];
    } results;
} Own;

typedef struct {
    size_t count;           /* Of segments or runs. */
    size_t work;            /* That of a run is its length. */
    Superaccumulator carry; /* Of the sum in which the task whose turn it is begins. */
} Sums;

void cpu_plan_exact_sum(const Step *step, TeamPlan *plan)
{
    const ExactSumStep *exact = &step->exact_sum;
    const bool has_segments = exact->segments.bounds;
    footprint_add(&plan->footprint, exact->in->type, 1);
    footprint_add(&plan->footprint, exact->init->type, 1);
    if (has_segments)
        segments_footprint(exact->segments, &plan->footprint);
    if (exact->run_ends)
        plan->footprint.fixed += (smaller(step->length, SEGMENT_GROUP) + 2) * sizeof(size_t);

    const size_t most_work =
        has_segments ? saturating_multiply(step->length, saturating_add(exact->in->length, 1)) : step->length;
    plan_batches(plan, most_work, SHORT_BATCH);
    if ((has_segments || exact->run_ends) && most_work <= TASK_WORK)
        plan->threads = 1;
    plan->own_bytes = sizeof(Own);
    plan->shared_bytes = sizeof(Superaccumulator);
}

static Own *own_of(const Worker *worker)
{
    return (void *)worker->own;
}

static Superaccumulator *init_of(const Team *team)
{
    return (void *)team->shared;
}

/* Adds elements to a sum. It keeps nothing of the batch. */
static void add_range(Worker *worker, Superaccumulator *sum, const Iter *in, size_t begin, size_t end)
{
    Batch *batch = &worker->batch;
    char *const mark = batch->free;
    for (; begin < end; begin += worker->team->batch_length) {
        const Positions at = batch_from(worker->team, begin, end);
        add_exact_terms(sum, batch, iter_read(in, batch, at), in->type, at.count);
        batch->free = mark;
    }
}

/* Adds the init to the worker's sum, makes that its k-th result, and clears it. */
static void finish_sum(Worker *worker, size_t k)
{
    const ExactSumStep *exact = &worker->team->step->exact_sum;
    Own *own = own_of(worker);
    add_superaccumulator(&own->sum, init_of(worker->team));
    if (exact->out->type->kind == RJ_F32) {
        const unsigned bits = (unsigned)rounded_sum(&own->sum, false, exact->rounds_to_odd);
        memcpy(&own->results.floats[k], &bits, sizeof bits);
    } else if (exact->out->type->kind == RJ_F64) {
        const Word bits = rounded_sum(&own->sum, true, false);
        memcpy(&own->results.doubles[k], &bits, sizeof bits);
    } else {
        store_total(&own->sum, &own->results.totals[k]);
    }
    clear_sum(&own->sum);
}

static void write_results(Worker *worker, size_t first, size_t count)
{
    const Iter *out = worker->team->step->exact_sum.out;
    iter_write(out, fresh_batch(worker), (Positions){first, count, NULL},
               dense_column(&own_of(worker)->results, out->type));
}

/* ---- One sum ---- */

static void add_span(Worker *worker, size_t number, void *state)
{
    const Iter *in = worker->team->step->exact_sum.in;
    const size_t span = *(const size_t *)state;
    fresh_batch(worker);
    add_range(worker, &own_of(worker)->sum, in, number * span, smaller((number + 1) * span, in->length));
}

static void sum_whole_input(const Step *step, Team *team)
{
    const size_t length = step->exact_sum.in->length;
    size_t span = span_length(length, team->batch_length);
    team_run(team, divide_up(length, span), add_span, &span);
    for (size_t k = 1; k < team->size; k++)
        move_exact_sum(&own_of(team->workers)->sum, &own_of(&team->workers[k])->sum);
    finish_sum(team->workers, 0);
    write_results(team->workers, 0, 1);
}

/* ---- Runs ---- */

static size_t run_begin(const Iter *ends, const Batch *batch, size_t run)
{
    const void *array = array_address(ends, batch->bases);
    if (!run)
        return 0;
    return ends->type->kind == RJ_U32 ? ((const uint32_t *)array)[run - 1] : ((const uint64_t *)array)[run - 1];
}

static Bounds read_runs(const Iter *ends, Batch *batch, size_t first, size_t end)
{
    const size_t count = end - first;
    size_t *edges = batch_take_bytes(batch, (count + 1) * sizeof *edges, sizeof *edges);
    for (size_t k = 0; k <= count; k++)
        edges[k] = run_begin(ends, batch, first + k);
    return (Bounds){count, edges, edges + 1};
}

/* Before an element, or at the end of the last of `count` runs. */
static SegmentCut cut_runs_at(const Iter *ends, const Batch *batch, size_t count, size_t element)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (run_begin(ends, batch, middle + 1) > element)
            high = middle;
        else
            low = middle + 1;
    }
    if (low == count)
        return (SegmentCut){.segment = count};
    return (SegmentCut){low, run_begin(ends, batch, low), element, run_begin(ends, batch, low + 1)};
}

/* ---- Segments or runs ---- */

static void sum_whole_segments(Worker *worker, size_t first, size_t end)
{
    const ExactSumStep *exact = &worker->team->step->exact_sum;
    const size_t at_once =
        smaller(smaller(worker->team->batch_length, SEGMENT_GROUP), RESULT_BYTES / exact->out->type->size);
    for (; first < end; first += at_once) {
        Batch *batch = fresh_batch(worker);
        const size_t last = smaller(first + at_once, end);
        const Bounds bounds = exact->run_ends ? read_runs(exact->run_ends, batch, first, last)
                                              : read_bounds(exact->segments, batch, first, last);
        for (size_t k = 0; k < bounds.count; k++) {
            add_range(worker, &own_of(worker)->sum, exact->in, bounds.begins[k], bounds.ends[k]);
            finish_sum(worker, k);
        }
        write_results(worker, first, bounds.count);
    }
}

static SegmentCut cut_before_task(Worker *worker, const Sums *sums, size_t number)
{
    const ExactSumStep *exact = &worker->team->step->exact_sum;
    const size_t work = smaller(number * TASK_WORK, sums->work);
    Batch *batch = fresh_batch(worker);
    return exact->run_ends ? cut_runs_at(exact->run_ends, batch, sums->count, work)
                           : cut_at(exact->segments, batch, work);
}

static void run_task(Worker *worker, size_t number, void *state)
{
    Sums *sums = state;
    Team *team = worker->team;
    const Iter *in = team->step->exact_sum.in;
    const SegmentCut from = cut_before_task(worker, sums, number);
    const SegmentCut to = cut_before_task(worker, sums, number + 1);
    const bool ends = to.segment > from.segment;

    /* The whole segments, and then the parts before and after them. */
    Superaccumulator *head = &own_of(worker)->sum;
    Superaccumulator tail;
    begin_sum(&tail);
    sum_whole_segments(worker, from.segment + 1, to.segment);
    fresh_batch(worker);
    add_range(worker, head, in, from.at, ends ? from.end : to.at);
    add_range(worker, &tail, in, to.begin, ends ? to.at : to.begin);

    /* The carry goes to the first segment if that ends here. Otherwise it grows. */
    team_await_turn(team, number);
    if (ends)
        move_exact_sum(head, &sums->carry);
    move_exact_sum(&sums->carry, ends ? &tail : head);
    team_end_turn(team, number);
    if (!ends)
        return;
    finish_sum(worker, 0);
    write_results(worker, from.segment, 1);
}

static void sum_segments(const Step *step, Team *team)
{
    /* Runs for which the output has no room are left out. */
    const ExactSumStep *exact = &step->exact_sum;
    const Batch *batch = fresh_batch(team->workers);
    Sums sums;
    if (exact->run_ends) {
        const size_t *count = (const void *)array_address(exact->run_count, batch->bases);
        sums.count = smaller(*count, exact->run_ends->length);
        sums.work = run_begin(exact->run_ends, batch, sums.count);
    } else {
        sums.count = step->length;
        sums.work = groups_of(exact->segments, batch)[exact->segments.groups->length - 1];
    }

    /* The work of one task cuts no segment. */
    if (sums.work <= TASK_WORK) {
        sum_whole_segments(team->workers, 0, sums.count);
        return;
    }
    begin_sum(&sums.carry);
    team_run(team, divide_up(sums.work, TASK_WORK), run_task, &sums);
}

void cpu_run_exact_sum(const Step *step, Team *team)
{
    /* The init is read once. */
    begin_sum(init_of(team));
    fresh_batch(team->workers);
    add_range(team->workers, init_of(team), step->exact_sum.init, 0, 1);
    propagate_carries(init_of(team));

    for (size_t k = 0; k < team->size; k++)
        begin_sum(&own_of(&team->workers[k])->sum);
    if (step->exact_sum.segments.bounds || step->exact_sum.run_ends)
        sum_segments(step, team);
    else
        sum_whole_input(step, team);
}
