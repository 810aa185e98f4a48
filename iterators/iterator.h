/* Iterators within a call: trees whose types and lengths are known. Functions here make new nodes and leave their
 * arguments as they were, so a node may be shared. */
#ifndef ITERATORS_ITERATOR_H
#define ITERATORS_ITERATOR_H

#include <ramjet/iterators.h>

#include "iterators/length.h"
#include "lib/core/column.h"
#include "lib/core/packing.h"
#include "lib/functor/sort_key.h"

typedef struct {
    Buffer *buffer;
    uintptr_t offset; /* Of element 0, from the buffer's base. It wraps if that is negative. */
    ptrdiff_t stride;
    bool strided;       /* The stride is not known to be the element's size. */
    uint32_t alignment; /* Of every element: less than the type's for a packed member. */
    /* Whether the elements that are used lie apart, where a map uses only some. */
    enum { BY_STRIDE, SPACED, OVERLAPPING } spacing;
    bool read_only;
    bool original;    /* It must read what was there before the call. */
    bool skips_pages; /* A map leaves a page or more between some of its elements. */
} Array;

/* One of the two is set. A user's constant has a buffer, so that one job serves all its values. */
typedef struct {
    const void *value;
    Buffer *buffer;
} Constant;

/* Elements `first`, `first + step` and so on. */
typedef struct {
    size_t first;
    ptrdiff_t step;
    Length length;
} View;

typedef struct Iter {
    const struct IterKind *kind;
    const Type *type; /* Of an output that has not been given its type yet, a hint, or void. */
    /* The two parts of its Length. With an expression for the exact one, `length` is the most that it can be. */
    size_t length;
    struct Iter *exact_length;
    const char *argument; /* The algorithm's parameter that it came in by. */
    size_t count;
    struct Iter **children;
    Formula *formula;
    /* The views taken so far: element i is what was element `first + i * step`, its number. See number_at. */
    size_t first;
    ptrdiff_t step;
    union {
        Array array;
        Constant constant;
        const Functor *functor;    /* What a read or a write goes through, to fit it to other types. */
        struct {                   /* Of a zip's members: */
            size_t longest;        /* their greatest length, if they are sure to differ, or else 0; */
            struct Iter *are_even; /* and the condition that they do not. */
        };
        uint64_t word;     /* Any other kind's own, */
        uint64_t words[5]; /* or these. */
    };
} Iter;

/* 0 for NULL. */
static inline Length length_in(const Iter *it)
{
    return it ? (Length){it->length, it->exact_length} : fixed_length(0);
}

static inline void set_length(Iter *it, Length length)
{
    it->length = length.most;
    it->exact_length = length.exact;
}

/* Where a batch is read or written: `count` elements from `first` on, or those that `list` names. */
typedef struct {
    size_t first, count;
    const size_t *list;
} Positions;

static inline size_t position(Positions at, size_t i)
{
    return at.list ? at.list[i] : at.first + i;
}

/* All that a kind of iterator has to say. What does not apply to it is NULL. */
typedef struct IterKind {
    const char *name;
    NodeKind node; /* Stands for the kind in a kernel's key, so no two kinds may share one. */
    /* Sets of children, with bit k for child k. By default a child is read or written as its parent is, at the same
     * positions, and a view of the parent is applied to it too. A child in `elsewhere` is used at other positions,
     * so views leave it alone. One in `only_read` is read even when its parent is written, as a map is. */
    uint32_t elsewhere, only_read;
    /* As an output's map it repeats no index, and has none out of range. */
    bool one_to_one;

    /* Finishes a fresh copy that is to show a view. Its length, children, `first` and `step` are done. */
    bool (*narrow)(Call *call, Iter *copy, View view);
    /* An output for elements of type `given`. If its type is another, the caller adds the conversion. */
    Iter *(*accept)(Call *call, const Iter *it, const Type *given);
    /* Refuses what is sure to go wrong if every element is used. */
    bool (*verify)(Call *call, const Iter *it);
    /* Whether the data can make the node itself note a data error. */
    bool (*can_fail)(const Iter *it);

    /* On the CPU. `read` may take from the batch, for each element, one value of its type and one 64-bit word. */
    Column (*read)(const Iter *it, Batch *batch, Positions at);
    void (*write)(const Iter *it, Batch *batch, Positions at, Column column);

    /* Its own share of a kernel's key and arguments, beyond its kind, type, children and formula. Anything else
     * that `text` depends on must go to pack_key. */
    void (*pack)(const Iter *it, Packing *packing);
    /* The body of a CUDA function that reads or writes `Item x[N]`, the elements from `i` on. It may use `p`, its
     * own arguments from `p.word[WORD]` on, `Child0`..., `Formula`, and `WIDE`: whether dense arrays are aligned
     * for vectors. A child's element j is `get<Child0>(p, j)`, and `EACH(k, N)` is an unrolled loop. */
    void (*text)(const Iter *it, bool writes, Text *text);
} IterKind;

