/* A user's own functions as functors: RJ_FUNCTION, plain pointers, and definitions made by hand. */
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
RJ_DECLARE(
    enum { SCALE = 10 };
    typedef struct { int32_t low, high; } Range;
    static int32_t scaled(int32_t x) { return x * SCALE; }
);
// clang-format on
#define OFFSET 5
RJ_FUNCTION(Range, around, (int32_t x), { return (Range){scaled(x) - OFFSET, scaled(x) + OFFSET}; });
RJ_FUNCTION(int32_t, width_around, (int32_t x), { return around(x).high - around(x).low + x; });
RJ_FUNCTION(int32_t, width, (const Range *range), { return range->high - range->low; });
RJ_FUNCTION(int16_t, halved, (int16_t x), { return (int16_t)(x / 2); });
RJ_FUNCTION(void, no_result, (int32_t x), { (void)x; });
RJ_FUNCTION(double, polynomial,
            (int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, int64_t f, float g, double h),
            { return a + 1e1 * b + 1e2 * c + 1e3 * d + 1e4 * e + 1e5 * (double)f + 1e6 * g + 1e7 * h; });
RJ_FUNCTION(int, by_width, (const void *a, const void *b), {
    const Range *x = a;
    const Range *y = b;
    return width(x) - width(y);
});

TEST(an_rj_function_sees_its_files_declarations_and_macros)
{
    Range *out = blank(Range, 2);
    assert_ok(rj_transform(rj, input_of(int32_t, 1, -2), rj_array(out, 2), rj_fn(around)));
    assert_values(out, {5, 15}, {-25, -15});
}

TEST(an_rj_function_may_call_an_earlier_one)
{
    int32_t *out = blank(int32_t, 2);
    assert_ok(rj_transform(rj, input_of(int32_t, 1, 2), rj_array(out, 2), rj_fn(width_around)));
    assert_values(out, 11, 12);
}

TEST(a_pointer_parameter_receives_the_address_of_its_element)
{
    int32_t *out = blank(int32_t, 2);
    assert_ok(rj_transform(rj, input_of(Range, {1, 4}, {0, 9}), rj_array(out, 2), rj_fn(width)));
    assert_values(out, 3, 9);
    assert_ok(rj_transform(rj, rj_zip(rj_counting(1), rj_constant(9)), rj_array(out, 2), rj_fn(width)));
    assert_values(out, 8, 7);
}

TEST(a_functors_arguments_and_results_convert_as_in_a_c_call)
{
    float *out = blank(float, 3);
    assert_ok(rj_transform(rj, input_of(double, 7.9, -7.9, 1e9), rj_array(out, 3), rj_fn(halved)));
    assert_values(out, 3, -3, 16383);
}

TEST(zips_are_spread_over_up_to_eight_parameters)
{
    double *out = blank(double, 1);
    const rj_iter in = rj_zip(input_of(int32_t, 1), rj_constant(2), rj_constant(3), rj_constant(4), rj_constant(5),
                              rj_constant(6), rj_constant(7), rj_constant(8));
    assert_ok(rj_transform(rj, in, rj_scalar(out), rj_fn(polynomial)));
    assert_values(out, 87654321);
}

TEST(a_comparator_may_have_the_signature_that_qsort_takes)
{
    Range *ranges = placed(((Range[]){{0, 9}, {5, 6}, {1, 4}, {2, 3}}), 4);
    assert_ok(rj_sort(rj, rj_array(ranges, 4), rj_fn(by_width)));
    assert_values(ranges, {5, 6}, {2, 3}, {1, 4}, {0, 9});
}

