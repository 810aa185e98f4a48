/* Applies a functor to its arguments, which gives the terms of a formula. This file has the combinators
 * (rj_bind, rj_members, rj_by and the rest), the spreading of zips over parameters, and the choice of an
 * accumulator's type. */
#include <string.h>

#include "lib/functor/functor.h"

static void *refuse(Builder *builder, const char *cause)
{
    return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument, "%s", cause);
}

/* Outer zips spread before inner ones, and from the left. */
static bool spread_one_level(Builder *builder, Arguments *arguments, size_t wanted)
{
    bool any = false;
    for (size_t k = 0; k < arguments->count && arguments->count < wanted; k++) {
        Term *zip = arguments->at[k];
        const size_t members = zip ? zip->type->count : 0;
        if (!members || arguments->count - 1 + members > wanted)
            continue;
        /* Replace the zip with its members. */
        memmove(arguments->at + k + members, arguments->at + k + 1, (arguments->count - k - 1) * sizeof(Term *));
        for (size_t m = 0; m < members; m++)
            arguments->at[k + m] = term_member(builder, zip, m);
        arguments->count += members - 1;
        k += members - 1;
        any = true;
    }
    return any;
}

bool spread(Builder *builder, Arguments *arguments, size_t wanted, const char *name)
{
    while (spread_one_level(builder, arguments, wanted))
        continue;
    if (call_failed(builder->call))
        return false;
    if (arguments->count == wanted)
        return true;
    return call_fail(
        builder->call, RJ_ERROR_TYPE, builder->argument,
        "%s has %zu parameter%s, but is given %zu argument%s, starting with %s; zip the inputs, or fix "
        "the last parameters with rj_bind",
        name, wanted, wanted == 1 ? "" : "s", arguments->count, arguments->count == 1 ? "" : "s",
        type_name(arguments->at[0]->type).text);
}

Term *lexicographic(Builder *builder, Term *const *forward, Term *const *backward, size_t count)
{
    Term *rest = forward[count - 1];
    for (size_t k = count - 1; k--;) {
        Term *tie_and_rest = term_operation(builder, OP_AND, term_not(builder, backward[k]), rest);
        rest = term_operation(builder, OP_OR, forward[k], tie_and_rest);
    }
    return rest;
}

static Term *element_of(Builder *builder, const Node *source, Term *index)
{
    Term *term = term_new(builder, TERM_ELEMENT, source->type, &index, index != NULL);
    if (term) {
        term->source = (struct Iter *)source->value;
        term->bound = index ? NULL : source;
    }
    return term;
}

static Term *apply_source(Builder *builder, const Functor *functor, const Arguments *arguments)
{
    return element_of(builder, functor, term_convert(builder, arguments->at[0], number_type(RJ_U64)));
}

static Term *apply_bind(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    Arguments all = *arguments;
    if (all.count + functor->count - 1 > MAX_PARAMETERS)
        return refuse(builder, "rj_bind gives more than 8 arguments; bind fewer, or gather them in a struct");
    for (size_t k = 1; k < functor->count; k++)
        all.at[all.count++] = element_of(builder, functor->children[k], NULL);
    return apply(builder, functor->children[0], use, &all);
}

static Term *apply_member(Builder *builder, const Functor *functor, const Arguments *arguments)
{
    const Type *type = arguments->at[0]->type;
    if (arguments->count != 1)
        return refuse(builder, "rj_member takes one argument; to compare by it, use rj_by");
    if (functor->words[0] < type->count)
        return term_member(builder, arguments->at[0], functor->words[0]);
    return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                     "%s has no member %zu; rj_member counts the members of a zip from 0", type_name(type).text,
                     (size_t)functor->words[0]);
}

typedef struct Applied {
    const Functor *functor;
    const Term *second;
    Term *result;
    struct Applied *next;
} Applied;

/* An order on members is asked in both directions at each level of a nest, which would double its terms
 * each time. */
