/* Whether a function reaches the GPU as its text or as its machine code, and rj_qsort there. */
#include "tests/functors/forms.h"
#include "tests/harness/driver.h"
#include "tests/harness/programs.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1501 };

static char **random_words(size_t n)
{
    char **words = host_array(char *, n);
    for (size_t i = 0; i < n; i++) {
        words[i] = host_array(char, 8);
        for (size_t k = random_below(8); k--;)
            words[i][k] = (char)('a' + random_below(3));
    }
    return words;
}

/* ---- Text that the GPU cannot see all of ---- */

/* As a header of the user's would have them. */
typedef struct {
    int32_t width, height;
} extent;
#define MARGIN 3
static inline int32_t area_of(extent e)
{
    return e.width * e.height;
}

static int32_t scale = 2;
static int32_t calls;

RJ_FUNCTION(int32_t, padded_area, (extent e), { return area_of(e) + MARGIN; });
RJ_FUNCTION(int32_t, scaled, (int32_t x), { return x * scale; });
RJ_FUNCTION(int32_t, counted, (int32_t x), { return x + __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED); });

TEST_ON(ON_GPU, a_function_that_uses_its_own_header_goes_as_machine_code)
{
    int32_t *out = blank(int32_t, 2);
    assert_ok(rj_transform(rj, input_of(extent, {2, 3}, {5, 7}), rj_array(out, 2), rj_fn(padded_area)));
    assert_true(went_as_code());
    assert_values(out, 9, 38);
}

TEST_ON(ON_GPU | SLOW, a_function_that_reads_a_global_sees_its_value_at_each_call)
{
    int32_t *out = blank(int32_t, 1);
    for (scale = 2; scale < 4; scale++) {
        assert_ok(rj_transform(rj, input_of(int32_t, 5), rj_array(out, 1), rj_fn(scaled)));
        assert_values(out, 5 * scale);
    }
}

TEST_ON(ON_GPU, a_function_with_neither_form_gives_both_causes_or_falls_back_to_the_cpu)
{
    int32_t *out = blank(int32_t, 1);
    assert_refused(rj_transform(rj, input_of(int32_t, 5), rj_array(out, 1), rj_fn(counted)), RJ_ERROR_COMPILE,
                   "test_text_or_code.c", "cannot see `calls`", "machine code");
    assert_blank(out, 1);

    use_context(RJ_AUTO);
    out = blank(int32_t, 1);
    assert_ok(rj_transform(rj, input_of(int32_t, 5), rj_array(out, 1), rj_fn(counted)));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    assert_values(out, 5);
}

/* ---- Comparators ---- */

