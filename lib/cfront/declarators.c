/* Parses all that spells a type: declaration specifiers, GNU attributes, declarators and type names. */
#include <string.h>

#include "lib/cfront/syntax.h"

#define STORAGE "typedef static extern auto register inline _Noreturn"
#define QUALIFIERS "const volatile restrict _Atomic"
#define SIZES "signed unsigned short long int _Complex"
#define BASES "void _Bool char float double __int128 _Float16 __bf16"

enum { MAX_ALIGNMENT = 1 << 12 };

/* Words that only some dialects reserve are keywords unless the user has declared them. */
static bool is_keyword(const Translator *t, const Token *token, const char *words)
{
    return token_in(token, words) && !c_find(t->scope, token);
}

static const CType *named_type(const Translator *t, const Token *token)
{
    const Symbol *symbol = c_find(t->scope, token);
    return symbol && symbol->kind == SYMBOL_TYPEDEF ? symbol->value.type : NULL;
}

bool c_starts_type(const Translator *t, const Token *token)
{
    return token_in(token, STORAGE " " QUALIFIERS " " SIZES " " BASES " struct union enum __attribute__") ||
           is_keyword(t, token, "__typeof__ typeof __auto_type _Alignas alignas") || named_type(t, token);
}

/* static-assertion = "_Static_assert" "(" ... ")" ";" */
bool c_skip_assertion(Translator *t)
{
    if (!is_keyword(t, t->at, "_Static_assert static_assert"))
        return false;
    t->at = token_skip(t->at + 1);
    c_expect(t, ";");
    return true;
}

/* Reads `(16)` or `(double)`. */
static void parse_alignment(Translator *t, Attributes *attributes)
{
    c_expect(t, "(");
    const uint64_t alignment =
        c_starts_type(t, t->at) ? c_alignment(t, c_parse_type_name(t)) : c_parse_constant(t).value;
    if (alignment > MAX_ALIGNMENT)
        c_refuse(t, "an alignment is over %d bytes; ask for less", MAX_ALIGNMENT);
    if (alignment > attributes->alignment)
        attributes->alignment = alignment;
    c_expect(t, ")");
}

/* attribute = name ("(" arguments ")")? */
static void parse_attribute(Translator *t, Attributes *attributes)
{
    Token name = *c_expect_word(t);

    /* `__name__` is the same as `name`. */
    if (name.length > 4 && !strncmp(name.text, "__", 2)) {
        name.text += 2;
        name.length -= 4;
    }

    /* Two attributes change a layout, and some change nothing on the GPU. The rest are refused. */
    if (token_is(&name, "aligned")) {
        parse_alignment(t, attributes);
    } else if (token_is(&name, "packed")) {
        attributes->packed = true;
    } else if (token_in(&name,
                        "always_inline artificial cold const deprecated fallthrough flatten hot leaf may_alias "
                        "noclone noinline nonnull nonstring noreturn nothrow no_sanitize pure returns_nonnull "
                        "unused used visibility warn_unused_result")) {
        if (token_is(t->at, "("))
            t->at = token_skip(t->at);
    } else {
        c_refuse(t, "the attribute %s has no form on the GPU; remove it", c_quote(t, &name));
    }
}

/* attributes = ("__attribute__" "(" "(" attribute ("," attribute)* ")" ")")* */
void c_parse_attributes(Translator *t, Attributes *attributes)
{
    while (c_accept(t, "__attribute__")) {
        c_expect(t, "(");
        c_expect(t, "(");
        while (!c_accept(t, ")"))
            if (!c_accept(t, ","))
                parse_attribute(t, attributes);
        c_expect(t, ")");
    }
}

/* Before a parenthesis, `_Atomic` is no qualifier. */
static bool at_atomic_type(const Translator *t)
{
    return token_is(t->at, "_Atomic") && token_is(t->at + 1, "(");
}

/* atomic-type = "_Atomic" "(" type-name ")" */
static const CType *parse_atomic_type(Translator *t)
{
    c_next(t);
    c_expect(t, "(");
    const CType *type = c_parse_type_name(t);
    c_expect(t, ")");
    return c_qualified(t, type, C_ATOMIC);
}

/* qualifiers = ("const" | "volatile" | "restrict" | "_Atomic")* */
static unsigned parse_qualifiers(Translator *t)
{
    unsigned qualifiers = 0;
    while (token_in(t->at, QUALIFIERS) && !at_atomic_type(t)) {
        const char initial = *c_next(t)->text;
        qualifiers |= initial == 'c'   ? C_CONST
                      : initial == 'v' ? C_VOLATILE
                      : initial == 'r' ? C_RESTRICT
                                       : C_ATOMIC;
    }
    return qualifiers;
}

