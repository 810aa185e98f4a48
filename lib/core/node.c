/* The format. After a header, nodes stand in postfix order, so a constructor appends to copies of its children:
 *
 *     kind | children << 2, words | type's kind << 2, has a type, read-only | [size, alignment] | words | [value]
 *
 * Sizes and words take 7 bits a byte. An array needs about 22 bytes at the most, so 24 nodes with 128 bytes of
 * constants always fit. */
#include "lib/core/node.h"

#include <string.h>

typedef enum { SOUND, UNMADE, TOO_LARGE, TOO_MANY, NULL_POINTER, EMPTY_LIST, BAD_TYPE, HUGE_TYPE, FLAWS } Flaw;

static const struct {
    rj_status status;
    const char *message;
} flaws[FLAWS] = {
    [UNMADE] = {RJ_ERROR_ARGUMENT, "it, or a part of it, was not made by a Ramjet constructor; initialise it"},
    [TOO_LARGE] = {RJ_ERROR_LIMIT, "it is past the limit of 24 constructors and 128 bytes of constants; "
                                   "nest less, or pass large values with rj_scalar"},
    [TOO_MANY] = {RJ_ERROR_LIMIT, "a zip or list has more than 16 members; nest it, or use a struct"},
    [NULL_POINTER] = {RJ_ERROR_ARGUMENT, "a constant or a list is a null pointer; pass its address"},
    [EMPTY_LIST] = {RJ_ERROR_ARGUMENT, "a zip or list has no members; give it at least one"},
    [BAD_TYPE] = {RJ_ERROR_TYPE, "an element type is void or not valid; make it with rj_type_of"},
    [HUGE_TYPE] = {RJ_ERROR_LIMIT, "an element is larger than 1 MiB; work on indices to it instead"},
};

enum { CAPACITY = sizeof(rj_iter) - 8, MIN_NODE_BYTES = 3, MAX_HEAD_BYTES = 48 };

typedef struct __attribute__((may_alias)) {
    uint32_t checksum; /* Of all that follows and is used. It tells a descriptor from memory that was never set. */
    uint16_t flaw, used;
    uint8_t bytes[CAPACITY];
} Descriptor;

_Static_assert(sizeof(Descriptor) == sizeof(rj_iter) && sizeof(Descriptor) == sizeof(rj_functor), "one format");

/* The last word is filled up with zeros. */
static uint32_t checksum_of(const Descriptor *descriptor)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t sum = ((uint64_t)descriptor->flaw << 16 | descriptor->used) * odd + odd;
    for (size_t at = 0; at < descriptor->used; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, descriptor->bytes + at, sizeof word);
        sum = (sum ^ sum >> 32 ^ word) * odd;
    }
    return (uint32_t)(sum >> 32);
}

static Flaw flaw_of(const Descriptor *descriptor)
{
    const bool made =
        descriptor->flaw < FLAWS && descriptor->used <= CAPACITY && descriptor->checksum == checksum_of(descriptor);
    return made ? (Flaw)descriptor->flaw : UNMADE;
}

/* ---- Writing ---- */

/* A node's head is written before it is known to fit. */
typedef union {
    Descriptor descriptor;
    rj_iter it;
    rj_functor functor;
    uint8_t bytes[sizeof(Descriptor) + MAX_HEAD_BYTES];
} Roomy;

static uint8_t *end_of(Descriptor *out)
{
    return (uint8_t *)out + offsetof(Descriptor, bytes) + out->used;
}

static void spoil(Descriptor *out, Flaw flaw)
{
    if (!out->flaw) out->flaw = (uint16_t)flaw;
}

static bool grow(Descriptor *out, size_t count)
{
    if (count > (size_t)CAPACITY - out->used) spoil(out, TOO_LARGE);
    if (!out->flaw) out->used = (uint16_t)(out->used + count);
    return !out->flaw;
}

static void append(Descriptor *out, const void *bytes, size_t count)
{
    if (grow(out, count)) memcpy(end_of(out) - count, bytes, count);
}

static void append_child(Descriptor *out, const Descriptor *child)
{
    spoil(out, flaw_of(child));
    append(out, child->bytes, child->used);
}

static uint8_t *put_word(uint8_t *at, uint64_t word)
{
    for (; word > 127; word >>= 7) *at++ = (uint8_t)(word | 128);
    *at++ = (uint8_t)word;
    return at;
}

static void append_head(Descriptor *out, const Draft *draft, size_t children)
{
    const rj_type *type = draft->type;
    size_t words = NODE_WORDS;
    while (words && !draft->words[words - 1]) words--;
    uint8_t *const head = end_of(out), *at = head;
    *at++ = (uint8_t)draft->kind;
    *at++ = (uint8_t)(children << 2 | words);
    *at++ = (uint8_t)((type ? type->kind << 2 | 2 : 0) | draft->read_only);
    if (type && type->kind == RJ_BYTES) at = put_word(put_word(at, type->size), type->alignment);
    for (size_t k = 0; k < words; k++) at = put_word(at, draft->words[k]);
    grow(out, (size_t)(at - head));
}

