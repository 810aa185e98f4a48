/* Each call to the driver or malloc that can fail does so in turn, under a few typical algorithms. Ramjet
 * must say so, leak nothing, and work again. Each attempt is a child process, so that it meets every first-time
 * step. */
#include "tests/harness/driver.h"
#include "tests/harness/mallocs.h"
#include "tests/harness/operators.h"
#include "tests/standin/standin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 20011, NEVER = 1 << 30 };

typedef struct {
    const char *algorithm;
    rj_status (*call)(rj_context *context);
    const char *must_fail; /* The walk has to reach this function. */
    /* What the call reads, and what it should do to `out`. */
    uint32_t *in, *out;
    const uint32_t *before, *after;
    size_t length;
    rj_backend backend;
    bool keeps_out; /* After any failure, and not just one that comes before the work. */
} Scenario;

static Scenario scenario;

/* What a child tells its parent. */
typedef struct {
    char failed[32]; /* Empty if the call made too few steps to fail. */
    StandinUsage left;
} Report;

static bool is_starved(void)
{
    return standin_failure("hostAlloc");
}

/* ---- The walk ---- */

static bool comes_before_the_work(const char *function)
{
    return strstr(function, "Alloc") || strstr(function, "Module") || strstr(function, "Func");
}

static void check_report(rj_context *context, rj_status status, const char *failed, CUresult error)
{
    const bool short_of_memory = error == CUDA_ERROR_OUT_OF_MEMORY;
    const char *message = rj_error_message(context);
    if (status != (short_of_memory ? RJ_ERROR_MEMORY : RJ_ERROR_DEVICE))
        fail_msg("%s failed, and the call gave %s: %s", failed, rj_status_name(status), message);
    assert_words(message, scenario.algorithm, short_of_memory ? "memory" : "illegal memory access");
    if (scenario.keeps_out || comes_before_the_work(failed))
        assert_items(scenario.out, scenario.before, scenario.length);
}

static void restore_output(rj_context *context)
{
    if (rj_copy(context, rj_array(scenario.before, scenario.length), rj_array(scenario.out, scenario.length)))
        fail_msg("%s", rj_error_message(context));
}

/* Ramjet may get over a lack of memory by itself. CUDA does not get over any other error, so nor need Ramjet. */
static const char *attempt(unsigned passes, CUresult error)
{
    rj_context *context = NULL;
    if (rj_context_create(scenario.backend, 0, &context))
        fail_msg("%s", rj_error_message(NULL));
    standin_fail_after(passes, error);
    malloc_is_refused = error == CUDA_ERROR_OUT_OF_MEMORY ? is_starved : NULL;
    rj_status status = scenario.call(context);
    const char *failed = standin_stop_failing();
    if (failed && (status || error != CUDA_ERROR_OUT_OF_MEMORY))
        check_report(context, status, failed, error);
    if (failed && status == RJ_ERROR_MEMORY) {
        restore_output(rj);
        status = scenario.call(context);
    }
    if (status && (!failed || error == CUDA_ERROR_OUT_OF_MEMORY))
        fail_msg("%s", rj_error_message(context));
    if (!status)
        assert_items(scenario.out, scenario.after, scenario.length);
    rj_context_destroy(context);
    return failed;
}

static Report attempt_in_child(unsigned passes, CUresult error)
{
    static Report *report;
    if (!report)
        report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    standin_outlive_forks();
    const pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        const char *failed = attempt(passes, error);
        snprintf(report->failed, sizeof report->failed, "%s", failed ? failed : "");
        report->left = standin_usage();
        exit(EXIT_SUCCESS); /* Not _exit(), so that LeakSanitizer looks at the host's memory. */
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status)
        fail_msg("with error %d from the call after %u that passed", error, passes);
    return *report;
}

