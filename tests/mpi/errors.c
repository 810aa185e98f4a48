/* Errors on one rank, contexts and communicators. */
#include <dlfcn.h>
#include <stdlib.h>

#include "tests/harness/operators.h"
#include "tests/mpi/ranks.h"

/* ---- An error on one rank ---- */

static void assert_all_calls_refused(rj_iter in, rj_status status, const char *culprit, const char *cause)
{
    const rj_iter keys = input_of(int32_t, 1, 1, 2);
    uint32_t *memory = blank(uint32_t, 3);
    const rj_iter out = rj_array(memory, 3);
    const rj_iter zero = rj_constant(0U);
    const rj_functor op = rj_fn(compose32);
    assert_refused(rj_mpi_reduce(rj, WORLD, in, zero, op, out), status, "rj_mpi_reduce: ", culprit, cause);
    assert_refused(rj_mpi_find_if(rj, WORLD, in, rj_nonzero, NULL), status, "rj_mpi_find_if: ", culprit, cause);
    assert_refused(rj_mpi_inclusive_scan(rj, WORLD, in, out, op), status, culprit, cause);
    assert_refused(rj_mpi_exclusive_scan(rj, WORLD, in, out, zero, op), status, culprit, cause);
    assert_refused(rj_mpi_inclusive_scan_by_key(rj, WORLD, keys, in, out, rj_equal_to, op), status, culprit, cause);
    assert_refused(rj_mpi_reduce_by_key(rj, WORLD, keys, in, rj_discard(), out, rj_equal_to, op, NULL), status,
                   culprit, cause);
    assert_refused(rj_mpi_sort(rj, WORLD, in, rj_less), status, "rj_mpi_sort: ", culprit, cause);
    assert_refused(rj_mpi_sort_by_key(rj, WORLD, keys, in, rj_less), status, culprit, cause);
    assert_blank(memory, 3);
}

TEST(mpi_bad_argument_on_one_rank_fails_all_before_any_writes)
{
    for (size_t culprit = 0; culprit < ranks; culprit += 3) {
        uint32_t *in = rank == culprit ? NULL : placed(((uint32_t[]){3, 2, 1}), 3);
        assert_all_calls_refused(rj_array(in, 3), RJ_ERROR_ARGUMENT, blame(culprit), "null pointer");
        if (in)
            assert_values(in, 3, 2, 1);
    }
}

TEST(mpi_calls_refuse_a_context_that_is_recording_or_in_a_dry_run)
{
    const bool is_culprit = rank == ranks - 1;
    const rj_iter in = input_of(uint32_t, 3, 2, 1);
    assert_ok(is_culprit ? rj_begin_dry_run(rj, 0) : RJ_OK);
    assert_all_calls_refused(in, RJ_ERROR_ARGUMENT, blame(ranks - 1), "dry run");
    assert_ok(is_culprit ? rj_end_dry_run(rj, NULL, NULL) : RJ_OK);
    assert_ok(is_culprit ? rj_begin_plan(rj) : RJ_OK);
    assert_all_calls_refused(in, RJ_ERROR_ARGUMENT, blame(ranks - 1), "recording a plan");
}

TEST(mpi_null_context_on_one_rank_fails_all)
{
    rj_context *own = rank == ranks - 1 ? NULL : rj;
    assert_int_equal(rj_mpi_sort(own, WORLD, input_of(int32_t, 1), rj_less), RJ_ERROR_ARGUMENT);
    assert_words(rj_error_message(own), blame(ranks - 1), "the context is null");
}

