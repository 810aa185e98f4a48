/* C's types: the table of the basic ones, the derived ones, compatibility, sizes, and their spelling in C++. */
#include "lib/cfront/scope.h"

typedef enum { NO_NUMBER, SIGNED, UNSIGNED, FLOATING, COMPLEX } Class;

#define ROW(which, bytes, ...) [which] = {{which, .size = bytes, .alignment = bytes}, __VA_ARGS__}
#define PAIR(which, bytes, ...) [which] = {{which, .size = 2 * (size_t)(bytes), .alignment = bytes}, __VA_ARGS__}

/* A derived type has a row only for its class, its rank and its rj_kind. */
// clang-format off
static const struct {
    CType type;
    const char *text; /* In the generated C++. */
    Class class;
    unsigned rank;
    CKind twin; /* An integer's unsigned type, or that of a complex number's parts. */
    rj_kind kind;
} basics[] = {
    ROW(C_VOID,        0,  "void",       NO_NUMBER, 0,  C_VOID,    RJ_VOID),
    ROW(C_BOOL,        1,  "bool",       UNSIGNED,  1,  C_BOOL,    RJ_BOOL),
    ROW(C_PLAIN_SCHAR, 1,  "i8",         SIGNED,    2,  C_UCHAR,   RJ_I8),
    ROW(C_PLAIN_UCHAR, 1,  "u8",         UNSIGNED,  2,  C_UCHAR,   RJ_U8),
    ROW(C_SCHAR,       1,  "i8",         SIGNED,    2,  C_UCHAR,   RJ_I8),
    ROW(C_UCHAR,       1,  "u8",         UNSIGNED,  2,  C_UCHAR,   RJ_U8),
    ROW(C_SHORT,       2,  "i16",        SIGNED,    3,  C_USHORT,  RJ_I16),
    ROW(C_USHORT,      2,  "u16",        UNSIGNED,  3,  C_USHORT,  RJ_U16),
    ROW(C_INT,         4,  "i32",        SIGNED,    4,  C_UINT,    RJ_I32),
    ROW(C_UINT,        4,  "u32",        UNSIGNED,  4,  C_UINT,    RJ_U32),
    ROW(C_LONG,        8,  "i64",        SIGNED,    5,  C_ULONG,   RJ_I64),
    ROW(C_ULONG,       8,  "u64",        UNSIGNED,  5,  C_ULONG,   RJ_U64),
    ROW(C_LLONG,       8,  "i64",        SIGNED,    6,  C_ULLONG,  RJ_I64),
    ROW(C_ULLONG,      8,  "u64",        UNSIGNED,  6,  C_ULLONG,  RJ_U64),
    ROW(C_INT128,      16, "i128",       SIGNED,    7,  C_UINT128, RJ_I128),
    ROW(C_UINT128,     16, "u128",       UNSIGNED,  7,  C_UINT128, RJ_U128),
    ROW(C_BFLOAT,      2,  "bf16",       FLOATING,  8,  C_VOID,    RJ_BF16),
    ROW(C_HALF,        2,  "f16",        FLOATING,  9,  C_VOID,    RJ_F16),
    ROW(C_FLOAT,       4,  "f32",        FLOATING,  10, C_VOID,    RJ_F32),
    ROW(C_DOUBLE,      8,  "f64",        FLOATING,  11, C_VOID,    RJ_F64),
    ROW(C_LONG_DOUBLE, sizeof(long double), NULL, FLOATING, 12, C_VOID, RJ_BYTES),
    PAIR(C_COMPLEX_FLOAT,  4, "c32",     COMPLEX,   13, C_FLOAT,   RJ_COMPLEX_F32),
    PAIR(C_COMPLEX_DOUBLE, 8, "c64",     COMPLEX,   14, C_DOUBLE,  RJ_COMPLEX_F64),
    ROW(C_POINTER,     0,  NULL,         NO_NUMBER, 15, C_VOID,    RJ_BYTES),
    ROW(C_FUNCTION,    0,  NULL,         NO_NUMBER, 15, C_VOID,    RJ_BYTES),
    ROW(C_ARRAY,       0,  NULL,         NO_NUMBER, 15, C_VOID,    RJ_BYTES),
    ROW(C_RECORD,      0,  NULL,         NO_NUMBER, 15, C_VOID,    RJ_BYTES),
};
// clang-format on