TEST(a_function_that_does_not_fit_its_arguments_is_refused)
{
    const rj_iter x = input_of(int32_t, 1);
    const rj_iter wide = rj_zip(rj_indices(1), rj_indices(1));
    assert_refused(rj_transform(rj, x, x, rj_fn(polynomial)), RJ_ERROR_TYPE, "transform", "polynomial",
                   "8 parameters");
    assert_refused(rj_transform(rj, wide, x, rj_fn(width)), RJ_ERROR_TYPE, "transform", "f:");
    assert_refused(rj_transform(rj, x, x, rj_fn(around)), RJ_ERROR_TYPE, "transform", "convert");
    assert_refused(rj_transform(rj, x, x, rj_fn(no_result)), RJ_ERROR_TYPE, "transform", "returns nothing");
    assert_refused(rj_find_if(rj, x, rj_fn(around), NULL), RJ_ERROR_TYPE, "find_if", "predicate:", "bool");
}

/* ---- Functions with no text. test_lift.c has them on the GPU. ---- */

static double cubed(float x)
{
    return (double)x * x * x;
}

static uint16_t greatest_common_divisor(uint16_t a, uint16_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

static int by_string(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_remainder(const void *a, const void *b, void *divisor)
{
    return *(const int *)a % *(int *)divisor - *(const int *)b % *(int *)divisor;
}

static Range hull(Range a, Range b)
{
    return (Range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}
RJ_PROTOTYPE(Range, hull, (Range a, Range b));

static int32_t middle(Range range)
{
    return (range.low + range.high) / 2;
}

TEST_ON(ON_CPU, a_plain_function_of_numbers_is_a_functor)
{
    double *cubes = blank(double, 2);
    uint16_t *divisors = blank(uint16_t, 3);
    assert_ok(rj_transform(rj, input_of(int32_t, 2, -3), rj_array(cubes, 2), rj_fn(cubed)));
    assert_values(cubes, 8, -27);
    assert_ok(rj_inclusive_scan(rj, input_of(uint16_t, 60, 24, 9), rj_array(divisors, 3),
                                rj_fn(greatest_common_divisor)));
    assert_values(divisors, 60, 12, 3);
}

TEST_ON(ON_CPU, a_qsort_comparator_orders_and_tells_runs_apart)
{
    const char copy[] = "fig";
    const char *words[] = {"plum", "fig", "lime", copy};
    size_t runs = 0;
    assert_ok(rj_sort(rj, ALL(words), rj_fn(by_string)));
    assert_ptr_equal(words[1], copy);
    assert_string_equal(words[2], "lime");
    assert_ok(rj_reduce_by_key(rj, ALL(words), rj_constant(1), rj_discard(), rj_discard(), rj_fn(by_string),
                               rj_plus, &runs));
    assert_int_equal(runs, 3);
}

TEST_ON(ON_CPU, a_qsort_r_comparator_takes_its_argument_from_rj_bind)
{
    int x[] = {14, 20, 8, 11};
    int divisor = 5;
    assert_ok(rj_sort(rj, ALL(x), rj_bind(rj_fn(by_remainder), rj_scalar(&divisor))));
    assert_values(x, 20, 11, 8, 14);
}

TEST_ON(ON_CPU, a_prototype_describes_a_plain_function_of_any_signature)
{
    Range *out = blank(Range, 1);
    const rj_iter in = input_of(Range, {3, 4}, {-1, 0});
    assert_ok(rj_reduce(rj, in, input_of(Range, {2, 8}), rj_fn(hull), rj_scalar(out)));
    assert_values(out, {-1, 8});
    assert_refused(rj_transform(rj, in, rj_discard(), rj_fn(middle)), RJ_ERROR_TYPE, "middle", "RJ_PROTOTYPE");
}

TEST(a_null_function_is_refused)
{
    double (*const nothing)(float) = NULL;
    assert_refused(rj_transform(rj, rj_indices(1), rj_discard(), rj_fn(nothing)), RJ_ERROR_ARGUMENT, "f:", "null");
}

static int by_number(const void *a, const void *b)
{
    return strtod(*(const char *const *)a, NULL) < strtod(*(const char *const *)b, NULL) ? -1 : 1;
}

TEST_ON(ON_GPU, a_cuda_context_refuses_a_function_that_only_the_cpu_can_run)
{
    const char *words[] = {"12", "3"};
    assert_refused(rj_sort(rj, ALL(words), rj_fn(by_number)), RJ_ERROR_UNAVAILABLE, "by_number", "RJ_FUNCTION");
    assert_string_equal(words[0], "12");
}

/* ---- Definitions made by hand ---- */

static void add_state(ptrdiff_t n, char *const *at, const ptrdiff_t *step)
{
    for (ptrdiff_t i = 0; i < n; i++)
        *(int32_t *)(at[0] + i * step[0]) = *(int32_t *)(at[1] + i * step[1]) + *(int32_t *)at[2];
}

static rj_definition shift_by(int32_t *amount, const char *source)
{
    return (rj_definition){.size = sizeof(rj_definition),
                           .unit = amount,
                           .line = 123,
                           .arity = 1,
                           .file = "binding.py",
                           .name = "shift",
                           .source = source,
                           .loop = add_state,
                           .state = amount,
                           .returns = rj_type_of(int32_t),
                           .parameters = {{.type = rj_type_of(int32_t)}}};
}

TEST(a_function_definition_may_be_replaced_at_the_same_address_under_the_same_name)
{
    const char *const sources[] = {"int shift(int x) { return x + 1; }", "int shift(int x) { return x + 2; }"};
    int32_t *out = blank(int32_t, 1);
    for (int32_t amount = 1; amount <= 2; amount++) {
        const rj_definition definition = shift_by(&amount, sources[amount - 1]);
        assert_int_equal(rj_register(&definition), RJ_OK);
        const rj_functor shift = rj_functor_from(&definition);
        const rj_status status = rj_transform(rj, input_of(int32_t, 40), rj_scalar(out), shift);
        rj_unregister(&definition);
        assert_ok(status);
        assert_values(out, 40 + amount);
        assert_refused(rj_transform(rj, rj_indices(1), rj_scalar(out), shift), RJ_ERROR_ARGUMENT, "rj_register");
    }
}

TEST_ON(ON_GPU, a_function_that_does_not_compile_is_reported_at_its_file_and_line)
{
    int32_t amount = 0;
    int32_t *out = blank(int32_t, 1);
    const rj_definition definition = shift_by(&amount, "int shift(int x) { return x + host_variable; }");
    assert_int_equal(rj_register(&definition), RJ_OK);
    const rj_status status = rj_transform(rj, input_of(int32_t, 1), rj_scalar(out), rj_functor_from(&definition));
    rj_unregister(&definition);
    assert_refused(status, RJ_ERROR_COMPILE, "transform", "binding.py", "123", "host_variable");
    assert_blank(out, 1);
}

TEST_ON(ON_CPU, a_function_definition_of_a_later_release_is_accepted)
{
    int32_t amount = 2;
    int32_t out = 0;
    struct {
        rj_definition known;
        void *added;
    } later = {shift_by(&amount, NULL), &amount};
    later.known.size = sizeof later;
    assert_int_equal(rj_register(&later.known), RJ_OK);
    const rj_status status =
        rj_transform(rj, input_of(int32_t, 40), rj_scalar(&out), rj_functor_from(&later.known));
    rj_unregister(&later.known);
    assert_ok(status);
    assert_int_equal(out, 42);
}

TEST_ON(ON_CPU, a_faulty_function_definition_is_refused)
{
    rj_definition definition = shift_by(NULL, NULL);
    definition.arity = 9;
    assert_int_equal(rj_register(&definition), RJ_ERROR_LIMIT);
    assert_words(rj_error_message(NULL), "register", "shift", "9 parameters");
    definition.size = 0;
    assert_int_equal(rj_register(&definition), RJ_ERROR_ARGUMENT);
    assert_int_equal(rj_register(NULL), RJ_ERROR_ARGUMENT);
}