static Term *apply_once(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    if (call_failed(builder->call) || arguments->count > 2)
        return apply(builder, functor, use, arguments);
    Term *first = arguments->at[0];
    Term *second = arguments->count > 1 ? arguments->at[1] : NULL;
    for (const Applied *known = first->applied; known; known = known->next)
        if (known->functor == functor && known->second == second)
            return known->result;
    Term *result = apply(builder, functor, use, arguments);
    first->applied = call_copy(builder->call, &(Applied){functor, second, result, first->applied}, sizeof(Applied));
    return result;
}

/* Applies the k-th functor of an rj_members to the k-th member of each argument. */
static Term *apply_to_member(Builder *builder, const Functor *functor, size_t k, Use use,
                             const Arguments *arguments)
{
    Arguments members = {.count = arguments->count};
    for (size_t a = 0; a < arguments->count; a++)
        members.at[a] = term_member(builder, arguments->at[a], k);
    return (use == USE_ORDER ? apply_once : apply)(builder, functor->children[k], use, &members);
}

static Term *apply_members(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    const size_t count = functor->count;
    for (size_t a = 0; a < arguments->count; a++)
        if (arguments->at[a]->type->count != count)
            return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                             "rj_members has %zu functors, but is given %s; give it one for each member of a zip",
                             count, type_name(arguments->at[a]->type).text);

    /* Apply each functor to its own member. */
    Term *results[MAX_MEMBERS] = {NULL};
    Term *backward[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < count; k++)
        results[k] = apply_to_member(builder, functor, k, use, arguments);

    /* A test must hold for all members, and a map zips the results. */
    if (use == USE_TEST || use == USE_SAME) {
        for (size_t k = 1; k < count; k++)
            results[0] = term_operation(builder, OP_AND, results[0], results[k]);
        return results[0];
    }
    if (use != USE_ORDER)
        return term_zip(builder, results, count);

    /* An order is lexicographic, which needs all members but the last compared the other way too. */
    Arguments swapped = *arguments;
    swapped.at[0] = arguments->at[1];
    swapped.at[1] = arguments->at[0];
    for (size_t k = 0; k + 1 < count; k++)
        backward[k] = apply_to_member(builder, functor, k, use, &swapped);
    return lexicographic(builder, results, backward, count);
}

static Term *apply_by(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    Arguments keys = {.count = arguments->count};
    for (size_t a = 0; a < arguments->count; a++)
        keys.at[a] = (use == USE_ORDER ? apply_once : apply)(builder, functor->children[0], USE_MAP,
                                                             ARGUMENTS(arguments->at[a]));
    return apply(builder, functor->children[1], use, &keys);
}

static Term *use_sign(Builder *builder, Term *sign, Use use)
{
    if (!sign)
        return NULL;
    if (!is_signed(sign->type))
        return refuse(builder,
                      "rj_three_way needs a comparator that returns a signed integer; leave it out for a bool");
    if (use != USE_ORDER && use != USE_SAME)
        return sign;

    /* An order or an equality is a test of the sign. */
    return apply_builtin(builder, use == USE_ORDER ? RJ_LESS : RJ_EQUAL_TO, USE_TEST,
                         ARGUMENTS(sign, term_literal(builder, RJ_I32, 0)));
}

static Term *apply_comparator(Builder *builder, const Functor *functor, const Function *function, Use use,
                              const Arguments *arguments)
{
    Term *sign = apply(builder, functor, USE_THREE_WAY, arguments);
    if (sign)
        sign->is_presumed_sign = function->is_guessed || function->definition.parameters[0].type.kind != RJ_VOID;
    return use_sign(builder, sign, use);
}