const CType *c_basic(CKind kind)
{
    return &basics[kind].type;
}

const CType *c_char(const Translator *t)
{
    return c_basic(t->place.definition->flags & RJ_UNSIGNED_CHAR ? C_PLAIN_UCHAR : C_PLAIN_SCHAR);
}

const CType *c_pointer(Translator *t, const CType *target)
{
    return C_NEW(t, CType, C_POINTER, .size = sizeof(void *), .alignment = sizeof(void *), .target = target);
}

const CType *c_array(Translator *t, const CType *element, size_t length)
{
    const size_t size = c_size(t, element);
    const size_t alignment = c_alignment(t, element);
    if (length > MAX_OBJECT_BYTES / size)
        c_refuse(t, "an array is larger than 16 MiB; pass it with rj_bind");
    return C_NEW(t, CType, C_ARRAY, element->qualifiers, size * length, alignment, length, .target = element);
}

CType *c_copy_type(Translator *t, const CType *type)
{
    return c_duplicate(t, type, sizeof *type);
}

static const CType *with_qualifiers(Translator *t, const CType *type, unsigned qualifiers)
{
    if (type->qualifiers == qualifiers)
        return type;
    CType *copy = c_copy_type(t, type);
    copy->qualifiers = qualifiers;
    return copy;
}

const CType *c_qualified(Translator *t, const CType *type, unsigned qualifiers)
{
    return with_qualifiers(t, type, type->qualifiers | qualifiers);
}

const CType *c_unqualified(Translator *t, const CType *type)
{
    return with_qualifiers(t, type, 0);
}

const CType *c_decayed(Translator *t, const CType *type)
{
    if (type->kind == C_ARRAY)
        return c_pointer(t, c_qualified(t, type->target, type->qualifiers));
    return type->kind == C_FUNCTION ? c_pointer(t, type) : c_unqualified(t, type);
}

bool c_is_integer(const CType *type)
{
    return c_is_signed(type) || c_is_unsigned(type);
}

bool c_is_unsigned(const CType *type)
{
    return basics[type->kind].class == UNSIGNED;
}

bool c_is_signed(const CType *type)
{
    return basics[type->kind].class == SIGNED;
}

bool c_is_number(const CType *type)
{
    return basics[type->kind].class != NO_NUMBER;
}

bool c_is_short_float(const CType *type)
{
    return type->kind == C_HALF || type->kind == C_BFLOAT;
}

bool c_is_complex(const CType *type)
{
    return basics[type->kind].class == COMPLEX;
}

const CType *c_real_part(const CType *type)
{
    return c_is_complex(type) ? c_basic(basics[type->kind].twin) : type;
}

const CType *c_complex_type(Translator *t, const CType *part)
{
    if (part->kind != C_FLOAT && part->kind != C_DOUBLE)
        c_refuse(t, "the GPU has `_Complex` only of float and of double; use one of those");
    return c_basic(part->kind == C_FLOAT ? C_COMPLEX_FLOAT : C_COMPLEX_DOUBLE);
}

unsigned c_rank(const CType *type)
{
    return basics[type->kind].rank;
}

bool c_is_narrow(const CType *type)
{
    return c_is_integer(type) && c_rank(type) < basics[C_INT].rank;
}

const CType *c_unsigned_twin(const CType *type)
{
    return c_basic(basics[type->kind].twin);
}

bool c_is_aggregate(const CType *type)
{
    return type->kind == C_ARRAY || type->kind == C_RECORD;
}

bool c_is_atomic(const CType *type)
{
    return type->qualifiers & C_ATOMIC && type->kind != C_ARRAY && type->kind != C_FUNCTION;
}

bool c_is_atomic_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

