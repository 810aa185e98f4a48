/* Applies a user's C function: finds it in the registry, and converts the arguments to its parameters. */
#include "lib/functor/functor.h"

static const char *name_of(const Functor *functor)
{
    return functor->words[2] ? (const char *)functor->words[2] : "the function";
}

int builtin_of(const Functor *functor, const Type **type)
{
    int builtin = -1;
    *type = NULL;
    if (functor->kind == NODE_BUILTIN)
        return (int)smaller(functor->words[0], INT_MAX);
    if (functor->kind == NODE_FUNCTION)
        find_typed_builtin((rj_address)functor->words[0], &builtin, type);
    return builtin;
}

const Function *function_of(Call *call, const Functor *functor)
{
    const Type *typed = NULL;
    if (builtin_of(functor, &typed) >= 0)
        return NULL;
    if (!functor->words[0])
        return call_fail(call, RJ_ERROR_ARGUMENT, functor->argument, "a function pointer is null; pass a function");

    /* A definition, or a created function, is found by its key. */
    if (functor->kind == NODE_DEFINITION) {
        const Function *function = registered_as(call, functor->words[0]);
        if (function)
            return function;
        return call_fail(call, RJ_ERROR_ARGUMENT, functor->argument,
                         is_created(functor->words[0])
                             ? "a functor has been destroyed; call rj_functor_destroy after its last use"
                             : "the definition is not that of a registered function; pass it to rj_register first");
    }

    /* A pointer is found by its address, or else described by the signature that rj_fn saw. */
    const rj_address address = (rj_address)functor->words[0];
    const Function *function = functor->words[1] & AS_LIBC_CALLS ? NULL : registered_at(call, address);
    if (!function)
        function = plain_function(call, address, functor->words[1], name_of(functor));
    if (function)
        return function;
    return call_fail(
        call, RJ_ERROR_TYPE, functor->argument,
        "the signature of %s is not known; define it with RJ_FUNCTION, or describe it with RJ_PROTOTYPE",
        name_of(functor));
}

const Functor *as_comparator(Call *call, const Functor *functor, size_t arity)
{
    const bool lacks_arity = (functor->words[1] & ~(uint64_t)(RJ_POINTERS_ | 255)) == RJ_I32 << 8;
    if (functor->kind != NODE_FUNCTION || !lacks_arity || arity < 2 || arity > 3)
        return functor;
    Functor *guess = call_copy(call, functor, sizeof *functor);
    if (!guess)
        return functor;
    guess->words[1] |= IS_GUESSED | arity << 16;
    return guess;
}

const Type *function_type(Call *call, const Function *function, size_t k)
{
    const rj_type type = k ? function->definition.parameters[k - 1].type : function->definition.returns;
    if (type.kind != RJ_BYTES)
        return number_type(type.kind);
    const Type bytes = {RJ_BYTES, .size = type.size, .alignment = type.alignment, .layout = &function->layouts[k]};
    return call_copy(call, &bytes, sizeof bytes);
}

static Term *pass_array(Builder *builder, const Function *function, size_t k, const Term *argument)
{
    const rj_definition *definition = &function->definition;
    const rj_parameter *parameter = &definition->parameters[k];
    const Type *type = type_from(builder->call, parameter->type);
    if (!type)
        return NULL;

    /* The array must have the parameter's type. */
    if (type->kind != RJ_VOID && !passes_as_bits(type, argument->type))
        return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                         "parameter %zu of %s points to %s, but is bound to an array of %s; make the types agree",
                         k + 1, definition->name, type_name(type).text, type_name(argument->type).text);
    /* qsort_r's signature has no const, whether or not the state is written. */
    const bool is_state = type->kind == RJ_VOID && is_qsort_comparator(function);
    const bool read_only = parameter->read_only || (argument->bound->read_only && is_state);
    if (argument->bound->read_only && !read_only)
        return call_fail(
            builder->call, RJ_ERROR_ARGUMENT, builder->argument,
            "parameter %zu of %s could write to a const array; make it a pointer to const, or bind an array "
            "that is not const",
            k + 1, definition->name);

    /* Pass its address. */
    Term *term = term_new(builder, TERM_POINTER, argument->type, NULL, 0);
    if (term) {
        term->source = argument->source;
        term->writes = !read_only;
    }
    return term;
}

/* Whether the parameter is a `char *`, and the element is no number that it could point to. */
static bool takes_string(const rj_parameter *parameter, const Type *given)
{
    const bool is_char = parameter->type.kind == RJ_I8 || parameter->type.kind == RJ_U8;
    return parameter->pointer && is_char && given->kind == RJ_BYTES;
}

