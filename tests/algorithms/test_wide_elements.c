/* Sorts of wide records, which move a proxy and an index in place of each, and the copies that gather them. */
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

/* At MEDIUM a record is sorted by what its comparator reads. At LONG, so is one that could be moved whole. */
enum { MEDIUM = 9001, LONG = 100003 };

RJ_DECLARE(
    typedef struct { int16_t x, y; } Point; typedef struct {
        uint32_t serial;
        int32_t key;
        char name[10];
        uint8_t which;
        union {
            uint32_t whole;
            uint8_t parts[4];
        };
        unsigned low : 5, straddling : 13, high : 14;
        uint16_t table[8];
        Point corners[2][2];
        uint8_t filler[36];
        float weight;
    } Record;
    typedef struct {
        uint8_t filler[700];
        int32_t key;
        uint8_t more[300];
        int16_t tie;
    } Page;
    typedef struct { uint8_t bytes[27]; } Odd; static int32_t key_at(const Record *record) {
        return record->key;
    } static int area(Point point) { return point.x * point.y; } static int byte_after(const void *at) {
        return ((const uint8_t *)at)[1];
    } static int key_before(const char *name) { return name[-4]; } static const Record *same(const Record *record) {
        return record;
    } static int sum_from(const uint8_t *at, int count) { return count ? *at + sum_from(at + 1, count - 1) : 0; });

/* ---- The plain stable sort ---- */

typedef bool Before(const void *a, const void *b);

static struct {
    const char *items;
    size_t size;
    Before *before;
} reference;

static int by_item_then_index(const void *left, const void *right)
{
    const uint32_t i = *(const uint32_t *)left;
    const uint32_t j = *(const uint32_t *)right;
    const char *a = reference.items + i * reference.size;
    const char *b = reference.items + j * reference.size;
    const int order = reference.before(b, a) - reference.before(a, b);
    return order ? order : (i > j) - (i < j);
}

static uint32_t *stable_order(const void *items, size_t size, size_t n, Before *before)
{
    uint32_t *order = host_array(uint32_t, n);
    for (uint32_t i = 0; i < n; i++)
        order[i] = i;
    reference.items = items;
    reference.size = size;
    reference.before = before;
    qsort(order, n, sizeof *order, by_item_then_index);
    return order;
}

static void *gathered(const void *items, size_t size, const uint32_t *order, size_t n)
{
    char *out = host_bytes(n * size);
    for (size_t i = 0; i < n; i++)
        memcpy(out + i * size, (const char *)items + order[i] * size, size);
    return out;
}

#define stably_sorted(items, n, before) \
    gathered(items, sizeof *(items), stable_order(items, sizeof *(items), n, before), n)

#define check_sort(items, n, functor, before) \
    do { \
        __typeof__(*(items)) *sorted = placed(items, n); \
        assert_ok(rj_sort(rj, rj_array(sorted, n), functor)); \
        assert_items(sorted, stably_sorted(items, n, before), n); \
    } while (0)

/* Bytes from 1 to 3, so that many records tie, and a string ends only at the last byte of the filler. */
static Record *random_records(size_t n)
{
    uint8_t *bytes = random_array(uint8_t, n * sizeof(Record));
    for (size_t k = 0; k < n * sizeof(Record); k++)
        bytes[k] = bytes[k] % 3 + 1;
    Record *records = (Record *)(void *)bytes;
    for (size_t i = 0; i < n; i++) {
        records[i].serial = (uint32_t)i;
        records[i].key = (int32_t)random_below(2000) - 1000;
        records[i].straddling = (unsigned)random_below(1 << 13);
        records[i].filler[35] = 0;
        records[i].weight = (float)random_below(500) - 250;
    }
    return records;
}

/* ---- What a comparator reads ---- */

