/* When RJ_AUTO sends a call on host arrays to the GPU, and how it falls back to the CPU. */
#include "tests/harness/programs.h"
#include "tests/harness/records.h"
#include "tests/standin/standin.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SORTED = 1 << 16 };

RJ_FUNCTION(bool, before, (int32_t a, int32_t b), { return a < b; });
RJ_FUNCTION(bool, pointee_before, (uintptr_t a, uintptr_t b),
            { return *(const int32_t *)a < *(const int32_t *)b; });
RJ_DECLARE(typedef const int32_t *Link; typedef struct { Link link; } Linked;);
RJ_FUNCTION(int32_t, followed, (Linked item), { return *item.link; });
RJ_FUNCTION(bool, rank_before, (int32_t a, int32_t b, Link ranks), { return ranks[a] < ranks[b]; });

/* The GPU can read no thread-local variable. */
static _Thread_local volatile int32_t sign = 1;
RJ_FUNCTION(bool, reads_a_global, (int32_t a, int32_t b), { return sign * a < sign * b; });

static _Thread_local volatile int32_t offset;
static bool without_text(int32_t a, int32_t b)
{
    return a + offset < b + offset;
}

static bool plainly_before(int32_t a, int32_t b)
{
    return a < b;
}

static bool ran_on_gpu(void)
{
    return rj_last_route(rj) >= RJ_ROUTE_PRECOMPILED;
}

static void use_started_context(void)
{
    use_context(RJ_AUTO);
    int32_t one = 1;
    int32_t *device = rj_new(rj, int32_t, 1);
    assert_ok(rj_copy(rj, rj_scalar(&one), rj_scalar(device)));
    rj_free(rj, device);
}

static int32_t *falling(size_t n)
{
    int32_t *x = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++)
        x[i] = (int32_t)(n - 1 - i);
    return x;
}

static bool sorts_on_gpu(size_t n, rj_functor order)
{
    int32_t *x = falling(n);
    assert_ok(rj_sort(rj, rj_array(x, n), order));
    for (size_t i = 0; i < n; i++)
        assert_int_equal(x[i], i);
    return ran_on_gpu();
}

TEST(auto_sends_long_host_sorts_to_a_started_gpu_and_nothing_else)
{
    use_started_context();
    assert_false(sorts_on_gpu(LEAST_SORTED - 1, rj_less));
    assert_true(sorts_on_gpu(LEAST_SORTED, rj_less));
    assert_false(sorts_on_gpu(LEAST_SORTED - 1, rj_fn(before)));
    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    const size_t n = 1 << 22;
    assert_ok(rj_inclusive_scan(rj, rj_array(falling(n), n), rj_array(host_array(int64_t, n), n), rj_plus));
    assert_false(ran_on_gpu());
}

TEST(auto_starts_the_gpu_once_the_sorts_would_have_repaid_its_start)
{
    const size_t needed = (1 << 27) / (5 * LEAST_SORTED) + 1;
    int32_t *x = falling(LEAST_SORTED);
    use_context(RJ_AUTO);
    for (size_t call = 1; call <= needed; call++) {
        assert_ok(rj_sort(rj, rj_array(x, LEAST_SORTED), rj_fn(before)));
        assert_int_equal(ran_on_gpu(), call == needed);
    }
}

TEST(auto_sorts_host_structs_without_pointers_on_the_gpu)
{
    record *records = records_of(falling(LEAST_SORTED), LEAST_SORTED);
    use_started_context();
    assert_ok(rj_sort(rj, rj_array(records, LEAST_SORTED), rj_fn(key_before)));
    assert_true(ran_on_gpu());
    for (size_t i = 0; i < LEAST_SORTED; i++)
        assert_int_equal(records[i].place, LEAST_SORTED - 1 - i);
}

/* Its text would fault on the GPU. A build that translates no machine code leaves it to the CPU. */
static void assert_text_was_not_run(void)
{
    if (ran_on_gpu())
        assert_words(rj_explain(rj), "read host memory");
    else if (!strstr(rj_explain(rj), "could fault"))
        assert_words(rj_explain(rj), "follows pointers that lead to host memory", "not translated");
}

