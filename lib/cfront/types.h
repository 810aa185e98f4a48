/* C's types, and their spelling in the generated C++. */
#ifndef CFRONT_TYPES_H
#define CFRONT_TYPES_H

#include "lib/cfront/translator.h"

/* Each has a row in the table of types.c. Their order means nothing. */
typedef enum {
    C_VOID,
    C_BOOL,
    C_PLAIN_SCHAR,
    C_PLAIN_UCHAR,
    C_SCHAR,
    C_UCHAR,
    C_SHORT,
    C_USHORT,
    C_INT,
    C_UINT,
    C_LONG,
    C_ULONG,
    C_LLONG,
    C_ULLONG,
    C_INT128,
    C_UINT128,
    C_HALF,
    C_BFLOAT,
    C_FLOAT,
    C_DOUBLE,
    C_LONG_DOUBLE,
    C_COMPLEX_FLOAT,
    C_COMPLEX_DOUBLE,
    C_POINTER,
    C_FUNCTION,
    C_ARRAY,
    C_RECORD,
} CKind;

enum { C_CONST = 1, C_VOLATILE = 2, C_RESTRICT = 4, C_ATOMIC = 8 };
enum { MAX_OBJECT_BYTES = 1 << 24 };

/* A member of a record, or a parameter of a function. */
typedef struct Member {
    struct Member *next;
    const Token *name; /* NULL if it has none. */
    const CType *type;
    const CType *specified; /* Of a parameter: its type without what the declarator adds. */
    const char *text;       /* NULL for a bit-field that only pads. */
    size_t alignment;       /* As asked for, or 0. */
    size_t offset;
    bool bit_field;
    unsigned bits;
} Member;

/* A struct or a union. */
typedef struct {
    const Token *tag;
    const char *text;
    Member *members;
    Piece *piece;
    size_t size, alignment; /* 0 until it is complete. */
    bool is_union;
    rj_kind number; /* The kind that rj_float16 or rj_bfloat16 stands for. RJ_VOID for any other. */
} Record;

struct CType {
    CKind kind;
    unsigned qualifiers;    /* An array has its element's. */
    size_t size, alignment; /* Unless it is a record. The size is 0 if unknown. */
    size_t length;          /* Of an array; 0 if unknown. */
    const CType *target;    /* What it points to, holds or returns. */
    const Member *parameters;
    Record *record;
    const void *enumeration; /* Tells one enum from another, though both are integers. */
};

const CType *c_basic(CKind kind);
const CType *c_char(const Translator *t);
const CType *c_pointer(Translator *t, const CType *target);
const CType *c_array(Translator *t, const CType *element, size_t length);
CType *c_copy_type(Translator *t, const CType *type);
const CType *c_qualified(Translator *t, const CType *type, unsigned qualifiers);
const CType *c_unqualified(Translator *t, const CType *type);
/* The type of an object's value: unqualified, with a pointer for an array or a function. */
const CType *c_decayed(Translator *t, const CType *type);

bool c_is_integer(const CType *type);
bool c_is_unsigned(const CType *type);
/* A signed integer. */
bool c_is_signed(const CType *type);
bool c_is_number(const CType *type);
/* _Float16 or __bf16. */
bool c_is_short_float(const CType *type);
bool c_is_complex(const CType *type);
/* The type of a complex number's parts. Any other is its own. */
const CType *c_real_part(const CType *type);
/* Refuses any but float and double. */
const CType *c_complex_type(Translator *t, const CType *part);
/* The conversion rank of C11 6.3.1.1, continued upwards through the floats, the complex types and then the
 * pointers. */
unsigned c_rank(const CType *type);
/* An integer that is promoted to int. */
bool c_is_narrow(const CType *type);
/* The unsigned type of an integer's rank. */
const CType *c_unsigned_twin(const CType *type);
bool c_is_aggregate(const CType *type);
/* An `_Atomic` object, and not an array of them. */
bool c_is_atomic(const CType *type);
/* Whether the GPU has atomics of this many bytes. */
bool c_is_atomic_size(uint64_t size);
/* Whether it is a pointer or has one inside; with `to_function`, only one to a function counts. */
bool c_holds_pointer(Translator *t, const CType *type, bool to_function);
/* Ignores the outermost qualifiers. */
bool c_compatible(Translator *t, const CType *a, const CType *b);

/* RJ_BYTES for all that is neither void nor one of Ramjet's numbers. */
rj_kind c_kind(const CType *type);

/* These refuse an incomplete type, and an atomic one of a size that the GPU lacks. */
size_t c_size(Translator *t, const CType *type);
size_t c_alignment(Translator *t, const CType *type);

/* C++ for a type, such that "type name" declares a variable. No qualifiers survive. */
const char *c_spell(Translator *t, const CType *type);

#endif
