/* Parses expressions by recursive descent, from primary expressions up to the comma operator. The type and the
 * C++ text of each operation come from operators.c and access.c. */
#include <string.h>

#include "lib/cfront/cost.h"
#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"
#include "lib/core/basics.h"

static Expression parse_unary(Translator *t);

static Expression parenthesized(Translator *t, Expression e)
{
    e.text = c_print(t, "(%s)", e.text);
    return e;
}

/* name = identifier | atomic-call | lock-free-test */
static Expression parse_name(Translator *t)
{
    /* Look it up: in scope, or else as an atomic built-in, or as `__builtin_` and a function of the library. */
    Symbol *symbol = c_find(t->scope, t->at);
    Expression value;
    if (!symbol && c_parse_atomic_builtin(t, &value))
        return value;
    if (symbol && symbol->header & t->place.definition->flags)
        c_refuse(
            t,
            "%s is not the C library's, whose header the file does not include; define it in RJ_DECLARE, or include that",
            c_quote(t, t->at));
    if (!symbol)
        symbol = c_find_builtin(t, t->at);
    if (!symbol || symbol->kind != SYMBOL_VALUE)
        c_refuse_name(t, t->at);

    /* Note that the current piece uses it. */
    c_next(t);
    c_need(t, symbol->piece);
    if (symbol->is_static)
        c_note_constant(t);
    c_portable_if(t, !symbol->in_initializer && !(symbol->piece && symbol->piece->unportable));
    value = symbol->value;
    value.mention = c_mention(t, symbol);
    value.function = value.type->kind == C_FUNCTION ? symbol : NULL;
    return value;
}

/* ---- What is decided while compiling. Each function starts after the opening parenthesis. ---- */

Expression c_parse_unevaluated(Translator *t, Expression (*parse)(Translator *))
{
    const Cost before = t->cost;
    Mention *const mentions = t->piece ? t->piece->mentions : NULL;
    const Expression operand = parse(t);
    t->cost = before;
    if (t->piece)
        t->piece->mentions = mentions;
    return operand;
}

/* generic = "_Generic" "(" assignment ("," (type-name | "default") ":" assignment)+ ")"
 * Only the chosen association is translated, so the others may name what the GPU lacks. */
static Expression parse_generic(Translator *t)
{
    const Expression control = c_parse_unevaluated(t, c_parse_assignment);
    if (control.bits)
        c_refuse(t, "C compilers disagree on _Generic of a bit-field; cast it first");
    const CType *type = c_decayed(t, control.type);

    /* Find the association that matches, passing over the expressions. */
    const Token *chosen = NULL;
    for (; c_accept(t, ","); c_skip_to(t, ", )")) {
        const CType *candidate = c_accept(t, "default") ? NULL : c_parse_type_name(t);
        c_expect(t, ":");
        if (candidate ? !candidate->qualifiers && c_compatible(t, candidate, type) : !chosen)
            chosen = t->at;
    }
    if (!chosen)
        c_unexpected(t);

    /* Go back, and translate that one. */
    const Token *end = t->at;
    t->at = chosen;
    const Expression e = c_parse_assignment(t);
    if (!token_in(t->at, ", )"))
        c_unexpected(t);
    t->at = end;
    return e;
}

/* choice = "__builtin_choose_expr" "(" constant "," assignment "," assignment ")" */
static Expression parse_choice(Translator *t)
{
    const bool first = c_parse_constant(t).value;
    c_expect(t, ",");
    if (!first) {
        c_skip_to(t, ", )");
        c_expect(t, ",");
    }
    const Expression e = c_parse_assignment(t);
    if (first) {
        c_expect(t, ",");
        c_skip_to(t, ", )");
    }
    return e;
}

/* types-compatible = "__builtin_types_compatible_p" "(" type-name "," type-name ")" */
static Expression parse_types_compatible(Translator *t)
{
    const CType *first = c_parse_type_name(t);
    c_expect(t, ",");
    return c_constant(t, c_basic(C_INT), c_compatible(t, first, c_parse_type_name(t)));
}

