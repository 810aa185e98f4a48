#include "benchmarks/gpu/radix_sort.h"
#include "benchmarks/row.h"

Run cub_merge, pooled_merge, cub_merge_by_key, pooled_intersection, pooled_union, thrust_lower_bound;
Run cub_lower_bound, cub_lower_bound_of_sorted;

/* From a range of twice their number, so that some repeat and some match another array's. */
static int32_t *random_keys(Work *work, bool sorted)
{
    int32_t *keys = input_array(work, work->n * sizeof *keys);
    platform_random(keys, work->n, AS_I32, 0, 2 * work->n);
    if (sorted)
        sort_for_setup(keys, work->n);
    return keys;
}

static rj_iter both(const Work *work, void *array)
{
    return rj_array((int32_t *)array, 2 * work->n);
}

/* The first input is `keys`, and the second follows it. */
static void make_merge(Work *work)
{
    work->keys = input_array(work, 2 * work->n * sizeof(int32_t));
    platform_random(work->keys, 2 * work->n, AS_I32, 0, 2 * work->n);
    sort_for_setup(work->keys, work->n);
    sort_for_setup((int32_t *)work->keys + work->n, work->n);
    work->keys_out = output_array(work, 2 * work->n * sizeof(int32_t));
}

static void make_merge_by_key(Work *work)
{
    make_merge(work);
    work->in = input_array(work, 2 * work->n * sizeof(int32_t));
    platform_random(work->in, 2 * work->n, AS_I32, 0, 0);
    work->out = output_array(work, 2 * work->n * sizeof(int32_t));
}

static rj_iter half(const Work *work, void *array, size_t which)
{
    return rj_array((int32_t *)array + which * work->n, work->n);
}

static rj_status merge(Work *work)
{
    return rj_merge(work->rj, half(work, work->keys, 0), half(work, work->keys, 1), both(work, work->keys_out),
                    rj_less);
}

static rj_status merge_by_key(Work *work)
{
    return rj_merge_by_key(work->rj, half(work, work->keys, 0), half(work, work->keys, 1), half(work, work->in, 0),
                           half(work, work->in, 1), both(work, work->keys_out), both(work, work->out), rj_less);
}

static rj_status set_operation(Work *work, __typeof__(rj_set_union) *operation)
{
    size_t count = 0;
    const rj_status status = operation(work->rj, half(work, work->keys, 0), half(work, work->keys, 1),
                                       both(work, work->keys_out), rj_less, &count);
    work->answer = count;
    work->traffic = (2 * work->n + count) * sizeof(int32_t);
    return status;
}

static rj_status set_intersection(Work *work)
{
    return set_operation(work, rj_set_intersection);
}

static rj_status set_union(Work *work)
{
    return set_operation(work, rj_set_union);
}

/* The parameter says whether the needles are sorted too. */
static void make_search(Work *work)
{
    work->keys = random_keys(work, true);
    work->in = random_keys(work, work->parameter);
    work->out = output_array(work, work->n * sizeof(int32_t));
}

static rj_status lower_bound(Work *work)
{
    return rj_lower_bound(work->rj, ITEMS(int32_t, keys), ITEMS(int32_t, in), ITEMS(int32_t, out), rj_less);
}

// clang-format off
static const Row rows[] = {
    {"merge, twice 2^26 int32", 1 << 26, 0, make_merge, merge,
     {PEER("CUB", cub_merge, 1.0), PEER("Thrust, pooled", pooled_merge, 1.0), COPY(0)}, 0.01, HEADLINE},
    {"merge_by_key, twice 2^26 int32 pairs", 1 << 26, 0, make_merge_by_key, merge_by_key,
     {PEER("CUB", cub_merge_by_key, 0.95), COPY(0)}, 0.01},
    {"set_intersection, twice 2^26 int32", 1 << 26, 0, make_merge, set_intersection,
     {PEER("Thrust, pooled", pooled_intersection, 1.0)}, 0.01},
    {"set_union, twice 2^26 int32", 1 << 26, 0, make_merge, set_union, {PEER("Thrust, pooled", pooled_union, 0.95)}, 0.01},
    {"lower_bound, 2^26 random needles in 2^26 int32", 1 << 26, false, make_search, lower_bound,
     {PEER("CUB", cub_lower_bound, 0.95), PEER("Thrust", thrust_lower_bound, 1.0)}, 0.1},
    {"lower_bound, 2^26 sorted needles in 2^26 int32", 1 << 26, true, make_search, lower_bound,
     {PEER("CUB, for sorted", cub_lower_bound_of_sorted, 0.95), PEER("Thrust", thrust_lower_bound, 1.0)}, 0.1},
    {"short, merge, twice 500,000 int32", 500000, 0, make_merge, merge, {PEER("CUB", cub_merge, 0.95)}},
    {"short, merge, twice 10^6 int32", 1000000, 0, make_merge, merge, {PEER("CUB", cub_merge, 0.95)}},
};
// clang-format on
FAMILY(rows);
