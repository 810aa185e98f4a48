/* Half and bfloat16: every value's conversions, sums that are kept in float, and their order. */
#include "tests/harness/short_floats.h"

#include <stdlib.h>
#include <string.h>

#define EACH_SHORT_KIND(kind) for (rj_kind kind = RJ_F16; (kind) <= RJ_BF16; (kind)++)

static uint16_t *every_pattern(size_t copies)
{
    uint16_t *bits = host_array(uint16_t, copies * SHORT_PATTERNS);
    for (size_t i = 0; i < copies * SHORT_PATTERNS; i++)
        bits[i] = (uint16_t)i;
    return bits;
}

static bool are_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* A NaN may have any bits. */
static void assert_rounded(rj_kind kind, const uint16_t *results, const long double *exact, size_t n)
{
    const uint16_t *got = fetched(results, n);
    for (size_t i = 0; i < n; i++)
        if (!are_same(short_value(kind, got[i]), short_value(kind, short_bits(kind, exact[i]))))
            fail_msg("Kind %d, item %zu: %La gives %04x, not %04x.", kind, i, exact[i], got[i],
                     short_bits(kind, exact[i]));
}

/* ---- Conversions ---- */

TEST_ON(ON_CPU, short_floats_are_known_by_their_types)
{
    assert_int_equal(rj_type_of(rj_float16).kind, RJ_F16);
    assert_int_equal(rj_type_of(const rj_bfloat16).kind, RJ_BF16);
#ifdef __FLT16_MANT_DIG__
    assert_int_equal(rj_type_of(_Float16).kind, RJ_F16);
    for (size_t i = 0; i < SHORT_PATTERNS; i++) {
        const union {
            uint16_t bits;
            _Float16 number;
        } x = {(uint16_t)i};
        assert_true(are_same(short_value(RJ_F16, x.bits), x.number));
    }
#endif
#ifdef __BFLT16_MANT_DIG__
    assert_int_equal(rj_type_of(__bf16).kind, RJ_BF16);
#endif
}

TEST(every_short_float_converts_to_the_other_kinds)
{
    enum { N = SHORT_PATTERNS };
    const uint16_t *bits = every_pattern(1);
    EACH_SHORT_KIND(kind)
    {
        const rj_kind other = kind == RJ_F16 ? RJ_BF16 : RJ_F16;
        const rj_iter in = short_array(kind, placed(bits, N), N);
        float *floats = host_array(float, N);
        double *doubles = host_array(double, N);
        int16_t *integers = host_array(int16_t, N);
        bool *truths = host_array(bool, N);
        uint16_t *others = blank(uint16_t, N);
        assert_ok(rj_copy(rj, rj_zip(in, in, in, in, in),
                          rj_zip(rj_array(floats, N), rj_array(doubles, N), rj_array(integers, N),
                                 rj_array(truths, N), short_array(other, others, N))));

        long double *exact = host_array(long double, N);
        for (size_t i = 0; i < N; i++) {
            const double x = short_value(kind, bits[i]);
            assert_true(are_same(floats[i], x) && are_same(doubles[i], x) && truths[i] == (x != 0));
            assert_int_equal(integers[i], isnan(x) ? 0 : (int16_t)fmin(fmax(x, INT16_MIN), INT16_MAX));
            exact[i] = x;
        }
        assert_rounded(other, others, exact, N);
    }
}

/* Halfway to the next value from zero. Past the greatest, that is where infinity begins. */
static double tie_after(rj_kind kind, uint16_t bits)
{
    const double x = short_value(kind, bits);
    const double next = short_value(kind, (uint16_t)(bits + 1));
    return isinf(next) ? x + (x - short_value(kind, (uint16_t)(bits - 1))) / 2 : (x + next) / 2;
}

/* Each value, each tie, and the tie's two neighbours in T. A double or a long integer that went by way of the
 * nearest float would land on the tie. */
#define ASSERT_ROUNDS_ONCE(kind, T, from_double, below, above) \
    { \
        enum { N = 4 * SHORT_PATTERNS }; \
        T *given = host_array(T, N); \
        long double *exact = host_array(long double, N); \
        for (size_t i = 0; i < N; i++) { \
            const uint16_t bits = (uint16_t)(i / 4); \
            const T x = from_double(i % 4 ? tie_after(kind, bits) : short_value(kind, bits)); \
            given[i] = i % 4 < 2 ? x : i % 4 == 2 ? (below) : (above); \
            exact[i] = given[i]; \
        } \
        uint16_t *out = blank(uint16_t, N); \
        assert_ok(rj_copy(rj, input(given, N), short_array(kind, out, N))); \
        assert_rounded(kind, out, exact, N); \
    }