/* The last rank reads its part only in the scan's second half. */
TEST_ON(ON_CPU | ON_CARD, mpi_error_in_the_data_names_the_lowest_rank_that_met_it)
{
    assert_ok(rj_set_async(rj, true));
    for (size_t culprit = 0; culprit < ranks; culprit++) {
        const rj_iter in = rj_permuted(input_of(int32_t, 1, 2), input_of(int32_t, 0, rank >= culprit ? 2 : 1));
        const rj_iter out = rj_array(blank(int32_t, 2), 2);
        assert_refused(rj_mpi_inclusive_scan(rj, WORLD, in, out, rj_plus), RJ_ERROR_RANGE, blame(culprit));
        assert_refused(rj_mpi_sort(rj, WORLD, in, rj_less), RJ_ERROR_RANGE, blame(culprit));
    }
}

TEST(mpi_ranks_that_differ_in_their_types_or_their_call_fail)
{
    if (ranks == 1)
        skip();
    const bool is_culprit = rank == ranks - 1;
    const rj_iter it = input_of(uint32_t, 3, 2, 1);
    assert_refused(rj_mpi_sort(rj, WORLD, is_culprit ? input_of(float, 1) : it, rj_less), RJ_ERROR_TYPE,
                   blame(ranks - 1), "rank 0");
    assert_refused(is_culprit ? rj_mpi_sort(rj, WORLD, it, rj_less)
                              : rj_mpi_inclusive_scan(rj, WORLD, it, it, rj_plus),
                   RJ_ERROR_TYPE, blame(ranks - 1), "the same call");
}

/* ---- A sort that fails midway ---- */

/* Makes the call's chance number `chance` to fail do so, or with SIZE_MAX none. */
typedef void Sabotage(size_t chance);

/* Each value is made from its key, so a pair that has been torn apart shows. */
static bool sort_loses_nothing(size_t length, Sabotage *sabotage, size_t chance)
{
    const size_t n = length * ranks;
    const size_t culprit = ranks / 2;
    int32_t *want = random_integers(n, INT32_MAX);
    uint64_t *values = host_array(uint64_t, length);
    for (size_t i = 0; i < length; i++)
        values[i] = 3 * (uint64_t)want[rank * length + i];
    int32_t *own_keys = placed(want + rank * length, length);
    uint64_t *own_values = placed(values, length);

    sabotage(rank == culprit ? chance : SIZE_MAX);
    const rj_status status =
        rj_mpi_sort_by_key(rj, WORLD, rj_array(own_keys, length), rj_array(own_values, length), rj_less);
    sabotage(SIZE_MAX);
    if (status)
        assert_refused(status, RJ_ERROR_MEMORY, blame(culprit));

    const int32_t *keys = fetched(own_keys, length);
    values = fetched(own_values, length);
    for (size_t i = 0; i < length; i++)
        assert_true(values[i] == 3 * (uint64_t)keys[i]);
    int32_t *got = host_array(int32_t, n);
    MPI_Allgather(keys, (int)length, MPI_INT32_T, got, (int)length, MPI_INT32_T, WORLD);
    assert_ok(status ? rj_sort(alone, rj_array(got, n), rj_less) : RJ_OK);
    assert_ok(rj_sort(alone, rj_array(want, n), rj_less));
    assert_items(got, want, n);
    return status == RJ_OK;
}

static size_t grants;

static void *grant(void *state, size_t bytes, size_t alignment, void *stream)
{
    (void)state;
    (void)stream;
    return grants-- ? aligned_alloc(alignment, bytes) : NULL;
}

static void take_back(void *state, void *memory, size_t bytes, void *stream)
{
    (void)state;
    (void)bytes;
    (void)stream;
    free(memory);
}

static void refuse_allocation(size_t chance)
{
    grants = chance;
    if (chance != SIZE_MAX)
        assert_ok(rj_set_allocator(rj, RJ_CPU, &(rj_allocator){sizeof(rj_allocator), grant, take_back, NULL}));
}

TEST_ON(ON_CPU, mpi_sort_that_runs_out_of_memory_on_one_rank_loses_no_element)
{
    size_t chance = 0;
    while (!sort_loses_nothing(2500 * ranks, refuse_allocation, chance))
        chance++;
    assert_true(chance > 0);
}

static bool driver_has_failed;

