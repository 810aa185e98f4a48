/* Decides whether a function's text is portable: sure to be memory-safe on the GPU, and to give the same bits
 * there as under any host compiler. portability.h states the rules. */
#include "lib/cfront/portability.h"

#include <string.h>

#include "lib/cfront/syntax.h"

enum { MAX_LOCAL_BYTES = 256 };

void c_portable_if(Translator *t, bool condition)
{
    if (condition)
        return;
    if (t->piece)
        t->piece->unportable = true;
    else
        t->unportable = true;
}

/* ---- Numbers ---- */

static bool is_float(const CType *type)
{
    return type->kind == C_FLOAT || type->kind == C_DOUBLE || c_is_short_float(type);
}

/* Any operation may change the bits of a NaN: the GPU's compiler even turns a comparison into a minimum. */
static void note_operand(Translator *t, Expression operand)
{
    c_portable_if(t, c_is_number(operand.type) && !c_is_complex(operand.type) &&
                         operand.type->size <= sizeof(uint64_t));
    if (is_float(operand.type) && t->piece)
        t->piece->uses_floats = true;
}

static unsigned width_of(const CType *type)
{
    return 8 * (unsigned)type->size;
}

/* The width of a signed integer that is sure to hold the value. */
static unsigned range_bits(Expression operand)
{
    if (operand.constant) {
        const uint64_t magnitude = c_is_negative(operand) ? ~operand.value : operand.value;
        return magnitude ? 65 - (unsigned)__builtin_clzll(magnitude) : 1;
    }
    if (operand.range_bits)
        return operand.range_bits;
    return (operand.bits ? operand.bits : width_of(operand.type)) + c_is_unsigned(operand.type);
}

/* A result that needs `bits`. It may wrap only if it is unsigned. */
static unsigned note_result(Translator *t, const CType *type, unsigned bits)
{
    if (c_is_unsigned(type))
        return 0;
    c_portable_if(t, c_is_integer(type) && bits <= width_of(type));
    return bits <= width_of(type) ? bits : 0;
}

static bool is_object_pointer(const CType *type)
{
    return type->kind == C_POINTER && (c_is_number(type->target) || type->target->kind == C_RECORD);
}

unsigned c_note_conversion(Translator *t, Expression operand, const CType *type)
{
    if (type->kind == C_VOID || type->kind == C_RECORD)
        return 0;

    /* A pointer must keep its target's type. */
    if (type->kind == C_POINTER) {
        c_portable_if(t, is_object_pointer(type) && is_object_pointer(operand.type) &&
                             c_compatible(t, type->target, operand.type->target));
        return 0;
    }

    /* A float may not become an integer, since that is undefined out of range. */
    if (is_float(type) && type->kind == operand.type->kind)
        return 0;
    note_operand(t, operand);
    c_portable_if(t, type->size <= sizeof(uint64_t) && !c_is_complex(type) && !c_is_short_float(type));
    c_portable_if(t, is_float(type) || type->kind == C_BOOL || c_is_integer(operand.type));

    /* A signed type that holds the value keeps its range. */
    const bool keeps_sign = c_is_integer(operand.type) && c_is_integer(type) && !c_is_unsigned(type);
    return keeps_sign && range_bits(operand) <= width_of(type) ? range_bits(operand) : 0;
}

unsigned c_note_unary(Translator *t, const Token *sign, Expression promoted)
{
    note_operand(t, promoted);
    if (token_is(sign, "!"))
        return TRUTH_BITS;
    if (token_is(sign, "-") && c_is_integer(promoted.type))
        return note_result(t, promoted.type, range_bits(promoted) + 1);
    return 0;
}

unsigned c_note_arithmetic(Translator *t, const Token *sign, const CType *type, Expression a, Expression b)
{
    note_operand(t, a);
    note_operand(t, b);
    if (token_in(sign, "== != < > <= >="))
        return TRUTH_BITS;

    /* A host compiler may fuse or regroup arithmetic on floats, across statements and helpers too. */
    c_portable_if(t, c_is_integer(type));
    if (!c_is_integer(type))
        return 0;

    /* On integers, rule out signed overflow, division by 0 or -1, and a shift by the width or more. */
    const unsigned a_bits = range_bits(a);
    const unsigned b_bits = range_bits(b);
    const bool is_count = b.constant && b.value < width_of(type);
    switch (*sign->text) {
    case '+':
    case '-':
        return note_result(t, type, (a_bits > b_bits ? a_bits : b_bits) + 1);
    case '*':
        return note_result(t, type, a_bits + b_bits);
    case '/':
    case '%':
        c_portable_if(t, b.constant && b.value != 0 && b.value != UINT64_MAX);
        return 0;
    case '<':
        c_portable_if(t, is_count);
        return is_count ? note_result(t, type, a_bits + (unsigned)b.value) : 0;
    case '>':
        c_portable_if(t, is_count);
        return 0;
    default:
        c_portable_if(t, token_in(sign, "& | ^ &= |= ^="));
        return 0;
    }
}

