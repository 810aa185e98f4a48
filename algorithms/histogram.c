#include "lib/job/histogram.h"

#include "algorithms/even_bins.h"
#include "lib/dispatch/dispatch.h"
#include "lib/job/segments.h"
#include "lib/job/sort.h"

static void add_histogram_even(Call *call, Iter *in, Iter *counts, Iter *lower, Iter *upper)
{
    const size_t length = length_of(call, in), count = length_of(call, counts);
    Iter *table = binned_counts(call, even_bins(call, in, count, lower, upper), count);
    add_copy(call, table, count_output(call, counts, length));
}

rj_status rj_histogram_even(rj_context *rj, rj_iter in, rj_iter counts, rj_iter lower, rj_iter upper)
{
    BEGIN_CALL(call, rj);
    add_histogram_even(call, INPUT(in), OUTPUT(counts), INPUT(lower), INPUT(upper));
    return dispatch(call);
}

/* An item's upper bound among the edges is one more than its bin, so the table starts with those below all bins. */
static void add_histogram_range(Call *call, Iter *in, Iter *counts, Iter *edges)
{
    const size_t length = length_of(call, in);
    Functor *less = functor_builtin(call, RJ_LESS);
    if (call_failed(call)) return;
    less->argument = is_number(in->type) ? edges->argument : in->argument;
    const size_t count = edges->length == RJ_UNBOUNDED ? saturating_add(length_of(call, counts), 1) : edges->length;
    const Haystack haystack = {1, {sliced(call, edges, 0, count)}};
    Iter *table = binned_counts(call, upper_bounds(call, &haystack, in, less), count);
    add_copy(call, sliced(call, table, count > 0, RJ_UNBOUNDED), count_output(call, counts, length));
}

rj_status rj_histogram_range(rj_context *rj, rj_iter in, rj_iter counts, rj_iter edges)
{
    BEGIN_CALL(call, rj);
    add_histogram_range(call, INPUT(in), OUTPUT(counts), INPUT(edges));
    return dispatch(call);
}

/* A stable sort by bin makes each bin a segment, with its operands in order. */
static void add_sorted_reduction(Call *call, Iter *bins, SegmentedReduction reduction)
{
    const size_t count = reduction.out->length;
    Functor *less = functor_builtin(call, RJ_LESS);
    bins = copy_of(call, converted(call, bins, index_type(count))), reduction.in = copy_of(call, reduction.in);
    add_sort(call, (Sort){bins, .before = less, .values = reduction.in});
    Iter *offsets = copy_of(call, lower_bounds(call, &(Haystack){1, {bins}}, indices(call, count + 1), less));
    add_segmented_reduce(call, ZIP(call, sliced(call, offsets, 0, count), sliced(call, offsets, 1, count)),
                         reduction);
}

static void add_scatter_reduce(Call *call, Iter *in, Iter *map, Iter *out, Iter *init, const Functor *op)
{
    const size_t length = common_length(call, (Iters){{in, map}}, (Iters){{in}}), count = length_of(call, out);
    Iter *bins = permuted(call, indices(call, count), input_of_length(call, map, length));
    in = input_of_length(call, in, length);
    if (call_failed(call)) return;
    const Type *type = accumulator_type(call, op, in->type, out->type);
    if (type && count && is_atomic(op, type))
        add_copy(call, binned_totals(call, bins, count, converted(call, in, type), converted(call, init, type), op),
                 out);
    else
        add_sorted_reduction(call, bins, (SegmentedReduction){in, out, init, .op = op});
}

rj_status rj_scatter_reduce(rj_context *rj, rj_iter in, rj_iter map, rj_iter out, rj_iter init, rj_functor op)
{
    BEGIN_CALL(call, rj);
    add_scatter_reduce(call, INPUT(in), INPUT(map), OUTPUT(out), INPUT(init), FUNCTOR(op));
    return dispatch(call);
}
