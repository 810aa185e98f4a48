/* rj_sequence, rj_tabulate, rj_transform_where, rj_for_each, rj_adjacent_difference and rj_replace. */
#include "tests/harness/operators.h"
#include "tests/harness/records.h"

enum { N = SEVERAL_TILES, FEW = 300 };

RJ_FUNCTION(record, record_at, (size_t i), { return (record){(int32_t)i * 3, (int32_t)i, -1}; });
RJ_FUNCTION(void, increment, (int32_t * count), { ++*count; });
RJ_FUNCTION(void, advance, (float *x, int32_t speed, const float *time), { *x += (float)speed * *time; });
RJ_FUNCTION(void, visit, (size_t i, int32_t *visits), { visits[i]++; });
RJ_FUNCTION(int32_t, rekey, (bulky * b), { return b->key += b->noise[97]; });

TEST(a_sequence_steps_from_its_first_value)
{
    EACH_SIZE(n) {
        int32_t *want = host_array(int32_t, n);
        int32_t *out = blank(int32_t, n);
        for (size_t i = 0; i < n; i++)
            want[i] = 5 - 3 * (int32_t)i;
        assert_ok(rj_sequence(rj, rj_array(out, n), rj_constant(5), rj_constant(-3)));
        assert_items(out, want, n);
    }
}

SLOW_TEST(a_sequence_is_counted_in_the_outputs_type_or_in_double)
{
    int64_t wide[2];
    float halves[3];
    uint8_t bytes[257];
    assert_ok(rj_sequence(rj, ALL(wide), rj_constant(INT32_MAX), input_of(int32_t, 2)));
    assert_values(wide, INT32_MAX, INT32_MAX + 2LL);
    assert_ok(rj_sequence(rj, ALL(halves), rj_constant(1), rj_constant(0.5)));
    assert_values(halves, 1, 1.5F, 2);
    assert_ok(rj_sequence(rj, rj_array(bytes, 256), rj_constant(0), rj_constant(1)));
    assert_refused(rj_sequence(rj, ALL(bytes), rj_constant(0), rj_constant(1)), RJ_ERROR_RANGE, ": out:", "256");
}

SLOW_TEST(a_sequence_must_start_within_the_outputs_type)
{
    uint8_t *bytes = blank(uint8_t, 2);
    int64_t *wide = blank(int64_t, 1);
    const rj_iter out = rj_array(bytes, 2);
    const rj_iter one = rj_constant(1);
    assert_refused(rj_sequence(rj, out, rj_constant(300), one), RJ_ERROR_RANGE, ": first:");
    assert_refused(rj_sequence(rj, out, rj_constant(-8), one), RJ_ERROR_RANGE, ": first:");
    assert_blank(bytes, 2);
    assert_refused(rj_sequence(rj, rj_scalar(wide), rj_constant(UINT64_MAX), one), RJ_ERROR_RANGE, ": first:");
    assert_refused(rj_sequence(rj, out, input_of(int32_t, 256), one), RJ_ERROR_RANGE, ": first:");
    assert_ok(rj_sequence(rj, out, input_of(int32_t, 254), one));
    assert_values(bytes, 254, 255);
}

SLOW_TEST(tabulate_maps_each_index)
{
    record *want = host_array(record, N);
    record *out = blank(record, N);
    for (size_t i = 0; i < N; i++)
        want[i] = record_at(i);
    assert_ok(rj_tabulate(rj, rj_array(out, 0), rj_fn(record_at)));
    assert_blank(out, N);
    assert_ok(rj_tabulate(rj, rj_array(out, N), rj_fn(record_at)));
    assert_items(out, want, N);
}

TEST(transform_where_neither_reads_nor_writes_what_the_mask_leaves_out)
{
    EACH_SIZE(n) {
        const int32_t *divisors = random_integers(n, 4);
        int32_t *want = random_array(int32_t, n);
        int32_t *out = placed(want, n);
        for (size_t i = 0; i < n; i++)
            want[i] = divisors[i] ? want[i] / divisors[i] : want[i];
        const rj_iter mask = input(divisors, n);
        assert_ok(rj_transform_where(rj, rj_zip(rj_array(out, n), mask), mask, rj_array(out, n), rj_divides));
        assert_items(out, want, n);
    }
}

TEST(for_each_changes_each_element_once)
{
    EACH_SIZE(n) {
        int32_t *want = random_integers(n + 1, 1000);
        int32_t *items = placed(want, n + 1);
        for (size_t i = 0; i < n; i++)
            want[i]++;
        assert_ok(rj_for_each(rj, rj_array(items, n), rj_fn(increment)));
        assert_items(items, want, n + 1);
    }
}

SLOW_TEST(for_each_writes_only_the_members_that_may_change)
{
    float *x = placed(((float[]){1, 2, 3}), 3);
    assert_ok(rj_for_each(rj, rj_zip(rj_array(x, 3), rj_counting(4), rj_constant(0.5F)), rj_fn(advance)));
    assert_values(x, 3, 4.5F, 6);
}

