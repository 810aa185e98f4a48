/* A stable sample sort. Tasks partition the tiles of the input into the spare, all by the same splitters. Other
 * tasks each collect one bucket from all the tiles, and sort it in their own memory: by further partitions, and by
 * merging once the buckets are tiny.
 *
 * It is for tests that follow pointers or indices. A merge sort misses the cache on what an element refers to in
 * every pass, and this does once in each partition. */
#include "lib/cpu/sort.h"

#include <string.h>

#include "lib/cpu/merge_path.h"
#include "lib/cpu/splitters.h"
#include "lib/cpu/tile_sort.h"

enum {
    /* The first partition aims at buckets of this length. What their elements refer to then stays in the cache. */
    OUTER_BUCKET = 4096,
    /* Enough buckets to keep the threads busy, and few enough that the splitters stay in the cache. */
    LEAST_OUTER_LEVELS = 6,
    MOST_OUTER_LEVELS = 11,
    LEAST_TILES = 64,
    /* Later partitions aim at leaves of this length, below which sorting the sample costs more than merging. */
    LEAF = 16,
    LONGEST_LEAF = 256,
    MOST_INNER_LEVELS = 9,
    MOST_INNER_BUCKETS = 1 << MOST_INNER_LEVELS,
    /* Leaves are merged side by side until they have this many elements, whose pages fit in the TLB. */
    LEAF_GROUP = 1024,
    /* With so many samples for each bucket, one in ten million exceeds this multiple of the mean. */
    OVERSAMPLING = 8,
    HEADROOM = 4,
    /* Input counts as presorted if at most one in so many neighbours of a sample go against its trend. */
    PRESORTED = 32,
};

/* It depends on the step alone. */
typedef struct {
    size_t levels;   /* Of the first partition. */
    size_t capacity; /* Of each of a worker's two arrays. */
    size_t tile, tiles;
} Shape;

typedef struct {
    const SortStep *sort;
    size_t length;
    Shape shape;
    Splitters splitters;
    size_t *begins;   /* Of each bucket in the output, and the end of the last. */
    uint32_t *bounds; /* A row for each tile: of its buckets, within it. */
} Sorting;

typedef struct {
    Worker *worker;
    char *arrays[2];
    char *splitters;
    Bucket *buckets;
} OwnMemory;

/* ---- Memory ---- */

/* No size falls as the length grows, so what is planned for a truncated input's capacity serves any length. */
static Shape shape_of(const Step *step)
{
    const size_t length = step->length;
    const size_t wanted = levels_for(divide_up(length, OUTER_BUCKET));
    const size_t levels = smaller(larger(wanted, LEAST_OUTER_LEVELS), MOST_OUTER_LEVELS);
    const size_t longest_mean = larger(smaller(divide_up(length, 1 << LEAST_OUTER_LEVELS), OUTER_BUCKET),
                                       divide_up(length, 1 << MOST_OUTER_LEVELS));
    const size_t capacity = larger(HEADROOM * longest_mean, (size_t)OVERSAMPLING << levels);
    const size_t tile = smaller(capacity, divide_up(length, LEAST_TILES));
    return (Shape){levels, capacity, tile, divide_up(length, tile)};
}

static size_t array_bytes(const Step *step, size_t count)
{
    return whole_blocks(count * step->sort.in->type->size);
}

static size_t row_length(Shape shape)
{
    return ((size_t)1 << shape.levels) + 1;
}

void cpu_plan_sample_sort(const Step *step, TeamPlan *plan)
{
    const Shape shape = shape_of(step);
    const size_t own_bytes = 2 * array_bytes(step, shape.capacity) + array_bytes(step, MOST_INNER_BUCKETS) +
                             shape.capacity * sizeof(Bucket);
    const size_t bytes_for_bucket = sizeof(size_t) + shape.tiles * sizeof(uint32_t) + sizeof(bool);
    const size_t shared_bytes = array_bytes(step, row_length(shape)) + row_length(shape) * bytes_for_bucket;

    /* The merge sort may have to take over. */
    cpu_plan_merge_sort(step, plan);
    plan->batch_length = CLASSIFIED;
    plan->own_bytes = larger(plan->own_bytes, own_bytes);
    plan->shared_bytes = larger(plan->shared_bytes, shared_bytes);
}