void c_note_condition(Translator *t, Expression operand)
{
    note_operand(t, operand);
}

/* ---- Memory ---- */

void c_note_access(Translator *t, const CType *type)
{
    c_portable_if(t, c_is_number(type) || c_is_aggregate(type));
}

void c_note_subscript(Translator *t, Expression base, Expression index)
{
    const size_t length = base.type->kind == C_ARRAY ? base.type->length : 1;
    c_portable_if(t, index.constant && c_is_integer(index.type) && index.value < length);
    c_note_access(t, base.type->target);
}

/* A whole statement that assigns to a variable or its member. No other operand is then unsequenced with it. */
void c_note_assignment(Translator *t, const Token *start, const Token *sign)
{
    c_portable_if(t, start == t->body.statement);
    for (const Token *at = start; at < sign; at++)
        c_portable_if(t, at->kind == TOKEN_WORD || token_is(at, "."));
}

/* ---- Calls ---- */

/* The name of a function of the library, or no text for the user's own. */
static Token library_name(Expression callee)
{
    const char *colon = strrchr(callee.text, ':');
    return colon ? (Token){colon + 1, strlen(colon + 1), .kind = TOKEN_WORD} : (Token){0};
}

/* These are exact, take no pointers, and do not show the bits of a NaN. */
void c_note_call(Translator *t, Expression callee)
{
    const Token name = library_name(callee);
    if (!name.text)
        return;
    c_portable_if(t,
                  token_in(&name, "fabs fabsf floor floorf ceil ceilf trunc truncf round roundf inf inff huge_val "
                                  "huge_valf isnan isinf_sign isfinite isnormal isless islessequal isgreater "
                                  "isgreaterequal islessgreater isunordered abs labs llabs popcount popcountl "
                                  "popcountll parity parityl parityll ffs ffsl ffsll bswap16 bswap32 bswap64 "
                                  "bswap_16 bswap_32 bswap_64 uint16_identity uint32_identity uint64_identity "
                                  "expect"));
}

void c_note_argument(Translator *t, Expression callee, const Member *parameter, Expression argument)
{
    const Token name = library_name(callee);
    if (!name.text) {
        c_portable_if(t, parameter != NULL);
        return;
    }
    note_operand(t, argument);

    /* The magnitude of the least value overflows, and host compilers assume that it is not negative. */
    if (token_in(&name, "abs labs llabs"))
        note_result(t, argument.type, range_bits(argument) + 1);
}

/* ---- The verdict ---- */

/* A pointer must be to the element itself, whose size and alignment the wrapper has checked. */
static bool parameters_are_portable(const Piece *root, const rj_definition *definition)
{
    const rj_parameter *actual = definition->parameters;
    for (const Member *parameter = root->type->parameters; parameter; parameter = parameter->next) {
        const CType *type = parameter->type;
        if (type->kind == C_POINTER && (!actual->pointer || type->target->kind == C_VOID))
            return false;
        actual++;
    }
    return true;
}

/* There is no recursion if each function calls only those that are defined before it. */
static bool calls_only_earlier(const Piece *function)
{
    for (const Need *need = function->needs; need; need = need->next)
        if (need->piece->type && need->piece->order >= function->order)
            return false;
    return true;
}

/* What a call copies: the arguments and the result. */
static size_t call_bytes(Translator *t, const CType *function)
{
    size_t bytes = function->target->kind == C_VOID ? 0 : c_size(t, function->target);
    for (const Member *parameter = function->parameters; parameter; parameter = parameter->next)
        bytes += c_size(t, parameter->type);
    return bytes;
}

bool c_is_portable(Translator *t, const Piece *root, const rj_definition *definition)
{
    /* A struct's padding may differ, so the result must be a number. */
    const CType *result = root->type->target;
    if (t->unportable || !c_is_number(result) || !parameters_are_portable(root, definition))
        return false;

    /* Each piece that it reaches must be portable, with no recursion and few locals in all. */
    size_t local_bytes = 0;
    for (const Piece *piece = root; piece; piece = piece->waiting) {
        if (piece->unportable || (piece->uses_floats && is_float(result)))
            return false;
        if (!piece->type)
            continue;
        if (!calls_only_earlier(piece))
            return false;
        local_bytes += piece->local_bytes + (piece == root ? 0 : call_bytes(t, piece->type));
    }
    return local_bytes <= MAX_LOCAL_BYTES;
}
