#include "benchmarks/row.h"

Run cub_copy_if, thrust_copy_if, cub_partition, thrust_partition_copy, cub_unique, thrust_unique_copy;
Run cub_run_length_encode, thrust_run_length_encode;

RJ_FUNCTION(bool, is_odd, (int32_t x), { return x & 1; });

/* Half of the random numbers are kept, and a run has `parameter` numbers on average. */
static void make_halves(Work *work)
{
    work->in = input_array(work, work->n * sizeof(int32_t));
    platform_random(work->in, work->n, AS_I32, 0, 0);
    work->out = output_array(work, work->n * sizeof(int32_t));
    work->traffic = work->n * sizeof(int32_t) * 3 / 2;
}

static void make_two_halves(Work *work)
{
    make_halves(work);
    work->keys_out = output_array(work, work->n * sizeof(int32_t));
    work->traffic = work->n * sizeof(int32_t) * 2;
}

static void make_runs(Work *work)
{
    work->in = input_array(work, work->n * sizeof(int32_t));
    work->pieces = platform_runs(work->in, work->n, work->parameter);
    work->out = output_array(work, work->pieces * sizeof(int32_t));
}

static void make_runs_and_lengths(Work *work)
{
    make_runs(work);
    work->keys_out = output_array(work, work->pieces * sizeof(int32_t));
}

#define RUNS(member) rj_array((int32_t *)work->member, work->pieces)

static rj_status copy_if(Work *work)
{
    return rj_copy_if(work->rj, ITEMS(int32_t, in), ITEMS(int32_t, out), rj_fn(is_odd), &work->answer);
}

static rj_status partition_copy(Work *work)
{
    return rj_partition_copy(work->rj, ITEMS(int32_t, in), ITEMS(int32_t, out), ITEMS(int32_t, keys_out),
                             rj_fn(is_odd), &work->answer);
}

static rj_status unique_copy(Work *work)
{
    return rj_unique_copy(work->rj, ITEMS(int32_t, in), RUNS(out), rj_equal_to, &work->answer);
}

static rj_status run_length_encode(Work *work)
{
    return rj_run_length_encode(work->rj, ITEMS(int32_t, in), RUNS(out), RUNS(keys_out), &work->answer);
}

/* CUB's partition writes the rejected elements backwards, into the same array, so its result is another. */
// clang-format off
static const Row rows[] = {
    {"copy_if, half of 2^28 int32", 1 << 28, 0, make_halves, copy_if,
     {PEER("CUB", cub_copy_if, 1.0), PEER("Thrust, pooled", thrust_copy_if, 1.0), COPY(0)}, 0.01, HEADLINE},
    {"partition_copy, 2^28 int32 in halves", 1 << 28, 0, make_two_halves, partition_copy,
     {YARDSTICK("CUB", cub_partition, 1.0), PEER("Thrust, pooled", thrust_partition_copy, 1.0), COPY(0)}, 0.01},
    {"unique_copy, 2^28 int32, mean run 16", 1 << 28, 16, make_runs, unique_copy,
     {PEER("CUB", cub_unique, 1.0), PEER("Thrust, pooled", thrust_unique_copy, 1.0), COPY(0)}, 0.01},
    {"run_length_encode, 2^28 int32, mean run 16", 1 << 28, 16, make_runs_and_lengths, run_length_encode,
     {PEER("CUB", cub_run_length_encode, 1.0), PEER("Thrust, pooled", thrust_run_length_encode, 1.0), COPY(0)}, 0.01},
};
// clang-format on
FAMILY(rows);
