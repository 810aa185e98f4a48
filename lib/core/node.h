/* Descriptors. An rj_iter or rj_functor holds the tree of constructors that the user called, packed into bytes.
 * Constructors only record their arguments; all meaning is given to them later, within a call. */
#ifndef CORE_NODE_H
#define CORE_NODE_H

#include "lib/core/buffer.h"
#include "lib/core/type.h"

typedef enum {
    /* Iterators. */
    NODE_ARRAY,
    NODE_CONSTANT,
    NODE_COUNTING,
    NODE_INDICES,
    NODE_ZIP,
    NODE_TRANSFORMED,
    NODE_TRANSFORMED_OUTPUT,
    NODE_SLICED,
    NODE_REVERSED,
    NODE_STRIDED,
    NODE_PERMUTED,
    NODE_CONVERTED,
    NODE_TRANSFORMED_INPUT_OUTPUT,
    NODE_TABULATED_OUTPUT,
    NODE_PITCHED,
    NODE_REFUSED_TENSOR,
    NODE_RANDOM,
    NODE_SHUFFLED,
    NODE_DISCARD,
    NODE_OFFSETS,
    NODE_ROWS,
    NODE_SEGMENT_NUMBERS,
    NODE_SEGMENT_RANKS,
    NODE_TRUNCATED,
    /* Functors. */
    NODE_BUILTIN,
    NODE_FUNCTION,
    NODE_DEFINITION,
    NODE_BIND,
    NODE_MEMBERS,
    NODE_MEMBER,
    NODE_NOT,
    NODE_BY,
    NODE_THREE_WAY,
    /* These never stand in a descriptor: see lib/functor/functor.h. */
    NODE_SOURCE,
    NODE_RECIPE,
    /* Nor do these, the kinds of iterator that only the library makes. */
    NODE_SEARCHED,
    NODE_SEARCHED_NEAR,
    NODE_LENGTH,
    NODE_LOOP_TEST,
    /* These stand only in a key: see call_key.h. */
    NODE_FLAWED,
    NODE_WORDS_ALONE,

    FIRST_FUNCTOR_NODE = NODE_BUILTIN,
} NodeKind;

enum { NODE_WORDS = 3 };

typedef struct Node {
    NodeKind kind;
    bool read_only;
    const Type *type;
    uint64_t words[NODE_WORDS]; /* Their meaning is the kind's own. */
    const void *value;          /* Likewise. */
    Buffer *buffer;             /* Of an array, whose first word is then an offset, or of a constant. */
    size_t count;
    struct Node **children;
    const char *argument; /* The algorithm's parameter that it came in by. */
} Node;

Node *node_new(Call *call, NodeKind kind, const char *argument, Node *const *children, size_t count);

/* A signed word, folded so that small magnitudes pack into few bytes. */
static inline uint64_t word_from_signed(ptrdiff_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline ptrdiff_t word_to_signed(uint64_t word)
{
    return (ptrdiff_t)(word & 1 ? ~(word >> 1) : word >> 1);
}

#endif
