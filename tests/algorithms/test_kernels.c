/* One small job for each kernel: the program to give to compute-sanitizer.
 *
 *     compute-sanitizer --tool racecheck test_kernels card */
#include "tests/harness/harness.h"
#include "tests/harness/operators.h"
#include "tests/harness/segments.h"

enum { N = SEVERAL_TILES };

RJ_FUNCTION(bool, by_high_half, (int32_t a, int32_t b), { return a >> 16 < b >> 16; });

TEST(copy_kernel_runs_a_small_job)
{
    const int32_t *in = random_integers(N, 1000);
    int32_t *want = host_array(int32_t, N);
    int32_t *out = blank(int32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = -in[i];
    assert_ok(rj_transform(rj, input(in, N), rj_array(out, N), rj_negate));
    assert_items(out, want, N);
}

TEST(reduce_kernel_runs_a_small_job)
{
    const uint32_t *in = random_array(uint32_t, N);
    uint32_t want = 7;
    uint32_t *out = blank(uint32_t, 1);
    for (size_t i = 0; i < N; i++)
        want = compose32(want, in[i]);
    assert_ok(rj_reduce(rj, input(in, N), rj_constant(7U), rj_fn(compose32), rj_scalar(out)));
    assert_values(out, want);
}

TEST(scan_kernel_runs_a_small_job)
{
    const uint32_t *in = random_array(uint32_t, N);
    uint32_t *want = host_array(uint32_t, N);
    uint32_t *out = blank(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = i ? compose32(want[i - 1], in[i]) : in[i];
    assert_ok(rj_inclusive_scan(rj, input(in, N), rj_array(out, N), rj_fn(compose32)));
    assert_items(out, want, N);
}

TEST(keyed_scan_kernel_runs_a_small_job)
{
    const int32_t *keys = random_runs(N, 300);
    const int32_t *in = random_integers(N, 1000);
    int32_t *want = host_array(int32_t, N);
    int32_t *out = blank(int32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = in[i] + (i && keys[i - 1] == keys[i] ? want[i - 1] : 0);
    assert_ok(rj_inclusive_scan_by_key(rj, input(keys, N), input(in, N), rj_array(out, N), rj_equal_to, rj_plus));
    assert_items(out, want, N);
}

TEST(compacting_scan_kernel_runs_a_small_job)
{
    const int32_t *keys = random_runs(N, 9);
    const int32_t *in = random_integers(N, 1000);
    const size_t runs = (size_t)keys[N - 1] + 1;
    int32_t *want = host_array(int32_t, runs);
    int32_t *out = blank(int32_t, runs);
    size_t count = 0;
    for (size_t i = 0; i < N; i++)
        want[keys[i]] += in[i];
    assert_ok(rj_reduce_by_key(rj, input(keys, N), input(in, N), rj_array(blank(int32_t, runs), runs),
                               rj_array(out, runs), rj_equal_to, rj_plus, &count));
    assert_int_equal(count, runs);
    assert_items(out, want, runs);
}

TEST(segmented_kernels_run_small_jobs)
{
    const Segments s = random_segments(N, 300);
    const rj_iter segments = rj_offsets(input(s.begins, s.count + 1));
    const int32_t *in = random_integers(N, 1000);
    int32_t *sums = host_array(int32_t, s.count);
    int32_t *running = host_array(int32_t, N);
    int32_t *out = blank(int32_t, N);
    for (size_t k = 0; k < s.count; k++)
        for (int64_t i = s.begins[k]; i < s.ends[k]; i++) {
            sums[k] += in[i];
            running[i] = sums[k];
        }
    assert_ok(rj_segmented_inclusive_scan(rj, segments, input(in, N), rj_array(out, N), rj_plus));
    assert_items(out, running, N);
    assert_ok(rj_segmented_reduce(rj, segments, input(in, N), rj_array(out, N), rj_constant(0), rj_plus));
    assert_items(out, sums, s.count);
}

TEST(find_kernel_runs_a_small_job)
{
    int32_t *in = host_array(int32_t, N);
    size_t index = 0;
    in[N - 9] = in[N - 2] = 1;
    assert_ok(rj_find_if(rj, input(in, N), rj_nonzero, &index));
    assert_int_equal(index, N - 9);
}

TEST(comparison_sort_kernels_run_small_jobs)
{
    int32_t *in = host_array(int32_t, N);
    int32_t *want = host_array(int32_t, N);
    for (size_t i = 0; i < N; i++)
        want[i] = (int32_t)(i - N / 2) * (1 << 16);
    for (size_t i = 0; i < N; i++)
        in[i] = want[i * 7919 % N];
    int32_t *items = placed(in, N);
    assert_ok(rj_sort(rj, rj_array(items, N), rj_fn(by_high_half)));
    assert_items(items, want, N);
}

TEST(merge_kernels_run_small_jobs)
{
    uint32_t *thirds = host_array(uint32_t, N);
    uint32_t *halves = host_array(uint32_t, N);
    uint32_t *sixths = host_array(uint32_t, N);
    uint32_t *merged = host_array(uint32_t, 2 * N);
    uint32_t *out = blank(uint32_t, 2 * N);
    size_t count = 0;
    for (uint32_t i = 0; i < N; i++) {
        thirds[i] = 3 * i;
        halves[i] = 2 * i;
        sixths[i] = 6 * i;
    }
    for (size_t i = 0, j = 0, k = 0; k < 2 * N; k++)
        merged[k] = j < N && halves[j] < thirds[i] ? halves[j++] : thirds[i++];
    assert_ok(rj_merge(rj, input(thirds, N), input(halves, N), rj_array(out, 2 * N), rj_less));
    assert_items(out, merged, 2 * N);
    assert_ok(rj_set_intersection(rj, input(thirds, N), input(halves, N), rj_array(out, N), rj_less, &count));
    assert_int_equal(count, (N + 2) / 3);
    assert_items(out, sixths, count);
}

/* The first table fits in shared memory, and the second is cached there. */
TEST(histogram_kernels_run_small_jobs)
{
    for (size_t bins = 100; bins <= 100000; bins *= 1000) {
        const int32_t *in = random_integers(N, bins);
        uint64_t *want = host_array(uint64_t, bins);
        uint64_t *out = blank(uint64_t, bins);
        for (size_t i = 0; i < N; i++)
            want[in[i]]++;
        assert_ok(rj_histogram_even(rj, input(in, N), rj_array(out, bins), rj_constant(0), rj_constant(bins)));
        assert_items(out, want, bins);
    }
}

TEST(segmented_sort_kernels_run_small_jobs)
{
    const int32_t offsets[] = {0, 5, 5, 40, 1700, 1800, 30000, N};
    int32_t *in = host_array(int32_t, N);
    int32_t *want = host_array(int32_t, N);
    for (size_t s = 0; s + 1 < COUNT(offsets); s++)
        for (int32_t i = offsets[s]; i < offsets[s + 1]; i++)
            in[offsets[s] + offsets[s + 1] - 1 - i] = want[i] = (i - offsets[s]) * (1 << 16);
    int32_t *items = placed(in, N);
    assert_ok(
        rj_segmented_sort(rj, rj_offsets(input(offsets, COUNT(offsets))), rj_array(items, N), rj_fn(by_high_half)));
    assert_items(items, want, N);
}

/* The first sort finishes its buckets in shared memory, and one of them holds a run of close keys. The second ends
 * with a copy from the spare buffer. */
TEST(radix_sort_kernels_run_small_jobs)
{
    enum { LONG = 200003, EQUALS = 100 };
    uint32_t *in = host_array(uint32_t, LONG);
    uint32_t *want = host_array(uint32_t, LONG);
    for (uint32_t i = 0; i < LONG; i++)
        in[LONG - 1 - i] = want[i] = (i < EQUALS ? i / 2 : i * (UINT32_MAX / LONG));
    for (unsigned shift = 0; shift <= 24; shift += 24) {
        for (size_t i = 0; i < LONG; i++) {
            in[i] >>= shift;
            want[i] >>= shift;
        }
        uint32_t *items = placed(in, LONG);
        assert_ok(rj_sort(rj, rj_array(items, LONG), rj_less));
        assert_items(items, want, LONG);
    }
}
