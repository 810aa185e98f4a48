/* A seeded fuzz test. Random trees of constructors, most of them senseless, go to random algorithms. Each call must
 * end with a status and a message, and touch only its arrays, which AddressSanitizer watches in CI. */
#include "tests/harness/harness.h"

#include <string.h>

enum { ARRAYS = 6, ARRAY_BYTES = 512, LONGEST = 100000, DEPTH = 4 };

static uint8_t *arrays[ARRAYS];
static size_t usual_length; /* Most lengths of one call agree, so that many calls get as far as running. */

// clang-format off
RJ_DECLARE(typedef struct { int32_t key; float value; } Pair;);
// clang-format on
RJ_FUNCTION(Pair, later_pair, (Pair a, Pair b), { return a.key > b.key ? a : b; });
RJ_FUNCTION(bool, is_odd, (uint8_t x), { return x & 1; });
RJ_FUNCTION(bool, at_random, (uint32_t a, uint32_t b), { return (a * 2654435761U + b) >> 9 & 1; });
RJ_FUNCTION(int, compared, (const int16_t *a, const int16_t *b), { return *a - *b; });
RJ_FUNCTION(void, bumped, (uint32_t * x), { ++*x; });
RJ_FUNCTION(double, blended, (double a, float b, int8_t c), { return a * b + c; });

static bool one_in(size_t n)
{
    return !random_below(n);
}

static size_t any_size(void)
{
    const size_t extremes[] = {SIZE_MAX,    SIZE_MAX - 1,    (size_t)1 << 63,
                               PTRDIFF_MAX, (size_t)1 << 62, (size_t)1 << 32};
    return one_in(12) ? extremes[random_below(COUNT(extremes))] : one_in(2) ? usual_length : random_below(5);
}

/* No bool, for which most bytes are not values. */
static rj_type any_type(void)
{
    const rj_type types[] = {rj_type_of(int8_t),  rj_type_of(uint8_t),  rj_type_of(int16_t), rj_type_of(uint16_t),
                             rj_type_of(int32_t), rj_type_of(uint32_t), rj_type_of(int64_t), rj_type_of(uint64_t),
                             rj_type_of(float),   rj_type_of(double),   rj_type_of(Pair),    {RJ_BYTES, 1, 3}};
    const rj_type invalid[] = {
        {RJ_VOID, 0, 0}, {RJ_I32, 4, 3}, {RJ_BYTES, 1, 0}, {RJ_BYTES, 3, 6}, {(rj_kind)77, 4, 4}};
    return one_in(100) ? invalid[random_below(COUNT(invalid))] : types[random_below(COUNT(types))];
}

/* It ends where its allocation does. */
static rj_iter any_array(void)
{
    const rj_type type = any_type();
    const size_t length = one_in(8) ? random_below(20) : usual_length;
    const size_t step = type.size * (1 + one_in(4));
    uint8_t *last = arrays[random_below(ARRAYS)] + ARRAY_BYTES - type.size;
    if (one_in(6))
        return rj_array_of(type, last, length, -(ptrdiff_t)step, false);
    return rj_array_of(type, one_in(200) ? NULL : last - (length - !!length) * step, length, (ptrdiff_t)step,
                       one_in(16));
}

/* Garbage, zeros, or a sound descriptor with one bit of its head changed. */
static void spoil(void *descriptor)
{
    uint8_t *bytes = descriptor;
    const size_t way = random_below(3);
    if (way == 0)
        bytes[random_below(11)] ^= (uint8_t)(1 << random_below(8));
    for (size_t k = 0; way && k < sizeof(rj_iter); k++)
        bytes[k] = way == 1 ? 0 : (uint8_t)random_bits();
}

static rj_functor any_functor(size_t depth);
static rj_iter any_iter(size_t depth);

static rj_iter any_leaf(void)
{
    switch (random_below(16)) {
    case 0:
        return rj_constant_of(any_type(), arrays[random_below(ARRAYS)]);
    case 1:
        return rj_constant((int)random_below(3));
    case 2:
        return rj_indices(any_size());
    case 3:
        return rj_discard();
    case 4:
        return one_in(2) ? rj_random_bits(random_bits()) : rj_random_uniform(random_bits());
    case 5:
        return rj_rows(any_size(), any_size());
    case 6:
        return rj_pitched(rj_array(arrays[random_below(ARRAYS)], 1 + random_below(2)), usual_length,
                          (ptrdiff_t)random_below(16));
    default:
        return any_array();
    }
}

