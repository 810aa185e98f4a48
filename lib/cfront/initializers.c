/* Parses initializers. Designators and omitted braces are resolved into a tree of the object's parts, which is
 * then written in order and fully braced, as C++17 needs. */
#include "lib/cfront/pointers.h"
#include "lib/cfront/syntax.h"

/* An object or a part of one. Parts that have no node are zero. */
typedef struct Part {
    struct Part *parent, *sibling; /* Siblings ascend by `index`. */
    struct Part *children, *latest;
    size_t index;
    const CType *type;
    Expression value; /* Has a text if the part was given whole. */
} Part;

static Part *parse_item(Translator *t, Part *part);

/* Bit-fields that only pad take no initializer, and have no index. */
static const Member *member_at(const CType *type, size_t index)
{
    const Member *member = type->record ? type->record->members : NULL;
    while (member && (!member->text || index--))
        member = member->next;
    return member;
}

/* NULL past the end. */
static const CType *child_type(const CType *type, size_t index)
{
    if (type->kind == C_ARRAY)
        return index < (type->length ? type->length : MAX_OBJECT_BYTES) ? type->target : NULL;
    const Member *member = member_at(type, index);
    return member ? member->type : NULL;
}

static bool is_union(const CType *type)
{
    return type->record && type->record->is_union;
}

static void clear(Part *part)
{
    part->children = NULL;
    part->latest = NULL;
    part->value = (Expression){0};
}

/* Finds or adds the node for an element or a member. */
static Part *child(Translator *t, Part *parent, size_t index)
{
    const CType *type = child_type(parent->type, index);
    if (!type)
        c_refuse(t, "an initializer has more values than its object; remove the rest");
    if (parent->value.text)
        c_refuse(t, "an initializer overrides a part of an earlier value; assign to the part afterwards");

    /* Only the last member of a union to be initialized counts. */
    if (is_union(parent->type) && parent->children && parent->children->index != index)
        clear(parent);

    /* Most initializers ascend, so the search starts at the latest child if it can. */
    Part **link = parent->latest && parent->latest->index < index ? &parent->latest->sibling : &parent->children;
    while (*link && (*link)->index < index)
        link = &(*link)->sibling;
    if (!*link || (*link)->index != index)
        *link = C_NEW(t, Part, parent, *link, .index = index, .type = type);
    parent->latest = *link;
    return *link;
}

/* What an item without a designator initializes after `part`, within the braces of `whole`. */
static Part *successor(Translator *t, Part *part, Part *whole)
{
    for (;; part = part->parent) {
        const size_t next = is_union(part->parent->type) ? SIZE_MAX : part->index + 1;
        if (part->parent == whole || child_type(part->parent->type, next))
            return child(t, part->parent, next);
    }
}

static Part *named_child(Translator *t, Part *part, const Token *name)
{
    for (;;) {
        const Member *member = c_member_toward(t, part->type, name);
        size_t index = 0;
        for (const Member *other = part->type->record->members; other != member; other = other->next)
            index += other->text != NULL;
        part = child(t, part, index);
        if (member->name)
            return part;
    }
}

/* The rest of GNU C's `[first ... last] = item`. The item is read once for each element, so it may have
 * no effect. */
static Part *parse_range(Translator *t, Part *first)
{
    const uint64_t last = c_parse_constant(t).value;
    c_expect(t, "]");
    c_expect(t, "=");
    const Token *item = t->at;
    for (Part *part = first;; part = child(t, first->parent, part->index + 1)) {
        t->at = item;
        Part *filled = parse_item(t, part);
        if (!t->in_constant && !filled->value.constant)
            c_refuse(t, "a range of elements has a value that is no integer constant; fill them in a loop");
        if (part->index >= last)
            return filled;
    }
}

/* designated = ("." name | "[" constant "]")+ "=" item | ... "[" constant "..." constant "]" "=" item */
static Part *parse_designated(Translator *t, Part *part)
{
    while (!c_accept(t, "=")) {
        if (c_accept(t, ".")) {
            part = named_child(t, part, c_expect_word(t));
            continue;
        }
        c_expect(t, "[");
        part = child(t, part, c_parse_constant(t).value);
        if (c_accept(t, "..."))
            return parse_range(t, part);
        c_expect(t, "]");
    }
    return parse_item(t, part);
}

static bool holds_bytes(const CType *type)
{
    return type->kind == C_ARRAY && c_is_integer(type->target) && type->target->size == 1;
}

/* Whether the braces hold one value for the whole: a scalar, or a string for an array. */
static bool at_single_value(const Translator *t, const CType *type)
{
    const Token *end = t->at;
    while (end->kind == TOKEN_STRING)
        end++;
    return c_is_aggregate(type) ? holds_bytes(type) && end != t->at && token_in(end, ", }") : !token_is(t->at, "}");
}

