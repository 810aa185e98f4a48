/* A merge sort. Each task sorts a tile, or the parts of segments within it, in its own two arrays, which stay in
 * the cache. A span is the whole input, or a segment that crosses tiles: passes merge pairs of its runs, back and
 * forth between the data and the spare, with a task for each tile of the result. */
#include "lib/cpu/sort.h"

#include "lib/cpu/merge_path.h"
#include "lib/cpu/segments.h"
#include "lib/cpu/tile_sort.h"

/* A tile gives every stream a good length, unless its bytes would then overflow the second-level cache. */
enum { LONGEST_TILE = 32000, SHORTEST_TILE = 4000, TILE_BYTES = 256000, TILES_PER_THREAD = 4 };

typedef struct {
    size_t begin, end;
} Span;

/* Where a tile begins. */
typedef struct {
    Span span; /* That crosses it, or an empty one. */
    Cut cut;   /* Of the merge that this pass makes there. */
} Boundary;

typedef struct {
    const Step *step;
    size_t tile, pass;
    Boundary *boundaries; /* One more than there are tiles. */
} Sorting;

static size_t longest_tile(const Step *step)
{
    return smaller(smaller(LONGEST_TILE, TILE_BYTES / step->sort.in->type->size), step->length);
}

static size_t array_bytes(const Step *step)
{
    return whole_blocks(longest_tile(step) * step->sort.in->type->size);
}

/* A task's own memory is two arrays for a tile, and then a batch for the tile's segments. */
void cpu_plan_merge_sort(const Step *step, TeamPlan *plan)
{
    Footprint segments = {0};
    if (step->sort.segments.bounds)
        segments_footprint(step->sort.segments, &segments);
    merge_footprint(step->sort.in->type, &plan->footprint);
    plan->batch_length = smaller(STREAMS, step->length);
    plan->threads = divide_up(step->length, SHORTEST_TILE);
    plan->own_bytes = 2 * array_bytes(step) + segments.fixed + longest_tile(step) * segments.per_item;
    plan->shared_bytes = (plan->threads + 1) * sizeof(Boundary);
}

/* ---- A task's own memory ---- */

static char *own_array(const Worker *worker, size_t which)
{
    return worker->own + which * array_bytes(worker->team->step);
}

/* ---- Spans ---- */

static size_t passes_of(const Sorting *sorting, Span span)
{
    return span.end ? levels_for((span.end - 1) / sorting->tile - span.begin / sorting->tile + 1) : 0;
}

/* Where a span lies before a pass, so that its last one ends in the data. */
static bool is_in_spare(const Sorting *sorting, Span span, size_t pass)
{
    return (passes_of(sorting, span) - pass) % 2;
}

static const Iter *reader(const Sorting *sorting, Span span)
{
    const SortStep *sort = &sorting->step->sort;
    return is_in_spare(sorting, span, sorting->pass) ? sort->spare : sort->written;
}

static const Iter *writer(const Sorting *sorting, Span span, size_t next_pass)
{
    const SortStep *sort = &sorting->step->sort;
    return is_in_spare(sorting, span, next_pass) ? sort->spare_out : sort->out;
}

static size_t edge_of(const Sorting *sorting, Span span, size_t tile)
{
    return smaller(larger(tile * sorting->tile, span.begin), span.end);
}

static Span span_across(const Step *step, Batch *batch, size_t at)
{
    if (at == 0 || at >= step->length)
        return (Span){0, 0};
    if (!step->sort.segments.bounds)
        return (Span){0, step->length};
    const size_t group = group_above(step->sort.segments, batch, at);
    if (group == step->sort.segments.groups->length)
        return (Span){0, 0};
    const Bounds bounds = read_group(step->sort.segments, batch, group * SEGMENT_GROUP);
    for (size_t s = 0; s < bounds.count; s++)
        if (bounds.begins[s] < at && at < bounds.ends[s])
            return (Span){bounds.begins[s], bounds.ends[s]};
    return (Span){0, 0};
}

static void find_span(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    Batch batch = {.free = own_array(worker, 2), .bases = worker->batch.bases};
    sorting->boundaries[number].span = span_across(sorting->step, &batch, number * sorting->tile);
}

/* ---- Sorting tiles ---- */

/* As store_tile, but only the stretches' elements. They count from `origin`, whose element is at `from`. */
static void store_stretches(Worker *worker, Runs stretches, size_t origin, Span span, const char *from)
{
    const Iter *out = worker->team->step->sort.out;
    for (size_t s = 0; s < stretches.count; s++) {
        const size_t begin = larger(origin + stretches.begins[s], span.begin);
        while (s + 1 < stretches.count && stretches.ends[s] == stretches.begins[s + 1])
            s++;
        const size_t end = smaller(origin + stretches.ends[s], span.end);
        if (begin < end)
            store_tile(worker, out, begin, end, from + (begin - origin) * out->type->size);
    }
}

