/* Merges and set operations. A task cuts its tile into streams, which advance in lock step and list where each
 * element of the result comes from. It then takes its turn to learn where they go, and moves them.
 *
 * A set operation cuts along the balanced path, which parts no element from its match. */
#include <string.h>

#include "lib/cpu/merge_numbers.h"
#include "lib/cpu/merge_path.h"

/* A stream costs a few searches, which a long one repays. Odd lengths keep the lists apart in the cache. */
enum { SHORTEST_STREAM = 15, LONGEST_STREAM = 255 };

typedef struct {
    Worker *worker;
    const Step *step;
    const Iter *inputs[2];
    size_t count;
    /* For each stream: its next element in each input, the sum of these at which it ends, and the end of
     * its list. */
    size_t next[2][STREAMS], end[STREAMS], *listed[STREAMS];
} Walk;

/* Up to this length, comparing every pair at once takes less time than searching for cuts. */
enum { LONGEST_SHORT_MERGE = 24 };

/* A short input has a stream for each element, since a search takes fewer rounds than a walk does. */
static size_t stream_length(const Step *step)
{
    if (step->length <= STREAMS)
        return 1;
    return smaller(larger(divide_up(step->length, STREAMS), SHORTEST_STREAM), LONGEST_STREAM) | 1;
}

static size_t streams_in(const Step *step, size_t batch_length)
{
    return smaller(smaller(STREAMS, batch_length), divide_up(step->length, stream_length(step)));
}

void cpu_plan_merge(const Step *step, TeamPlan *plan)
{
    iter_footprint(step->merge.keys.second, &plan->footprint);
    formula_footprint(step->merge.before, &plan->footprint);
    footprint_add(&plan->footprint, number_type(RJ_U64), 2);
    if (step->length <= LONGEST_SHORT_MERGE)
        footprint_add(&plan->footprint, step->merge.keys.first->type, 4);
    plan_batches(plan, step->length, SHORT_BATCH);
    if (step->length <= LONGEST_SHORT_MERGE)
        plan->batch_length = larger(step->length, step->merge.keys.first->length * step->merge.keys.second->length);
    plan->own_bytes = streams_in(step, plan->batch_length) * stream_length(step) * sizeof(size_t);
}

/* Past the end of the input, which must not be empty, it gives the last element. `clamped` is for its own use. */
static Column read_near(const Walk *walk, size_t side, const size_t *places, size_t *clamped)
{
    const Iter *it = walk->inputs[side];
    for (size_t k = 0, last = it->length - 1; k < walk->count; k++)
        clamped[k] = smaller(places[k], last);
    return iter_read(it, &walk->worker->batch, (Positions){0, walk->count, clamped});
}

/* ---- Cuts ---- */

/* For each stream, the lower or the upper bound in one input of its next element in the second. */
static void find_bounds(const Walk *walk, size_t side, bool upper, size_t *bounds)
{
    size_t clamped[STREAMS];
    size_t probes[STREAMS];
    Batch *batch = fresh_batch(walk->worker);
    Column columns[2];
    columns[!upper] = read_near(walk, 1, walk->next[1], clamped);
    memset(bounds, 0, walk->count * sizeof *bounds);
    char *const mark = batch->free;
    for (size_t step = ((size_t)1 << levels_for(walk->inputs[side]->length + 1)) / 2; step; step /= 2) {
        for (size_t k = 0; k < walk->count; k++)
            probes[k] = bounds[k] + step - 1;
        columns[upper] = read_near(walk, side, probes, probes);
        const bool *truths = overtakes(walk->worker, walk->count, columns);
        for (size_t k = 0; k < walk->count; k++)
            bounds[k] = truths[k] != upper ? probes[k] + 1 : bounds[k];
        batch->free = mark;
    }
}

/* Of a run of equivalent elements, the merge path takes the first input's before any of the second's. This takes as
 * many in pairs instead, and one more if that completes a pair. */
static void balance(Walk *walk)
{
    size_t first_run[STREAMS];
    size_t second_run[STREAMS];
    size_t second_end[STREAMS];
    find_bounds(walk, 0, false, first_run);
    find_bounds(walk, 1, false, second_run);
    find_bounds(walk, 1, true, second_end);
    for (size_t k = 0; k < walk->count; k++) {
        size_t *a = &walk->next[0][k];
        size_t *b = &walk->next[1][k];
        const size_t from_first = *a - smaller(*a, first_run[k]);
        const size_t from_second = *b - smaller(*b, second_run[k]);
        if (from_second >= from_first || second_end[k] <= *b)
            continue;
        const size_t taken = from_first + from_second;
        const size_t pairs = smaller(from_second + second_end[k] - *b, (taken + 1) / 2);
        *a -= from_first - larger(taken - pairs, pairs);
        *b += pairs - from_second;
    }
}

static bool has_both(const Walk *walk)
{
    return walk->inputs[0]->length && walk->inputs[1]->length;
}

