/* An RJ_FUNCTION that follows pointers goes by the form that is safe for where they lead. */
#include "tests/functors/forms.h"
#include "tests/pipelines/graphs.h"
#include "tests/pipelines/plans.h"

enum { N = 1501 };

/* ---- Pointers that are found ---- */

// clang-format off
RJ_DECLARE(
    typedef int32_t *reference;
    typedef struct { reference unused, used; } two_references;
    typedef struct { int64_t tag; reference to; } tagged_reference;
    typedef struct { reference first, second; } reference_pair;
    typedef struct { int32_t length, first; } summary;
);
// clang-format on

RJ_FUNCTION(int32_t, target_of, (reference r), { return *r; });
RJ_FUNCTION(int32_t, used_target, (const two_references *both), { return *both->used; });
RJ_FUNCTION(int32_t, is_used, (const two_references *both), { return both->used != NULL; });
RJ_FUNCTION(int32_t, target_or_tag, (const tagged_reference *r), { return r->to ? *r->to : (int32_t)r->tag; });
RJ_FUNCTION(int32_t, looked_up, (int32_t i, reference table), { return table[i]; });
RJ_FUNCTION(int32_t, exchanged, (reference r), { return (*r)++; });
RJ_FUNCTION(int32_t, bumped, (reference r), { return __atomic_fetch_add(r, 1, __ATOMIC_RELAXED); });
RJ_FUNCTION(int32_t, bumped_member, (const two_references *both), { return __sync_fetch_and_add(both->used, 1); });
RJ_FUNCTION(int32_t, exchanged_by_bytes, (const void *bytes), {
    reference r;
    for (size_t k = 0; k < sizeof r; k++)
        ((char *)&r)[k] = ((const char *)bytes)[k];
    return (*r)++;
});
RJ_FUNCTION(summary, summary_of, (const char *word), { return (summary){(int32_t)strlen(word), word[0]}; });

static void check_target(rj_iter in, rj_functor f, int32_t want, bool as_code)
{
    int32_t *out = blank(int32_t, 1);
    assert_ok(rj_transform(rj, in, rj_array(out, 1), f));
    assert_int_equal(went_as_code(), as_code);
    assert_values(out, want);
}

TEST_ON(ON_GPU, pointers_to_the_host_are_followed_by_machine_code_and_those_to_the_device_by_text)
{
    reference on_host = &(int32_t){7};
    reference on_device = placed(&(int32_t){8}, 1);
    check_target(rj_scalar(&on_host), rj_fn(target_of), 7, true);
    check_target(rj_scalar(&on_device), rj_fn(target_of), 8, false);
    check_target(input(&on_host, 1), rj_fn(target_of), 7, true);
    check_target(input(&on_device, 1), rj_fn(target_of), 8, false);
}

TEST_ON(ON_GPU | SLOW, a_host_pointer_is_found_after_nulls_and_after_numbers_that_look_like_addresses)
{
    tagged_reference *items = host_array(tagged_reference, N);
    int32_t target = 7;
    for (size_t i = 0; i < N; i++)
        items[i] = (tagged_reference){((int64_t)1 << 44) + 1, i == N - 1 ? &target : NULL};

    /* In host memory, and in device memory. */
    const rj_iter inputs[] = {rj_array(items, N), input(items, N)};
    for (size_t k = 0; k < COUNT(inputs); k++) {
        int32_t *out = blank(int32_t, N);
        assert_ok(rj_transform(rj, inputs[k], rj_array(out, N), rj_fn(target_or_tag)));
        assert_true(went_as_code());
        assert_values(out + N - 2, 1, 7);
    }
}

TEST_ON(ON_GPU, a_null_pointer_among_host_data_gives_a_status_and_spares_the_context)
{
    reference references[] = {NULL, NULL};
    int32_t out[2];
    assert_refused(rj_transform(rj, ALL(references), ALL(out), rj_fn(target_of)), RJ_ERROR_RANGE, "target_of");
    references[1] = &(int32_t){7};
    check_target(rj_scalar(&references[1]), rj_fn(target_of), 7, true);
}

TEST_ON(ON_GPU | SLOW, only_the_pointer_that_a_function_reads_decides_its_form)
{
    reference on_host = &(int32_t){7};
    reference on_device = placed(&(int32_t){8}, 1);
    check_target(input_of(two_references, {on_device, on_host}), rj_fn(used_target), 7, true);
    check_target(input_of(two_references, {on_host, on_device}), rj_fn(used_target), 8, false);
    check_target(input_of(two_references, {on_host, on_host}), rj_fn(is_used), 1, false);
}

