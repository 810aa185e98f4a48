#include "lib/job/histogram.h"

#include "algorithms/even_bins.h"
#include "algorithms/extreme_bins.h"
#include "algorithms/parts.h"
#include "lib/job/exact_sum.h"
#include "lib/job/sort.h"

enum { BYTE_VALUES = 256 };

/* Items, each of which stands for as many as its weight says, or for one if there are no weights. */
typedef struct {
    Iter *items, *weights;
} Population;

/* Bytes arrive faster than their bins can be worked out, so each value is counted first, and binned once. */
static Population population_of(Call *call, Iter *in)
{
    if (call_failed(call) || !is_integer(in->type) || in->type->size > 1)
        return (Population){in, NULL};
    const Type *byte = number_type(RJ_U8);
    Iter *weights = temporary(call, number_type(RJ_U64), fixed_length(BYTE_VALUES));
    add_binning(call, (Binning){converted(call, converted(call, in, byte), number_type(RJ_U32)), .out = weights});
    return (Population){converted(call, converted(call, indices(call, length_in(weights)), byte), in->type),
                        weights};
}

static void add_counts(Call *call, Iter *bins, Iter *weights, Iter *out)
{
    add_binning(call, (Binning){bins, out, weights, size_constant(call, 0), functor_builtin(call, RJ_PLUS), false});
}

/* With a bin for each value of a byte, there is most likely nothing to work out. */
static void add_histogram_even(Call *call, Iter *in, Iter *counts, Iter *lower, Iter *upper)
{
    const Length length = length_of(call, in);
    const Length count = length_of(call, counts);
    const Population population = count.most == BYTE_VALUES ? (Population){in, NULL} : population_of(call, in);
    add_counts(call, even_bins(call, population.items, count, lower, upper), population.weights,
               count_output(call, counts, length.most));
}

rj_status rj_histogram_even(rj_context *rj, rj_iter in, rj_iter counts, rj_iter lower, rj_iter upper)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(counts), INPUT(lower), INPUT(upper));
    if (needs_job(call))
        add_histogram_even(call, args.in, args.counts, args.lower, args.upper);
    return dispatch(call);
}

/* Of an edge, the next, and the first and last of all: whether they are out of order, or leave no room for
 * any bin. */
static Term *edges_misfit(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *edges[4];
    for (size_t k = 0; k < COUNT_OF(edges); k++)
        edges[k] = term_member(builder, arguments->at[0], k);
    Term *ascends = apply_builtin(builder, RJ_LESS_EQUAL, USE_TEST, ARGUMENTS(edges[0], edges[1]));
    Term *has_room = apply_builtin(builder, RJ_LESS, USE_TEST, ARGUMENTS(edges[2], edges[3]));
    Term *misfit = term_not(builder, term_operation(builder, OP_AND, ascends, has_room));
    return apply(builder, self->children[0], use, ARGUMENTS(misfit));
}

static void add_edge_check(Call *call, Iter *edges)
{
    if (call_failed(call) || edges->length < 2)
        return;

    /* If there turn out to be no edges, the first and the last are not read. */
    const View first_again = {0, 0, fixed_length(RJ_UNBOUNDED)};
    Iter *all = ZIP(call, but_last(call, edges), but_first(call, edges), viewed(call, edges, first_again),
                    viewed(call, reversed(call, edges), first_again));
    Functor *check = functor_recipe(call, edges_misfit, edges->argument,
                                    functor_alarm(call, edges->argument, DATA_ERROR_EDGE_ORDER));
    add_copy(call, transformed(call, all, check, USE_MAP), discard(call));
    make_check(call, last_step(call));
}

/* An item's bin is one less than its upper bound among the edges. Below the first edge, that wraps round. */
static void add_histogram_range(Call *call, Iter *in, Iter *counts, Iter *edges)
{
    const Length length = length_of(call, in);
    Functor *less = functor_builtin(call, RJ_LESS);
    if (call_failed(call))
        return;
    less->argument = is_number(in->type) ? edges->argument : in->argument;
    if (edges->length == RJ_UNBOUNDED)
        edges = prefix(call, edges, length_plus(call, length_of(call, counts), fixed_length(1)));
    const Length count = length_minus(call, length_of(call, edges), fixed_length(1));
    const Population population = population_of(call, in);
    Iter *bounds = upper_bounds(call, &(Haystack){1, {edges}}, population.items, less);
    add_edge_check(call, edges);
    Iter *bins =
        transformed(call, ZIP(call, bounds, size_constant(call, 1)), functor_builtin(call, RJ_MINUS), USE_MAP);
    add_counts(call, bins, population.weights,
               count_output(call, output_with_room(call, counts, count), length.most));
}

