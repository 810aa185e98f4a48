/* Sorts of host arrays that the GPU has no room for, which go in pieces. An allocator sets the room, and the CPU
 * backend gives the right answer. */
#include "tests/harness/arena.h"
#include "tests/harness/programs.h"
#include "tests/harness/records.h"

#include <stdlib.h>
#include <string.h>

static size_t usual_length(void)
{
    return running_on(ON_CARD) ? 5000011 : 20011;
}

static Arena *use_gpu_with_room(size_t bytes)
{
    use_context(RJ_CUDA);
    return use_arena(bytes);
}

#define assert_in_pieces(...) \
    do { \
        assert_ok(__VA_ARGS__); \
        assert_words(rj_explain(rj), "GPU", " pieces"); \
    } while (0)

/* ---- Keys and their order ---- */

typedef enum { DISTINCT, FEW, EQUAL, RISING, FALLING, MOSTLY_EQUAL, PATTERNS } Pattern;

static int32_t *keys_in(Pattern pattern, size_t n)
{
    int32_t *keys = random_array(int32_t, n);
    for (size_t i = 0; i < n; i++) {
        const int32_t choices[PATTERNS] = {
            [DISTINCT] = keys[i],      [FEW] = keys[i] % 3,           [EQUAL] = 7,
            [RISING] = (int32_t)i / 5, [FALLING] = -((int32_t)i / 5), [MOSTLY_EQUAL] = keys[i] % 10 ? 0 : keys[i]};
        keys[i] = choices[pattern];
    }
    return keys;
}

/* The room is given in hundredths of the data. */
static void check_pairs(const int32_t *original, size_t n, rj_functor order, size_t percent)
{
    int32_t *want_keys = fetched(original, n);
    int32_t *keys = fetched(original, n);
    uint32_t *want_values = random_array(uint32_t, n);
    uint32_t *values = fetched(want_values, n);
    use_context(RJ_CPU);
    assert_ok(rj_sort_by_key(rj, rj_array(want_keys, n), rj_array(want_values, n), order));
    use_gpu_with_room(n * 8 * percent / 100);
    assert_in_pieces(rj_sort_by_key(rj, rj_array(keys, n), rj_array(values, n), order));
    assert_items(keys, want_keys, n);
    assert_items(values, want_values, n);
}

TEST_ON(ON_GPU, sort_in_pieces_is_stable_however_many_keys_are_equal)
{
    const size_t n = usual_length();
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        check_pairs(keys_in(pattern, n), n, pattern % 2 ? rj_greater : rj_less, 60);
}

TEST_ON(ON_GPU | SLOW, sort_in_pieces_is_right_for_random_lengths_and_room)
{
    for (int round = 0; round < 6; round++) {
        const size_t n = usual_length() + random_below(usual_length());
        check_pairs(keys_in(random_below(PATTERNS), n), n, rj_less, 60 + random_below(120));
    }
}

TEST_ON(ON_GPU, sort_in_pieces_takes_what_the_allocator_grants_and_copies_the_data_four_times)
{
    const size_t n = 10 * usual_length();
    uint32_t *want = random_array(uint32_t, n);
    uint32_t *keys = fetched(want, n);
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(want, n), rj_less));
    const Arena *arena = use_gpu_with_room(n);
    assert_in_pieces(rj_sort(rj, rj_array(keys, n), rj_less));
    assert_items(keys, want, n);
    assert_in_range(arena->lent, n / 2, n);

    /* The samples add a little. */
    const size_t copied = strtoull(strrchr(rj_explain(rj), ';') + 1, NULL, 10);
    assert_in_range(copied, 4 * n * sizeof *keys, 5 * n * sizeof *keys);
}

TEST_ON(ON_GPU | SLOW, sort_in_pieces_needs_no_more_memory_than_the_manual_says)
{
    const size_t root = running_on(ON_CARD) ? 200 : 70;
    const size_t n = root * root * root;
    check_pairs(keys_in(FEW, n), n, rj_less, 100 * 15 / root + 1);
}

TEST_ON(ON_GPU, sort_with_too_little_memory_for_any_piece_is_refused_untouched)
{
    const size_t n = usual_length();
    const int32_t *original = keys_in(DISTINCT, n);
    int32_t *keys = fetched(original, n);
    uint32_t *values = host_array(uint32_t, n);
    const Arena *arena = use_gpu_with_room(4096);
    assert_refused(rj_sort_by_key(rj, rj_array(keys, n), rj_array(values, n), rj_less), RJ_ERROR_MEMORY, "no room");
    assert_items(keys, original, n);
    assert_int_equal(arena->loans, 0);
}

