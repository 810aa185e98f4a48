/* Parses literals: numbers, characters and strings. All but floating literals are evaluated here and written
 * anew. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/syntax.h"
#include "lib/core/basics.h"

uint64_t c_wrap(const CType *type, uint64_t value)
{
    if (type->kind == C_BOOL)
        return value != 0;
    if (type->size >= sizeof value)
        return value;
    const uint64_t high = UINT64_MAX << 8 * type->size;
    return !c_is_unsigned(type) && value >> (8 * type->size - 1) & 1 ? value | high : value & ~high;
}

bool c_is_negative(Expression constant)
{
    return !c_is_unsigned(constant.type) && (int64_t)constant.value < 0;
}

Expression c_constant(Translator *t, const CType *type, uint64_t value)
{
    Expression e = {.type = type, .value = c_wrap(type, value), .constant = true};
    e.text = type->kind == C_INT && !c_is_negative(e) ? c_print(t, "%" PRIu64, e.value)
                                                      : c_print(t, "%s(%" PRIu64 "ull)", c_spell(t, type), e.value);
    return e;
}

/* 16 or more for what is no digit. */
static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static uint64_t read_digits(const char **at, unsigned base, size_t most)
{
    uint64_t value = 0;
    for (; most && digit_value(**at) < base; most--)
        value = value * base + digit_value(*(*at)++);
    return value;
}

static unsigned base_of(const char *number)
{
    if (number[0] != '0')
        return 10;
    return (number[1] | 32) == 'x' ? 16 : (number[1] | 32) == 'b' ? 2 : 8;
}

static bool is_floating(const Token *number)
{
    return strcspn(number->text, base_of(number->text) == 16 ? ".pP" : ".eE") < number->length;
}

static _Noreturn void refuse_number(Translator *t, const Token *number)
{
    c_refuse(t, "the type of %s has no form on the GPU; use an integer, a float or a double", c_quote(t, number));
}

/* The literal has the first type that its suffix allows and that holds it. */
static Expression integer(Translator *t, const Token *number)
{
    const unsigned base = base_of(number->text);
    const char *at = number->text + (base == 16 || base == 2 ? 2 : 0);
    const uint64_t value = read_digits(&at, base, SIZE_MAX);

    /* Read the suffix. */
    unsigned longs = 0;
    bool is_unsigned = false;
    for (; at < number->text + number->length; at++) {
        if (!strchr("uUlL", *at))
            refuse_number(t, number);
        longs += (*at | 32) == 'l';
        is_unsigned |= (*at | 32) == 'u';
    }

    /* Try the types in the order of C11 6.4.4.1. */
    static const struct {
        CKind kind;
        unsigned longs;
    } candidates[] = {{C_INT, 0}, {C_UINT, 0}, {C_LONG, 1}, {C_ULONG, 1}, {C_LLONG, 2}, {C_ULLONG, 2}};
    for (size_t k = 0; k < COUNT_OF(candidates); k++) {
        const CType *type = c_basic(candidates[k].kind);
        const bool allowed = c_is_unsigned(type) ? is_unsigned || base != 10 : !is_unsigned && value <= INT64_MAX;
        if (allowed && candidates[k].longs >= longs && c_wrap(type, value) == value)
            return c_constant(t, type, value);
    }
    refuse_number(t, number);
}

/* The length of a floating literal without its suffix. */
static size_t floating_length(const Token *number)
{
    const bool hexadecimal = base_of(number->text) == 16;
    const char *at = number->text + strspn(number->text, hexadecimal ? "0123456789.xXabcdefABCDEF" : "0123456789.");
    if ((*at | 32) == (hexadecimal ? 'p' : 'e')) {
        at += 1 + (at[1] == '+' || at[1] == '-');
        at += strspn(at, "0123456789");
    }
    return (size_t)(at - number->text);
}

static Token floating_suffix(const Token *number)
{
    const size_t length = floating_length(number);
    return (Token){.text = number->text + length, .length = number->length - length};
}

#define IMAGINARY_FLOAT_SUFFIXES "if iF If IF jf jF Jf JF fi Fi fI FI fj Fj fJ FJ"

static Expression floating(Translator *t, const Token *number)
{
    const Token suffix = floating_suffix(number);
    if (token_in(&suffix, "l L"))
        c_refuse(t, "%s is a `long double`, which the GPU lacks; drop the L", c_quote(t, number));
    const bool is_half = token_in(&suffix, "f16 F16");
    const bool is_short = is_half || token_in(&suffix, "bf16 BF16");
    const bool is_imaginary = token_in(&suffix, "i I j J " IMAGINARY_FLOAT_SUFFIXES);
    const bool is_float = is_short || token_in(&suffix, "f F " IMAGINARY_FLOAT_SUFFIXES);
    if (suffix.length && !is_float && !is_imaginary)
        refuse_number(t, number);

    /* As with gcc, a 16-bit literal has a float's precision until it is converted. Clang rounds it at once. */
    c_portable_if(t, !is_short);
    const Expression value = {
        .text = c_print(t, "%.*s%s", (int)floating_length(number), number->text, is_float ? "f" : ""),
        .type = c_basic(is_short   ? (is_half ? C_HALF : C_BFLOAT)
                        : is_float ? C_FLOAT
                                   : C_DOUBLE)};
    return is_imaginary ? c_complex_of(t, (Expression){.text = "0", .type = value.type}, value) : value;
}

bool c_at_floating(const Translator *t)
{
    return t->at->kind == TOKEN_NUMBER && is_floating(t->at);
}