static void sort_tile(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    const Step *step = sorting->step;
    const size_t first = number * sorting->tile;
    const size_t end = smaller(first + sorting->tile, step->length);
    Batch batch = {.free = own_array(worker, 2), .bases = worker->batch.bases};
    const Runs stretches = step->sort.segments.bounds ? runs_of_segments(step->sort.segments, &batch,
                                                                         (Positions){first, end - first, NULL})
                                                      : ONE_RUN(0, end - first);
    load_tile(worker, step->sort.in, first, end, own_array(worker, 0));
    const char *sorted = sort_stretches(worker, stretches, own_array(worker, 0), own_array(worker, 1), end - first);

    const Span head = sorting->boundaries[number].span;
    const Span tail = sorting->boundaries[number + 1].span;
    const size_t low = smaller(larger(head.end, first), end);
    const size_t high = tail.end ? larger(tail.begin, low) : end;
    const size_t size = step->sort.in->type->size;
    store_tile(worker, writer(sorting, head, 0), first, low, sorted);
    if (step->sort.skips_gaps)
        store_stretches(worker, stretches, first, (Span){low, high}, sorted);
    else
        store_tile(worker, step->sort.out, low, high, sorted + (low - first) * size);
    store_tile(worker, writer(sorting, tail, 0), high, end, sorted + (high - first) * size);
}

/* ---- Merging runs ---- */

static bool is_merging(const Sorting *sorting, const Boundary *boundary)
{
    return sorting->pass < passes_of(sorting, boundary->span);
}

static void cut_runs(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    Boundary *boundary = &sorting->boundaries[number];
    const Span span = boundary->span;
    boundary->cut = (Cut){.rank = 0};
    if (!is_merging(sorting, boundary))
        return;
    const size_t run = (size_t)1 << sorting->pass;
    const size_t first = number - (number - span.begin / sorting->tile) % (2 * run);
    const Merge merge = {edge_of(sorting, span, first), edge_of(sorting, span, first + run),
                         edge_of(sorting, span, first + 2 * run)};
    boundary->cut = (Cut){merge, .rank = number * sorting->tile - merge.begin};
    find_cuts(worker, (Source){.it = reader(sorting, span)}, NULL, &boundary->cut, 1);
}

static void merge_between(Worker *worker, const Sorting *sorting, Span span, Cut start, Cut end)
{
    const size_t a = end.merge.begin;
    const size_t b = end.merge.middle;
    const size_t count = end.rank - start.rank;
    char *middle = load_tile(worker, reader(sorting, span), a + start.taken, a + end.taken, own_array(worker, 0));
    load_tile(worker, reader(sorting, span), b + start.rank - start.taken, b + end.rank - end.taken, middle);
    Merger merger;
    merger_begin(&merger, worker, own_array(worker, 0), own_array(worker, 1), count);
    merger_add(&merger, 0, end.taken - start.taken, count);
    merger_finish(&merger);
    store_tile(worker, writer(sorting, span, sorting->pass + 1), a + start.rank, a + end.rank,
               own_array(worker, 1));
}

/* A tile may hold the end of one span and the beginning of another. */
static void merge_tile(Worker *worker, size_t number, void *state)
{
    const Sorting *sorting = state;
    const Boundary *start = &sorting->boundaries[number];
    const Boundary *end = start + 1;
    if (is_merging(sorting, start)) {
        const Merge merge = start->cut.merge;
        const Cut last = {merge, merge.end - merge.begin, merge.middle - merge.begin};
        merge_between(worker, sorting, start->span, start->cut,
                      merge.end > (number + 1) * sorting->tile ? end->cut : last);
    }
    if (is_merging(sorting, end) && end->span.begin >= number * sorting->tile)
        merge_between(worker, sorting, end->span, (Cut){.rank = 0}, end->cut);
}

static void merge_pass(Team *team, Sorting *sorting, size_t tiles)
{
    team_run(team, tiles, cut_runs, sorting);
    for (Boundary *boundary = sorting->boundaries + 1; boundary < sorting->boundaries + tiles; boundary++)
        if (boundary->cut.rank > sorting->tile)
            uncross(&boundary[-1].cut, &boundary->cut);
    team_run(team, tiles, merge_tile, sorting);
}

void cpu_run_merge_sort(const Step *step, Team *team)
{
    const size_t share = team->size > 1 ? divide_up(step->length, team->size * TILES_PER_THREAD) : step->length;
    Sorting sorting = {step, smaller(longest_tile(step), larger(share, SHORTEST_TILE)),
                       .boundaries = (void *)team->shared};
    const size_t tiles = divide_up(step->length, sorting.tile);
    size_t passes = 0;
    sorting.boundaries[tiles].span = (Span){0, 0};
    team_run(team, tiles, find_span, &sorting);
    for (size_t k = 0; k < tiles; k++)
        passes = larger(passes, passes_of(&sorting, sorting.boundaries[k].span));
    team_run(team, tiles, sort_tile, &sorting);
    for (; sorting.pass < passes; sorting.pass++)
        merge_pass(team, &sorting, tiles);
}
