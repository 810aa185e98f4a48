/* The type, the text and, for integer constants, the value of each operation. C++ applies the usual arithmetic
 * conversions as C does, so those alone are left implicit.
 *
 * Signed arithmetic wraps, as under -fwrapv. NVRTC has no such option, so what could overflow is computed in the
 * unsigned type of the same width. Casts do that, and they keep a constant expression constant. */
#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"

#define SIGN(token) (int)(token)->length, (token)->text

Expression c_convert(Translator *t, Expression operand, const CType *type)
{
    operand = c_value(t, operand);
    Expression result = {.text = operand.text, .type = c_unqualified(t, type)};
    if (c_is_aggregate(type) && !c_compatible(t, type, operand.type))
        c_refuse(t, "a value is converted to a struct or a union; initialize a member instead");
    c_note_pointer_conversion(t, operand, type);
    result.range_bits = c_note_conversion(t, operand, type);
    result.mention = c_follow_conversion(operand, type);
    result.is_data = type->kind == C_POINTER && c_is_data(operand);

    /* Write a cast, unless the type stays the same. */
    if (operand.type->kind == C_POINTER && c_is_integer(type))
        operand.text = c_print(t, "(u64)(%s)", operand.text);
    if (c_is_short_float(type))
        result.text = c_rounded_text(t, type, operand.text);
    else if (operand.bits || !c_compatible(t, type, operand.type))
        result.text = c_print(t, "((%s)(%s))", c_spell(t, type), operand.text);

    /* A constant stays one, in the width of its new type. */
    result.constant =
        operand.constant && (c_is_integer(type) || type->kind == C_POINTER) && type->size <= sizeof operand.value;
    if (result.constant)
        result.value = c_wrap(type, operand.value);
    return result;
}

Expression c_convert_implicitly(Translator *t, Expression operand, const CType *type)
{
    if (c_decayed(t, operand.type)->kind == C_POINTER && c_is_number(type) && type->kind != C_BOOL)
        c_refuse(t, "a pointer stands where a number is needed; put a `*` before it, or cast it");
    return c_convert(t, operand, type);
}

/* gcc computes with such a bit-field in its own width, and clang in 64 bits. */
static bool is_wide_field(Expression operand)
{
    return operand.bits > 32 && operand.bits < 8 * operand.type->size;
}

static _Noreturn void refuse_wide_field(Translator *t)
{
    c_refuse(t,
             "C compilers disagree on arithmetic with a bit-field of over 32 bits; cast it to a 64-bit type first");
}

static const CType *promoted_type(Translator *t, Expression operand)
{
    if (!c_is_integer(operand.type))
        return c_decayed(t, operand.type);
    if (c_is_narrow(operand.type) || (operand.bits && operand.bits < 32))
        return c_basic(C_INT);
    return c_basic(operand.bits != 32 ? operand.type->kind : c_is_unsigned(operand.type) ? C_UINT : C_INT);
}

/* For an operator, which rounds nothing to 16 bits. */
static Expression as_operand(Translator *t, Expression operand, const CType *type)
{
    if (!c_is_short_float(type))
        return c_convert(t, operand, type);
    operand = c_convert(t, operand, c_basic(C_FLOAT));
    operand.type = type;
    return operand;
}

Expression c_promote(Translator *t, Expression operand)
{
    return as_operand(t, operand, promoted_type(t, operand));
}

/* Whether the other operand makes the width of `field` irrelevant. */
static bool outranks(Expression other, Expression field)
{
    return !is_wide_field(field) || !c_is_integer(other.type) || (other.type->size >= 8 && !other.bits);
}

static const CType *common_type(Translator *t, Expression a, Expression b)
{
    const CType *x = promoted_type(t, a);
    const CType *y = promoted_type(t, b);
    const CType *high = c_rank(x) > c_rank(y) ? x : y;
    const CType *low = high == x ? y : x;
    if (c_is_complex(high) && c_rank(c_real_part(low)) > c_rank(c_real_part(high)))
        return c_complex_type(t, c_real_part(low));
    const bool too_small = c_is_signed(high) && c_is_unsigned(low) && high->size == low->size;
    return too_small ? c_unsigned_twin(high) : high;
}

static Expression folded(Expression operand, bool constant, uint64_t value)
{
    operand.constant = constant && c_is_integer(operand.type) && operand.type->size <= sizeof value;
    operand.value = operand.constant ? c_wrap(operand.type, value) : 0;
    return operand;
}

/* The unsigned type that is as wide as an integer type after promotion. */
static const char *unsigned_spelling(Translator *t, const CType *type)
{
    return c_spell(t, c_is_narrow(type) ? c_basic(C_UINT) : c_unsigned_twin(type));
}

