#include "lib/job/selection.h"

#include "lib/job/rows.h"

enum {
    /* A segmented sort is faster for shorter segments, and for those of which much is wanted. */
    SHORTEST_MEAN = 256,
    ELEMENTS_FOR_ONE_SELECTED = 4,
};

bool suits_selection(Selection selection)
{
    const size_t segments = selection.segments ? larger(selection.segments->length, 1) : 1;
    const size_t mean = selection.in->length / segments;
    const size_t k = selection.k.most;
    return k <= MOST_SELECTED && mean >= larger(SHORTEST_MEAN, ELEMENTS_FOR_ONE_SELECTED * k);
}

Selection with_narrow_elements(Call *call, Selection selection)
{
    const Type *type = selection.in->type;
    if (type->size <= MAX_SELECTED_BYTES && type->alignment <= sizeof(uint64_t))
        return selection;
    Functor *element = functor_lookup(call, selection.in);
    selection.before = functor_by(call, element, selection.before);
    selection.out = transformed_output(call, selection.out, element);
    selection.in = converted(call, indices(call, length_in(selection.in)), index_type(selection.in->length));
    return selection;
}

/* Of a segment and its rank. */
static Term *rank_misfit(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *bounds = term_member(builder, arguments->at[0], 0);
    Term *length =
        term_operation(builder, OP_MINUS, term_member(builder, bounds, 1), term_member(builder, bounds, 0));
    Term *misfit = term_operation(builder, OP_LESS_EQUAL, length, term_member(builder, arguments->at[0], 1));
    return apply(builder, self->children[0], use, ARGUMENTS(misfit));
}

void add_rank_check(Call *call, Iter *segments, Iter *ranks)
{
    if (call_failed(call) || !segments->length)
        return;
    Functor *alarm = functor_alarm(call, ranks->argument, DATA_ERROR_RANK);
    Functor *check = functor_recipe(call, rank_misfit, ranks->argument, alarm);
    add_copy(call, transformed(call, ZIP(call, segment_bounds(call, segments), ranks), check, USE_MAP),
             discard(call));
    make_check(call, last_step(call));
}

void add_selection(Call *call, Selection given)
{
    if (call_failed(call))
        return;
    const Selection s = with_narrow_elements(call, given);
    if (call_failed(call))
        return;
    SelectionStep selection = {.in = s.in, .ranks = s.ranks, .k = s.k.most, .longest = s.in->length};
    selection.before = fit(call, s.before, USE_ORDER, s.in->type, s.in->type);
    const SortKey *key = selection.before ? fit_sort_key(call, s.before, s.in->type) : NULL;
    if (key && key->count == 1 && s.in->type->size <= sizeof(uint64_t)) {
        selection.key = key;
        selection.key_formula = key->formula;
    }

    /* The step's length is that of the input, or the number of segments. */
    Length length = length_in(s.in);
    Length results = s.k;
    if (s.segments) {
        Rows rows;
        if (are_rows(s.segments, &rows))
            selection.longest = smaller(rows.width, selection.longest);
        selection.segments = add_segment_check(call, s.segments, ascending_within(length));
        length = length_in(s.segments);
        results = length_times(call, length, s.k.most);
    }
    if (s.segments && s.ranks)
        add_rank_check(call, s.segments, s.ranks);

    selection.out = output_of_length(call, s.out, results, s.in->type);
    if (results.most)
        job_add(call, &(Step){PRIMITIVE_SELECTION, length.most, length.exact, .selection = selection,
                              .fills_outputs = !s.segments || s.ranks});
}
