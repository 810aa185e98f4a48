/* What pipelines ask of the driver, as the stand-in counts it. */
#include "tests/pipelines/graphs.h"
#include "tests/pipelines/plans.h"
#include "tests/standin/standin.h"

#include <unistd.h>

enum { N = SEVERAL_TILES };

static StandinCounts counts_since(StandinCounts before)
{
    const StandinCounts now = standin_counts();
    return (StandinCounts){now.waits - before.waits, now.graph_launches - before.graph_launches,
                           now.kernels - before.kernels, now.blocks - before.blocks};
}

TEST_ON(ON_STANDIN, a_warm_loop_is_one_launch_and_one_wait_however_many_rounds_it_has)
{
    int32_t *x = placed(&(int32_t){1}, 1);
    rj_plan *plan = plan_of(add(x, 1) || add(x, 2));
    assert_ok(rj_plan_run_while(plan, rj_scalar(x), 50, NULL));
    const StandinCounts before = standin_counts();
    assert_ok(rj_plan_run_while(plan, rj_scalar(x), 50, NULL));
    const StandinCounts used = counts_since(before);
    assert_int_equal(used.graph_launches, 1);
    assert_int_equal(used.waits, 1);
    assert_int_equal(used.kernels, 1 + 50 * 3);
    rj_plan_destroy(plan);
}

TEST_ON(ON_STANDIN, an_async_plan_neither_waits_nor_allocates)
{
    const rj_iter it = input(random_integers(N, N), N);
    rj_plan *plan = plan_of(rj_sort(rj, it, rj_less) || rj_inclusive_scan(rj, it, it, rj_plus));
    assert_ok(rj_set_async(rj, true));
    const StandinCounts before = standin_counts();
    const size_t bytes = standin_usage().bytes;
    assert_ok(rj_plan_run(plan) || rj_plan_run(plan));
    assert_int_equal(counts_since(before).waits, 0);
    assert_int_equal(standin_usage().bytes, bytes);
    rj_plan_destroy(plan);
}

static size_t kernels_to_copy_in_a_plan(size_t count)
{
    const int32_t *items = random_integers(count, N);
    const rj_iter in = input(items, count);
    int32_t *out = blank(int32_t, count);
    rj_plan *plan = plan_of(rj_copy(rj, in, rj_array(out, count)));
    const StandinCounts before = standin_counts();
    assert_ok(rj_plan_run(plan));
    const size_t kernels = counts_since(before).kernels;
    assert_items(out, items, count);
    rj_plan_destroy(plan);
    return kernels;
}

TEST_ON(ON_STANDIN, a_plan_makes_a_short_copy_with_a_kernel_and_leaves_a_long_one_to_the_driver)
{
    assert_int_equal(kernels_to_copy_in_a_plan(3), 1);
    assert_int_equal(kernels_to_copy_in_a_plan(1000), 0);
}

static size_t blocks_to_scan(size_t count, size_t capacity)
{
    const rj_iter it = rj_truncated(rj_array(blank(int32_t, capacity), capacity), input_of(size_t, count));
    const StandinCounts before = standin_counts();
    assert_ok(rj_inclusive_scan(rj, it, it, rj_plus));
    return counts_since(before).blocks;
}

TEST_ON(ON_STANDIN, the_grid_for_a_truncated_length_does_not_grow_with_the_capacity)
{
    assert_int_equal(blocks_to_scan(2000, 1 << 24), blocks_to_scan(2000, 1 << 22));
}

static void assert_holds_no_more_than(StandinUsage usual)
{
    const StandinUsage now = standin_usage();
    assert_int_equal(now.allocations, usual.allocations);
    assert_int_equal(now.graphs + now.executables + now.user_objects, 0);
    assert_int_equal(now.streams, usual.streams);
}

TEST_ON(ON_STANDIN, a_plans_graphs_and_memory_go_with_it_or_with_its_context)
{
    const rj_iter it = input(random_integers(N, N), N);
    const StandinUsage usual = standin_usage();
    rj_plan *plans[2];
    for (size_t k = 0; k < 2; k++) {
        plans[k] = plan_of(rj_sort(rj, it, rj_less));
        assert_ok(rj_plan_run_while(plans[k], rj_constant(1), 1, NULL));
    }
    const size_t both = standin_usage().bytes;
    rj_plan_destroy(plans[0]);
    assert_true(standin_usage().bytes < both - N * sizeof(int32_t));
    use_context(RJ_CUDA);
    assert_holds_no_more_than(usual);
    rj_plan_destroy(plans[1]);
}

static void *captured_sort(void *stream, rj_iter it)
{
    begin_capture(stream);
    assert_ok(rj_sort(rj, rj_sliced(it, 0, N / 2), rj_less) || rj_sort(rj, it, rj_less));
    return end_capture(stream);
}

/* The driver runs a user object's destructor in its own time. */
static void destroy_and_await(void *graph)
{
    destroy(graph);
    for (int tries = 0; standin_usage().user_objects && tries < 10000; tries++)
        usleep(1000);
}

TEST_ON(ON_STANDIN, a_destroyed_graphs_scratch_serves_the_next_capture_and_rj_wait_frees_it)
{
    const rj_iter it = input(random_integers(N, N), N);
    void *stream = use_stream();
    assert_ok(rj_reserve_scratch(rj, 1, 0));
    const StandinUsage usual = standin_usage();
    destroy_and_await(captured_sort(stream, it));
    const size_t bytes = standin_usage().bytes;
    assert_true(bytes > usual.bytes);
    for (int round = 0; round < 3; round++) {
        void *graph = captured_sort(stream, it);
        launch_and_wait(graph, stream);
        destroy_and_await(graph);
        assert_int_equal(standin_usage().bytes, bytes);
    }
    assert_ok(rj_wait(rj));
    assert_holds_no_more_than(usual);
    drop_stream(stream);
}

TEST_ON(ON_STANDIN, the_scratch_of_a_graph_that_outlived_its_context_is_freed_by_another)
{
    const rj_iter it = input(random_integers(N, N), N);
    void *stream = use_stream();
    const StandinUsage usual = standin_usage();
    void *graph = captured_sort(stream, it);
    use_context(RJ_CUDA);
    destroy_and_await(graph);
    assert_ok(rj_reserve_scratch(rj, 1, 0));
    use_context(RJ_CUDA);
    assert_holds_no_more_than(usual);
    drop_stream(stream);
}

TEST_ON(ON_STANDIN, a_call_that_finds_no_room_for_its_scratch_leaves_the_capture_valid)
{
    int32_t *x = placed(&(int32_t){1}, 1);
    const rj_iter it = input(random_integers(N, N), N);
    void *stream = use_stream();
    begin_capture(stream);
    assert_ok(add(x, 1));
    standin_leave_room(1000);
    assert_refused(rj_sort(rj, it, rj_less), RJ_ERROR_MEMORY, "no room");
    standin_leave_room(SIZE_MAX);
    void *graph = end_capture(stream);
    launch_and_wait(graph, stream);
    assert_values(x, 2);
    destroy_and_await(graph);
    drop_stream(stream);
}
