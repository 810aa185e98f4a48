/* Top-k and medians, of whole arrays and of each row. The floats are `keys`. */
#include "benchmarks/gpu/selection.h"

#include "benchmarks/gpu/radix_sort.h"
#include "benchmarks/row.h"

Run cub_top_k, cub_sort_and_take, cub_top_of_rows, radix_select_median, radix_select_medians;

RJ_FUNCTION(bool, is_lower, (float a, float b), { return a < b; });

static void make_floats(Work *work, Keys kind, size_t results)
{
    work->keys = input_array(work, work->n * sizeof(float));
    work->out = output_array(work, results * sizeof(float));
    work->spare = spare_array(SPARE_BYTES);
    fill_keys(work->keys, work->n, sizeof(float), kind);
}

/* ---- Of the whole array. The parameter is the number of results. ---- */

static void make_normal(Work *work)
{
    make_floats(work, KEYS_NORMAL, work->parameter);
}

static void make_rising(Work *work)
{
    make_floats(work, KEYS_RISING, work->parameter);
}

static void make_falling(Work *work)
{
    make_floats(work, KEYS_FALLING, work->parameter);
}

static void make_with_room_to_sort(Work *work)
{
    make_normal(work);
    work->keys_out = spare_array(work->n * sizeof(float));
}

static rj_status top(Work *work)
{
    return rj_top_k(work->rj, ITEMS(float, keys), rj_array((float *)work->out, work->parameter), rj_less);
}

static rj_status top_by_function(Work *work)
{
    return rj_top_k(work->rj, ITEMS(float, keys), rj_array((float *)work->out, work->parameter), rj_fn(is_lower));
}

static rj_status median(Work *work)
{
    return rj_nth_value(work->rj, ITEMS(float, keys), work->n / 2, rj_less, rj_scalar((float *)work->out));
}

/* ---- Of each row. The parameter is the rows' length. ---- */

static void make_top_of_rows(Work *work)
{
    work->pieces = work->n / work->parameter;
    make_floats(work, KEYS_NORMAL, work->pieces * TOP_OF_ROW);
}

static rj_status top_of_rows(Work *work)
{
    return rj_segmented_top_k(work->rj, rj_rows(work->pieces, work->parameter), ITEMS(float, keys),
                              rj_array((float *)work->out, work->pieces * TOP_OF_ROW), TOP_OF_ROW, rj_less);
}

static void make_medians(Work *work)
{
    work->pieces = work->n / work->parameter;
    make_floats(work, KEYS_NORMAL, work->pieces);
}

static rj_status medians(Work *work)
{
    return rj_segmented_nth_value(work->rj, rj_rows(work->pieces, work->parameter), ITEMS(float, keys),
                                  rj_constant(work->parameter / 2), rj_less,
                                  rj_array((float *)work->out, work->pieces));
}

// clang-format off
#define TOP_K(floor) PEER("DeviceTopK, sort", cub_top_k, floor)
#define TOP(name, n, k, make, floor) {"selection, top " name, n, k, make, top, {TOP_K(floor)}}
#define MEDIAN(name, n, make, floor, ...) {"selection, median of " name, n, 1, make, median, \
    {PEER("a radix select", radix_select_median, floor)}, __VA_ARGS__}
#define TOP_OF_ROWS(name, n, width, ...) {"selection, top 32 of each of " name, n, width, make_top_of_rows, top_of_rows, \
    {PEER("batched top-k", cub_top_of_rows, 1.0)}, __VA_ARGS__}
#define MEDIANS(name, width) {"selection, medians of " name, 1 << 26, width, make_medians, medians, \
    {PEER("a radix select", radix_select_medians, 0.95)}}
static const Row rows[] = {
    MEDIAN("2^28 floats", 1 << 28, make_normal, 1.5, HEADLINE),
    MEDIAN("10^7 floats", 10000000, make_normal, 0.95, 0),
    MEDIAN("2^26 ascending floats", 1 << 26, make_rising, 0.95, 0),
    TOP("100 of 10^6 floats", 1000000, 100, make_normal, 1.0),
    TOP("100 of 10^7 floats", 10000000, 100, make_normal, 1.0),
    {"selection, top 100 of 2^28 floats", 1 << 28, 100, make_with_room_to_sort, top,
     {TOP_K(0.95), PEER("CUB's radix sort", cub_sort_and_take, 5)}, HEADLINE},
    {"selection, top 100 of 2^28 floats, a comparator", 1 << 28, 100, make_normal, top_by_function, {TOP_K(1.3)}},
    TOP("10 of 2^26 floats", 1 << 26, 10, make_normal, 0.95),
    TOP("1,000 of 2^26 floats", 1 << 26, 1000, make_normal, 0.95),
    TOP("10^5 of 2^26 floats", 1 << 26, 100000, make_normal, 0.95),
    TOP("100 of 2^26 ascending floats", 1 << 26, 100, make_rising, 0.95),
    TOP("100 of 2^26 descending floats", 1 << 26, 100, make_falling, 0.95),
    TOP_OF_ROWS("16,384 rows of 4,096", 1 << 26, 4096, HEADLINE),
    TOP_OF_ROWS("256 rows of 131,072", 1 << 25, 131072, 0),
    MEDIANS("16,384 rows of 4,096", 4096),
    MEDIANS("1,024 rows of 65,536", 65536),
};
// clang-format on
FAMILY(rows);
