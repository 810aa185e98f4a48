/* rj_segment_numbers and rj_segment_ranks. Each opens as a search among the segments' ends, seen through a formula.
 * The segments are checked before the job's own steps run. */
#include <ramjet/segmented.h>

#include "iterators/kinds.h"

/* What the formula is given. */
enum { ELEMENT, CANDIDATE, MISS, SEGMENT_COUNT };

rj_iter rj_segment_numbers(rj_iter segments)
{
    return describe_iter(&(Draft){NODE_SEGMENT_NUMBERS, .children = {&segments}});
}

rj_iter rj_segment_ranks(rj_iter segments)
{
    return describe_iter(&(Draft){NODE_SEGMENT_RANKS, .children = {&segments}});
}

/* `self` holds the segments, and says whether the rank is wanted. */
static Term *place(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *given = arguments->at[0];
    Term *number = term_member(builder, given, CANDIDATE);
    Term *segment = apply(builder, self->children[0], use, ARGUMENTS(number));
    Term *begin = term_member(builder, segment, 0);
    Term *rank = term_operation(builder, OP_MINUS, term_member(builder, given, ELEMENT), begin);
    Term *length = term_operation(builder, OP_MINUS, term_member(builder, segment, 1), begin);
    Term *is_inside = term_operation(builder, OP_LESS, rank, length);

    /* There is a candidate even where a truncated list turns out to have no segments. */
    if (given->type->count > SEGMENT_COUNT) {
        Term *is_real = term_operation(builder, OP_LESS, number, term_member(builder, given, SEGMENT_COUNT));
        is_inside = term_operation(builder, OP_AND, is_inside, is_real);
    }
    return term_select(builder, is_inside, self->words[1] ? rank : number, term_member(builder, given, MISS));
}

/* ---- The only segment that could hold each element ---- */

enum {
    /* Fewer segments stay in the cache, and are soon searched. */
    FEWEST_HINTED = 4096,
    SEGMENTS_FOR_ONE_HINT = 4,
};

static Iter *computed(Call *call, Iter *a, rj_operator op, Iter *b)
{
    return transformed(call, ZIP(call, a, b), functor_builtin(call, op), USE_MAP);
}

static Iter *all_elements(Call *call)
{
    return indices(call, fixed_length(RJ_UNBOUNDED));
}

/* The last segment is not searched, so that every element has one to be tried against. */
static Iter *search_ends(Call *call, Iter *ends, Iter *elements)
{
    return upper_bounds(call, &(Haystack){1, {but_last(call, ends)}}, elements, functor_builtin(call, RJ_LESS));
}

/* Evenly spaced elements are searched for beforehand. Any other's segment lies between those of its two neighbours
 * among them, which on average leaves a few to search, however many there are. */
static Iter *search_with_hints(Call *call, Iter *ends)
{
    const Length count = length_in(ends);
    const Length hint_count =
        length_plus(call, length_divided_up(call, count, SEGMENTS_FOR_ONE_HINT), fixed_length(2));
    Iter *one = size_constant(call, 1);
    Iter *last = repeated(call, length_number(call, length_minus(call, count, fixed_length(1))));
    Iter *reach = transformed(call, last, functor_lookup(call, ends), USE_MAP);
    Iter *spaces = repeated(call, length_number(call, hint_count));
    Iter *spacing = computed(call, computed(call, reach, RJ_DIVIDES, spaces), RJ_PLUS, one);

    Iter *spaced = computed(call, all_elements(call), RJ_MULTIPLIES, spacing);
    Iter *hints =
        require_copy(call, search_ends(call, ends, spaced), length_plus(call, hint_count, fixed_length(1)));
    Iter *slots = computed(call, all_elements(call), RJ_DIVIDES, spacing);
    return with_hints(call, search_ends(call, ends, all_elements(call)), clamped_lookup(call, hints, slots),
                      clamped_lookup(call, hints, computed(call, slots, RJ_PLUS, one)));
}

static Iter *candidates_among(Call *call, Iter *bounds, const Node *given)
{
    /* Rows need no check, and no search. */
    if (given->kind == NODE_ROWS) {
        Iter *rows =
            computed(call, all_elements(call), RJ_DIVIDES, size_constant(call, larger(given->words[1], 1)));
        return computed(call, rows, RJ_MIN, size_constant(call, bounds->length - 1));
    }

    /* Checked offsets ascend. Among other segments an empty one may stand anywhere, so what is searched is how far
     * they reach. */
    Iter *ends = require_check(call, bounds, given->kind == NODE_OFFSETS ? fixed_length(0) : length_in(bounds));
    if (!ends)
        ends = transformed(call, bounds, functor_member(call, 1), USE_MAP);
    return bounds->length < FEWEST_HINTED ? search_ends(call, ends, all_elements(call))
                                          : search_with_hints(call, ends);
}

static Iter *places(Call *call, Iter *segments, const Node *given_as, bool ranks)
{
    Iter *bounds = segment_bounds(call, readable(call, segments));
    if (!bounds)
        return NULL;
    if (bounds->length == RJ_UNBOUNDED)
        return call_fail(call, RJ_ERROR_LENGTH, bounds->argument,
                         "the segments are unbounded, and cannot be searched; bound them with rj_sliced");
    const Length length = length_in(bounds);
    Iter *count = repeated(call, length_number(call, length));
    Iter *miss = ranks ? size_constant(call, SIZE_MAX) : count;
    if (!bounds->length)
        return miss;

    Iter *elements = all_elements(call);
    Iter *candidates = candidates_among(call, bounds, given_as);
    Functor *placing = functor_recipe(call, place, bounds->argument, functor_lookup(call, bounds));
    if (placing)
        placing->words[1] = ranks;
    Iter *given =
        length.exact ? ZIP(call, elements, candidates, miss, count) : ZIP(call, elements, candidates, miss);
    return transformed(call, given, placing, USE_MAP);
}

Iter *open_segment_numbers(Call *call, const Node *node, Iter *const *children)
{
    return places(call, children[0], node->children[0], false);
}

Iter *open_segment_ranks(Call *call, const Node *node, Iter *const *children)
{
    return places(call, children[0], node->children[0], true);
}
