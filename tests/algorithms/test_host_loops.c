/* The CPU's loops over batches, at lengths around their groups, vectors and batches. */
#include "tests/harness/harness.h"

static const size_t lengths[] = {1, 7, 31, 32, 33, 41, 2047, 2049, 16385, 300007, 2200003};

/* A float holds a map from 0..3 to 0..3, two bits an entry. Composing them is exact, and does not commute. */
RJ_FUNCTION(float, composed, (float first, float second), {
    unsigned both = 0;
    for (unsigned k = 0; k < 8; k += 2)
        both |= ((unsigned)second >> 2 * ((unsigned)first >> k & 3) & 3) << k;
    return (float)both;
});
RJ_FUNCTION(int32_t, affine, (int16_t x, int32_t factor, const uint8_t *offset), { return x * factor + *offset; });
RJ_FUNCTION(int32_t, looked_up, (uint8_t index, const int32_t *table), { return table[index]; });

TEST_ON(ON_CPU, cpu_folds_that_regroup_floats_keep_their_operands_in_order)
{
    const float permutations[] = {0xE1, 0x39, 0xB4};
    for (size_t k = 0; k < 2 * COUNT(lengths); k++) {
        const size_t n = lengths[k / 2];
        float *x = host_array(float, n);
        float *want = host_array(float, n);
        float *total = blank(float, 1);
        for (size_t i = 0; i < n; i++)
            x[i] = permutations[random_below(COUNT(permutations))];
        for (size_t i = 0; i < n; i++)
            want[i] = i ? composed(want[i - 1], x[i]) : x[i];
        assert_ok(rj_set_threads(rj, k % 2 ? 1 : 3));
        assert_ok(rj_reduce_nonempty(rj, rj_array(x, n), rj_fn(composed), rj_scalar(total)));
        assert_values(total, want[n - 1]);
        assert_ok(rj_inclusive_scan(rj, rj_array(x, n), rj_array(x, n), rj_fn(composed)));
        assert_items(x, want, n);
    }
}

TEST_ON(ON_CPU, cpu_loops_give_bound_constants_to_every_element_and_keep_bound_arrays_whole)
{
    const int32_t *table = random_array(int32_t, 256);
    for (size_t k = 0; k < COUNT(lengths); k++) {
        const size_t n = lengths[k];
        const int16_t *x = random_array(int16_t, n);
        const uint8_t *indices = random_array(uint8_t, n);
        int32_t *want = host_array(int32_t, n);
        int32_t *got = blank(int32_t, n);
        for (size_t i = 0; i < n; i++)
            want[i] = x[i] * -77 + 9;
        assert_ok(rj_transform(rj, rj_array(x, n), rj_array(got, n),
                               rj_bind(rj_fn(affine), rj_constant(-77), rj_constant((uint8_t)9))));
        assert_items(got, want, n);
        for (size_t i = 0; i < n; i++)
            want[i] = table[indices[i]];
        assert_ok(rj_transform(rj, rj_array(indices, n), rj_array(got, n),
                               rj_bind(rj_fn(looked_up), rj_array(table, 256))));
        assert_items(got, want, n);
    }
}

/* ---- Operators without a loop, which fold a few elements one at a time and more by a tree ---- */

enum { PAST_SERIAL_FOLDS = 70 };

/* The map x -> scale * x + shift, with padding after the scale. */
RJ_DECLARE(typedef struct {
    uint8_t scale;
    uint32_t shift;
} Map;);

/* It spoils its right operand, which must be a copy. */
RJ_FUNCTION(Map, then, (Map first, Map *next), {
    const Map both = {(uint8_t)(first.scale * next->scale), first.shift * next->scale + next->shift};
    next->shift = 0;
    return both;
});

static Map followed_by(Map first, Map next)
{
    return (Map){(uint8_t)(first.scale * next.scale), (uint8_t)(first.shift * next.scale + next.shift)};
}

TEST_ON(ON_CPU, cpu_folds_and_scans_by_nested_members_agree_at_all_short_lengths)
{
    const rj_functor op = rj_members(rj_fn(then), rj_members(rj_plus, rj_max));
    for (size_t n = 1; n <= PAST_SERIAL_FOLDS; n++) {
        Map *maps = random_array(Map, n);
        uint32_t *x = random_array(uint32_t, n);
        for (size_t i = 0; i < n; i++)
            maps[i].scale |= 1;
        const rj_iter in = rj_zip(rj_array(maps, n), rj_zip(rj_array(x, n), rj_array(x, n)));

        Map *scanned = blank(Map, n + 1);
        uint32_t *sums = blank(uint32_t, n + 1);
        uint32_t *peaks = blank(uint32_t, n + 1);
        const rj_iter out = rj_zip(rj_array(scanned, n + 1), rj_zip(rj_array(sums, n + 1), rj_array(peaks, n + 1)));
        assert_ok(rj_inclusive_scan(rj, in, rj_sliced(out, 0, n), op));
        assert_ok(rj_reduce_nonempty(rj, in, op, rj_sliced(out, n, 1)));

        /* The total stands after the scan's last result. Maps are associative only in a shift's low byte. */
        Map map = {1, 0};
        uint32_t sum = 0;
        uint32_t peak = 0;
        for (size_t i = 0; i <= n; i++) {
            if (i < n) {
                map = followed_by(map, maps[i]);
                sum += x[i];
                peak = x[i] > peak ? x[i] : peak;
            }
            assert_int_equal(scanned[i].scale, map.scale);
            assert_int_equal((uint8_t)scanned[i].shift, map.shift);
            assert_int_equal(sums[i], sum);
            assert_int_equal(peaks[i], peak);
        }
    }
}

static void is_less_as_high_bit(void *state, void *result, void *const *arguments)
{
    (void)state;
    *(uint8_t *)result = *(int32_t *)arguments[0] < *(int32_t *)arguments[1] ? 0x80 : 0;
}

TEST_ON(ON_CPU, cpu_extrema_by_a_negated_callback_agree_at_all_short_lengths)
{
    rj_functor less;
    assert_int_equal(
        rj_functor_create("bool less(int32_t a, int32_t b);", "less", is_less_as_high_bit, NULL, &less), RJ_OK);
    for (size_t n = 1; n <= PAST_SERIAL_FOLDS; n++) {
        /* No two are equal, so the negation is an order too. */
        int32_t *x = random_integers(n, 1000);
        size_t least = 0;
        size_t greatest = 0;
        for (size_t i = 0; i < n; i++) {
            x[i] = x[i] * PAST_SERIAL_FOLDS + (int32_t)i;
            least = x[i] < x[least] ? i : least;
            greatest = x[i] > x[greatest] ? i : greatest;
        }
        size_t first = n;
        size_t last = n;
        assert_ok(rj_minmax_element(rj, rj_array(x, n), rj_not(less), &first, &last));
        assert_int_equal(first, greatest);
        assert_int_equal(last, least);
    }
    rj_functor_destroy(less);
}

TEST_ON(ON_CPU, a_short_cpu_fold_reports_a_division_by_zero)
{
    const rj_iter fractions = rj_zip(input_of(int32_t, 8, 6, 4), input_of(int32_t, 2, 1, 0));
    size_t least = 0;
    assert_refused(rj_min_element(rj, fractions, rj_by(rj_divides, rj_less), &least), RJ_ERROR_RANGE, "zero");
}
