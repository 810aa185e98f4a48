#include "lib/core/descriptor.h"

static uint8_t *end_of(Subtree *tree)
{
    return (uint8_t *)tree->packed + tree->used;
}

/* Takes in bytes that have been stored at the end, and fills up the last word with zeros. */
static void extend(Subtree *tree, size_t count)
{
    if (count > PACKED_CAPACITY - tree->used)
        tree->flaw = FLAW_TOO_LARGE;
    else
        tree->used += count;
    memset(end_of(tree), 0, sizeof(uint64_t));
}

void subtree_add_bytes(Subtree *tree, const void *bytes, size_t count)
{
    if (tree->flaw || !count)
        return;
    memcpy(end_of(tree), bytes, smaller(count, PACKED_CAPACITY - tree->used));
    extend(tree, count);
}

static inline void add_packed_root(Subtree *tree, const Descriptor *child)
{
    uint8_t *const start = end_of(tree);
    uint8_t *at = start + sizeof(PackedHead);
    PackedHead head = {.type = child->type.kind & 255U};

    /* The size of a type that is no number. */
    if (child->type.kind == RJ_BYTES) {
        head.type = (KIND_COUNT + (unsigned)__builtin_ctz(child->type.alignment)) & 255;
        memcpy(at, &child->type.size, sizeof child->type.size);
        at += PACKED_SIZE_BYTES;
    }

    /* Each word without its leading zero bytes. */
    unsigned lengths = 0;
    for (size_t k = 0; k < NODE_WORDS; k++) {
        const uint64_t word = child->words[k];
        if (!word)
            continue;
        const unsigned length = (63 ^ (unsigned)__builtin_clzll(word)) / 8 + 1;
        memcpy(at, &word, sizeof word);
        at += length;
        lengths |= length << 4 * k;
    }
    head.lengths = lengths & 0xFFF;

    uint32_t bits = 0;
    memcpy(&bits, &head, sizeof bits);
    bits |= shape_in(head_bits(child->head));
    memcpy(start, &bits, sizeof bits);
    extend(tree, (size_t)(at - start));
}

/* Its own children go before it, and a long constant's value after it. */
__attribute__((noinline)) static void add_with_contents(Subtree *tree, const Descriptor *child)
{
    if (child->head.children)
        subtree_add_bytes(tree, child->packed, child->head.used);
    if (!tree->flaw)
        add_packed_root(tree, child);
    if (!child->head.children)
        subtree_add_bytes(tree, child->packed, child->head.used);
}

void subtree_add_child(Subtree *tree, const void *child)
{
    const Descriptor *descriptor = child;
    if (!tree->flaw)
        tree->flaw = flaw_of(descriptor);
    if (tree->flaw)
        return;
    tree->children++;
    if (descriptor->head.used)
        add_with_contents(tree, descriptor);
    else
        add_packed_root(tree, descriptor);
}

/* Enough for a few nodes. */
enum { SHORT_WORDS = 8 };

/* GCC builds a result in its caller's memory only if every index into it is a constant, on one path. A short
 * descriptor then leaves most of its 640 bytes untouched. It is copied word by word, since a wider load would wait
 * for the stores that have just made those words. */
#define DEFINE_FROM_WORDS(T, name) \
    __attribute__((noinline)) static T name##_alone(const volatile uint64_t *root) \
    { \
        T result; \
        UNROLLED for (size_t k = 0; k < ROOT_WORDS; k++) result.opaque[k] = root[k]; \
        return result; \
    } \
    __attribute__((noinline)) static T name##_short(const volatile uint64_t *root, \
                                                    const volatile uint64_t *packed) \
    { \
        T result; \
        UNROLLED for (size_t k = 0; k < ROOT_WORDS; k++) result.opaque[k] = root[k]; \
        UNROLLED for (size_t k = 0; k < SHORT_WORDS; k++) result.opaque[ROOT_WORDS + k] = packed[k]; \
        return result; \
    } \
    __attribute__((noinline)) static T name##_long(const uint64_t *root, const uint64_t *packed) \
    { \
        T result; \
        memcpy(result.opaque, root, ROOT_WORDS * sizeof *root); \
        memcpy(result.opaque + ROOT_WORDS, packed, PACKED_CAPACITY); \
        return result; \
    } \
    T name(const uint64_t root[ROOT_WORDS], const Subtree *tree) \
    { \
        if (!tree->used) \
            return name##_alone(root); \
        if (tree->used <= SHORT_WORDS * sizeof(uint64_t)) \
            return name##_short(root, tree->packed); \
        return name##_long(root, tree->packed); \
    }
#define UNROLLED _Pragma("GCC unroll 8")
DEFINE_FROM_WORDS(rj_iter, iter_from_words)
DEFINE_FROM_WORDS(rj_functor, functor_from_words)
