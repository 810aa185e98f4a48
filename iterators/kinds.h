/* What the files of this folder share. */
#ifndef ITERATORS_KINDS_H
#define ITERATORS_KINDS_H

#include "iterators/iterator.h"

/* X(node, function that opens it, how many of its children are iterators). Those come first, and are opened before
 * it. The opener gets them as `children`, none of them NULL, and the constructor's words in `node`. */
// clang-format off
#define ITERATOR_KINDS(X) \
    X(NODE_ARRAY, open_array, 0) \
    X(NODE_CONSTANT, open_constant, 0) \
    X(NODE_COUNTING, open_counting, 2) \
    X(NODE_INDICES, open_indices, 0) \
    X(NODE_ZIP, open_zip, MAX_MEMBERS) \
    X(NODE_TRANSFORMED, open_transformed, 1) \
    X(NODE_TRANSFORMED_OUTPUT, open_transformed_output, 1) \
    X(NODE_SLICED, open_sliced, 1) \
    X(NODE_REVERSED, open_reversed, 1) \
    X(NODE_STRIDED, open_strided, 1) \
    X(NODE_PERMUTED, open_permuted, 2) \
    X(NODE_CONVERTED, open_converted, 1) \
    X(NODE_SEGMENT_NUMBERS, open_segment_numbers, 1) \
    X(NODE_SEGMENT_RANKS, open_segment_ranks, 1) \
    X(NODE_OFFSETS, open_offsets, 1) \
    X(NODE_ROWS, open_rows, 0) \
    X(NODE_TRANSFORMED_INPUT_OUTPUT, open_transformed_input_output, 1) \
    X(NODE_TABULATED_OUTPUT, open_tabulated_output, 0) \
    X(NODE_PITCHED, open_pitched, 0) \
    X(NODE_REFUSED_TENSOR, open_refused_tensor, 0) \
    X(NODE_RANDOM, open_random, 0) \
    X(NODE_SHUFFLED, open_shuffled, 1) \
    X(NODE_TRUNCATED, open_truncated, 2) \
    X(NODE_DISCARD, open_discard, 0)
// clang-format on

/* The least that any system has. */
enum { PAGE_BYTES = 4096 };

typedef Iter *Opener(Call *call, const Node *node, Iter *const *children);
#define DECLARE_OPENER(node, opener, iterators) Opener opener;
ITERATOR_KINDS(DECLARE_OPENER)

/* An unbounded node. It takes the argument of the first child that has one. */
Iter *iter_new(Call *call, const IterKind *kind, const Type *type, Iter *const *children, size_t count);
Iter *iter_copy(Call *call, const Iter *it);
/* Each adds a prerequisite, with an array of that length unless it is 0, and returns the array. */
Iter *require_check(Call *call, Iter *segments, Length length);
Iter *require_copy(Call *call, Iter *source, Length length);
/* An output that applies `formula`, and hands the result to `out`, which has the result's type. */
Iter *written_through(Call *call, Iter *out, Formula *formula);

/* The first element of an iterator of uint64_t. */
uint64_t read_number(const Iter *it, Batch *batch);

/* What `counting` gives for a start and a step that 64 bits cannot hold. */
Iter *wide_counting(Call *call, Iter *first, Iter *step);

/* The number of an element of a computed sequence. A kernel has it as NUMBER_TEXT, for element `i + k`, if the
 * kind's arguments begin with pack_numbering(), which takes two words. */
static inline size_t number_at(const Iter *it, Positions at, size_t i)
{
    return it->first + position(at, i) * (size_t)it->step;
}

#define NUMBER_TEXT "(p.word[WORD] + (i + k) * p.word[WORD + 1])"

static inline void pack_numbering(const Iter *it, Packing *packing)
{
    pack_argument(packing, it->first);
    pack_argument(packing, (uint64_t)it->step);
}

#endif
