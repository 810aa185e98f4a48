#include "algorithms/parts.h"
#include "lib/job/overlap.h"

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

/* Whether a write to this member of a zip could show in another. One that has children is taken to allow that. */
static bool may_be_aliased(const Call *call, const Iter *zipped, size_t member)
{
    const Iter *array = zipped->children[member];
    for (size_t k = 0; array->length && k < zipped->count; k++) {
        const Iter *other = zipped->children[k];
        if (other->count || (k != member && is_array(other) && other->length && share_bytes(call, array, other)))
            return true;
    }
    return false;
}

/* Whether a term is an element of an array, which nothing else in the formula's argument `it` reads. */
static bool is_lone_element(const Call *call, const Term *term, const Iter *it)
{
    if (term->kind == TERM_ARGUMENT)
        return is_array(it);
    return term->kind == TERM_MEMBER && term->operands[0]->kind == TERM_ARGUMENT && it->kind == &zip_kind &&
           is_array(it->children[term->index]) && !may_be_aliased(call, it, term->index);
}

/* A function that is called alone may change its elements where they lie, and so gets their own addresses. */
static void elide_copies(const Call *call, const Formula *formula, const Iter *it)
{
    size_t calls = 0;
    for (size_t k = 0; k < formula->count; k++)
        calls += formula->terms[k]->kind == TERM_CALL;
    for (size_t k = 0; calls == 1 && k < formula->count; k++) {
        Term *term = formula->terms[k];
        term->is_elided = term->kind == TERM_COPY && is_lone_element(call, term->operands[0], it);
    }
}

static void add_for_each(Call *call, Iter *it, const Functor *f)
{
    Iter *changes = transformed(call, it, f, USE_EFFECT);
    if (changes)
        elide_copies(call, changes->formula, it);
    add_copy(call, changes, it);
}

rj_status rj_for_each(rj_context *rj, rj_iter it, rj_functor f)
{
    BEGIN_CALL(rj, INPUT(it), FUNCTOR(f));
    if (needs_job(call))
        add_for_each(call, args.it, args.f);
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
