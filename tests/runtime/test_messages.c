/* Whatever is wrong with an argument of a composed algorithm, the message names one of the user's own arguments.
 * Each parameter in turn is given each of a list of unsuitable values. */
#include <stdio.h>
#include <string.h>

#include "tests/harness/records.h"

// clang-format off
#define ITERATORS(X) \
    X(in) X(out) X(it) X(a) X(b) X(map) X(mask) X(first) X(step) X(value) X(old_value) X(new_value) X(init) X(result) \
    X(keys) X(values) X(keys_out) X(values_out) X(lengths_out) X(counts) X(out_true) X(out_false) X(offsets_out) \
    X(segments) X(ranks)
#define FUNCTORS(X) \
    X(f, rj_negate) X(predicate, rj_nonzero) X(op, rj_plus) X(add, rj_plus) X(multiply, rj_multiplies) \
    X(same, rj_equal_to) X(before, rj_less)
#define CALLS(X) \
    X(sequence, out, first, step) X(tabulate, out, f) X(transform_where, in, mask, out, f) X(for_each, it, f) \
    X(adjacent_difference, in, out, op) X(replace, it, old_value, new_value) X(replace_if, it, predicate, new_value) \
    X(replace_copy_if, in, out, predicate, new_value) X(gather, map, in, out) X(gather_where, map, mask, in, out) \
    X(scatter, in, map, out) X(scatter_where, in, map, mask, out) X(reverse, it) X(swap_ranges, a, b) \
    X(shuffle, it, 1) X(reduce_nonempty, in, op, result) X(transform_reduce, in, f, init, op, result) \
    X(inner_product, a, b, init, add, multiply, result) X(count, in, value, NULL) X(count_if, in, predicate, NULL) \
    X(unique_count, in, same, NULL) X(run_length_encode, in, values_out, lengths_out, NULL) \
    X(counts_to_offsets, counts, offsets_out) X(min_element, in, before, NULL) X(max_element, in, before, NULL) \
    X(minmax_element, in, before, NULL, NULL) X(top_k, in, out, before) X(nth_value, in, n, before, result) \
    X(segmented_top_k, segments, in, out, 2, before) X(segmented_nth_value, segments, in, ranks, before, out) \
    X(sort_copy, in, out, before) X(find, in, value, NULL) \
    X(find_if_not, in, predicate, NULL) X(mismatch, a, b, same, NULL) X(equal, a, b, same, NULL) \
    X(all_of, in, predicate, NULL) X(any_of, in, predicate, NULL) X(none_of, in, predicate, NULL) \
    X(is_sorted, in, before, NULL) X(is_sorted_until, in, before, NULL) X(is_partitioned, in, predicate, NULL) \
    X(partition_point, in, predicate, NULL) X(copy_if, in, out, predicate, NULL) X(copy_where, in, mask, out, NULL) \
    X(remove, it, value, NULL) X(remove_if, it, predicate, NULL) X(unique, it, same, NULL) \
    X(unique_copy, in, out, same, NULL) X(unique_by_key, keys, values, same, NULL) \
    X(unique_by_key_copy, keys, values, keys_out, values_out, same, NULL) X(partition, it, predicate, NULL) \
    X(partition_copy, in, out_true, out_false, predicate, NULL)

#define DECLARE_ITERATOR(name) static rj_iter name;
#define DECLARE_FUNCTOR(name, suitable) static rj_functor name;
#define DEFINE_CALL(name, ...) static rj_status call_##name(void) { return rj_##name(rj, __VA_ARGS__); }
#define CALL_ROW(name, ...) {call_##name, " " #__VA_ARGS__ ","},
#define NAMED(name, ...) {#name, &(name)},
#define RESET_ITERATOR(name) (name) = numbers(4);
#define RESET_FUNCTOR(name, suitable) (name) = suitable;
// clang-format on

static const size_t n = 1;
ITERATORS(DECLARE_ITERATOR)
FUNCTORS(DECLARE_FUNCTOR)
CALLS(DEFINE_CALL)

