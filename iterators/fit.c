/* Where functors and iterators meet: bound values, and the formulas that steps and iterators hold. */
#include "iterators/iterator.h"

static bool is_constant(const Iter *it)
{
    bool all = it->kind == &constant_kind || it->kind == &zip_kind || it->kind->node == NODE_TRANSFORMED;
    for (size_t k = 0; all && k < it->count; k++)
        all = is_constant(it->children[k]);
    return all;
}

static uint64_t source_form(const Iter *it)
{
    if (is_dense_array(it))
        return SOURCE_DENSE_ARRAY;
    if (it->length == RJ_UNBOUNDED && is_constant(it))
        return SOURCE_CONSTANT;
    return it->length <= 1 ? SOURCE_ONE_ELEMENT : SOURCE_SEQUENCE;
}

Functor *functor_lookup(Call *call, Iter *it)
{
    Functor *source = readable(call, it) ? node_new(call, NODE_SOURCE, it->argument, NULL, 0) : NULL;
    if (!source)
        return NULL;
    source->type = it->type;
    source->value = it;
    source->read_only = is_array(it) && it->array.read_only;
    source->words[0] = source_form(it);
    return source;
}

Functor *functor_bind(Call *call, Functor *f, Iter *value)
{
    Functor *source = functor_lookup(call, value);
    return source
               ? node_new(call, NODE_BIND, f->argument ? f->argument : value->argument, (Functor *[]){f, source}, 2)
               : NULL;
}

Functor *functor_open(Call *call, Functor *functor)
{
    for (size_t k = 0; !call_failed(call) && k < functor->count; k++) {
        Node **child = &functor->children[k];
        *child = (*child)->kind < FIRST_FUNCTOR_NODE ? functor_lookup(call, iter_open(call, *child))
                                                     : functor_open(call, *child);
    }
    return call_failed(call) ? NULL : functor;
}

/* Of a bound value only the first element is needed, so only that is copied or checked for overlap. */
static Formula *finish(Builder *builder, const Type *first, const Type *second, Term *result)
{
    Formula *formula = formula_new(builder, (const Type *[]){first, second}, second ? 2 : 1, result);
    for (size_t k = 0; formula && k < formula->count; k++) {
        Term *term = formula->terms[k];
        if (term->kind == TERM_ELEMENT && !term->count)
            term->source = first_of(builder->call, term->source);
    }
    return call_failed(builder->call) ? NULL : formula;
}

/* What became of an argument, with void for each part that no call could change. */
static Term *changes(Builder *builder, Term *argument)
{
    if (argument && argument->changed)
        return term_convert(builder, argument->changed, argument->type);
    if (!argument || !argument->members)
        return term_literal(builder, RJ_VOID, 0);
    Term *members[MAX_MEMBERS] = {NULL};
    bool any = false;
    for (size_t k = 0; k < argument->type->count; k++) {
        members[k] = changes(builder, argument->members[k]);
        any |= members[k] && members[k]->type->kind != RJ_VOID;
    }
    return any ? term_zip(builder, members, argument->type->count) : members[0];
}

static Term *apply_to_types(Builder *builder, const Functor *functor, Use use, const Type *first,
                            const Type *second)
{
    Arguments arguments = {1, {term_argument(builder, 0, first)}};
    if (second)
        arguments.at[arguments.count++] = term_argument(builder, 1, second);
    Term *result = apply(builder, functor, use, &arguments);
    if (use != USE_EFFECT)
        return result;
    Term *changed = changes(builder, arguments.at[0]);
    return changed ? term_new(builder, TERM_AFTER, changed->type, (Term *[]){changed, result}, 2) : NULL;
}

Formula *fit(Call *call, const Functor *functor, Use use, const Type *first, const Type *second)
{
    if (call_failed(call))
        return NULL;
    Builder builder = {call, functor->argument ? functor->argument : "the input"};
    return finish(&builder, first, second, apply_to_types(&builder, functor, use, first, second));
}

Formula *fit_giving(Call *call, const Functor *map, const Type *from, const Type *to)
{
    Builder builder = {call, map->argument ? map->argument : "the input"};
    Term *result = apply_to_types(&builder, map, USE_MAP, from, NULL);
    return finish(&builder, from, NULL, term_convert(&builder, result, to));
}

static bool takes_as_it_is(Call *call, const rj_parameter *parameter, const Type *number)
{
    const Type *type = type_from(call, parameter->type);
    return type && (type->kind == RJ_VOID ? is_extended(number) : passes_as_bits(type, number));
}

/* A function that took narrower numbers than it returned would lose partial results, in an order of
 * our choosing. */
static bool keeps_accumulator(Builder *builder, const Functor *op, const Type *accumulator)
{
    while (op->kind == NODE_BIND)
        op = op->children[0];
    const bool named = op->kind == NODE_FUNCTION || op->kind == NODE_DEFINITION;
    const Function *function = named ? function_of(builder->call, op) : NULL;
    for (size_t k = 0; function && is_number(accumulator) && k < 2 && k < (size_t)function->definition.arity; k++)
        if (!takes_as_it_is(builder->call, &function->definition.parameters[k], accumulator))
            return call_fail(
                builder->call, RJ_ERROR_TYPE, builder->argument,
                "%s returns %s, but parameter %zu has another type; an operator takes two of what it returns",
                function->definition.name, type_name(accumulator).text, k + 1);
    return true;
}

Formula *fit_operator(Call *call, const Functor *op, const Type *accumulator)
{
    if (call_failed(call))
        return NULL;
    Builder builder = {call, op->argument ? op->argument : "the input"};
    if (!keeps_accumulator(&builder, op, accumulator))
        return NULL;
    if (accumulator->size > MAX_VALUE_BYTES)
        return call_fail(
            call, RJ_ERROR_LIMIT, builder.argument,
            "the accumulator has %u bytes, and the limit is %d; give each part of it a call of its own",
            accumulator->size, MAX_VALUE_BYTES);
    Term *result = apply_to_types(&builder, op, USE_MAP, accumulator, accumulator);
    return finish(&builder, accumulator, accumulator, term_convert(&builder, result, accumulator));
}

/* A function that may write could give an element another key each time. */
static bool may_write(const Formula *formula)
{
    for (size_t k = 0; k < formula->count; k++)
        if (formula->terms[k]->writes)
            return true;
    return false;
}

const SortKey *fit_sort_key(Call *call, const Functor *order, const Type *type)
{
    if (call_failed(call))
        return NULL;
    Builder builder = {call, order->argument ? order->argument : "the input"};
    SortKey key = {0};
    Term *words = key_words(&builder, order, term_argument(&builder, 0, type), &key);
    key.formula = words ? finish(&builder, type, NULL, words) : NULL;
    return key.formula && !may_write(key.formula) ? call_copy(call, &key, sizeof key) : NULL;
}

Formula *fit_conversion(Call *call, const char *argument, const Type *from, const Type *to)
{
    Builder builder = {call, argument ? argument : "the input"};
    return finish(&builder, from, NULL, term_convert(&builder, term_argument(&builder, 0, from), to));
}
