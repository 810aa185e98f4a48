/* rj_exact_plus of a whole input. Results are compared, bit for bit, with big integers. */
#include <fenv.h>

#include "tests/algorithms/exact_terms.h"

#define LIST(...) ((const double[]){__VA_ARGS__}), COUNT(((const double[]){__VA_ARGS__}))

static void check_sum(Format format, Format result, double init, const double *x, size_t n)
{
    void *got = blank_in(result, 1);
    const double want = true_sum(result, init, x, n);
    assert_ok(
        rj_reduce(rj, input_in(format, x, n), constant_in(format, init), rj_exact_plus, array_in(result, got, 1)));
    assert_sums(result, got, &want, 1);
}

static void check_sums(Format format)
{
    /* Each length takes two patterns, or all where that is quick. Big integers are too slow for the longest. */
    enum { LONG = 100000, LONGEST = 2000003 };
    size_t turn = 0;
    EACH_SIZE(size) {
        const size_t n = size < LONGEST ? size : LONGEST;
        for (size_t k = 0; k < (running_on(ON_STANDIN) || n > LONG ? 2 : PATTERNS); k++) {
            const double *x = hard_terms(format, (Pattern)(turn++ % PATTERNS), n + 1);
            check_sum(format, format, x[n], x, n);
        }
    }
    EACH_PATTERN(pattern)
        check_sum(format, format, 0, hard_terms(format, pattern, SEVERAL_TILES), SEVERAL_TILES);
}

TEST(exact_sum_of_floats_is_the_true_sum_rounded_once)
{
    check_sums(floats);
}

TEST(exact_sum_of_doubles_is_the_true_sum_rounded_once)
{
    check_sums(doubles);
}

/* The reference is checked too. */
static void check_known_sum(Format format, double want, const double *x, size_t n)
{
    const double reference = true_sum(format, -0.0, x, n);
    assert_items(&reference, &want, 1);
    check_sum(format, format, -0.0, x, n);
}

TEST(exact_sums_round_ties_to_even_and_see_the_least_bit)
{
    check_known_sum(floats, 1, LIST(1, 0x1p-24));
    check_known_sum(floats, 1 + 0x1p-22, LIST(1 + 0x1p-23, 0x1p-24));
    check_known_sum(floats, 1 + 0x1p-23, LIST(1, 0x1p-24, 0x1p-149));
    check_known_sum(floats, -1 - 0x1p-23, LIST(-1 - 0x1p-23, -0x1p-24, 0x1p-149));
    check_known_sum(floats, 1 - 0x1p-24, LIST(1, -0x1p-25, -0x1p-149));
    check_known_sum(floats, 0x1p-126 - 0x1p-149, LIST(0x1p-126, -0x1p-149));
    for (int place = 54; place < 200; place += 9)
        check_known_sum(doubles, 1 + 0x1p-52, LIST(1, 0x1p-53, ldexp(1, -place)));
    check_known_sum(doubles, 1, LIST(1, 0x1p-53));
    check_known_sum(doubles, 2, LIST(2 - 0x1p-52, 0x1p-53));
    check_known_sum(doubles, 0x1p1000 + 0x1p948, LIST(0x1p1000, 0x1p947, 0x1p-1074));
    check_known_sum(doubles, -0x1p-1074, LIST(DBL_MAX, -0x1p-1074, -DBL_MAX));
}

TEST(exact_sums_overflow_only_if_the_true_sum_does)
{
    check_known_sum(floats, FLT_MAX, LIST(FLT_MAX, FLT_MAX, -FLT_MAX));
    check_known_sum(floats, FLT_MAX, LIST(FLT_MAX, 0x1p103, -0x1p-149));
    check_known_sum(floats, INFINITY, LIST(FLT_MAX, 0x1p103));
    check_known_sum(doubles, -DBL_MAX, LIST(-DBL_MAX, -DBL_MAX, DBL_MAX));
    check_known_sum(doubles, -DBL_MAX, LIST(-DBL_MAX, -0x1p970, 0x1p-1074));
    check_known_sum(doubles, -INFINITY, LIST(-DBL_MAX, -0x1p970));
}

