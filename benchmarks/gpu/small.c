/* Calls so short that their overhead is all: from the call to a result that the host can use. */
#include "benchmarks/jobs.h"

Run thrust_small_reduce, thrust_small_find, pooled_small_reduce, pooled_find_i32, cub_reduce_to_host, cub_find_i32,
    empty_launch;

static void make_numbers(Work *work)
{
    work->in = input_steps(work, AS_I32);
}

static rj_status reduce_to_host(Work *work)
{
    int32_t sum = 0;
    const rj_status status = rj_reduce(work->rj, ITEMS(int32_t, in), rj_constant(0), rj_plus, rj_scalar(&sum));
    work->answer = (uint64_t)sum;
    return status;
}

// clang-format off
static const Row rows[] = {
    {"reduce, 1,000 int32, to the host", 1000, 0, make_numbers, reduce_to_host,
     {PEER("Thrust", thrust_small_reduce, 1.6), PEER("Thrust, pooled", pooled_small_reduce, 0),
      PEER("CUB", cub_reduce_to_host, 0.95), YARDSTICK("empty launch", empty_launch, 0)}, 0},
    {"find_if, 1,000 int32, to the host", 1000, 999, make_find, find_i32,
     {PEER("Thrust", thrust_small_find, 1.6), PEER("Thrust, pooled", pooled_find_i32, 0),
      PEER("CUB", cub_find_i32, 0.95), YARDSTICK("empty launch", empty_launch, 0)}, 0},
};
// clang-format on
FAMILY(rows);