static Sorting sorting_of(const Step *step, const Team *team)
{
    const Shape shape = shape_of(step);
    size_t *begins = (void *)(team->shared + array_bytes(step, row_length(shape)));
    uint32_t *bounds = (void *)(begins + row_length(shape));
    bool *all_equal = (void *)(bounds + shape.tiles * row_length(shape));
    const Splitters splitters = {shape.levels, team->shared, .all_equal = all_equal};
    return (Sorting){&step->sort, step->length, shape, splitters, begins, bounds};
}

static OwnMemory own_memory(Worker *worker, const Sorting *sorting)
{
    const Step *step = worker->team->step;
    char *second = worker->own + array_bytes(step, sorting->shape.capacity);
    char *splitters = second + array_bytes(step, sorting->shape.capacity);
    Bucket *buckets = (void *)(splitters + array_bytes(step, MOST_INNER_BUCKETS));
    return (OwnMemory){worker, {worker->own, second}, splitters, buckets};
}

/* ---- Within a worker's own memory ---- */

/* Elements that are in their final range, though not yet in order. */
typedef struct {
    char *at, *spare;
    size_t count;
    size_t place; /* In the output. */
} Part;

static Part part_of(const OwnMemory *own, Part whole, size_t begin, size_t end)
{
    const size_t size = own->worker->team->step->sort.in->type->size;
    return (Part){whole.at + begin * size, whole.spare + begin * size, end - begin, whole.place + begin};
}

static void merge_and_store(const OwnMemory *own, Part part, Runs stretches)
{
    const char *sorted = sort_stretches(own->worker, stretches, part.at, part.spare, part.count);
    store_tile(own->worker, own->worker->team->step->sort.out, part.place, part.place + part.count, sorted);
}

/* Sorts the short buckets from `first` on side by side, which fills the batches. Returns the first that it has
 * left. */
static size_t sort_leaves(const OwnMemory *own, Part whole, const Splitters *splitters, const uint32_t *bounds,
                          size_t first)
{
    size_t begins[STREAMS];
    size_t ends[STREAMS];
    size_t count = 0;
    size_t bucket = first;
    for (; bucket < bucket_count(splitters) && count < STREAMS && bounds[bucket] - bounds[first] < LEAF_GROUP;
         bucket++) {
        const size_t length = splitters->all_equal[bucket] ? 0 : bounds[bucket + 1] - bounds[bucket];
        if (length > LONGEST_LEAF)
            break;
        begins[count] = bounds[bucket] - bounds[first];
        ends[count] = begins[count] + length;
        count += length > 1;
    }
    merge_and_store(own, part_of(own, whole, bounds[first], bounds[bucket]), (Runs){count, begins, .ends = ends});
    return bucket;
}

static void sort_part(const OwnMemory *own, Part part)
{
    const size_t size = own->worker->team->step->sort.in->type->size;
    if (part.count <= LONGEST_LEAF) {
        merge_and_store(own, part, ONE_RUN(0, part.count));
        return;
    }

    /* The partitions that it needs share the levels evenly. Uneven buckets cost little here, so every sample is a
     * splitter. */
    bool all_equal[MOST_INNER_BUCKETS];
    uint32_t bounds[MOST_INNER_BUCKETS + 1];
    const size_t wanted = levels_for(part.count / LEAF);
    Splitters splitters = {divide_up(wanted, divide_up(wanted, MOST_INNER_LEVELS)), own->splitters,
                           .all_equal = all_equal};
    const size_t samples = bucket_count(&splitters);
    for (size_t k = 0; k < samples; k++)
        memcpy(part.spare + k * size, part.at + sample_place(k, samples, part.count) * size, size);
    choose_splitters(own->worker, &splitters, part.spare, part.spare + samples * size, 1);
    partition(own->worker, &splitters, part.at, part.spare, part.count, own->buckets, bounds);

    /* A bucket that keeps most of the elements is merged, so even an inconsistent test makes progress. */
    const Part whole = {part.spare, part.at, part.count, part.place};
    for (size_t bucket = 0; bucket < bucket_count(&splitters);) {
        const Part next = part_of(own, whole, bounds[bucket], bounds[bucket + 1]);
        if (next.count <= LONGEST_LEAF || all_equal[bucket]) {
            bucket = sort_leaves(own, whole, &splitters, bounds, bucket);
            continue;
        }
        if (next.count > whole.count / 2)
            merge_and_store(own, next, ONE_RUN(0, next.count));
        else
            sort_part(own, next);
        bucket++;
    }
}

