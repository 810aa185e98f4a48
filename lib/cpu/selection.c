/* Selection by the method of Floyd and Rivest (1975). Two pivots from a sample bracket the wanted ranks, one read
 * of the input keeps the few elements between them, in their order, and quickselect finishes among those. If the
 * bracket misses, a second read keeps all.
 *
 * A worker takes a short segment by itself. The whole team filters each long one, and takes turns to append. */
#include <math.h>

#include "iterators/scramble.h"
#include "lib/cpu/quickselect.h"
#include "lib/cpu/segments.h"

enum {
    /* Quickselect takes less time on a shorter segment than sampling it does. */
    SHORTEST_SAMPLED = 512,
    /* A task of short segments has about this many elements. */
    TASK_ELEMENTS = 1 << 15,
};

/* How many standard deviations the pivots lie outside the wanted ranks. */
static const double DEVIATIONS = 3;

/* ---- Memory ---- */

/* Fewer than two segments for each thread can be longer. */
static size_t longest_short(const SelectionStep *selection, size_t threads)
{
    const size_t share = threads > 1 ? divide_up(selection->in->length, 2 * threads) : selection->longest;
    return selection->segments.bounds ? smaller(share, selection->longest) : 0;
}

static size_t pile_bytes(const SelectionStep *selection, size_t count)
{
    return whole_blocks(saturating_multiply(count, selection->in->type->size));
}

static Pile pile_at(const SelectionStep *selection, char *memory, size_t count)
{
    return (Pile){memory, memory + pile_bytes(selection, count), 0};
}

/* The team's memory begins with the numbers of the long segments. */
static size_t list_bytes(size_t threads)
{
    return whole_blocks(2 * threads * sizeof(size_t));
}

void cpu_plan_selection(const Step *step, TeamPlan *plan)
{
    const SelectionStep *selection = &step->selection;
    if (selection->segments.bounds)
        segments_footprint(selection->segments, &plan->footprint);
    quickselect_footprint(selection->before, &plan->footprint);
    footprint_add(&plan->footprint, selection->in->type, 3);
    plan_batches(plan, larger(selection->in->length, 1), LONG_BATCH / 2);
    plan->threads = smaller(plan->threads, plan->allowed_threads);

    const size_t own = longest_short(selection, plan->threads);
    const size_t shared = selection->longest > own ? selection->longest : 0;
    plan->own_bytes = saturating_multiply(2, pile_bytes(selection, own));
    plan->shared_bytes =
        saturating_add(list_bytes(plan->threads), saturating_multiply(2, pile_bytes(selection, shared)));
}

/* ---- One segment ---- */

typedef struct {
    _Alignas(16) char value[MAX_SELECTED_BYTES];
    bool exists;
} Pivot;

typedef struct {
    size_t begin, end;  /* Of the segment. */
    size_t rank, count; /* What is wanted of it. */
    bool uses_team;

    Pivot low, high;
    Pile kept;    /* The elements that go neither before `low` nor after `high`. */
    size_t below; /* How many go before `low`. */
} Problem;

/* Fills the pile with one element from each of so many strata. */
static void draw_sample(const SelectionStep *selection, Worker *worker, Problem *problem, size_t count)
{
    const Type *type = selection->in->type;
    const double stratum = (double)(problem->end - problem->begin) / (double)count;
    for (size_t first = 0; first < count; first += worker->team->batch_length) {
        Batch *batch = fresh_batch(worker);
        const size_t length = batch_from(worker->team, first, count).count;
        size_t *list = batch_take(batch, length, number_type(RJ_U64));
        for (size_t i = 0; i < length; i++) {
            const double place = (double)(first + i) + (double)(uint32_t)key_of(first + i) * 0x1p-32;
            list[i] = smaller(problem->begin + (size_t)(place * stratum), problem->end - 1);
        }
        column_store(iter_read(selection->in, batch, (Positions){0, length, list}), type, length,
                     problem->kept.items + first * type->size, type->size);
    }
    problem->kept.count = count;
}

/* `side` is -1 or 1. Of the sample, the number that go before a rank is binomial. */
static Pivot pivot_beside(const SelectionStep *selection, Worker *worker, const Problem *problem, size_t rank,
                          double side)
{
    const size_t size = selection->in->type->size;
    const double count = (double)problem->kept.count;
    const double share = (double)rank / (double)(problem->end - problem->begin);
    const double place = count * share + side * DEVIATIONS * (sqrt(count * share * (1 - share)) + DEVIATIONS / 3);
    Pivot pivot = {.exists = place >= 0 && place < count};
    if (pivot.exists) {
        fresh_batch(worker);
        quickselect(selection->before, worker, problem->kept, (size_t)place, (size_t)place + 1);
        memcpy(pivot.value, problem->kept.items + (size_t)place * size, size);
    }
    return pivot;
}

/* A sample of about n^(2/3) costs as much as the elements that it leaves. */
static void choose_pivots(const SelectionStep *selection, Worker *worker, Problem *problem)
{
    const size_t length = problem->end - problem->begin;
    draw_sample(selection, worker, problem, (size_t)1 << (2 * levels_for(length) / 3 - 1));
    problem->low = pivot_beside(selection, worker, problem, problem->rank, -1);
    problem->high = pivot_beside(selection, worker, problem, problem->rank + problem->count, 1);
}

/* Marks in `dropped` those that `truths` does, and returns how many that is. */
VECTOR_LOOP static size_t drop(bool *restrict dropped, const bool *restrict truths, size_t count)
{
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += (uint8_t)truths[i];
        dropped[i] |= truths[i];
    }
    return total;
}