TEST_ON(ON_GPU | SLOW, a_bound_pointer_decides_a_functions_form)
{
    int32_t table[] = {4, 5, 6};
    reference on_host = table;
    reference on_device = placed(table, COUNT(table));
    check_target(input_of(int32_t, 2), rj_bind(rj_fn(looked_up), rj_constant(on_host)), 6, true);
    check_target(input_of(int32_t, 1), rj_bind(rj_fn(looked_up), rj_constant(on_device)), 5, false);
}

TEST_ON(ON_GPU, a_write_through_a_host_pointer_is_declined)
{
    reference on_host = &(int32_t){7};
    assert_refused(rj_transform(rj, rj_scalar(&on_host), rj_discard(), rj_fn(exchanged)), RJ_ERROR_UNAVAILABLE,
                   "exchanged", "host memory", "writes through a pointer");
    assert_int_equal(*on_host, 7);
}

TEST_ON(ON_GPU, a_host_pointer_is_noticed_in_an_atomic_operation_and_when_it_is_copied_as_bytes)
{
    reference on_host = &(int32_t){7};
    const two_references both = {NULL, on_host};
    assert_refused(rj_transform(rj, rj_scalar(&on_host), rj_discard(), rj_fn(bumped)), RJ_ERROR_UNAVAILABLE,
                   "host memory");
    assert_refused(rj_transform(rj, rj_scalar(&both), rj_discard(), rj_fn(bumped_member)), RJ_ERROR_UNAVAILABLE,
                   "host memory");
    assert_refused(rj_transform(rj, rj_scalar(&on_host), rj_discard(), rj_fn(exchanged_by_bytes)),
                   RJ_ERROR_UNAVAILABLE, "host memory");
    assert_int_equal(*on_host, 7);
}

TEST_ON(ON_GPU, text_that_is_made_at_run_time_is_kept_from_host_pointers)
{
    rj_functor f;
    reference on_host = &(int32_t){7};
    assert_int_equal(rj_functor_create("typedef int *p; int f(p x) { return *x; }", "f", NULL, NULL, &f), RJ_OK);
    assert_refused(rj_transform(rj, rj_scalar(&on_host), rj_discard(), f), RJ_ERROR_UNAVAILABLE, "host memory");
    rj_functor_destroy(f);
}

TEST_ON(ON_GPU | SLOW, a_char_pointer_receives_strings_of_the_host_and_of_the_device)
{
    const char *words[] = {"ramjet", placed(&"jet"[0], 4)};
    summary *out = blank(summary, 1);
    for (size_t k = 0; k < COUNT(words); k++) {
        assert_ok(rj_transform(rj, rj_scalar(&words[k]), rj_array(out, 1), rj_fn(summary_of)));
        assert_int_equal(went_as_code(), k == 0);
        assert_values(out, {k ? 3 : 6, k ? 'j' : 'r'});
    }
}

/* ---- Pointers that are not found, or that lead to both sides ---- */

RJ_FUNCTION(int32_t, marked_target, (uint64_t marked), { return *(const int32_t *)(marked << 16 >> 16); });
RJ_FUNCTION(int32_t, sum_of_targets, (const reference_pair *r), { return *r->first + *r->second; });
RJ_FUNCTION(int32_t, first_if_second, (const reference_pair *r), { return r->second ? *r->first : 0; });
RJ_FUNCTION(int32_t, bumped_if_second, (const reference_pair *r), { return r->second ? (*r->first)++ : 0; });
RJ_FUNCTION(int32_t, list_sum, (const reference_pair *r), {
    int32_t sum = 0;
    for (; r; r = (const reference_pair *)r->second)
        sum += r->first ? 1 : 0;
    return sum;
});

static rj_iter marked(const int32_t *target)
{
    return input_of(uint64_t, (uintptr_t)target | UINT64_C(0xABCD) << 48);
}

TEST_ON(ON_GPU, a_tagged_pointer_is_followed_to_the_host_and_after_one_trial_by_text_to_the_device)
{
    const int32_t *on_device = placed(&(int32_t){8}, 1);
    check_target(marked(&(int32_t){7}), rj_fn(marked_target), 7, true);
    check_target(marked(&(int32_t){6}), rj_fn(marked_target), 6, true);
    check_target(marked(on_device), rj_fn(marked_target), 8, true);
    assert_words(rj_explain(rj), "read device memory");
    check_target(marked(on_device), rj_fn(marked_target), 8, false);

    /* The trust is in the function, and serves a call that applies it twice. */
    const rj_iter targets = rj_transformed(marked(on_device), rj_fn(marked_target));
    check_target(rj_zip(targets, targets), rj_plus, 16, false);
}