/* ---- Comparators ---- */

RJ_FUNCTION(bool, by_rank, (int32_t a, int32_t b, const int32_t *ranks, int32_t mask),
            { return ranks[a & mask] < ranks[b & mask]; });

static rj_functor ranked_by(const int32_t *ranks, size_t count)
{
    return rj_bind(rj_fn(by_rank), rj_array(ranks, count), rj_constant((int32_t)count - 1));
}

TEST_ON(ON_GPU | SLOW, sort_in_pieces_takes_a_comparator_with_an_array_bound_on_either_side)
{
    enum { RANKS = 64 };
    const size_t n = usual_length();
    const int32_t *ranks = random_integers(RANKS, 20);
    const int32_t *original = keys_in(DISTINCT, n);
    const int32_t *bound[] = {ranks, placed(ranks, RANKS)};
    int32_t *want = fetched(original, n);
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(want, n), ranked_by(ranks, RANKS)));
    for (size_t side = 0; side < COUNT(bound); side++) {
        int32_t *keys = fetched(original, n);
        use_gpu_with_room(3 * n);
        assert_in_pieces(rj_sort(rj, rj_array(keys, n), ranked_by(bound[side], RANKS)));
        assert_items(keys, want, n);
    }

    /* One that reads the keys' own array would see it change. */
    assert_refused(rj_sort(rj, rj_array(want, n), ranked_by(want, RANKS)), RJ_ERROR_MEMORY, "no room");
}

RJ_FUNCTION(bool, at_random, (int32_t a, int32_t b),
            { return ((uint32_t)a * 2654435761U + (uint32_t)b * 40503U) >> 13 & 1; });

TEST_ON(ON_GPU | SLOW, sort_in_pieces_by_an_inconsistent_comparator_gives_a_permutation)
{
    const size_t n = usual_length();
    int32_t *want = keys_in(DISTINCT, n);
    int32_t *keys = fetched(want, n);
    use_gpu_with_room(3 * n);
    assert_in_pieces(rj_sort(rj, rj_array(keys, n), rj_fn(at_random)));
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(want, n), rj_less) || rj_sort(rj, rj_array(keys, n), rj_less));
    assert_items(keys, want, n);
}

TEST_ON(ON_GPU | SLOW, sort_in_pieces_reports_a_data_error_and_keeps_every_value)
{
    const size_t n = usual_length();
    int32_t *original = random_integers(n, 1000);
    int32_t *keys = fetched(original, n);
    const rj_functor quotient = rj_bind(rj_divides, rj_constant(1));
    const rj_functor by_zero = rj_bind(rj_divides, rj_constant(0));
    use_gpu_with_room(3 * n);
    assert_refused(rj_sort(rj, rj_array(keys, n), rj_by(by_zero, rj_less)), RJ_ERROR_RANGE, "before", "zero");
    assert_items(keys, original, n);
    assert_in_pieces(rj_sort(rj, rj_array(keys, n), rj_by(quotient, rj_less)));
    for (size_t i = 1; i < n; i++)
        assert_true(keys[i - 1] <= keys[i]);
}

/* ---- Shapes of data ---- */

TEST_ON(ON_GPU | SLOW, sort_in_pieces_moves_wide_records_whole)
{
    const size_t n = usual_length() / (running_on(ON_CARD) ? 20 : 2);
    bulky *want = bulky_of(random_integers(n, 100), n);
    bulky *records = fetched(want, n);
    use_context(RJ_CPU);
    assert_ok(rj_sort(rj, rj_array(want, n), rj_fn(compare_keys)));
    use_gpu_with_room(n * sizeof(bulky) * 2 / 3);
    assert_in_pieces(rj_sort(rj, rj_array(records, n), rj_fn(compare_keys)));
    assert_items(records, want, n);
}

static rj_status sort_zip(record *records, uint8_t *bytes, size_t n)
{
    const rj_iter inner = rj_zip(rj_reversed(rj_array(bytes, n)), rj_field(records, place, n));
    return rj_sort(rj, rj_zip(inner, rj_field(records, key, n)), rj_by(rj_member(1), rj_greater));
}