static rj_iter around(rj_iter it, size_t depth)
{
    switch (random_below(17)) {
    case 0:
        return rj_zip(it, any_iter(depth));
    case 1:
        return rj_zip_of((rj_iter[]){it, any_iter(depth), any_iter(depth)}, random_below(4));
    case 2:
        return rj_transformed(it, any_functor(depth));
    case 3:
        return rj_transformed_output(it, any_functor(depth));
    case 4:
        return rj_sliced(it, one_in(2) ? 0 : any_size(), any_size());
    case 5:
        return rj_reversed(it);
    case 6:
        return rj_strided(it, any_size());
    case 7:
        return rj_permuted(it, any_iter(depth));
    case 8:
        return rj_converted(it, (rj_kind)random_below(RJ_BYTES + 2));
    case 9:
        return rj_counting_by(it, any_iter(depth));
    case 10:
        return rj_shuffled(it, random_bits());
    case 11:
        return rj_offsets(it);
    case 12:
        return rj_segment_numbers(it);
    case 13:
        return rj_pitched(it, any_size(), 0);
    case 14:
        return rj_transformed_input_output(it, any_functor(depth), any_functor(depth));
    case 15:
        return rj_tabulated_output(any_functor(depth));
    default:
        return rj_segment_ranks(it);
    }
}

static rj_iter any_iter(size_t depth)
{
    rj_iter it = !depth || !one_in(3) ? any_leaf() : around(any_iter(depth - 1), depth - 1);
    if (one_in(300))
        spoil(&it);
    return it;
}

static rj_functor any_plain_functor(void)
{
    const rj_functor likely[] = {rj_plus,           rj_less,        rj_equal_to,       rj_nonzero,
                                 rj_fn(later_pair), rj_fn(is_odd),  rj_fn(at_random),  rj_fn(compared),
                                 rj_fn(bumped),     rj_fn(blended), rj_fn(rj_min_f32), rj_member(any_size())};
    return one_in(3) ? rj_builtin((rj_operator)random_below(32))
                     : likely[random_below(one_in(2) ? 4 : COUNT(likely))];
}

static rj_functor combined(rj_functor f, size_t depth)
{
    switch (random_below(5)) {
    /* A function could run past an array that is bound to a pointer, but these touch only its first element. */
    case 0:
        return rj_bind(f, any_iter(depth));
    case 1:
        return rj_members(f, any_functor(depth));
    case 2:
        return rj_not(f);
    case 3:
        return rj_by(f, any_functor(depth));
    default:
        return rj_three_way(f);
    }
}

static rj_functor any_functor(size_t depth)
{
    rj_functor f = !depth || !one_in(4) ? any_plain_functor() : combined(any_functor(depth - 1), depth - 1);
    if (one_in(300))
        spoil(&f);
    return f;
}

/* A huge length may stand within an argument. As the call's own it would be legal, and take for ever. */
static rj_iter any_argument(void)
{
    const rj_iter it = any_iter(DEPTH);
    const size_t length = rj_length(it);
    return length > LONGEST && length != RJ_UNBOUNDED ? rj_sliced(it, length - usual_length, usual_length) : it;
}

static rj_iter any_segments(void)
{
    return one_in(3) ? any_argument() : rj_rows(usual_length / 3, 3);
}