rj_kind c_kind(const CType *type)
{
    return type->record && type->record->number ? type->record->number : basics[type->kind].kind;
}

static bool compatible_parameters(Translator *t, const Member *a, const Member *b)
{
    while (a && b && c_compatible(t, a->type, b->type)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

bool c_compatible(Translator *t, const CType *a, const CType *b)
{
    if (a->kind != b->kind || a->record != b->record)
        return false;
    if (a->enumeration && b->enumeration)
        return a->enumeration == b->enumeration;
    if (a->length && b->length && a->length != b->length)
        return false;
    if (a->kind == C_POINTER && a->target->qualifiers != b->target->qualifiers)
        return false;

    /* Derived types must agree in what they derive from. */
    if (!a->target)
        return true;
    c_enter(t);
    const bool same =
        c_compatible(t, a->target, b->target) && compatible_parameters(t, a->parameters, b->parameters);
    c_leave(t);
    return same;
}

bool c_holds_pointer(Translator *t, const CType *type, bool to_function)
{
    while (type->kind == C_ARRAY)
        type = type->target;
    bool found = type->kind == C_POINTER && (!to_function || type->target->kind == C_FUNCTION);
    c_enter(t);
    for (const Member *member = type->record ? type->record->members : NULL; member && !found;
         member = member->next)
        found = c_holds_pointer(t, member->type, to_function);
    c_leave(t);
    return found;
}

static _Noreturn void refuse_incomplete(Translator *t, const CType *type)
{
    if (type->kind == C_ARRAY)
        c_refuse(t,
                 "an array has a variable length or none, which the GPU does not allow; give it a constant length");
    if (!type->record || !type->record->tag)
        c_refuse(t, "a type has no size; use a complete object type");
    const Symbol *tag = c_find_tag(t->scope, type->record->tag);
    if (tag && tag->kind == SYMBOL_REFUSED)
        c_repeat_refusal(t, tag->refusal);
    c_refuse(t, "the GPU cannot see the members of %s %s; define it in %s",
             type->record->is_union ? "union" : "struct", c_quote(t, type->record->tag), c_home(t));
}

size_t c_size(Translator *t, const CType *type)
{
    const size_t size = type->record ? type->record->size : type->size;
    if (!size)
        refuse_incomplete(t, type);
    if (c_is_atomic(type) && !c_is_atomic_size(size))
        c_refuse(t,
                 "an atomic object has %zu bytes, and the GPU's have 1, 2, 4 or 8; give it one of those sizes, or "
                 "guard a plain object with an atomic_flag",
                 size);
    return size;
}

size_t c_alignment(Translator *t, const CType *type)
{
    const size_t size = c_size(t, type);
    if (c_is_atomic(type))
        return size;
    return type->record ? type->record->alignment : type->alignment;
}

static const char *spell_function(Translator *t, const CType *type)
{
    const char *text = c_spell(t, type->target);
    for (const Member *parameter = type->parameters; parameter; parameter = parameter->next)
        text = c_print(t, "%s, %s", text, c_spell(t, parameter->type));
    return c_print(t, "libc::Function<%s>", text);
}

static const char *spell(Translator *t, const CType *type)
{
    switch (type->kind) {
    case C_LONG_DOUBLE:
        c_refuse(t, "the GPU has no `long double`; use double");
    /* GNU C counts in bytes from a pointer to void. */
    case C_POINTER:
        return type->target->kind == C_VOID ? "u8 *" : c_print(t, "%s *", c_spell(t, type->target));
    case C_FUNCTION:
        return spell_function(t, type);
    case C_ARRAY:
        c_size(t, type);
        return c_print(t, "libc::Array<%s, %zu>", c_spell(t, type->target), type->length);
    case C_RECORD:
        c_need(t, type->record->piece);
        return type->record->text;
    default:
        return basics[type->kind].text;
    }
}

const char *c_spell(Translator *t, const CType *type)
{
    c_enter(t);
    const char *text = spell(t, type);
    c_leave(t);
    return text;
}
