/* rj_merge, the set operations, and their forms by key. */
#include "tests/harness/harness.h"

#include <math.h>
#include <string.h>

enum { N = SEVERAL_TILES };

typedef enum { UNION, INTERSECTION, DIFFERENCE, SYMMETRIC_DIFFERENCE, MERGE } Operation;

static __typeof__(rj_set_union) *const set_operations[] = {rj_set_union, rj_set_intersection, rj_set_difference,
                                                           rj_set_symmetric_difference};

/* The lowest byte does not count, so it shows which of several equivalent items was taken. */
RJ_FUNCTION(bool, by_rank, (uint32_t a, uint32_t b), { return a >> 8 < b >> 8; });
RJ_FUNCTION(int, by_leading_rank, (const void *a, const void *b),
            { return (int)(*(const uint32_t *)a >> 8) - (int)(*(const uint32_t *)b >> 8); });
RJ_FUNCTION(bool, at_random, (uint32_t a, uint32_t b), { return (a * 0x9E3779B1U + b * 0x85EBCA6BU) >> 20 & 1; });
RJ_FUNCTION(bool, noting_zeros, (uint32_t a, uint32_t b, int *seen), {
    if (!(a & 1) || !(b & 1) || a == 0xA5A5A5A5 || b == 0xA5A5A5A5)
        *seen = 1;
    return a >> 8 < b >> 8;
});

/* Two inputs in one array. */
typedef struct {
    uint32_t *keys;
    size_t a, b;
} Inputs;

/* Ranks rise by 1 or 2 after runs of about this length. */
static Inputs ranked(size_t a, size_t b, size_t mean_run)
{
    uint32_t *keys = random_array(uint32_t, a + b);
    uint32_t rank = 0;
    for (size_t i = 0; i < a + b; i++) {
        rank = i == a ? 0 : rank + (random_below(mean_run) ? 0 : 1 + (random_below(3) == 0));
        keys[i] = (rank < 1 << 24 ? rank : (1 << 24) - 1) << 8 | (keys[i] & 255) | 1;
    }
    return (Inputs){keys, a, b};
}

/* Where in the array each element of the result comes from. */
typedef struct {
    size_t *sources, count;
} Result;

static Result serially(Operation operation, Inputs in)
{
    Result result = {host_array(size_t, in.a + in.b), 0};
    for (size_t i = 0, j = in.a, end = in.a + in.b; i < in.a || j < end;) {
        const bool second = i == in.a || (j < end && by_rank(in.keys[j], in.keys[i]));
        const bool match = !second && j < end && operation != MERGE && !by_rank(in.keys[i], in.keys[j]);
        const bool kept =
            match ? operation <= INTERSECTION : operation != INTERSECTION && !(second && operation == DIFFERENCE);
        if (kept)
            result.sources[result.count++] = second ? j : i;
        i += !second;
        j += second || match;
    }
    return result;
}

static void *gathered(const void *items, size_t size, Result result)
{
    char *out = host_bytes(result.count * size);
    for (size_t k = 0; k < result.count; k++)
        memcpy(out + k * size, (const char *)items + result.sources[k] * size, size);
    return out;
}

/* `both` has the items of both inputs. Returns the count. */
static size_t run(Operation operation, Inputs in, rj_iter both, rj_iter out, rj_functor before)
{
    const rj_iter a = rj_sliced(both, 0, in.a);
    const rj_iter b = rj_sliced(both, in.a, in.b);
    size_t count = in.a + in.b + (operation != MERGE);
    assert_ok(operation == MERGE ? rj_merge(rj, a, b, out, before)
                                 : set_operations[operation](rj, a, b, out, before, &count));
    return count;
}

static void check(Operation operation, Inputs in)
{
    const size_t n = in.a + in.b;
    const Result want = serially(operation, in);
    uint32_t *out = blank(uint32_t, n + 1);
    assert_int_equal(run(operation, in, input(in.keys, n), rj_array(out, n + 1), rj_fn(by_rank)), want.count);
    assert_items(out, gathered(in.keys, sizeof *out, want), want.count);
    assert_blank(out + want.count, n + 1 - want.count);
}

static void check_all(Inputs in)
{
    for (Operation operation = UNION; operation <= MERGE; operation++)
        check(operation, in);
}

TEST(a_merge_is_stable_at_every_length)
{
    EACH_SIZE(n)
        check(MERGE, ranked(n / 2, n - n / 2, 3));
}

TEST(set_operations_pair_off_duplicates_at_every_length)
{
    Operation operation = UNION;
    EACH_SIZE(n)
        check(operation++ % MERGE, ranked(n - n / 2, n / 2, 3));
}

