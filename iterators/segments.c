/* Segments are pairs of a begin and an end. rj_offsets and rj_rows each open as a zip of these. */
#include <ramjet/segmented.h>

#include "iterators/kinds.h"

rj_iter rj_offsets(rj_iter offsets)
{
    return describe_iter(&(Draft){NODE_OFFSETS, .children = {&offsets}});
}

rj_iter rj_rows(size_t count, size_t length)
{
    return describe_iter(&(Draft){NODE_ROWS, .words = {count, length}});
}

static Iter *neighbours(Call *call, Iter *offsets)
{
    if (!readable(call, offsets))
        return NULL;
    if (offsets->length == RJ_UNBOUNDED)
        return ZIP(call, offsets, sliced(call, offsets, 1, RJ_UNBOUNDED));
    return ZIP(call, but_last(call, offsets), but_first(call, offsets));
}

Iter *open_offsets(Call *call, const Node *node, Iter *const *children)
{
    (void)node;
    return neighbours(call, children[0]);
}

Iter *row_segments(Call *call, const char *argument, size_t count, size_t length)
{
    Iter *offsets = counting(call, size_constant(call, 0), size_constant(call, length));
    if (offsets)
        offsets->argument = argument;
    return neighbours(call, sliced(call, offsets, 0, count + 1));
}

Iter *open_rows(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    const size_t count = node->words[0];
    const size_t length = node->words[1];
    if (larger(larger(count, length), saturating_multiply(count, length)) >= PTRDIFF_MAX)
        return call_fail(call, RJ_ERROR_RANGE, node->argument,
                         "rj_rows would pass 2^63; check that the count and the length are not negative");
    return row_segments(call, node->argument, count, length);
}

/* A function may return a pair as a struct. */
static const Type *as_pair(Call *call, const Type *type)
{
    if (type->kind != RJ_BYTES || !type->layout || type->layout->count != 2)
        return type;
    const Type *members[] = {number_type(type->layout->kinds[0]), number_type(type->layout->kinds[1])};
    return zip_type(call, members, 2);
}

Iter *segment_bounds(Call *call, Iter *segments)
{
    const Type *pair = call_failed(call) ? NULL : as_pair(call, segments->type);
    const Type *wide = number_type(RJ_U64);
    if (!pair)
        return NULL;
    if (pair->count != 2 || !is_integer(pair->members[0]) || !is_integer(pair->members[1]))
        return call_fail(
            call, RJ_ERROR_TYPE, segments->argument,
            "a segment is %s, not a pair of integers; pass rj_offsets(offsets), rj_rows(count, length) or "
            "rj_zip(begins, ends)",
            type_name(segments->type).text);
    segments = without_wide_integers(call, converted(call, segments, pair));
    return converted(call, segments, zip_type(call, (const Type *[]){wide, wide}, 2));
}
