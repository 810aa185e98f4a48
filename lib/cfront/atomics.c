/* The operators on `_Atomic` objects, which are sequentially consistent in C, and the types that an atomic
 * operation takes. The functions that the C++ calls are in the prelude's c_atomics.cuh. */
#include "lib/cfront/cost.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/syntax.h"

/* A misaligned atomic faults on the GPU, and only a type's alignment can rule that out. */
void c_check_atomic_type(Translator *t, const CType *type)
{
    if (type->kind == C_ARRAY)
        c_refuse(t, "an atomic operation is applied to an array; apply it to an element");
    if (c_is_short_float(type) || c_is_complex(type))
        c_refuse(t, "an atomic operation is applied to a 16-bit float or a complex number; use floats");
    const size_t size = c_size(t, c_qualified(t, type, C_ATOMIC));
    if (c_alignment(t, type) < size)
        c_refuse(t,
                 "an atomic operation needs its struct aligned to its size; put _Alignas(%zu) on the first member",
                 size);
}

/* The order of the threads shows in the results, and under contention there is no bound on the time. */
Expression c_atomic_call(Translator *t, const CType *result, const char *function, const char *arguments)
{
    c_portable_if(t, false);
    c_add_cost(t, COST_UNBOUNDED);
    result = c_unqualified(t, result);
    return (Expression){.text = c_print(t, "((%s)libc::atomic::%s(%s))", c_spell(t, result), function, arguments),
                        .type = result};
}

/* Calls `function` with the object's address, and then `operands`, each of which has a comma before it. */
static Expression operate(Translator *t, Expression object, const char *function, const char *operands)
{
    c_check_atomic_type(t, object.type);
    const char *address = c_address_of(t, object).text;
    return c_atomic_call(t, object.type, function, c_print(t, "%s%s, libc::atomic::SEQ_CST", address, operands));
}

Expression c_load_if_atomic(Translator *t, Expression operand)
{
    return c_is_atomic(operand.type) ? operate(t, operand, "load", "") : operand;
}

/* The Operation that does a compound assignment in the object's own type, or NULL if there is none. */
static const char *operation_for(const Token *sign, const CType *object, const CType *operand)
{
    const bool of_integers = c_is_integer(object) && object->kind != C_BOOL && c_is_integer(operand);
    const bool of_floats = c_is_number(object) && !c_is_integer(object) && c_rank(operand) <= c_rank(object);
    if (!of_integers && !of_floats)
        return NULL;
    switch (*sign->text) {
    case '+':
        return "ADD";
    case '-':
        return "SUB";
    case '&':
        return "AND";
    case '|':
        return "OR";
    case '^':
        return "XOR";
    default:
        return NULL;
    }
}

/* `sign` is that of a compound assignment, or `++` or `--` with an operand of 1. */
static Expression modify(Translator *t, const Token *sign, Expression object, Expression operand, bool gives_new)
{
    const char *gives = gives_new ? "libc::atomic::NEW" : "libc::atomic::OLD";
    operand = c_promote(t, operand);

    /* Translate the operator as it applies to a plain copy of the object, which also checks the operands. */
    const Expression copy = {.text = c_new_name(t, NULL), .type = c_unqualified(t, object.type)};
    const Expression saved = c_temporary(t, operand.type);
    const Expression change =
        token_in(sign, "++ --") ? c_step(t, sign, copy, false) : c_assign(t, sign, copy, saved);

    /* The GPU has instructions for the commonest operators. */
    const char *operation = operation_for(sign, object.type, operand.type);
    if (operation)
        return operate(t, object, c_print(t, "fetch<libc::atomic::%s, %s>", operation, gives),
                       c_print(t, ", %s", c_convert(t, operand, object.type).text));

    /* Any other is tried until no thread comes between, with an operand that is evaluated once. */
    const char *lambda =
        c_print(t, ", [&](%s %s) { %s; return %s; }", c_spell(t, copy.type), copy.text, change.text, copy.text);
    Expression result = operate(t, object, c_print(t, "update<%s>", gives), lambda);
    result.text = c_print(t, "(%s = %s, %s)", saved.text, operand.text, result.text);
    return result;
}

Expression c_atomic_assign(Translator *t, const Token *sign, Expression object, Expression operand)
{
    if (!token_is(sign, "="))
        return modify(t, sign, object, operand, true);
    return operate(t, object, "store", c_print(t, ", %s", c_convert_implicitly(t, operand, object.type).text));
}

Expression c_atomic_step(Translator *t, const Token *sign, Expression object, bool postfix)
{
    return modify(t, sign, object, c_constant(t, c_basic(C_INT), 1), !postfix);
}
