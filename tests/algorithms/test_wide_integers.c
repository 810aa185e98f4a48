/* Integers of 128 bits: as values, as keys, as indices, as counters and in histograms. */
#include <stdlib.h>

#include "tests/harness/harness.h"

typedef __int128 Signed;
typedef unsigned __int128 Unsigned;

#define POWER(exponent) ((Signed)1 << (exponent))
#define GREATEST ((Signed)(~(Unsigned)0 >> 1))
#define LEAST (-GREATEST - 1)

/* Either half often ties. */
static Signed *random_wide(size_t n)
{
    Signed *items = host_array(Signed, n);
    for (size_t i = 0; i < n; i++) {
        const Unsigned high = random_below(2) ? random_bits() : random_below(3) - 1;
        items[i] = (Signed)(high << 64 | (random_below(2) ? random_bits() : random_below(3) - 1));
    }
    return items;
}

static int ascending(const void *a, const void *b)
{
    return (*(const Signed *)a > *(const Signed *)b) - (*(const Signed *)a < *(const Signed *)b);
}

static int descending_without_sign(const void *a, const void *b)
{
    return (*(const Unsigned *)a < *(const Unsigned *)b) - (*(const Unsigned *)a > *(const Unsigned *)b);
}

TEST(wide_integers_sort_by_both_halves)
{
    static const size_t lengths[] = {5, 3000, 120001};
    for (size_t k = running_on(ON_STANDIN) ? 2 : 0; k < COUNT(lengths); k++) {
        const size_t n = lengths[k];
        Signed *want = random_wide(n);
        Signed *keys = placed(want, n);
        assert_ok(rj_sort(rj, rj_array(keys, n), rj_less));
        qsort(want, n, sizeof *want, ascending);
        assert_items(keys, want, n);
        if (running_on(ON_STANDIN))
            continue;
        assert_ok(rj_sort(rj, rj_array((Unsigned *)keys, n), rj_greater));
        qsort(want, n, sizeof *want, descending_without_sign);
        assert_items(keys, want, n);
    }
}

TEST(prefix_sums_of_64_bit_integers_carry_into_a_wide_output)
{
    const uint64_t *items = random_array(uint64_t, SEVERAL_TILES);
    Unsigned *want = host_array(Unsigned, SEVERAL_TILES);
    for (size_t i = 0; i < SEVERAL_TILES; i++)
        want[i] = (i ? want[i - 1] : 0) + items[i];
    Unsigned *out = blank(Unsigned, SEVERAL_TILES);
    assert_ok(rj_inclusive_scan(rj, input(items, SEVERAL_TILES), rj_array(out, SEVERAL_TILES), rj_plus));
    assert_items(out, want, SEVERAL_TILES);
}

SLOW_TEST(wide_division_wraps_and_reports_zero)
{
    Signed *out = blank(Signed, 3);
    const rj_iter dividends = input_of(Signed, LEAST, -POWER(100) - 7, 5);
    assert_ok(
        rj_transform(rj, rj_zip(dividends, input_of(Signed, -1, POWER(70), 2)), rj_array(out, 3), rj_divides));
    assert_values(out, LEAST, -POWER(30), 2);
    assert_refused(rj_transform(rj, rj_zip(dividends, input_of(Signed, 1, 0, 1)), rj_array(out, 3), rj_divides),
                   RJ_ERROR_RANGE, "zero");
}

SLOW_TEST(wide_integers_convert_and_compare_with_floats_exactly)
{
    /* Each lies just past a tie of its target, or at the end of its range. */
    const rj_iter wide = input_of(Signed, POWER(100) + POWER(92) + 1, -POWER(100) - POWER(76) - 1,
                                  POWER(100) + POWER(47) + 1, GREATEST);
    const rj_iter floats = input_of(float, 0x1p100F, -0x1p100F, 0x1p127F, 0x1p127F);
    uint16_t *bfloats = blank(uint16_t, 4);
    float *rounded = blank(float, 4);
    double *doubles = blank(double, 4);
    bool *less = blank(bool, 4);
    Signed *saturated = blank(Signed, 4);
    assert_ok(rj_copy(rj, rj_zip(wide, wide, wide, rj_transformed(rj_zip(wide, floats), rj_less), floats),
                      rj_zip(rj_array((rj_bfloat16 *)bfloats, 4), rj_array(rounded, 4), rj_array(doubles, 4),
                             rj_array(less, 4), rj_array(saturated, 4))));
    assert_values(bfloats, 0x7181, 0xF180, 0x7180, 0x7F00);
    assert_values(rounded, 0x1.01p100F, -0x1.000002p100F, 0x1p100F, 0x1p127F);
    assert_values(doubles, 0x1.01p100, -0x1.000001p100, 0x1.0000000000001p100, 0x1p127);
    assert_values(less, false, true, true, true);
    assert_values(saturated, POWER(100), -POWER(100), GREATEST, GREATEST);
}

