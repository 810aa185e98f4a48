#include "algorithms/parts.h"

static void add_replacement(Call *call, Iter *it, const Functor *predicate, Iter *value)
{
    length_of(call, it);
    if (call_failed(call))
        return;
    Iter *hits = transformed(call, it, predicate, USE_TEST);
    add_masked_copy(call, converted(call, repeated(call, value), it->type), hits, it);
}

rj_status rj_replace(rj_context *rj, rj_iter it, rj_iter old_value, rj_iter new_value)
{
    BEGIN_CALL(rj, INPUT(it), INPUT(old_value), INPUT(new_value));
    if (needs_job(call))
        add_replacement(call, args.it, equal_to(call, args.old_value), args.new_value);
    return dispatch(call);
}

rj_status rj_replace_if(rj_context *rj, rj_iter it, rj_functor predicate, rj_iter new_value)
{
    BEGIN_CALL(rj, INPUT(it), FUNCTOR(predicate), INPUT(new_value));
    if (needs_job(call))
        add_replacement(call, args.it, args.predicate, args.new_value);
    return dispatch(call);
}

/* Of an element and the new value, in the type of the latter. */
static Term *replaced_if(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *old = arguments->at[0];
    Term *value = arguments->at[1];
    return term_select(builder, apply(builder, self->children[0], USE_TEST, ARGUMENTS(old)), value,
                       term_convert(builder, old, value->type));
}

static const Type *member_or_void(const Type *type, const Type *zip, size_t k)
{
    return type->count == zip->count ? type->members[k] : number_type(RJ_VOID);
}

static bool takes_zip_whole(const Type *type, const Type *zip)
{
    return type->kind == RJ_BYTES || (zip->count > 1 && is_extended(type));
}

/* Where the output has no number of its own, that of C's `?:` serves. */
static const Type *choice_type(Call *call, const Type *in, const Type *value, const Type *out)
{
    if (is_number(in) && is_number(out))
        return out;
    if (is_number(in) && is_number(value) && !types_equal(in, value))
        return common_type(in, value);
    if (!is_zip(in) || takes_zip_whole(out, in) || takes_zip_whole(value, in))
        return in;
    const Type *members[MAX_MEMBERS];
    for (size_t k = 0; k < in->count; k++)
        members[k] = choice_type(call, in->members[k], member_or_void(value, in, k), member_or_void(out, in, k));
    return call_failed(call) ? NULL : zip_type(call, members, in->count);
}

/* The new value need not fit the input's type, if it fits the output's. */
static void add_replacing_copy(Call *call, Iter *in, Iter *out, Functor *predicate, Iter *value)
{
    if (call_failed(call))
        return;
    value = converted(call, first_of(call, value), choice_type(call, in->type, value->type, out->type));
    Functor *replace = functor_recipe(call, replaced_if, predicate->argument, predicate);
    add_copy(call, transformed(call, in, functor_bind(call, replace, value), USE_MAP), out);
}

rj_status rj_replace_copy_if(rj_context *rj, rj_iter in, rj_iter out, rj_functor predicate, rj_iter new_value)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out), FUNCTOR(predicate), INPUT(new_value));
    if (needs_job(call))
        add_replacing_copy(call, args.in, args.out, args.predicate, args.new_value);
    return dispatch(call);
}