static int by_string(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* An insertion sort, which is stable. */
static char **in_order(char **words, size_t n)
{
    char **sorted = host_array(char *, n);
    for (size_t i = 0; i < n; i++) {
        size_t place = i;
        for (; place && strcmp(sorted[place - 1], words[i]) > 0; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = words[i];
    }
    return sorted;
}

TEST_ON(ON_GPU | SLOW, strcmp_itself_sorts_strings_on_the_gpu)
{
    char **words = random_words(N);
    char **want = in_order(words, N);
    assert_ok(rj_sort(rj, rj_array(words, N), rj_fn(strcmp)));
    assert_true(went_as_code());
    assert_items(words, want, N);
}

typedef struct {
    double x, y;
} point;

typedef struct {
    int64_t words[4];
} wide;

typedef struct {
    const char *name;
    int32_t rank;
} named;

// clang-format off
static int by_small_value(extent a, extent b) { return a.width - b.width; }
static int by_float_value(point a, point b) { return (a.x > b.x) - (a.x < b.x); }
static int by_named_value(named a, named b) { return strcmp(a.name, b.name); }
static int by_wide_value(wide a, wide b) { return (a.words[1] > b.words[1]) - (a.words[1] < b.words[1]); }
// clang-format on

#define ASSERT_NOT_GUESSED(T, f) \
    assert_refused(rj_sort(rj, rj_array(host_array(T, 2), 2), rj_fn(f)), RJ_ERROR_TYPE, #f, "RJ_PROTOTYPE")

TEST(a_comparator_of_structs_by_value_is_not_taken_for_one_of_pointers)
{
    ASSERT_NOT_GUESSED(extent, by_small_value);
    ASSERT_NOT_GUESSED(point, by_float_value);
    ASSERT_NOT_GUESSED(wide, by_wide_value);
}

/* A sanitizer puts its own strcmp in libc's place, whose code cannot be followed. */
TEST(a_comparator_of_structs_by_value_that_calls_strcmp_is_not_taken_for_one_of_pointers)
{
    if (dlsym(RTLD_DEFAULT, "__interceptor_strcmp"))
        skip();
    ASSERT_NOT_GUESSED(named, by_named_value);
}

// clang-format off
static int width_of(const extent *e) { return e->width; }
static int by_width_times(const extent *a, const extent *b, int factor) { return factor * (a->width - b->width); }
static int is_narrower(const extent *a, const extent *b) { return a->width < b->width; }
static int is_less(const int32_t *a, const int32_t *b) { return *a < *b; }
static int all_tied(const extent *a, const extent *b) { (void)a; (void)b; return 0; }
// clang-format on
RJ_FUNCTION(int, is_as_wide, (const extent *a, const extent *b), { return a->width == b->width; });

TEST(a_function_of_one_element_or_of_a_state_by_value_is_not_taken_for_a_comparator)
{
    const rj_iter extents = rj_array(host_array(extent, 2), 2);
    ASSERT_NOT_GUESSED(extent, width_of);
    assert_refused(rj_sort(rj, extents, rj_bind(rj_fn(by_width_times), rj_constant(-1))), RJ_ERROR_TYPE,
                   "RJ_PROTOTYPE");
}

TEST_ON(ON_CPU, a_test_that_returns_int_is_not_taken_for_a_three_way_comparator)
{
    extent extents[] = {{5, 1}, {2, 2}, {2, 3}};
    int32_t numbers[] = {2, 1};
    size_t count = 0;
    assert_refused(rj_sort(rj, ALL(extents), rj_fn(is_narrower)), RJ_ERROR_TYPE, "never negative");
    assert_refused(rj_sort(rj, ALL(numbers), rj_fn(is_less)), RJ_ERROR_TYPE, "never negative");
    assert_refused(rj_unique_count(rj, ALL(extents), rj_fn(is_as_wide), &count), RJ_ERROR_TYPE, "never negative");

    /* A constant is a valid order, and rj_three_way is believed. */
    assert_ok(rj_sort(rj, ALL(extents), rj_fn(all_tied)));
    assert_values(extents, {5, 1}, {2, 2}, {2, 3});
    assert_ok(rj_unique_count(rj, ALL(extents), rj_three_way(rj_fn(is_narrower)), &count));
}

static int by_width(const extent *a, const extent *b)
{
    return a == b ? 0 : a->width - b->width;
}

TEST_ON(ON_CPU, a_comparator_of_typed_pointers_may_compare_their_addresses)
{
    extent extents[] = {{5, 1}, {2, 2}};
    assert_ok(rj_sort(rj, ALL(extents), rj_fn(by_width)));
    assert_values(extents, {2, 2}, {5, 1});
}

/* ---- rj_qsort ---- */

static rj_route route_of_sorting_words(void)
{
    char **words = random_words(N);
    char **want = in_order(words, N);
    rj_qsort((void *)words, N, sizeof *words, by_string);
    assert_memory_equal(words, want, N * sizeof *words);
    return rj_last_route(rj_default());
}

static int by_key_of_index(const void *a, const void *b, void *state)
{
    const int32_t *keys = state;
    const int32_t i = *(const int32_t *)a;
    const int32_t j = *(const int32_t *)b;
    return keys ? keys[i] - keys[j] : i - j;
}

static int by_printed_length(const void *a, const void *b)
{
    return snprintf(NULL, 0, "%d", *(const int32_t *)a) - snprintf(NULL, 0, "%d", *(const int32_t *)b);
}

CHILD(sorts_on_the_gpu)
{
    assert_true(route_of_sorting_words() > RJ_ROUTE_CPU);

    /* The state may be an array, or null. */
    int32_t *keys = random_integers(N, 50);
    int32_t *indices = host_array(int32_t, N);
    for (int32_t i = 0; i < N; i++)
        indices[i] = i;
    rj_qsort_r(indices, N, sizeof *indices, by_key_of_index, keys);
    assert_true(rj_last_route(rj_default()) > RJ_ROUTE_CPU);
    for (size_t i = 1; i < N; i++)
        assert_true(keys[indices[i - 1]] * N + indices[i - 1] < keys[indices[i]] * N + indices[i]);
    rj_qsort_r(indices, N, sizeof *indices, by_key_of_index, NULL);
    assert_true(rj_last_route(rj_default()) > RJ_ROUTE_CPU);

    /* A comparator that is declined is no error. */
    rj_qsort(indices, N, sizeof *indices, by_printed_length);
    assert_words(rj_explain(rj_default()), "on the CPU", "snprintf");
    for (int32_t i = 0; i < N; i++)
        assert_int_equal(indices[i], i);
}

TEST_ON(ON_GPU | SLOW, qsort_runs_on_the_gpu_that_the_variable_asks_for)
{
    run_child(sorts_on_the_gpu, "RAMJET_BACKEND=cuda");
}

/* Each call of the driver's that can fail does so in turn. */
CHILD(sorts_as_the_gpu_fails)
{
    enum { OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700 };
    assert_true(route_of_sorting_words() > RJ_ROUTE_CPU);
    void (*fail_after)(unsigned, int) = (void (*)(unsigned, int))driver_function("standin_fail_after");
    const char *(*stop_failing)(void) = (const char *(*)(void))driver_function("standin_stop_failing");
    void (*break_driver)(int) = (void (*)(int))driver_function("standin_break");
    size_t fallbacks = 0;
    for (unsigned passes = 0; passes == 0 || stop_failing(); passes++) {
        fail_after(passes, OUT_OF_MEMORY);
        fallbacks += route_of_sorting_words() == RJ_ROUTE_CPU;
    }
    assert_true(fallbacks > 3);

    break_driver(ILLEGAL_ADDRESS);
    assert_int_equal(route_of_sorting_words(), RJ_ROUTE_CPU);
}

TEST_ON(ON_STANDIN | SLOW, qsort_loses_no_element_when_the_gpu_fails)
{
    run_child(sorts_as_the_gpu_fails, "RAMJET_BACKEND=cuda");
}
