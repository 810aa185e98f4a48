/* Arrays in host, device and managed memory, among them those that a program has from CUDA itself. */
#include "tests/harness/driver.h"
#include "tests/harness/operators.h"

enum { N = SEVERAL_TILES, ATTACH_GLOBAL = 1 };

static void check_scan(uint32_t *in, uint32_t *out)
{
    uint32_t *want = random_array(uint32_t, N);
    assert_ok(rj_copy(rj, rj_array(want, N), rj_array(in, N)));
    for (size_t i = 1; i < N; i++)
        want[i] = compose32(want[i - 1], want[i]);
    assert_ok(rj_inclusive_scan(rj, rj_array(in, N), rj_array(out, N), rj_fn(compose32)));
    assert_true(rj_last_route(rj) >= RJ_ROUTE_PRECOMPILED);
    assert_items(out, want, N);
}

TEST_ON(ON_GPU, every_kind_of_memory_may_be_read_into_every_other)
{
    void *memory[] = {host_array(uint32_t, N), blank(uint32_t, N), NULL, NULL, NULL};
    enter_primary_context();
    CU(cuMemAlloc_v2, (void **, size_t), &memory[2], N * sizeof(uint32_t));
    CU(cuMemAllocManaged, (void **, size_t, unsigned), &memory[3], N * sizeof(uint32_t), ATTACH_GLOBAL);
    CU(cuMemHostAlloc, (void **, size_t, unsigned), &memory[4], N * sizeof(uint32_t), 0);
    for (size_t from = 0; from < COUNT(memory); from++)
        for (size_t to = 0; to < COUNT(memory); to++)
            check_scan(memory[from], memory[to]);
    CU(cuMemFree_v2, (void *), memory[2]);
    CU(cuMemFree_v2, (void *), memory[3]);
    CU(cuMemFreeHost, (void *), memory[4]);
    leave_context();
}

TEST_ON(ON_GPU, managed_memory_sends_an_auto_context_to_the_gpu_and_also_serves_a_cpu_context)
{
    uint32_t *managed = NULL;
    enter_primary_context();
    CU(cuMemAllocManaged, (uint32_t **, size_t, unsigned), &managed, N * sizeof *managed, ATTACH_GLOBAL);
    use_context(RJ_AUTO);
    check_scan(managed, managed);
    use_context(RJ_CPU);
    assert_ok(rj_fill(rj, rj_array(managed, N), rj_constant(3)));
    assert_int_equal(managed[N - 1], 3);
    CU(cuMemFree_v2, (void *), managed);
    leave_context();
}

TEST_ON(ON_GPU, a_cpu_context_refuses_device_memory)
{
    int32_t host = 1;
    int32_t *device = blank(int32_t, 1);
    size_t *index = blank(size_t, 1);
    use_context(RJ_CPU);
    assert_refused(rj_copy(rj, rj_scalar(device), rj_scalar(&host)), RJ_ERROR_ARGUMENT, "copy: in: ", "device");
    assert_refused(rj_copy(rj, rj_scalar(&host), rj_scalar(device)), RJ_ERROR_ARGUMENT, "copy: out: ", "device");
    assert_refused(rj_find_if(rj, rj_scalar(&host), rj_nonzero, index), RJ_ERROR_ARGUMENT, "index: ", "device");
    assert_int_equal(host, 1);
    assert_blank(device, 1);
}

TEST_ON(ON_GPU, a_call_leaves_the_threads_cuda_context_as_it_found_it)
{
    assert_null(current_context());
    check_scan(blank(uint32_t, N), blank(uint32_t, N));
    assert_null(current_context());
    enter_primary_context();
    const void *own = current_context();
    check_scan(blank(uint32_t, N), blank(uint32_t, N));
    assert_ptr_equal(current_context(), own);
    leave_context();
    assert_null(current_context());
}

TEST_ON(ON_GPU, calls_may_run_on_a_users_stream)
{
    void *stream = NULL;
    enter_primary_context();
    CU(cuStreamCreate, (void **, unsigned), &stream, 1);
    assert_ok(rj_set_stream(rj, stream));
    check_scan(blank(uint32_t, N), host_array(uint32_t, N));
    assert_ok(rj_set_stream(rj, NULL));
    CU(cuStreamDestroy_v2, (void *), stream);
    check_scan(blank(uint32_t, N), host_array(uint32_t, N));
    leave_context();
}

TEST_ON(ON_GPU, a_host_output_keeps_what_the_call_did_not_write)
{
    int32_t keys[] = {4, 4, 9};
    int32_t firsts[] = {-1, -1, -1};
    int32_t sums[] = {-1, -1, -1};
    assert_ok(rj_reduce_by_key(rj, ALL(keys), ALL(keys), ALL(firsts), ALL(sums), rj_equal_to, rj_plus, NULL));
    assert_values(firsts, 4, 9, -1);
    assert_values(sums, 8, 9, -1);
}

TEST_ON(ON_GPU, a_host_output_keeps_what_lies_between_strided_and_scattered_writes)
{
    int32_t strided[] = {-1, -2, -3, -4};
    int32_t scattered[] = {-1, -2, -3, -4};
    const rj_iter out =
        rj_zip(rj_reversed(rj_strided(ALL(strided), 2)), rj_permuted(ALL(scattered), input_of(int32_t, 3, 1)));
    assert_ok(rj_copy(rj, rj_zip(rj_counting(7), rj_counting(7)), out));
    assert_values(strided, 8, -2, 7, -4);
    assert_values(scattered, -1, 8, -3, 7);
}

/* Long enough for the copies to go through the pinned buffers, in several pieces of which the last is short. */
TEST_ON(ON_GPU, long_host_arrays_are_transferred_to_and_from_the_gpu_intact)
{
    const size_t n = (40 << 20) / sizeof(uint32_t) + 3;
    const uint32_t *values = random_array(uint32_t, n);
    uint32_t *on_device = blank(uint32_t, n);
    uint32_t *back = host_array(uint32_t, n + 1);
    assert_ok(rj_copy(rj, rj_array(values, n), rj_array(on_device, n)));
    assert_ok(rj_copy(rj, rj_array(on_device, n), rj_array(back, n)));
    assert_memory_equal(back, values, n * sizeof *values);
    assert_ok(rj_inclusive_scan(rj, rj_array(values, n), rj_array(back, n), rj_plus));
    for (uint32_t i = 0, sum = 0; i < n; i++)
        if (back[i] != (sum += values[i]))
            fail_msg("sum %u is wrong", i);
    assert_int_equal(back[n], 0);
}

/* The second array of each call outgrows the pinned buffers while the first may still be on its way through them.
 */
TEST_ON(ON_GPU, host_arrays_are_transferred_intact_while_the_pinned_buffers_grow)
{
    assert_ok(rj_release_scratch(rj));
    for (size_t n = 140001; n < 600000; n *= 4) {
        const uint8_t *bytes = random_array(uint8_t, n);
        const uint32_t *words = random_array(uint32_t, n);
        uint64_t *sums = host_array(uint64_t, n);
        assert_ok(rj_transform(rj, rj_zip(rj_array(bytes, n), rj_array(words, n)), rj_array(sums, n), rj_bit_xor));
        for (size_t i = 0; i < n; i++)
            if (sums[i] != (bytes[i] ^ words[i]))
                fail_msg("element %zu of %zu is wrong", i, n);
    }
}