TEST(set_operations_pair_off_runs_of_any_length)
{
    static const size_t runs[] = {1, 20, 3000, 1000000};
    for (size_t k = 0; k < COUNT(runs); k++)
        check_all(ranked(9000 + k, 11000 - 1500 * k, runs[k]));
}

TEST(either_input_of_a_merge_or_set_operation_may_be_empty_or_much_the_shorter)
{
    static const size_t lengths[][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 9000}, {9000, 0}, {3, 9000}, {9000, 3}};
    for (size_t k = 0; k < COUNT(lengths); k++)
        check_all(ranked(lengths[k][0], lengths[k][1], 2));
}

/* One spare item in front puts a match astride every cut, and the last tile may then have nothing left. */
TEST(a_match_in_a_set_operation_may_straddle_the_end_of_any_tile)
{
    for (size_t pairs = 64; pairs <= 64 * 62; pairs += 64) {
        const Inputs in = {host_array(uint32_t, 2 * pairs + 1), pairs + 1, pairs};
        for (uint32_t i = 1; i <= pairs; i++) {
            in.keys[i] = i << 8;
            in.keys[pairs + i] = i << 8 | 1;
        }
        check(INTERSECTION, in);
    }
}

TEST(merge_and_set_operations_by_key_move_values_with_their_keys)
{
    const Inputs in = ranked(N / 2, N / 3, 4);
    const size_t n = in.a + in.b;
    const uint64_t *payload = random_array(uint64_t, n);
    const rj_iter keys = input(in.keys, n);
    const rj_iter ka = rj_sliced(keys, 0, in.a);
    const rj_iter kb = rj_sliced(keys, in.a, in.b);
    const rj_iter va = input(payload, in.a);
    const rj_iter vb = input(payload + in.a, in.b);
    const rj_functor before = rj_fn(by_rank);
    for (Operation operation = UNION; operation <= MERGE; operation++) {
        const Result want = serially(operation, in);
        uint32_t *got_keys = blank(uint32_t, want.count);
        uint64_t *got = blank(uint64_t, want.count);
        const rj_iter ko = rj_array(got_keys, want.count);
        const rj_iter vo = rj_array(got, want.count);
        size_t count = n;
        assert_ok(operation == UNION          ? rj_set_union_by_key(rj, ka, kb, va, vb, ko, vo, before, &count)
                  : operation == INTERSECTION ? rj_set_intersection_by_key(rj, ka, kb, va, ko, vo, before, &count)
                  : operation == DIFFERENCE   ? rj_set_difference_by_key(rj, ka, kb, va, vb, ko, vo, before, &count)
                  : operation == MERGE
                      ? rj_merge_by_key(rj, ka, kb, va, vb, ko, vo, before)
                      : rj_set_symmetric_difference_by_key(rj, ka, kb, va, vb, ko, vo, before, &count));
        assert_int_equal(count, want.count);
        assert_items(got_keys, gathered(in.keys, sizeof *got_keys, want), count);
        assert_items(got, gathered(payload, sizeof *got, want), count);
    }
}

static void check_structs(size_t words, size_t n)
{
    const Inputs in = ranked(n, n / 2, 3);
    const size_t size = words * sizeof(uint32_t);
    const size_t total = in.a + in.b;
    const rj_type type = {RJ_BYTES, _Alignof(uint32_t), (uint32_t)size};
    uint32_t *items = random_array(uint32_t, total * words);
    for (size_t i = 0; i < total; i++)
        items[i * words] = in.keys[i];
    const rj_iter both = rj_array_of(type, placed(items, total * words), total, (ptrdiff_t)size, true);
    for (Operation operation = UNION; operation <= MERGE; operation += MERGE) {
        const Result want = serially(operation, in);
        uint32_t *out = blank(uint32_t, total * words);
        assert_int_equal(
            run(operation, in, both, rj_array_of(type, out, total, (ptrdiff_t)size, false), rj_fn(by_leading_rank)),
            want.count);
        assert_items(out, gathered(items, size, want), want.count * words);
    }
}

SLOW_TEST(merged_structs_of_any_size_keep_their_bits)
{
    check_structs(3, 9000);
    check_structs(32, 2000);
    check_structs(50, 2000);
    check_structs(1 << 14, 200);
}

