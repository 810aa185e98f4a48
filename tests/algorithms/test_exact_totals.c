/* rj_exact_sum, which carries a sum by rj_exact_plus from call to call, and what that operator refuses. */
#include "tests/algorithms/exact_terms.h"

static rj_status add_up(rj_iter in, rj_iter init, rj_iter result)
{
    return rj_reduce(rj, in, init, rj_exact_plus, result);
}

SLOW_TEST(exact_totals_of_parts_add_up_to_the_total_of_the_whole)
{
    enum { N = 6000, PARTS = 5 };
    const size_t cuts[PARTS + 1] = {0, 1, 1, 700, 5000, N};
    for (size_t k = 0; k < 2 * (size_t)PATTERNS; k++) {
        const Format format = k % 2 ? floats : doubles;
        const double *x = hard_terms(format, (Pattern)(k / 2), N);
        rj_exact_sum *parts = blank(rj_exact_sum, PARTS);
        for (size_t p = 0; p < PARTS; p++)
            assert_ok(add_up(input_in(format, x + cuts[p], cuts[p + 1] - cuts[p]), rj_constant(-0.0),
                             rj_scalar(parts + p)));

        /* Their sum rounds as the whole does, and unrounded it has the same bytes. */
        double *got = blank(double, 1);
        rj_exact_sum *totals = blank(rj_exact_sum, 2);
        assert_ok(add_up(rj_array(parts, PARTS), rj_constant(-0.0), rj_scalar(got)));
        assert_values(got, true_sum(doubles, -0.0, x, N));
        assert_ok(add_up(rj_array(parts, PARTS), rj_constant(-0.0), rj_scalar(totals)));
        assert_ok(add_up(input_in(format, x, N), rj_constant(-0.0), rj_scalar(totals + 1)));
        assert_items(totals, fetched(totals + 1, 1), 1);
    }
}

TEST(exact_total_as_init_and_result_accumulates_from_zero_bytes)
{
    enum { N = 5000, PIECE = 2500 };
    EACH_PATTERN(pattern) {
        const double *x = hard_terms(floats, pattern, N);
        rj_exact_sum *total = placed(host_array(rj_exact_sum, 1), 1);
        for (size_t first = 0; first < N; first += PIECE)
            assert_ok(add_up(input_in(floats, x + first, PIECE), rj_scalar(total), rj_scalar(total)));

        const double want = true_sum(floats, -0.0, x, N);
        float *got = blank(float, 1);
        assert_ok(rj_reduce_nonempty(rj, rj_scalar(total), rj_exact_plus, rj_scalar(got)));
        assert_sums(floats, got, &want, 1);
    }
}

SLOW_TEST(exact_totals_pass_through_reduce_by_key)
{
    /* Runs of about 3 keys are added up, and then runs of their totals. */
    enum { N = 9000, COARSE = 700 };
    const double *x = hard_terms(doubles, CANCELLING, N);
    const int32_t *keys = random_runs(N, 3);
    rj_exact_sum *totals = blank(rj_exact_sum, N);
    int32_t *firsts = blank(int32_t, N);
    size_t count = 0;
    assert_ok(rj_reduce_by_key(rj, input(keys, N), input_in(doubles, x, N), rj_array(firsts, N),
                               rj_array(totals, N), rj_equal_to, rj_exact_plus, &count));
    int32_t *groups = fetched(firsts, count);
    for (size_t k = 0; k < count; k++)
        groups[k] /= COARSE;
    double *got = blank(double, count);
    assert_ok(rj_reduce_by_key(rj, input(groups, count), rj_array(totals, count), rj_array(firsts, N),
                               rj_array(got, count), rj_equal_to, rj_exact_plus, &count));

    assert_int_equal(count, keys[N - 1] / COARSE + 1);
    for (size_t group = 0, begin = 0, end = 0; group < count; group++, begin = end) {
        while (end < N && (size_t)keys[end] / COARSE == group)
            end++;
        assert_values(got + group, true_sum(doubles, -0.0, x + begin, end - begin));
    }
}

TEST_ON(ON_CPU | ON_CARD, exact_totals_pass_through_segments_and_bins)
{
    rj_exact_sum *rows = blank(rj_exact_sum, 3);
    double *got = blank(double, 2);
    const rj_iter in = input_of(double, 1e300, 1, 5, 6, -1e300, 0x1p-52);
    assert_ok(rj_segmented_reduce(rj, rj_rows(3, 2), in, rj_array(rows, 3), rj_constant(0), rj_exact_plus));
    assert_ok(rj_scatter_reduce(rj, rj_array(rows, 3), input_of(int32_t, 1, 0, 1), rj_array(got, 2), rj_constant(0),
                                rj_exact_plus));
    assert_values(got, 11, 1 + 0x1p-52);
}