rj_status rj_histogram_range(rj_context *rj, rj_iter in, rj_iter counts, rj_iter edges)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(counts), INPUT(edges));
    if (needs_job(call))
        add_histogram_range(call, args.in, args.counts, args.edges);
    return dispatch(call);
}

/* A stable sort by bin makes each bin a segment, with its operands in order. */
static void add_sorted_reduction(Call *call, Iter *bins, SegmentedReduction reduction)
{
    const Length count = length_in(reduction.out);
    Functor *less = functor_builtin(call, RJ_LESS);
    bins = copy_of(call, converted(call, bins, index_type(count.most)));
    reduction.in = copy_of(call, reduction.in);
    add_sort(call, (Sort){bins, .before = less, .values = reduction.in});
    Iter *numbers = indices(call, length_plus(call, count, fixed_length(1)));
    Iter *offsets = copy_of(call, lower_bounds(call, &(Haystack){1, {bins}}, numbers, less));
    add_segmented_reduce(call, ZIP(call, but_last(call, offsets), but_first(call, offsets)), reduction);
}

/* For any operator. The two methods round floats differently, so where the number of bins is known only when the
 * job runs, it has both, and one of them turns out empty. */
static void add_ordered_reduction(Call *call, Iter *map, Iter *bins, Folding f, size_t most_bins)
{
    const Length length = length_in(f.in);
    const Length count = length_in(f.out);
    if (count.most <= most_bins) {
        add_ordered_bins(call, map, f);
        return;
    }
    if (!count.exact || !most_bins) {
        add_sorted_reduction(call, bins, (SegmentedReduction){f.in, f.out, f.init, f.op});
        return;
    }

    /* If they turn out many. */
    const Length excess = length_minus(call, count, fixed_length(most_bins));
    const Length sorted = length_if_any(call, length, excess);
    Iter *many = prefix(call, f.out, length_if_any(call, count, excess));
    add_sorted_reduction(call, prefix(call, bins, sorted),
                         (SegmentedReduction){prefix(call, f.in, sorted), many, f.init, f.op});

    /* If they turn out few. */
    const Length unsorted = length_if_none(call, length, excess);
    f.in = prefix(call, f.in, unsorted);
    f.out = prefix(call, f.out, length_min(call, length_if_none(call, count, excess), fixed_length(most_bins)));
    add_ordered_bins(call, prefix(call, map, unsorted), f);
}

static void add_scatter_reduce(Call *call, Iter *in, Iter *map, Iter *out, Iter *init, const Functor *op)
{
    const Length length = common_length(call, (Iters){{in, map}}, (Iters){{in}});
    const Length count = length_of(call, out);
    map = without_wide_integers(call, prefix(call, map, length));
    Iter *bins = permuted(call, indices(call, count), map);
    const Folding given = {prefix(call, in, length), init, op, out, .init_is_result = true};
    const Folding f = settled(call, given);
    if (call_failed(call))
        return;

    /* Atomics serve where the order does not matter, or can be put into a key. */
    const Type *type = accumulator_type(call, f.op, f.in->type, f.out->type);
    if (!type || !count.most || is_exact_plus(op))
        add_sorted_reduction(call, bins, (SegmentedReduction){given.in, out, init, op});
    else if (is_atomic(f.op, type))
        add_binning(call, (Binning){map, f.out, converted(call, f.in, type), converted(call, f.init, type), f.op,
                                    .checks_bins = true});
    else if (suits_extreme_bins(f, type))
        add_extreme_bins(call, map, f, type);
    else
        add_ordered_reduction(call, map, bins, given, most_ordered_bins(type));
}

rj_status rj_scatter_reduce(rj_context *rj, rj_iter in, rj_iter map, rj_iter out, rj_iter init, rj_functor op)
{
    BEGIN_CALL(rj, INPUT(in), INPUT(map), OUTPUT(out), INPUT(init), FUNCTOR(op));
    if (needs_job(call))
        add_scatter_reduce(call, args.in, args.map, args.out, args.init, args.op);
    return dispatch(call);
}
