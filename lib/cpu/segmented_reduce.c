/* The segments' work, in the check's measure, is cut into equal tasks. A task reduces the segments that lie wholly
 * within it, and then takes its turn to pass on the total of one that is cut. */
#include "lib/cpu/fold.h"
#include "lib/cpu/segments.h"

enum {
    TASK_WORK = 1 << 16,
    /* A segment that fills this fraction of a full batch is read by itself. */
    LONG_FRACTION = 16,
    /* So many totals are joined to the init one by one sooner than by an evaluation. */
    FEW_SEGMENTS = 8,
};

typedef struct {
    Total carry; /* With the init, of the segment in which the task whose turn it is begins. */
    Total init;
    const Operator *op;
    size_t work;
} Reduction;

void cpu_plan_segmented_reduce(const Step *step, TeamPlan *plan)
{
    segments_footprint(step->segmented_reduce.segments, &plan->footprint);
    operator_footprint(step->segmented_reduce.fold.op, &plan->footprint);
    footprint_add(&plan->footprint, step->segmented_reduce.fold.op->type, 5);
    const size_t most_work =
        saturating_multiply(step->length, saturating_add(step->segmented_reduce.fold.in->length, 1));
    plan_batches(plan, most_work, SHORT_BATCH);
    if (most_work <= TASK_WORK)
        plan->threads = 1;
}

/* ---- Whole segments ---- */

/* Short segments that are not empty, to be read as one batch. */
typedef struct {
    size_t count, length;
    size_t *members; /* Their places among the bounds. */
    size_t *edges;   /* Where each begins in the batch, and where the last ends. */
    bool adjacent;
} Bundle;

/* Takes segments from `*next` on, and stops at one that is long or does not fit. */
static Bundle bundle_up(Batch *batch, Bounds bounds, size_t *next, size_t room)
{
    size_t *members = batch_take(batch, bounds.count, number_type(RJ_U64));
    size_t *edges = batch_take(batch, bounds.count + 1, number_type(RJ_U64));
    size_t count = 0;
    size_t length = 0;
    size_t s = *next;
    size_t apart = 0;
    const size_t longest = larger(room, SHORT_BATCH) / LONG_FRACTION;
    for (const size_t origin = bounds.begins[s]; s < bounds.count; s++) {
        const size_t own = bounds.ends[s] - bounds.begins[s];
        if (own > longest || length + own > room)
            break;
        apart |= bounds.begins[s] ^ (origin + length);
        members[count] = s;
        edges[count] = length;
        count += own > 0;
        length += own;
    }
    edges[count] = length;
    *next = s;
    return (Bundle){count, length, members, edges, !apart};
}

static Positions positions_of(Batch *batch, Bounds bounds, Bundle bundle)
{
    if (bundle.adjacent)
        return (Positions){bounds.begins[bundle.members[0]], bundle.length, NULL};
    size_t *list = batch_take(batch, bundle.length, number_type(RJ_U64));
    size_t *next = list;
    for (const size_t *s = bundle.members; s < bundle.members + bundle.count; s++)
        for (size_t i = bounds.begins[*s]; i < bounds.ends[*s]; i++)
            *next++ = i;
    return (Positions){.count = bundle.length, .list = list};
}

/* Combines `totals` with the init, into the places `members` of `results`, which hold the init. */
static void finish(const Reduction *reduction, Batch *batch, const char *totals, const size_t *members,
                   size_t count, char *results)
{
    const Type *type = reduction->op->type;
    if (count <= FEW_SEGMENTS) {
        for (size_t k = 0; k < count; k++)
            accumulate(reduction->op, batch, results + members[k] * type->size, totals + k * type->size);
        return;
    }
    const Column operands[] = {{.at = reduction->init.value}, dense_column(totals, type)};
    const char *finished =
        column_dense(batch, evaluate(reduction->op->formula, batch, count, operands), type, count);
    scatter_elements(results, type->size, members, dense_column(finished, type), count, type->size);
}

/* Joins a long segment's total to `result`, which holds the init. Not inlined, so that short ones do not pay for
 * its aligned stack. */
__attribute__((noinline)) static void reduce_long(const Reduction *reduction, Worker *worker, size_t begin,
                                                  size_t end, char *result)
{
    Total total;
    fold_input(&total, reduction->op, worker, worker->team->step->segmented_reduce.fold.in, begin, end);
    accumulate(reduction->op, &worker->batch, result, total.value);
}