TEST_ON(ON_GPU | SLOW, a_host_pointer_that_no_sample_holds_is_followed_by_machine_code)
{
    enum { BETWEEN_SAMPLES = 160 };
    tagged_reference *items = host_array(tagged_reference, N);
    int32_t *out = blank(int32_t, N);

    /* A call that has followed nothing proves nothing. */
    assert_ok(rj_transform(rj, input(items, N), rj_array(out, N), rj_fn(target_or_tag)));
    items[BETWEEN_SAMPLES].to = &(int32_t){7};
    assert_ok(rj_transform(rj, input(items, N), rj_array(out, N), rj_fn(target_or_tag)));
    assert_values(out + BETWEEN_SAMPLES - 1, 0, 7, 0);
}

TEST_ON(ON_GPU, a_function_follows_pointers_to_the_host_and_to_the_device_in_one_call)
{
    reference on_host = &(int32_t){7};
    reference on_device = placed(&(int32_t){80}, 1);
    check_target(input_of(reference_pair, {on_device, on_device}), rj_fn(sum_of_targets), 160, false);
    check_target(input_of(reference_pair, {on_device, on_host}), rj_fn(sum_of_targets), 87, true);
    check_target(input_of(reference_pair, {on_host, on_device}), rj_fn(sum_of_targets), 87, true);
    assert_refused(rj_transform(rj, input_of(reference_pair, {on_host, on_device}, {on_device, NULL}), rj_discard(),
                                rj_fn(sum_of_targets)),
                   RJ_ERROR_RANGE, "null or wild");
}

TEST_ON(ON_GPU, a_host_pointer_is_found_after_many_device_pointers_in_one_array)
{
    reference *items = host_array(reference, N);
    reference on_device = placed(&(int32_t){8}, 1);
    int32_t on_host = 7;
    for (size_t i = 0; i < N; i++)
        items[i] = i < N - 1 ? on_device : &on_host;

    /* In host memory, and in device memory. */
    const rj_iter inputs[] = {rj_array(items, N), input(items, N)};
    for (size_t k = 0; k < COUNT(inputs); k++) {
        int32_t *out = blank(int32_t, N);
        assert_ok(rj_transform(rj, inputs[k], rj_array(out, N), rj_fn(target_of)));
        assert_values(out + N - 2, 8, 7);
    }
}

RJ_FUNCTION(int32_t, plus_target, (reference r, reference addend), { return *r + *addend; });

TEST_ON(ON_GPU | SLOW, a_bound_device_pointer_does_not_hide_host_pointers_in_a_host_array)
{
    reference on_host = &(int32_t){7};
    reference on_device = placed(&(int32_t){80}, 1);
    const rj_functor f = rj_bind(rj_fn(plus_target), rj_constant(on_device));
    check_target(rj_scalar(&on_device), f, 160, false);
    check_target(rj_scalar(&on_host), f, 87, true);
    check_target(input(&on_host, 1), f, 87, true);
}

TEST_ON(ON_GPU | SLOW, machine_code_reads_device_memory_across_blocks_and_up_to_an_allocations_end)
{
    enum { LENGTH = 40001 };
    int32_t *want = random_integers(LENGTH, 1000);
    reference targets = placed(want, LENGTH);
    reference_pair *pairs = host_array(reference_pair, LENGTH);
    int32_t *out = blank(int32_t, LENGTH);
    int32_t zero = 0;
    for (size_t i = 0; i < LENGTH; i++)
        pairs[i] = (reference_pair){targets + i, &zero};
    assert_ok(rj_transform(rj, input(pairs, LENGTH), rj_array(out, LENGTH), rj_fn(sum_of_targets)));
    assert_items(out, want, LENGTH);
}

TEST_ON(ON_GPU | SLOW, a_host_pointer_that_is_read_and_not_followed_costs_at_most_one_trial)
{
    reference on_device = placed(&(int32_t){8}, 1);
    const rj_iter in = input_of(reference_pair, {on_device, &(int32_t){7}});
    check_target(in, rj_fn(first_if_second), 8, true);
    check_target(in, rj_fn(first_if_second), 8, false);

    /* Machine code that writes through a pointer is declined. */
    check_target(in, rj_fn(bumped_if_second), 8, false);
    assert_values(on_device, 9);
}

TEST_ON(ON_GPU | SLOW, text_takes_over_a_trial_that_runs_out_of_rounds_in_device_memory)
{
    enum { LINKS = 40, SPACING = 1 << 13 };
    reference_pair *on_host = host_array(reference_pair, (size_t)LINKS * SPACING);
    reference_pair *on_device = blank(reference_pair, (size_t)LINKS * SPACING);
    for (size_t k = 0; k < LINKS; k++)
        on_host[k * SPACING] = (reference_pair){(reference)on_host, (reference)(on_device + (k + 1) * SPACING)};
    on_host[(size_t)(LINKS - 1) * SPACING].second = NULL;
    assert_ok(
        rj_copy(rj, rj_array(on_host, (size_t)LINKS * SPACING), rj_array(on_device, (size_t)LINKS * SPACING)));
    check_target(rj_scalar(on_device), rj_fn(list_sum), LINKS, false);
}