TEST(exact_sums_treat_infinities_nans_and_zeros_as_ieee_addition_does)
{
    for (size_t k = 0; k < 2; k++) {
        const Format format = k ? doubles : floats;
        check_known_sum(format, INFINITY, LIST(-FLT_MAX, INFINITY, -FLT_MAX, INFINITY));
        check_known_sum(format, -INFINITY, LIST(1, -INFINITY));
        check_known_sum(format, NAN, LIST(INFINITY, 1, -INFINITY));
        check_known_sum(format, NAN, LIST(INFINITY, -NAN));
        check_known_sum(format, -0.0, LIST(-0.0, -0.0));
        check_known_sum(format, 0, LIST(-0.0, 0));
        check_known_sum(format, 0, LIST(-1, 1));
    }

    /* This NaN's payload lies in its low word alone. */
    const union {
        uint64_t bits;
        double value;
    } signalling = {0x7FF0000000000001};
    check_sum(doubles, doubles, 0, &signalling.value, 1);
}

SLOW_TEST(exact_sums_round_straight_to_the_type_of_the_output)
{
    /* By way of a double, the first would be a tie. */
    check_sum(doubles, floats, 0, LIST(1, 0x1p-24, 0x1p-1000));
    check_sum(doubles, floats, 0, LIST(0x1p-150));
    check_sum(doubles, floats, 0, LIST(0x1p-150, 0x1p-1074));
    check_sum(doubles, floats, 0, LIST(-0x1p-151));
    check_sum(doubles, floats, 0, LIST(-0x1p-1074));
    EACH_PATTERN(pattern) {
        check_sum(doubles, floats, 0, hard_terms(doubles, pattern, 3000), 3000);
        check_sum(floats, doubles, 0, hard_terms(floats, pattern, 3000), 3000);
    }
}

SLOW_TEST(exact_sum_of_floats_does_not_round_a_wider_init)
{
    float *got = blank(float, 1);
    const rj_iter in = input_of(float, -0x1p24F, 0x1p-30F);
    assert_ok(rj_reduce(rj, in, rj_constant(0x1p24 + 0x1p-28), rj_exact_plus, rj_scalar(got)));
    assert_values(got, 0x5p-30F);
    assert_ok(rj_reduce(rj, in, rj_constant((1 << 24) + 1), rj_exact_plus, rj_scalar(got)));
    assert_values(got, 1);
}

TEST(exact_sum_reads_misaligned_arrays_and_may_overwrite_its_input)
{
    const size_t n = 5000;
    const double *x = hard_terms(floats, CANCELLING, n);
    float *in = placed((float *)stored_as(floats, x, n), n);
    const double want = true_sum(floats, -0.0, x + 1, n - 1);
    assert_ok(rj_reduce_nonempty(rj, rj_array(in + 1, n - 1), rj_exact_plus, rj_scalar(in + 1)));
    assert_sums(floats, in + 1, &want, 1);
}

SLOW_TEST(exact_sums_take_transformed_inputs_and_zips)
{
    const size_t n = 5000;
    const double *x = hard_terms(floats, CANCELLING, n);
    const double *y = hard_terms(doubles, BAND, n);
    const double want[] = {true_sum(floats, 1, x, n), true_sum(doubles, 1, y, n), -true_sum(floats, 0, x, n)};
    float *narrow = blank(float, 1);
    double *wide = blank(double, 1);
    assert_ok(rj_reduce(rj, rj_zip(input_in(floats, x, n), input_in(doubles, y, n)), rj_constant(1), rj_exact_plus,
                        rj_zip(rj_scalar(narrow), rj_scalar(wide))));
    assert_sums(floats, narrow, &want[0], 1);
    assert_sums(doubles, wide, &want[1], 1);
    assert_ok(rj_transform_reduce(rj, input_in(floats, x, n), rj_negate, rj_constant(0), rj_exact_plus,
                                  rj_scalar(narrow)));
    assert_sums(floats, narrow, &want[2], 1);
}