SLOW_TEST(for_each_calls_a_function_that_only_has_effects_once_an_element)
{
    int32_t *want = host_array(int32_t, N);
    int32_t *visits = host_array(int32_t, N);
    for (size_t i = 0; i < N - 1; i++)
        want[i] = 1;
    assert_ok(rj_for_each(rj, rj_indices(N - 1), rj_bind(rj_fn(visit), rj_array(visits, N))));
    assert_items(visits, want, N);
}

RJ_FUNCTION(void, rekey_at, (size_t i, bulky *item), { item->key = (int32_t)i; });
RJ_FUNCTION(int32_t, next_key, (bulky * item), { return ++item->key; });

TEST(only_for_each_gives_a_function_a_large_element_to_write)
{
    bulky *want = bulky_of(host_array(int32_t, 2), 2);
    bulky *items = placed(want, 2);
    const rj_iter it = rj_array(items, 2);
    assert_refused(rj_transform(rj, it, rj_discard(), rj_fn(next_key)), RJ_ERROR_LIMIT,
                   "f: parameter 1 of next_key", "const");
    assert_refused(rj_sort(rj, it, rj_by(rj_fn(next_key), rj_less)), RJ_ERROR_LIMIT, "before:", "const");
    assert_refused(rj_copy(rj, it, rj_tabulated_output(rj_fn(rekey_at))), RJ_ERROR_LIMIT, "out:", "const");
    assert_items(items, want, 2);
}

SLOW_TEST(for_each_reaches_through_a_permutation_and_into_large_elements)
{
    int32_t *items = placed(((int32_t[]){10, 20, 30}), 3);
    assert_ok(rj_for_each(rj, rj_permuted(rj_array(items, 3), input_of(int32_t, 2, 0)), rj_fn(increment)));
    assert_values(items, 11, 20, 31);
    bulky *want = bulky_of(host_array(int32_t, FEW), FEW);
    bulky *large = placed(want, FEW);
    for (size_t i = 0; i < FEW; i++)
        rekey(want + i);
    assert_ok(rj_for_each(rj, rj_array(large, FEW), rj_fn(rekey)));
    assert_items(large, want, FEW);
}

TEST(adjacent_difference_gives_the_later_neighbour_first_also_in_place)
{
    EACH_SIZE(n) {
        const uint32_t *in = random_array(uint32_t, n);
        uint32_t *want = host_array(uint32_t, n);
        uint32_t *items = placed(in, n);
        uint32_t *out = blank(uint32_t, n + 1);
        for (size_t i = 0; i < n; i++)
            want[i] = i ? compose32(in[i], in[i - 1]) : in[i];
        assert_ok(rj_adjacent_difference(rj, rj_array(items, n), rj_array(out, n + 1), rj_fn(compose32)));
        assert_ok(rj_adjacent_difference(rj, rj_array(items, n), rj_array(items, n), rj_fn(compose32)));
        if (n > 1)
            assert_words(rj_explain(rj), ": copy, copy of");
        assert_items(out, want, n);
        assert_blank(out + n, 1);
        assert_items(items, want, n);
    }
}

SLOW_TEST(adjacent_difference_of_a_zip_may_overlap_its_input_the_other_way)
{
    int32_t *items = placed(((int32_t[]){0, 1, 4, 9}), 4);
    double *steps = blank(double, 3);
    assert_ok(rj_adjacent_difference(rj, rj_zip(rj_array(items + 1, 3), rj_counting(7.5)),
                                     rj_zip(rj_array(items, 3), rj_array(steps, 3)), rj_minus));
    assert_values(items, 1, 3, 5, 9);
    assert_values(steps, 7.5, 1, 1);
}

TEST(replace_agrees_with_a_loop)
{
    EACH_SIZE(n) {
        int32_t *want = random_integers(n, 4);
        int32_t *items = placed(want, n);
        for (size_t i = 0; i < n; i++)
            want[i] = want[i] == 2 ? -7 : want[i];
        assert_ok(rj_replace(rj, rj_array(items, n), rj_constant(2), rj_constant(-7)));
        assert_items(items, want, n);
    }
}

SLOW_TEST(both_values_of_a_replace_may_be_elements)
{
    int32_t *want = random_integers(N, 4);
    want[0] = 1;
    want[N - 1] = 3;
    int32_t *items = placed(want, N);
    for (size_t i = 0; i < N; i++)
        want[i] = want[i] == 1 ? 3 : want[i];
    assert_ok(rj_replace(rj, rj_array(items, N), rj_scalar(items), rj_scalar(items + N - 1)));
    assert_items(items, want, N);
}

SLOW_TEST(structs_are_replaced_in_place_and_in_a_copy)
{
    const record fresh = {1, 2, 3};
    record *want = records_of(random_integers(N, 9), N);
    record *items = placed(want, N);
    record *out = blank(record, N);
    for (size_t i = 0; i < N; i++)
        want[i] = key_is_odd(want[i]) ? fresh : want[i];
    assert_ok(rj_replace_copy_if(rj, rj_array(items, N), rj_array(out, N), rj_fn(key_is_odd), rj_constant(fresh)));
    assert_ok(rj_replace_if(rj, rj_array(items, N), rj_fn(key_is_odd), rj_constant(fresh)));
    assert_items(out, want, N);
    assert_items(items, want, N);
}

