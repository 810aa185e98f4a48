/* Plain functions on the GPU, from their machine code. tests/lift/ compares instructions and compilers' code. */
#include "tests/harness/programs.h"

#undef NDEBUG
#include <assert.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { N = 3000 };

typedef struct {
    int16_t shop;
    double price;
} Order;

static int by_price(const void *left, const void *right)
{
    const Order *a = left;
    const Order *b = right;
    return (a->price > b->price) - (a->price < b->price);
}

TEST_ON(ON_GPU, a_lifted_qsort_comparator_sorts_device_memory)
{
    Order *orders = host_array(Order, N);
    Order *want = host_array(Order, N);
    for (size_t i = 0; i < N; i++) {
        orders[i].shop = (int16_t)i;
        orders[i].price = (double)(i * 7 % 10);
    }
    for (size_t price = 0, count = 0; price < 10; price++)
        for (size_t i = 0; i < N; i++)
            if (orders[i].price == (double)price)
                memcpy(&want[count++], &orders[i], sizeof *want);
    Order *on_device = placed(orders, N);
    assert_ok(rj_sort(rj, rj_array(on_device, N), rj_fn(by_price)));
    assert_words(rj_explain(rj), "on the GPU", "machine code");
    assert_items(on_device, want, N);
}

static Order dearer(Order a, Order b)
{
    return b.price > a.price ? b : a;
}
RJ_PROTOTYPE(Order, dearer, (Order a, Order b));

TEST_ON(ON_GPU, a_lifted_function_takes_and_returns_a_padded_struct_by_value)
{
    Order *out = blank(Order, 1);
    assert_ok(rj_transform(rj, rj_zip(input_of(Order, {1, 2.5}), input_of(Order, {-2, 3.5})), rj_array(out, 1),
                           rj_fn(dearer)));
    assert_true(fetched(out, 1)->shop == -2 && fetched(out, 1)->price == 3.5);
}

static int by_rank(const void *a, const void *b, void *ranks)
{
    return ((const int *)ranks)[*(const int *)a] - ((const int *)ranks)[*(const int *)b];
}

TEST_ON(ON_GPU, a_lifted_function_reads_a_bound_array_within_its_bounds)
{
    const int ranks[] = {30, 10, 20};
    int *out = blank(int, 2);
    const rj_functor f = rj_bind(rj_fn(by_rank), ALL(ranks));
    assert_ok(rj_transform(rj, rj_zip(input_of(int, 0, 1), input_of(int, 2, 2)), rj_array(out, 2), f));
    assert_values(out, 10, -10);
    for (int stray = -1; stray <= 3; stray += 4)
        assert_refused(rj_transform(rj, rj_zip(input_of(int, 0, stray), input_of(int, 2, 2)), rj_array(out, 2), f),
                       RJ_ERROR_RANGE, "f:", "outside");
    assert_refused(rj_transform(rj, rj_zip(input_of(int, 0), input_of(int, 0)), rj_discard(),
                                rj_bind(rj_fn(by_rank), rj_array(ranks, 0))),
                   RJ_ERROR_UNAVAILABLE, "empty");
}

static int byte_at(const void *a, const void *b)
{
    return ((const char *)a)[*(const unsigned char *)b];
}

TEST_ON(ON_GPU, a_lifted_function_that_indexes_past_an_element_gives_a_range_error)
{
    int *out = blank(int, 1);
    assert_ok(
        rj_transform(rj, rj_zip(input_of(int, 0x07050301), input_of(char, 3)), rj_array(out, 1), rj_fn(byte_at)));
    assert_values(out, 7);
    assert_refused(rj_transform(rj, rj_zip(input_of(int, 1), input_of(char, 4)), rj_array(out, 1), rj_fn(byte_at)),
                   RJ_ERROR_RANGE, "outside an element");
}

static int ratio(int a, int b)
{
    return a / b;
}

TEST_ON(ON_GPU, a_lifted_division_that_would_fault_gives_a_range_error)
{
    int *out = blank(int, 1);
    assert_refused(rj_transform(rj, rj_zip(input_of(int, 1), input_of(int, 0)), rj_array(out, 1), rj_fn(ratio)),
                   RJ_ERROR_RANGE, "f:", "by zero");
    assert_refused(
        rj_transform(rj, rj_zip(input_of(int, INT_MIN), input_of(int, -1)), rj_array(out, 1), rj_fn(ratio)),
        RJ_ERROR_RANGE, "-1");
    assert_ok(rj_transform(rj, rj_zip(input_of(int, -7), input_of(int, 2)), rj_array(out, 1), rj_fn(ratio)));
    assert_values(out, -3);
}

static int checked_half(int x)
{
    assert(x % 2 == 0);
    return x / 2;
}

