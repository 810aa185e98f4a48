#include "algorithms/parts.h"

rj_status rj_copy(rj_context *rj, rj_iter in, rj_iter out)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out));
    if (needs_job(call))
        add_copy(call, args.in, args.out);
    return dispatch(call);
}

rj_status rj_fill(rj_context *rj, rj_iter out, rj_iter value)
{
    BEGIN_CALL(rj, OUTPUT(out), INPUT(value));
    if (needs_job(call)) {
        length_of(call, args.out);
        add_copy(call, repeated(call, args.value), args.out);
    }
    return dispatch(call);
}

rj_status rj_transform(rj_context *rj, rj_iter in, rj_iter out, rj_functor f)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out), FUNCTOR(f));
    if (needs_job(call))
        add_copy(call, transformed(call, args.in, args.f, USE_MAP), args.out);
    return dispatch(call);
}

rj_status rj_transform_where(rj_context *rj, rj_iter in, rj_iter mask, rj_iter out, rj_functor f)
{
    BEGIN_CALL(rj, INPUT(in), INPUT(mask), OUTPUT(out), FUNCTOR(f));
    if (needs_job(call)) {
        Iter *wanted = truths(call, args.mask);
        add_masked_copy(call, transformed(call, args.in, args.f, USE_MAP), wanted, args.out);
    }
    return dispatch(call);
}

/* Converts to `self->type`, and tells `children[0]` whether that changed the value. */
static Term *checked_conversion(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *result = term_convert(builder, arguments->at[0], self->type);
    Term *changed = apply_builtin(builder, RJ_NOT_EQUAL_TO, USE_TEST, ARGUMENTS(arguments->at[0], result));
    Term *alarm = apply(builder, self->children[0], use, ARGUMENTS(changed));
    return term_new(builder, TERM_AFTER, self->type, (Term *[]){result, alarm}, 2);
}

static Iter *start_in(Call *call, Iter *first, const Type *type)
{
    if (!is_integer(type) || !is_integer(first->type) || types_equal(type, first->type))
        return converted(call, first, type);
    Functor *check = functor_recipe(call, checked_conversion, first->argument,
                                    functor_alarm(call, first->argument, DATA_ERROR_START));
    if (check)
        check->type = type;
    Iter *start = transformed(call, assumed(call, first), check, USE_MAP);
    return start && first->kind == &constant_kind ? folded(call, start) : start;
}

/* Integers are counted in the output's type, so that it is the one that must hold them. */
static const Type *counter_type(const Type *out, const Type *first, const Type *step)
{
    if (is_complex(first) || is_complex(step) || is_complex(out))
        return number_type(RJ_COMPLEX_F64);
    if (is_float(first) || is_float(step) || is_float(out))
        return number_type(RJ_F64);
    if (is_integer(out))
        return out;
    return is_integer(first) ? common_type(first, number_type(RJ_I64)) : first;
}

static Iter *counter_for(Call *call, const Iter *out, Iter *first, Iter *step)
{
    if (call_failed(call))
        return NULL;
    Iter *counter = counting(call, start_in(call, first, counter_type(out->type, first->type, step->type)), step);
    if (counter)
        counter->argument = out->argument;
    return counter;
}

rj_status rj_sequence(rj_context *rj, rj_iter out, rj_iter first, rj_iter step)
{
    BEGIN_CALL(rj, OUTPUT(out), INPUT(first), INPUT(step));
    if (needs_job(call))
        add_copy(call, counter_for(call, args.out, args.first, args.step), args.out);
    return dispatch(call);
}

rj_status rj_tabulate(rj_context *rj, rj_iter out, rj_functor f)
{
    BEGIN_CALL(rj, OUTPUT(out), FUNCTOR(f));
    if (needs_job(call))
        add_copy(call, transformed(call, indices(call, fixed_length(RJ_UNBOUNDED)), args.f, USE_MAP), args.out);
    return dispatch(call);
}

rj_status rj_for_each(rj_context *rj, rj_iter it, rj_functor f)
{
    BEGIN_CALL(rj, INPUT(it), FUNCTOR(f));
    if (needs_job(call))
        add_copy(call, transformed(call, args.it, args.f, USE_EFFECT), args.it);
    return dispatch(call);
}

/* The first element goes last, since in place the second must read it first. */
static void add_differences(Call *call, Iter *in, Iter *out, Functor *op)
{
    const Length length = common_length(call, (Iters){{in}}, (Iters){{out}});
    in = prefix(call, in, length);
    out = output_with_room(call, out, length);
    add_copy_of_previous(call, paired(call, but_first(call, in), but_last(call, in), op, USE_MAP),
                         but_first(call, out));
    add_copy(call, prefix(call, in, one_unless_empty(call, in)), out);
}

rj_status rj_adjacent_difference(rj_context *rj, rj_iter in, rj_iter out, rj_functor op)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out), FUNCTOR(op));
    if (needs_job(call))
        add_differences(call, args.in, args.out, args.op);
    return dispatch(call);
}
