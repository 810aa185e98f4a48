/* Sorts across ranks, against one process that does the whole job. */
#include <stdlib.h>

#include "tests/mpi/ranks.h"
#include "tests/mpi/traffic.h"

/* Long enough that the ranks may merge what they receive. Shorter parts are sorted again. */
static size_t long_sort(void)
{
    return 2500 * ranks * ranks + 7;
}

typedef enum { SPREAD, FEW_VALUES, ALL_EQUAL, ASCENDING, DESCENDING, PATTERN_COUNT } Pattern;

static int32_t *make_keys(size_t n, Pattern pattern)
{
    int32_t *keys = random_integers(n, pattern == SPREAD ? INT32_MAX : pattern == FEW_VALUES ? 3 : 1);
    for (size_t i = 0; pattern >= ASCENDING && i < n; i++)
        keys[i] = (int32_t)(pattern == ASCENDING ? i : n - i) / 5 - 100;
    return keys;
}

/* The values are the elements' first places, so they show whether the sort is stable. */
static void check_pairs(size_t n, Part part, Pattern pattern)
{
    int32_t *keys = make_keys(n, pattern);
    uint64_t *values = host_array(uint64_t, n);
    assert_ok(rj_copy(alone, rj_indices(n), rj_array(values, n)));
    int32_t *own_keys = placed_part(keys, part);
    uint64_t *own_values = placed_part(values, part);

    traffic = (Traffic){0};
    assert_ok(
        rj_mpi_sort_by_key(rj, WORLD, rj_array(own_keys, part.length), rj_array(own_values, part.length), rj_less));
    assert_ok(rj_sort_by_key(alone, rj_array(keys, n), rj_array(values, n), rj_less));
    assert_items(own_keys, keys + part.first, part.length);
    assert_items(own_values, values + part.first, part.length);

    /* A rank sends just those of its elements that end elsewhere, which are as many as it receives. */
    size_t moved = 0;
    for (size_t i = part.first; i < part.first + part.length; i++)
        moved += values[i] - part.first >= part.length;
    assert_int_equal(traffic.element_bytes, moved * (sizeof *keys + sizeof *values));
}

TEST(mpi_sort_by_key_is_stable_and_sends_each_element_at_most_once)
{
    const size_t lengths[] = {0, 1, 5, 3001};
    for (size_t k = 0; k < COUNT(lengths); k++)
        EACH_DIVISION(division)
            check_pairs(lengths[k], part_of(lengths[k], division), (k + division) % PATTERN_COUNT);
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        check_pairs(long_sort(), part_of(long_sort(), pattern == FEW_VALUES ? AT_RANDOM : EVENLY), pattern);
}

/* On the CPU these are merged, however many the ranks. The random bits include NaNs, which are all equal. */
TEST_ON(ON_CPU | ON_CARD, mpi_sort_of_floats_alone_keeps_the_order_of_equal_ones)
{
    const size_t n = long_sort();
    EACH_DIVISION(division) {
        const Part part = part_of(n, division);
        float *keys = random_array(float, n);
        float *own = placed_part(keys, part);
        assert_ok(rj_mpi_sort(rj, WORLD, rj_array(own, part.length), rj_greater));
        assert_ok(rj_sort(alone, rj_array(keys, n), rj_greater));
        assert_items(own, keys + part.first, part.length);
    }
}

/* On the stand-in, an MPI that touched device memory unasked would crash in every other test. */
TEST_ON(ON_GPU, mpi_sort_hands_device_memory_to_a_cuda_aware_mpi)
{
    const size_t n = long_sort();
    const Part part = part_of(n, EVENLY);
    uint64_t *values = blank(uint64_t, part.length);
    const rj_iter keys = input_part(make_keys(n, SPREAD), part);
    assert_ok(rj_context_create(RJ_CUDA, 0, &cuda_aware_mover));
    setenv("RAMJET_MPI_CUDA_AWARE", "1", 1);

    check_pairs(n, part_of(n, WITH_EMPTY_PARTS), SPREAD);
    assert_ok(rj_mpi_sort_by_key(rj, WORLD, keys, rj_array(values, part.length), rj_less));
    assert_true(ranks == 1 || traffic.last_outbox == values);

    setenv("RAMJET_MPI_CUDA_AWARE", "yes", 1);
    if (ranks > 1)
        assert_refused(rj_mpi_sort_by_key(rj, WORLD, keys, rj_array(values, part.length), rj_less),
                       RJ_ERROR_ARGUMENT, "RAMJET_MPI_CUDA_AWARE");
    unsetenv("RAMJET_MPI_CUDA_AWARE");
    rj_context_destroy(cuda_aware_mover);
    cuda_aware_mover = NULL;
}