static void fail_driver_call(size_t chance)
{
    enum { OUT_OF_MEMORY = 2 };
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void (*fail_after)(unsigned passes, int error) = NULL;
    const char *(*stop_failing)(void) = NULL;
    *(void **)&fail_after = dlsym(driver, "standin_fail_after");
    *(void **)&stop_failing = dlsym(driver, "standin_stop_failing");
    if (chance != SIZE_MAX)
        fail_after((unsigned)chance, OUT_OF_MEMORY);
    else
        driver_has_failed = stop_failing();
    dlclose(driver);
}

/* Each allocation, copy, launch and wait in turn. With three ranks there are two levels of merges. */
TEST_ON(ON_STANDIN, mpi_sort_whose_driver_fails_on_one_rank_loses_no_element)
{
    if (ranks != 3)
        skip();
    bool has_failed = true;
    for (size_t chance = 0; has_failed; chance++) {
        sort_loses_nothing(2100 * ranks, fail_driver_call, chance);
        MPI_Allreduce(&driver_has_failed, &has_failed, 1, MPI_C_BOOL, MPI_LOR, WORLD);
    }
}

/* ---- Communicators ---- */

/* The `count` ranks of `comm` have one key each, which descend. */
static void check_sort_of_ranks(MPI_Comm comm, size_t own, size_t count)
{
    int32_t *key = placed(&(int32_t){(int32_t)(count - 1 - own)}, 1);
    assert_ok(rj_mpi_sort_by_key(rj, comm, rj_array(key, 1), input_of(uint64_t, 0), rj_less));
    assert_values(key, (int32_t)own);
}

/* A receive of anything is pending, and so is a collective that the last rank joins only afterwards. */
TEST(mpi_calls_leave_the_program_s_messages_alone)
{
    check_sort_of_ranks(WORLD, rank, ranks);
    int received = 0;
    int sum = 0;
    const int one = 1;
    MPI_Request requests[2];
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    for (int turn = 0; turn < 2; turn++) {
        if (turn == (rank == ranks - 1))
            MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, &requests[1]);
        if (turn == 0)
            check_sort_of_ranks(WORLD, rank, ranks);
    }
    MPI_Send(&(int){42}, 1, MPI_INT, (int)((rank + 1) % ranks), 0, WORLD);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    assert_int_equal(received, 42);
    assert_int_equal(sum, ranks);
}

/* Odd and even ranks apart, each half in reverse. */
TEST(mpi_calls_follow_the_order_of_any_communicator)
{
    for (int round = 0; round < 3; round++) {
        MPI_Comm half = MPI_COMM_NULL;
        MPI_Comm_split(WORLD, (int)(rank % 2), -(int)rank, &half);
        check_sort_of_ranks(half, (ranks - 1 - rank) / 2, (ranks + 1 - rank % 2) / 2);
        MPI_Comm_free(&half);
    }
    assert_refused(rj_mpi_sort(rj, MPI_COMM_NULL, input_of(int32_t, 1), rj_less), RJ_ERROR_ARGUMENT,
                   "MPI_COMM_NULL");
}

TEST(mpi_context_is_made_on_all_ranks_or_on_none)
{
    const rj_backend backend = rj_context_backend(rj);
    rj_context *made = NULL;
    assert_int_equal(rj_mpi_context_create(WORLD, backend, &made), RJ_OK);
    assert_int_equal(rj_context_backend(made), backend);
    rj_context_destroy(made);

    const bool is_culprit = rank == ranks - 1;
    assert_int_equal(rj_mpi_context_create(WORLD, is_culprit ? (rj_backend)9 : backend, &made), RJ_ERROR_ARGUMENT);
    assert_null(made);
    assert_words(rj_error_message(NULL), "rj_mpi_context_create: ", blame(ranks - 1), "backend");
    assert_int_equal(rj_mpi_context_create(WORLD, backend, is_culprit ? NULL : &made), RJ_ERROR_ARGUMENT);
}