TEST_ON(ON_CPU, an_init_that_no_double_holds_is_compared_by_value)
{
    Signed greatest = 0;
    assert_ok(rj_reduce(rj, input_of(double, 0x1p100), rj_constant(POWER(100) + 1), rj_max, rj_scalar(&greatest)));
    assert_true(greatest == POWER(100) + 1);
}

/* ---- Indices ---- */

TEST_ON(ON_CPU | ON_CARD, a_wide_index_is_not_cut_to_64_bits)
{
    const rj_iter items = input_of(int, 10, 11, 12);
    const rj_iter good = input_of(Signed, 0, 2);
    const rj_iter bad = input_of(Signed, 0, POWER(64) + 2);
    int *out = blank(int, 3);
    const rj_iter two = rj_array(out, 2);
    assert_ok(rj_copy(rj, rj_permuted(items, good), two));
    assert_values(out, 10, 12);
    assert_ok(rj_segmented_reduce(rj, rj_offsets(good), items, two, rj_constant(0), rj_plus));
    assert_values(out, 21);

    assert_refused(rj_copy(rj, rj_permuted(items, bad), two), RJ_ERROR_RANGE, "");
    assert_refused(rj_scatter_reduce(rj, rj_sliced(items, 0, 2), bad, rj_array(out, 3), rj_constant(0), rj_plus),
                   RJ_ERROR_RANGE, "");
    assert_refused(rj_segmented_reduce(rj, rj_offsets(bad), items, two, rj_constant(0), rj_plus), RJ_ERROR_RANGE,
                   "");
    assert_refused(rj_segmented_nth_value(rj, rj_rows(1, 3), items, rj_sliced(bad, 1, 1), rj_less, two),
                   RJ_ERROR_RANGE, "");
    assert_refused(rj_counts_to_offsets(rj, bad, rj_array(out, 3)), RJ_ERROR_RANGE, "");
    assert_int_not_equal(rj_copy(rj, rj_truncated(items, rj_sliced(bad, 1, 1)), rj_array(out, 3)), RJ_OK);
}

/* ---- Counters ---- */

static rj_status count_into(Signed *out, size_t n, Signed first, Signed step)
{
    return rj_copy(rj, rj_counting_by(rj_constant(first), rj_constant(step)), rj_array(out, n));
}

SLOW_TEST(a_wide_counter_reaches_the_ends_of_its_range_and_no_further)
{
    Signed *out = blank(Signed, 5);
    assert_ok(count_into(out, 3, GREATEST - POWER(65), POWER(64)));
    assert_values(out, GREATEST - POWER(65), GREATEST - POWER(64), GREATEST);
    assert_ok(count_into(out, 4, POWER(126), -POWER(126)));
    assert_values(out, POWER(126), 0, -POWER(126), LEAST);
    assert_refused(count_into(out, 4, GREATEST - POWER(65), POWER(64)), RJ_ERROR_RANGE, "element 3 of a counter");
    assert_refused(count_into(out, 5, POWER(126), -POWER(126)), RJ_ERROR_RANGE, "element 4 of a counter");
}

TEST_ON(ON_CPU, a_narrow_counter_does_not_cut_a_wide_step)
{
    int *out = blank(int, 2);
    assert_ok(rj_sequence(rj, rj_array(out, 2), rj_constant(5), rj_constant((Signed)-7)));
    assert_values(out, 5, -2);
    assert_refused(rj_sequence(rj, rj_array(out, 2), rj_constant(5), rj_constant(POWER(64))), RJ_ERROR_RANGE,
                   "counter");
}

/* ---- Histograms ---- */

