/* RJ_AUTO's rule for host arrays. */
#include "tests/harness/programs.h"
#include "tests/harness/records.h"
#include "tests/standin/standin.h"

#include <stdlib.h>

enum { LEAST_SORTED = 1 << 16 };

RJ_FUNCTION(bool, before, (int32_t a, int32_t b), { return a < b; });
RJ_FUNCTION(bool, pointee_before, (uintptr_t a, uintptr_t b),
            { return *(const int32_t *)a < *(const int32_t *)b; });
RJ_DECLARE(typedef const int32_t *Link; typedef struct { Link link; } Linked;);
RJ_FUNCTION(int32_t, followed, (Linked item), { return *item.link; });
RJ_FUNCTION(bool, rank_before, (int32_t a, int32_t b, Link ranks), { return ranks[a] < ranks[b]; });

static int32_t sign = 1;
RJ_FUNCTION(bool, reads_a_global, (int32_t a, int32_t b), { return sign * a < sign * b; });

static volatile int32_t offset;
static bool without_text(int32_t a, int32_t b)
{
    return a + offset < b + offset;
}

static bool ran_on_gpu(void)
{
    return rj_last_route(rj) >= RJ_ROUTE_PRECOMPILED;
}

static void use_started_context(void)
{
    use_context(RJ_AUTO);
    int32_t one = 1, *device = rj_new(rj, int32_t, 1);
    assert_ok(rj_copy(rj, rj_scalar(&one), rj_scalar(device)));
    rj_free(rj, device);
}

static int32_t *falling(size_t n)
{
    int32_t *x = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++) x[i] = (int32_t)(n - 1 - i);
    return x;
}

static bool sorts_on_gpu(size_t n, rj_functor order)
{
    int32_t *x = falling(n);
    assert_ok(rj_sort(rj, rj_array(x, n), order));
    for (size_t i = 0; i < n; i++) assert_int_equal(x[i], i);
    return ran_on_gpu();
}

TEST(long_sorts_go_to_a_started_gpu_and_nothing_else_does)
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

TEST(the_gpu_is_started_once_the_sorts_would_have_repaid_that)
{
    const size_t needed = (1 << 27) / (5 * LEAST_SORTED) + 1;
    int32_t *x = falling(LEAST_SORTED);
    use_context(RJ_AUTO);
    for (size_t call = 1; call <= needed; call++) {
        assert_ok(rj_sort(rj, rj_array(x, LEAST_SORTED), rj_fn(before)));
        assert_int_equal(ran_on_gpu(), call == needed);
    }
}

TEST(a_plain_struct_makes_the_trip)
{
    record *records = records_of(falling(LEAST_SORTED), LEAST_SORTED);
    use_started_context();
    assert_ok(rj_sort(rj, rj_array(records, LEAST_SORTED), rj_fn(key_before)));
    assert_true(ran_on_gpu());
    for (size_t i = 0; i < LEAST_SORTED; i++) assert_int_equal(records[i].place, LEAST_SORTED - 1 - i);
}

TEST(what_could_hold_a_pointer_stays_on_the_cpu)
{
    int32_t *x = falling(LEAST_SORTED);
    uintptr_t *addresses = host_array(uintptr_t, LEAST_SORTED);
    Linked *links = host_array(Linked, LEAST_SORTED);
    for (size_t i = 0; i < LEAST_SORTED; i++) links[i].link = &x[i], addresses[i] = (uintptr_t)&x[i];
    use_started_context();
    assert_ok(rj_sort(rj, rj_array(addresses, LEAST_SORTED), rj_fn(pointee_before)));
    assert_words(rj_explain(rj), "CPU", "pointer");
    assert_ok(rj_sort(rj, rj_array(links, LEAST_SORTED), rj_by(rj_fn(followed), rj_less)));
    assert_words(rj_explain(rj), "CPU", "pointer");
    assert_true(links[0].link == &x[LEAST_SORTED - 1] && addresses[0] == (uintptr_t)links[0].link);

    assert_ok(rj_sort(rj, rj_array(x, LEAST_SORTED), rj_less));
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_bind(rj_fn(rank_before), rj_constant((Link)x))));
}

CHILD(meets_each_obstacle)
{
    use_started_context();
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(without_text)));
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(reads_a_global)));
    assert_words(rj_explain(rj), "sign");

    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    use_started_context();
    standin_fail_after(0, CUDA_ERROR_OUT_OF_MEMORY);
    assert_false(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
    assert_words(standin_stop_failing(), "Alloc");
    assert_words(rj_explain(rj), "CPU", "no room");
    assert_true(sorts_on_gpu(LEAST_SORTED, rj_fn(before)));
}

TEST(a_job_that_the_gpu_cannot_take_stays_on_the_cpu_in_silence)
{
    assert_string_equal(run_child(meets_each_obstacle, NULL).err, "");
}