/* typeof = "typeof" "(" (type-name | expression) ")" */
static const CType *parse_typeof(Translator *t)
{
    c_next(t);
    c_expect(t, "(");
    const Expression e = c_starts_type(t, t->at) ? (Expression){.type = c_parse_type_name(t)}
                                                 : c_parse_unevaluated(t, c_parse_expression);
    if (e.bits)
        c_refuse(t, "C compilers disagree on the type of a bit-field's value; cast it first");
    c_expect(t, ")");
    return e.type;
}

/* The keywords of an arithmetic type, which may come in any order. */
typedef struct {
    const Token *base;
    unsigned count, longs;
    bool is_signed, is_unsigned, is_short, is_complex;
} Keywords;

static void add_keyword(Keywords *words, const Token *word)
{
    words->count++;
    words->longs += token_is(word, "long");
    words->is_signed |= token_is(word, "signed");
    words->is_unsigned |= token_is(word, "unsigned");
    words->is_short |= token_is(word, "short");
    words->is_complex |= token_is(word, "_Complex");
    if (token_in(word, BASES))
        words->base = word;
}

static const CType *real_keyword_type(const Translator *t, Keywords words)
{
    CKind kind = words.is_short ? C_SHORT : words.longs > 1 ? C_LLONG : words.longs ? C_LONG : C_INT;
    if (words.base) {
        if (token_is(words.base, "void"))
            return c_basic(C_VOID);
        if (token_is(words.base, "_Bool"))
            return c_basic(C_BOOL);
        if (token_in(words.base, "_Float16 __bf16"))
            return c_basic(token_is(words.base, "__bf16") ? C_BFLOAT : C_HALF);
        if (token_is(words.base, "float"))
            return c_basic(C_FLOAT);
        if (token_is(words.base, "double"))
            return c_basic(words.longs ? C_LONG_DOUBLE : C_DOUBLE);
        kind = token_is(words.base, "char") ? C_SCHAR : C_INT128;
    }

    /* It is an integer. Plain `char` is a type of its own. */
    if (words.is_unsigned)
        return c_unsigned_twin(c_basic(kind));
    return kind == C_SCHAR && !words.is_signed ? c_char(t) : c_basic(kind);
}

/* Alone, `_Complex` is of double. */
static const CType *keyword_type(Translator *t, Keywords words)
{
    if (!words.is_complex)
        return real_keyword_type(t, words);
    return c_complex_type(t, words.count == 1 ? c_basic(C_DOUBLE) : real_keyword_type(t, words));
}

/* modifier = qualifiers | attributes | "_Alignas" alignment | storage-class
 * Reads what qualifies a declaration without naming its type. False if there is none. */
static bool parse_modifier(Translator *t, Declared *declared, unsigned *qualifiers)
{
    const Token *start = t->at;
    *qualifiers |= parse_qualifiers(t);
    c_parse_attributes(t, &declared->attributes);
    if (is_keyword(t, t->at, "_Alignas alignas")) {
        c_next(t);
        parse_alignment(t, &declared->attributes);
    }
    if (is_keyword(t, t->at, "_Thread_local __thread"))
        c_refuse_name(t, t->at);

    /* Of the storage classes and function specifiers, only these three matter. */
    declared->is_typedef |= token_is(t->at, "typedef");
    declared->is_static |= token_is(t->at, "static");
    declared->is_extern |= token_is(t->at, "extern");
    if (token_in(t->at, STORAGE))
        c_next(t);
    return t->at != start;
}

/* whole-type = record | enum | typeof | atomic-type | "__auto_type" | typedef-name
 * A type that is not made of keywords. NULL for __auto_type. */
static const CType *parse_whole_type(Translator *t)
{
    if (token_in(t->at, "struct union"))
        return c_parse_record(t);
    if (token_is(t->at, "enum"))
        return c_parse_enum(t);
    if (is_keyword(t, t->at, "__typeof__ typeof"))
        return parse_typeof(t);
    if (at_atomic_type(t))
        return parse_atomic_type(t);
    if (c_accept(t, "__auto_type"))
        return NULL;
    if (!named_type(t, t->at))
        c_refuse_name(t, t->at);
    return named_type(t, c_next(t));
}

/* specifiers = (modifier | type-keyword | whole-type)+ */
Declared c_parse_specifiers(Translator *t)
{
    Declared declared = {0};
    Keywords words = {0};
    unsigned qualifiers = 0;
    c_enter(t);

    /* Collect them in any order. Once there is a type, any other word starts the declarator. */
    for (bool typed = false;; typed = true) {
        while (parse_modifier(t, &declared, &qualifiers))
            continue;
        if (token_in(t->at, SIZES " " BASES))
            add_keyword(&words, c_next(t));
        else if (!typed)
            declared.type = parse_whole_type(t);
        else
            break;
    }
    c_leave(t);

    /* Make one type of them. */
    if (words.count)
        declared.type = keyword_type(t, words);
    if (declared.type)
        declared.type = c_qualified(t, declared.type, qualifiers);
    return declared;
}