/* C++ would not mind, since no qualifier survives the translation. */
static void check_target(Translator *t, const Token *sign, Expression operand)
{
    if (operand.type->qualifiers & C_CONST)
        c_refuse(t, "%s changes what is const; change a copy", c_quote(t, sign));
    if (operand.type->kind == C_ARRAY)
        c_refuse(t, "%s is applied to an array; apply it to each element", c_quote(t, sign));
}

static void check_operand(Translator *t, const Token *sign, Expression operand)
{
    if (operand.type->kind == C_RECORD || operand.type->kind == C_VOID)
        c_refuse(t, "%s is applied to %s; give it a number", c_quote(t, sign),
                 operand.type->record ? "a struct" : "void");
    if (!c_is_integer(operand.type) && token_in(sign, "~ % & | ^ << >> %= &= |= ^= <<= >>="))
        c_refuse(t, "%s is applied to what is no integer; cast it, or use fmod or pow", c_quote(t, sign));
}

Expression c_unary(Translator *t, const Token *sign, Expression operand)
{
    if (token_is(sign, "*"))
        return c_dereference(t, operand);
    if (token_is(sign, "&"))
        return c_address_of(t, operand);
    if (token_in(sign, "__real__ __imag__"))
        return c_complex_part(t, sign, operand);
    if (token_is(sign, "~") && c_is_complex(operand.type))
        return c_conjugate(t, operand);

    /* The rest are arithmetic, on the promoted operand. Negation wraps. */
    check_operand(t, sign, operand);
    if (is_wide_field(operand) && !token_is(sign, "!"))
        refuse_wide_field(t);
    operand = c_promote(t, operand);
    Expression result = {.type = token_is(sign, "!") ? c_basic(C_INT) : operand.type};
    result.range_bits = c_note_unary(t, sign, operand);
    if (token_is(sign, "-") && c_is_signed(operand.type))
        result.text = c_print(t, "((%s)-(%s)(%s))", c_spell(t, operand.type), unsigned_spelling(t, operand.type),
                              operand.text);
    else
        result.text = c_print(t, "%.*s %s", SIGN(sign), operand.text);

    /* Fold a constant. */
    switch (*sign->text) {
    case '-':
        return folded(result, operand.constant, -operand.value);
    case '~':
        return folded(result, operand.constant, ~operand.value);
    case '!':
        return folded(result, operand.constant, !operand.value);
    default:
        return folded(result, operand.constant, operand.value);
    }
}

/* `++` or `--` on a signed integer or a bit-field. The operand may have side effects, and no reference binds to a
 * bit-field or a packed member, so the old value is worked out from the new one. */
static const char *wrapping_step(Translator *t, char sign, Expression operand, bool postfix)
{
    const char *word = unsigned_spelling(t, operand.type);
    const char *after = c_print(t, "(%s %c= (%s)1)", operand.text, sign, word);
    if (!postfix)
        return after;
    const char *type = c_spell(t, operand.type);
    const char *before = c_print(t, "((%s)%s %c 1)", word, after, sign == '+' ? '-' : '+');
    if (!operand.bits)
        return c_print(t, "((%s)%s)", type, before);

    /* A shift up and down again extends a bit-field's value from its own width. */
    const size_t spare = 8 * operand.type->size - operand.bits;
    return c_print(t, "((%s)((%s)(%s << %zu) >> %zu))", type, type, before, spare, spare);
}

Expression c_step(Translator *t, const Token *sign, Expression operand, bool postfix)
{
    check_target(t, sign, operand);
    if (c_is_atomic(operand.type))
        return c_atomic_step(t, sign, operand, postfix);
    c_portable_if(t, false);
    Expression result = {.type = c_unqualified(t, operand.type), .bits = operand.bits};

    /* C++17 has no `++` or `--` for bool, or for a class. */
    const Expression one = c_constant(t, c_basic(C_INT), 1);
    const CType *common = common_type(t, operand, one);
    const bool needs_helper = operand.type->kind == C_BOOL || c_is_short_float(common) || c_is_complex(common);
    if (needs_helper && postfix)
        result.text =
            c_print(t, "libc::step_after(%s, %c%s)", operand.text, *sign->text, as_operand(t, one, common).text);
    else if (operand.type->kind == C_BOOL)
        result.text = c_print(t, "(%s %c= 1)", operand.text, *sign->text);
    else if (needs_helper)
        result.text = c_update_text(t, *sign->text, common, operand, one);
    else if (c_is_signed(operand.type) || operand.bits)
        result.text = wrapping_step(t, *sign->text, operand, postfix);
    else if (postfix)
        result.text = c_print(t, "%s%.*s", operand.text, SIGN(sign));
    else
        result.text = c_print(t, "%.*s %s", SIGN(sign), operand.text);
    return result;
}

