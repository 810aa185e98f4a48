/* Comparators whose pointers are typed, and parameters that take strings. test_text_or_code.c has them on the GPU.
 */
#include "tests/harness/harness.h"

#include <string.h>

typedef struct {
    int32_t id;
    float price;
} order;

static int by_price(const order *a, const order *b)
{
    return (a->price > b->price) - (a->price < b->price);
}

static int by_scaled_id(const order *a, const order *b, const int32_t *factor)
{
    return *factor * (a->id - b->id);
}

static int falling(const double *a, const double *b)
{
    return (*a < *b) - (*a > *b);
}

static int by_name(char *const *a, char *const *b)
{
    return strcmp(*a, *b);
}

RJ_FUNCTION(int, by_size, (const int32_t *a, const int32_t *b), { return *a - *b; });
RJ_FUNCTION(bool, is_shorter, (const char *a, const char *b), { return strlen(a) < strlen(b); });
RJ_FUNCTION(bool, has_prefix, (const char *text, const char *prefix),
            { return strncmp(text, prefix, strlen(prefix)) == 0; });

TEST_ON(ON_CPU, a_comparator_of_pointers_to_structs_is_three_way)
{
    order orders[] = {{1, 9.5F}, {2, 3}, {3, 7}, {4, 3}};
    size_t distinct = 0;
    assert_ok(rj_sort(rj, ALL(orders), rj_fn(by_price)));
    assert_values(orders, {2, 3}, {4, 3}, {3, 7}, {1, 9.5F});
    assert_ok(rj_unique_count(rj, ALL(orders), rj_three_way(rj_fn(by_price)), &distinct));
    assert_int_equal(distinct, 3);
    assert_ok(rj_sort(rj, ALL(orders), rj_bind(rj_fn(by_scaled_id), rj_scalar(&(const int32_t){-1}))));
    assert_values(orders, {4, 3}, {3, 7}, {2, 3}, {1, 9.5F});
}

TEST_ON(ON_CPU, a_function_of_unseen_parameters_is_taken_for_nothing_but_a_comparator)
{
    order orders[2] = {{0}};
    assert_refused(rj_transform(rj, rj_zip(ALL(orders), ALL(orders)), rj_discard(), rj_fn(by_price)), RJ_ERROR_TYPE,
                   "by_price", "RJ_PROTOTYPE");
}

TEST_ON(ON_CPU, a_comparator_of_pointers_to_numbers_converts_its_arguments)
{
    int32_t values[] = {2, -7, 5};
    assert_ok(rj_sort(rj, ALL(values), rj_fn(falling)));
    assert_values(values, 5, 2, -7);
    assert_ok(rj_sort(rj, ALL(values), rj_fn(by_size)));
    assert_values(values, -7, 2, 5);
}

TEST_ON(ON_CPU, a_char_pointer_receives_an_element_that_is_a_pointer)
{
    enum { N = 3001 };
    char **words = host_array(char *, N);
    for (size_t i = 0; i < N; i++) {
        words[i] = host_array(char, 8);
        for (size_t k = random_below(8); k--;)
            words[i][k] = (char)('a' + random_below(3));
    }
    char **want = fetched(words, N);
    assert_ok(rj_sort(rj, rj_array(want, N), rj_fn(by_name)));
    assert_ok(rj_sort(rj, rj_array(words, N), rj_fn(strcmp)));
    assert_items(words, want, N);

    assert_ok(rj_sort(rj, rj_array(words, N), rj_fn(is_shorter)));
    for (size_t i = 1; i < N; i++)
        assert_true(strlen(words[i - 1]) <= strlen(words[i]));
}

static int by_mutable_string(char *a, char *b) // NOLINT(readability-non-const-parameter)
{
    return strcmp(a, b);
}

static int by_suffix(const char *a, const char *b, void *skipped)
{
    return strcmp(a + *(size_t *)skipped, b + *(size_t *)skipped);
}

TEST_ON(ON_CPU, a_comparator_receives_strings_without_const_and_beside_a_state)
{
    char text[][8] = {"pear", "fig", "apple"};
    char *words[] = {text[0], text[1], text[2]};
    size_t skipped = 1;
    assert_ok(rj_sort(rj, ALL(words), rj_fn(by_mutable_string)));
    assert_values(words, text[2], text[1], text[0]);
    assert_ok(rj_sort(rj, ALL(words), rj_bind(rj_fn(by_suffix), rj_scalar(&skipped))));
    assert_values(words, text[0], text[1], text[2]);

    /* Any other algorithm would lose what it wrote. */
    assert_refused(rj_for_each(rj, rj_zip(ALL(words), ALL(words)), rj_fn(by_mutable_string)), RJ_ERROR_TYPE,
                   "RJ_PROTOTYPE");
}

TEST_ON(ON_CPU, a_char_pointer_receives_a_bound_pointer)
{
    const char *words[] = {"ramjet", "rampart", "jet"};
    const char *prefix = "ram";
    size_t count = 0;
    assert_ok(rj_count_if(rj, ALL(words), rj_bind(rj_fn(has_prefix), rj_constant(prefix)), &count));
    assert_int_equal(count, 2);
}

TEST_ON(ON_CPU, a_char_pointer_receives_the_address_of_an_array_of_characters)
{
    char words[][8] = {"pear", "fig", "apple"};
    assert_ok(rj_sort(rj, ALL(words), rj_fn(strcmp)));
    assert_string_equal(words[0], "apple");
    assert_string_equal(words[2], "pear");
}