/* parameters = ("void" | parameter ("," parameter)*)? ")"
 * parameter  = specifiers declarator
 * The parameters are in scope for those that follow, as in `int n, int a[n]`. */
static const Member *parse_parameters(Translator *t)
{
    Member *first = NULL;
    Member **last = &first;
    Symbol *outer = c_open_block(t);
    if (token_is(t->at, "void") && token_is(t->at + 1, ")"))
        c_next(t);
    while (!c_accept(t, ")")) {
        if (last != &first)
            c_expect(t, ",");
        if (token_is(t->at, "..."))
            c_refuse(t, "the GPU has no variable arguments; pass an array");
        /* A parameter of array or function type is a pointer. */
        const Declared specifiers = c_parse_specifiers(t);
        const Declared declared = c_parse_declarator(t, specifiers);
        const CType *type = declared.type;
        if (type->kind == C_ARRAY || type->kind == C_FUNCTION)
            type = c_decayed(t, type);
        /* Bind it, and append it to the list. */
        Member *parameter = C_NEW(t, Member, .name = declared.name, .type = type, .specified = specifiers.type,
                                  .text = c_new_name(t, declared.name));
        if (declared.name)
            c_bind(t, declared.name, SYMBOL_VALUE, type)->value.text = parameter->text;
        *last = parameter;
        last = &parameter->next;
    }
    c_close_block(t, outer);
    return first;
}

/* length = (qualifiers | "static")* assignment? "]"
 * A variable length is no length: that does for a parameter, and is refused where a size is needed. */
static size_t parse_length(Translator *t)
{
    while (parse_qualifiers(t) || c_accept(t, "static"))
        continue;
    if (c_accept(t, "]"))
        return 0;
    const Expression length = c_parse_assignment(t);
    c_expect(t, "]");
    if (length.constant && !length.value)
        c_refuse(t, "an array has a length of 0; give it an element");
    return length.constant ? length.value : 0;
}

/* suffixes = ("(" parameters | "[" length suffixes)? */
static const CType *parse_suffixes(Translator *t, const CType *type)
{
    c_enter(t);
    if (c_accept(t, "(")) {
        const Member *parameters = parse_parameters(t);
        type = C_NEW(t, CType, C_FUNCTION, .target = type, .parameters = parameters);
    } else if (c_accept(t, "[")) {
        const size_t length = parse_length(t);
        type = c_array(t, parse_suffixes(t, type), length);
    }
    c_leave(t);
    return type;
}

/* nested = "(" declarator ")" suffixes
 * In `int (*name)[3]`, what follows the parentheses applies first. */
static Declared parse_nested(Translator *t, Declared declared)
{
    const Token *open = t->at;
    t->at = token_skip(open);
    declared.type = parse_suffixes(t, declared.type);
    const Token *end = t->at;
    t->at = open + 1;
    declared = c_parse_declarator(t, declared);
    c_expect(t, ")");
    t->at = end;
    return declared;
}

/* declarator = ("*" qualifiers)* attributes (nested | name? suffixes) attributes */
Declared c_parse_declarator(Translator *t, Declared declared)
{
    if (!declared.type)
        c_unexpected(t);
    c_enter(t);
    while (c_accept(t, "*")) {
        const CType *pointer = c_pointer(t, declared.type);
        declared.type = c_qualified(t, pointer, parse_qualifiers(t));
    }
    c_parse_attributes(t, &declared.attributes);

    /* A parenthesis opens a nested declarator, unless it is the parameter list of an abstract one. */
    if (token_is(t->at, "(") && !token_is(t->at + 1, ")") && !c_starts_type(t, t->at + 1)) {
        declared = parse_nested(t, declared);
    } else {
        if (t->at->kind == TOKEN_WORD)
            declared.name = c_next(t);
        declared.type = parse_suffixes(t, declared.type);
    }
    c_parse_attributes(t, &declared.attributes);
    if (declared.attributes.packed || (declared.attributes.alignment && declared.is_typedef))
        c_refuse(t,
                 "`packed` or `aligned` is not on a whole struct; put it right after the struct's closing brace");
    c_leave(t);
    return declared;
}

/* type-name = specifiers declarator, with no name in it */
const CType *c_parse_type_name(Translator *t)
{
    const Declared declared = c_parse_declarator(t, c_parse_specifiers(t));
    if (declared.name)
        c_refuse_name(t, declared.name);
    return declared.type;
}