SLOW_TEST(merge_and_set_operations_take_bytes_from_any_address)
{
    for (size_t skipped = 0; skipped < 16; skipped += 5) {
        const Inputs in = ranked(9000 + skipped, 9001, 120);
        const size_t n = in.a + in.b;
        uint8_t *bytes = host_array(uint8_t, skipped + n);
        for (size_t i = 0; i < n; i++)
            bytes[skipped + i] = (uint8_t)(in.keys[i] >> 8);
        for (Operation operation = DIFFERENCE; operation <= MERGE; operation++) {
            const Result want = serially(operation, in);
            uint8_t *out = blank(uint8_t, n);
            assert_int_equal(
                run(operation, in, rj_array(placed(bytes, skipped + n) + skipped, n), rj_array(out, n), rj_less),
                want.count);
            assert_items(out, gathered(bytes + skipped, 1, want), want.count);
        }
    }
}

SLOW_TEST(a_set_operation_compares_zips_member_by_member)
{
    int32_t *first = blank(int32_t, 3);
    double *second = blank(double, 3);
    size_t count = 0;
    assert_ok(rj_set_symmetric_difference(rj, rj_zip(input_of(int32_t, 1, 1, 2), input_of(double, 0.5, 2, 1)),
                                          rj_zip(input_of(int8_t, 1, 2), input_of(float, 2, 0)),
                                          rj_zip(rj_array(first, 3), rj_array(second, 3)), rj_less, &count));
    assert_int_equal(count, 3);
    assert_values(first, 1, 2, 2);
    assert_values(second, 0.5, 0, 1);
}

SLOW_TEST(numbers_of_mixed_sign_merge_by_value)
{
    int64_t *out = blank(int64_t, 4);
    assert_ok(rj_merge(rj, input_of(uint32_t, UINT32_MAX, 3),
                       rj_sliced(rj_counting_by(rj_constant(5), rj_constant(-9)), 0, 2), rj_array(out, 4),
                       rj_greater));
    assert_values(out, UINT32_MAX, 5, 3, -4);
}

SLOW_TEST(set_operations_match_nan_with_nan_and_one_zero_with_the_other)
{
    float *out = blank(float, 2);
    size_t count = 0;
    assert_ok(rj_set_intersection(rj, input_of(float, -0.0F, 1, NAN, NAN), input_of(float, 0, 2, -NAN),
                                  rj_array(out, 2), rj_less, &count));
    assert_int_equal(count, 2);
    assert_values(out, -0.0F, NAN);
}

TEST(the_output_of_a_merge_may_overlap_its_inputs)
{
    const Inputs in = ranked(N / 2, N / 2, 3);
    const size_t n = in.a + in.b;
    uint32_t *items = placed(in.keys, n);
    run(MERGE, in, rj_array(items, n), rj_array(items, n), rj_fn(by_rank));
    assert_items(items, gathered(in.keys, sizeof *items, serially(MERGE, in)), n);
}

/* The harness and the stand-in catch any access out of bounds. */
static void check_disorder(rj_functor before)
{
    const Inputs in = {random_array(uint32_t, N), N / 3, N - N / 3};
    for (Operation operation = UNION; operation <= MERGE; operation++)
        assert_in_range(run(operation, in, input(in.keys, N), rj_array(blank(uint32_t, N), N), before), 0, N);
}

TEST(merge_and_set_operations_stay_in_bounds_on_unsorted_inputs)
{
    check_disorder(rj_fn(by_rank));
}

SLOW_TEST(merge_and_set_operations_stay_in_bounds_with_an_inconsistent_comparator)
{
    check_disorder(rj_fn(at_random));
}

SLOW_TEST(the_comparator_of_a_merge_sees_only_real_elements)
{
    int *seen = placed(host_array(int, 1), 1);
    for (size_t n = 1; n < N; n *= 9) {
        const Inputs in = ranked(n, n / 2, 3);
        for (Operation operation = UNION; operation <= MERGE; operation += MERGE)
            run(operation, in, input(in.keys, in.a + in.b), rj_discard(),
                rj_bind(rj_fn(noting_zeros), rj_scalar(seen)));
    }
    assert_values(seen, 0);
}

TEST(a_set_operation_into_a_short_output_gives_the_needed_count)
{
    const Inputs in = ranked(N / 2, N / 2, 3);
    const rj_iter a = input(in.keys, in.a);
    const rj_iter b = input(in.keys + in.a, in.b);
    const size_t needed = serially(UNION, in).count;
    uint32_t *out = blank(uint32_t, N);
    uint64_t *values = blank(uint64_t, N);
    size_t count = 0;
    assert_refused(rj_merge(rj, a, b, rj_array(out, in.a + in.b - 1), rj_fn(by_rank)), RJ_ERROR_LENGTH, "out");
    assert_blank(out, N);
    assert_refused(rj_set_union(rj, a, b, rj_array(out, needed - 1), rj_fn(by_rank), &count), RJ_ERROR_LENGTH,
                   "out");
    assert_int_equal(count, needed);
    assert_blank(out + needed - 1, N - needed + 1);
    count = 0;
    assert_refused(rj_set_union_by_key(rj, a, b, rj_array(blank(uint64_t, in.a), in.a),
                                       rj_array(blank(uint64_t, in.b), in.b), rj_array(out, N), rj_array(values, 0),
                                       rj_fn(by_rank), &count),
                   RJ_ERROR_LENGTH, "values_out");
    assert_int_equal(count, needed);
}