static void cut_into_streams(Walk *walk, size_t first)
{
    const size_t length = stream_length(walk->step);
    Cut cuts[STREAMS];
    for (size_t k = 0; k < walk->count; k++)
        cuts[k] = (Cut){{0, walk->inputs[0]->length, walk->step->length}, .rank = first + k * length};
    find_cuts(walk->worker, (Source){.it = walk->inputs[0]}, walk->inputs[1], cuts, walk->count);
    for (size_t k = 0; k < walk->count; k++) {
        walk->next[0][k] = cuts[k].taken;
        walk->next[1][k] = cuts[k].rank - cuts[k].taken;
        walk->end[k] = smaller(cuts[k].rank + length, walk->step->length);
        walk->listed[k] = (size_t *)(void *)walk->worker->own + k * length;
    }
    if (walk->step->merge.count_out && has_both(walk))
        balance(walk);
}

/* ---- Streams ---- */

/* Takes the next element of each stream, or its next two if they match. False if all have ended. */
static bool advance(Walk *walk, const bool *first_leads, const bool *second_leads)
{
    const SetRule keeps = walk->step->merge.count_out ? walk->step->merge.keeps : (SetRule){true, true, true};
    const bool kept[] = {false, keeps.first, keeps.second, keeps.matched};
    const size_t a_end = walk->inputs[0]->length;
    const size_t b_end = walk->inputs[1]->length;
    bool any = false;
    for (size_t k = 0, count = walk->count; k < count; k++) {
        const size_t a = walk->next[0][k];
        const size_t b = walk->next[1][k];
        if (a + b >= walk->end[k])
            continue;
        const bool takes_a = (a < a_end) & ((b == b_end) | !second_leads[k]);
        const bool takes_b = !takes_a | (first_leads && (b < b_end) & !first_leads[k]);
        *walk->listed[k] = takes_a * a + !takes_a * (b | IN_SECOND);
        walk->listed[k] += kept[takes_a + 2 * takes_b];
        walk->next[0][k] = a + takes_a;
        walk->next[1][k] = b + takes_b;
        any = true;
    }
    return any;
}

static bool step_streams(Walk *walk)
{
    static const bool unasked[STREAMS];
    if (!has_both(walk))
        return advance(walk, NULL, unasked);
    size_t clamped[STREAMS];
    fresh_batch(walk->worker);
    const Column a = read_near(walk, 0, walk->next[0], clamped);
    const Column b = read_near(walk, 1, walk->next[1], clamped);
    const bool *first_leads =
        walk->step->merge.count_out ? overtakes(walk->worker, walk->count, (Column[]){a, b}) : NULL;
    return advance(walk, first_leads, overtakes(walk->worker, walk->count, (Column[]){b, a}));
}

/* Closes the gaps between the streams' lists, and returns their length. */
static size_t join_lists(const Walk *walk, size_t *sources)
{
    size_t count = 0;
    for (size_t k = 0; k < walk->count; k++) {
        const size_t *list = sources + k * stream_length(walk->step);
        const size_t length = (size_t)(walk->listed[k] - list);
        memmove(sources + count, list, length * sizeof *list);
        count += length;
    }
    return count;
}

/* ---- Moving ---- */

static void move_batch(Batch *batch, const Iter *const *inputs, const Iter *out, const size_t *sources,
                       Positions at)
{
    /* The first input's moves are listed from the front, and the second's from the back. */
    size_t *from = batch_take(batch, 2 * at.count, number_type(RJ_U64));
    size_t *to = from + at.count;
    size_t firsts = 0;
    for (size_t i = 0; i < at.count; i++) {
        const bool second = sources[i] & IN_SECOND;
        const size_t k = firsts + second * (at.count - 1 - i);
        from[k] = sources[i] & ~IN_SECOND;
        to[k] = at.first + i;
        firsts += !second;
    }
    for (size_t side = 0; side < 2; side++) {
        const size_t first = side ? firsts : 0;
        const size_t count = side ? at.count - firsts : firsts;
        char *const mark = batch->free;
        if (count)
            iter_write(out, batch, (Positions){0, count, to + first},
                       iter_read(inputs[side], batch, (Positions){0, count, from + first}));
        batch->free = mark;
    }
}

static void move(Worker *worker, const Iter *const *inputs, const Iter *out, const size_t *sources, size_t first,
                 size_t count)
{
    const size_t end = first + fitting(out, first, count).count;
    for (size_t at = first; at < end; at += worker->team->batch_length)
        move_batch(fresh_batch(worker), inputs, out, sources + (at - first), batch_from(worker->team, at, end));
}

static void move_all(Worker *worker, const size_t *sources, size_t first, size_t count)
{
    const MergeStep *merge = &worker->team->step->merge;
    move(worker, (const Iter *[]){merge->keys.first, merge->keys.second}, merge->keys.out, sources, first, count);
    if (merge->values.out)
        move(worker, (const Iter *[]){merge->values.first, merge->values.second}, merge->values.out, sources, first,
             count);
}

/* ---- Short inputs ---- */