static void filter_batch(Worker *worker, size_t number, void *state)
{
    Problem *problem = state;
    Team *team = worker->team;
    const SelectionStep *selection = &team->step->selection;
    const Type *type = selection->in->type;
    Batch *batch = fresh_batch(worker);
    const Positions at = batch_from(team, problem->begin + number * team->batch_length, problem->end);
    const Column items = iter_read(selection->in, batch, at);

    /* Compare with the pivots. */
    bool *dropped = memset(batch_take(batch, at.count, number_type(RJ_BOOL)), 0, at.count);
    const Column low = {.at = problem->low.value};
    const Column high = {.at = problem->high.value};
    size_t below = 0;
    if (problem->low.exists)
        below = drop(dropped, compare_columns(selection->before, batch, items, low, at.count), at.count);
    if (problem->high.exists)
        drop(dropped, compare_columns(selection->before, batch, high, items, at.count), at.count);
    size_t *list = batch_take(batch, at.count, number_type(RJ_U64));
    const size_t count = list_where(dropped, false, at.count, 0, list);

    /* Append those that are kept. */
    if (problem->uses_team)
        team_await_turn(team, number);
    char *place = problem->kept.items + problem->kept.count * type->size;
    problem->kept.count += count;
    problem->below += below;
    if (problem->uses_team)
        team_end_turn(team, number);
    if (count)
        gather_elements(place, column_dense(batch, items, type, at.count), type->size, list, count, type->size);
}

/* Returns whether what it has kept holds the wanted ranks. */
static bool filter(Worker *worker, Problem *problem)
{
    const size_t batches = divide_up(problem->end - problem->begin, worker->team->batch_length);
    problem->kept.count = 0;
    problem->below = 0;
    if (problem->uses_team)
        team_run(worker->team, batches, filter_batch, problem);
    for (size_t number = 0; !problem->uses_team && number < batches; number++)
        filter_batch(worker, number, problem);
    return problem->below <= problem->rank &&
           problem->rank + problem->count <= problem->below + problem->kept.count;
}

static void solve(Worker *worker, size_t segment, Problem *problem)
{
    const SelectionStep *selection = &worker->team->step->selection;
    const Type *type = selection->in->type;
    if (!problem->count)
        return;

    /* Keep the candidates. */
    if (problem->end - problem->begin >= SHORTEST_SAMPLED)
        choose_pivots(selection, worker, problem);
    while (!filter(worker, problem)) {
        problem->low.exists = false;
        problem->high.exists = false;
    }

    /* Sort the wanted places among them, and write those. */
    const size_t begin = problem->rank - problem->below;
    fresh_batch(worker);
    quickselect(selection->before, worker, problem->kept, begin, begin + problem->count);
    for (size_t first = 0; first < problem->count; first += worker->team->batch_length) {
        const Positions at = {segment * selection->k + first, batch_from(worker->team, first, problem->count).count,
                              NULL};
        const char *items = problem->kept.items + (begin + first) * type->size;
        iter_write(selection->out, fresh_batch(worker), at, dense_column(items, type));
    }
}

/* ---- All segments ---- */

static Problem problem_of(Worker *worker, size_t segment)
{
    const SelectionStep *selection = &worker->team->step->selection;
    Batch *batch = fresh_batch(worker);
    Problem problem = {.end = worker->team->step->length, .count = selection->out->length};
    if (selection->segments.bounds) {
        const Bounds bounds = read_bounds(selection->segments, batch, segment, segment + 1);
        problem.begin = bounds.begins[0];
        problem.end = bounds.ends[0];
        problem.count = smaller(selection->k, problem.end - problem.begin);
    }
    if (selection->ranks)
        memcpy(&problem.rank, iter_read(selection->ranks, batch, (Positions){segment, 1, NULL}).at,
               sizeof problem.rank);
    return problem;
}

typedef struct {
    size_t task_segments;
    size_t *long_segments;
    atomic_size_t long_count;
} Division;

/* It solves the short ones, and lists the long ones. */
static void take_segments(Worker *worker, size_t number, void *state)
{
    Division *division = state;
    const Step *step = worker->team->step;
    const size_t longest = longest_short(&step->selection, worker->team->size);
    const size_t end = smaller((number + 1) * division->task_segments, step->length);
    for (size_t segment = number * division->task_segments; segment < end; segment++) {
        Problem problem = problem_of(worker, segment);
        problem.kept = pile_at(&step->selection, worker->own, longest);
        if (problem.end - problem.begin <= longest)
            solve(worker, segment, &problem);
        else
            division->long_segments[atomic_fetch_add(&division->long_count, 1)] = segment;
    }
}

static void solve_together(Team *team, size_t segment)
{
    Problem problem = problem_of(team->workers, segment);
    problem.uses_team = true;
    problem.kept =
        pile_at(&team->step->selection, team->shared + list_bytes(team->size), problem.end - problem.begin);
    solve(team->workers, segment, &problem);
}

void cpu_run_selection(const Step *step, Team *team)
{
    if (!step->selection.segments.bounds) {
        solve_together(team, 0);
        return;
    }
    const size_t mean = step->selection.in->length / step->length + 1;
    Division division = {divide_up(TASK_ELEMENTS, mean), (void *)team->shared, 0};
    team_run(team, divide_up(step->length, division.task_segments), take_segments, &division);
    for (size_t k = 0; k < division.long_count; k++)
        solve_together(team, division.long_segments[k]);
}