/* is-constant = "__builtin_constant_p" "(" assignment ")" */
static Expression parse_is_constant(Translator *t)
{
    return c_constant(t, c_basic(C_INT), c_parse_unevaluated(t, c_parse_assignment).constant);
}

/* offset     = "__builtin_offsetof" "(" type-name "," designator ("." designator)* ")"
 * designator = name ("[" constant "]")* */
static Expression parse_offset(Translator *t)
{
    const CType *type = c_parse_type_name(t);
    uint64_t offset = 0;
    c_expect(t, ",");
    do {
        const Token *name = c_expect_word(t);
        /* The member may lie within anonymous ones. */
        for (const Member *member = NULL; !member || !member->name; type = member->type) {
            member = c_member_toward(t, type, name);
            offset += member->offset;
        }
        for (; type->kind == C_ARRAY && c_accept(t, "["); c_expect(t, "]")) {
            type = type->target;
            offset += c_parse_constant(t).value * c_size(t, type);
        }
    } while (c_accept(t, "."));
    return c_constant(t, c_basic(C_ULONG), offset);
}

/* primary = literal | name | "(" expression ")" | "(" statement-expression ")"
 *         | generic | choice | types-compatible | is-constant | offset | complex */
static Expression parse_primary(Translator *t)
{
    static const struct {
        const char *name;
        Expression (*parse)(Translator *);
    } forms[] = {
        {"_Generic", parse_generic},
        {"__builtin_choose_expr", parse_choice},
        {"__builtin_types_compatible_p", parse_types_compatible},
        {"__builtin_constant_p", parse_is_constant},
        {"__builtin_offsetof", parse_offset},
        {"__builtin_complex", c_parse_complex},
    };
    if (t->at->kind != TOKEN_WORD && !token_is(t->at, "(")) {
        if (t->at->kind == TOKEN_PUNCTUATOR)
            c_unexpected(t);
        return c_parse_literal(t);
    }

    /* All but a name have their contents in parentheses. Choose the parser for those. */
    Expression (*parse)(Translator *) = NULL;
    if (token_is(t->at, "("))
        parse = token_is(t->at + 1, "{") ? c_parse_statement_expression : c_parse_expression;
    for (size_t i = 0; !parse && i < COUNT_OF(forms); i++)
        if (c_accept(t, forms[i].name))
            parse = forms[i].parse;
    if (!parse)
        return parse_name(t);
    c_portable_if(t, parse == c_parse_expression || parse == parse_offset);
    c_expect(t, "(");
    const Expression e = parse(t);
    c_expect(t, ")");
    return parenthesized(t, e);
}

/* ---- Operators ---- */

/* The library keeps no pointer, and returns none but into its first argument. So any other literal is only read. */
static Expression parse_argument(Translator *t, Expression callee, size_t k)
{
    const bool named_constant = t->pointers.names_constant;
    const Expression argument = c_parse_assignment(t);
    const bool is_library = callee.function && !callee.function->piece;
    if (is_library && argument.string && (k || callee.type->target->kind != C_POINTER))
        t->pointers.names_constant = named_constant;
    return argument;
}

/* call = "(" (assignment ("," assignment)*)? ")", after the opening parenthesis
 * Arguments without a parameter are those of a type-generic built-in. The cast makes the library's result C's. */
