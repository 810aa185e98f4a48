/* The examples of composed iterators. Each checks its own answer. */
#include "tests/harness/programs.h"

static const char *output_of(const char *name)
{
    const Outcome outcome = run_example(name, NULL, "", 0);
    if (outcome.status)
        fail_msg("%s%s", outcome.out, outcome.err);
    return outcome.out;
}

SLOW_TEST(the_fused_iterators_example_gives_a_dot_product_a_saxpy_and_a_bounding_box)
{
    assert_words(output_of("fused_iterators"), "from (-50, -100) to (50, 101.5)", "A serial loop agrees.");
}

SLOW_TEST(the_group_by_example_groups_sales_by_shop)
{
    assert_words(output_of("group_by"), "\n  17 ", "\n4017 ", "A serial loop agrees.");
}

SLOW_TEST(the_sparse_matrix_example_sums_each_row)
{
    assert_words(output_of("sparse_matrix"), "24998 entries; y begins 0 -0.5 3.5 9\n", "A serial loop agrees.");
}

SLOW_TEST(the_monte_carlo_example_estimates_pi_alike_on_every_backend)
{
    assert_words(output_of("monte_carlo"), "3140346 of 4000000 points", "within four standard errors");
}

SLOW_TEST(the_drop_in_qsort_example_ranks_players_as_qsort_does)
{
    assert_words(output_of("drop_in_qsort"), "of team 1\n", "rj_qsort: sort of 20000 elements",
                 "A serial loop agrees.");
}