TEST_ON(ON_GPU, a_lifted_assertion_that_fails_gives_a_range_error)
{
    int *out = blank(int, 1);
    assert_refused(rj_transform(rj, input_of(int, 7), rj_array(out, 1), rj_fn(checked_half)), RJ_ERROR_RANGE,
                   "assertion");
    assert_ok(rj_transform(rj, input_of(int, 8), rj_array(out, 1), rj_fn(checked_half)));
    assert_values(out, 4);
}

static float third(float x)
{
    return x / 3;
}

TEST_ON(ON_GPU, lifting_declines_floats_while_the_rounding_mode_is_changed)
{
    float *out = blank(float, 1);
    const rj_iter in = input_of(float, 1);
    const rj_iter pair = rj_zip(input_of(int, 6), input_of(int, 2));
    assert_ok(rj_transform(rj, in, rj_array(out, 1), rj_fn(third)));
    assert_values(out, 1.0f / 3);
    fesetround(FE_DOWNWARD);
    const rj_status of_integers = rj_transform(rj, pair, rj_array(blank(int, 1), 1), rj_fn(ratio));
    const rj_status of_floats = rj_transform(rj, in, rj_array(out, 1), rj_fn(third));
    fesetround(FE_TONEAREST);
    assert_int_equal(of_integers, RJ_OK);
    assert_refused(of_floats, RJ_ERROR_UNAVAILABLE, "third", "rounded");
}

static float clamped(float x)
{
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

TEST_ON(ON_GPU, a_lifted_function_keeps_the_bits_of_a_nan_that_it_only_selects)
{
    const float x[] = {NAN, -__builtin_nanf("0x1234"), -0.0f, 0.5f};
    float *out = blank(float, COUNT(x));
    assert_ok(rj_transform(rj, input(x, COUNT(x)), rj_array(out, COUNT(x)), rj_fn(clamped)));
    assert_items(out, x, COUNT(x));
}

static double growth(double x)
{
    return pow(1.07, x);
}

TEST_ON(ON_GPU | SLOW, a_lifted_call_of_libm_gives_the_bits_that_it_gives_on_the_cpu)
{
    const float *x = random_floats(N);
    double *want = host_array(double, N);
    double *out = blank(double, N);
    for (size_t i = 0; i < N; i++)
        want[i] = growth(x[i]);
    assert_ok(rj_transform(rj, input(x, N), rj_array(out, N), rj_fn(growth)));
    assert_items(out, want, N);
}

CHILD(is_told_not_to_translate)
{
    int x = 6;
    use_context(RJ_CUDA);
    assert_refused(rj_transform(rj, rj_zip(rj_scalar(&x), rj_scalar(&x)), rj_discard(), rj_fn(ratio)),
                   RJ_ERROR_UNAVAILABLE, "ratio", "RAMJET_LIFT", "RJ_FUNCTION");
}

TEST_ON(ON_GPU, an_environment_variable_turns_lifting_off)
{
    run_child(is_told_not_to_translate, "RAMJET_LIFT=0");
}

/* ---- Threads ---- */

static int halved(int x)
{
    return x / 2;
}

static void *halve(void *number)
{
    rj_context *own = NULL;
    rj_status status = rj_context_create(RJ_CUDA, 0, &own);
    for (int k = 0; k < 4 && !status; k++)
        status = rj_transform(own, rj_scalar((int *)number), rj_scalar((int *)number), rj_fn(halved));
    rj_context_destroy(own);
    return status ? NULL : number;
}

TEST_ON(ON_GPU, threads_with_small_stacks_translate_one_function_at_once)
{
    pthread_t threads[4];
    int numbers[] = {16, 32, 48, 64};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)(256 + 32) << 10);
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_create(&threads[k], &attributes, halve, &numbers[k]), 0);
    for (size_t k = 0; k < COUNT(threads); k++) {
        void *result = NULL;
        pthread_join(threads[k], &result);
        assert_non_null(result);
    }
    pthread_attr_destroy(&attributes);
    assert_values(numbers, 1, 2, 3, 4);
}

static bool before(int32_t a, int32_t b)
{
    return a < b;
}

TEST_ON(ON_GPU | SLOW, auto_sends_a_long_host_sort_by_a_lifted_comparator_to_a_gpu_that_is_in_use)
{
    enum { LONG = 1 << 16 };
    use_context(RJ_AUTO);
    int32_t *x = host_array(int32_t, LONG);
    for (int32_t i = 0; i < LONG; i++)
        x[i] = LONG - 1 - i;
    assert_ok(rj_fill(rj, rj_array(blank(int32_t, 1), 1), rj_constant(0)));
    assert_ok(rj_sort(rj, rj_array(x, LONG), rj_fn(before)));
    assert_words(rj_explain(rj), "on the GPU", "machine code");
    for (int32_t i = 0; i < LONG; i++)
        assert_int_equal(x[i], i);
}
