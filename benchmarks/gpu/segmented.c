#include <stdlib.h>

#include "benchmarks/segments.h"

Run cub_segmented_reduce, cub_reduce_rows, cub_segmented_scan, cub_scan_by_key;
Run sum_by_threads, sum_by_quads, sum_by_warps, sum_rows_by_threads, sum_rows_by_warps, number_by_octets,
    number_by_warps;

/* CUB's scan by key is given each element's segment number, which it does not pay for making. */
static void make_scan_and_keys(Work *work)
{
    make_segmented_scan(work);
    work->keys = spare_array(work->n * sizeof(int32_t));
    number_by_warps(work);
}

/* Rows of `parameter` elements. The peers are given their offsets. */
static void make_rows(Work *work)
{
    work->pieces = work->n / work->parameter;
    const size_t offset_bytes = (work->pieces + 1) * sizeof(int32_t);
    work->in = input_steps(work, AS_F32);
    work->out = output_array(work, work->pieces * sizeof(float));
    work->offsets = spare_array(offset_bytes);
    const rj_iter offsets = rj_array((int32_t *)work->offsets, work->pieces + 1);
    if (rj_sequence(work->rj, offsets, rj_constant(0), rj_constant(work->parameter)))
        abort();
}

static rj_status reduce_rows(Work *work)
{
    return rj_segmented_reduce(work->rj, rj_rows(work->pieces, work->parameter), ITEMS(float, in),
                               rj_array((float *)work->out, work->pieces), rj_constant(0), rj_plus);
}

static void make_numbers(Work *work)
{
    make_offsets(work);
    work->keys = output_array(work, work->n * sizeof(int32_t));
}

static rj_status copy_numbers(Work *work)
{
    return rj_copy(work->rj, rj_segment_numbers(SEGMENTS()), ITEMS(int32_t, keys));
}

/* Each row has the hand-written kernel that suits its lengths. None suits long or skewed segments. */
// clang-format off
#define BY_THREADS(run) PEER("a thread each", run, 0.95)
#define BY_WARPS(run) PEER("a warp each", run, 0.95)
#define FIXED_SIZE PEER("CUB, fixed size", cub_reduce_rows, 0.95)
#define CUB_SCAN PEER("CUB", cub_segmented_scan, 0.95)
#define ROWS(name, width, ...) {"segmented reduce, 2^28 float, rj_rows of " name, 1 << 28, width, make_rows, reduce_rows, \
    {PEER("CUB", cub_segmented_reduce, 0.95), PEER("rj_offsets", segmented_reduce, 0.95), COPY(0.5), __VA_ARGS__}, 0.05}
#define REDUCE(name, mix, floor, ...) {"segmented reduce, 2^28 float, " name, 1 << 28, mix, make_segmented_reduce, \
    segmented_reduce, {PEER("CUB", cub_segmented_reduce, floor), COPY(0.5), __VA_ARGS__}, 0.05, .headline = (mix) == 16}
#define SCAN(name, mix, ...) {"segmented scan, 2^28 float, " name, 1 << 28, mix, make_scan_and_keys, segmented_scan, \
    {PEER("CUB, given keys", cub_scan_by_key, 0), COPY(0.65), __VA_ARGS__}, 0.05}
#define NUMBERS(name, mix, ...) {"segment numbers, 2^28 int32, " name, 1 << 28, mix, make_numbers, copy_numbers, \
    {__VA_ARGS__, COPY(0)}}
#define SHORT(name, n, width, run, ...) {"short, reduce of " name, n, width, make_rows, run, {__VA_ARGS__}}
static const Row rows[] = {
    REDUCE("mean 4", 4, 1, BY_THREADS(sum_by_threads)),
    REDUCE("mean 16", 16, 20, PEER("4 threads each", sum_by_quads, 0.95)),
    REDUCE("mean 1,000", 1000, 1, BY_WARPS(sum_by_warps)),
    REDUCE("mean 10^6", 1000000, 1),
    REDUCE("skewed", SKEWED, 1),
    REDUCE("2^24 empty in a row", DESERTED, 1, BY_WARPS(sum_by_warps)),
    ROWS("3", 3, FIXED_SIZE, BY_THREADS(sum_rows_by_threads)),
    ROWS("100", 100, FIXED_SIZE, BY_WARPS(sum_rows_by_warps)),
    ROWS("777", 777, FIXED_SIZE, BY_WARPS(sum_rows_by_warps)),
    ROWS("4,096", 4096, FIXED_SIZE),
    ROWS("131,072", 131072, FIXED_SIZE),
    SCAN("mean 4", 4, CUB_SCAN), SCAN("mean 16", 16, CUB_SCAN), SCAN("mean 1,000", 1000, CUB_SCAN),
    SCAN("mean 10^6", 1000000, CUB_SCAN), SCAN("skewed", SKEWED), SCAN("2^24 empty in a row", DESERTED, CUB_SCAN),
    NUMBERS("mean 16", 16, PEER("8 threads each", number_by_octets, 0.95)),
    NUMBERS("mean 1,000", 1000, BY_WARPS(number_by_warps)),
    SHORT("1,000 segments of 100", 100000, 100, segmented_reduce, BY_WARPS(sum_by_warps), PEER("CUB", cub_segmented_reduce, 0.95)),
    SHORT("1,000 rj_rows of 100", 100000, 100, reduce_rows, BY_WARPS(sum_rows_by_warps), FIXED_SIZE),
    SHORT("10^4 segments of 10", 100000, 10, segmented_reduce, PEER("4 threads each", sum_by_quads, 0.95)),
};
// clang-format on
FAMILY(rows);