/* Element `a * second->length + b` of the two columns is the pair of those two elements. */
static void pair_up(const MergeSides *keys, Batch *batch, Column pairs[2])
{
    const Type *type = keys->first->type;
    const size_t rows = keys->first->length;
    const size_t width = keys->second->length;
    const char *first = column_dense(batch, iter_read(keys->first, batch, (Positions){.count = rows}), type, rows);
    const char *second =
        column_dense(batch, iter_read(keys->second, batch, (Positions){.count = width}), type, width);
    char *firsts = batch_take(batch, rows * width, type);
    char *seconds = batch_take(batch, rows * width, type);
    for (size_t a = 0; a < rows; a++) {
        WITH_SIZE(
            type->size, for (size_t b = 0; b < width; b++) {
                memcpy(firsts + (a * width + b) * bytes, first + a * bytes, bytes);
                memcpy(seconds + (a * width + b) * bytes, second + b * bytes, bytes);
            })
    }
    pairs[0] = dense_column(firsts, type);
    pairs[1] = dense_column(seconds, type);
}

/* One walk looks its answers up. Returns how many it keeps. */
static size_t merge_short(Worker *worker)
{
    const MergeStep *merge = &worker->team->step->merge;
    const size_t a_end = merge->keys.first->length;
    const size_t b_end = merge->keys.second->length;
    const bool *first_leads = NULL;
    const bool *second_leads = NULL;
    if (a_end && b_end) {
        Column pairs[2];
        pair_up(&merge->keys, fresh_batch(worker), pairs);
        second_leads = overtakes(worker, a_end * b_end, (Column[]){pairs[1], pairs[0]});
        first_leads = merge->count_out ? overtakes(worker, a_end * b_end, pairs) : NULL;
    }

    const SetRule keeps = merge->count_out ? merge->keeps : (SetRule){true, true, true};
    const bool kept[] = {false, keeps.first, keeps.second, keeps.matched};
    size_t sources[LONGEST_SHORT_MERGE];
    size_t count = 0;
    for (size_t a = 0, b = 0; a < a_end || b < b_end;) {
        const bool has_pair = a < a_end && b < b_end;
        const bool takes_a = has_pair ? !second_leads[a * b_end + b] : a < a_end;
        const bool takes_b = !takes_a || (has_pair && first_leads && !first_leads[a * b_end + b]);
        sources[count] = takes_a ? a : b | IN_SECOND;
        count += kept[takes_a + 2 * takes_b];
        a += takes_a;
        b += takes_b;
    }
    move_all(worker, sources, 0, count);
    return count;
}

/* ---- Tasks ---- */

static size_t tile_length(const Team *team)
{
    return larger(streams_in(team->step, team->batch_length) * stream_length(team->step), 1);
}

/* `state` counts what the earlier tiles have kept. */
static void merge_tile(Worker *worker, size_t number, void *state)
{
    Team *team = worker->team;
    const MergeStep *merge = &team->step->merge;
    const size_t start = number * tile_length(team);
    const size_t length = smaller(tile_length(team), team->step->length - start);
    Walk walk;
    walk.worker = worker;
    walk.step = team->step;
    walk.inputs[0] = merge->keys.first;
    walk.inputs[1] = merge->keys.second;
    walk.count = divide_up(length, stream_length(team->step));
    cut_into_streams(&walk, start);
    while (step_streams(&walk))
        continue;
    size_t *sources = (void *)worker->own;
    size_t *kept = state;
    const size_t count = join_lists(&walk, sources);

    team_await_turn(team, number);
    const size_t first = *kept;
    *kept += count;
    team_end_turn(team, number);

    move_all(worker, sources, first, count);
}

/* The keys are written as they are compared, so only values need a list. */
static void merge_tile_of_numbers(Worker *worker, size_t number, void *state)
{
    (void)state;
    const MergeStep *merge = &worker->team->step->merge;
    const size_t start = number * tile_length(worker->team);
    const size_t length = smaller(tile_length(worker->team), worker->team->step->length - start);
    size_t *sources = merge->values.out ? (void *)worker->own : NULL;
    merge_numbers(merge, worker->batch.bases, start, length, sources);
    if (sources)
        move(worker, (const Iter *[]){merge->values.first, merge->values.second}, merge->values.out, sources, start,
             length);
}

void cpu_run_merge(const Step *step, Team *team)
{
    size_t kept = 0;
    if (step->length <= LONGEST_SHORT_MERGE)
        kept = merge_short(team->workers);
    else
        team_run(team, divide_up(step->length, tile_length(team)),
                 merges_numbers(&step->merge) ? merge_tile_of_numbers : merge_tile, &kept);
    if (!step->merge.count_out)
        return;
    Batch *batch = fresh_batch(team->workers);
    iter_write(step->merge.count_out, batch, (Positions){.count = 1}, dense_column(&kept, number_type(RJ_U64)));
    check_room(batch, step->merge.keys.out, kept);
    check_room(batch, step->merge.values.out, kept);
}