static Term *apply_node(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    const bool compares = use == USE_ORDER || use == USE_SAME;
    switch (functor->kind) {
    case NODE_BUILTIN:
        return apply_builtin(builder, (rj_operator)smaller(functor->words[0], INT_MAX), use, arguments);
    case NODE_BIND:
        return apply_bind(builder, functor, use, arguments);
    case NODE_MEMBERS:
        return apply_members(builder, functor, use, arguments);
    case NODE_MEMBER:
        return apply_member(builder, functor, arguments);
    case NODE_NOT:
        return term_not(builder, apply(builder, functor->children[0], compares ? use : USE_TEST, arguments));
    case NODE_BY:
        return apply_by(builder, functor, use, arguments);
    case NODE_THREE_WAY:
        return use_sign(builder, apply(builder, functor->children[0], USE_THREE_WAY, arguments), use);
    case NODE_SOURCE:
        return apply_source(builder, functor, arguments);
    case NODE_RECIPE:
        return ((Recipe *)functor->words[0])(builder, functor, use, arguments);
    default:
        break;
    }

    /* It is a function. One with the signature of qsort's comparator is three-way without being wrapped. */
    if (compares || use == USE_THREE_WAY)
        functor = as_comparator(builder->call, functor, arguments->count);
    const Function *function = compares ? function_of(builder->call, functor) : NULL;
    if (function && is_qsort_comparator(function))
        return apply_comparator(builder, functor, function, use, arguments);
    return apply_function(builder, functor, use, arguments);
}

Term *apply(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    Term *result = call_failed(builder->call) ? NULL : apply_node(builder, functor, use, arguments);
    if (!result || call_failed(builder->call))
        return NULL;

    /* Check that the result suits its use. */
    const Type *type = result->type;
    if (type->kind == RJ_VOID && use != USE_EFFECT)
        return refuse(builder, "the function returns nothing, and a result is needed; call it with rj_for_each");
    if (use == USE_TEST && !is_number(type))
        return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                         "a predicate gives %s; make it return bool", type_name(type).text);
    if ((use == USE_ORDER || use == USE_SAME) && type->kind != RJ_BOOL)
        return call_fail(
            builder->call, RJ_ERROR_TYPE, builder->argument,
            "a comparator gives %s, which is ambiguous; make it return bool or, if it is negative, zero "
            "or positive as strcmp is, wrap it in rj_three_way",
            type_name(type).text);
    return use == USE_TEST ? term_convert(builder, result, number_type(RJ_BOOL)) : result;
}

/* ---- Accumulators ---- */

static const Type *member_accumulators(Call *call, const Functor *op, const Type *in, const Type *out)
{
    const Type *members[MAX_MEMBERS];
    for (size_t k = 0; k < in->count; k++) {
        const Functor *own = op->kind == NODE_MEMBERS && op->count == in->count ? op->children[k] : op;
        members[k] =
            accumulator_type(call, own, in->members[k], out && out->count == in->count ? out->members[k] : NULL);
    }
    return call_failed(call) ? NULL : zip_type(call, members, in->count);
}

const Type *accumulator_type(Call *call, const Functor *op, const Type *in, const Type *out)
{
    if (call_failed(call))
        return NULL;
    if (op->kind == NODE_BIND)
        return accumulator_type(call, op->children[0], in, out);

    /* A function accumulates in the type that it returns. */
    if (op->kind == NODE_FUNCTION || op->kind == NODE_DEFINITION) {
        const Type *typed = NULL;
        const Function *function = builtin_of(op, &typed) < 0 ? function_of(call, op) : NULL;
        if (!function)
            return typed;
        return function->definition.returns.kind == RJ_VOID ? in : function_type(call, function, 0);
    }
    if (op->kind == NODE_BY && op->children[1]->kind == NODE_BUILTIN && is_short_float(in))
        return common_type(in, in);
    if (op->kind != NODE_BUILTIN && op->kind != NODE_MEMBERS)
        return in;
    /* The greatest of some numbers is one of them, so the output has no say. */
    const bool picks = op->kind == NODE_BUILTIN && (op->words[0] == RJ_MIN || op->words[0] == RJ_MAX);
    if (picks && is_number(in))
        return common_type(in, in);
    /* A struct keeps the layout of the zip that it receives. */
    if (is_zip(in))
        return out && out->kind == RJ_BYTES ? in : member_accumulators(call, op, in, out);
    return is_number(in) ? common_type(in, out && is_number(out) ? out : in) : in;
}
