/* Making, comparing and naming the types of elements. */
#include "lib/core/type.h"

#include <stdio.h>
#include <string.h>

#define TYPE_ROW(kind, T, ...) [kind] = {kind, .size = sizeof(T), .alignment = _Alignof(T)},
const Type number_types[KIND_COUNT] = {[RJ_VOID] = {RJ_VOID, .size = 1, .alignment = 1}, NUMBER_TYPES(TYPE_ROW, ~)};

#define INFO_ROW(kind, T, name, class, digits, rank, twin, ...) [kind] = {#T, #name, digits, rank, twin},
const NumberInfo number_info[KIND_COUNT] = {[RJ_VOID] = {.c_name = "void", .cuda_name = "u8"},
                                            NUMBER_TYPES(INFO_ROW, ~)};

const Type *unsigned_type(size_t size)
{
    return number_type(size == 1 ? RJ_U8 : size == 2 ? RJ_U16 : size == 4 ? RJ_U32 : RJ_U64);
}

const Type *bytes_type(Call *call, size_t size, size_t alignment)
{
    const Type type = {.kind = RJ_BYTES, .size = (uint32_t)size, .alignment = (uint32_t)alignment};
    return call_copy(call, &type, sizeof type);
}

const Type *zip_type(Call *call, const Type *const *members, size_t count)
{
    uint32_t *offsets = NEW(call, uint32_t, count);
    if (!offsets)
        return NULL;

    /* Lay the members out as those of a C struct. */
    size_t size = 0;
    size_t alignment = 1;
    for (size_t k = 0; k < count; k++) {
        offsets[k] = (uint32_t)round_up(size, members[k]->alignment);
        size = offsets[k] + members[k]->size;
        alignment = larger(alignment, members[k]->alignment);
    }
    const Type type = {.kind = KIND_ZIP,
                       .size = (uint32_t)round_up(size, alignment),
                       .alignment = (uint32_t)alignment,
                       .count = (uint32_t)count,
                       .members = call_copy(call, members, count * sizeof(Type *)),
                       .offsets = offsets};
    return call_copy(call, &type, sizeof type);
}

bool layout_append(Layout *layout, const Type *number)
{
    const size_t parts = is_complex(number) ? 2 : 1;
    if (layout->count + parts > MAX_LAYOUT)
        return false;
    for (size_t k = 0; k < parts; k++)
        layout->kinds[layout->count++] = (uint8_t)real_part_type(number)->kind;
    return true;
}

bool holds_large(const Type *type)
{
    for (size_t k = 0; k < type->count; k++)
        if (holds_large(type->members[k]))
            return true;
    return is_large(type);
}

bool may_hold_floats(const Type *type)
{
    for (size_t k = 0; k < type->count; k++)
        if (may_hold_floats(type->members[k]))
            return true;
    if (type->kind != RJ_BYTES)
        return is_float(real_part_type(type));

    /* A struct may, unless its layout is known and has none. */
    for (size_t k = 0; type->layout && k < type->layout->count; k++)
        if (is_float(number_type(type->layout->kinds[k])))
            return true;
    return !type->layout || !type->layout->count;
}

bool types_equal(const Type *a, const Type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->size != b->size || a->alignment != b->alignment || a->count != b->count)
        return false;
    for (size_t k = 0; k < a->count; k++)
        if (!types_equal(a->members[k], b->members[k]))
            return false;
    return true;
}

static bool is_struct_for(const Type *a, const Type *b)
{
    return a->kind == RJ_BYTES ? is_zip(b) || is_extended(b) : is_zip(a) && is_extended(b);
}

bool stands_for(const Type *a, const Type *b)
{
    return a->size == b->size && a->alignment == b->alignment && (is_struct_for(a, b) || is_struct_for(b, a));
}

bool passes_as_bits(const Type *a, const Type *b)
{
    return types_equal(a, b) || stands_for(a, b) || (is_wide_integer(a) && is_wide_integer(b));
}

const Type *common_type(const Type *a, const Type *b)
{
    const Type *higher = number_info[a->kind].rank > number_info[b->kind].rank ? a : b;
    if (is_complex(higher) && (a->kind == RJ_F64 || b->kind == RJ_F64))
        return number_type(RJ_COMPLEX_F64);
    return number_type(is_promoted(higher) ? higher->kind : is_float(higher) ? RJ_F32 : RJ_I32);
}

uint64_t integer_maximum(const Type *type)
{
    return UINT64_MAX >> (64 - smaller(number_info[type->kind].digits, 64));
}

uint64_t highest_count(const Type *type)
{
    if (type->count == 1)
        return highest_count(type->members[0]);
    if (is_float(real_part_type(type)))
        return (uint64_t)1 << number_info[type->kind].digits;
    return is_integer(type) ? integer_maximum(type) : UINT64_MAX;
}

bool type_holds(const Type *wide, const Type *number)
{
    if (is_complex(number) && !is_complex(wide))
        return false;
    wide = real_part_type(wide);
    number = real_part_type(number);

    /* Of the two short floats, one has more digits and the other more range. */
    if (is_float(number))
        return is_float(wide) && (wide->size > number->size || wide->kind == number->kind);
    return number_info[wide->kind].digits >= number_info[number->kind].digits &&
           (!is_signed(number) || is_signed(wide) || is_float(wide));
}

const Type *joint_type(Call *call, const Type *a, const Type *b)
{
    if (types_equal(a, b) || (b->kind == RJ_BYTES && is_struct_for(b, a)))
        return b;
    if (a->kind == RJ_BYTES && is_struct_for(a, b))
        return a;
    if (is_complex(a) != is_complex(b) && stands_for(a, b))
        return is_complex(a) ? a : b;

    /* Zips are joined member by member. */
    if (is_zip(a) && a->count == b->count) {
        const Type *members[MAX_MEMBERS];
        for (size_t k = 0; k < a->count; k++) {
            members[k] = joint_type(call, a->members[k], b->members[k]);
            if (!members[k])
                return NULL;
        }
        return zip_type(call, members, a->count);
    }

    /* Numbers take the first of these that holds both. */
    const Type *const candidates[] = {
        a, b, number_type(RJ_I64), number_type(RJ_F32), number_type(RJ_F64), number_type(RJ_COMPLEX_F64)};
    for (size_t k = 0; is_number(a) && is_number(b) && k < COUNT_OF(candidates); k++)
        if (type_holds(candidates[k], a) && type_holds(candidates[k], b))
            return candidates[k];
    return NULL;
}

static void append(TypeName *name, const char *text)
{
    const size_t length = strlen(name->text);
    snprintf(name->text + length, sizeof name->text - length, "%s", text);
}

TypeName type_name(const Type *type)
{
    TypeName name = {""};
    if (is_number(type) || type->kind == RJ_VOID)
        append(&name, number_info[type->kind].c_name);
    if (type->kind == RJ_BYTES)
        snprintf(name.text, sizeof name.text, "a %u-byte type aligned to %u", type->size, type->alignment);
    for (size_t k = 0; k < type->count; k++) {
        append(&name, k ? ", " : "zip(");
        append(&name, type_name(type->members[k]).text);
    }
    if (is_zip(type))
        append(&name, ")");
    return name;
}
