/* The example programs of scans and segments. Each compares its own answer with a serial loop's. */
#include "tests/harness/programs.h"

static const char *output_of(const char *name, const char *argument)
{
    const Outcome outcome = run_example(name, argument, "", 0);
    if (outcome.status)
        fail_msg("%s%s", outcome.out, outcome.err);
    assert_words(outcome.out, "A serial loop agrees.");
    return outcome.out;
}

SLOW_TEST(the_l1_ball_example_projects_its_vectors)
{
    assert_words(output_of("l1_ball", NULL), "1000 vectors with 99500 elements");
}

SLOW_TEST(the_first_set_bit_example_finds_the_bit_both_ways)
{
    assert_words(output_of("first_set_bit", NULL),
                 "find_if: byte 2, value 0x11, bit 19\nreduce: byte 2, value 0x11, bit 19\n"
                 "find_if: no bit is set\nreduce: no bit is set\n");
}

SLOW_TEST(the_scan_table_example_has_the_last_values_for_each_backend)
{
    const char *table = output_of("scan_table", "1e6");
    assert_words(table, "CPU     1000000", " 1500000 ", " 1499997\n",
                 running_on(ON_GPU) ? "GPU     1000000" : "CPU");
}

SLOW_TEST(the_sort_with_gaps_example_copies_the_gaps)
{
    assert_words(output_of("sort_with_gaps", NULL), "out: 99 3 4 5 98 97 1 2 7 8 96 95\n");
}

SLOW_TEST(the_sort_segments_example_sorts_by_a_comparator_both_ways)
{
    assert_words(output_of("sort_segments", NULL),
                 "a segmented sort: 40 30 10 30 20 10\none sort of a zip: 40 30 10 30 20 10\n");
}

SLOW_TEST(the_sample_tokens_example_draws_the_tokens_that_a_serial_loop_does)
{
    assert_words(output_of("sample_tokens", running_on(ON_STANDIN) ? "300" : NULL), "tokens: ");
}