static Expression join(Translator *t, const Token *sign, Expression a, Expression b, const CType *type)
{
    return (Expression){.text = c_print(t, "%s %.*s %s", a.text, SIGN(sign), b.text), .type = type};
}

/* Whether comparing it with a wide bit-field gives the same in any width. */
static bool compares_plainly(Expression operand)
{
    return c_is_unsigned(operand.type) || (operand.constant && !c_is_negative(operand));
}

/* For operands that are brought to one type, and then only compared or chosen. */
static void check_wide_comparison(Translator *t, Expression a, Expression b)
{
    if ((outranks(b, a) && outranks(a, b)) || (!c_is_unsigned(a.type) && !c_is_unsigned(b.type)))
        return;
    if (!compares_plainly(a) || !compares_plainly(b))
        refuse_wide_field(t);
}

static void check_wide_fields(Translator *t, const Token *sign, Expression a, Expression b)
{
    if (c_is_comparison(sign))
        check_wide_comparison(t, a, b);
    else if (token_in(sign, "<< >>") ? is_wide_field(a) : !outranks(b, a) || !outranks(a, b))
        refuse_wide_field(t);
}

/* Whether a division in the signed `type` could be that of the least value by -1. */
static bool division_may_overflow(const CType *type, Expression a, Expression b)
{
    if (!c_is_signed(a.type) || a.type->size < type->size || !c_is_signed(b.type))
        return false;
    return !b.constant || b.value == UINT64_MAX;
}

/* An operation in the signed `type`. */
static const char *wrapping_operation(Translator *t, const Token *sign, const CType *type, Expression a,
                                      Expression b)
{
    const char *result = c_spell(t, type);
    const char *word = unsigned_spelling(t, type);
    if (token_in(sign, "+ - *"))
        return c_print(t, "((%s)((%s)(%s) %.*s (%s)(%s)))", result, word, a.text, SIGN(sign), word, b.text);
    if (token_is(sign, "<<"))
        return c_print(t, "((%s)((%s)(%s) << %s))", result, word, a.text, b.text);
    if (token_in(sign, "/ %") && division_may_overflow(type, a, b))
        return c_print(t, "libc::%s<%s, %s>(%s, %s)", token_is(sign, "/") ? "quotient" : "remainder_of", result,
                       word, a.text, b.text);
    return join(t, sign, a, b, type).text;
}

static Expression arithmetic(Translator *t, const Token *sign, Expression a, Expression b)
{
    check_wide_fields(t, sign, a, b);

    /* Choose the type to compute in. C++ would promote a bit-field otherwise, and a class not at all. */
    const bool shift = token_in(sign, "<< >>");
    const CType *type = shift ? promoted_type(t, a) : common_type(t, a, b);
    if (c_is_complex(type))
        return c_complex_binary(t, sign, type, a, b);
    if (a.bits || c_is_short_float(a.type))
        a = c_promote(t, a);
    if (b.bits || c_is_short_float(b.type))
        b = c_promote(t, b);

    /* Write the operation, and fold it if both operands are constants. */
    const Expression result = {.text = c_is_signed(type) ? wrapping_operation(t, sign, type, a, b)
                                                         : join(t, sign, a, b, type).text,
                               .type = c_is_comparison(sign) ? c_basic(C_INT) : type,
                               .range_bits = c_note_arithmetic(t, sign, type, a, b)};
    if (!a.constant || !b.constant || (token_in(sign, "/ %") && !b.value))
        return result;
    return folded(result, true, c_fold(sign, type, c_wrap(type, a.value), c_wrap(type, b.value)));
}

Expression c_binary(Translator *t, const Token *sign, Expression a, Expression b)
{
    a = c_value(t, a);
    b = c_value(t, b);
    check_operand(t, sign, a);
    check_operand(t, sign, b);

    /* Logical operators take numbers and pointers alike. */
    if (token_in(sign, "&& ||")) {
        c_note_condition(t, a);
        c_note_condition(t, b);
        Expression result = join(t, sign, a, b, c_basic(C_INT));
        result.range_bits = TRUTH_BITS;
        return folded(result, a.constant && b.constant,
                      token_is(sign, "&&") ? a.value && b.value : a.value || b.value);
    }
    if (c_is_number(a.type) && c_is_number(b.type))
        return arithmetic(t, sign, a, b);

    /* What remains is arithmetic on a pointer, or a comparison of pointers. */
    c_portable_if(t, false);
    const CType *pointer = a.type->kind == C_POINTER ? a.type : b.type;
    if (!c_is_comparison(sign)) {
        Expression result = join(t, sign, a, b, a.type->kind == b.type->kind ? c_basic(C_LONG) : pointer);
        result.mention = token_is(sign, "+") ? c_follow_sum(a, b) : NULL;
        result.is_data = c_is_data(a.type->kind == C_POINTER ? a : b);
        c_follow_difference(a, b);
        return result;
    }
    a = c_convert(t, a, pointer);
    return join(t, sign, a, c_convert(t, b, pointer), c_basic(C_INT));
}

