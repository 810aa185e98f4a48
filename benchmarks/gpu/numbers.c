/* Half-precision floats, complex numbers and 128-bit integers. */
#include "benchmarks/gpu/numbers.h"

#include "benchmarks/row.h"

Run cub_reduce_halves, cub_scan_halves, cub_sort_halves, cub_top_logits, cub_scan_complex, cub_sort_wide;

typedef unsigned __int128 Wide;

/* ---- Sums of halves, which both sides keep in float ---- */

static void make_sums(Work *work, size_t output_bytes)
{
    work->in = input_array(work, work->n * sizeof(rj_float16));
    work->out = output_array(work, output_bytes);
    fill_halves(work->in, work->n, HALVES_STEPS);
}

static void make_reduce(Work *work)
{
    make_sums(work, sizeof(float));
}

static rj_status reduce(Work *work)
{
    return rj_reduce(work->rj, ITEMS(rj_float16, in), rj_constant(0), rj_plus, rj_scalar((float *)work->out));
}

static void make_scan(Work *work)
{
    make_sums(work, work->n * sizeof(rj_float16));
}

static rj_status scan(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(rj_float16, in), ITEMS(rj_float16, out), rj_plus);
}

/* ---- Orders of halves ---- */

static void make_sort(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(rj_float16));
    work->spare = spare_array(work->n * sizeof(rj_float16));
    fill_halves(work->keys, work->n, HALVES_NORMAL);
}

static rj_status sort(Work *work)
{
    return rj_sort(work->rj, ITEMS(rj_float16, keys), rj_less);
}

static void make_logits(Work *work)
{
    work->keys = input_array(work, work->n * sizeof(rj_float16));
    work->out = output_array(work, sizeof(rj_float16[LOGIT_ROWS][TOP_LOGITS]));
    work->spare = spare_array(work->n * sizeof(rj_float16));
    fill_halves(work->keys, work->n, HALVES_NORMAL);
}

static rj_status top_logits(Work *work)
{
    return rj_segmented_top_k(work->rj, rj_rows(LOGIT_ROWS, VOCABULARY), ITEMS(rj_float16, keys),
                              rj_array((rj_float16 *)work->out, (size_t)LOGIT_ROWS * TOP_LOGITS), TOP_LOGITS,
                              rj_greater);
}

/* ---- Complex floats, and 128-bit keys ---- */

static void make_complex_scan(Work *work)
{
    work->in = input_array(work, work->n * sizeof(float _Complex));
    work->out = output_array(work, work->n * sizeof(float _Complex));
    platform_random(work->in, 2 * work->n, AS_F32, -1, 3);
}

static rj_status scan_complex(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(float _Complex, in), ITEMS(float _Complex, out), rj_plus);
}

static void make_wide_sort(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(Wide));
    work->spare = spare_array(work->n * sizeof(Wide));
    platform_random(work->keys, 2 * work->n, AS_I64, 0, 0);
}

static rj_status sort_wide(Work *work)
{
    return rj_sort(work->rj, ITEMS(Wide, keys), rj_less);
}

// clang-format off
static const Row rows[] = {
    {"numbers, reduce of 2^29 halves", 1 << 29, 0, make_reduce, reduce,
     {PEER("CUB", cub_reduce_halves, 0), COPY(0.9)}, 0.01},
    {"numbers, scan of 2^29 halves", 1 << 29, 0, make_scan, scan, {PEER("CUB", cub_scan_halves, 0), COPY(0.9)}, 0.01},
    {"numbers, sort of 2^28 halves", 1 << 28, 0, make_sort, sort,
     {PEER("CUB's radix sort", cub_sort_halves, 1.3)}, 1.05},
    {"numbers, top 50 of each of 64 rows of 128,256 halves", (size_t)LOGIT_ROWS * VOCABULARY, 0,
     make_logits, top_logits, {PEER("batched top-k", cub_top_logits, 1.0)}},
    {"numbers, scan of 2^27 complex floats", 1 << 27, 0, make_complex_scan, scan_complex,
     {PEER("CUB", cub_scan_complex, 1.05), COPY(0)}, 0.01},
    {"numbers, sort of 2^26 128-bit keys", 1 << 26, 0, make_wide_sort, sort_wide,
     {PEER("CUB's radix sort", cub_sort_wide, 2.0)}, 1.05},
};
// clang-format on
FAMILY(rows);
