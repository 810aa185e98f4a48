/* Which bytes of its parameters a function can read. reads.h has the method. */
#include "lib/cfront/reads.h"

#include "lib/core/basics.h"

/* Bounds the stack and the time that helpers take. Recursion ends here too. */
enum { MAX_HELPER_CALLS = 256 };

typedef enum {
    MENTION_POINTER,   /* To `offset`. If it is left so, it has escaped. */
    MENTION_OBJECT,    /* The `size` bytes at `offset`. */
    MENTION_SOMEWHERE, /* An object that lies within those, at a place that is not known. */
    MENTION_ANYWHERE,  /* An object at a distance from the pointer that is not known. */
    MENTION_PASSED,    /* To a helper, whose own mentions count from `offset`. */
    MENTION_COPIED,    /* To a variable, whose own mentions count instead. */
} MentionKind;

struct Mention {
    Mention *next;
    MentionKind kind;
    size_t parameter;
    uint64_t offset, size;
    bool is_trailing;   /* It is the last member of a struct. Compilers let such an array run on past its length. */
    bool is_subtracted; /* From a pointer into another parameter, or that one from it. */
    const Piece *helper;
    size_t helper_parameter;
};

static bool is_kind(const Mention *mention, MentionKind kind)
{
    return mention && mention->kind == kind;
}

/* What has no known size runs to the end. */
static uint64_t size_of(const CType *type)
{
    const size_t size = type->record ? type->record->size : type->size;
    return size ? size : LAST_BYTE;
}

/* ---- Variables ---- */

Mention *c_follow_parameter(Translator *t, size_t k, const CType *type)
{
    const MentionKind kind = type->kind == C_POINTER ? MENTION_POINTER : MENTION_OBJECT;
    return C_NEW(t, Mention, .kind = kind, .parameter = k, .size = size_of(type));
}

/* A copy of a struct stands for the struct, since what is not read of the copy cannot matter. */
Mention *c_follow_copy(Translator *t, Expression value)
{
    if (!value.mention)
        return NULL;
    Mention *start = c_duplicate(t, value.mention, sizeof *start);
    value.mention->kind = MENTION_COPIED;
    return start;
}

Mention *c_mention(Translator *t, const Symbol *variable)
{
    if (!variable->value.mention || !t->piece)
        return NULL;
    Mention *mention = c_duplicate(t, variable->value.mention, sizeof *mention);
    mention->next = t->piece->mentions;
    t->piece->mentions = mention;
    return mention;
}

bool c_is_from_parameter(Expression pointer)
{
    return is_kind(pointer.mention, MENTION_POINTER);
}

/* ---- Operators ---- */

Mention *c_follow_address(Expression object)
{
    Mention *mention = object.mention;
    if (!mention)
        return NULL;
    const bool is_known = mention->kind == MENTION_OBJECT;
    mention->kind = MENTION_POINTER;
    return is_known ? mention : NULL;
}

Mention *c_follow_dereference(Expression pointer)
{
    Mention *mention = pointer.mention;
    if (!is_kind(mention, MENTION_POINTER))
        return NULL;
    mention->kind = MENTION_OBJECT;
    mention->size = size_of(pointer.type->target);
    mention->is_trailing = false;
    return mention;
}

/* A negative index is a large one here. */
static bool is_small_constant(Expression index)
{
    return index.constant && c_is_integer(index.type) && index.value < LAST_BYTE;
}

Mention *c_follow_sum(Expression pointer, Expression index)
{
    Mention *mention = pointer.mention;
    if (!is_kind(mention, MENTION_POINTER) || !is_small_constant(index) || pointer.type->target->kind == C_VOID)
        return NULL;
    const uint64_t offset = mention->offset + index.value * size_of(pointer.type->target);
    if (offset >= LAST_BYTE)
        return NULL;
    mention->offset = offset;
    return mention;
}

void c_follow_difference(Expression a, Expression b)
{
    if (!c_is_from_parameter(a) || !c_is_from_parameter(b) || a.mention->parameter == b.mention->parameter)
        return;
    a.mention->is_subtracted = true;
    b.mention->is_subtracted = true;
}