static int64_t whole_or_zero(double x)
{
    return fabs(x) < 0x1p63 ? (int64_t)x : 0;
}

TEST(every_tie_between_short_floats_goes_to_even_and_its_neighbours_do_not){EACH_SHORT_KIND(kind){
    ASSERT_ROUNDS_ONCE(kind, float, (float), nextafterf(x, -INFINITY), nextafterf(x, INFINITY))
        ASSERT_ROUNDS_ONCE(kind, double, (double), nextafter(x, -INFINITY),
                           nextafter(x, INFINITY))} ASSERT_ROUNDS_ONCE(RJ_BF16, int64_t, whole_or_zero, x - 1,
                                                                       x + 1)}

SLOW_TEST(a_random_fraction_stays_below_one_as_a_short_float)
{
    enum { N = 50000 };
    EACH_SHORT_KIND(kind)
    {
        uint16_t *out = host_array(uint16_t, N);
        assert_ok(rj_copy(rj, rj_random_uniform(7), short_array(kind, out, N)));
        uint16_t greatest = 0;
        for (size_t i = 0; i < N; i++)
            greatest = out[i] > greatest ? out[i] : greatest;
        assert_int_equal(greatest, short_bits(kind, 1) - 1);
    }
}

/* ---- Sums ---- */

/* Small integers, whose sums are exact in float and soon outgrow the digits of a short float. */
static void assert_sums(rj_kind kind, size_t n, size_t misalignment)
{
    uint16_t *bits = host_array(uint16_t, n + misalignment);
    long double *sums = host_array(long double, n + 1);
    sums[0] = 3;
    for (size_t i = 0; i < n; i++) {
        const int x = (int)random_below(9) - (sums[i] < 5000 ? 3 : 5);
        bits[misalignment + i] = short_bits(kind, x);
        sums[i + 1] = sums[i] + x;
    }
    const rj_iter in = short_array(kind, placed(bits, n + misalignment) + misalignment, n);
    uint16_t *out = blank(uint16_t, n + 1);

    assert_ok(rj_exclusive_scan(rj, in, short_array(kind, out, n), rj_constant(3), rj_plus));
    assert_ok(rj_reduce(rj, in, rj_constant(3), rj_plus, short_array(kind, out + n, 1)));
    assert_rounded(kind, out, sums, n + 1);
    assert_ok(rj_inclusive_scan_from(rj, in, short_array(kind, out, n), rj_constant(3), rj_plus));
    assert_rounded(kind, out, sums + 1, n);

    /* In place, and with no init. */
    for (size_t i = 0; i < n; i++)
        sums[i + 1] -= 3;
    assert_ok(rj_inclusive_scan(rj, in, in, rj_plus));
    assert_ok(rj_copy(rj, in, short_array(kind, out, n)));
    assert_rounded(kind, out, sums + 1, n);
}

TEST(sums_of_halves_are_kept_in_float_and_rounded_once)
{
    EACH_SIZE(n)
        assert_sums(RJ_F16, n < 5000000 ? n : 5000001, n % 3);
}

SLOW_TEST(sums_of_bfloats_are_kept_in_float_and_rounded_once)
{
    assert_sums(RJ_BF16, SEVERAL_TILES, 0);
}

TEST(prefix_sums_of_nonnegative_halves_never_fall_and_a_zero_changes_nothing)
{
    enum { N = 300007 };
    uint16_t *bits = host_array(uint16_t, N);
    for (size_t i = 0; i < N; i++)
        bits[i] = random_below(2) ? (uint16_t)random_below(0x3400) : 0;
    uint16_t *out = blank(uint16_t, N);
    assert_ok(rj_inclusive_scan(rj, short_array(RJ_F16, placed(bits, N), N), short_array(RJ_F16, out, N), rj_plus));
    const uint16_t *got = fetched(out, N);
    double exact = short_value(RJ_F16, bits[0]);
    for (size_t i = 1; i < N; i++) {
        exact += short_value(RJ_F16, bits[i]);
        assert_true(bits[i] ? got[i] >= got[i - 1] : got[i] == got[i - 1]);
        assert_in_range(got[i] + 1 - short_bits(RJ_F16, exact), 0, 2);
    }
}

SLOW_TEST(a_segmented_scan_of_halves_keeps_the_bits_in_its_gaps)
{
    const uint16_t *bits = placed(((uint16_t[]){0x7C01, 0x3C00, 0x3C00, 0xFFFE}), 4);
    uint16_t *out = blank(uint16_t, 4);
    assert_ok(rj_segmented_inclusive_scan(rj, rj_offsets(input_of(int32_t, 1, 3)), short_array(RJ_F16, bits, 4),
                                          short_array(RJ_F16, out, 4), rj_plus));
    assert_values(out, 0x7C01, 0x3C00, 0x4000, 0xFFFE);
}