TEST_ON(ON_GPU | SLOW, sort_in_pieces_of_nested_zips_of_fields_writes_nothing_between_them)
{
    const size_t n = usual_length();
    record *want_records = records_of(random_integers(n, 1000), n);
    uint8_t *want_bytes = random_array(uint8_t, n);
    record *records = fetched(want_records, n);
    uint8_t *bytes = fetched(want_bytes, n);
    use_context(RJ_CPU);
    assert_ok(sort_zip(want_records, want_bytes, n));
    use_gpu_with_room(6 * n);
    assert_in_pieces(sort_zip(records, bytes, n));
    assert_items(records, want_records, n);
    assert_items(bytes, want_bytes, n);
}

TEST_ON(ON_GPU, sort_copy_and_argsort_go_in_pieces_and_leave_their_input)
{
    const size_t n = usual_length();
    const int32_t *original = random_integers(n, 1000);
    const rj_iter in = rj_array(fetched(original, n), n);
    int32_t *want = host_array(int32_t, n + 1);
    int32_t *got = host_array(int32_t, n + 1);
    uint32_t *want_indices = host_array(uint32_t, n);
    uint32_t *indices = host_array(uint32_t, n);
    use_context(RJ_CPU);
    assert_ok(rj_sort_copy(rj, rj_array(original, n), rj_array(want, n + 1), rj_less));
    assert_ok(rj_argsort(rj, rj_array(original, n), rj_array(want_indices, n), rj_less));

    use_gpu_with_room(4 * n);
    assert_in_pieces(rj_sort_copy(rj, in, rj_array(got, n + 1), rj_less));
    assert_items(got, want, n + 1);
    use_gpu_with_room(5 * n);
    assert_in_pieces(rj_argsort(rj, in, rj_array(indices, n), rj_less));
    assert_items(indices, want_indices, n);
    assert_ok(rj_copy(rj, in, rj_array(got, n)));
    assert_items(got, original, n);
}

/* The first sort leaves random bits in the staging memory, where the indices are then made. */
TEST_ON(ON_GPU | SLOW, argsort_in_pieces_writes_all_the_bytes_of_128_bit_indices)
{
    const size_t n = usual_length();
    const rj_iter in = rj_array(random_integers(n, 1000), n);
    __uint128_t *want = host_array(__uint128_t, n);
    __uint128_t *got = random_array(__uint128_t, n);
    use_context(RJ_CPU);
    assert_ok(rj_argsort(rj, in, rj_array(want, n), rj_less));

    use_gpu_with_room(16 * n);
    assert_in_pieces(rj_sort_by_key(rj, rj_array(random_integers(n, 1000), n), rj_array(got, n), rj_less));
    assert_in_pieces(rj_argsort(rj, in, rj_array(got, n), rj_less));
    assert_items(got, want, n);
}

/* Their pieces are several times the size of a bounce buffer. */
TEST_ON(ON_GPU | SLOW, sort_in_pieces_copies_long_pieces_of_pinned_and_pageable_memory)
{
    typedef struct {
        int32_t words[1000];
    } page;
    enum { N = 20011 };
    int32_t *want_keys = random_integers(N, 5000);
    page *want = random_array(page, N);
    const int32_t *original_keys = fetched(want_keys, N);
    const page *original = fetched(want, N);
    use_context(RJ_CPU);
    assert_ok(rj_sort_by_key(rj, rj_array(want_keys, N), rj_array(want, N), rj_less));

    use_gpu_with_room(N * sizeof(page));
    page *pinned = rj_new_pinned(rj, page, N);
    page *both[] = {pinned, host_array(page, N)};
    for (size_t k = 0; k < COUNT(both); k++) {
        int32_t *keys = fetched(original_keys, N);
        memcpy(both[k], original, N * sizeof(page));
        assert_in_pieces(rj_sort_by_key(rj, rj_array(keys, N), rj_array(both[k], N), rj_less));
        assert_items(keys, want_keys, N);
        assert_items(both[k], want, N);
    }
    rj_free(rj, pinned);
}

/* ---- Contexts ---- */