typedef struct {
    rj_status (*run)(void);
    const char *parameters;
} Algorithm;

typedef struct {
    const char *name;
    void *variable;
} Parameter;

static const Algorithm algorithms[] = {CALLS(CALL_ROW)};
static const Parameter iterators[] = {ITERATORS(NAMED)};
static const Parameter functors[] = {FUNCTORS(NAMED)};

static rj_iter numbers(size_t length)
{
    return rj_array(random_integers(length, 4), length);
}

static void reset(void)
{
    ITERATORS(RESET_ITERATOR)
    FUNCTORS(RESET_FUNCTOR)
    offsets_out = numbers(5);
    segments = rj_rows(2, 2);
    ranks = rj_constant(1);
}

static bool takes(const Algorithm *algorithm, const char *name)
{
    char word[64];
    snprintf(word, sizeof word, " %s,", name);
    return strstr(algorithm->parameters, word);
}

/* The argument that the message blames, or "" after a success. */
static const char *blamed_by(const Algorithm *algorithm)
{
    static char name[32];
    if (algorithm->run() == RJ_OK)
        return "";
    const char *message = rj_error_message(rj);
    if (sscanf(message, "%*s %31[^:]", name) != 1 || !takes(algorithm, name) || strstr(message, "(null)"))
        fail_msg("%s", message);
    return name;
}

/* The first of the values is one that no constructor made, which is sure to be blamed. */
static void try_values(const Parameter *parameter, const void *unsuitable, size_t count)
{
    for (const Algorithm *algorithm = algorithms; algorithm < algorithms + COUNT(algorithms); algorithm++)
        for (size_t k = 0; k < count && takes(algorithm, parameter->name); k++) {
            reset();
            memcpy(parameter->variable, (const rj_iter *)unsuitable + k, sizeof(rj_iter));
            const char *name = blamed_by(algorithm);
            if (k == 0)
                assert_string_equal(name, parameter->name);
        }
}

_Static_assert(sizeof(rj_functor) == sizeof(rj_iter), "try_values serves both");

TEST_ON(ON_CPU, composed_algorithms_accept_suitable_arguments)
{
    for (size_t k = 0; k < COUNT(algorithms); k++) {
        reset();
        assert_ok(algorithms[k].run());
    }
}

TEST_ON(ON_CPU, an_unsuitable_iterator_is_reported_under_a_parameters_name)
{
    const rj_iter unsuitable[] = {
        {{0}},
        rj_discard(),
        rj_constant(1),
        rj_counting((int8_t)126),
        numbers(0),
        numbers(1),
        numbers(9),
        rj_indices(4),
        rj_array(host_array(const int32_t, 4), 4),
        rj_array(host_array(float, 4), 4),
        rj_array(host_array(record, 4), 4),
        rj_array(host_array(bulky, 4), 4),
        rj_zip(numbers(4), numbers(4)),
        rj_zip(numbers(4), numbers(3)),
        rj_zip(rj_discard(), numbers(4)),
        rj_permuted(numbers(4), rj_sliced(rj_counting(2), 0, 4)),
        rj_transformed(rj_zip(numbers(4), rj_constant(0)), rj_divides),
        rj_transformed_output(numbers(4), rj_fn(key_is_odd)),
    };
    for (size_t k = 0; k < COUNT(iterators); k++)
        try_values(iterators + k, unsuitable, COUNT(unsuitable));
}

TEST_ON(ON_CPU, an_unsuitable_functor_is_reported_under_a_parameters_name)
{
    const rj_functor unsuitable[] = {
        {{0}},
        rj_negate,
        rj_minus,
        rj_member(3),
        rj_fn(key_is_odd),
        rj_fn(key_before),
        rj_members(rj_less, rj_less),
        rj_bind(rj_divides, rj_constant(0)),
        rj_by(rj_bind(rj_divides, rj_constant(0)), rj_less),
    };
    for (size_t k = 0; k < COUNT(functors); k++)
        try_values(functors + k, unsuitable, COUNT(unsuitable));
}