/* Reduces one segment or more from `next` on, and returns the first that is left. */
static inline size_t reduce_some(const Reduction *reduction, Worker *worker, Bounds bounds, size_t next,
                                 char *results)
{
    const Operator *op = reduction->op;
    Batch *batch = &worker->batch;
    const size_t first = next;
    const Bundle bundle = bundle_up(batch, bounds, &next, worker->team->batch_length);
    if (bundle.count) {
        const Column values =
            iter_read(worker->team->step->segmented_reduce.fold.in, batch, positions_of(batch, bounds, bundle));
        const char *totals =
            fold_runs(op, batch, values, (Runs){bundle.count, bundle.edges, bundle.edges + 1, false});
        finish(reduction, batch, totals, bundle.members, bundle.count, results);
    }
    if (next > first)
        return next;
    reduce_long(reduction, worker, bounds.begins[first], bounds.ends[first], results + first * op->type->size);
    return first + 1;
}

/* No more than a batch of segments, nor than a group. */
static void reduce_together(const Reduction *reduction, Worker *worker, size_t first, size_t end)
{
    const Step *step = worker->team->step;
    const Type *type = reduction->op->type;
    Batch *batch = fresh_batch(worker);
    const Bounds bounds = read_bounds(step->segmented_reduce.segments, batch, first, end);
    char *results = column_copy(batch, (Column){.at = reduction->init.value}, type, bounds.count);
    char *const mark = batch->free;
    for (size_t next = 0; next < bounds.count; batch->free = mark)
        next = reduce_some(reduction, worker, bounds, next, results);
    iter_write(step->segmented_reduce.out, batch, (Positions){first, bounds.count, NULL},
               dense_column(results, type));
}

static void reduce_segments(const Reduction *reduction, Worker *worker, size_t first, size_t end)
{
    const size_t at_once = smaller(worker->team->batch_length, SEGMENT_GROUP);
    for (; first < end; first += at_once)
        reduce_together(reduction, worker, first, smaller(first + at_once, end));
}

/* ---- Tasks ---- */

static void run_task(Worker *worker, size_t number, void *state)
{
    Reduction *reduction = state;
    const Operator *op = reduction->op;
    Team *team = worker->team;
    const Segments segments = team->step->segmented_reduce.segments;
    const SegmentCut from = cut_at(segments, fresh_batch(worker), number * TASK_WORK);
    const SegmentCut to = cut_at(segments, fresh_batch(worker), smaller((number + 1) * TASK_WORK, reduction->work));
    const bool ends = to.segment > from.segment;
    Total head;
    Total tail;
    fresh_batch(worker);
    fold_input(&head, op, worker, worker->team->step->segmented_reduce.fold.in, from.at, ends ? from.end : to.at);
    fold_input(&tail, op, worker, worker->team->step->segmented_reduce.fold.in, to.begin, ends ? to.at : to.begin);
    reduce_segments(reduction, worker, from.segment + 1, to.segment);

    Batch *batch = fresh_batch(worker);
    team_await_turn(team, number);
    if (head.held)
        total_add(&reduction->carry, op, batch, head.value);
    if (ends) {
        head = reduction->carry;
        reduction->carry = reduction->init;
        if (tail.held)
            total_add(&reduction->carry, op, batch, tail.value);
    }
    team_end_turn(team, number);
    if (ends)
        iter_write(team->step->segmented_reduce.out, batch, (Positions){from.segment, 1, NULL},
                   dense_column(head.value, op->type));
}

void cpu_run_segmented_reduce(const Step *step, Team *team)
{
    Reduction reduction;
    reduction.op = team->op;
    total_set(&reduction.init, reduction.op, read_init(&step->segmented_reduce.fold, fresh_batch(team->workers)));
    reduction.work = groups_of(step->segmented_reduce.segments,
                               &team->workers->batch)[step->segmented_reduce.segments.groups->length - 1];

    /* The work of one task cuts no segment. */
    if (reduction.work <= TASK_WORK) {
        reduce_segments(&reduction, team->workers, 0, step->length);
        return;
    }
    reduction.carry = reduction.init;
    team_run(team, divide_up(reduction.work, TASK_WORK), run_task, &reduction);
}
