/* The floating types that are classes on the GPU: _Float16, __bf16 and the complex ones. C++ applies none of C's
 * conversions to those, so all are written out.
 *
 * C compilers compute with 16-bit floats in float, and round only at a cast or an assignment: C11's excess
 * precision. So the text of an expression of such a type may be a float, until c_convert rounds it. */
#include "lib/cfront/portability.h"
#include "lib/cfront/syntax.h"

/* ---- Operands ---- */

const char *c_rounded_text(Translator *t, const CType *type, const char *text)
{
    return c_print(t, t->in_constant ? "libc::rounded_constant<%s>((f64)(%s))" : "((%s)(%s))", c_spell(t, type),
                   text);
}

/* What an operand becomes for an operation in `common`. A real one stays real. */
static const CType *operand_type(const CType *common, const CType *own)
{
    if (c_is_short_float(common))
        return c_basic(C_FLOAT);
    return c_is_complex(own) ? common : c_real_part(common);
}

/* ---- Operators ---- */

Expression c_complex_binary(Translator *t, const Token *sign, const CType *common, Expression a, Expression b)
{
    if (token_in(sign, "< > <= >="))
        c_refuse(t, "%s is applied to a complex number, which has no order; compare creal or cabs",
                 c_quote(t, sign));
    const bool compares = c_is_comparison(sign);
    a = c_convert(t, a, compares ? common : operand_type(common, a.type));
    b = c_convert(t, b, compares ? common : operand_type(common, b.type));
    return (Expression){.text = c_print(t, "%s %.*s %s", a.text, (int)sign->length, sign->text, b.text),
                        .type = compares ? c_basic(C_INT) : common};
}

const char *c_update_text(Translator *t, char sign, const CType *common, Expression a, Expression b)
{
    return c_print(t, "libc::update<'%c', %s>(%s, %s)", sign, c_spell(t, operand_type(common, a.type)), a.text,
                   c_convert(t, b, operand_type(common, b.type)).text);
}

Expression c_complex_part(Translator *t, const Token *sign, Expression operand)
{
    const bool is_real = token_is(sign, "__real__");
    c_portable_if(t, false);
    if (!c_is_number(operand.type))
        c_refuse(t, "%s is applied to what is no number; give it a complex one", c_quote(t, sign));

    /* A real number is its own real part. */
    if (!c_is_complex(operand.type) && is_real)
        return operand;
    if (!c_is_complex(operand.type))
        return c_convert(t, (Expression){.text = c_print(t, "(void)(%s), 0", operand.text), .type = c_basic(C_INT)},
                         operand.type);
    operand = c_load_if_atomic(t, operand);
    return (Expression){.text = c_print(t, "(%s).%s", operand.text, is_real ? "re" : "im"),
                        .type = c_qualified(t, c_real_part(operand.type), operand.type->qualifiers)};
}

Expression c_conjugate(Translator *t, Expression operand)
{
    operand = c_promote(t, operand);
    const char *function = c_real_part(operand.type)->kind == C_FLOAT ? "conjf" : "conj";
    c_portable_if(t, false);
    return (Expression){.text = c_print(t, "libc::%s(%s)", function, operand.text), .type = operand.type};
}

/* ---- Making complex numbers ---- */

Expression c_complex_of(Translator *t, Expression real, Expression imaginary)
{
    const CType *type = c_complex_type(t, real.type);
    c_portable_if(t, false);
    return (Expression){.text = c_print(t, "%s(%s, %s)", c_spell(t, type), real.text, imaginary.text),
                        .type = type};
}

/* complex = "__builtin_complex" "(" assignment "," assignment ")", after the opening parenthesis */
Expression c_parse_complex(Translator *t)
{
    const Expression real = c_value(t, c_parse_assignment(t));
    c_expect(t, ",");
    return c_complex_of(t, real, c_convert_implicitly(t, c_parse_assignment(t), real.type));
}