/* A compound assignment that computes in the signed `type`. As in wrapping_step(), the target is evaluated once and
 * in place: an unsigned right side makes the whole operation unsigned. */
static const char *wrapping_assignment(Translator *t, const Token *sign, const CType *type, Expression a,
                                       Expression b)
{
    const char *word = unsigned_spelling(t, type);
    if (token_in(sign, "+= -= *="))
        return c_print(t, "%s %.*s (%s)(%s)", a.text, SIGN(sign), word, b.text);
    if (token_is(sign, "<<="))
        return c_print(t, "%s *= (%s)1 << (%s)", a.text, word, b.text);
    if (!token_in(sign, "/= %=") || !division_may_overflow(type, a, b))
        return join(t, sign, a, b, type).text;

    /* To divide by -1 is to multiply by it, and leaves a remainder of 0. */
    const char *target = c_spell(t, a.type);
    const char *divisor = c_temporary(t, type).text;
    const char *by_minus_one = c_print(t, "%s *= (%s)%d", a.text, word, token_is(sign, "/=") ? -1 : 0);
    return c_print(t, "((%s = %s) == -1 ? (%s)(%s) : (%s)(%s %.*s %s))", divisor, b.text, target, by_minus_one,
                   target, a.text, SIGN(sign), divisor);
}

Expression c_assign(Translator *t, const Token *sign, Expression a, Expression b)
{
    check_target(t, sign, a);
    if (c_is_atomic(a.type))
        return c_atomic_assign(t, sign, a, b);
    c_portable_if(t, a.type->kind != C_POINTER);
    c_note_pointer_use(t, b);
    Expression result = {.type = c_unqualified(t, a.type), .bits = a.bits};
    if (token_is(sign, "=")) {
        result.text = join(t, sign, a, c_convert_implicitly(t, b, a.type), a.type).text;
        return result;
    }

    /* A compound assignment computes in the type that its binary operator would. */
    check_operand(t, sign, a);
    check_operand(t, sign, b);
    if (token_in(sign, "/= %="))
        check_wide_fields(t, sign, a, b);
    b = c_promote(t, b);
    const CType *type = token_in(sign, "<<= >>=") ? promoted_type(t, a) : common_type(t, a, b);
    c_note_arithmetic(t, sign, type, a, b);
    if (c_is_short_float(a.type) || c_is_complex(type))
        result.text = c_update_text(t, *sign->text, type, a, b);
    else
        result.text = c_is_signed(type) ? wrapping_assignment(t, sign, type, a, b) : join(t, sign, a, b, type).text;
    return result;
}

static bool is_null(Expression operand)
{
    const bool to_void = operand.type->kind == C_POINTER && operand.type->target->kind == C_VOID &&
                         !operand.type->target->qualifiers;
    return operand.constant && !operand.value && (to_void || c_is_integer(operand.type));
}

static const CType *choice_type(Translator *t, Expression a, Expression b)
{
    if (c_is_number(a.type) && c_is_number(b.type))
        return common_type(t, a, b);
    if (a.type->kind == C_VOID || b.type->kind == C_VOID)
        return c_basic(C_VOID);

    /* A null pointer constant takes the other branch's type. */
    if (a.type->kind != C_POINTER || (is_null(a) && b.type->kind == C_POINTER))
        return b.type;
    if (b.type->kind != C_POINTER || is_null(b))
        return a.type;

    /* Two pointers give one with the qualifiers of both, to void if their targets differ. */
    const CType *x = a.type->target;
    const CType *y = b.type->target;
    return c_pointer(t, c_qualified(t, c_compatible(t, x, y) ? x : c_basic(C_VOID), x->qualifiers | y->qualifiers));
}

Expression c_choose(Translator *t, Expression condition, Expression a, Expression b)
{
    condition = c_value(t, condition);
    a = c_value(t, a);
    b = c_value(t, b);
    c_note_condition(t, condition);
    check_wide_comparison(t, a, b);
    const bool is_data = c_is_data(a) && c_is_data(b);

    /* Convert both branches to one type. */
    const CType *type = choice_type(t, a, b);
    const unsigned bits = outranks(b, a) && outranks(a, b) ? 0 : a.bits > b.bits ? a.bits : b.bits;
    a = as_operand(t, a, type);
    b = as_operand(t, b, type);
    const Expression result = {.text = c_print(t, "%s ? %s : %s", condition.text, a.text, b.text),
                               .type = type,
                               .bits = bits,
                               .is_data = is_data};

    /* The result is a constant if the condition and the branch that it chooses are. */
    const Expression *chosen = condition.value ? &a : &b;
    return folded(result, condition.constant && chosen->constant, chosen->value);
}