TEST(auto_never_sends_the_text_of_a_function_that_follows_a_pointer_to_the_gpu)
{
    int32_t *x = falling(LEAST_SORTED);
    uintptr_t *addresses = host_array(uintptr_t, LEAST_SORTED);
    Linked *links = host_array(Linked, LEAST_SORTED);
    for (size_t i = 0; i < LEAST_SORTED; i++) {
        links[i].link = &x[i];
        addresses[i] = (uintptr_t)&x[i];
    }
    use_started_context();
    assert_ok(rj_sort(rj, rj_array(addresses, LEAST_SORTED), rj_fn(pointee_before)));
    assert_text_was_not_run();
    assert_ok(rj_sort(rj, rj_array(links, LEAST_SORTED), rj_by(rj_fn(followed), rj_less)));
    assert_text_was_not_run();
    assert_true(links[0].link == &x[LEAST_SORTED - 1] && addresses[0] == (uintptr_t)links[0].link);

    assert_ok(rj_sort(rj, rj_array(x, LEAST_SORTED), rj_less));
    sorts_on_gpu(LEAST_SORTED, rj_bind(rj_fn(rank_before), rj_constant((Link)x)));
    assert_text_was_not_run();
}

/* ---- The choice does not show ---- */

RJ_DECLARE(static int32_t steps(uint32_t x) {
    if (x <= 1)
        return 0;
    const int32_t rest = steps(x & 1 ? 3 * x + 1 : x / 2);
    return (int32_t)(((uint32_t)rest * 31 + x) % 1009);
});
RJ_FUNCTION(bool, by_steps, (int32_t a, int32_t b),
            { return steps((uint32_t)a % 1000) < steps((uint32_t)b % 1000); });
RJ_FUNCTION(bool, by_word, (int32_t a, int32_t b, const char *text), {
    uint32_t left = 0;
    uint32_t right = 0;
    memcpy(&left, text + a, sizeof left);
    memcpy(&right, text + b, sizeof right);
    return left < right;
});
RJ_FUNCTION(bool, by_suffix, (int32_t a, int32_t b, const char *text), { return strcmp(text + a, text + b) < 0; });
RJ_FUNCTION(bool, by_low_bits, (int32_t a, int32_t b), { return (a & 255) < (b & 255); });
RJ_FUNCTION(bool, by_sine, (int32_t a, int32_t b), { return sinf((float)a) < sinf((float)b); });

/* Returns whether the GPU did it. */
static bool sorts_as_the_cpu_does(rj_functor order)
{
    int32_t *want = falling(LEAST_SORTED);
    int32_t *got = falling(LEAST_SORTED);
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(want, LEAST_SORTED), order));
    use_started_context();
    assert_ok(rj_sort(rj, rj_array(got, LEAST_SORTED), order));
    assert_items(got, want, LEAST_SORTED);
    return ran_on_gpu();
}

