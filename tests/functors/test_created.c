/* Functors that are made at run time: where they run, what a callback is given, and how long they last. */
#include "tests/harness/created.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define TRIPLE "int64_t f(int64_t x) { return 3 * x; }"
#define SCALE "int64_t f(int64_t x);"

static int64_t three = 3;

static void scale(void *factor, void *result, void *const *arguments)
{
    RESULT(int64_t) = *(int64_t *)factor * ARGUMENT(int64_t, 0);
}

/* On host arrays. They are left alone unless it succeeds. */
static rj_status triple_on_host(rj_functor f)
{
    int64_t x[] = {1, -5};
    const rj_status status = rj_transform(rj, ALL(x), ALL(x), f);
    assert_int_equal(x[0], status ? 1 : 3);
    assert_int_equal(x[1], status ? -5 : -15);
    return status;
}

/* ---- Where they run ---- */

TEST(a_created_functor_with_text_and_a_callback_runs_on_every_backend)
{
    const rj_functor f = created(TRIPLE, scale, &three);
    assert_ok(triple_on_host(f));
    assert_int_equal(rj_last_route(rj) == RJ_ROUTE_CPU, running_on(ON_CPU));
    use_context(RJ_AUTO);
    assert_ok(triple_on_host(f));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    rj_functor_destroy(f);
}

TEST(a_functor_with_only_text_is_refused_by_the_cpu)
{
    const rj_functor f = created(TRIPLE, NULL, NULL);
    use_context(RJ_CPU);
    assert_refused(triple_on_host(f), RJ_ERROR_UNAVAILABLE, "f has no form for the CPU", "RJ_CPU", "callback");
    rj_functor_destroy(f);
}

TEST(a_functor_with_only_text_takes_host_arrays_to_the_gpu_if_there_is_one)
{
    const rj_functor f = created(TRIPLE, NULL, NULL);
    use_context(RJ_AUTO);
    const rj_status status = triple_on_host(f);
    if (rj_context_backend(rj) == RJ_CUDA) {
        assert_ok(status);
    } else {
        assert_refused(status, RJ_ERROR_UNAVAILABLE, "f has no form for the CPU", "because", "callback");
        assert_ptr_equal(strchr(rj_error_message(rj), ';'), strrchr(rj_error_message(rj), ';'));
    }
    rj_functor_destroy(f);
}

TEST(a_created_functor_does_not_take_host_pointers_to_the_gpu_unasked)
{
    const rj_functor f = created("typedef const char *string; char f(string s) { return *s; }", NULL, NULL);
    const char *words[] = {"fig"};
    use_context(RJ_AUTO);
    assert_refused(rj_transform(rj, ALL(words), rj_discard(), f), RJ_ERROR_UNAVAILABLE, "pointer to host",
                   "RJ_CUDA");
    rj_functor_destroy(f);
}

TEST_ON(ON_GPU | SLOW, a_created_functor_that_follows_no_pointer_takes_host_arrays_of_them_to_the_gpu)
{
    const rj_functor f = created("typedef const char *string; int f(string s) { return s != 0; }", NULL, NULL);
    const char *words[] = {"fig", NULL};
    int out[2];
    use_context(RJ_AUTO);
    assert_ok(rj_transform(rj, ALL(words), ALL(out), f));
    assert_values(out, 1, 0);
    rj_functor_destroy(f);
}

TEST_ON(ON_GPU, a_functor_with_only_a_callback_is_refused_by_the_gpu_and_lent_device_arrays_by_rj_auto)
{
    const rj_functor f = created(SCALE, scale, &three);
    int64_t *out = blank(int64_t, 2);
    assert_refused(triple_on_host(f), RJ_ERROR_UNAVAILABLE, "f has no text for the GPU", "its body");
    use_context(RJ_AUTO);
    assert_ok(rj_transform(rj, input_of(int64_t, 1, 2), rj_array(out, 2), f));
    assert_values(out, 3, 6);
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    rj_functor_destroy(f);
}

TEST_ON(ON_GPU, a_text_only_functor_and_a_callback_only_functor_cannot_share_a_call)
{
    const rj_functor body = created(TRIPLE, NULL, NULL);
    const rj_functor callback = created(SCALE, scale, &three);
    use_context(RJ_AUTO);
    assert_refused(triple_on_host(rj_by(body, callback)), RJ_ERROR_UNAVAILABLE, "no form for the CPU", "no text");
    assert_refused(rj_transform(rj, input_of(int64_t, 1), rj_discard(), rj_by(body, callback)),
                   RJ_ERROR_UNAVAILABLE, "no text");
    rj_functor_destroy(body);
    rj_functor_destroy(callback);
}