/* Returns whether the function that must fail did. */
static bool walk_with(CUresult error)
{
    const StandinUsage usual = attempt_in_child(NEVER, error).left;
    bool reached = false;
    Report report;
    for (unsigned passes = 0; (report = attempt_in_child(passes, error)).failed[0]; passes++) {
        const StandinUsage left = report.left;
        if (left.allocations > usual.allocations || left.modules > usual.modules || left.events > usual.events ||
            left.streams > usual.streams || left.graphs || left.executables || left.queued)
            fail_msg("something is left over after %s failed, as call %u", report.failed, passes);
        reached |= strcmp(report.failed, scenario.must_fail) == 0;
    }
    return reached;
}

static void walk(Scenario chosen)
{
    scenario = chosen;
    scenario.before = fetched(scenario.out, scenario.length);
    restore_output(rj); /* What `rj` allocates for this is then no leak of a child. */
    assert_true(walk_with(CUDA_ERROR_OUT_OF_MEMORY));
    if (scenario.backend == RJ_CUDA)
        assert_true(walk_with(ILLEGAL_ADDRESS));
}

/* ---- The calls ---- */

static rj_status sum(rj_context *context)
{
    return rj_reduce(context, rj_array(scenario.in, N), rj_constant(0U), rj_plus, rj_scalar(scenario.out));
}

TEST_ON(ON_STANDIN, a_sum_into_host_memory_survives_each_injected_failure)
{
    uint32_t *in = random_array(uint32_t, N);
    uint32_t want = 0;
    for (size_t i = 0; i < N; i++)
        want += in[i];
    walk((Scenario){"reduce", sum, "cuModuleLoadData", placed(in, N), host_array(uint32_t, 1), NULL, &want, 1,
                    RJ_CUDA});
}

static rj_status scan(rj_context *context)
{
    return rj_inclusive_scan(context, rj_array(scenario.in, N), rj_array(scenario.out, N), rj_fn(compose32));
}

static rj_status scan_by_plan(rj_context *context)
{
    rj_plan *plan = NULL;
    rj_status status = rj_begin_plan(context);
    if (status)
        return status;
    /* If the call fails, so does the plan. */
    (void)!scan(context);
    status = rj_end_plan(context, &plan);
    if (!status)
        status = rj_plan_run(plan);
    rj_plan_destroy(plan);
    return status;
}

