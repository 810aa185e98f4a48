/* The format of an rj_iter or rj_functor. Most descriptors are one node, so the root stands first, as it is. The
 * nodes below it follow in postfix order, packed, so that a constructor appends its children's roots to copies of
 * what they hold:
 *
 *     PackedHead | [the size of a type that is no number] | words | [a long constant's value]
 *
 * A packed word takes only the bytes that it needs. An array needs 21 bytes at the most, unless it spans over 256
 * GiB, so 24 nodes with 128 bytes of constants always fit. A constant's value stands in its words, unless it is too
 * long for them. The bytes past those in use are not set. */
#ifndef CORE_DESCRIPTOR_H
#define CORE_DESCRIPTOR_H

#include <string.h>

#include "lib/core/node.h"

/* What a constructor found wrong. It cannot fail, so the descriptor remembers that. */
typedef enum {
    FLAW_NONE,
    FLAW_UNMADE,
    FLAW_TOO_LARGE,
    FLAW_TOO_MANY,
    FLAW_NULL_POINTER,
    FLAW_EMPTY_LIST,
    FLAW_BAD_TYPE,
    FLAW_HUGE_TYPE,
    FLAW_COUNT
} Flaw;

/* The two heads begin alike, so that those fields move from one to the other as one. See shape_in. */
typedef struct {
    uint32_t kind : 6, children : 5, read_only : 1;
    uint32_t type : 8; /* A number's kind, or KIND_COUNT plus the base-2 logarithm of any other type's alignment. */
    uint32_t lengths : 12; /* Of the words, 4 bits each. */
} PackedHead;

typedef struct {
    uint32_t kind : 6, children : 5, read_only : 1;
    uint32_t flaw : 10;
    uint32_t used : 10; /* Packed bytes. */
} RootHead;

enum {
    PACKED_SIZE_BYTES = 3,
    ROOT_WORDS = 2 + NODE_WORDS,
    PACKED_CAPACITY = sizeof(rj_iter) - ROOT_WORDS * sizeof(uint64_t),
};

typedef struct __attribute__((may_alias)) {
    RootHead head;
    uint32_t checksum; /* Of all else that is in use. It tells a descriptor from memory that was never set. */
    rj_type type;
    uint64_t words[NODE_WORDS];
    uint64_t packed[PACKED_CAPACITY / sizeof(uint64_t)]; /* The last word in use is filled up with zeros. */
} Descriptor;

_Static_assert(sizeof(Descriptor) == sizeof(rj_iter) && sizeof(Descriptor) == sizeof(rj_functor), "one format");
_Static_assert(sizeof(rj_type) == sizeof(uint64_t), "a type is one word");
_Static_assert(NODE_WORDS_ALONE < 64 && KIND_COUNT + 16 <= 256 && MAX_ELEMENT_BYTES < 1 << 8 * PACKED_SIZE_BYTES,
               "a PackedHead holds them");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's low bytes come first");

static inline bool is_long_constant(unsigned kind, size_t size)
{
    return kind == NODE_CONSTANT && size > NODE_WORDS * sizeof(uint64_t);
}

static inline uint64_t head_bits(RootHead head)
{
    uint32_t bits = 0;
    memcpy(&bits, &head, sizeof bits);
    return bits;
}

/* A node's kind, its count of children and whether it is read-only, from the bits of either head. */
static inline uint32_t shape_in(uint64_t head)
{
    return head & 0xFFF;
}

static inline uint64_t type_bits(rj_type type)
{
    uint64_t bits = 0;
    memcpy(&bits, &type, sizeof bits);
    return bits;
}

/* A polynomial in the words, whose factor needs no register. */
static inline uint32_t checksum_of(RootHead head, uint64_t type, const uint64_t *words, const uint64_t *packed)
{
    const uint64_t factor = 0x5BD1E995;
    uint64_t sum = (head_bits(head) + 1) * factor + type;
    for (size_t k = 0; k < NODE_WORDS; k++)
        sum = sum * factor + words[k];
    for (size_t k = 0; k * sizeof *packed < head.used; k++)
        sum = sum * factor + packed[k];
    return (uint32_t)(sum ^ sum >> 32);
}

static inline Flaw flaw_of(const Descriptor *descriptor)
{
    const RootHead head = descriptor->head;
    const bool made = head.flaw < FLAW_COUNT && head.used <= PACKED_CAPACITY &&
                      descriptor->checksum ==
                          checksum_of(head, type_bits(descriptor->type), descriptor->words, descriptor->packed);
    return made ? (Flaw)head.flaw : FLAW_UNMADE;
}

/* ---- Writing one. This is most of a short call's cost, so it is inlined into each constructor. ---- */