TEST(exact_sums_need_little_scratch_for_many_segments_runs_or_bins)
{
    /* A dry run needs no arrays. */
    enum { N = 1 << 24, SPARE = 8 << 20 };
    const rj_iter terms = rj_sliced(rj_constant(1.0), 0, N);
    const rj_iter keys = rj_sliced(rj_constant(1), 0, N);
    const rj_iter out = rj_sliced(rj_discard(), 0, N);
    const size_t bytes_each[] = {0, 4, 64};
    for (size_t k = 0; k < (running_on(ON_STANDIN) ? 1 : COUNT(bytes_each)); k++) {
        size_t gpu_bytes = 0;
        size_t cpu_bytes = 0;
        assert_ok(rj_begin_dry_run(rj, 0));
        if (k == 0)
            assert_ok(rj_segmented_reduce(rj, rj_rows(N, 1), terms, out, rj_constant(0), rj_exact_plus));
        if (k == 1)
            assert_ok(rj_reduce_by_key(rj, keys, terms, out, out, rj_equal_to, rj_exact_plus, NULL));
        if (k == 2)
            assert_ok(rj_scatter_reduce(rj, terms, keys, out, rj_constant(0), rj_exact_plus));
        assert_ok(rj_end_dry_run(rj, &gpu_bytes, &cpu_bytes));
        assert_in_range(gpu_bytes + cpu_bytes, 1, bytes_each[k] * N + SPARE);
    }
}

TEST(exact_plus_is_refused_outside_reductions)
{
    const rj_iter x = input_of(float, 1, 2);
    const rj_iter pairs = rj_zip(x, x);
    const rj_iter out = rj_array(blank(float, 2), 2);
    const rj_iter zero = rj_constant(0);
    const rj_status statuses[] = {
        rj_inclusive_scan(rj, x, out, rj_exact_plus),
        rj_exclusive_scan(rj, x, out, zero, rj_exact_plus),
        rj_inclusive_scan_by_key(rj, x, x, out, rj_equal_to, rj_exact_plus),
        rj_segmented_inclusive_scan(rj, rj_rows(1, 2), x, out, rj_exact_plus),
        rj_adjacent_difference(rj, x, out, rj_exact_plus),
        rj_sort(rj, x, rj_exact_plus),
        rj_inner_product(rj, x, x, zero, rj_plus, rj_exact_plus, out),
        rj_reduce(rj, x, zero, rj_by(rj_abs, rj_exact_plus), out),
        rj_reduce(rj, pairs, zero, rj_members(rj_exact_plus, rj_plus), rj_discard()),
    };
    for (size_t k = 0; k < COUNT(statuses); k++)
        assert_int_equal(statuses[k], RJ_ERROR_ARGUMENT);
    assert_refused(rj_transform(rj, pairs, out, rj_exact_plus), RJ_ERROR_ARGUMENT, "rj_exact_plus", "reduction");
}

TEST(exact_plus_refuses_types_that_it_cannot_add_or_give_exactly)
{
    typedef struct {
        float re, im;
    } Pair;
    const rj_iter x = input_of(float, 1, 2);
    const rj_iter sum = rj_scalar(blank(float, 1));
    const rj_iter zero = rj_constant(0);
    assert_refused(add_up(input_of(int32_t, 1), zero, sum), RJ_ERROR_TYPE, "rj_exact_plus", "int32_t", "rj_plus");
    assert_refused(add_up(rj_array(blank(Pair, 1), 1), zero, sum), RJ_ERROR_TYPE, "rj_exact_plus", "rj_field");
    assert_refused(add_up(x, zero, rj_scalar(blank(int32_t, 1))), RJ_ERROR_TYPE, "result", "rj_converted");
    assert_refused(add_up(x, rj_constant(INT64_MAX), sum), RJ_ERROR_TYPE, "init", "exactly");
    assert_refused(add_up(x, rj_zip(zero, zero), sum), RJ_ERROR_TYPE, "init");
    assert_refused(add_up(rj_zip(x, x), zero, rj_scalar(blank(Pair, 1))), RJ_ERROR_TYPE, "result", "rj_zip");
    assert_refused(add_up(rj_zip(x, x), rj_zip(zero, zero, zero), rj_discard()), RJ_ERROR_TYPE, "init", "members");
    assert_refused(rj_reduce_nonempty(rj, rj_sliced(x, 0, 0), rj_exact_plus, sum), RJ_ERROR_LENGTH, "empty");
}

TEST(exact_segmented_reduce_writes_nothing_if_a_segment_is_bad)
{
    float *got = blank(float, 2);
    const rj_iter segments = rj_zip(input_of(int64_t, 0, 1), input_of(int64_t, 1, 3));
    assert_refused(
        rj_segmented_reduce(rj, segments, input_of(float, 1, 2), rj_array(got, 2), rj_constant(0), rj_exact_plus),
        RJ_ERROR_RANGE, "segment 1");
    assert_blank(got, 2);
}