Mention *c_follow_subscript(Expression base, Expression index)
{
    Mention *mention = base.mention;
    if (base.type->kind == C_ARRAY && mention) {
        if (mention->kind == MENTION_SOMEWHERE || mention->kind == MENTION_ANYWHERE)
            return mention;

        /* A variable index stays within its array. The rows of a matrix count as one array. */
        if (!index.constant || base.type->target->kind == C_ARRAY) {
            mention->kind = MENTION_SOMEWHERE;
            mention->size = mention->is_trailing ? LAST_BYTE : mention->size;
            return mention;
        }
        base.mention = c_follow_address(base);
    }
    if (is_kind(base.mention, MENTION_POINTER) && !is_small_constant(index)) {
        base.mention->kind = MENTION_ANYWHERE;
        return base.mention;
    }
    base.mention = c_follow_sum(base, index);
    return c_follow_dereference(base);
}

Mention *c_follow_member(Expression record, const Member *member)
{
    Mention *mention = record.mention;
    if (!is_kind(mention, MENTION_OBJECT))
        return mention;

    /* A bit-field may start anywhere in its first byte. */
    mention->offset += member->offset;
    mention->size = member->bit_field ? divide_up(member->bits + 7, 8) : size_of(member->type);
    mention->is_trailing = !member->next || record.type->record->is_union;
    return mention;
}

Mention *c_follow_conversion(Expression operand, const CType *type)
{
    const bool stays_pointer = type->kind == C_POINTER && is_kind(operand.mention, MENTION_POINTER);
    const bool stays_struct = type->kind == C_RECORD && is_kind(operand.mention, MENTION_OBJECT);
    return stays_pointer || stays_struct ? operand.mention : NULL;
}

/* ---- Calls ---- */

void c_follow_argument(Expression callee, size_t k, Expression argument)
{
    Mention *mention = argument.mention;
    if (!mention || !callee.function || !callee.function->piece)
        return;
    mention->kind = MENTION_PASSED;
    mention->helper = callee.function->piece;
    mention->helper_parameter = k;
}

/* None of these keeps or returns a pointer that it reads through. A string may run on past its member. */
void c_follow_library_call(Expression callee, Mention *const leading[static 2], Expression last)
{
    if (!callee.function || callee.function->piece)
        return;
    const Token *name = callee.function->name;
    const bool copies = token_in(name, "memcpy memmove");
    const bool has_count = copies || token_in(name, "memcmp strncmp strncasecmp strnlen");
    if (!has_count && !token_in(name, "strcmp strcasecmp strlen"))
        return;
    for (size_t k = copies; k < 2; k++) {
        if (!is_kind(leading[k], MENTION_POINTER))
            continue;
        leading[k]->kind = MENTION_OBJECT;
        leading[k]->size = has_count && is_small_constant(last) ? last.value : LAST_BYTE;
    }
}

/* ---- The answer ---- */

typedef struct {
    ByteSet set;
    bool escapes;
    size_t helper_calls;
} Total;

/* The function's k-th parameter lies at `base`, or points there. */
static void add_reads(Total *total, const Piece *function, size_t k, uint64_t base)
{
    if (!function->definition || ++total->helper_calls > MAX_HELPER_CALLS) {
        total->set = ALL_BYTES;
        total->escapes = true;
        return;
    }
    for (const Mention *mention = function->mentions; mention; mention = mention->next) {
        const uint64_t begin = base + mention->offset;
        if (mention->parameter != k || mention->kind == MENTION_COPIED)
            continue;
        total->escapes |= mention->kind == MENTION_POINTER;
        if (mention->kind == MENTION_POINTER || mention->kind == MENTION_ANYWHERE)
            total->set = ALL_BYTES;
        else if (mention->kind == MENTION_PASSED)
            add_reads(total, mention->helper, mention->helper_parameter, begin);
        else
            byte_set_add(&total->set, begin, begin + mention->size);
    }
}

ByteSet c_bytes_read(const Piece *root, size_t k)
{
    Total total = {0};
    add_reads(&total, root, k, 0);
    return total.set;
}

bool c_address_escapes(const Piece *root, size_t k)
{
    Total total = {0};
    add_reads(&total, root, k, 0);
    return total.escapes;
}

bool c_address_is_subtracted(const Piece *root, size_t k)
{
    for (const Mention *mention = root->mentions; mention; mention = mention->next)
        if (mention->parameter == k && mention->is_subtracted)
            return true;
    return false;
}
