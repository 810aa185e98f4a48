/* The types of elements: numbers, opaque bytes, and zips (tuples) of these. numbers.h has the table of numbers. */
#ifndef CORE_TYPE_H
#define CORE_TYPE_H

#include "lib/core/call.h"
#include "lib/core/numbers.h"

enum {
    KIND_ZIP = 31,
    MAX_MEMBERS = 16,
    MAX_LAYOUT = 64,
    /* A larger element is only moved, searched or sorted, and is handled by its address. */
    MAX_VALUE_BYTES = 256,
    MAX_ELEMENT_BYTES = 1 << 20,
};

_Static_assert((int)KIND_COUNT <= KIND_ZIP && KIND_ZIP < 32, "KIND_IN takes the kind of any type");

/* The numbers that a struct is made of, in order, with arrays and inner structs flattened.
 * `count` is 0 if its declaration is not such a plain list, or is not known. */
typedef struct {
    uint8_t count;
    uint8_t kinds[MAX_LAYOUT];
} Layout;

typedef struct Type {
    uint32_t kind; /* An rj_kind, or KIND_ZIP. RJ_VOID is a byte that means nothing. */
    uint32_t size, alignment;
    uint32_t count; /* Of a zip's members, which lie as in a C struct. */
    const struct Type *const *members;
    const uint32_t *offsets;
    const Layout *layout; /* Of a function's struct, or NULL. It plays no part in equality. */
    bool is_fraction;     /* A double below 1 that must stay so as a float. Nor does this play a part. */
    bool by_address;      /* Bytes that one kernel handles as if they were large. Nor does this. */
} Type;

extern const Type number_types[KIND_COUNT] __attribute__((visibility("hidden")));

/* `kind` is that of a number, or RJ_VOID. */
static inline const Type *number_type(uint32_t kind)
{
    return &number_types[kind];
}

/* The unsigned integer that has a number's size. */
static inline const Type *unsigned_twin(const Type *number)
{
    return number_type(number_info[number->kind].twin);
}

/* Of 1, 2, 4 or 8 bytes. */
const Type *unsigned_type(size_t size);
const Type *bytes_type(Call *call, size_t size, size_t alignment);
const Type *zip_type(Call *call, const Type *const *members, size_t count);

static inline bool type_is_valid(rj_type type)
{
    if (kind_is_number(type.kind))
        return type.size == number_types[type.kind].size;
    if (type.kind != RJ_BYTES)
        return type.kind == RJ_VOID;
    const bool power_of_two = type.alignment && !(type.alignment & (type.alignment - 1));
    return type.size && power_of_two && type.size % type.alignment == 0;
}

/* `type` must be valid. */
static inline const Type *type_from(Call *call, rj_type type)
{
    return type.kind == RJ_BYTES ? bytes_type(call, type.size, type.alignment) : number_type(type.kind);
}

static inline bool is_number(const Type *type)
{
    return KIND_IN(NUMBER_KINDS, type->kind);
}

/* A real one, of any size. */
static inline bool is_float(const Type *type)
{
    return KIND_IN(FLOAT_KINDS, type->kind);
}

/* Half or bfloat16. */
static inline bool is_short_float(const Type *type)
{
    return KIND_IN(SHORT_FLOAT_KINDS, type->kind);
}

static inline bool is_complex(const Type *type)
{
    return KIND_IN(COMPLEX_KINDS, type->kind);
}

/* A number that has an order. */
static inline bool is_real(const Type *type)
{
    return is_number(type) && !is_complex(type);
}

/* The type of a complex number's parts. Any other is its own. */
static inline const Type *real_part_type(const Type *type)
{
    return !is_complex(type) ? type : number_type(type->kind == RJ_COMPLEX_F32 ? RJ_F32 : RJ_F64);
}

/* Of 128 bits. */
static inline bool is_wide_integer(const Type *type)
{
    return KIND_IN(WIDE_INTEGER_KINDS, type->kind);
}

/* A number that is not standard. Programs may keep it in a struct or in integers of their own. */
static inline bool is_extended(const Type *type)
{
    return KIND_IN(NUMBER_KINDS & ~STANDARD_KINDS, type->kind);
}

/* bool is one. */
static inline bool is_integer(const Type *type)
{
    return KIND_IN(INTEGER_KINDS, type->kind);
}

/* An integer that C promotes to int, other than bool. */
static inline bool is_narrow(const Type *type)
{
    return KIND_IN(NARROW_KINDS, type->kind);
}

/* A number that C's promotions leave as it is. Built-ins compute in these. */
static inline bool is_promoted(const Type *type)
{
    return KIND_IN(PROMOTED_KINDS, type->kind);
}

/* A signed integer. */
static inline bool is_signed(const Type *type)
{
    return KIND_IN(SIGNED_KINDS, type->kind);
}

static inline bool is_zip(const Type *type)
{
    return type->kind == KIND_ZIP;
}

static inline bool is_large(const Type *type)
{
    return type->kind == RJ_BYTES && (type->size > MAX_VALUE_BYTES || type->by_address);
}

/* Appends a number, or the two parts of a complex one. False if there is no room. */
bool layout_append(Layout *layout, const Type *number);

/* Whether it or a member is large. */
bool holds_large(const Type *type);
/* False only if it is known to be made of integers. Then the grouping of operands cannot show in a result. */
bool may_hold_floats(const Type *type);
bool types_equal(const Type *a, const Type *b);
/* Whether one may stand for the other as it lies in memory, given the same size and alignment: a struct for a zip,
 * or either for a number that is not standard, since programs keep such numbers in structs of their own. */
bool stands_for(const Type *a, const Type *b);
/* Whether a function's parameter of one type takes the other with no change of bits. */
bool passes_as_bits(const Type *a, const Type *b);
/* What C's usual arithmetic conversions make of two numbers. */
const Type *common_type(const Type *a, const Type *b);
/* The greatest value of an integer type, or of a uint64_t if that is less. */
uint64_t integer_maximum(const Type *type);
/* The last of the integers from 0 on, all of which the type holds, up to UINT64_MAX. */
uint64_t highest_count(const Type *type);

/* Whether a type of number has every value of another. */
bool type_holds(const Type *wide, const Type *number);
/* A type that holds the values of both exactly, so that converting to it changes no order. NULL if none does. */
const Type *joint_type(Call *call, const Type *a, const Type *b);

/* The narrowest that built-ins compute in and that holds `length`. */
static inline const Type *index_type(size_t length)
{
    return number_type(length <= UINT32_MAX ? RJ_U32 : RJ_U64);
}

/* For messages: `type_name(type).text` lasts to the end of the statement. */
typedef struct {
    char text[96];
} TypeName;
TypeName type_name(const Type *type);

#endif