TEST_ON(ON_GPU, a_plan_on_an_async_context_sorts_in_pieces_each_time_that_it_runs)
{
    const size_t n = usual_length();
    int32_t *keys = host_array(int32_t, n);
    uint32_t *values = host_array(uint32_t, n);
    rj_plan *plan = NULL;
    use_gpu_with_room(5 * n);
    assert_ok(rj_set_async(rj, true) || rj_begin_plan(rj));
    assert_ok(rj_sort_by_key(rj, rj_array(keys, n), rj_array(values, n), rj_less));
    assert_ok(rj_end_plan(rj, &plan));
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < n; i++) {
            keys[i] = (int32_t)(i * 7919 % n);
            values[i] = (uint32_t)(keys[i] + round);
        }
        assert_ok(rj_plan_run(plan));
        for (size_t i = 0; i < n; i++)
            assert_true(keys[i] == (int32_t)i && values[i] == i + (size_t)round);
    }
    rj_plan_destroy(plan);
}

RJ_FUNCTION(bool, goes_before, (int32_t a, int32_t b), { return a < b; });

TEST_ON(ON_GPU | SLOW, auto_sorts_in_pieces_only_if_they_are_long_enough_to_beat_the_cpu)
{
    const size_t n = 220000;
    const size_t rooms[] = {4 * n, 2 * n};
    for (size_t k = 0; k < COUNT(rooms); k++) {
        int32_t *keys = host_array(int32_t, n);
        for (size_t i = 0; i < n; i++)
            keys[i] = (int32_t)(i * 7919 % n);
        Arena arena = {.memory = blank(char, rooms[k]), .room = rooms[k]};
        use_context(RJ_AUTO);
        rj_free(rj, rj_new(rj, char, 1));
        assert_ok(rj_set_allocator(
            rj, RJ_CUDA, &(rj_allocator){sizeof(rj_allocator), arena_allocate, arena_deallocate, &arena}));
        assert_ok(rj_sort(rj, rj_array(keys, n), rj_fn(goes_before)));
        assert_words(rj_explain(rj), k ? "on the CPU" : "4 pieces");
        for (size_t i = 0; i < n; i++)
            assert_int_equal(keys[i], i);
        use_context(RJ_CUDA);
    }
}

/* ---- Comparators that read host memory ---- */

RJ_DECLARE(typedef int32_t *reference;);
RJ_FUNCTION(bool, target_before, (reference a, reference b), { return *a < *b; });

static int by_target(const void *a, const void *b)
{
    return **(const reference *)a - **(const reference *)b;
}

/* Their addresses ascend, and many of their targets are equal. */
static reference *random_references(size_t n)
{
    int32_t *targets = random_integers(n, 1000);
    reference *references = host_array(reference, n);
    for (size_t i = 0; i < n; i++)
        references[i] = targets + i;
    return references;
}

static void assert_stably_sorted(const reference *references, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        const int order = by_target(&references[i - 1], &references[i]);
        assert_true(order < 0 || (!order && references[i - 1] < references[i]));
    }
}

/* Gives a context one copy of the array less than the whole sort needs. */
static void limit_room(rj_context *context, reference *references, size_t n, Arena *arena)
{
    size_t whole = 0;
    assert_int_equal(rj_begin_dry_run(context, 0), RJ_OK);
    assert_int_equal(rj_sort(context, rj_array(references, n), rj_fn(by_target)), RJ_OK);
    assert_int_equal(rj_end_dry_run(context, &whole, NULL), RJ_OK);
    *arena = (Arena){.memory = rj_new(context, char, whole), .room = whole - n * sizeof *references};
    const rj_allocator allocator = {sizeof allocator, arena_allocate, arena_deallocate, arena};
    assert_int_equal(rj_set_allocator(context, RJ_CUDA, &allocator), RJ_OK);
}

CHILD(sorts_references_in_pieces)
{
    static Arena arena;
    const size_t n = usual_length();
    reference *references = random_references(n);
    limit_room(rj_default(), references, n, &arena);
    rj_qsort((void *)references, n, sizeof *references, by_target);
    assert_words(rj_explain(rj_default()), "GPU", " pieces");
    assert_stably_sorted(references, n);

    /* Its text would follow the pointers unchecked. */
    references = random_references(n);
    assert_int_equal(rj_sort(rj_default(), rj_array(references, n), rj_fn(target_before)), RJ_OK);
    assert_words(rj_explain(rj_default()), "GPU", " pieces");
    assert_stably_sorted(references, n);
}

TEST_ON(ON_GPU | SLOW, rj_qsort_and_a_function_that_follows_host_pointers_sort_in_pieces)
{
    run_child(sorts_references_in_pieces, "RAMJET_BACKEND=cuda");
}
