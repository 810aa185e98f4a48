/* What a function does with pointers. pointers.h has the method. */
#include "lib/cfront/pointers.h"

#include "lib/cfront/reads.h"

/* ---- Pointers that it follows ---- */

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

/* ---- Addresses that it gives out ---- */

bool c_is_data(Expression pointer)
{
    const bool is_in_argument = pointer.type->kind == C_POINTER && pointer.mention && !c_is_from_parameter(pointer);
    return is_in_argument || pointer.is_data || pointer.constant;
}

static bool is_made_pointer(Expression value)
{
    return (value.type->kind == C_POINTER || value.type->kind == C_ARRAY) && !c_is_data(value);
}

void c_note_store(Translator *t, Expression value)
{
    t->pointers.stores_one |= is_made_pointer(value) && !t->in_constant;
}

void c_note_return(Translator *t, Expression value)
{
    t->piece->returns_made_pointer |= is_made_pointer(value);
}

void c_note_constant(Translator *t)
{
    t->pointers.names_constant |= !t->in_constant;
}

static bool gives_out_pointers(Translator *t, const Piece *root)
{
    if (root->returns_made_pointer)
        return true;
    bool has_room = c_holds_pointer(t, root->type->target, false);
    for (const Member *parameter = root->type->parameters; parameter; parameter = parameter->next) {
        const CType *type = parameter->type;
        if (type->kind == C_POINTER && !(type->target->qualifiers & C_CONST))
            has_room |= type->target->kind == C_VOID || c_holds_pointer(t, type->target, false);
    }
    return has_room && t->pointers.stores_one;
}

AddressUse c_address_use(Translator *t, const Piece *root, const rj_definition *definition)
{
    const bool gives_out = gives_out_pointers(t, root);
    AddressUse use = {.gives_out_constants = gives_out && t->pointers.names_constant};
    for (size_t k = 0; k < (size_t)definition->arity; k++) {
        if (!definition->parameters[k].pointer)
            continue;
        use.given_out |= (unsigned)(gives_out && c_address_escapes(root, k)) << k;
        use.subtracted |= (unsigned)c_address_is_subtracted(root, k) << k;
    }
    return use;
}