TEST(merge_inputs_that_do_not_fit_together_are_refused)
{
    const rj_iter three = input_of(int32_t, 1, 2, 3);
    const rj_iter out = rj_array(blank(int32_t, 9), 9);
    const rj_iter far = rj_indices(PTRDIFF_MAX);
    assert_refused(rj_merge(rj, three, rj_counting(0), out, rj_less), RJ_ERROR_LENGTH, "b", "unbounded");
    assert_refused(rj_merge(rj, three, rj_indices(2), out, rj_less), RJ_ERROR_TYPE, "b", "rj_converted");
    assert_refused(rj_merge(rj, three, three, out, rj_plus), RJ_ERROR_TYPE, "before");
    assert_refused(rj_set_union(rj, far, far, rj_discard(), rj_less, NULL), RJ_ERROR_RANGE, "2^63");
    assert_refused(rj_merge_by_key(rj, three, three, three, rj_sliced(three, 0, 2), out, rj_discard(), rj_less),
                   RJ_ERROR_LENGTH, "values_b");
    assert_refused(rj_merge_by_key(rj, three, three, three, three, out, out, rj_less), RJ_ERROR_ARGUMENT,
                   "overlaps");
}

/* A stable sort of both inputs end to end is their merge, and the indices show which of equal keys came first. */
static void check_merge_of_numbers(rj_type type, size_t a, size_t b, rj_functor before)
{
    /* Few different keys, with both zeros and NaNs among floats. */
    const size_t n = a + b;
    const double special[] = {-0.0, 0.0, NAN, -NAN, INFINITY, -1e9};
    double *numbers = host_array(double, n);
    for (size_t i = 0; i < n; i++)
        numbers[i] = random_below(8) ? (double)random_below(n / 3 + 1) - 9 : special[random_below(COUNT(special))];
    uint8_t *bytes[3] = {host_bytes(n * type.size), host_bytes(n * type.size), host_bytes(n * type.size)};
    const rj_iter keys = rj_array_of(type, bytes[0], n, type.size, false);
    const rj_iter inputs[] = {rj_sliced(keys, 0, a), rj_sliced(keys, a, b)};
    assert_ok(rj_copy(rj, rj_array(numbers, n), keys));

    /* Inputs that are not sorted only have to be survived. */
    const rj_iter alone = rj_array_of(type, bytes[1], n, type.size, false);
    assert_ok(rj_merge(rj, inputs[0], inputs[1], alone, before));
    assert_ok(rj_sort(rj, inputs[0], before));
    assert_ok(rj_sort(rj, inputs[1], before));

    size_t *got = host_array(size_t, n);
    size_t *want = host_array(size_t, n);
    assert_ok(rj_merge(rj, inputs[0], inputs[1], alone, before));
    assert_ok(rj_merge_by_key(rj, inputs[0], inputs[1], rj_indices(a), rj_sliced(rj_indices(n), a, b),
                              rj_array_of(type, bytes[2], n, type.size, false), rj_array(got, n), before));
    assert_ok(rj_copy(rj, rj_indices(n), rj_array(want, n)));
    assert_ok(rj_sort_by_key(rj, keys, rj_array(want, n), before));
    assert_items(got, want, n);
    assert_items(bytes[1], bytes[0], n * type.size);
    assert_items(bytes[2], bytes[0], n * type.size);
}

TEST_ON(ON_CPU, merge_of_numbers_by_a_builtin_is_stable_for_each_type_and_direction)
{
    const rj_type types[] = {rj_type_of(int32_t),  rj_type_of(uint32_t), rj_type_of(int64_t),
                             rj_type_of(uint64_t), rj_type_of(float),    rj_type_of(double)};
    const size_t lengths[][2] = {{13, 14}, {1, 3000}, {3000, 2}, {1000, 1003}, {N, 2 * N + 1}};
    for (size_t t = 0; t < COUNT(types); t++) {
        for (size_t k = 0; k < COUNT(lengths); k++) {
            check_merge_of_numbers(types[t], lengths[k][0], lengths[k][1], rj_less);
            check_merge_of_numbers(types[t], lengths[k][0], lengths[k][1], rj_greater);
        }
    }
}
