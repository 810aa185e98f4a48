/* Complex numbers: their arithmetic and equality, the lack of an order, and their likeness to pairs of reals. */
#include <complex.h>
#include <float.h>
#include <math.h>

#include "tests/harness/created.h"

static double complex complex_of(double re, double im)
{
    double complex z = re;
    __imag__ z = im;
    return z;
}

TEST_ON(ON_CPU, complex_numbers_are_known_by_their_types)
{
    assert_int_equal(rj_type_of(float complex).kind, RJ_COMPLEX_F32);
    assert_int_equal(rj_type_of(const double complex).kind, RJ_COMPLEX_F64);
    assert_int_equal(rj_type_of(long double complex).kind, RJ_BYTES);
}

/* Gaussian integers, whose sums are exact. The array is aligned only for a float. */
TEST(sums_of_complex_floats_match_a_loop)
{
    EACH_SIZE(n) {
        float *parts = host_array(float, 2 * n + 1);
        float complex *want = host_array(float complex, n);
        float complex total = 0;
        for (size_t i = 0; i < n; i++) {
            parts[2 * i + 1] = (float)random_below(7) - 3;
            parts[2 * i + 2] = (float)random_below(5) - 2;
            total += (float complex)complex_of(parts[2 * i + 1], parts[2 * i + 2]);
            want[i] = total;
        }
        float complex *items = (float complex *)(placed(parts, 2 * n + 1) + 1);
        double complex sum = 1;
        assert_ok(rj_reduce(rj, rj_array(items, n), rj_constant(I), rj_plus, rj_scalar(&sum)));
        assert_true(sum == total + I);
        assert_ok(rj_inclusive_scan(rj, rj_array(items, n), rj_array(items, n), rj_plus));
        assert_items(items, want, n);
    }
}

/* ---- Products, quotients and magnitudes ---- */

static bool is_infinite(long double complex z)
{
    return isinf(creall(z)) || isinf(cimagl(z));
}

static bool is_nan(long double complex z)
{
    return !is_infinite(z) && (isnan(creall(z)) || isnan(cimagl(z)));
}

/* Any infinity is as good as another, and so is any NaN. */
static void assert_near(double complex got, long double complex want, double epsilon, const char *what, size_t i)
{
    const bool is_near = is_infinite((double complex)want) ? is_infinite(got)
                         : is_nan(want)                    ? is_nan(got)
                                        : cabsl(got - want) <= 4 * epsilon * cabsl(want) + DBL_MIN;
    if (!is_near)
        fail_msg("%s %zu is %a %+ai, not %La %+Lai.", what, i, creal(got), cimag(got), creall(want), cimagl(want));
}

static double part_from(int least_exponent, int exponents)
{
    static const double edges[] = {0, -0.0, 1, -2, INFINITY, -INFINITY, NAN};
    if (!random_below(4))
        return edges[random_below(COUNT(edges))];
    return ldexp((double)(int64_t)random_bits(), least_exponent - 63 + (int)random_below((size_t)exponents));
}

#define ASSERT_ARITHMETIC(Real, epsilon, least_exponent, exponents) \
    { \
        enum { N = 20000 }; \
        Real complex *a = host_array(Real complex, 2 * (size_t)N); \
        Real complex *b = a + N; \
        for (size_t i = 0; i < 2 * (size_t)N; i++) { \
            const double re = part_from(least_exponent, exponents); \
            a[i] = (Real complex)complex_of(re, part_from(least_exponent, exponents)); \
        } \
        Real complex *products = host_array(Real complex, N); \
        Real complex *quotients = host_array(Real complex, N); \
        Real *magnitudes = host_array(Real, N); \
        const rj_iter both = rj_zip(input(a, N), input(b, N)); \
        assert_ok(rj_transform(rj, rj_zip(both, both, input(a, N)), \
                               rj_zip(rj_array(products, N), rj_array(quotients, N), rj_array(magnitudes, N)), \
                               rj_members(rj_multiplies, rj_divides, rj_abs))); \
        for (size_t i = 0; i < N; i++) { \
            assert_near(products[i], a[i] * b[i], 0, "Product", i); \
            assert_near(quotients[i], (long double complex)a[i] / b[i], epsilon, "Quotient", i); \
            assert_near(magnitudes[i], cabsl(a[i]), epsilon, "Magnitude", i); \
        } \
    }

/* The doubles' squares would overflow and underflow. */
TEST(complex_products_quotients_and_magnitudes_are_those_of_c){
    ASSERT_ARITHMETIC(float, FLT_EPSILON, -50, 100) ASSERT_ARITHMETIC(double, DBL_EPSILON, -1000, 2024)}

SLOW_TEST(a_complex_number_equals_a_real_one_only_by_value)
{
    const rj_iter z = input_of(float complex, 0x1p24F, 0x1p24F + I, NAN, 0x1p24F);
    const rj_iter x = input_of(int32_t, 1 << 24, 1 << 24, 0, (1 << 24) + 1);
    bool *equal = blank(bool, 4);
    assert_ok(rj_transform(rj, rj_zip(z, x), rj_array(equal, 4), rj_equal_to));
    assert_values(equal, true, false, false, false);
}