TEST_ON(ON_GPU, created_functors_with_the_same_text_are_compiled_once)
{
    for (int k = 0; k < 2; k++) {
        const rj_functor f = created(TRIPLE, NULL, NULL);
        assert_ok(triple_on_host(f));
        rj_functor_destroy(f);
    }
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
}

/* ---- Callbacks ---- */

typedef struct {
    uint32_t factor, term;
} Line;

static void compose(void *state, void *result, void *const *arguments)
{
    (void)state;
    const Line a = ARGUMENT(Line, 0);
    const Line b = ARGUMENT(Line, 1);
    RESULT(Line) = (Line){a.factor * b.factor, a.term * b.factor + b.term};
}

TEST(a_created_operator_on_structs_scans_in_order)
{
    const rj_functor f = created("typedef struct { uint32_t factor, term; } line;\n"
                                 "line f(line a, line b)\n"
                                 "{\n"
                                 "    return (line){a.factor * b.factor, a.term * b.factor + b.term};\n"
                                 "}\n",
                                 compose, NULL);
    const size_t n = SEVERAL_TILES;
    Line *want = random_array(Line, n);
    Line *got = blank(Line, n);
    for (size_t i = 0; i < n; i++)
        want[i].factor |= 1;
    assert_ok(rj_inclusive_scan(rj, input(want, n), rj_array(got, n), f));
    for (size_t i = 1; i < n; i++)
        compose(NULL, want + i, (void *[]){want + i - 1, want + i});
    assert_items(got, want, n);
    rj_functor_destroy(f);
}

static void digits(void *count, void *result, void *const *arguments)
{
    for (int k = 0; k < *(int *)count; k++)
        RESULT(int32_t) = 10 * RESULT(int32_t) + ARGUMENT(int8_t, k);
}

TEST_ON(ON_CPU, a_callback_has_up_to_eight_arguments_and_a_result_that_starts_as_zero)
{
    char source[96];
    rj_iter members[8];
    int32_t want = 0;
    for (int count = 1; count <= 8; count++) {
        int32_t *out = blank(int32_t, 2);
        snprintf(source, sizeof source, "int f(%.*s);", 7 * count - 1,
                 "int8_t,int8_t,int8_t,int8_t,int8_t,int8_t,int8_t,int8_t");
        const rj_functor f = created(source, digits, &count);
        members[count - 1] = rj_counting(count);
        want = 10 * want + count;
        assert_ok(rj_transform(rj, rj_zip_of(members, (size_t)count), rj_array(out, 1), f));
        assert_int_equal(*out, want);
        assert_blank(out + 1, 1);
        rj_functor_destroy(f);
    }
}

static void look_up(void *state, void *result, void *const *arguments)
{
    (void)state;
    (void)result;
    int32_t *x = arguments[0];
    *x = ((const int32_t *)arguments[1])[*x];
}

TEST(a_created_functors_pointer_parameter_is_an_element_or_a_bound_array)
{
    const rj_functor f = created("void f(int *x, const int table[]) { *x = table[*x]; }", look_up, NULL);
    int32_t *x = placed(((int32_t[]){2, 0, 1}), 3);
    assert_ok(rj_for_each(rj, rj_array(x, 3), rj_bind(f, input_of(int32_t, 10, 20, 30))));
    assert_values(x, 30, 10, 20);
    rj_functor_destroy(f);
}

static void by_last_digit(void *state, void *result, void *const *arguments)
{
    (void)state;
    RESULT(int) = ARGUMENT(int32_t, 0) % 10 - ARGUMENT(int32_t, 1) % 10;
}

TEST_ON(ON_CPU, a_created_functors_prototype_may_be_that_of_qsorts_comparator)
{
    const rj_functor f = created("int f(const void *, const void *);", by_last_digit, NULL);
    int32_t x[] = {19, 42, 30, 12};
    assert_ok(rj_sort(rj, ALL(x), f));
    assert_values(x, 30, 42, 12, 19);
    rj_functor_destroy(f);
}

static void is_elsewhere(void *caller, void *result, void *const *arguments)
{
    (void)arguments;
    RESULT(bool) = !pthread_equal(pthread_self(), *(pthread_t *)caller);
}