/* What an iterator needs its job to do before any step uses it. */
typedef struct Prerequisite {
    /* Bounds that must be checked to ascend without overlap, or NULL. */
    Iter *segments;
    /* A temporary of uint64_t, or NULL. With segments, it gets for each the greatest end so far of one that is not
     * empty. Without, it gets a copy of `source`. */
    Iter *array;
    Iter *source;
    struct Prerequisite *older;
} Prerequisite;

/* ---- From descriptors ---- */

Iter *iter_open(Call *call, const Node *node);
/* Opens the iterators that it binds. */
Functor *functor_open(Call *call, Functor *functor);
/* `it`, or a fault if it is only an output, or a zip of unequal lengths. */
Iter *readable(Call *call, Iter *it);
/* The output that takes elements of type `given`, and has that type. Void is not stored. */
Iter *accepting(Call *call, const Iter *out, const Type *given);

/* ---- Composition ---- */

/* An array that lasts for a run of the job, or for a zip type a zip of arrays. */
Iter *temporary(Call *call, const Type *type, Length length);
/* All zero bytes if `value` is NULL. */
Iter *constant(Call *call, const Type *type, const void *value);
Iter *size_constant(Call *call, size_t value);
/* The value of a constant, for a description that depends on it. The job then serves that value alone. NULL for any
 * other iterator. */
const void *assume_value(Call *call, const Iter *it);
/* The same as a constant that holds its own value. Any other iterator is returned as it is. */
Iter *assumed(Call *call, Iter *it);
Iter *counting(Call *call, Iter *first, Iter *step);
Iter *indices(Call *call, Length length);
Iter *zip(Call *call, Iter *const *members, size_t count);
#define ZIP(call, ...) zip(call, (Iter *[]){__VA_ARGS__}, sizeof((Iter *[]){__VA_ARGS__}) / sizeof(Iter *))
Iter *transformed(Call *call, Iter *it, const Functor *f, Use use);
Iter *transformed_output(Call *call, Iter *it, const Functor *f);
Iter *tabulated_output(Call *call, const Functor *f);
/* By the rules for storing an element. */
Iter *converted(Call *call, Iter *it, const Type *type);
Iter *permuted(Call *call, Iter *it, Iter *map);
/* Only the first `length` elements of `it` are in range. */
Iter *permuted_within(Call *call, Iter *it, Iter *map, size_t length);
Iter *shuffled(Call *call, Iter *it, uint64_t seed);
Iter *discard(Call *call);
/* The output that steers a graph's WHILE node. `state` is an array that holds a LoopState. */
Iter *loop_test(Call *call, Iter *state);
/* The segments that rj_rows gives. */
Iter *row_segments(Call *call, const char *argument, size_t count, size_t length);
/* Segments as a zip of two uint64_t, in which a negative bound is one past every end. */
Iter *segment_bounds(Call *call, Iter *segments);

/* The window that a sample leaves is a cache line or less. On the H100, other fanouts and more levels did no
 * better. */
enum { SEARCH_FANOUT = 16, MAX_SEARCH_LEVELS = 4 };

/* A bounded sequence to search. Each level is a sample of the next, and the last is the sequence itself. Only
 * one of a fixed length has samples. */
typedef struct {
    size_t count;
    Iter *levels[MAX_SEARCH_LEVELS];
} Haystack;
/* The last of every SEARCH_FANOUT elements. */
Iter *sample_of(Call *call, Iter *level);
/* For each needle, how many elements go before it, and how many it does not go before, as uint64_t. */
Iter *lower_bounds(Call *call, const Haystack *haystack, Iter *needles, Functor *before);
Iter *upper_bounds(Call *call, const Haystack *haystack, Iter *needles, Functor *before);

/* The same as `search`, which is one of those two, but far quicker wherever a needle's answer lies from its element
 * of `lows` to that of `highs`, and those lie close together. They are uint64_t, and may be wrong. */
Iter *with_hints(Call *call, Iter *search, Iter *lows, Iter *highs);

/* Checks the bounds. RJ_UNBOUNDED is to the end. */
Iter *sliced(Call *call, Iter *it, size_t first, size_t length);
/* The first `length` elements of an iterator that has them. NULL for NULL. */
Iter *prefix(Call *call, Iter *it, Length length);
/* Paired, these are the neighbours in a bounded iterator. Of an empty one they are empty. */
Iter *but_first(Call *call, Iter *it);
Iter *but_last(Call *call, Iter *it);
Iter *reversed(Call *call, Iter *it);
/* The first element alone, or a fault if there is none. */
Iter *first_of(Call *call, Iter *it);
/* The first element, without end. */
Iter *repeated(Call *call, Iter *it);
/* Does not check the bounds. A view is worked into the leaves, so it costs nothing when the call runs. */
Iter *viewed(Call *call, Iter *it, View view);
/* Reads what earlier steps have written to `it`, rather than what it held before the call. */
Iter *as_written(Call *call, const Iter *it);
/* An array of reals as unsigned integers of their size, so that one kernel moves them all. Any other as it is. */
Iter *as_bits(Call *call, Iter *it);

/* For integers, or zips of them, that serve as indices: those of 128 bits go through term_index. */
Iter *without_wide_integers(Call *call, Iter *it);