/* ---- The CPU's condensing of blocks, which uses floating-point arithmetic ---- */

/* A rounded sum shows only its leading bits. So that is taken away again and again, until nothing is left. */
static void check_every_bit(rj_exact_sum total, const double *x, size_t n)
{
    BigSum sum = big_sum_of_none();
    big_sum_add(&sum, 0);
    for (size_t i = 0; i < n; i++)
        big_sum_add(&sum, x[i]);
    double leading = 0;
    do {
        assert_ok(rj_reduce_nonempty(rj, rj_scalar(&total), rj_exact_plus, rj_scalar(&leading)));
        assert_values(&leading, rounded_to(doubles, &sum));
        big_sum_add(&sum, -leading);
        assert_ok(rj_reduce(rj, rj_scalar(&total), rj_constant(-leading), rj_exact_plus, rj_scalar(&total)));
    } while (leading != 0 && isfinite(leading));
}

/* Adds the terms up in one floating-point environment, and checks them in the default one. */
static void check_in_environment(const fenv_t *environment, Format format, const double *x, size_t n)
{
    const rj_iter in = input_in(format, x, n);
    rj_exact_sum total;
    fesetenv(environment);
    const rj_status status = rj_reduce(rj, in, rj_constant(0), rj_exact_plus, rj_scalar(&total));
    fesetenv(FE_DFL_ENV);
    assert_ok(status);
    check_every_bit(total, x, n);
}

static double *terms_between(Format format, int least, int greatest, size_t n)
{
    double *x = host_array(double, n);
    for (size_t i = 0; i < n; i++) {
        const double term = random_term(format, least, greatest);
        x[i] = format.kind == RJ_F32 ? (float)term : term;
    }
    return x;
}

TEST_ON(ON_CPU, exact_sums_keep_every_bit_on_any_number_of_threads)
{
    enum { N = 200000 };
    EACH_PATTERN(pattern) {
        assert_ok(rj_set_threads(rj, 1 + (int)pattern));
        check_in_environment(FE_DFL_ENV, floats, hard_terms(floats, pattern, N), N);
        check_in_environment(FE_DFL_ENV, doubles, hard_terms(doubles, pattern, N), N);
    }
}

/* A block gets as few passes as its range of exponents allows. Terms of one sign bring its sums nearest to
 * rounding. */
TEST_ON(ON_CPU, exact_sums_keep_every_bit_at_each_range_of_exponents)
{
    enum { N = 2048 };
    for (int k = 0; k < 2 * 420; k++) {
        const int range = k / 2;
        const Format format = range < 240 && k % 2 ? floats : doubles;
        const int bottom = format.kind == RJ_F32 ? -120 : random_between(-1000, 600);
        const double *small = terms_between(format, bottom, bottom + range, N);
        double *x = terms_between(format, bottom + range, bottom + range, N);
        for (size_t i = 0; i < N; i++) {
            const double large = fabs(x[i]) < ldexp(0.5, bottom + range) ? ldexp(0.75, bottom + range) : x[i];
            x[i] = fabs(i % 8 ? large : small[i]);
        }
        check_in_environment(FE_DFL_ENV, format, x, N);
    }
}

