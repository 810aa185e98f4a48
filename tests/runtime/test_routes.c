/* Which backend and which kernel a call takes, and what rj_explain and RAMJET_LOG say about that. */
#include "tests/harness/harness.h"
#include "tests/harness/programs.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

RJ_FUNCTION(int32_t, plus_offset, (int32_t x, int32_t offset), { return x + offset; });

/* It has no text, and reads a thread-local variable, so only the CPU can call it. */
static _Thread_local volatile int32_t two = 2;
typedef struct {
    int32_t value;
} Boxed;
static int32_t unboxed_twice(Boxed box)
{
    return two * box.value;
}
RJ_PROTOTYPE(int32_t, unboxed_twice, (Boxed box));

RJ_DECLARE(typedef const int32_t *Link;);
RJ_FUNCTION(int32_t, followed, (Link link), { return *link; });

static bool ran_on_gpu(void)
{
    return rj_last_route(rj) >= RJ_ROUTE_PRECOMPILED;
}

static rj_status add_offset(int32_t *x, size_t n, int32_t offset)
{
    return rj_transform(rj, rj_array(x, n), rj_array(x, n), rj_bind(rj_fn(plus_offset), rj_constant(offset)));
}

TEST(rj_explain_names_the_algorithm_and_where_it_ran)
{
    assert_ok(add_offset(blank(int32_t, 1234), 1234, 1));
    assert_int_equal(ran_on_gpu(), running_on(ON_GPU));
    assert_words(rj_explain(rj), "transform", "1234", running_on(ON_GPU) ? "GPU" : "CPU");
    assert_null(strchr(rj_explain(rj), '\n'));
}

CHILD(calls_one_function_three_times)
{
    int32_t x[3] = {0};
    use_context(RJ_CUDA);
    assert_ok(add_offset(x, 3, 1));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_COMPILED);
    assert_ok(add_offset(x + 1, 2, 10));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
    use_context(RJ_CUDA);
    assert_ok(add_offset(x, 1, 100));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
    assert_true(x[0] == 101 && x[1] == 11 && x[2] == 11);
}

TEST_ON(ON_GPU, a_kernel_is_compiled_once_for_all_pointers_lengths_values_and_contexts)
{
    run_child(calls_one_function_three_times, NULL);
}

/* ---- RJ_AUTO ---- */

CHILD(goes_where_the_data_is)
{
    int32_t host[2] = {1, 2};
    int32_t sum = 0;
    use_context(RJ_AUTO);
    int32_t *device = rj_new(rj, int32_t, 2);
    assert_ok(add_offset(host, 2, 1));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    assert_ok(rj_transform(rj, ALL(host), rj_array(device, 2), rj_bind(rj_fn(plus_offset), rj_constant(10))));
    assert_true(ran_on_gpu());
    assert_ok(rj_reduce(rj, rj_array(device, 2), rj_constant(0), rj_plus, rj_scalar(&sum)));
    assert_true(ran_on_gpu());
    assert_int_equal(sum, 25);
    rj_free(rj, device);
}

TEST_ON(ON_GPU, auto_uses_the_gpu_if_any_array_is_there_and_prints_nothing)
{
    assert_string_equal(run_child(goes_where_the_data_is, NULL).err, "");
}

CHILD(makes_a_small_call)
{
    int32_t x = 1;
    use_context(RJ_AUTO);
    assert_ok(add_offset(&x, 1, 1));
    assert_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
}

TEST(a_small_call_on_host_arrays_never_loads_the_driver)
{
    run_child(makes_a_small_call, NULL);
}

CHILD(follows_many_host_pointers)
{
    const size_t n = 1 << 24;
    const int32_t one = 1;
    Link *links = host_array(Link, n);
    int32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        links[i] = &one;
    use_context(RJ_AUTO);
    assert_ok(rj_reduce(rj, rj_transformed(rj_array(links, n), rj_fn(followed)), rj_constant(0), rj_plus,
                        rj_scalar(&sum)));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    assert_int_equal(sum, n);
}

TEST_ON(ON_GPU, auto_keeps_elements_that_could_be_pointers_on_the_cpu)
{
    run_child(follows_many_host_pointers, NULL);
}

CHILD(gives_device_arrays_to_a_cpu_function)
{
    int32_t x[] = {1, 2};
    use_context(RJ_AUTO);
    int32_t *device = rj_new(rj, int32_t, 2);
    assert_ok(rj_copy(rj, ALL(x), rj_array(device, 2)));
    for (int round = 0; round < 3; round++) {
        assert_ok(rj_transform(rj, rj_array((Boxed *)device, 2), rj_array(device, 2), rj_fn(unboxed_twice)));
        assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
        assert_words(rj_explain(rj), "unboxed_twice");
    }
    assert_ok(rj_copy(rj, rj_array(device, 2), ALL(x)));
    assert_true(x[0] == 8 && x[1] == 16);
    rj_free(rj, device);
}

TEST_ON(ON_GPU, auto_runs_a_job_with_no_gpu_form_on_the_cpu_and_warns_once)
{
    const Outcome outcome = run_child(gives_device_arrays_to_a_cpu_function, NULL);
    assert_int_equal(occurrences(outcome.err, "\n"), 1);
    assert_words(outcome.err, "ramjet", "unboxed_twice", "RJ_FUNCTION");
}

/* ---- The environment ---- */

CHILD(obeys_the_backend_variable)
{
    const char *backend = getenv("RAMJET_BACKEND");
    const bool cuda = backend && strcmp(backend, "cuda") == 0;
    int32_t x = 1;
    use_context(RJ_AUTO);
    assert_int_equal(rj_context_backend(rj), cuda ? RJ_CUDA : RJ_CPU);
    assert_ok(add_offset(&x, 1, 1));
    assert_int_equal(ran_on_gpu(), cuda);
    use_context(cuda ? RJ_CPU : RJ_CUDA);
    assert_ok(add_offset(&x, 1, 1));
    assert_int_equal(ran_on_gpu(), !cuda);
    assert_int_equal(x, 3);
}

TEST_ON(ON_GPU, the_ramjet_backend_variable_takes_the_place_of_auto_and_of_nothing_else)
{
    run_child(obeys_the_backend_variable, "RAMJET_BACKEND=cpu");
    run_child(obeys_the_backend_variable, "RAMJET_BACKEND=cuda");
}

CHILD(makes_two_calls)
{
    int32_t x = 1;
    use_context(running_on(ON_GPU) ? RJ_CUDA : RJ_CPU);
    assert_ok(rj_fill(rj, rj_scalar(&x), rj_constant(2)));
    assert_ok(add_offset(&x, 1, 1));
    print_message("<%s>\n", rj_explain(rj));
}

TEST(the_ramjet_log_variable_prints_each_calls_explanation)
{
    const Outcome outcome = run_child(makes_two_calls, "RAMJET_LOG=1");
    char *explanation = strchr(outcome.out, '<') + 1;
    *strrchr(explanation, '>') = '\0';
    assert_int_equal(occurrences(outcome.err, "\n"), 2);
    assert_words(outcome.err, "fill", explanation);
    assert_string_equal(run_child(makes_two_calls, "RAMJET_LOG=0").err, "");
}