/* A test of one comparator, which is given by its body. Most run only where no kernel has to be emulated. */
#define COMPARATOR_TEST(where, name, ...) \
    RJ_FUNCTION(bool, by_##name, (const Record *a, const Record *b), __VA_ARGS__); \
    static bool name##_before(const void *a, const void *b) \
    { \
        return by_##name(a, b); \
    } \
    TEST_ON(where, records_are_sorted_by_##name) \
    { \
        Record *records = random_records(MEDIUM); \
        check_sort(records, MEDIUM, rj_fn(by_##name), name##_before); \
    }
#define NATIVE (ON_CPU | ON_CARD)

COMPARATOR_TEST(ON_CPU | ON_GPU, two_members_and_an_indexed_array, {
    if (a->table[a->which] != b->table[b->which])
        return a->table[a->which] < b->table[b->which];
    return a->weight > b->weight;
})
COMPARATOR_TEST(NATIVE, the_members_of_a_union,
                { return a->parts[3] != b->parts[3] ? a->parts[3] < b->parts[3] : a->whole < b->whole; })
COMPARATOR_TEST(NATIVE, bit_fields, { return a->straddling / 64 + a->high < b->straddling / 64 + b->high; })
COMPARATOR_TEST(NATIVE, a_matrix_of_structs, {
    return a->corners[a->which % 2][1].y + a->corners[1][0].x < b->corners[b->which % 2][1].y + b->corners[1][0].x;
})
COMPARATOR_TEST(NATIVE, memcmp_past_a_member, { return memcmp((const char *)a + 8, (const char *)b + 8, 16) < 0; })
COMPARATOR_TEST(NATIVE, strncmp_of_a_member, { return strncmp(a->name, b->name, sizeof a->name) < 0; })
COMPARATOR_TEST(NATIVE, strcmp_of_a_member,
                { return strcmp((const char *)&a->filler[20], (const char *)&b->filler[20]) < 0; })
COMPARATOR_TEST(NATIVE, strcmp_that_runs_through_the_record, { return strcmp(a->name, b->name) < 0; })
COMPARATOR_TEST(NATIVE, memcpy_from_a_member, {
    uint64_t x;
    uint64_t y;
    memcpy(&x, &a->table[1], sizeof x);
    memcpy(&y, b->table + 1, sizeof y);
    return x < y;
})
COMPARATOR_TEST(NATIVE, the_address_of_an_indexed_element, {
    const uint8_t *x = (const uint8_t *)&a->table[a->which];
    const uint8_t *y = (const uint8_t *)&b->table[b->which];
    return x[30] < y[30];
})
COMPARATOR_TEST(NATIVE, a_pointer_that_moves, {
    const uint8_t *x = &a->which;
    const uint8_t *y = &b->which;
    for (int k = 0; k < 40 && *x == *y; k++, x++)
        y += 1;
    return *x < *y;
})
COMPARATOR_TEST(NATIVE, a_pointer_that_is_assigned_through_another, {
    const int16_t *x = &a->corners[0][0].x;
    const int16_t *y = &b->corners[0][0].x;
    const int16_t **both[] = {&x, &y};
    *both[0] += 7;
    *both[1] += 7;
    return *x < *y;
})
COMPARATOR_TEST(NATIVE, a_chosen_pointer, {
    const uint8_t *x = a->which > 1 ? a->parts : a->filler;
    return x[2] < (b->which > 1 ? b->parts : b->filler)[2];
})
COMPARATOR_TEST(NATIVE, an_address_as_an_integer,
                { return *(const uint8_t *)((uintptr_t)a + 70) < *(const uint8_t *)((uintptr_t)b + 70); })
COMPARATOR_TEST(NATIVE, their_addresses_and_keys, { return a != b && a->key < b->key; })
COMPARATOR_TEST(NATIVE, copies_of_them, {
    const Record x = *a;
    Record y;
    y = *b;
    return x.key < y.key;
})
COMPARATOR_TEST(NATIVE, helpers, {
    return key_at(a) / 500 + area(a->corners[1][1]) + byte_after(&a->filler[7]) <
           key_at(b) / 500 + area(b->corners[1][1]) + byte_after(&b->filler[7]);
})
COMPARATOR_TEST(NATIVE, a_helper_that_reads_backwards, { return key_before(a->name) < key_before(b->name); })
COMPARATOR_TEST(NATIVE, a_helper_that_returns_its_pointer, { return same(a)->key < same(b)->key; })
COMPARATOR_TEST(NATIVE, a_recursive_helper, { return sum_from(a->filler, 9) < sum_from(b->filler, 9); })

RJ_FUNCTION(bool, by_value, (Record a, Record b), { return a.key < b.key; });
RJ_FUNCTION(int, as_for_qsort, (const void *left, const void *right), {
    const Record *a = left;
    const Record b = *(const Record *)right;
    return (a->key > b.key) - (a->key < b.key);
});
RJ_FUNCTION(int32_t, key_of, (const Record *record), { return record->key; });

static bool has_lesser_key(const void *a, const void *b)
{
    return key_at(a) < key_at(b);
}

static bool has_greater_key(const void *a, const void *b)
{
    return has_lesser_key(b, a);
}

TEST_ON(NATIVE, records_are_sorted_when_passed_by_value_or_by_void_pointers)
{
    Record *records = random_records(MEDIUM);
    check_sort(records, MEDIUM, rj_fn(by_value), has_lesser_key);
    check_sort(records, MEDIUM, rj_fn(as_for_qsort), has_lesser_key);
}

static int plainly_by_table_then_weight(const void *left, const void *right)
{
    const Record *a = left;
    const Record *b = right;
    const int difference = a->table[a->which % 8] - b->table[b->which % 8];
    return difference ? difference : (a->weight < b->weight) - (a->weight > b->weight);
}

static int plainly_by_name(const void *left, const void *right)
{
    return strcmp(((const Record *)left)->name, ((const Record *)right)->name);
}

/* RJ_AUTO leaves it to the CPU in a build that translates no machine code. */
SLOW_TEST(records_are_sorted_by_a_plain_comparator)
{
    Record *records = random_records(MEDIUM);
    if (running_on(ON_GPU))
        use_context(RJ_AUTO);
    check_sort(records, MEDIUM, rj_fn(plainly_by_table_then_weight), two_members_and_an_indexed_array_before);
    if (running_on(ON_CPU))
        check_sort(records, MEDIUM, rj_fn(plainly_by_name), strcmp_that_runs_through_the_record_before);
}

RJ_FUNCTION(bool, by_page, (const Page *a, const Page *b),
            { return a->key % 50 != b->key % 50 ? a->key % 50 < b->key % 50 : a->tie % 4 < b->tie % 4; });

static bool page_before(const void *a, const void *b)
{
    return by_page(a, b);
}

SLOW_TEST(records_too_large_for_registers_are_sorted_by_what_is_read_of_them)
{
    Page *pages = random_array(Page, MEDIUM);
    check_sort(pages, MEDIUM, rj_fn(by_page), page_before);
}

RJ_FUNCTION(bool, by_last_bytes, (const Odd *a, const Odd *b),
            { return a->bytes[26] * 4 + a->bytes[24] % 4 < b->bytes[26] * 4 + b->bytes[24] % 4; });

static bool odd_before(const void *a, const void *b)
{
    return by_last_bytes(a, b);
}

SLOW_TEST(unaligned_records_are_sorted_by_their_last_bytes)
{
    Odd *odd = random_array(Odd, LONG);
    check_sort(odd, LONG, rj_fn(by_last_bytes), odd_before);
}

/* ---- Keys and indices ---- */

TEST(a_long_sort_of_records_by_a_key_is_stable_in_place_and_into_an_output)
{
    Record *records = random_records(LONG);
    Record *out = blank(Record, LONG + 1);
    const rj_functor descending = rj_by(rj_fn(key_of), rj_greater);
    check_sort(records, LONG, descending, has_greater_key);
    assert_ok(rj_sort_copy(rj, input(records, LONG), rj_array(out, LONG + 1), descending));
    assert_items(out, stably_sorted(records, LONG, has_greater_key), LONG);
    assert_blank(out + LONG, 1);
}

SLOW_TEST(a_truncated_sort_of_records_leaves_the_rest)
{
    enum { COUNT = 5000 };
    Record *records = random_records(LONG);
    Record *sorted = placed(records, LONG);
    const rj_iter first = rj_truncated(rj_array(sorted, LONG), input_of(size_t, COUNT));
    assert_ok(rj_sort(rj, first, rj_by(rj_fn(key_of), rj_less)));
    assert_items(sorted, stably_sorted(records, COUNT, has_lesser_key), COUNT);
    assert_items(sorted + COUNT, records + COUNT, LONG - COUNT);
}

RJ_FUNCTION(int32_t, looked_up_key, (const Record *record, const int32_t *keys), { return keys[record->serial]; });

/* The serials of the records in the gaps are far out of range. */
static void check_segments_by(rj_functor key, Record *records)
{
    const int32_t begins[] = {3, 700, 5000};
    const int32_t ends[] = {600, 5000, MEDIUM - 2};
    Record *want = fetched(records, MEDIUM);
    for (size_t i = 0; i < MEDIUM; i++)
        if (i < 3 || (i >= 600 && i < 700) || i >= MEDIUM - 2)
            want[i].serial = INT32_MAX;
    Record *sorted = placed(want, MEDIUM);
    for (size_t s = 0; s < COUNT(begins); s++) {
        const size_t n = (size_t)(ends[s] - begins[s]);
        memcpy(want + begins[s], stably_sorted(want + begins[s], n, has_lesser_key), n * sizeof *want);
    }
    const rj_iter segments = rj_zip(input(begins, 3), input(ends, 3));
    assert_ok(rj_segmented_sort(rj, segments, rj_array(sorted, MEDIUM), rj_by(key, rj_less)));
    assert_items(sorted, want, MEDIUM);
}

SLOW_TEST(the_key_function_of_a_segmented_sort_of_records_sees_no_gap)
{
    Record *records = random_records(MEDIUM);
    int32_t *keys = host_array(int32_t, MEDIUM);
    for (size_t i = 0; i < MEDIUM; i++)
        keys[i] = records[i].key;
    check_segments_by(rj_bind(rj_fn(looked_up_key), input(keys, MEDIUM)), records);
}

static bool is_lesser_float(const void *a, const void *b)
{
    return *(const float *)a < *(const float *)b;
}

SLOW_TEST(long_sorts_of_floats_give_their_order_to_indices_and_to_wide_values)
{
    typedef struct {
        _Alignas(16) uint64_t words[4];
    } Value;
    float *floats = host_array(float, LONG);
    for (size_t i = 0; i < LONG; i++)
        floats[i] = (float)random_below(30000) - 15000;
    const uint32_t *order = stable_order(floats, sizeof *floats, LONG, is_lesser_float);
    float *keys = placed(floats, LONG);

    /* Indices of the sort's own type, and wider ones. */
    uint32_t *narrow = blank(uint32_t, LONG + 1);
    size_t *wide = blank(size_t, LONG);
    assert_ok(rj_argsort(rj, rj_array(keys, LONG), rj_array(narrow, LONG + 1), rj_less));
    assert_ok(rj_argsort(rj, rj_array(keys, LONG), rj_array(wide, LONG), rj_less));
    assert_items(narrow, order, LONG);
    assert_blank(narrow + LONG, 1);
    wide = fetched(wide, LONG);
    for (size_t i = 0; i < LONG; i++)
        assert_int_equal(wide[i], order[i]);

    /* The indices may overwrite the keys. */
    float *shared = placed(floats, LONG);
    assert_ok(rj_argsort(rj, rj_array(shared, LONG), rj_array((uint32_t *)(void *)shared, LONG), rj_less));
    assert_items((uint32_t *)(void *)shared, order, LONG);

    const Value *payload = random_array(Value, LONG);
    Value *values = placed(payload, LONG);
    assert_ok(rj_sort_by_key(rj, rj_array(keys, LONG), rj_array(values, LONG), rj_less));
    assert_items(keys, gathered(floats, sizeof *floats, order, LONG), LONG);
    assert_items(values, gathered(payload, sizeof *payload, order, LONG), LONG);
}

/* ---- Copies ---- */

/* One kernel takes every unit, since it chooses that by the addresses. */
TEST(a_gather_of_wide_elements_takes_any_alignment_and_length)
{
    enum { SIZE = 48, SOURCES = 500 };
    const rj_type type = {RJ_BYTES, 1, SIZE};
    const uint8_t *bytes = random_array(uint8_t, SOURCES * SIZE + 16);
    const uint8_t *from = placed(bytes, SOURCES * SIZE + 16);
    const size_t lengths[] = {2, 31, 33, 256, 1001};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        const size_t n = lengths[k];
        const size_t shift = (size_t)1 << k;
        const uint32_t *map = (const uint32_t *)random_integers(n, SOURCES);
        uint8_t *to = blank(uint8_t, n * SIZE + 1);
        const rj_iter sources = rj_array_of(type, from + shift, SOURCES, SIZE, true);
        assert_ok(rj_copy(rj, rj_permuted(sources, input(map, n)), rj_array_of(type, to, n, SIZE, false)));
        assert_items(to, gathered(bytes + shift, SIZE, map, n), n * SIZE);
        assert_blank(to + n * SIZE, 1);
    }
}

SLOW_TEST(a_scatter_of_a_zip_of_wide_elements_skips_only_the_members_with_bad_indices)
{
    enum { N = 300, BAD = 37 };
    const Record *records = random_records(N);
    const Odd *odd = random_array(Odd, N);
    uint32_t *map = host_array(uint32_t, N);
    Record *want = fetched(blank(Record, N), N);
    for (uint32_t i = 0; i < N; i++) {
        map[i] = i == BAD ? N : i * 7 % N;
        if (i != BAD)
            memcpy(&want[map[i]], &records[i], sizeof *want);
    }
    Record *scattered = blank(Record, N);
    Odd *copied = blank(Odd, N);
    const rj_iter out = rj_zip(rj_permuted(rj_array(scattered, N), input(map, N)), rj_array(copied, N));
    assert_refused(rj_copy(rj, rj_zip(input(records, N), input(odd, N)), out), RJ_ERROR_RANGE, "index");
    assert_items(scattered, want, N);
    assert_items(copied, odd, N);
}
