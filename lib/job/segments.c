#include "lib/job/segments.h"

#include "lib/job/exact_sum.h"

Segments add_segment_check(Call *call, Iter *segments, SegmentRule rule)
{
    Iter *bounds = segment_bounds(call, segments);
    const Length count = length_of(call, bounds);
    const Length groups = length_divided_up(call, count, SEGMENT_GROUP);
    const Segments checked = {bounds, temporary(call, number_type(RJ_U64), groups)};
    if (!count.most)
        return checked;

    rule.end.most = smaller(rule.end.most, PTRDIFF_MAX);
    const CheckSegmentsStep check = {checked, prefix(call, size_constant(call, 0), rule.end), rule.ascending,
                                     rule.needs_groups};
    make_check(call,
               job_add(call, &(Step){PRIMITIVE_CHECK_SEGMENTS, count.most, count.exact, .check_segments = check}));
    return checked;
}

/* Whether an element that passes through the accumulator arrives as a copy would bring it. */
static bool passes_unchanged(const Type *in, const Type *accumulator, const Type *out)
{
    if (out->kind == RJ_VOID)
        out = in;
    if (types_equal(accumulator, in) || types_equal(accumulator, out))
        return true;
    /* The accumulator would round a wider number twice, and could change a NaN. */
    if (is_short_float(out))
        return false;
    if (is_number(in) && is_number(accumulator) && is_number(out))
        return accumulator == common_type(in, out);
    if (!is_zip(accumulator) || in->count != accumulator->count || out->count != accumulator->count)
        return types_equal(in, out) && is_zip(in) != is_zip(accumulator) && in->size == accumulator->size;
    for (size_t k = 0; k < in->count; k++)
        if (!passes_unchanged(in->members[k], accumulator->members[k], out->members[k]))
            return false;
    return true;
}

void add_segmented_scan(Call *call, Iter *segments, Scan scan)
{
    Step step = scan_step(call, scan);
    const Length length = step_length(&step);
    const Segments checked = add_segment_check(call, segments, ascending_within(length));
    if (call_failed(call) || !step.length)
        return;
    step.scan.segments = checked;

    /* In place, the gaps are not the call's to write. Else the scan copies them, or a step before it does. */
    const Fold *fold = &step.scan.fold;
    Iter *in = prefix(call, scan.in, length);
    const Iter *out = prefix(call, scan.out, length);
    const bool in_place = !call_failed(call) && same_elements(call, in, out);
    const bool skips_gaps =
        in_place || !passes_unchanged(scan.in->type, fold->op->type, scan.out->type) || fold->is_encoded;
    step.scan.skips_gaps = skips_gaps;
    step.fills_outputs = !skips_gaps;

    /* With no segments there is no scan. */
    const Length count = length_in(checked.bounds);
    const Length copied = skips_gaps ? length : length_if_none(call, length, count);
    if (!in_place && copied.most)
        add_copy(call, prefix(call, in, copied), scan.out);
    step.exact_length = length_if_any(call, length, count).exact;
    if (count.most)
        job_add(call, &step);
}

void add_segmented_reduce(Call *call, Iter *segments, SegmentedReduction reduction)
{
    if (is_exact_plus(reduction.op)) {
        add_exact_sums_of_segments(call, segments, reduction);
        return;
    }
    const Length count = common_length(call, (Iters){{segments}}, (Iters){{reduction.out}});
    Step step = {PRIMITIVE_SEGMENTED_REDUCE, count.most, count.exact, .fills_outputs = true};
    SegmentedReduceStep *reduce = &step.segmented_reduce;
    if (call_failed(call))
        return;

    const SegmentRule rule = {.end = length_in(reduction.in)};
    reduce->segments = add_segment_check(call, prefix(call, segments, count), rule);
    Iter *out =
        fit_fold(call, &reduce->fold, (Folding){reduction.in, reduction.init, reduction.op, reduction.out, true});
    if (call_failed(call))
        return;
    reduce->out = output_of_length(call, out, count, reduce->fold.op->type);
    if (count.most)
        job_add(call, &step);
}