static rj_status call_any(rj_iter a, rj_iter b, rj_iter c, rj_iter d, rj_functor f, rj_functor g)
{
    size_t number = 0;
    size_t *result = one_in(8) ? NULL : &number;
    switch (random_below(48)) {
    case 0:
        return rj_copy(rj, a, b);
    case 1:
        return rj_fill(rj, a, b);
    case 2:
        return rj_transform(rj, a, b, f);
    case 3:
        return rj_transform_where(rj, a, b, c, f);
    case 4:
        return rj_for_each(rj, a, f);
    case 5:
        return rj_adjacent_difference(rj, a, b, f);
    case 6:
        return rj_reduce(rj, a, b, f, c);
    case 7:
        return rj_reduce_by_key(rj, a, b, c, d, f, g, result);
    case 8:
        return rj_inclusive_scan(rj, a, b, f);
    case 9:
        return rj_exclusive_scan_by_key(rj, a, b, c, d, f, g);
    case 10:
        return rj_find_if(rj, a, f, result);
    case 11:
        return rj_mismatch(rj, a, b, f, result);
    case 12:
        return rj_copy_if(rj, a, b, f, result);
    case 13:
        return rj_unique_by_key(rj, a, b, f, result);
    case 14:
        return rj_partition(rj, a, f, result);
    case 15:
        return rj_run_length_encode(rj, a, b, c, result);
    case 16:
        return rj_sort(rj, a, f);
    case 17:
        return rj_sort_by_key(rj, a, b, f);
    case 18:
        return rj_argsort(rj, a, b, f);
    case 19:
        return rj_top_k(rj, a, b, f);
    case 20:
        return rj_min_element(rj, a, f, result);
    case 21:
        return rj_scatter(rj, a, b, c);
    case 22:
        return rj_swap_ranges(rj, a, b);
    case 23:
        return rj_segmented_reduce(rj, any_segments(), a, b, c, f);
    case 24:
        return rj_segmented_inclusive_scan(rj, any_segments(), a, b, f);
    case 25:
        return rj_segmented_sort(rj, any_segments(), a, f);
    case 26:
        return rj_lower_bound(rj, a, b, c, f);
    case 27:
        return rj_merge(rj, a, b, c, f);
    case 28:
        return rj_set_union(rj, a, b, c, f, result);
    case 29:
        return rj_sequence(rj, a, b, c);
    case 30:
        return rj_replace_copy_if(rj, a, b, f, c);
    case 31:
        return rj_copy_where(rj, a, b, c, result);
    case 32:
        return rj_gather_where(rj, a, b, c, d);
    case 33:
        return rj_scatter_where(rj, a, b, c, d);
    case 34:
        return rj_reverse(rj, a);
    case 35:
        return rj_counts_to_offsets(rj, a, b);
    case 36:
        return rj_unique_count(rj, a, f, result);
    case 37:
        return rj_minmax_element(rj, a, f, result, NULL);
    case 38:
        return rj_is_partitioned(rj, a, f, NULL);
    case 39:
        return rj_nth_value(rj, a, any_size(), f, b);
    case 40:
        return rj_segmented_top_k(rj, any_segments(), a, b, random_below(5), f);
    case 41:
        return rj_set_difference_by_key(rj, a, b, a, b, c, d, f, result);
    case 42:
        return rj_equal_range(rj, a, b, c, d, f);
    case 43:
        return rj_binary_search(rj, a, b, c, f);
    case 44:
        return rj_scatter_reduce(rj, a, b, c, d, f);
    case 45:
        return rj_histogram_range(rj, a, b, c);
    case 46:
        return rj_segmented_nth_value(rj, any_segments(), a, b, f, c);
    default:
        return rj_histogram_even(rj, a, b, c, d);
    }
}

static void refill_arrays(void)
{
    for (size_t k = 0; k < ARRAYS; k++)
        for (size_t i = 0; i < ARRAY_BYTES; i += 8) {
            const uint64_t word = k % 2 ? random_bits() : random_below(8);
            memcpy(arrays[k] + i, &word, sizeof word);
        }
}

TEST_ON(ON_CPU, any_call_on_any_descriptors_gives_a_status_and_a_message)
{
    const size_t calls = running_in_full() ? 3000000 : 150000;
    size_t statuses[RJ_ERROR_DEVICE + 1] = {0};
    for (size_t k = 0; k < ARRAYS; k++)
        arrays[k] = blank(uint8_t, ARRAY_BYTES);
    for (size_t call = 0; call < calls; call++) {
        if (call % 16 == 0)
            refill_arrays();
        usual_length = random_below(ARRAY_BYTES / 16);
        const rj_status status = call_any(any_argument(), any_argument(), any_argument(), any_argument(),
                                          any_functor(DEPTH), any_functor(DEPTH));
        assert_in_range(status, RJ_OK, RJ_ERROR_LIMIT);
        if (status)
            assert_words(rj_error_message(rj), "rj_", ": ", "; ");
        statuses[status]++;
    }
    assert_true(statuses[RJ_OK] > calls / 50);
    for (rj_status status = RJ_ERROR_ARGUMENT; status <= RJ_ERROR_RANGE; status++)
        assert_true(statuses[status] > calls / 1000);
}