SLOW_TEST(a_complex_counter_steps_in_both_parts)
{
    float complex *out = blank(float complex, 3);
    assert_ok(rj_sequence(rj, rj_array(out, 3), rj_constant(1), rj_constant(2 + 3 * I)));
    assert_values(out, 1, 3 + 3 * I, 5 + 6 * I);
}

/* ---- Order ---- */

TEST(what_needs_an_order_refuses_complex_numbers)
{
    const rj_iter z = input_of(double complex, 1, I, 2);
    const rj_iter out = rj_array(blank(double complex, 3), 3);
    const rj_iter counts = rj_array(blank(int, 2), 2);
    size_t index = 0;
    assert_refused(rj_sort(rj, z, rj_less), RJ_ERROR_TYPE, "double _Complex", "no order");
    assert_refused(rj_sort(rj, rj_zip(input_of(int, 1, 2, 3), z), rj_greater), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_top_k(rj, z, out, rj_less), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_min_element(rj, z, rj_less, &index), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_reduce(rj, z, rj_constant(0), rj_max, out), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_reduce(rj, input_of(float, 1), rj_constant(I), rj_min, out), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_histogram_even(rj, z, counts, rj_constant(0), rj_constant(2)), RJ_ERROR_TYPE, "real numbers");
    assert_refused(rj_histogram_range(rj, z, counts, input_of(float, 0, 1, 2)), RJ_ERROR_TYPE, "no order");
    assert_refused(rj_transform(rj, rj_zip(z, z), out, rj_modulus), RJ_ERROR_TYPE, "integers");
}

SLOW_TEST(complex_numbers_sort_by_their_magnitudes)
{
    float complex *z = placed(((float complex[]){3 + 4 * I, -2, 4 - 3 * I, 1 + I}), 4);
    assert_ok(rj_sort(rj, rj_array(z, 4), rj_by(rj_abs, rj_less)));
    assert_values(z, 1 + I, -2, 3 + 4 * I, 4 - 3 * I);
}

/* ---- As pairs ---- */

RJ_DECLARE(
    typedef struct { float re, im; } OwnComplex; typedef struct {
        float complex z;
        int32_t tag;
    } Tagged;);
RJ_FUNCTION(OwnComplex, own_swapped, (OwnComplex z), { return (OwnComplex){z.im, z.re}; });
RJ_FUNCTION(float complex, scaled_by_tag, (Tagged item), { return item.z * item.tag; });

SLOW_TEST(a_struct_or_a_zip_of_two_reals_stands_for_a_complex_number)
{
    float complex *z = blank(float complex, 2);
    const rj_iter re = input_of(float, 1, 2);
    const rj_iter im = input_of(float, 3, 4);
    assert_ok(rj_copy(rj, rj_zip(re, im), rj_array(z, 2)));
    assert_ok(rj_transform(rj, rj_array(z, 2), rj_array(z, 2), rj_fn(own_swapped)));
    assert_values(z, 3 + I, 4 + 2 * I);

    float *parts = blank(float, 4);
    const rj_iter split = rj_zip(rj_array(parts, 2), rj_array(parts + 2, 2));
    assert_ok(rj_transform(rj, rj_zip(re, im, input_of(int32_t, 2, -1)), split, rj_fn(scaled_by_tag)));
    assert_values(parts, 2, -2, 6, -4);
}

TEST_ON(ON_CPU, a_replacing_copy_joins_a_zip_into_complex_numbers)
{
    float complex *z = blank(float complex, 2);
    const rj_iter parts = rj_zip(input_of(float, 1, 0), input_of(float, 3, 4));
    assert_ok(rj_replace_copy_if(rj, parts, rj_array(z, 2), rj_by(rj_member(0), rj_logical_not),
                                 rj_zip(rj_constant(5.0), rj_constant(6.0))));
    assert_values(z, 1 + 3 * I, 5 + 6 * I);
}

/* ---- Functions that are made at run time ---- */

static void turn(void *state, void *result, void *const *arguments)
{
    (void)state;
    RESULT(__int128) = (__int128)cimagf(ARGUMENT(float complex, 0) * I) << 64;
}

SLOW_TEST(created_text_takes_and_gives_the_numbers_that_are_not_standard)
{
    const rj_functor f = created("#include <complex.h>\n"
                                 "static _Float16 narrowed(float x) { return x; }\n"
                                 "__int128 f(float complex z) { return (__int128)narrowed(cimagf(z * I)) << 64; }",
                                 turn, NULL);
    double *out = blank(double, 2);
    assert_ok(rj_transform(rj, input_of(rj_float16, {0x3C00}, {0x4200}), rj_array(out, 2), f));
    assert_values(out, 0x1p64, 0x3p64);
    rj_functor_destroy(f);

    /* Without the header, its macros' names are free. */
    rj_functor_destroy(created("int f(int I, int complex) { return I + complex; }", NULL, NULL));
}