/* Odd ranks keep their part in host memory, and every third of the ranks sorts on the CPU. */
TEST_ON(ON_GPU, mpi_sort_takes_ranks_with_different_memory_and_backends)
{
    const size_t n = long_sort();
    const Part part = part_of(n, EVENLY);
    int32_t *keys = make_keys(n, SPREAD);
    uint64_t *values = random_array(uint64_t, n);
    int32_t *own_keys = rank % 2 ? fetched(keys + part.first, part.length) : placed_part(keys, part);
    uint64_t *own_values = rank % 2 ? fetched(values + part.first, part.length) : placed_part(values, part);
    use_context(rank % 2 == 0 ? RJ_AUTO : rank % 3 == 0 ? RJ_CPU : RJ_CUDA);
    assert_ok(rj_set_async(rj, true));

    assert_ok(
        rj_mpi_sort_by_key(rj, WORLD, rj_array(own_keys, part.length), rj_array(own_values, part.length), rj_less));
    assert_ok(rj_sort_by_key(alone, rj_array(keys, n), rj_array(values, n), rj_less));
    assert_items(own_keys, keys + part.first, part.length);
    assert_items(own_values, values + part.first, part.length);
}

RJ_DECLARE(typedef struct {
    int32_t id;
    char name[296];
} Record;);
RJ_FUNCTION(bool, by_name, (const Record *a, const Record *b), { return a->name[290] / 16 < b->name[290] / 16; });

TEST_ON(ON_CPU | ON_CARD, mpi_sort_moves_large_records_by_a_comparator)
{
    enum { N = 2003 };
    Record *records = random_array(Record, N);
    const Part part = part_of(N, AT_RANDOM);
    Record *own = placed_part(records, part);
    assert_ok(rj_mpi_sort(rj, WORLD, rj_array(own, part.length), rj_fn(by_name)));
    assert_ok(rj_sort(alone, rj_array(records, N), rj_fn(by_name)));
    assert_items(own, records + part.first, part.length);
}

typedef struct {
    int16_t major;
    uint16_t untouched;
    float minor;
} Row;

TEST_ON(ON_CPU | ON_CARD, mpi_sort_takes_zips_of_fields_and_large_values)
{
    const size_t n = long_sort();
    const Part part = part_of(n, EVENLY);
    Row *rows = random_array(Row, n);
    Record *records = random_array(Record, n);
    for (size_t i = 0; i < n; i++)
        rows[i].major %= 50;
    Row *own = placed_part(rows, part);
    Record *own_records = placed_part(records, part);

    /* The floats' random bits include NaNs. */
    const rj_functor before = rj_members(rj_greater, rj_less);
    assert_ok(rj_mpi_sort_by_key(rj, WORLD,
                                 rj_zip(rj_field(own, major, part.length), rj_field(own, minor, part.length)),
                                 rj_array(own_records, part.length), before));
    assert_ok(rj_sort_by_key(alone, rj_zip(rj_field(rows, major, n), rj_field(rows, minor, n)),
                             rj_array(records, n), before));
    assert_items(own, rows + part.first, part.length);
    assert_items(own_records, records + part.first, part.length);
}

RJ_FUNCTION(bool, at_random, (uint32_t a, uint32_t b), { return (a * 2654435761U ^ b * 40503U) >> 13 & 1; });
RJ_FUNCTION(bool, not_greater, (uint32_t a, uint32_t b), { return a % 4 <= b % 4; });

TEST_ON(ON_CPU | ON_CARD, mpi_sort_by_a_comparator_that_is_no_order_leaves_a_permutation)
{
    const rj_functor comparators[] = {rj_fn(at_random), rj_fn(not_greater)};
    const size_t length = long_sort() / ranks;
    const size_t n = length * ranks;
    for (size_t k = 0; k < COUNT(comparators); k++) {
        uint32_t *want = random_array(uint32_t, n);
        uint32_t *own = placed(want + rank * length, length);
        assert_ok(rj_mpi_sort(rj, WORLD, rj_array(own, length), comparators[k]));

        uint32_t *got = host_array(uint32_t, n);
        MPI_Allgather(fetched(own, length), (int)length, MPI_UINT32_T, got, (int)length, MPI_UINT32_T, WORLD);
        assert_ok(rj_sort(alone, rj_array(got, n), rj_less));
        assert_ok(rj_sort(alone, rj_array(want, n), rj_less));
        assert_items(got, want, n);
    }
}

/* The first and the last rank trade parts of over 2^31 elements, so neither a count nor an offset fits an int. */
TEST_ON(ON_CPU | ON_CARD, mpi_sort_sends_more_than_an_int_counts)
{
    if (!running_in_full() || ranks == 1)
        skip();
    const size_t length = rank == 0 || rank == ranks - 1 ? ((size_t)1 << 31) + 5 : 3;
    uint8_t *keys = rj_new(rj, uint8_t, length);
    assert_ok(rj_fill(rj, rj_array(keys, length), rj_constant(rank == 0 ? 9 : rank == ranks - 1 ? 1 : 5)));
    assert_ok(rj_mpi_sort(rj, WORLD, rj_array(keys, length), rj_less));

    size_t count = 0;
    assert_ok(rj_count(rj, rj_array(keys, length), rj_constant(rank == 0 ? 1 : rank == ranks - 1 ? 9 : 5), &count));
    assert_int_equal(count, length);
    rj_free(rj, keys);
}
