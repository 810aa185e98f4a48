/* Ramjet beside a program's own use of CUDA: device resets, graph capture, other contexts and kernels that fault.
 * tests/toolkit/test_runtime.c has more, for a card. */
#include "tests/harness/driver.h"
#include "tests/harness/mallocs.h"
#include "tests/harness/operators.h"
#include "tests/harness/programs.h"

#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { N = SEVERAL_TILES, GLOBAL_MODE = 0 };

/* From host memory to host memory, so it needs a kernel, both pools and the mapped result buffer. */
static rj_status scan_on(rj_context *context)
{
    uint32_t *items = random_array(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = i ? compose32(want[i - 1], items[i]) : items[i];
    const rj_status status = rj_inclusive_scan(context, rj_array(items, N), rj_array(items, N), rj_fn(compose32));
    if (!status)
        assert_memory_equal(items, want, N * sizeof *want);
    return status;
}

CHILD(resets_the_device)
{
    rj_context *idle = NULL;
    assert_int_equal(rj_context_create(RJ_CUDA, 0, &idle) || scan_on(idle), RJ_OK);
    use_context(RJ_CUDA);
    for (int round = 0; round < 2; round++) {
        enter_primary_context();
        assert_ok(rj_set_stream(rj, new_stream(NON_BLOCKING)));
        leave_context();
        void *lost = rj_alloc(rj, N, 1);
        void *pinned = rj_alloc_pinned(rj, N, 1);
        assert_ok(scan_on(rj));
        CU(cuDevicePrimaryCtxReset_v2, (int), 0);
        rj_free(rj, lost);
        rj_free(rj, pinned);
        /* The second time, the program has opened the device again before the library looks. */
        if (round) {
            enter_primary_context();
            leave_context();
        }
        assert_ok(scan_on(rj));
    }
    rj_context_destroy(idle);
    assert_ok(scan_on(rj));
}

TEST_ON(ON_GPU, contexts_work_on_after_a_reset_of_the_device)
{
    run_child(resets_the_device, NULL);
}

static bool always(void)
{
    return true;
}

CHILD(resets_with_no_host_memory)
{
    int32_t from = 5;
    int32_t to = 0;
    use_context(RJ_CUDA);
    assert_ok(rj_copy(rj, rj_scalar(&to), rj_scalar(&to)));
    CU(cuDevicePrimaryCtxReset_v2, (int), 0);
    malloc_is_refused = always;
    const rj_status status = rj_copy(rj, rj_scalar(&from), rj_scalar(&to));
    malloc_is_refused = NULL;
    assert_ok(status);
    assert_int_equal(to, 5);
}

TEST_ON(ON_GPU, a_device_reset_adds_no_second_record_of_the_device)
{
    run_child(resets_with_no_host_memory, NULL);
}

static void *begin_capture(unsigned flags)
{
    enter_primary_context();
    void *stream = new_stream(flags);
    CU(cuStreamBeginCapture_v2, (void *, int), stream, GLOBAL_MODE);
    return stream;
}

/* This fails if anything has spoilt the capture. */
static void end_capture(void *stream)
{
    void *graph = NULL;
    CU(cuStreamEndCapture, (void *, void **), stream, &graph);
    CU(cuGraphDestroy, (void *), graph);
    assert_ok(scan_on(rj));
    CU(cuStreamDestroy_v2, (void *), stream);
    leave_context();
}

TEST_ON(ON_GPU, a_call_on_pageable_memory_is_refused_by_a_capture_which_goes_on)
{
    void *stream = begin_capture(NON_BLOCKING);
    assert_ok(rj_set_stream(rj, stream));
    assert_refused(scan_on(rj), RJ_ERROR_ARGUMENT, "in: ", "pageable", "captured", "; ");
    end_capture(stream);
}

TEST_ON(ON_GPU, the_legacy_stream_is_refused_while_a_blocking_stream_is_captured)
{
    void *stream = begin_capture(BLOCKING);
    assert_refused(scan_on(rj), RJ_ERROR_ARGUMENT, "stream: ", "legacy", "captured");
    end_capture(stream);
}

TEST_ON(ON_GPU, a_wait_for_earlier_calls_does_not_invalidate_a_graph_capture)
{
    const rj_iter in = input_of(int32_t, 1);
    const rj_iter out = rj_scalar(blank(int32_t, 1));
    enter_primary_context();
    void *stream = new_stream(NON_BLOCKING);
    assert_ok(rj_set_stream(rj, stream) || rj_set_async(rj, true) || rj_copy(rj, in, out));
    CU(cuStreamBeginCapture_v2, (void *, int), stream, GLOBAL_MODE);
    assert_refused(rj_wait(rj), RJ_ERROR_ARGUMENT, "captured");
    end_capture(stream);
}

CHILD(works_beside_a_capture)
{
    use_context(RJ_CUDA);
    void *stream = begin_capture(NON_BLOCKING);
    assert_ok(scan_on(rj));
    rj_free(rj, rj_alloc(rj, N, 1));
    use_context(RJ_CUDA);
    int mode = GLOBAL_MODE;
    CU(cuThreadExchangeStreamCaptureMode, (int *), &mode);
    assert_int_equal(mode, GLOBAL_MODE);
    end_capture(stream);
}

TEST_ON(ON_GPU, a_first_call_on_another_stream_loads_allocates_and_frees_beside_a_capture)
{
    run_child(works_beside_a_capture, NULL);
}

TEST_ON(ON_GPU, warm_async_calls_queue_and_grow_the_pool_beside_a_capture)
{
    const uint32_t *items = random_array(uint32_t, N);
    uint32_t *in = placed(items, N);
    uint32_t *out = blank(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = i ? compose32(want[i - 1], items[i]) : items[i];

    /* The second call has its plan but no pool, and the third has both. */
    void *stream = NULL;
    assert_ok(rj_set_async(rj, true));
    for (int round = 0; round < 3; round++) {
        if (round == 1) {
            assert_ok(rj_release_scratch(rj));
            stream = begin_capture(NON_BLOCKING);
        }
        assert_ok(rj_inclusive_scan(rj, rj_array(in, N), rj_array(out, N), rj_fn(compose32)));
    }
    end_capture(stream);
    assert_ok(rj_wait(rj));
    assert_items(out, want, N);
}

TEST_ON(ON_GPU, another_cuda_context_stays_current_and_its_streams_are_refused)
{
    void *other = NULL;
    CU(cuCtxCreate_v2, (void **, unsigned, int), &other, 0, 0);
    void *stream = new_stream(BLOCKING);
    assert_refused(rj_set_stream(rj, stream), RJ_ERROR_ARGUMENT, "stream: ", "another GPU", "cudaSetDevice(0)");
    assert_ok(scan_on(rj));
    assert_ptr_equal(current_context(), other);
    CU(cuStreamDestroy_v2, (void *), stream);
    CU(cuCtxDestroy_v2, (void *), other);
}

TEST_ON(ON_GPU, an_array_that_runs_past_its_allocation_is_refused)
{
    int32_t *x = rj_new(rj, int32_t, 1024);
    const rj_iter backwards = rj_array_of(rj_type_of(*x), x + 9, 11, -(ptrdiff_t)sizeof *x, false);
    assert_refused(rj_fill(rj, rj_array(x + 1, 1024), rj_constant(0)), RJ_ERROR_ARGUMENT, "out: ", "4096 bytes");
    assert_refused(rj_fill(rj, backwards, rj_constant(0)), RJ_ERROR_ARGUMENT, "out: ", "4096 bytes");
    rj_free(rj, x);
}

RJ_FUNCTION(double, tenth_more, (double x), { return x + (0.1 + 1.0 / 3); });

static void ignore(int number)
{
    (void)number;
}

CHILD(compiles_under_settings_of_its_own)
{
    const struct rlimit stack = {1 << 20, 1 << 23};
    struct rlimit stack_after;
    sigset_t blocked;
    const bool has_locale = setlocale(LC_ALL, "de_DE.UTF-8") || setlocale(LC_ALL, "C.UTF-8");
    const locale_t locale = uselocale(NULL);
    signal(SIGINT, ignore);
    signal(SIGTERM, ignore);
    assert_int_equal(setrlimit(RLIMIT_STACK, &stack), 0);
    use_context(RJ_CUDA);

    double x = 0;
    fesetround(FE_DOWNWARD);
    assert_ok(rj_transform(rj, rj_scalar(&x), rj_scalar(&x), rj_fn(tenth_more)));
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_COMPILED);
    /* The kernel is kept, and must not hold numbers that were rounded as its first caller liked. */
    assert_true(x == tenth_more(0));

    assert_true(signal(SIGINT, SIG_DFL) == ignore && signal(SIGTERM, SIG_DFL) == ignore);
    assert_true(!pthread_sigmask(SIG_BLOCK, NULL, &blocked) && !sigismember(&blocked, SIGTERM));
    assert_true(!getrlimit(RLIMIT_STACK, &stack_after) && stack_after.rlim_cur == stack.rlim_cur);
    assert_ptr_equal(uselocale(NULL), locale);
    if (has_locale)
        assert_string_not_equal(setlocale(LC_ALL, NULL), "C");
}

TEST_ON(ON_GPU, a_compilation_leaves_signals_the_stack_limit_the_locale_and_rounding_alone)
{
    run_child(compiles_under_settings_of_its_own, NULL);
}

RJ_FUNCTION(int32_t, element_at, (size_t i, const int32_t *all), { return all[i]; });

/* The stand-in would abort at the fault, so there it is only told that there was one. */
CHILD(faults_in_a_kernel)
{
    use_context(RJ_AUTO);
    int32_t host = 0;
    int32_t *device = rj_new(rj, int32_t, 2);
    assert_ok(rj_copy(rj, rj_scalar(&host), rj_scalar(device)));
    if (running_on(ON_STANDIN))
        ((void (*)(int))driver_function("standin_break"))(700);

    /* Nothing checks how a function's text indexes a bound array. */
    const rj_functor lookup = rj_bind(rj_fn(element_at), rj_scalar(device));
    assert_refused(rj_transform(rj, rj_constant((size_t)1 << 44), rj_scalar(device + 1), lookup), RJ_ERROR_DEVICE,
                   "illegal memory access", "restart");
    for (int round = 0; round < 2; round++) {
        assert_refused(rj_copy(rj, rj_scalar(device), rj_scalar(&host)), RJ_ERROR_DEVICE, "illegal memory access");
        assert_null(rj_alloc(rj, 1, 1));
        assert_words(rj_error_message(rj), "illegal memory access");
        assert_ok(rj_fill(rj, rj_scalar(&host), rj_constant(round + 1)));
        assert_int_equal(host, round + 1);
        use_context(RJ_AUTO);
    }
    rj_free(rj, device);
}

TEST_ON(ON_GPU, after_a_kernel_faults_gpu_calls_keep_reporting_it_and_the_cpu_works_on)
{
    run_child(faults_in_a_kernel, NULL);
}

CHILD(meets_a_sticky_error)
{
    use_context(RJ_AUTO);
    int32_t *device = rj_new(rj, int32_t, 1);
    assert_ok(rj_copy(rj, rj_scalar(&(int32_t){0}), rj_scalar(device)));
    ((void (*)(int))driver_function("standin_break"))((int)strtol(getenv("ERROR"), NULL, 10));
    for (int round = 0; round < 2; round++) {
        assert_refused(rj_fill(rj, rj_scalar(device), rj_constant(1)), RJ_ERROR_DEVICE, getenv("ERROR"), "restart");
        use_context(RJ_AUTO);
    }
    rj_free(rj, device);
}

TEST_ON(ON_STANDIN, each_error_that_ends_the_cuda_context_is_a_status_for_device_arrays)
{
    const char *const errors[] = {"214", "226", "702", "710", "716", "719", "721", "810", "911"};
    for (size_t k = 0; k < COUNT(errors); k++)
        run_child(meets_a_sticky_error, joined("ERROR=", errors[k], ""));
}
