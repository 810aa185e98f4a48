/* The CPU's sample sort, on keys that take each of its paths. */
#include "tests/harness/harness.h"

#include <stdlib.h>

/* Either side of the shortest, and one whose buckets are partitioned into many leaves. */
static const size_t lengths[] = {32767, 32768, 150001};

typedef struct {
    uint32_t key, place;
} entry;

RJ_FUNCTION(bool, is_less, (uint32_t a, uint32_t b), { return a < b; });

static int by_key(const void *a, const void *b)
{
    const uint32_t x = ((const entry *)a)->key;
    const uint32_t y = ((const entry *)b)->key;
    return (x > y) - (x < y);
}

static int by_key_and_place(const void *a, const void *b)
{
    const int order = by_key(a, b);
    return order ? order : ((const entry *)a)->place < ((const entry *)b)->place ? -1 : 1;
}

typedef enum {
    DISTINCT,
    TWO_KEYS,      /* Nearly all splitters tie. */
    HUNDRED_KEYS,  /* The first partition's do. */
    THOUSAND_KEYS, /* Only those of later partitions do. */
    ONE_HEAVY_KEY,
    ALL_MAGNITUDES,
    RISING, /* These two go to the merge sort. */
    FALLING,
    SAWTOOTH,
    SPREADS
} Spread;

static uint32_t key_at(Spread spread, size_t i)
{
    const uint32_t bits = (uint32_t)random_bits();
    const uint32_t keys[] = {[DISTINCT] = bits,
                             [TWO_KEYS] = bits % 2,
                             [HUNDRED_KEYS] = bits % 100 * (bits % 7 == 0),
                             [THOUSAND_KEYS] = bits % 1000,
                             [ONE_HEAVY_KEY] = i % 2 ? bits : UINT32_MAX / 2,
                             [ALL_MAGNITUDES] = bits >> i % 32,
                             [RISING] = (uint32_t)i / 3,
                             [FALLING] = ~(uint32_t)i,
                             [SAWTOOTH] = i % 777};
    return keys[spread];
}

static entry *entries_of(Spread spread, size_t n)
{
    entry *entries = host_array(entry, n);
    for (size_t i = 0; i < n; i++)
        entries[i] = (entry){key_at(spread, i), (uint32_t)i};
    return entries;
}

static entry *in_order(const entry *entries, size_t n)
{
    entry *sorted = fetched(entries, n);
    qsort(sorted, n, sizeof *sorted, by_key_and_place);
    return sorted;
}

TEST_ON(ON_CPU, the_cpu_sample_sort_is_stable_for_keys_of_every_spread)
{
    for (Spread spread = 0; spread < SPREADS; spread++) {
        assert_ok(rj_set_threads(rj, spread % 2 ? 1 : 3));
        for (size_t k = 0; k < COUNT(lengths); k++) {
            entry *entries = entries_of(spread, lengths[k]);
            const entry *want = in_order(entries, lengths[k]);
            assert_ok(rj_sort(rj, rj_array(entries, lengths[k]), rj_fn(by_key)));
            assert_items(entries, want, lengths[k]);
        }
    }
}

TEST_ON(ON_CPU, the_cpu_sample_sort_reads_and_writes_through_iterators)
{
    enum { N = 40009 };
    const entry *entries = entries_of(THOUSAND_KEYS, N);
    entry *got = blank(entry, N);
    const rj_iter in = rj_zip(rj_field(entries, key, N), rj_converted(rj_indices(N), RJ_U32));
    const rj_iter out = rj_zip(rj_field(got, key, N), rj_field(got, place, N));
    assert_ok(rj_sort_copy(rj, in, out, rj_by(rj_member(0), rj_fn(is_less))));
    assert_items(got, in_order(entries, N), N);
}

static int by_target(const void *a, const void *b)
{
    return by_key(*(const entry *const *)a, *(const entry *const *)b);
}

TEST_ON(ON_CPU, the_cpu_sample_sort_orders_pointers_by_their_targets)
{
    enum { N = 40009 };
    entry *entries = entries_of(DISTINCT, N);
    const entry *want = in_order(entries, N);
    entry **pointers = host_array(entry *, N);
    for (size_t i = 0; i < N; i++)
        pointers[i] = &entries[i];
    assert_ok(rj_sort(rj, rj_array(pointers, N), rj_fn(by_target)));
    for (size_t i = 0; i < N; i++)
        assert_ptr_equal(pointers[i], &entries[want[i].place]);
}

/* It hides ties, so equal keys crowd into one bucket. */
static bool is_at_most(uint32_t a, uint32_t b)
{
    return a <= b;
}

TEST_ON(ON_CPU, the_cpu_sample_sort_merges_when_a_bucket_overflows)
{
    enum { N = 40009 };
    for (Spread spread = TWO_KEYS; spread <= ONE_HEAVY_KEY; spread++) {
        entry *entries = entries_of(spread, N);
        const entry *want = in_order(entries, N);
        assert_ok(rj_sort(rj, rj_field(entries, key, N), rj_fn(is_at_most)));
        for (size_t i = 0; i < N; i++)
            assert_int_equal(entries[i].key, want[i].key);
    }
}

/* The first partition sees an order, and the later ones mostly noise. */
static bool is_less_unless_near(uint32_t a, uint32_t b)
{
    return a / 2048 != b / 2048 ? a < b : (a * 0x9E3779B9 ^ b * 0x85EBCA6B) >> 31;
}

TEST_ON(ON_CPU, the_cpu_sample_sort_leaves_a_permutation_if_near_keys_compare_inconsistently)
{
    enum { N = 150001 };
    uint32_t *values = host_array(uint32_t, N);
    bool *seen = host_array(bool, N);
    for (size_t i = 0; i < N; i++)
        values[i] = (uint32_t)(i * 100003 % N);
    assert_ok(rj_sort(rj, rj_array(values, N), rj_fn(is_less_unless_near)));
    for (size_t i = 0; i < N; i++) {
        assert_true(values[i] / 2048 == i / 2048 && !seen[values[i]]);
        seen[values[i]] = true;
    }
}
