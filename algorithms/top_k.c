/* Parts of the sorted order. Most are found by the selection primitive. Where much of the input is wanted, or
 * segments are short, it is quicker to sort a copy of the elements that could be among them. */
#include "algorithms/parts.h"
#include "lib/job/selection.h"
#include "lib/job/shortlist.h"
#include "lib/job/sort.h"

/* `segments` may be NULL. */
static Iter *sorted_copy(Call *call, Iter *segments, Iter *in, Functor *before)
{
    Iter *copy = in ? temporary(call, in->type, length_in(in)) : NULL;
    add_sort(call, (Sort){in, before, segments, .out = copy});
    return copy;
}

/* ---- Of the whole input ---- */

static void add_top_k(Call *call, Iter *in, Iter *out, Functor *before)
{
    const Length length = length_of(call, in);
    Selection s = {in, before, .k = length_min(call, length, length_in(out)), .out = out};
    if (call_failed(call))
        return;
    if (suits_selection(s)) {
        add_selection(call, s);
        return;
    }

    if (suits_shortlist(in, s.k.most)) {
        s = with_narrow_elements(call, s);
        s.in = shortlist(call, s.in, s.k.most, s.before);
    }
    if (!s.k.most)
        s.in = sliced(call, in, 0, 0);
    add_copy(call, prefix(call, sorted_copy(call, NULL, s.in, s.before), s.k), s.out);
}

rj_status rj_top_k(rj_context *rj, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call))
        add_top_k(call, args.in, args.out, args.before);
    return dispatch(call);
}

static void add_nth_value(Call *call, Iter *in, size_t n, Functor *before, Iter *result)
{
    const Length length = length_of(call, in);
    if (!require_at_most(call, fixed_length(saturating_add(n, 1)), length, DATA_ERROR_PAST_END, "n"))
        call_fail(call, RJ_ERROR_RANGE, "n",
                  "it is %zu, and in has %zu elements; count from 0 to the length less one", n, length.most);
    const Selection s = {in, before, .ranks = size_constant(call, n), fixed_length(1), result};
    if (call_failed(call))
        return;
    if (suits_selection(s))
        add_selection(call, s);
    else
        add_copy(call, sliced(call, sorted_copy(call, NULL, in, before), n, 1), result);
}

rj_status rj_nth_value(rj_context *rj, rj_iter in, size_t n, rj_functor before, rj_iter result)
{
    BEGIN_CALL(rj, INPUT(in), NUMBER(n), FUNCTOR(before), OUTPUT(result));
    if (needs_job(call))
        add_nth_value(call, args.in, args.n, args.before, args.result);
    return dispatch(call);
}

/* ---- Of each segment ---- */

/* Of an index in the output, and k: the place that it comes from, and the end of its segment. */
static Term *place_and_end(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *i = arguments->at[0];
    Term *k = arguments->at[1];
    Term *bounds = apply(builder, self->children[0], use, ARGUMENTS(term_operation(builder, OP_DIVIDE, i, k)));
    Term *place = term_operation(builder, OP_PLUS, term_member(builder, bounds, 0),
                                 term_operation(builder, OP_MODULUS, i, k));
    return term_zip(builder, (Term *[]){place, term_member(builder, bounds, 1)}, 2);
}

static void add_sorted_starts(Call *call, Selection s, Length slots)
{
    Functor *sorted = functor_lookup(call, sorted_copy(call, s.segments, s.in, s.before));
    Functor *source =
        functor_recipe(call, place_and_end, "k", functor_lookup(call, segment_bounds(call, s.segments)));
    Iter *sources =
        transformed(call, indices(call, slots), functor_bind(call, source, size_constant(call, s.k.most)), USE_MAP);
    add_masked_copy(call, transformed(call, sources, functor_by(call, functor_member(call, 0), sorted), USE_MAP),
                    transformed(call, sources, functor_builtin(call, RJ_LESS), USE_TEST), s.out);
}

static void add_segmented_top_k(Call *call, Selection s)
{
    const Length slots = length_times(call, length_of(call, s.segments), s.k.most);
    if (slots.most > PTRDIFF_MAX)
        call_fail(call, RJ_ERROR_RANGE, "k", "the output would pass 2^63 elements; check that k is not negative");
    length_of(call, s.in);
    if (call_failed(call))
        return;
    if (suits_selection(s))
        add_selection(call, s);
    else
        add_sorted_starts(call, s, slots);
}

rj_status rj_segmented_top_k(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out, size_t k, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(segments), INPUT(in), OUTPUT(out), NUMBER(k), FUNCTOR(before));
    if (needs_job(call))
        add_segmented_top_k(
            call, (Selection){args.in, args.before, args.segments, .k = fixed_length(args.k), .out = args.out});
    return dispatch(call);
}

static void add_sorted_places(Call *call, Selection s)
{
    Functor *sorted = functor_lookup(call, sorted_copy(call, s.segments, s.in, s.before));
    add_rank_check(call, s.segments, s.ranks);
    Iter *begins = transformed(call, segment_bounds(call, s.segments), functor_member(call, 0), USE_MAP);
    Iter *places = transformed(call, ZIP(call, begins, s.ranks), functor_builtin(call, RJ_PLUS), USE_MAP);
    add_copy(call, transformed(call, places, sorted, USE_MAP), s.out);
}

static void add_segmented_nth_value(Call *call, Selection s)
{
    const Length count = common_length(call, (Iters){{s.segments, s.ranks}}, (Iters){{s.out}});
    length_of(call, s.in);
    if (!call_failed(call) && !is_integer(s.ranks->type))
        call_fail(call, RJ_ERROR_TYPE, s.ranks->argument, "a rank is %s; use integers",
                  type_name(s.ranks->type).text);
    s.segments = prefix(call, s.segments, count);
    s.ranks = converted(call, without_wide_integers(call, prefix(call, s.ranks, count)), number_type(RJ_U64));
    if (call_failed(call))
        return;
    if (suits_selection(s))
        add_selection(call, s);
    else
        add_sorted_places(call, s);
}

rj_status rj_segmented_nth_value(rj_context *rj, rj_iter segments, rj_iter in, rj_iter ranks, rj_functor before,
                                 rj_iter out)
{
    BEGIN_CALL(rj, INPUT(segments), INPUT(in), INPUT(ranks), FUNCTOR(before), OUTPUT(out));
    if (needs_job(call))
        add_segmented_nth_value(
            call, (Selection){args.in, args.before, args.segments, args.ranks, fixed_length(1), args.out});
    return dispatch(call);
}