/* A `void *` takes the element as it is, and so does a `char *` an array of characters. */
static const Type *parameter_type(Call *call, const Function *function, size_t k, const Type *given)
{
    const rj_parameter *parameter = &function->definition.parameters[k];
    if (takes_string(parameter, given) && given->alignment == 1)
        return given;
    if (parameter->type.kind != RJ_VOID)
        return function_type(call, function, k + 1);
    return is_zip(given) ? bytes_type(call, given->size, given->alignment) : given;
}

static Term *pass(Builder *builder, const Function *function, Use use, size_t k, Term *argument)
{
    const rj_parameter *parameter = &function->definition.parameters[k];
    const uint64_t form = parameter->pointer && argument->bound ? argument->bound->words[0] : SOURCE_CONSTANT;

    /* A pointer parameter receives a bound array in place. */
    if (form == SOURCE_DENSE_ARRAY)
        return pass_array(builder, function, k, argument);
    /* A `char *` receives an element that could be a pointer, and not that element's address. */
    const Type *given = argument->type;
    if (takes_string(parameter, given) && given->size == sizeof(char *) && given->alignment == _Alignof(char *))
        return term_new(builder, TERM_POINTEE, given, &argument, 1);
    /* Anything else is passed as a copy of its first element, which has no neighbours and keeps no writes. */
    if (form == SOURCE_SEQUENCE || (form == SOURCE_ONE_ELEMENT && !parameter->read_only))
        return call_fail(
            builder->call, RJ_ERROR_ARGUMENT, builder->argument,
            "parameter %zu of %s is a pointer, and is bound to elements that are not aligned and side by "
            "side in memory; bind an rj_array or a constant",
            k + 1, function->definition.name);
    Term *value = term_convert(builder, argument, parameter_type(builder->call, function, k, argument->type));
    if (!value || !parameter->pointer || parameter->read_only)
        return value;
    /* A kernel has no room for the copy, so a write would reach the input. */
    if (is_large(value->type) && use != USE_EFFECT)
        return call_fail(
            builder->call, RJ_ERROR_LIMIT, builder->argument,
            "parameter %zu of %s could write to an element of more than %d bytes; make it a pointer to const",
            k + 1, function->definition.name, MAX_VALUE_BYTES);
    return term_new(builder, TERM_COPY, value->type, &value, 1);
}

static Term *call_function(Builder *builder, const Function *function, Use use, Arguments *arguments)
{
    const rj_definition *definition = &function->definition;
    const size_t arity = (size_t)definition->arity;
    if (definition->returns.size > MAX_VALUE_BYTES)
        return call_fail(builder->call, RJ_ERROR_LIMIT, builder->argument,
                         "%s returns %u bytes, and the limit is %d; return less", definition->name,
                         definition->returns.size, MAX_VALUE_BYTES);
    if (!spread(builder, arguments, arity, definition->name))
        return NULL;

    /* Convert the arguments, and make the call. */
    Term *operands[MAX_PARAMETERS];
    for (size_t k = 0; k < arity; k++)
        operands[k] = pass(builder, function, use, k, arguments->at[k]);
    Term *call = term_new(builder, TERM_CALL, function_type(builder->call, function, 0), operands, arity);
    if (!call)
        return NULL;

    /* Record what the call may have changed through its pointers, for rj_for_each to store. */
    call->function = function;
    for (size_t k = 0; k < arity; k++)
        if (operands[k]->kind == TERM_COPY)
            arguments->at[k]->changed =
                term_new(builder, TERM_AFTER, operands[k]->type, (Term *[]){operands[k], call}, 2);
    return call;
}

Term *apply_function(Builder *builder, const Functor *functor, Use use, const Arguments *arguments)
{
    Arguments own = *arguments;
    const Type *typed = NULL;
    const int builtin = builtin_of(functor, &typed);
    if (builtin < 0) {
        const Function *function = function_of(builder->call, functor);
        return function ? call_function(builder, function, use, &own) : NULL;
    }

    /* A typed built-in, such as rj_plus_f32, is the plain one on converted arguments. */
    if (!spread(builder, &own, builtin == RJ_NONZERO ? 1 : 2, name_of(functor)))
        return NULL;
    for (size_t k = 0; k < own.count; k++)
        own.at[k] = term_convert(builder, own.at[k], typed);
    return apply_builtin(builder, (rj_operator)builtin, use, &own);
}
