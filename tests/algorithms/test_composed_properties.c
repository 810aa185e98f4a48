/* The composed algorithms agree with plain serial loops, for random iterator trees, types and lengths, with inputs
 * that overlap the outputs. */
#include "tests/model/property.h"

#define SLOW_PROPERTY(name, try_one) \
    SLOW_TEST(name) \
    { \
        try_shapes(try_one); \
    }

/* What an output that converts nothing holds now. */
static Number *held_by(const Output *it, size_t n)
{
    Number *items = host_array(Number, n);
    for (size_t i = 0; i < n; i++)
        items[i] = it->contents[it->places[i]];
    return items;
}

static Number one_of(const Number *items, size_t n)
{
    return n ? items[random_below(n)] : 0;
}

static void try_copy_where(size_t n)
{
    Output out = some_output(n, true);
    share_array(&out);
    const Input in = some_input(n, DEPTH - 1);
    const Input mask = some_input(n, 1);
    size_t kept = 0;
    size_t count = SIZE_MAX;
    for (size_t i = 0; i < n; i++)
        if (mask.values[i] != 0)
            expect(&out, kept++, in.values[i], in.kind);
    check_call(rj_copy_where(rj, in.it, mask.it, out.it, &count), &out);
    check_size(count, kept);
}

static void try_transform_where(size_t n)
{
    Output out = some_output(n, true);
    share_array(&out);
    const Input in = some_input(n, DEPTH - 1);
    const Input mask = some_input(n, 1);
    for (size_t i = 0; i < n; i++)
        if (mask.values[i] != 0)
            expect(&out, i, in.values[i], in.kind);
    check_call(rj_transform_where(rj, in.it, mask.it, out.it, rj_identity), &out);
}

static void try_adjacent_difference(size_t n)
{
    Output out = some_output(n + random_below(2), true);
    share_array(&out);
    const Input in = some_real_input(n, DEPTH - 1);
    if (n)
        expect(&out, 0, in.values[0], in.kind);
    for (size_t i = 1; i < n; i++)
        expect(&out, i, apply(RJ_LESS, in.values[i], in.kind, in.values[i - 1], in.kind), RJ_BOOL);
    check_call(rj_adjacent_difference(rj, in.it, out.it, rj_less), &out);
}

static void try_unique_by_key(size_t n)
{
    Output keys = some_real_output(n);
    Output values = some_output(n, false);
    const Number *old_keys = held_by(&keys, n);
    const Number *old_values = held_by(&values, n);
    size_t kept = 0;
    size_t count = SIZE_MAX;
    for (size_t i = 0; i < n; i++) {
        if (i && apply(RJ_LESS_EQUAL, old_keys[i - 1], keys.kind, old_keys[i], keys.kind) != 0)
            continue;
        expect(&keys, kept, old_keys[i], keys.kind);
        expect(&values, kept++, old_values[i], values.kind);
    }
    check_call(rj_unique_by_key(rj, keys.it, values.it, rj_less_equal, &count), &keys);
    check_output(&values);
    check_size(count, kept);
}

static void try_partition(size_t n)
{
    Output it = some_real_output(n);
    const Number *old = held_by(&it, n);
    const Number pivot = one_of(old, n);
    size_t below = 0;
    size_t count = SIZE_MAX;
    for (size_t i = 0; i < n; i++)
        below += apply(RJ_LESS, old[i], it.kind, pivot, it.kind) != 0;
    for (size_t i = 0, first = 0, second = below; i < n; i++)
        expect(&it, apply(RJ_LESS, old[i], it.kind, pivot, it.kind) != 0 ? first++ : second++, old[i], it.kind);
    check_call(rj_partition(rj, it.it, rj_bind(rj_less, constant_of(it.kind, pivot)), &count), &it);
    check_size(count, below);
}

static void try_replace(size_t n)
{
    Output it = some_output(n, false);
    const Number *old = held_by(&it, n);
    const Number sought = one_of(old, n);
    share_array(&it);
    const Input value = some_input(1, 1);
    for (size_t i = 0; i < n; i++)
        if (old[i] == sought)
            expect(&it, i, value.values[0], value.kind);
    check_call(rj_replace(rj, it.it, constant_of(it.kind, sought), value.it), &it);
}

static void try_reverse(size_t n)
{
    Output it = some_output(n, false);
    const Number *old = held_by(&it, n);
    for (size_t i = 0; i < n; i++)
        expect(&it, i, old[n - 1 - i], it.kind);
    check_call(rj_reverse(rj, it.it), &it);
}

static void try_minmax_element(size_t n)
{
    const Input in = some_real_input(n, DEPTH);
    size_t least = 0;
    size_t greatest = 0;
    size_t got[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t i = 0; i < n; i++) {
        if (goes_before(in.values[i], in.values[least]))
            least = i;
        if (goes_before(in.values[greatest], in.values[i]))
            greatest = i;
    }
    check_call(rj_minmax_element(rj, in.it, rj_less, got, got + 1), NULL);
    check_size(got[0], least);
    check_size(got[1], greatest);
}

SLOW_PROPERTY(copy_where_matches_a_loop, try_copy_where)
SLOW_PROPERTY(transform_where_matches_a_loop, try_transform_where)
SLOW_PROPERTY(adjacent_difference_matches_a_loop, try_adjacent_difference)
SLOW_PROPERTY(unique_by_key_matches_a_loop, try_unique_by_key)
SLOW_PROPERTY(partition_matches_a_loop, try_partition)
SLOW_PROPERTY(replace_matches_a_loop, try_replace)
SLOW_PROPERTY(reverse_matches_a_loop, try_reverse)
SLOW_PROPERTY(minmax_element_matches_a_loop, try_minmax_element)