/* "1.25e3" as "125e1", because the locale decides what strtod() takes for a point. */
static const char *without_point(Translator *t, const char *number)
{
    const bool hexadecimal = base_of(number) == 16;
    const int end = (int)strcspn(number, hexadecimal ? "pP" : "eE");
    const int point = (int)strcspn(number, ".");
    if (point >= end)
        return number;
    const int places = end - point - 1;
    const long exponent = number[end] ? (int)strtol(number + end + 1, NULL, 10) : 0;
    return c_print(t, "%.*s%.*s%c%ld", point, number, places, number + point + 1, hexadecimal ? 'p' : 'e',
                   exponent - (hexadecimal ? 4L : 1L) * places);
}

/* Cast to an integer, it is an integer constant. And `(double)1.5L`, which is how gcc writes DBL_MAX, needs no long
 * double unless rounding twice matters. */
Expression c_parse_floating_as(Translator *t, const CType *type)
{
    const Token *number = c_next(t);
    const Token suffix = floating_suffix(number);
    const char *text = c_print(t, "%.*s", (int)floating_length(number), number->text);
    const char *plain = without_point(t, text);
    const double value = token_in(&suffix, "f F") ? strtof(plain, NULL) : strtod(plain, NULL);
    if (type->kind == C_DOUBLE && token_in(&suffix, "l L") && (double)strtold(plain, NULL) == value)
        return (Expression){.text = text, .type = c_basic(C_DOUBLE)};
    const Expression cast = c_convert(t, floating(t, number), type);
    const bool is_plain = !suffix.length || token_in(&suffix, "f F");
    const bool folds = is_plain && type->kind != C_BOOL && c_is_integer(type) && type->size <= 8 && value < 0x1p64;
    return folds ? c_constant(t, cast.type, (uint64_t)value) : cast;
}

static char *put_utf8(char *to, uint64_t code)
{
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(more ? 0xff80u >> more | code >> 6 * more : code);
    for (int k = more - 1; k >= 0; k--)
        *to++ = (char)(0x80 | (code >> 6 * k & 0x3f));
    return to;
}

/* `*at` follows a backslash. */
static char *put_escape(char *to, const char **at)
{
    static const char letters[] = "abfnrtveE";
    static const char codes[] = "\a\b\f\n\r\t\v\033\033";

    /* Up to three octal digits. */
    if (digit_value(**at) < 8) {
        *to = (char)read_digits(at, 8, 3);
        return to + 1;
    }

    /* A universal character name, hexadecimal digits, or a single character. */
    const char letter = *(*at)++;
    const char *simple = strchr(letters, letter);
    if ((letter | 32) == 'u')
        return put_utf8(to, read_digits(at, 16, letter == 'u' ? 4 : 8));
    *to = (char)(letter == 'x' ? (char)read_digits(at, 16, SIZE_MAX) : simple ? codes[simple - letters] : letter);
    return to + 1;
}

/* Writes a literal's bytes, which are fewer than its text's, and returns their end. */
static char *put_bytes(Translator *t, char *to, const Token *literal)
{
    const char *at = literal->text + (strncmp(literal->text, "u8\"", 3) ? 0 : 2);
    if (*at != '"' && *at != '\'')
        c_refuse(t, "%s is wide; use char or integers", c_quote(t, literal));
    for (at++; at < literal->text + literal->length - 1;) {
        if (*at++ == '\\')
            to = put_escape(to, &at);
        else
            *to++ = at[-1];
    }
    return to;
}

/* character = "'" (char | escape)+ "'" */
static Expression character(Translator *t, const Token *literal)
{
    char *bytes = c_allocate(t, literal->length);
    const char *end = put_bytes(t, bytes, literal);
    uint64_t value = 0;
    for (const char *at = bytes; at < end; at++)
        value = value << 8 | (uint8_t)*at;
    return c_constant(t, c_basic(C_INT), end == bytes + 1 ? c_wrap(c_char(t), value) : value);
}

/* A constant of its own, since a cast from C++'s array of char could not initialize another constant. */
static Expression string_object(Translator *t, const char *bytes, size_t size)
{
    const Expression string = {.text = c_new_name(t, NULL), .type = c_array(t, c_char(t), size), .string = bytes};
    const size_t mark = t->out.length;
    text_print(&t->out, "static constexpr %s %s = {{", c_spell(t, string.type), string.text);
    for (size_t i = 0; i < size; i++)
        text_print(&t->out, "%d,", (int)c_wrap(c_char(t), (uint64_t)bytes[i]));
    text_add(&t->out, "}};");
    Piece *piece = C_NEW(t, Piece, .declaration = "");
    c_finish(t, piece, c_take(t, mark));
    c_need(t, piece);
    c_note_constant(t);
    return string;
}

/* string = string-literal+ */
static Expression parse_string(Translator *t)
{
    size_t capacity = 1;
    for (const Token *part = t->at; part->kind == TOKEN_STRING; part++)
        capacity += part->length;

    /* Join the parts. The cursor stays on the first, for a refusal's line. */
    char *bytes = c_allocate(t, capacity);
    char *end = bytes;
    const Token *part = t->at;
    for (; part->kind == TOKEN_STRING; part++)
        end = put_bytes(t, end, part);
    while (t->at < part)
        c_next(t);
    return string_object(t, bytes, (size_t)(end - bytes) + 1);
}

/* literal = string | character | floating | integer */
Expression c_parse_literal(Translator *t)
{
    if (t->at->kind == TOKEN_STRING)
        return parse_string(t);
    const Token *literal = c_next(t);
    if (literal->kind == TOKEN_CHARACTER)
        return character(t, literal);
    return is_floating(literal) ? floating(t, literal) : integer(t, literal);
}