/* The range is 7 times `width`, and the items stand on each edge and just below it. */
SLOW_TEST(even_bins_of_wide_integers_have_exact_edges)
{
    enum { BINS = 7 };
    const Signed width = GREATEST / 4 + 12345;
    const Signed lower = LEAST + 1;
    Signed items[2 * (BINS + 1)];
    Signed edge = lower;
    for (size_t k = 0; k <= BINS; k++) {
        edge += k ? width : 0;
        items[2 * k] = edge;
        items[2 * k + 1] = edge - 1;
    }
    const rj_iter in = input(items, COUNT(items));
    int *counts = blank(int, BINS);
    assert_ok(rj_histogram_even(rj, in, rj_array(counts, BINS), rj_constant(lower), rj_constant(edge)));
    assert_values(counts, 2, 2, 2, 2, 2, 2, 2);
    assert_refused(rj_histogram_even(rj, in, rj_array(counts, BINS), rj_constant(edge), rj_constant(lower)),
                   RJ_ERROR_RANGE, "upper");
}

TEST_ON(ON_CPU, even_bins_with_float_bounds_do_not_round_wide_integers)
{
    Unsigned *counts = blank(Unsigned, 2);
    const rj_iter in = input_of(Signed, -1, POWER(100) - 1, POWER(100), POWER(101) - 1, POWER(101));
    assert_ok(rj_histogram_even(rj, in, rj_array(counts, 2), rj_constant(0.0), rj_constant(0x1p101)));
    assert_values(counts, 1, 2);
}

/* ---- Plain functions ---- */

static Signed plain_mix(Signed a, float _Complex z)
{
    return a * 3 + (__imag__ z > 0);
}
RJ_PROTOTYPE(Signed, plain_mix, (Signed a, float _Complex z));

/* Its machine code may be declined, but its arguments must not be misread. */
TEST(a_plain_function_of_wide_and_complex_numbers_is_right_wherever_it_runs)
{
    const Signed a[] = {POWER(100) + 1, -POWER(63)};
    const float z[] = {-1, 1, 1, -1};
    Signed out[2] = {0};
    const rj_status status =
        rj_transform(rj, rj_zip(ALL(a), rj_array((const float _Complex *)z, 2)), ALL(out), rj_fn(plain_mix));
    if (status == RJ_ERROR_UNAVAILABLE && running_on(ON_GPU))
        return;
    assert_ok(status);
    assert_values(out, 3 * POWER(100) + 4, -3 * POWER(63));
}

/* ---- As bytes ---- */

RJ_DECLARE(
    typedef struct __attribute__((aligned(16))) { uint64_t low, high; } Words; typedef struct {
        Words key;
        int32_t shift;
    } Shifted;);
RJ_FUNCTION(uint64_t, shifted_high_word, (Shifted item), { return item.key.high >> item.shift; });
RJ_FUNCTION(uint64_t, high_word_at, (int32_t i, const unsigned __int128 *table), { return table[i] >> 64; });
RJ_FUNCTION(__int128, add_untyped, (const void *a, Words b), { return *(const __int128 *)a + b.low; });

TEST_ON(ON_CPU, functions_take_wide_integers_as_words_as_bytes_or_with_the_other_sign)
{
    uint64_t *out = blank(uint64_t, 2);
    const rj_iter keys = input_of(Signed, POWER(70), POWER(66) + 3);
    const rj_iter small = input_of(int32_t, 1, 0);
    assert_ok(rj_transform(rj, rj_zip(keys, small), rj_array(out, 2), rj_fn(shifted_high_word)));
    assert_values(out, 32, 4);
    assert_ok(rj_transform(rj, small, rj_array(out, 2), rj_bind(rj_fn(high_word_at), keys)));
    assert_values(out, 4, 64);

    Signed *sum = blank(Signed, 1);
    assert_ok(rj_reduce_nonempty(rj, input_of(Signed, 1, 2, 3), rj_fn(add_untyped), rj_scalar(sum)));
    assert_values(sum, 6);
}

TEST_ON(ON_CPU, an_exact_sum_starts_from_a_wide_integer_that_a_double_holds)
{
    double *sum = blank(double, 1);
    const rj_iter in = input_of(double, -0x1p100, 1);
    assert_ok(rj_reduce(rj, in, rj_constant(POWER(100)), rj_exact_plus, rj_scalar(sum)));
    assert_values(sum, 1);
    assert_refused(rj_reduce(rj, in, rj_constant(POWER(100) + 1), rj_exact_plus, rj_scalar(sum)), RJ_ERROR_TYPE,
                   "cannot start from");
}
