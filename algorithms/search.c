#include "lib/dispatch/dispatch.h"

enum {
    /* A shorter sequence stays in the caches as it is. */
    LEAST_SAMPLED = 1 << 18,
    /* Sampling this many elements takes less time than it saves one search. */
    ELEMENTS_PER_NEEDLE = 64,
    /* Of a larger element there are too few in a cache line for samples to save loads. */
    MAX_SAMPLED_BYTES = 32,
    /* Fewer needles take no longer than the launch that would find their hints. */
    FEWEST_HINTED = 1 << 18,
    NEEDLES_FOR_ONE_HINT = 64,
};

/* The early probes of a plain search each have a cache line to themselves. Samples pack them together, which pays
 * if there are enough needles. */
static Haystack haystack_of(Call *call, Iter *sorted, Length needles)
{
    const Length length = length_of(call, sorted);
    const bool sampled = !length.exact && !needles.exact && length.most >= LEAST_SAMPLED &&
                         needles.most >= length.most / ELEMENTS_PER_NEEDLE &&
                         sorted->type->size <= MAX_SAMPLED_BYTES;
    Haystack haystack = {.count = sampled ? MAX_SEARCH_LEVELS : 1};
    haystack.levels[haystack.count - 1] = sorted;
    for (size_t k = haystack.count - 1; k--;)
        haystack.levels[k] = copy_of(call, sample_of(call, haystack.levels[k + 1]));
    return haystack;
}

typedef Iter *Bounds(Call *call, const Haystack *haystack, Iter *needles, Functor *before);

/* Of a needle's index, and the bound last slot: the hint before it or, as `self` says, the one after. The divisor
 * is a literal, so that this is a shift. */
static Term *hint_beside(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *slot =
        term_operation(builder, OP_DIVIDE, arguments->at[0], term_literal(builder, RJ_U64, NEEDLES_FOR_ONE_HINT));
    slot = term_operation(builder, OP_PLUS, slot, term_literal(builder, RJ_U64, self->words[1]));
    return apply(builder, self->children[0], use,
                 ARGUMENTS(term_operation(builder, OP_MIN, slot, arguments->at[1])));
}

static Iter *spread_hints(Call *call, Iter *hints, const Iter *needles, bool after)
{
    Functor *beside = functor_recipe(call, hint_beside, needles->argument, functor_lookup(call, hints));
    if (call_failed(call))
        return NULL;
    beside->words[1] = after;
    Functor *hint = functor_bind(call, beside, size_constant(call, hints->length - 1));
    return transformed(call, indices(call, length_in(needles)), hint, USE_MAP);
}

/* Needles are often sorted. So some are searched for first, and each other's answer is sought between theirs. That
 * does what merging the two would, and costs little if they are not sorted. */
static Iter *search(Call *call, Bounds *bounds, const Haystack *haystack, Iter *needles, Functor *before)
{
    Iter *found = bounds(call, haystack, needles, before);
    if (call_failed(call) || needles->length < FEWEST_HINTED || needles->length == RJ_UNBOUNDED ||
        needles->exact_length)
        return found;

    const Length count = length_divided_up(call, length_in(needles), NEEDLES_FOR_ONE_HINT);
    Iter *hints = copy_of(call, viewed(call, found, (View){0, NEEDLES_FOR_ONE_HINT, count}));
    return with_hints(call, found, spread_hints(call, hints, needles, false),
                      spread_hints(call, hints, needles, true));
}

static void add_search(Call *call, Bounds *bounds, Iter *sorted, Iter *needles, Iter *out, Functor *before)
{
    const Haystack haystack = haystack_of(call, sorted, common_length(call, (Iters){{needles}}, (Iters){{out}}));
    Iter *found = search(call, bounds, &haystack, needles, before);
    add_copy(call, found, count_output(call, out, length_of(call, sorted).most));
}

rj_status rj_lower_bound(rj_context *rj, rj_iter sorted, rj_iter needles, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(sorted), INPUT(needles), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call))
        add_search(call, lower_bounds, args.sorted, args.needles, args.out, args.before);
    return dispatch(call);
}

rj_status rj_upper_bound(rj_context *rj, rj_iter sorted, rj_iter needles, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(sorted), INPUT(needles), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call))
        add_search(call, upper_bounds, args.sorted, args.needles, args.out, args.before);
    return dispatch(call);
}

/* One step finds both, so that the second search finds in the cache what the first has loaded. */
static void add_equal_range(Call *call, Iter *sorted, Iter *needles, Iter *begins, Iter *ends, Functor *before)
{
    const Length count = common_length(call, (Iters){{needles}}, (Iters){{begins, ends}});
    const Length length = length_of(call, sorted);
    const Haystack haystack = haystack_of(call, sorted, count);
    const Type *position = number_type(RJ_U64);
    needles = prefix(call, needles, count);
    begins = output_of_length(call, count_output(call, begins, length.most), count, position);
    ends = output_of_length(call, count_output(call, ends, length.most), count, position);
    Iter *lower = search(call, lower_bounds, &haystack, needles, before);
    Iter *upper = search(call, upper_bounds, &haystack, needles, before);
    add_copy(call, ZIP(call, lower, upper), ZIP(call, begins, ends));
}

rj_status rj_equal_range(rj_context *rj, rj_iter sorted, rj_iter needles, rj_iter begins, rj_iter ends,
                         rj_functor before)
{
    BEGIN_CALL(rj, INPUT(sorted), INPUT(needles), OUTPUT(begins), OUTPUT(ends), FUNCTOR(before));
    if (needs_job(call))
        add_equal_range(call, args.sorted, args.needles, args.begins, args.ends, args.before);
    return dispatch(call);
}

static Term *equivalent(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *a = term_member(builder, arguments->at[0], 0);
    Term *b = term_member(builder, arguments->at[0], 1);
    Term *goes_before = apply(builder, self->children[0], USE_ORDER, ARGUMENTS(a, b));
    Term *goes_after = apply(builder, self->children[0], USE_ORDER, ARGUMENTS(b, a));
    return term_not(builder, term_operation(builder, OP_OR, goes_before, goes_after));
}

/* A search of all elements but the last ends at an element, and it is the only one that need be tried. */
static void add_binary_search(Call *call, Iter *sorted, Iter *needles, Iter *out, Functor *before)
{
    const Length count = common_length(call, (Iters){{needles}}, (Iters){{out}});
    const Length length = length_of(call, sorted);
    if (call_failed(call))
        return;
    const Haystack haystack = haystack_of(call, but_last(call, sorted), count);
    Iter *nearest = permuted(call, sorted, search(call, lower_bounds, &haystack, needles, before));
    Iter *found = transformed(call, ZIP(call, nearest, needles),
                              functor_recipe(call, equivalent, before->argument, before), USE_TEST);
    add_copy(call, prefix(call, found, length_if_any(call, count, length)), out);
    add_copy(call, prefix(call, constant(call, number_type(RJ_BOOL), NULL), length_if_none(call, count, length)),
             out);
}

rj_status rj_binary_search(rj_context *rj, rj_iter sorted, rj_iter needles, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(sorted), INPUT(needles), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call))
        add_binary_search(call, args.sorted, args.needles, args.out, args.before);
    return dispatch(call);
}