/* What a constructor records. Children are descriptors: rj_iter or rj_functor. */
typedef struct {
    NodeKind kind;
    bool read_only;
    const rj_type *type;
    uint64_t words[NODE_WORDS];
    const void *value;
    const void *children[2]; /* The second may be NULL, or both. */
    bool has_list;
    const void *list; /* More children, as an array. */
    size_t list_count;
} Draft;

/* What stands below a root, while it is packed. A whole word may be stored at its end. */
typedef struct {
    Flaw flaw;
    size_t used;
    size_t children;
    uint64_t packed[PACKED_CAPACITY / sizeof(uint64_t) + 8];
} Subtree;

/* Appends a descriptor, and all that it holds. */
void subtree_add_child(Subtree *tree, const void *child);
void subtree_add_bytes(Subtree *tree, const void *bytes, size_t count);

#define DESCRIBING static inline __attribute__((always_inline))

DESCRIBING Flaw flaw_in(const Draft *draft)
{
    if (draft->has_list && !draft->list_count)
        return FLAW_EMPTY_LIST;
    if (draft->has_list)
        return draft->list_count > MAX_MEMBERS ? FLAW_TOO_MANY : draft->list ? FLAW_NONE : FLAW_NULL_POINTER;
    if (!draft->type)
        return FLAW_NONE;

    const rj_type type = *draft->type;
    if (!type_is_valid(type) || type.kind == RJ_VOID)
        return FLAW_BAD_TYPE;
    if (type.size > MAX_ELEMENT_BYTES)
        return FLAW_HUGE_TYPE;
    if (draft->kind != NODE_CONSTANT)
        return FLAW_NONE;
    /* Kernels pass a larger element by its address, and a constant has none in device memory. */
    return type.size > MAX_VALUE_BYTES ? FLAW_TOO_LARGE : draft->value ? FLAW_NONE : FLAW_NULL_POINTER;
}

/* Into words that are zeros. The commonest size is stored as a whole word, which a later load need not wait for. */
DESCRIBING void copy_short_value(uint64_t *words, const void *value, size_t size)
{
    uint32_t half = 0;
    if (size == sizeof half) {
        memcpy(&half, value, sizeof half);
        words[0] = half;
    } else {
        WITH_SIZE(size, memcpy(words, value, bytes))
    }
}

/* Packs what stands below the root, and gives the root's own words. */
DESCRIBING void write_descriptor(const Draft *draft, Subtree *tree, uint64_t root[ROOT_WORDS])
{
    tree->flaw = flaw_in(draft);
    tree->used = 0;
    tree->children = 0;

    /* The children. */
    for (size_t k = 0; k < COUNT_OF(draft->children); k++)
        if (draft->children[k])
            subtree_add_child(tree, draft->children[k]);
    for (size_t k = 0; !tree->flaw && k < draft->list_count; k++)
        subtree_add_child(tree, (const Descriptor *)draft->list + k);

    /* A constant's value. */
    uint64_t *words = root + ROOT_WORDS - NODE_WORDS;
    for (size_t k = 0; k < NODE_WORDS; k++)
        words[k] = draft->words[k];
    if (draft->value && !tree->flaw) {
        if (is_long_constant(draft->kind, draft->type->size))
            subtree_add_bytes(tree, draft->value, draft->type->size);
        else
            copy_short_value(words, draft->value, draft->type->size);
    }

    const RootHead head = {draft->kind & 63, tree->children & 31, draft->read_only, (uint8_t)tree->flaw,
                           tree->used & 0x3FF};
    root[1] = draft->type ? type_bits(*draft->type) : 0;
    root[0] = head_bits(head) | (uint64_t)checksum_of(head, root[1], words, tree->packed) << 32;
}

/* These put a root and its subtree together. */
rj_iter iter_from_words(const uint64_t root[ROOT_WORDS], const Subtree *tree);
rj_functor functor_from_words(const uint64_t root[ROOT_WORDS], const Subtree *tree);

DESCRIBING rj_iter describe_iter(const Draft *draft)
{
    Subtree tree;
    uint64_t root[ROOT_WORDS];
    write_descriptor(draft, &tree, root);
    return iter_from_words(root, &tree);
}

DESCRIBING rj_functor describe_functor(const Draft *draft)
{
    Subtree tree;
    uint64_t root[ROOT_WORDS];
    write_descriptor(draft, &tree, root);
    return functor_from_words(root, &tree);
}

/* The same for a draft with nothing below its root, as the commonest are, with no call. It is a macro because GCC
 * builds a result in place only if the function that returns it also declares it. */
#define RETURN_LEAF(T, ...) \
    Subtree none; \
    uint64_t root[ROOT_WORDS]; \
    write_descriptor(__VA_ARGS__, &none, root); \
    T result; \
    _Pragma("GCC unroll 8") for (size_t k = 0; k < ROOT_WORDS; k++) result.opaque[k] = root[k]; \
    return result

#endif