TEST_ON(ON_CPU, a_context_with_one_thread_runs_callbacks_only_on_the_calling_thread)
{
    pthread_t caller = pthread_self();
    const rj_functor f = created("bool f(size_t i);", is_elsewhere, &caller);
    size_t count = 1;
    assert_ok(rj_set_threads(rj, 1));
    assert_ok(rj_count_if(rj, rj_indices(1 << 21), f, &count));
    assert_int_equal(count, 0);
    rj_functor_destroy(f);
}

/* ---- Lifetimes ---- */

TEST(a_destroyed_functor_is_refused_with_all_that_was_built_from_it)
{
    const rj_functor f = created(TRIPLE, scale, &three);
    const rj_functor wrapped = rj_by(f, rj_identity);
    const rj_iter tripled = rj_transformed(rj_indices(1), f);
    rj_functor_destroy(wrapped);
    rj_functor_destroy(rj_plus);
    rj_functor_destroy((rj_functor){{0}});
    assert_ok(triple_on_host(f));
    rj_functor_destroy(f);
    const rj_functor successor = created(TRIPLE, scale, &three);
    rj_functor_destroy(f);
    assert_refused(triple_on_host(f), RJ_ERROR_ARGUMENT, "f: a functor has been destroyed");
    assert_refused(triple_on_host(wrapped), RJ_ERROR_ARGUMENT, "destroyed");
    assert_refused(rj_copy(rj, tripled, rj_discard()), RJ_ERROR_ARGUMENT, "in:", "destroyed");
    assert_ok(triple_on_host(successor));
    rj_functor_destroy(successor);
}

static void destroy_self(void *functor, void *result, void *const *arguments)
{
    rj_functor_destroy(*(rj_functor *)functor);
    scale(&three, result, arguments);
}

TEST_ON(ON_CPU, a_call_may_outlive_its_created_functor)
{
    rj_functor f;
    int64_t total = 0;
    f = created(SCALE, destroy_self, &f);
    assert_ok(rj_transform_reduce(rj, rj_indices(5000), f, rj_constant(0), rj_plus, rj_scalar(&total)));
    assert_int_equal(total, 3 * 5000 * 4999 / 2);
    assert_refused(triple_on_host(f), RJ_ERROR_ARGUMENT, "destroyed");
}

static void *create_use_and_destroy(void *wrong)
{
    for (int64_t factor = 0; factor < 40; factor++) {
        rj_functor f;
        int64_t x = 7;
        const bool failed = rj_functor_create(SCALE, "f", scale, &factor, &f) ||
                            rj_transform(rj_default(), rj_scalar(&x), rj_scalar(&x), f);
        rj_functor_destroy(f);
        *(atomic_int *)wrong += failed || x != 7 * factor;
    }
    return NULL;
}

TEST_ON(ON_CPU, threads_create_and_destroy_functors_concurrently)
{
    pthread_t threads[4];
    atomic_int wrong = 0;
    for (size_t k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, create_use_and_destroy, &wrong), 0);
    for (size_t k = 0; k < COUNT(threads); k++)
        pthread_join(threads[k], NULL);
    assert_int_equal(wrong, 0);
}

TEST_ON(ON_CPU, destroying_a_functor_frees_its_memory)
{
    size_t held = 0;
    for (int k = 0; k < 120; k++) {
        if (k == 20)
            held = host_bytes_held();
        const rj_functor f = created(TRIPLE, scale, &three);
        assert_int_equal(rj_length(rj_transformed(rj_indices(9), f)), 9);
        rj_functor_destroy(f);
    }
    /* Less than the functors' own bytes: malloc keeps some of what is freed. */
    assert_true(host_bytes_held() <= held + 100 * 100);
}

TEST_ON(ON_CPU, functor_create_names_the_argument_that_is_missing)
{
    rj_functor f = rj_negate;
    assert_int_equal(rj_functor_create(NULL, "f", NULL, NULL, &f), RJ_ERROR_ARGUMENT);
    assert_words(rj_error_message(NULL), "rj_functor_create: source: it is null");
    assert_refused(triple_on_host(f), RJ_ERROR_ARGUMENT, "f:");
    assert_int_equal(rj_functor_create(TRIPLE, NULL, NULL, NULL, &f), RJ_ERROR_ARGUMENT);
    assert_words(rj_error_message(NULL), "name: it is null");
    assert_int_equal(rj_functor_create(TRIPLE, "f", NULL, NULL, NULL), RJ_ERROR_ARGUMENT);
    assert_words(rj_error_message(NULL), "functor: it is null");
    assert_int_equal(rj_functor_create(SCALE, "f", NULL, NULL, &f), RJ_ERROR_ARGUMENT);
    assert_words(rj_error_message(NULL), "callback: it is null", "no body for f");
}
