#include "lib/cpu/segments.h"

/* The term that gives both bounds, if a formula makes them of a zip. Otherwise NULL. */
static inline const Term *pair_from_zip(const Iter *bounds)
{
    if (bounds->kind->node != NODE_TRANSFORMED || bounds->children[0]->kind != &zip_kind)
        return NULL;
    const Term *pair = formula_result(bounds->formula);
    return pair->kind == TERM_ZIP ? pair : NULL;
}

/* The dense array among the zip's members that the term is a conversion of, or NULL. */
static inline const Iter *converted_array(const Term *bound, const Iter *zipped)
{
    const Term *given = bound->kind == TERM_CONVERT ? bound->operands[0] : NULL;
    if (!given || given->kind != TERM_MEMBER || given->operands[0]->kind != TERM_ARGUMENT)
        return NULL;
    const Iter *array = zipped->children[given->index];
    return is_dense_array(array) ? array : NULL;
}

__attribute__((noinline)) static Bounds read_any_bounds(const Iter *bounds, Batch *batch, size_t first,
                                                        size_t count)
{
    const Column pairs = iter_read(bounds, batch, (Positions){first, count, NULL});
    const Type *bound = bounds->type->members[0];
    return (Bounds){count, (const void *)column_dense(batch, column_member(pairs, bounds->type, 0), bound, count),
                    (const void *)column_dense(batch, column_member(pairs, bounds->type, 1), bound, count)};
}

/* Most bounds are arrays of narrower integers. To widen a few of those costs far less than to evaluate the formula
 * that says so. */
Bounds read_bounds(Segments segments, Batch *batch, size_t first, size_t end)
{
    const size_t count = end - first;
    const Term *pair = pair_from_zip(segments.bounds);
    const Iter *begins = pair ? converted_array(pair->operands[0], segments.bounds->children[0]) : NULL;
    const Iter *ends = begins ? converted_array(pair->operands[1], segments.bounds->children[0]) : NULL;
    if (!ends)
        return read_any_bounds(segments.bounds, batch, first, count);

    size_t *wide = batch_take_bytes(batch, 2 * count * sizeof *wide, sizeof *wide);
    pair->operands[0]->loop(count, wide, array_address(begins, batch->bases) + first * begins->type->size, NULL);
    pair->operands[1]->loop(count, wide + count, array_address(ends, batch->bases) + first * ends->type->size,
                            NULL);
    return (Bounds){count, wide, wide + count};
}

Bounds read_group(Segments segments, Batch *batch, size_t first)
{
    return read_bounds(segments, batch, first, smaller(first + SEGMENT_GROUP, segments.bounds->length));
}

size_t group_above(Segments segments, const Batch *batch, size_t value)
{
    size_t low = 0;
    size_t high = segments.groups->length;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (groups_of(segments, batch)[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

SegmentCut cut_at(Segments segments, Batch *batch, size_t work)
{
    const size_t group = group_above(segments, batch, work);
    const size_t first = group * SEGMENT_GROUP;
    if (first >= segments.bounds->length)
        return (SegmentCut){.segment = segments.bounds->length};
    const Bounds bounds = read_group(segments, batch, first);
    size_t s = 0;
    size_t left = work - (group ? groups_of(segments, batch)[group - 1] : 0);
    for (; left > bounds.ends[s] - bounds.begins[s]; s++)
        left -= bounds.ends[s] - bounds.begins[s] + 1;
    return (SegmentCut){first + s, bounds.begins[s], bounds.begins[s] + left, bounds.ends[s]};
}

Runs runs_of_segments(Segments segments, Batch *batch, Positions at)
{
    size_t *begins = batch_take(batch, at.count + 1, number_type(RJ_U64));
    size_t *ends = batch_take(batch, at.count + 1, number_type(RJ_U64));
    char *const mark = batch->free;
    const size_t end = at.first + at.count;
    const size_t group_count = segments.groups->length;
    Runs runs = {.begins = begins, .ends = ends};
    /* Searching anew each time skips the groups that hold only empty segments. */
    for (size_t reach = at.first, group = 0;
         reach < end && (group = group_above(segments, batch, reach)) < group_count;) {
        const Bounds bounds = read_group(segments, batch, group * SEGMENT_GROUP);
        for (size_t s = 0; s < bounds.count; s++) {
            const size_t from = larger(bounds.begins[s], at.first);
            const size_t to = smaller(bounds.ends[s], end);
            begins[runs.count] = from - at.first;
            ends[runs.count] = to - at.first;
            runs.continued |= (from < to) & (from > bounds.begins[s]);
            runs.count += from < to;
        }
        reach = groups_of(segments, batch)[group];
        batch->free = mark;
    }
    return runs;
}

void segments_footprint(Segments segments, Footprint *footprint)
{
    Footprint group = {0};
    iter_footprint(segments.bounds, &group);
    footprint_add(&group, number_type(RJ_U64), 2);
    footprint->fixed += group.fixed + group.per_item * smaller(segments.bounds->length, SEGMENT_GROUP);
    footprint_add(footprint, number_type(RJ_U64), 1);
}