/* list = ((designated | item) ("," (designated | item))* ","?)? "}" */
static void parse_list(Translator *t, Part *whole)
{
    const bool single = at_single_value(t, whole->type);
    for (Part *part = NULL; !c_accept(t, "}");) {
        if (single && !part)
            part = parse_item(t, whole);
        else if (single)
            c_unexpected(t);
        else if (token_in(t->at, ". ["))
            part = parse_designated(t, whole);
        else
            part = parse_item(t, part ? successor(t, part, whole) : child(t, whole, 0));
        if (!token_is(t->at, "}"))
            c_expect(t, ",");
    }
}

/* The array need not have room for the string's terminator. */
static void fill_string(Translator *t, Part *array, Expression string)
{
    for (size_t i = 0; i < string.type->length && child_type(array->type, i); i++)
        child(t, array, i)->value = c_constant(t, array->type->target, (uint64_t)string.string[i]);
}

static bool takes_whole(const CType *type, Expression value)
{
    if (type->kind == C_ARRAY)
        return value.string && holds_bytes(type);
    return !type->record || type->record == value.type->record;
}

/* item = "{" list | assignment
 * Returns the part that received the item: without braces, the first within `part` that can take it. */
static Part *parse_item(Translator *t, Part *part)
{
    c_enter(t);
    if (c_accept(t, "{")) {
        clear(part);
        parse_list(t, part);
    } else {
        const Expression value = c_parse_assignment(t);
        while (!takes_whole(part->type, value))
            part = child(t, part, 0);
        clear(part);
        if (part->parent && part->type->kind == C_POINTER)
            c_note_store(t, value);
        if (part->type->kind == C_ARRAY)
            fill_string(t, part, value);
        else
            part->value = c_convert_implicitly(t, value, part->type);
    }
    c_leave(t);
    return part;
}

/* Some of C's integer constants are none to C++, such as `-1 << 2` and a local const. */
static const char *value_text(Translator *t, Expression value)
{
    return value.constant && c_is_integer(value.type) ? c_constant(t, value.type, value.value).text : value.text;
}

static void write_part(Translator *t, const Part *part);

static void choose_member(Translator *t, const CType *type, size_t index)
{
    if (t->in_constant && member_at(type, index)->bit_field)
        c_refuse(t, "NVRTC cannot initialize a bit-field of a static union; put the bit-field in a struct");
    text_print(&t->out, "libc::%s<%zu>(), ", t->in_constant ? "Constant" : "Variable", index);
}

/* In a constant, NVRTC takes a class that empty braces initialize for uninitialized. Such a part is written out. */
static bool needs_own_zeros(Translator *t, const CType *type)
{
    while (type->kind == C_ARRAY)
        type = type->target;
    if (!t->in_constant || !type->record || is_union(type))
        return t->in_constant && (c_is_short_float(type) || c_is_complex(type));
    bool any = false;
    c_enter(t);
    for (const Member *member = type->record->members; member && !any; member = member->next)
        any = needs_own_zeros(t, member->type);
    c_leave(t);
    return any;
}

static void write_children(Translator *t, const Part *part)
{
    const bool writes_all = needs_own_zeros(t, part->type);
    const Part *next = part->children;
    const size_t first = next && is_union(part->type) ? next->index : 0;
    if (next && is_union(part->type))
        choose_member(t, part->type, first);
    for (size_t index = first; next || (writes_all && child_type(part->type, index)); index++) {
        text_add(&t->out, index > first ? ", " : "");
        if (next && next->index == index) {
            write_part(t, next);
            next = next->sibling;
        } else if (writes_all) {
            write_part(t, &(Part){.type = child_type(part->type, index)});
        } else {
            text_add(&t->out, "{}");
        }
    }
}

static void write_part(Translator *t, const Part *part)
{
    c_enter(t);
    if (part->value.text) {
        text_add(&t->out, value_text(t, part->value));
    } else if (c_is_short_float(part->type)) {
        text_add(&t->out, c_rounded_text(t, part->type, "0"));
    } else if (!c_is_aggregate(part->type)) {
        text_print(&t->out, "((%s)0)", c_spell(t, part->type));
    } else {
        text_print(&t->out, part->type->record ? "%s{" : "%s{{", c_spell(t, part->type));
        write_children(t, part);
        text_add(&t->out, part->type->record ? "}" : "}}");
    }
    c_leave(t);
}

/* initializer = item */
Expression c_parse_initializer(Translator *t, const CType **type)
{
    /* Build the tree. */
    Part whole = {.type = *type};
    if (whole.type->kind != C_ARRAY)
        c_size(t, whole.type);
    if (parse_item(t, &whole) != &whole)
        c_refuse(t, "an initializer lacks its braces; add them");

    /* An array without a length ends with the last element that was given. */
    if (whole.type->kind == C_ARRAY && !whole.type->length) {
        size_t length = 0;
        for (const Part *part = whole.children; part; part = part->sibling)
            length = part->index + 1;
        whole.type = c_qualified(t, c_array(t, whole.type->target, length), whole.type->qualifiers);
        *type = whole.type;
    }

    /* Write the tree. */
    const size_t mark = t->out.length;
    write_part(t, &whole);
    whole.value.text = c_take(t, mark);
    whole.value.type = whole.type;
    return whole.value;
}