SLOW_TEST(the_new_value_of_a_replace_need_only_fit_the_output)
{
    int32_t first[2];
    float second[2];
    const rj_iter bytes = input_of(uint8_t, 0, 200);
    assert_ok(rj_replace_copy_if(rj, bytes, ALL(first), rj_logical_not, rj_constant(-1)));
    assert_values(first, -1, 200);
    assert_ok(rj_replace_copy_if(rj, rj_zip(bytes, bytes), rj_zip(ALL(first), ALL(second)), rj_member(0),
                                 rj_zip(rj_constant(1000), rj_constant(0.5))));
    assert_values(first, 0, 1000);
    assert_values(second, 0, 0.5F);
}

SLOW_TEST(an_untyped_output_is_not_held_to_the_type_of_the_input)
{
    int64_t wide[2];
    const rj_iter bytes = input_of(uint8_t, 0, 200);
    const rj_iter negated = rj_transformed_output(ALL(wide), rj_negate);
    assert_ok(rj_replace_copy_if(rj, bytes, negated, rj_logical_not, rj_constant(-1)));
    assert_values(wide, 1, -200);
    assert_ok(rj_replace_copy_if(rj, rj_zip(bytes, bytes), rj_zip(ALL(wide), rj_discard()), rj_member(0),
                                 rj_zip(rj_constant(1000), rj_constant(0))));
    assert_values(wide, 0, 1000);
    assert_ok(rj_sequence(rj, negated, rj_constant(INT32_MAX), rj_constant(1)));
    assert_values(wide, -INT32_MAX, INT32_MIN);
    assert_ok(rj_sequence(rj, negated, bytes, rj_constant(-3)));
    assert_values(wide, 0, 3);
}

TEST(errors_of_elementwise_algorithms_name_their_argument)
{
    int32_t *items = blank(int32_t, 3);
    const rj_iter out = rj_array(items, 3);
    const rj_iter two = rj_array(items, 2);
    const rj_iter none = rj_array(items, 0);
    const rj_iter fixed = rj_array((const int32_t *)items, 3);
    const rj_iter structs = rj_array(blank(record, 3), 3);
    const rj_iter one = rj_constant(1);
    assert_refused(rj_sequence(rj, rj_discard(), one, one), RJ_ERROR_LENGTH, "rj_sequence: out:");
    assert_refused(rj_sequence(rj, out, structs, one), RJ_ERROR_TYPE, ": first:");
    assert_refused(rj_sequence(rj, out, one, none), RJ_ERROR_LENGTH, ": step:");
    assert_refused(rj_sequence(rj, structs, one, one), RJ_ERROR_TYPE, ": out:");
    assert_refused(rj_fill(rj, rj_discard(), one), RJ_ERROR_LENGTH, ": out:");
    assert_refused(rj_tabulate(rj, rj_discard(), rj_square), RJ_ERROR_LENGTH, ": out:");
    assert_refused(rj_tabulate(rj, out, rj_plus), RJ_ERROR_TYPE, ": f:");
    assert_refused(rj_transform_where(rj, out, two, out, rj_negate), RJ_ERROR_LENGTH, ": mask:");
    assert_refused(rj_transform_where(rj, out, structs, out, rj_negate), RJ_ERROR_TYPE, ": mask:");
    assert_refused(rj_for_each(rj, fixed, rj_fn(increment)), RJ_ERROR_ARGUMENT, ": it:", "const");
    assert_refused(rj_for_each(rj, one, rj_negate), RJ_ERROR_LENGTH, ": it:");
    assert_refused(rj_for_each(rj, structs, rj_fn(increment)), RJ_ERROR_TYPE, ": f:");
    assert_refused(rj_adjacent_difference(rj, out, two, rj_minus), RJ_ERROR_LENGTH, ": out:", "has 2", "has 3");
    assert_refused(rj_adjacent_difference(rj, none, out, rj_negate), RJ_ERROR_TYPE, ": op:");
    assert_refused(rj_replace(rj, fixed, one, one), RJ_ERROR_ARGUMENT, ": it:");
    assert_refused(rj_replace(rj, out, none, one), RJ_ERROR_LENGTH, ": old_value:");
    assert_refused(rj_replace_if(rj, one, rj_nonzero, one), RJ_ERROR_LENGTH, ": it:");
    assert_refused(rj_replace_if(rj, out, rj_nonzero, structs), RJ_ERROR_TYPE, ": new_value:");
    assert_refused(rj_replace_copy_if(rj, out, out, rj_nonzero, structs), RJ_ERROR_TYPE, ": new_value:");
    assert_refused(rj_replace_copy_if(rj, out, two, rj_nonzero, one), RJ_ERROR_LENGTH, ": out:");
    assert_refused(rj_replace_copy_if(rj, out, out, rj_less, one), RJ_ERROR_TYPE, ": predicate:");
    assert_blank(items, 3);
}