TEST_ON(ON_CPU, a_sum_of_the_magnitudes_of_halves_is_kept_in_float)
{
    float sum = 0;
    const rj_iter minus_ones = rj_sliced(rj_constant((rj_float16){0xBC00}), 0, 5001);
    assert_ok(rj_reduce(rj, minus_ones, rj_constant(0), rj_by(rj_abs, rj_plus), rj_scalar(&sum)));
    assert_true(sum == 5001);
}

/* ---- Order ---- */

typedef struct {
    double value;
    size_t index;
    uint16_t bits;
} Ranked;

/* NaN is the greatest, and the zeros are equal. */
static int by_value_then_index(const void *left, const void *right, void *descending)
{
    const Ranked *a = left;
    const Ranked *b = right;
    const int by_nan = (isnan(a->value) != 0) - (isnan(b->value) != 0);
    const int order = by_nan ? by_nan : (a->value > b->value) - (a->value < b->value);
    return order ? (*(bool *)descending ? -order : order) : (a->index > b->index) - (a->index < b->index);
}

static uint16_t *stably_sorted(rj_kind kind, const uint16_t *bits, size_t n, bool descending)
{
    Ranked *ranked = host_array(Ranked, n);
    for (size_t i = 0; i < n; i++)
        ranked[i] = (Ranked){short_value(kind, bits[i]), i, bits[i]};
    qsort_r(ranked, n, sizeof *ranked, by_value_then_index, &descending);
    uint16_t *sorted = host_array(uint16_t, n);
    for (size_t i = 0; i < n; i++)
        sorted[i] = ranked[i].bits;
    return sorted;
}

static uint16_t *shuffled_patterns(size_t copies)
{
    uint16_t *bits = every_pattern(copies);
    for (size_t i = 1; i < copies * SHORT_PATTERNS; i++) {
        const size_t other = random_below(i + 1);
        const uint16_t own = bits[i];
        bits[i] = bits[other];
        bits[other] = own;
    }
    return bits;
}

static void assert_sorts(rj_kind kind, const uint16_t *bits, size_t n, size_t misalignment, bool descending)
{
    uint16_t *keys = placed(bits, misalignment + n) + misalignment;
    assert_ok(rj_sort(rj, short_array(kind, keys, n), descending ? rj_greater : rj_less));
    assert_items(keys, stably_sorted(kind, bits + misalignment, n, descending), n);
}

/* A GPU counts the values if each of its multiprocessors has 32,768 or more. */
static size_t copies_for_counting(void)
{
    return running_on(ON_CARD) ? 90 : 3;
}

TEST(a_long_sort_orders_every_half_and_keeps_its_bits)
{
    const size_t n = copies_for_counting() * SHORT_PATTERNS;
    const uint16_t *bits = shuffled_patterns(copies_for_counting());
    assert_sorts(RJ_F16, bits, n, 0, false);
    assert_sorts(RJ_F16, bits, n - 1000, 3, true);
}

/* Both counters of one word overflow 16 bits, and whole rounds have no ties, or nothing else. */
TEST(a_long_sort_of_few_halves_counts_past_16_bits)
{
    static const uint16_t common[] = {0x3C00, 0xBC00, 0x3C00, 0xBC00, 0x3C01, 0x7C00};
    static const uint16_t ties[] = {0, SHORT_SIGN, 0x7C01, 0xFFFF};
    const size_t n = running_on(ON_CARD) ? 30000001 : 900001;
    uint16_t *bits = host_array(uint16_t, n);
    for (size_t i = 0; i < n; i++)
        bits[i] = i < 70000 || !random_below(100000) ? ties[random_below(COUNT(ties))]
                                                     : common[random_below(COUNT(common))];

    /* Each class of equals is a stable selection from the input. */
    static const uint16_t order[] = {0xBC00, 0, 0x3C00, 0x3C01, 0x7C00, 0x7FFF};
    uint16_t *want = host_array(uint16_t, n);
    uint16_t *next = want;
    for (size_t k = 0; k < COUNT(order); k++)
        for (size_t i = 0; i < n; i++) {
            const uint16_t magnitude = bits[i] % SHORT_SIGN;
            if (order[k] == (magnitude > 0x7C00 ? 0x7FFF : magnitude ? bits[i] : 0))
                *next++ = bits[i];
        }
    uint16_t *keys = placed(bits, n);
    assert_ok(rj_sort(rj, short_array(RJ_F16, keys, n), rj_less));
    assert_items(keys, want, n);
}