/* ---- The first partition ---- */

/* False if the input seems to be sorted already, in either direction. */
static bool draw_splitters(Worker *worker, Sorting *sorting)
{
    const Iter *in = sorting->sort->in;
    const OwnMemory own = own_memory(worker, sorting);
    const size_t samples = OVERSAMPLING * bucket_count(&sorting->splitters);
    for (size_t first = 0; first < samples; first += STREAMS) {
        size_t places[STREAMS];
        for (size_t k = 0; k < STREAMS; k++)
            places[k] = sample_place(first + k, samples, sorting->length);
        const Column drawn = iter_read(in, fresh_batch(worker), (Positions){0, STREAMS, places});
        column_store(drawn, in->type, STREAMS, own.arrays[0] + first * in->type->size, in->type->size);
    }

    const size_t descents = count_descents(worker, own.arrays[0], samples);
    if (smaller(descents, samples - descents) <= samples / PRESORTED)
        return false;
    choose_splitters(worker, &sorting->splitters, own.arrays[0], own.arrays[1], OVERSAMPLING);
    return true;
}

static uint32_t *bounds_of(const Sorting *sorting, size_t tile)
{
    return sorting->bounds + tile * row_length(sorting->shape);
}

static void partition_tile(Worker *worker, size_t tile, void *state)
{
    const Sorting *sorting = state;
    const OwnMemory own = own_memory(worker, sorting);
    const size_t first = tile * sorting->shape.tile;
    const size_t end = smaller(first + sorting->shape.tile, sorting->length);
    load_tile(worker, sorting->sort->in, first, end, own.arrays[0]);
    partition(worker, &sorting->splitters, own.arrays[0], own.arrays[1], end - first, own.buckets,
              bounds_of(sorting, tile));
    store_tile(worker, sorting->sort->spare_out, first, end, own.arrays[1]);
}

/* False if one that needs sorting is too long for a worker's memory. */
static bool place_buckets(const Sorting *sorting)
{
    const size_t buckets = bucket_count(&sorting->splitters);
    size_t *begins = memset(sorting->begins, 0, (buckets + 1) * sizeof *begins);
    for (size_t tile = 0; tile < sorting->shape.tiles; tile++)
        for (size_t bucket = 0; bucket <= buckets; bucket++)
            begins[bucket] += bounds_of(sorting, tile)[bucket];

    for (size_t bucket = 0; bucket < buckets; bucket++)
        if (!sorting->splitters.all_equal[bucket] && begins[bucket + 1] - begins[bucket] > sorting->shape.capacity)
            return false;
    return true;
}

static void sort_bucket(Worker *worker, size_t bucket, void *state)
{
    const Sorting *sorting = state;
    const OwnMemory own = own_memory(worker, sorting);
    const bool all_equal = sorting->splitters.all_equal[bucket];
    Part part = {own.arrays[0], own.arrays[1], 0, sorting->begins[bucket]};
    for (size_t tile = 0; tile < sorting->shape.tiles; tile++) {
        const size_t first = tile * sorting->shape.tile + bounds_of(sorting, tile)[bucket];
        const size_t end = tile * sorting->shape.tile + bounds_of(sorting, tile)[bucket + 1];
        load_tile(worker, sorting->sort->spare, first, end, part.at + part.count * sorting->sort->in->type->size);

        /* Equal elements go straight on, since there may be any number of them. */
        if (all_equal) {
            store_tile(worker, sorting->sort->out, part.place, part.place + (end - first), part.at);
            part.place += end - first;
        } else {
            part.count += end - first;
        }
    }
    if (part.count)
        sort_part(&own, part);
}

/* Until the last phase only the spare is written, so the merge sort can start afresh. */
static bool try_sample_sort(const Step *step, Team *team)
{
    Sorting sorting = sorting_of(step, team);
    if (!draw_splitters(team->workers, &sorting))
        return false;
    team_run(team, sorting.shape.tiles, partition_tile, &sorting);
    if (!place_buckets(&sorting))
        return false;
    team_run(team, bucket_count(&sorting.splitters), sort_bucket, &sorting);
    return true;
}

void cpu_run_sample_sort(const Step *step, Team *team)
{
    if (!try_sample_sort(step, team))
        cpu_run_merge_sort(step, team);
}
