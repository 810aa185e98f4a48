/* Scans and reductions by key across ranks, against one process that does the whole job. */
#include "tests/harness/operators.h"
#include "tests/mpi/ranks.h"

/* Runs of one, runs within a rank, runs over several ranks, and one run over all. */
static const struct {
    size_t n, mean_run;
} cases[] = {{0, 1}, {1, 1}, {9, 1}, {9, 3}, {14, 4}, {9000, 1}, {9000, 50}, {9000, 3000}, {9000, SIZE_MAX}};

static void check_scan(const int32_t *keys, size_t n, Part part, rj_functor same)
{
    const uint32_t *values = random_array(uint32_t, n);
    uint32_t *want = host_array(uint32_t, n);
    assert_ok(rj_inclusive_scan_by_key(alone, rj_array(keys, n), rj_array(values, n), rj_array(want, n), same,
                                       rj_fn(compose32)));

    uint32_t *got = placed_part(values, part);
    const rj_iter both = rj_array(got, part.length);
    assert_ok(rj_mpi_inclusive_scan_by_key(rj, WORLD, input_part(keys, part), both, both, same, rj_fn(compose32)));
    assert_items(got, want + part.first, part.length);
}

TEST(mpi_scan_by_key_follows_runs_across_ranks)
{
    for (size_t k = 0; k < COUNT(cases); k++)
        EACH_DIVISION(division)
            check_scan(random_runs(cases[k].n, cases[k].mean_run), cases[k].n, part_of(cases[k].n, division),
                       rj_equal_to);
}

/* How many runs begin before element `end`. */
static size_t runs_before(const int32_t *keys, size_t end, rj_functor same)
{
    size_t count = 0;
    assert_ok(rj_unique_copy(alone, rj_array(keys, end), rj_discard(), same, &count));
    return count;
}

/* The outputs are the inputs if `in_place`, and otherwise have just enough room. */
static void check_reduction(const int32_t *keys, size_t n, Part part, rj_functor same, bool in_place)
{
    const uint32_t *values = random_array(uint32_t, n);
    int32_t *want_keys = host_array(int32_t, n);
    uint32_t *want_totals = host_array(uint32_t, n);
    assert_ok(rj_reduce_by_key(alone, rj_array(keys, n), rj_array(values, n), rj_array(want_keys, n),
                               rj_array(want_totals, n), same, rj_fn(compose32), NULL));
    const size_t first = runs_before(keys, part.first, same);
    const size_t runs = runs_before(keys, part.first + part.length, same) - first;

    int32_t *own_keys = placed_part(keys, part);
    uint32_t *own_values = placed_part(values, part);
    int32_t *got_keys = in_place ? own_keys : blank(int32_t, runs);
    uint32_t *got_totals = in_place ? own_values : blank(uint32_t, runs);
    size_t *count = blank(size_t, 1);
    assert_ok(rj_mpi_reduce_by_key(rj, WORLD, rj_array(own_keys, part.length), rj_array(own_values, part.length),
                                   rj_array(got_keys, runs), rj_array(got_totals, runs), same, rj_fn(compose32),
                                   count));
    assert_items(count, &runs, 1);
    assert_items(got_keys, want_keys + first, runs);
    assert_items(got_totals, want_totals + first, runs);
}

TEST(mpi_reduce_by_key_gives_each_run_to_the_rank_where_it_begins)
{
    for (size_t k = 0; k < COUNT(cases); k++)
        EACH_DIVISION(division)
            check_reduction(random_runs(cases[k].n, cases[k].mean_run), cases[k].n, part_of(cases[k].n, division),
                            rj_equal_to, division == AT_RANDOM);
}

/* Neither symmetric nor transitive, and the keys of a run differ. */
RJ_FUNCTION(bool, follows, (int32_t previous, int32_t current), { return current == previous + 1; });

TEST_ON(ON_CPU | ON_CARD, mpi_calls_by_key_compare_only_neighbours_and_in_order)
{
    enum { N = 600 };
    for (size_t mean_run = 2; mean_run < N; mean_run *= 5) {
        int32_t *keys = host_array(int32_t, N);
        for (size_t i = 1; i < N; i++)
            keys[i] = keys[i - 1] + (random_below(mean_run) ? 1 : -1);
        EACH_DIVISION(division) {
            check_scan(keys, N, part_of(N, division), rj_fn(follows));
            check_reduction(keys, N, part_of(N, division), rj_fn(follows), false);
        }
    }
}

/* The sums are of ones, so they are exact. The output is the keys, one place further on. */
TEST_ON(ON_CPU | ON_CARD, mpi_scan_by_key_takes_zips_constants_and_an_output_that_overlaps)
{
    enum { N = 3000 };
    const int32_t *major = random_runs(N, 900);
    const int32_t *minor = random_runs(N + 1, 700);
    const Part part = part_of(N, AT_RANDOM);
    int32_t *want = host_array(int32_t, N);
    assert_ok(rj_inclusive_scan_by_key(alone, rj_zip(rj_array(major, N), rj_array(minor, N)), rj_constant(1.0F),
                                       rj_array(want, N), rj_equal_to, rj_plus));

    int32_t *own = placed(minor + part.first, part.length + 1);
    assert_ok(rj_mpi_inclusive_scan_by_key(rj, WORLD, rj_zip(input_part(major, part), rj_array(own, part.length)),
                                           rj_constant(1.0F), rj_array(own + 1, part.length), rj_equal_to,
                                           rj_plus));
    assert_items(own + 1, want + part.first, part.length);
}

/* Each rank has four runs, and the last rank too little room: for its last run, or for several. */
TEST(mpi_reduce_by_key_into_a_short_output_fails_everywhere_and_still_counts)
{
    const int32_t base = 4 * (int32_t)rank;
    const rj_iter keys = input_of(int32_t, base, base + 1, base + 1, base + 2, base + 3);
    for (size_t room = 1; room < 4; room += 2) {
        const size_t own_room = rank == ranks - 1 ? room : 4;
        uint32_t *totals = blank(uint32_t, 4);
        size_t count = 0;
        assert_refused(rj_mpi_reduce_by_key(rj, WORLD, keys, input_of(uint32_t, 1, 2, 3, 4, 5),
                                            rj_array(blank(int32_t, 4), 4), rj_array(totals, own_room), rj_equal_to,
                                            rj_fn(compose32), &count),
                       RJ_ERROR_LENGTH, blame(ranks - 1), "values_out");
        assert_int_equal(count, 4);
        assert_blank(totals + own_room, 4 - own_room);
    }
}