static Expression parse_call(Translator *t, Expression callee)
{
    /* Check the callee. */
    if (callee.type->kind != C_FUNCTION)
        callee = c_dereference(t, callee);
    if (callee.type->kind != C_FUNCTION)
        c_unexpected(t);
    if (strstr(callee.text, "libc::nan") && !token_is(t->at, "\"\""))
        c_refuse(t, "a NaN has a payload; make it from its bits, through a union");
    c_note_call(t, callee);

    /* Convert each argument to its parameter's type. */
    const Member *parameter = callee.type->parameters;
    const char *arguments = "";
    Expression argument = {0};
    Mention *leading[2] = {NULL};
    for (size_t k = 0; !token_is(t->at, ")"); k++) {
        if (*arguments)
            c_expect(t, ",");
        if (!parameter && callee.type->parameters)
            c_refuse(t, "a call has too many arguments; remove the rest");
        argument = parse_argument(t, callee, k);
        if (parameter || c_is_short_float(argument.type))
            argument = c_convert_implicitly(t, argument, parameter ? parameter->type : argument.type);
        else
            argument = c_promote(t, argument);
        c_note_argument(t, callee, parameter, argument);
        c_note_pointer_use(t, argument);
        if (parameter)
            c_follow_argument(callee, k, argument);
        if (k < COUNT_OF(leading))
            leading[k] = argument.mention;
        arguments = c_print(t, "%s%s%s", arguments, *arguments ? ", " : "", argument.text);
        parameter = parameter ? parameter->next : NULL;
    }
    if (parameter)
        c_refuse(t, "a call has too few arguments; give one for each parameter");
    c_next(t);
    c_count_call(t, callee, argument);
    c_follow_library_call(callee, leading, argument);
    const CType *type = c_unqualified(t, callee.type->target);
    return (Expression){.text = c_print(t, "((%s)%s(%s))", c_spell(t, type), callee.text, arguments), .type = type};
}

/* postfix = (primary | compound-literal) (call | "[" expression "]" | "." name | "->" name | "++" | "--")* */
static Expression parse_postfix(Translator *t, Expression e)
{
    while (token_in(t->at, "( [ . -> ++ --")) {
        const Token *sign = c_next(t);
        if (token_is(sign, "(")) {
            e = parse_call(t, e);
        } else if (token_is(sign, "[")) {
            const Expression index = c_parse_expression(t);
            c_add_cost(t, index.constant ? 0 : COST_SIMPLE);
            e = c_subscript(t, e, index);
            c_expect(t, "]");
        } else if (token_in(sign, "++ --")) {
            e = c_step(t, sign, e, true);
            c_count_operator(t, sign, &e);
        } else {
            if (token_is(sign, "->"))
                e = c_dereference(t, e);
            e = c_select(t, e, c_expect_word(t));
        }
    }
    return e;
}

static bool at_type_in_parentheses(const Translator *t)
{
    return token_is(t->at, "(") && c_starts_type(t, t->at + 1);
}

static const CType *parse_type_in_parentheses(Translator *t)
{
    c_expect(t, "(");
    const CType *type = c_parse_type_name(t);
    c_expect(t, ")");
    return type;
}

/* cast = "(" type-name ")" unary | postfix that starts with a compound literal */
static Expression parse_cast(Translator *t)
{
    const CType *type = parse_type_in_parentheses(t);
    if (token_is(t->at, "{"))
        return parse_postfix(t, c_parse_compound_literal(t, type));
    if (c_at_floating(t))
        return c_parse_floating_as(t, type);
    return c_convert(t, parse_unary(t), type);
}

/* measure = ("sizeof" | "_Alignof") "(" type-name ")" | "sizeof" unary */
static Expression parse_measure(Translator *t)
{
    const bool is_size = token_is(c_next(t), "sizeof");
    const bool of_type = at_type_in_parentheses(t) && !token_is(token_skip(t->at), "{");
    if (!is_size && !of_type)
        c_refuse(t, "_Alignof is applied to an expression; apply it to a type");
    const Expression operand =
        of_type ? (Expression){.type = parse_type_in_parentheses(t)} : c_parse_unevaluated(t, parse_unary);
    if (operand.bits)
        c_refuse(t, "C compilers disagree on the size of a bit-field's value; cast it first");
    return c_constant(t, c_basic(C_ULONG), is_size ? c_size(t, operand.type) : c_alignment(t, operand.type));
}

/* prefix = ("+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" | "__real__" | "__imag__") unary */
static Expression parse_prefix(Translator *t)
{
    const Token *sign = c_next(t);
    const Expression operand = parse_unary(t);
    /* Only a whole variable is sure to be aligned. */
    if (token_is(sign, "&"))
        c_portable_if(t, t->at == sign + 2 && sign[1].kind == TOKEN_WORD);
    const Expression result = sign->length == 2 ? c_step(t, sign, operand, false) : c_unary(t, sign, operand);
    if (!token_in(sign, "* & + __real__ __imag__"))
        c_count_operator(t, sign, &result);
    return result;
}