TEST_ON(ON_CPU, exact_sums_ignore_the_rounding_mode)
{
    enum { N = 5000 };
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int k = 0; k < 64; k++) {
        fenv_t directed;
        fesetround(modes[k % 3]);
        fegetenv(&directed);
        fesetround(FE_TONEAREST);
        check_in_environment(&directed, doubles, terms_between(doubles, 0, 4 * k, N), N);

        /* Here each term is deposited by itself. Equal ones, at each place in a limb, fill it soonest. */
        const Format format = k < 32 ? floats : doubles;
        double *x = host_array(double, N);
        for (size_t i = 0; i < N; i++)
            x[i] = ldexp(1 - ldexp(1, -format.mant_dig), k);
        check_in_environment(&directed, format, x, N);
    }
}

#if defined(__x86_64__) && defined(__GLIBC__)
TEST_ON(ON_CPU, exact_sums_keep_subnormals_that_the_processor_would_flush)
{
    enum { N = 3000, FLUSH_TO_ZERO = 1 << 15, DENORMALS_ARE_ZERO = 1 << 6 };
    fenv_t flushing;
    fegetenv(&flushing);
    flushing.__mxcsr |= FLUSH_TO_ZERO | DENORMALS_ARE_ZERO;

    /* At first the terms are subnormal, and later only their low parts are. */
    for (int k = 0; k < 160; k++) {
        const Format format = k % 2 ? doubles : floats;
        const int least = format.min_exp - 5 + k / 2;
        check_in_environment(&flushing, format, terms_between(format, least, least + 5, N), N);
    }
}
#endif

/* ---- The other kinds of number ---- */

static void check_short_sums(Format format, rj_iter in, rj_iter out)
{
    /* Rounded by way of the nearest float, the first two would be ties. */
    const double half_place = ldexp(1, 10 - format.mant_dig);
    const double greatest = ldexp(1 - ldexp(1, -format.mant_dig), format.max_exp);
    double cases[40][4] = {{1024, half_place, 0x1p-24, 0},
                           {1024, 3 * half_place, -0x1p-24, 0},
                           {greatest, greatest, -greatest, 0},
                           {-greatest, -greatest, 0, 0}};
    for (size_t k = 4; k < COUNT(cases); k++)
        for (size_t i = 0; i < 4; i++)
            cases[k][i] = random_term(format, format.min_exp, k % 2 ? format.max_exp : format.min_exp + 12);

    for (size_t k = 0; k < COUNT(cases); k++) {
        double got = 0;
        assert_ok(rj_copy(rj, ALL(cases[k]), in));
        assert_ok(rj_reduce(rj, in, rj_constant(0), rj_exact_plus, out));
        assert_ok(rj_copy(rj, out, rj_scalar(&got)));
        assert_values(&got, true_sum(format, 0, cases[k], 4));
    }
}

SLOW_TEST(exact_sums_of_short_floats_are_rounded_once)
{
    check_short_sums((Format){RJ_F16, 2, 11, -13, 16}, rj_array(blank(rj_float16, 4), 4),
                     rj_scalar(blank(rj_float16, 1)));
    check_short_sums((Format){RJ_BF16, 2, 8, FLT_MIN_EXP, FLT_MAX_EXP}, rj_array(blank(rj_bfloat16, 4), 4),
                     rj_scalar(blank(rj_bfloat16, 1)));
}

TEST(exact_plus_refuses_complex_numbers_and_wide_integers)
{
    const rj_iter x = input_of(float, 1);
    const rj_iter zero = rj_constant(0);
    const rj_iter others[] = {rj_scalar(blank(float _Complex, 1)), rj_scalar(blank(double _Complex, 1)),
                              rj_scalar(blank(__int128, 1))};
    for (size_t k = 0; k < COUNT(others); k++) {
        assert_refused(rj_reduce(rj, others[k], zero, rj_exact_plus, x), RJ_ERROR_TYPE, "rj_exact_plus");
        assert_refused(rj_reduce(rj, x, others[k], rj_exact_plus, x), RJ_ERROR_TYPE, "rj_exact_plus");
        assert_refused(rj_reduce(rj, x, zero, rj_exact_plus, others[k]), RJ_ERROR_TYPE, "rj_exact_plus");
    }
}
