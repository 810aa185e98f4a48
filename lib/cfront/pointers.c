/* Whether a function follows a pointer that it is given as data. pointers.h has the method. */
#include "lib/cfront/pointers.h"

#include "lib/cfront/reads.h"

void c_note_pointer_load(Translator *t, const CType *type)
{
    t->pointers.obtains_one |= type->kind == C_POINTER;
}

static bool holds_pointers(const CType *type)
{
    while (type->kind == C_ARRAY)
        type = type->target;
    return type->kind == C_POINTER;
}

/* A pointer can also be made of an integer, or be filled in under another type, as by memcpy. */
void c_note_pointer_conversion(Translator *t, Expression operand, const CType *type)
{
    if (type->kind != C_POINTER)
        return;
    if (operand.type->kind != C_POINTER)
        t->pointers.obtains_one |= !operand.constant;
    else if (!holds_pointers(type->target))
        t->pointers.obtains_one |= holds_pointers(operand.type->target);
}

void c_note_pointer_use(Translator *t, Expression value)
{
    if (value.type->kind != C_POINTER)
        return;
    t->pointers.uses_any = true;
    t->pointers.uses_unknown |= !c_is_from_parameter(value);
}

bool c_follows_pointers(const Translator *t, const Piece *root, const rj_definition *definition)
{
    /* Behind a typedef, a parameter is a pointer in the text, and data in the definition. */
    const rj_parameter *actual = definition->parameters;
    for (const Member *parameter = root->type->parameters; parameter; parameter = parameter->next, actual++)
        if (parameter->type->kind == C_POINTER && !actual->pointer && t->pointers.uses_any)
            return true;
    return t->pointers.obtains_one && t->pointers.uses_unknown;
}