SLOW_TEST(each_method_of_sorting_orders_short_floats)
{
    const uint16_t *bits = shuffled_patterns(copies_for_counting());
    assert_sorts(RJ_BF16, bits, copies_for_counting() * SHORT_PATTERNS, 0, true);
    assert_sorts(RJ_BF16, bits, 120000, 0, false);
    assert_sorts(RJ_F16, bits, SHORT_PATTERNS, 0, true);
}

SLOW_TEST(the_top_k_of_each_row_of_halves_is_the_start_of_its_stable_sort)
{
    enum { ROWS = 3, WIDTH = 2 * SHORT_PATTERNS / ROWS, K = 50 };
    uint16_t *bits = shuffled_patterns(2);
    /* The first row keeps its NaNs, and the last has its zeros at the top. */
    for (size_t i = WIDTH; i < (size_t)ROWS * WIDTH; i++)
        bits[i] = i < (size_t)2 * WIDTH ? bits[i] & 0xBFF0
                  : i % 500             ? (bits[i] | SHORT_SIGN) & 0xBFFF
                                        : bits[i] & SHORT_SIGN;
    uint16_t *top = blank(uint16_t, (size_t)ROWS * K);
    const rj_iter in = short_array(RJ_F16, placed(bits, (size_t)ROWS * WIDTH), (size_t)ROWS * WIDTH);
    assert_ok(rj_segmented_top_k(rj, rj_rows(ROWS, WIDTH), in, short_array(RJ_F16, top, (size_t)ROWS * K), K,
                                 rj_greater));
    for (size_t row = 0; row < ROWS; row++)
        assert_items(top + row * K, stably_sorted(RJ_F16, bits + row * WIDTH, WIDTH, true), K);
}

/* ---- As bytes ---- */

RJ_DECLARE(typedef struct { uint16_t raw; } OwnHalf;);
RJ_FUNCTION(OwnHalf, own_negated, (OwnHalf x), { return (OwnHalf){x.raw ^ 0x8000}; });
RJ_FUNCTION(rj_bfloat16, bfloat_at, (rj_float16 x, const rj_bfloat16 *table), { return table[x.bits % 2]; });

SLOW_TEST(a_struct_of_two_bytes_still_stands_for_a_short_float)
{
    uint16_t *bits = placed(((uint16_t[]){0x7C01, 0x3C00}), 2);
    const rj_iter halves = short_array(RJ_F16, bits, 2);
    assert_ok(rj_transform(rj, halves, halves, rj_fn(own_negated)));
    assert_values(bits, 0xFC01, 0xBC00);

    /* To a function, the library's structs are numbers. */
    float *out = blank(float, 2);
    const rj_functor look_up = rj_bind(rj_fn(bfloat_at), input_of(OwnHalf, {0x4000}, {0xBF80}));
    assert_ok(rj_transform(rj, halves, rj_array(out, 2), look_up));
    assert_values(out, -1, 2);
}

RJ_DECLARE(typedef struct {
    OwnHalf weight;
    int32_t id;
} OwnEntry;);
RJ_FUNCTION(int32_t, bits_plus_id, (OwnEntry entry), { return entry.weight.raw + entry.id; });

TEST_ON(ON_CPU, a_zip_with_halves_stands_for_a_struct_that_keeps_them_as_integers)
{
    int32_t *out = blank(int32_t, 1);
    const rj_iter weights = input_of(rj_float16, {0x3C00});
    const rj_iter ids = input_of(int32_t, 5);
    assert_ok(rj_transform(rj, rj_zip(weights, ids), rj_scalar(out), rj_fn(bits_plus_id)));
    assert_values(out, 0x3C05);
    assert_refused(rj_transform(rj, rj_zip(ids, weights), rj_scalar(out), rj_fn(bits_plus_id)), RJ_ERROR_TYPE,
                   "number 0, counting from 0, is uint16_t");
}

/* In half precision, 2048 + 1 is 2048. */
SLOW_TEST(halves_in_a_zip_accumulate_in_float_though_a_struct_receives_them)
{
    OwnEntry *sums = blank(OwnEntry, 3);
    const rj_iter in = rj_zip(input_of(rj_float16, {0x3C00}, {0x3C00}, {0x3C00}), input_of(int32_t, 1, 2, 3));
    const OwnEntry init = {{0x6800}, 10};
    assert_ok(rj_exclusive_scan(rj, in, rj_array(sums, 3), rj_constant(init), rj_plus));
    const OwnEntry last = fetched(sums, 3)[2];
    assert_int_equal(last.weight.raw, 0x6801);
    assert_int_equal(last.id, 13);
}
