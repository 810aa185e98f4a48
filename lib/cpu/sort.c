/* A merge sort. Each task sorts a tile in its own two arrays, which stay in the cache. Then passes merge pairs of
 * runs, to and fro between the data and the spare, with a task for each tile of the result. */
#include "lib/cpu/merge_path.h"

/* A tile gives every stream a good length, unless its bytes would then overflow the second-level cache. */
enum { LONGEST_TILE = 32000, SHORTEST_TILE = 4000, TILE_BYTES = 256000, TILES_PER_THREAD = 4 };

/* The data or the spare. */
typedef struct {
    const Iter *reader, *writer;
} Side;

typedef struct {
    size_t length, tile;
    size_t run;    /* The length of the runs that this pass merges. */
    Side from, to; /* Those of this pass. */
    Cut *cuts;     /* Where each tile ends. */
} Sorting;

static size_t longest_tile(const Step *step)
{
    return smaller(smaller(LONGEST_TILE, TILE_BYTES / step->iters[ROLE_IN]->type->size), step->length);
}

void cpu_plan_sort(const Step *step, Plan *plan)
{
    const Type *type = step->iters[ROLE_IN]->type;
    iter_footprint(step->iters[ROLE_IN], &plan->footprint);
    merge_footprint(type, &plan->footprint);
    plan->batch_length = smaller(STREAMS, step->length);
    plan->threads = divide_up(step->length, SHORTEST_TILE);
    plan->own_bytes = 2 * padded(longest_tile(step) * type->size);
    plan->shared_bytes = plan->threads * sizeof(Cut);
}

/* ---- A task's two arrays ---- */

static char *own_array(const Worker *worker, size_t which)
{
    const Step *step = worker->team->step;
    return worker->own + which * padded(longest_tile(step) * step->iters[ROLE_IN]->type->size);
}

/* Returns the end of what it has put at `to`. */
static char *load(Worker *worker, const Iter *it, size_t first, size_t end, char *to)
{
    for (; first < end; first += worker->team->batch_length) {
        const Positions at = batch_from(worker->team, first, end);
        column_store(iter_read(it, fresh_batch(worker), at), it->type, at.count, to, it->type->size);
        to += at.count * it->type->size;
    }
    return to;
}

static void store(Worker *worker, const Iter *it, size_t first, size_t end, const char *from)
{
    for (; first < end; first += worker->team->batch_length) {
        const Positions at = batch_from(worker->team, first, end);
        iter_write(it, fresh_batch(worker), at, dense_column(from, it->type));
        from += at.count * it->type->size;
    }
}

/* ---- Tasks ---- */

/* The merge of two runs that holds the element `at`, of those from 0 to below `end`. */
static Merge merge_at(size_t at, size_t run, size_t end)
{
    const size_t begin = at - at % (2 * run);
    return (Merge){begin, smaller(begin + run, end), smaller(begin + 2 * run, end)};
}

/* Merges the 2^level runs of a stretch in pairs. They are as equal as can be, so that the streams end together. */
static void add_level(Merger *merger, size_t first, size_t count, size_t level)
{
    for (size_t at = 0; at < count << level; at += 2 * count)
        merger_add(merger, first + (at >> level), first + ((at + count) >> level),
                   first + ((at + 2 * count) >> level));
}

static void sort_tile(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    const size_t first = number * sorting->tile, count = smaller(sorting->tile, sorting->length - first);
    size_t side = 0;
    load(worker, worker->team->step->iters[ROLE_IN], first, first + count, own_array(worker, side));
    for (size_t level = levels_for(count); level; level--, side ^= 1) {
        Merger merger;
        merger_begin(&merger, worker, own_array(worker, side), own_array(worker, side ^ 1), count);
        add_level(&merger, 0, count, level);
        merger_finish(&merger);
    }
    store(worker, sorting->to.writer, first, first + count, own_array(worker, side));
}

static void cut_tiles(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    const size_t first = number * STREAMS;
    const size_t count = smaller(STREAMS, divide_up(sorting->length, sorting->tile) - first);
    for (size_t k = first; k < first + count; k++) {
        const Merge merge = merge_at(k * sorting->tile, sorting->run, sorting->length);
        sorting->cuts[k] = (Cut){merge, .rank = smaller((k + 1) * sorting->tile, merge.end) - merge.begin};
    }
    find_cuts(worker, sorting->from.reader, sorting->cuts + first, count);
}

static Cut start_of_tile(const Sorting *sorting, size_t number)
{
    return sorting->cuts[number].rank <= sorting->tile ? (Cut){.rank = 0} : sorting->cuts[number - 1];
}

static void merge_tile(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    const Cut start = start_of_tile(sorting, number), end = sorting->cuts[number];
    const size_t a = end.merge.begin, b = end.merge.middle, count = end.rank - start.rank;
    char *middle = load(worker, sorting->from.reader, a + start.taken, a + end.taken, own_array(worker, 0));
    load(worker, sorting->from.reader, b + start.rank - start.taken, b + end.rank - end.taken, middle);
    Merger merger;
    merger_begin(&merger, worker, own_array(worker, 0), own_array(worker, 1), count);
    merger_add(&merger, 0, end.taken - start.taken, count);
    merger_finish(&merger);
    store(worker, sorting->to.writer, a + start.rank, a + end.rank, own_array(worker, 1));
}

/* ---- Passes ---- */

static void turn_round(Sorting *sorting)
{
    const Side from = sorting->from;
    sorting->from = sorting->to, sorting->to = from;
}

static void merge_pass(Team *team, Sorting *sorting, size_t tiles)
{
    turn_round(sorting);
    team_run(team, divide_up(tiles, STREAMS), cut_tiles, sorting);
    for (size_t k = 0; k < tiles; k++) {
        const Cut start = start_of_tile(sorting, k);
        uncross(&start, &sorting->cuts[k]);
    }
    team_run(team, tiles, merge_tile, sorting);
}

void cpu_run_sort(const Step *step, Team *team)
{
    const size_t share = team->size > 1 ? divide_up(step->length, team->size * TILES_PER_THREAD) : step->length;
    Sorting sorting = {.length = step->length,
                       .tile = smaller(longest_tile(step), larger(share, SHORTEST_TILE)),
                       .from = {step->iters[ROLE_SPARE], step->iters[ROLE_SPARE_OUT]},
                       .to = {step->iters[ROLE_IN], step->iters[ROLE_OUT]},
                       .cuts = (void *)team->shared};
    const size_t tiles = divide_up(step->length, sorting.tile);
    /* So that the last pass ends in the data. */
    if (levels_for(tiles) % 2) turn_round(&sorting);
    team_run(team, tiles, sort_tile, &sorting);
    for (sorting.run = sorting.tile; sorting.run < step->length; sorting.run *= 2)
        merge_pass(team, &sorting, tiles);
}
