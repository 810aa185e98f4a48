/* An extreme is found by a reduce of entries, each an index with its element. Operands keep their order, so of two
 * equal entries the left one is the first, and indices are never compared. */
#include "algorithms/parts.h"

/* A larger element stays where it is, and is fetched for each comparison. */
enum { MAX_CARRIED_BYTES = 32 };
enum { INDEX, ELEMENT };

typedef struct {
    Iter *entries;
    Functor *before; /* Of two entries. */
} Contest;

static Contest contest_of(Call *call, Iter *in, Functor *before)
{
    Iter *places = narrow_indices(call, length_of(call, in));
    if (places && in->type->size <= MAX_CARRIED_BYTES)
        return (Contest){ZIP(call, places, in), functor_by(call, functor_member(call, ELEMENT), before)};
    before = functor_by(call, functor_lookup(call, in), before);
    return (Contest){ZIP(call, places), functor_by(call, functor_member(call, INDEX), before)};
}

static Term *twice(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)self;
    (void)use;
    return term_zip(builder, (Term *[]){arguments->at[0], arguments->at[0]}, 2);
}

static Iter *winner_to(Call *call, Iter *index)
{
    return transformed_output(call, index, functor_member(call, INDEX));
}

/* With no entries the result is an entry of zeros, whose index is the length. */
static void add_contest(Call *call, Iter *entries, const Functor *op, Iter *out)
{
    if (call_failed(call))
        return;
    add_reduce_or(call, entries, constant(call, entries->type, NULL), op, out);
}

rj_status rj_min_element(rj_context *rj, rj_iter in, rj_functor before, size_t *index)
{
    BEGIN_CALL(rj, INPUT(in), FUNCTOR(before), RESULT(index));
    if (needs_job(call)) {
        const Contest contest = contest_of(call, args.in, args.before);
        add_contest(call, contest.entries, functor_least(call, contest.before), winner_to(call, args.index));
    }
    return dispatch(call);
}

rj_status rj_max_element(rj_context *rj, rj_iter in, rj_functor before, size_t *index)
{
    BEGIN_CALL(rj, INPUT(in), FUNCTOR(before), RESULT(index));
    if (needs_job(call)) {
        const Contest contest = contest_of(call, args.in, args.before);
        add_contest(call, contest.entries, functor_greatest(call, contest.before), winner_to(call, args.index));
    }
    return dispatch(call);
}

rj_status rj_minmax_element(rj_context *rj, rj_iter in, rj_functor before, size_t *min_index, size_t *max_index)
{
    BEGIN_CALL(rj, INPUT(in), FUNCTOR(before), RESULT(min_index), RESULT(max_index));
    if (needs_job(call)) {
        const Contest contest = contest_of(call, args.in, args.before);
        add_contest(
            call, transformed(call, contest.entries, functor_recipe(call, twice, "in", NULL), USE_MAP),
            functor_members(call, functor_least(call, contest.before), functor_greatest(call, contest.before)),
            ZIP(call, winner_to(call, args.min_index), winner_to(call, args.max_index)));
    }
    return dispatch(call);
}