/* Has a user's array of bools read its bytes as true or false, in place. Returns the array of those bytes. */
Iter *read_through_bytes(Call *call, Iter *bools);

/* ---- Where elements lie ---- */

/* Whether two are sure to be the same elements, in the same order. */
bool same_elements(Call *call, const Iter *a, const Iter *b);
/* The bytes from the lowest to past the highest of an array that is not empty. */
ByteRange range_of_array(const Iter *array);
/* Whether it is a bounded counter whose elements are known, from 0 to below 2^63. They are then `first + i * step`.
 */
bool counts_evenly(const Iter *it, size_t *first, ptrdiff_t *step);
/* If it goes through a transposed view, whose neighbours in memory lie a row apart, the length of a row. Else 0. */
size_t transposed_width(Iter *it);
/* Whether a whole page may lie unused between two elements of an array. */
bool skips_pages(const Iter *array);
/* Whether two elements of an output may be one place in memory. */
bool may_repeat_a_place(const Iter *out);
/* How many accesses it takes to store an element, of up to 8 bytes each. */
size_t stores_for_element(const Iter *out);
/* An accepted output that does all but store its elements. */
Iter *without_storage(Call *call, const Iter *out);
/* Two threads that write one place could each leave a part of their element, unless that is one store. Such a
 * scatter needs claims: it writes an element only if it is the first to claim its index. */
bool needs_claims(const Iter *out);
void require_claims(Call *call, Iter *out);

/* ---- Functors and formulas ---- */

/* Maps an index, which must be in range, to an element of `it`. */
Functor *functor_lookup(Call *call, Iter *it);
Functor *functor_bind(Call *call, Functor *f, Iter *value);
/* Of one argument if `second` is NULL. */
Formula *fit(Call *call, const Functor *functor, Use use, const Type *first, const Type *second);
/* A map, and the conversion of its result. */
Formula *fit_giving(Call *call, const Functor *map, const Type *from, const Type *to);
/* Takes two accumulators and gives one. */
Formula *fit_operator(Call *call, const Functor *op, const Type *accumulator);
/* NULL, without a fault, if the order has none. It must have been fitted to the type as an order. */
const SortKey *fit_sort_key(Call *call, const Functor *order, const Type *type);
Formula *fit_conversion(Call *call, const char *argument, const Type *from, const Type *to);

/* ---- On the CPU. Columns last until the batch is reset. ---- */

/* A compiler passes positions on by one load of their first two words. If those have just been stored one by one,
 * that load waits for as long as a short read takes. So they are stored as one. */
static inline Positions as_argument(Positions at)
{
    const size_t pair __attribute__((vector_size(2 * sizeof(size_t)))) = {at.first, at.count};
    Positions whole;
    memcpy(&whole, &pair, sizeof pair);
    whole.list = at.list;
    return whole;
}

static inline Column iter_read(const Iter *it, Batch *batch, Positions at)
{
    return it->kind->read(it, batch, as_argument(at));
}

static inline void iter_write(const Iter *it, Batch *batch, Positions at, Column column)
{
    it->kind->write(it, batch, as_argument(at), column);
}

/* Applies a formula to `count` elements of each argument, in order. */
Column evaluate(const Formula *formula, Batch *batch, size_t count, const Column *arguments);
/* Each adds what one read or write, or one evaluation, takes from a batch. NULL adds nothing. */
void iter_footprint(const Iter *it, Footprint *footprint);
void formula_footprint(const Formula *formula, Footprint *footprint);

/* ---- Looking inside ---- */

extern const IterKind array_kind, constant_kind, zip_kind;

static inline bool is_array(const Iter *it)
{
    return it->kind == &array_kind;
}

/* An array, or a zip of such: reading it calls no functor, and cannot go wrong. */
bool is_arrays(const Iter *it);

static inline bool is_dense_array(const Iter *it)
{
    return is_array(it) && !it->array.strided && it->array.alignment == it->type->alignment;
}

static inline bool is_temporary(const Iter *array)
{
    return array->array.buffer->kind == BUFFER_TEMPORARY;
}

static inline char *array_address(const Iter *it, char *const *bases)
{
    return (char *)((uintptr_t)bases[it->array.buffer->index] + it->array.offset);
}

/* How a step gets at a node. */
typedef struct {
    bool reads, writes;
    bool parallel;   /* At the positions of the root. */
    bool pointed;    /* Through a pointer that a function is given. */
    const Iter *map; /* If set, at the positions that this gives for those of the root. */
} Reach;

/* Either function may be NULL. */
typedef struct Visitor {
    void (*iter)(struct Visitor *visitor, Iter *it, Reach reach);
    void (*formula)(struct Visitor *visitor, const Formula *formula);
} Visitor;

/* Visit every node and formula, children first. Both accept NULL. */
void visit_iter(Visitor *visitor, Iter *it, Reach reach);
void visit_formula(Visitor *visitor, const Formula *formula);
Reach child_reach(const Iter *it, size_t child, Reach reach);

#endif