TEST_ON(ON_STANDIN, a_plan_survives_each_injected_failure)
{
    uint32_t *in = random_array(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = i ? compose32(want[i - 1], in[i]) : in[i];
    walk((Scenario){"plan", scan_by_plan, "cuGraphLaunch", placed(in, N), blank(uint32_t, N), NULL, want, N,
                    RJ_CUDA});
}

TEST_ON(ON_STANDIN, a_compiled_scan_of_host_arrays_survives_each_injected_failure)
{
    uint32_t *in = random_array(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = i ? compose32(want[i - 1], in[i]) : in[i];
    walk((Scenario){"inclusive_scan", scan, "cuModuleLoadData", in, host_array(uint32_t, N), NULL, want, N,
                    RJ_CUDA});
}

static uint32_t looked_up(uint32_t index)
{
    return scenario.in[index];
}

static rj_status look_up_in_place(rj_context *context)
{
    return rj_transform(context, rj_array(scenario.out, scenario.length), rj_array(scenario.out, scenario.length),
                        rj_fn(looked_up));
}

TEST_ON(ON_STANDIN, a_call_that_reads_host_memory_survives_each_injected_failure)
{
    enum { FEW = 100 };
    uint32_t *table = random_array(uint32_t, N);
    uint32_t *indices = (uint32_t *)random_integers(FEW, N);
    uint32_t *want = host_array(uint32_t, FEW);
    for (size_t i = 0; i < FEW; i++)
        want[i] = table[indices[i]];

    /* Some builds do not translate this function. */
    scenario = (Scenario){"transform", look_up_in_place, "cuMemHostAlloc", table, placed(indices, FEW), NULL, want,
                          FEW,         RJ_CUDA};
    if (look_up_in_place(rj) == RJ_ERROR_UNAVAILABLE)
        skip();
    scenario.out = placed(indices, FEW);
    walk(scenario);
}

static rj_status sum_runs(rj_context *context)
{
    const rj_iter keys = rj_array(scenario.in, N);
    size_t count;
    return rj_reduce_by_key(context, keys, keys, rj_discard(), rj_array(scenario.out, scenario.length), rj_equal_to,
                            rj_plus, &count);
}

TEST_ON(ON_STANDIN, a_reduce_by_key_survives_each_injected_failure)
{
    uint32_t *keys = (uint32_t *)random_runs(N, 9);
    uint32_t *want = host_array(uint32_t, N);
    const size_t runs = keys[N - 1] + 1;
    for (size_t i = 0; i < N; i++)
        want[keys[i]] += keys[i];
    walk((Scenario){"reduce_by_key", sum_runs, "cuLaunchKernel", placed(keys, N), blank(uint32_t, runs), NULL, want,
                    runs, RJ_CUDA});
}

RJ_FUNCTION(bool, goes_before, (uint32_t a, uint32_t b), { return a < b; });

static rj_status sort(rj_context *context)
{
    return rj_sort(context, rj_array(scenario.out, N), rj_fn(goes_before));
}

TEST_ON(ON_STANDIN, a_sort_in_place_survives_each_injected_failure)
{
    uint32_t *in = host_array(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    for (uint32_t i = 0; i < N; i++) {
        want[i] = i;
        in[i] = i * 7919 % N;
    }
    walk((Scenario){"sort", sort, "cuMemAlloc_v2", NULL, placed(in, N), NULL, want, N, RJ_CUDA});
    walk((Scenario){"sort", sort, "hostAlloc", NULL, in, NULL, want, N, RJ_CPU});
}

static rj_status sort_pairs(rj_context *context)
{
    return rj_sort_by_key(context, rj_array(scenario.out, N), rj_array(scenario.out + N, N), rj_fn(goes_before));
}

/* The keys are home already when the copy of the values fails. */
TEST_ON(ON_STANDIN, a_sort_of_host_arrays_leaves_them_as_they_were_wherever_the_device_fails)
{
    uint32_t *want = host_array(uint32_t, 2 * N);
    uint32_t *arrays[] = {host_array(uint32_t, 2 * N), NULL};
    enter_primary_context();
    CU(cuMemHostAlloc, (uint32_t **, size_t, unsigned), &arrays[1], 2 * N * sizeof *want, 0);
    for (size_t k = 0; k < COUNT(arrays); k++) {
        for (uint32_t i = 0; i < N; i++) {
            const uint32_t key = i * 7919 % N;
            arrays[k][i] = want[key] = key;
            arrays[k][N + i] = want[N + key] = i;
        }
        const uint32_t *before = fetched(arrays[k], 2 * N);
        scenario = (Scenario){"sort_by_key", sort_pairs, "cuMemcpyAsync", NULL,    arrays[k],
                              before,        want,       (size_t)2 * N,   RJ_CUDA, true};
        assert_true(walk_with(ILLEGAL_ADDRESS));
    }
    CU(cuMemFreeHost, (void *), arrays[1]);
}

TEST_ON(ON_STANDIN, creating_a_functor_survives_each_failed_allocation)
{
    const char *source = "typedef struct { int a; } item; int f(item x) { return x.a % INT8_MAX; }";
    rj_functor functor;
    unsigned passes = 0;
    for (;; passes++) {
        standin_fail_after(passes, CUDA_ERROR_OUT_OF_MEMORY);
        malloc_is_refused = is_starved;
        const rj_status status = rj_functor_create(source, "f", NULL, NULL, &functor);
        const char *failed = standin_stop_failing();
        malloc_is_refused = NULL;
        assert_int_equal(status, failed ? RJ_ERROR_MEMORY : RJ_OK);
        if (!failed)
            break;
    }
    assert_true(passes > 0);
    rj_functor_destroy(functor);
}

TEST_ON(ON_STANDIN, an_allocation_that_the_device_refuses_is_reported)
{
    assert_null(rj_alloc(rj, (size_t)1 << 40, 1));
    assert_words(rj_error_message(rj), "alloc", "memory");
    void *memory = rj_alloc(rj, 1, 1);
    assert_non_null(memory);
    rj_free(rj, memory);
}

/* ---- Giving memory back ---- */

enum { POOLED = 1 << 20 };

/* The output's mirror is scratch, which the context keeps. */
static rj_status fill_host_bytes(rj_context *context, size_t n)
{
    return rj_fill(context, rj_array(host_array(uint8_t, n), n), rj_constant((uint8_t)1));
}

static void fill_pool_and_device(void)
{
    standin_leave_room(SIZE_MAX);
    use_context(RJ_CUDA);
    assert_ok(fill_host_bytes(rj, POOLED));
    standin_leave_room(0);
}

TEST_ON(ON_STANDIN, pooled_scratch_makes_room_for_an_allocation_for_tags_and_for_a_kernel)
{
    const rj_iter items = rj_array(blank(uint32_t, N), N);
    fill_pool_and_device();
    void *memory = rj_alloc(rj, POOLED, 1);
    assert_non_null(memory);
    rj_free(rj, memory);

    fill_pool_and_device();
    assert_ok(rj_inclusive_scan(rj, items, items, rj_plus));

    fill_pool_and_device();
    standin_fail_after(0, CUDA_ERROR_OUT_OF_MEMORY);
    assert_ok(rj_transform(rj, items, items, rj_negate));
    assert_non_null(standin_stop_failing());

    fill_pool_and_device();
    const size_t held = standin_usage().bytes;
    assert_refused(fill_host_bytes(rj, (size_t)2 * POOLED), RJ_ERROR_MEMORY, "no room");
    assert_true(standin_usage().bytes <= held - POOLED);
    standin_leave_room(SIZE_MAX);
}

TEST_ON(ON_STANDIN, releasing_scratch_gives_back_the_pool_and_the_buffers_of_long_copies)
{
    assert_ok(fill_host_bytes(rj, 1));
    const size_t n = 8 << 20;
    const rj_iter on_device = rj_array(blank(uint8_t, n), n);
    const size_t with_array = standin_usage().bytes;
    assert_ok(fill_host_bytes(rj, POOLED) || rj_copy(rj, rj_array(host_array(uint8_t, n), n), on_device));
    assert_true(standin_usage().bytes > with_array + POOLED);
    assert_ok(rj_release_scratch(rj));
    assert_int_equal(standin_usage().bytes, with_array);
}

TEST_ON(ON_STANDIN, the_cpus_pooled_scratch_makes_room_on_the_host)
{
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(random_array(uint32_t, N), N), rj_fn(goes_before)));
    malloc_is_refused = is_starved;
    for (int round = 0; round < 2; round++) {
        standin_fail_after(0, CUDA_ERROR_OUT_OF_MEMORY);
        void *memory = rj_alloc(rj, N, 1);
        assert_non_null(standin_stop_failing());
        assert_int_equal(memory != NULL, round == 0);
        rj_free(rj, memory);
    }
    malloc_is_refused = NULL;
}

static void *fill_from_default_context(void *device)
{
    return rj_fill(rj_default(), rj_scalar((uint8_t *)device), rj_constant((uint8_t)1)) ? NULL : device;
}

TEST_ON(ON_STANDIN, a_thread_that_ends_gives_back_what_its_default_context_had_on_the_gpu)
{
    void *device = blank(uint8_t, 1);
    void *result = NULL;
    const size_t held = standin_usage().allocations;
    pthread_t thread;
    assert_int_equal(
        pthread_create(&thread, NULL, fill_from_default_context, device) || pthread_join(thread, &result), 0);
    assert_non_null(result);
    assert_int_equal(standin_usage().allocations, held);
}

TEST_ON(ON_STANDIN, memory_of_another_gpu_is_refused)
{
    int32_t *x = blank(int32_t, 1);
    standin_move(x, 1);
    assert_refused(rj_fill(rj, rj_scalar(x), rj_constant(1)), RJ_ERROR_ARGUMENT, "out: ", "on GPU 1");
    standin_move(x, 0);
    assert_blank(x, 1);
}