/* unary = prefix | measure | cast | postfix */
static Expression parse_unary(Translator *t)
{
    c_enter(t);
    const bool measure =
        token_in(t->at, "sizeof _Alignof") || (token_is(t->at, "alignof") && !c_find(t->scope, t->at));
    const Expression e = token_in(t->at, "+ - ~ ! * & ++ -- __real__ __imag__") ? parse_prefix(t)
                         : measure                                              ? parse_measure(t)
                         : at_type_in_parentheses(t)                            ? parse_cast(t)
                                                     : parse_postfix(t, parse_primary(t));
    c_leave(t);
    return e;
}

/* Higher binds tighter; 0 if it is no binary operator. */
static size_t precedence(const Token *sign)
{
    static const char *const levels[] = {"",      "||",        "&&",    "|",   "^",    "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    size_t level = COUNT_OF(levels) - 1;
    while (level && !token_in(sign, levels[level]))
        level--;
    return level;
}

/* binary = unary (binary-operator unary)*, by precedence climbing
 * Reads operators that bind tighter than `looser`. */
static Expression parse_binary(Translator *t, size_t looser)
{
    Expression e = parse_unary(t);
    while (precedence(t->at) > looser) {
        const Token *sign = c_next(t);
        c_enter(t);
        e = c_binary(t, sign, e, parse_binary(t, precedence(sign)));
        c_count_operator(t, sign, &e);
        c_leave(t);
    }
    return e;
}

/* The rest of `condition ? a : b`, or of GNU C's `condition ?: b`. */
static Expression parse_branches(Translator *t, Expression condition)
{
    Expression first;
    if (token_is(t->at, ":")) {
        condition = c_promote(t, condition);
        first = c_temporary(t, condition.type);
        condition.text = c_print(t, "(%s = %s)", first.text, condition.text);
    } else {
        first = c_parse_expression(t);
    }
    c_expect(t, ":");
    c_add_cost(t, condition.constant ? 0 : COST_SIMPLE);
    return c_choose(t, condition, first, c_parse_conditional(t));
}

/* conditional = binary ("?" expression? ":" conditional)? */
Expression c_parse_conditional(Translator *t)
{
    c_enter(t);
    Expression e = parse_binary(t, 0);
    if (c_accept(t, "?"))
        e = parse_branches(t, e);
    c_leave(t);
    return e;
}

/* assignment = conditional (assignment-operator assignment)? */
Expression c_parse_assignment(Translator *t)
{
    const Token *start = t->at;
    Expression e = c_parse_conditional(t);
    if (!token_in(t->at, "= += -= *= /= %= &= |= ^= <<= >>="))
        return e;
    const Token *sign = c_next(t);
    c_note_assignment(t, start, sign);
    c_enter(t);
    const Expression value = c_parse_assignment(t);
    const bool is_to_variable = start + 1 == sign;
    if (!is_to_variable || e.is_data)
        c_note_store(t, value);
    e = c_assign(t, sign, e, value);
    c_count_operator(t, sign, &e);
    c_leave(t);
    return e;
}

/* expression = assignment ("," assignment)* */
Expression c_parse_expression(Translator *t)
{
    Expression e = c_parse_assignment(t);
    while (c_accept(t, ",")) {
        e = c_load_if_atomic(t, e);
        const Expression next = c_value(t, c_parse_assignment(t));
        e = (Expression){.text = c_print(t, "%s, %s", e.text, next.text), .type = next.type, .bits = next.bits};
    }
    return e;
}

/* constant = conditional, whose value is a known integer */
Expression c_parse_constant(Translator *t)
{
    const Expression e = c_parse_conditional(t);
    if (!e.constant || !c_is_integer(e.type))
        c_refuse(t, "a constant is not made of integers alone; write its value as an integer");
    return e;
}