static char *random_text(size_t length)
{
    char *text = host_array(char, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = "acgt"[random_below(4)];
    return text;
}

static bool translates_machine_code(void)
{
    int32_t x[] = {2, 1};
    use_context(RJ_CUDA);
    return rj_sort(rj, ALL(x), rj_fn(plainly_before)) == RJ_OK;
}

TEST(auto_sends_a_function_that_could_fault_to_the_gpu_only_with_its_accesses_checked)
{
    const char *text = random_text(LEAST_SORTED + 3);
    assert_false(sorts_as_the_cpu_does(rj_fn(by_steps)));
    if (!translates_machine_code())
        skip();
    assert_true(sorts_as_the_cpu_does(rj_bind(rj_fn(by_word), rj_array(text, LEAST_SORTED + 3))));
    assert_words(rj_explain(rj), "machine code");
}

TEST(auto_finishes_on_the_cpu_from_the_untouched_input_when_the_gpu_gives_up)
{
    const char *text = random_text(LEAST_SORTED);
    const bool translates = translates_machine_code();
    assert_false(sorts_as_the_cpu_does(rj_bind(rj_fn(by_suffix), rj_array(text, LEAST_SORTED))));
    if (translates)
        assert_words(rj_explain(rj), "CPU", "reached outside");
}

TEST(auto_sends_a_function_whose_text_cannot_fault_to_the_gpu_as_text)
{
    assert_true(sorts_as_the_cpu_does(rj_fn(by_low_bits)));
    assert_null(strstr(rj_explain(rj), "machine code"));
}

RJ_FUNCTION(bool, by_masked_bits, (int32_t a, int32_t b, const int32_t *mask),
            { return a < 0 ? (a & *mask) < (b & *mask) : a < b; });

TEST(auto_does_not_send_text_that_could_read_an_empty_bound_array)
{
    const rj_functor order = rj_bind(rj_fn(by_masked_bits), rj_array((const int32_t *)NULL, 0));
    if (sorts_as_the_cpu_does(order))
        assert_words(rj_explain(rj), "machine code");
}

SLOW_TEST(auto_sorts_by_a_function_of_libm_in_the_cpus_order)
{
    if (sorts_as_the_cpu_does(rj_fn(by_sine)))
        assert_words(rj_explain(rj), "machine code");
}

TEST(auto_leaves_the_cpu_an_untouched_input_after_each_failure_of_the_gpu)
{
    for (unsigned passes = 0;; passes++) {
        int32_t *keys = falling(LEAST_SORTED);
        int32_t *values = falling(LEAST_SORTED);
        use_started_context();
        standin_fail_after(passes, INVALID_VALUE);
        assert_ok(rj_sort_by_key(rj, rj_array(keys, LEAST_SORTED), rj_array(values, LEAST_SORTED), rj_less));
        for (int32_t i = 0; i < LEAST_SORTED; i++)
            assert_true(keys[i] == i && values[i] == i);
        if (!standin_stop_failing())
            break;
    }
    assert_true(ran_on_gpu());
}

TEST(auto_keeps_float_sums_and_other_rounding_modes_on_the_cpu)
{
    enum { SORTED_BINS = 100000 };
    float *sums = host_array(float, SORTED_BINS);
    use_started_context();
    assert_ok(rj_scatter_reduce(rj, rj_array(random_floats(LEAST_SORTED), LEAST_SORTED),
                                rj_array(random_integers(LEAST_SORTED, 10), LEAST_SORTED),
                                rj_array(sums, SORTED_BINS), rj_constant(0), rj_plus));
    assert_words(rj_explain(rj), "CPU", "round");
    fesetround(FE_UPWARD);
    const bool moved = sorts_on_gpu(LEAST_SORTED, rj_less);
    fesetround(FE_TONEAREST);
    assert_false(moved);
}

/* ---- Costs ---- */

TEST(auto_keeps_a_sort_that_would_copy_far_more_than_it_sorts_on_the_cpu)
{
    const size_t width = 64;
    int32_t *matrix = falling(LEAST_SORTED * width);
    use_started_context();
    assert_ok(rj_sort(rj, rj_strided(rj_array(matrix, LEAST_SORTED * width), width), rj_less));
    assert_words(rj_explain(rj), "CPU", "copying");
    assert_ok(rj_sort(rj, rj_strided(rj_array(matrix, (size_t)LEAST_SORTED * 2), 2), rj_less));
    assert_true(ran_on_gpu());
    assert_ok(
        rj_sort(rj, rj_pitched(rj_array(matrix, LEAST_SORTED), 2, sizeof(int32_t[LEAST_SORTED + 1024])), rj_less));
    assert_words(rj_explain(rj), "CPU", "whole pages");
}

TEST(auto_remembers_a_full_card_and_tries_it_again_later)
{
    const size_t n = (size_t)4 * LEAST_SORTED;
    use_started_context();
    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    standin_leave_room(0);
    assert_false(sorts_on_gpu(n, rj_fn(before)));
    assert_words(rj_explain(rj), "no room for", "bytes");
    standin_leave_room(SIZE_MAX);

    /* Smaller jobs still go. */
    assert_false(sorts_on_gpu(n, rj_fn(before)));
    assert_words(rj_explain(rj), "had no room for such a job");
    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    size_t calls = 1;
    while (!sorts_on_gpu(n, rj_fn(before)))
        assert_true(++calls < 200);
    assert_true(calls > 90);
}

/* ---- Warnings ---- */

static bool also_without_text(int32_t a, int32_t b)
{
    return a - offset > b - offset;
}

CHILD(takes_device_data_to_the_cpu)
{
    use_context(RJ_AUTO);
    const rj_iter device = rj_array(rj_new(rj, int32_t, 3), 3);
    assert_ok(rj_copy(rj, rj_counting(0), device));
    for (int round = 0; round < 2; round++) {
        assert_ok(rj_sort(rj, device, rj_fn(without_text)));
        assert_ok(rj_sort(rj, device, rj_fn(also_without_text)));
        assert_ok(rj_sort(rj, device, rj_fn(reads_a_global)));
        assert_ok(rj_min_element(rj, device, rj_fn(reads_a_global), NULL));
        assert_ok(rj_unique_count(rj, device, rj_fn(without_text), NULL));
    }
}

TEST(auto_warns_once_of_each_function_that_takes_device_data_to_the_cpu)
{
    const char *printed = run_child(takes_device_data_to_the_cpu, "ASAN_OPTIONS=detect_leaks=0").err;
    assert_int_equal(occurrences(printed, "warning"), 3);
    assert_words(printed, " without_text", "also_without_text", "reads_a_global");
}

CHILD(meets_each_obstacle)
{
    use_started_context();
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(without_text)));
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(reads_a_global)));
    assert_words(rj_explain(rj), "reads_a_global");

    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    use_started_context();
    standin_leave_room(0);
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    assert_words(rj_explain(rj), "CPU", "no room");
}

TEST(auto_silently_keeps_a_job_that_the_gpu_cannot_take_on_the_cpu)
{
    assert_string_equal(run_child(meets_each_obstacle, NULL).err, "");
}
