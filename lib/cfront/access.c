/* The operators that reach an object or its address: `*`, `&`, `[]` and `.`, and the decay of arrays
 * to pointers. */
#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"

/* Without the cast the address of a static object would keep its const. */
static Expression address(Translator *t, const CType *pointer, const char *text, Expression object)
{
    return (Expression){.text = c_print(t, "((%s)%s)", c_spell(t, pointer), text),
                        .type = pointer,
                        .mention = c_follow_address(object),
                        .is_data = object.is_data};
}

Expression c_value(Translator *t, Expression operand)
{
    operand = c_load_if_atomic(t, operand);
    const CType *type = c_decayed(t, operand.type);
    c_portable_if(t, operand.type->kind != C_ARRAY && operand.type->kind != C_FUNCTION);
    if (operand.type->kind == C_ARRAY)
        return address(t, type, c_print(t, "%s.at", operand.text), operand);
    if (operand.type->kind == C_FUNCTION)
        return address(t, type, operand.text, operand);
    operand.type = type;
    return operand;
}

Expression c_address_of(Translator *t, Expression object)
{
    return address(t, c_pointer(t, object.type), c_print(t, "&%s", object.text), object);
}

Expression c_dereference(Translator *t, Expression operand)
{
    operand = c_value(t, operand);
    if (operand.type->kind != C_POINTER)
        c_unexpected(t);
    c_note_access(t, operand.type->target);
    c_note_pointer_use(t, operand);
    c_note_pointer_load(t, operand.type->target);
    const bool is_data = c_is_data(operand);
    return (Expression){.text = c_print(t, "(*%s)", operand.text),
                        .type = operand.type->target,
                        .mention = c_follow_dereference(operand),
                        .is_data = is_data};
}

/* An array is indexed in place, which keeps the compiler's knowledge of a packed member's alignment. */
Expression c_subscript(Translator *t, Expression a, Expression b)
{
    a = c_load_if_atomic(t, a);
    b = c_load_if_atomic(t, b);

    /* C allows `index[array]` too. */
    if (c_is_integer(a.type) && !c_is_integer(b.type)) {
        b.text = c_print(t, "(%s)", b.text);
        return c_subscript(t, b, a);
    }
    const CType *pointer = c_decayed(t, a.type);
    if (pointer->kind != C_POINTER)
        c_unexpected(t);
    c_note_subscript(t, a, b);
    c_note_pointer_use(t, a);
    c_note_pointer_load(t, pointer->target);
    const bool is_data = c_is_data(a);
    return (Expression){.text = c_print(t, "%s%s[%s]", a.text, a.type->kind == C_ARRAY ? ".at" : "", b.text),
                        .type = pointer->target,
                        .mention = c_follow_subscript(a, b),
                        .is_data = is_data};
}

Expression c_select(Translator *t, Expression record, const Token *name)
{
    if (c_is_atomic(record.type))
        c_refuse(t, "%s is a member of an _Atomic struct; load the whole struct into a variable", c_quote(t, name));

    /* Go down through anonymous members until the named one is reached. */
    for (;;) {
        const Member *member = c_member_toward(t, record.type, name);
        c_portable_if(t, !record.type->record->is_union);
        c_note_access(t, member->type);
        c_note_pointer_load(t, member->type);
        record = (Expression){.text = c_print(t, "%s.%s", record.text, member->text),
                              .type = c_qualified(t, member->type, record.type->qualifiers),
                              .mention = c_follow_member(record, member),
                              .bits = member->bits,
                              .is_data = record.is_data};
        if (member->name)
            return record;
    }
}