static Flaw flaw_in(const Draft *draft)
{
    if (draft->type && (!type_is_valid(*draft->type) || draft->type->kind == RJ_VOID)) return BAD_TYPE;
    if (draft->type && draft->type->size > MAX_ELEMENT_BYTES) return HUGE_TYPE;
    /* Kernels pass a larger element by its address, and a constant has none in device memory. */
    if (draft->kind == NODE_CONSTANT && draft->type && draft->type->size > MAX_VALUE_BYTES) return TOO_LARGE;
    if (draft->has_list && !draft->list_count) return EMPTY_LIST;
    if (draft->list_count > MAX_MEMBERS) return TOO_MANY;
    if ((draft->has_list && !draft->list) || (draft->kind == NODE_CONSTANT && !draft->value)) return NULL_POINTER;
    return SOUND;
}

static void append_node(Descriptor *out, const Draft *draft)
{
    size_t children = draft->list_count;
    for (size_t k = 0; k < COUNT_OF(draft->children); k++)
        if (draft->children[k]) append_child(out, draft->children[k]), children++;
    for (size_t k = 0; k < draft->list_count; k++) append_child(out, (const Descriptor *)draft->list + k);
    append_head(out, draft, children);
    if (draft->value && draft->type) append(out, draft->value, draft->type->size);
}

static void describe(Roomy *roomy, const Draft *draft)
{
    Descriptor *out = &roomy->descriptor;
    out->flaw = (uint16_t)flaw_in(draft), out->used = 0;
    if (!out->flaw) append_node(out, draft);
    memset(end_of(out), 0, sizeof(uint64_t));
    out->checksum = checksum_of(out);
}

rj_iter describe_iter(const Draft *draft)
{
    Roomy roomy;
    describe(&roomy, draft);
    return roomy.it;
}

rj_functor describe_functor(const Draft *draft)
{
    Roomy roomy;
    describe(&roomy, draft);
    return roomy.functor;
}

/* ---- Reading ---- */

static uint64_t get_word(const uint8_t **at)
{
    uint64_t word = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*at)++;
        word |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return word;
    }
}

static const Type *get_type(Call *call, const uint8_t **at, unsigned kind)
{
    if (kind < RJ_BYTES) return number_type(kind);
    const size_t size = get_word(at);
    return bytes_type(call, size, get_word(at));
}

Node *node_new(Call *call, NodeKind kind, const char *argument, Node *const *children, size_t count)
{
    Node *node = call_take(call, sizeof *node + count * sizeof(Node *));
    if (!node) return NULL;
    *node = (Node){.kind = kind, .argument = argument, .count = count, .children = (Node **)(node + 1)};
    for (size_t k = 0; k < count; k++) node->children[k] = children[k];
    return node;
}

/* Replaces the node's children, on top of the stack, by the node. */
static void get_node(Call *call, const uint8_t **at, const char *argument, Node **stack, size_t *depth)
{
    const uint8_t kind = *(*at)++, counts = *(*at)++, flags = *(*at)++;
    *depth -= counts >> 2;
    Node *node = node_new(call, kind, argument, stack + *depth, counts >> 2);
    stack[(*depth)++] = node;
    if (!node) return;
    node->read_only = flags & 1;
    if (flags & 2) node->type = get_type(call, at, flags >> 2);
    for (size_t k = 0; k < (counts & 3U); k++) node->words[k] = get_word(at);
    if (kind != NODE_CONSTANT || !node->type) return;
    node->value = call_copy(call, *at, node->type->size);
    *at += node->type->size;
}

static Node *decode(Call *call, const Descriptor *descriptor, const char *argument, bool functor)
{
    Flaw flaw = flaw_of(descriptor);
    Node *stack[CAPACITY / MIN_NODE_BYTES + 1];
    size_t depth = 0;
    for (const uint8_t *at = descriptor->bytes;
         !flaw && at < descriptor->bytes + descriptor->used && !call_failed(call);)
        get_node(call, &at, argument, stack, &depth);
    if (call_failed(call)) return NULL;
    if (!flaw && (depth != 1 || (stack[0]->kind >= FIRST_FUNCTOR_NODE) != functor)) flaw = UNMADE;
    return flaw ? call_fail(call, flaws[flaw].status, argument, "%s", flaws[flaw].message) : stack[0];
}

Node *decode_iter(Call *call, const rj_iter *it, const char *argument)
{
    return decode(call, (const Descriptor *)it, argument, false);
}

Node *decode_functor(Call *call, const rj_functor *functor, const char *argument)
{
    return decode(call, (const Descriptor *)functor, argument, true);
}