/* ---- Calls that do not block ---- */

static rj_status read_target(const reference *in, int32_t *out)
{
    return rj_transform(rj, rj_scalar(in), rj_scalar(out), rj_fn(target_of));
}

/* Leaves the stream busy. */
static rj_status queue_clearing(int32_t *out)
{
    return rj_fill(rj, rj_scalar(out), rj_constant(0));
}

static void point(reference *in, const int32_t *target)
{
    assert_ok(rj_copy(rj, rj_scalar((const reference *)&target), rj_scalar(in)));
}

TEST_ON(ON_GPU, an_asynchronous_call_finds_a_host_pointer_in_a_device_array)
{
    reference *in = blank(reference, 1);
    int32_t *out = blank(int32_t, 1);
    const int32_t on_host = 7;
    assert_ok(rj_set_async(rj, true));

    /* With no precedent, it waits for the stream. */
    point(in, &on_host);
    assert_ok(queue_clearing(out) || read_target(in, out) || rj_wait(rj));
    assert_values(out, 7);

    /* After device pointers, it still looks if the stream is idle. */
    point(in, placed(&(int32_t){8}, 1));
    assert_ok(queue_clearing(out) || read_target(in, out) || rj_wait(rj));
    assert_false(went_as_code());
    assert_values(out, 8);
    point(in, &on_host);
    assert_ok(read_target(in, out) || rj_wait(rj));
    assert_values(out, 7);

    /* And then it waits again. */
    assert_ok(queue_clearing(out) || read_target(in, out) || rj_wait(rj));
    assert_values(out, 7);
}

static void note_turn(void *has_run)
{
    *(bool *)has_run = true;
}

/* The stand-in runs queued work only when somebody waits, and one piece for each query. */
TEST_ON(ON_STANDIN, an_asynchronous_call_that_has_followed_device_pointers_does_not_wait_again)
{
    reference on_device = placed(&(int32_t){8}, 1);
    const reference *in = placed(&on_device, 1);
    int32_t *out = blank(int32_t, 1);
    bool has_run = false;
    void *stream = use_stream();
    assert_ok(rj_set_async(rj, true) || read_target(in, out) || queue_clearing(out));
    CU(cuLaunchHostFunc, (void *, void (*)(void *), void *), stream, note_turn, &has_run);
    assert_ok(read_target(in, out));
    assert_false(has_run);
    assert_ok(rj_wait(rj));
    assert_true(has_run);
    assert_values(out, 8);
    drop_stream(stream);
}

TEST_ON(ON_GPU, a_capture_takes_a_function_only_once_it_has_followed_device_pointers)
{
    reference *in = blank(reference, 1);
    int32_t *out = blank(int32_t, 1);
    void *stream = use_stream();
    point(in, &(int32_t){7});
    begin_capture(stream);
    assert_refused(read_target(in, out), RJ_ERROR_ARGUMENT, "captured", "target_of", "once before");
    destroy(end_capture(stream));

    point(in, placed(&(int32_t){8}, 1));
    assert_ok(read_target(in, out) || queue_clearing(out));
    begin_capture(stream);
    assert_ok(read_target(in, out));
    void *executable = end_capture(stream);
    launch_and_wait(executable, stream);
    assert_values(out, 8);
    destroy(executable);
    drop_stream(stream);
}

TEST_ON(ON_GPU, a_plan_runs_as_a_graph_only_while_its_pointers_lead_to_the_device)
{
    reference *in = blank(reference, 1);
    int32_t *out = blank(int32_t, 1);
    rj_plan *plan = plan_of(read_target(in, out));
    for (int32_t value = 0; value < 4; value++) {
        const bool is_on_host = value % 2 == 0;
        point(in, is_on_host ? &value : placed(&value, 1));
        assert_ok(value < 2 ? rj_plan_run(plan) : rj_plan_run_while(plan, rj_constant(1), 2, NULL));
        assert_int_equal(strstr(rj_explain(rj), "may lead to host memory") != NULL, is_on_host);
        assert_values(out, value);
    }
    rj_plan_destroy(plan);
}

TEST_ON(ON_GPU | SLOW, a_loops_condition_follows_a_host_pointer)
{
    int32_t *x = placed(&(int32_t){0}, 1);
    reference on_host = &(int32_t){1};
    rj_plan *plan = plan_of(add(x, 1));
    assert_ok(rj_plan_run_while(plan, rj_transformed(input(&on_host, 1), rj_fn(target_of)), 3, NULL));
    assert_values(x, 3);
    rj_plan_destroy(plan);
}
