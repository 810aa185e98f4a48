/* rj_segment_numbers and rj_segment_ranks. The only segment that can hold an element is the first that reaches
 * beyond it. The segments are checked before the job's own steps run.
 *
 * Elements that are read in order are merged with the segments. To find where to begin, many segments get an index:
 * the segment of each of some evenly spaced elements. Any other element's lies between those of its two neighbours
 * among them, which on average leaves a few to search, however many there are. */
#include <ramjet/segmented.h>

#include "iterators/kinds.h"

/* REACHES has the greatest end so far. With few segments there is no INDEX. */
enum { BOUNDS, REACHES, COUNT, SLOTS, INDEX };

/* Its words: a Result, and whether valid bounds fit in 32 bits. */
enum { RESULT, NARROW_BOUNDS };

/* What its elements are. Those of the index are the segments of the spaced elements. */
typedef enum { GIVES_NUMBERS, GIVES_RANKS, GIVES_INDEX } Result;

enum {
    /* Fewer segments stay in the cache, and are soon searched. */
    FEWEST_INDEXED = 4096,
    SEGMENTS_FOR_ONE_SLOT = 2,
};

static const IterKind places_kind;

rj_iter rj_segment_numbers(rj_iter segments)
{
    return describe_iter(&(Draft){NODE_SEGMENT_NUMBERS, .children = {&segments}});
}

rj_iter rj_segment_ranks(rj_iter segments)
{
    return describe_iter(&(Draft){NODE_SEGMENT_RANKS, .children = {&segments}});
}

/* ---- Opening ---- */

/* Of an element, the number of rows, and their width. `self` says which Result is wanted. */
static Term *place_in_rows(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *element = term_member(builder, arguments->at[0], 0);
    Term *count = term_member(builder, arguments->at[0], 1);
    Term *width = term_member(builder, arguments->at[0], 2);
    Term *row = term_operation(builder, OP_DIVIDE, element, width);
    if (self->words[1] == GIVES_NUMBERS)
        return term_operation(builder, OP_MIN, row, count);
    Term *rank = term_operation(builder, OP_MODULUS, element, width);
    Term *is_inside = term_operation(builder, OP_LESS, row, count);
    return term_select(builder, is_inside, rank, term_literal(builder, RJ_U64, SIZE_MAX));
}

/* Rows need no check, and no search. */
static Iter *places_in_rows(Call *call, const Node *rows, Result result)
{
    Functor *placing = functor_recipe(call, place_in_rows, rows->argument, NULL);
    if (placing)
        placing->words[1] = result;
    Iter *elements = indices(call, fixed_length(RJ_UNBOUNDED));
    Iter *given = ZIP(call, elements, size_constant(call, rows->words[0]), size_constant(call, rows->words[1]));
    return transformed(call, given, placing, USE_MAP);
}

static Iter *places_new(Call *call, Iter *const *children, size_t count, Result result, const Type *segment)
{
    Iter *it = iter_new(call, &places_kind, number_type(RJ_U64), children, count);
    if (!it)
        return NULL;
    it->words[RESULT] = result;
    it->words[NARROW_BOUNDS] = segment->count == 2 && segment->members[0]->size <= sizeof(uint32_t) &&
                               segment->members[1]->size <= sizeof(uint32_t);
    return it;
}

static Iter *places(Call *call, Iter *segments, const Node *given, Result result)
{
    Iter *bounds = segment_bounds(call, readable(call, segments));
    if (!bounds)
        return NULL;
    if (bounds->length == RJ_UNBOUNDED)
        return call_fail(call, RJ_ERROR_LENGTH, bounds->argument,
                         "the segments are unbounded, and cannot be searched; bound them with rj_sliced");
    if (!bounds->length || (given->kind == NODE_ROWS && !given->words[1]))
        return size_constant(call, result == GIVES_RANKS ? SIZE_MAX : bounds->length);
    if (given->kind == NODE_ROWS)
        return places_in_rows(call, given, result);

    /* Checked offsets ascend. Among other segments an empty one may stand anywhere, so their reaches are worked
     * out. */
    const Length count = length_in(bounds);
    Iter *reaches = require_check(call, bounds, given->kind == NODE_OFFSETS ? fixed_length(0) : count);
    if (!reaches)
        reaches = transformed(call, bounds, functor_member(call, 1), USE_MAP);
    const Length slots = length_divided_up(call, count, SEGMENTS_FOR_ONE_SLOT);
    Iter *children[] = {bounds, reaches, length_number(call, count), length_number(call, slots), NULL};
    if (count.most < FEWEST_INDEXED)
        return places_new(call, children, INDEX, result, segments->type);

    Iter *index = places_new(call, children, INDEX, GIVES_INDEX, segments->type);
    children[INDEX] = require_copy(call, index, length_plus(call, slots, fixed_length(1)));
    return places_new(call, children, INDEX + 1, result, segments->type);
}

Iter *open_segment_numbers(Call *call, const Node *node, Iter *const *children)
{
    return places(call, children[0], node->children[0], GIVES_NUMBERS);
}

Iter *open_segment_ranks(Call *call, const Node *node, Iter *const *children)
{
    return places(call, children[0], node->children[0], GIVES_RANKS);
}

/* ---- On the CPU. Kernels do the same in segment_places.cuh. ---- */

typedef struct {
    const Iter *it;
    Batch *batch;
    size_t count; /* Of the segments. It is not 0. */
    size_t reach; /* Of them all. */
    size_t shift; /* The index's elements are 2^shift apart. */
} Search;

static const size_t *read_numbers(const Iter *it, Batch *batch, Positions at)
{
    return (const void *)column_dense(batch, iter_read(it, batch, at), it->type, at.count);
}

/* Gives each element its first and last possible segment. */
static void open_windows(const Search *search, const size_t *elements, size_t count, size_t *lows, size_t *highs)
{
    const Iter *it = search->it;
    const size_t *index =
        it->count > INDEX ? (const void *)array_address(it->children[INDEX], search->batch->bases) : NULL;
    for (size_t i = 0; i < count; i++) {
        const bool is_reached = elements[i] < search->reach;
        const size_t slot = elements[i] >> search->shift;
        lows[i] = !is_reached ? search->count : index ? index[slot] : 0;
        highs[i] = is_reached && index ? index[slot + 1] : search->count;
    }
}

/* A binary search for all the elements, in lock step. `found` receives the first segment that reaches beyond each,
 * or the number of segments. The batch is left as it was. */
static void find_segments(const Search *search, const size_t *elements, size_t count, size_t *found)
{
    Batch *batch = search->batch;
    char *const start = batch->free;
    size_t *highs = batch_take(batch, 2 * count, search->it->type);
    size_t *probes = highs + count;
    open_windows(search, elements, count, found, highs);

    for (char *const mark = batch->free;; batch->free = mark) {
        bool is_open = false;
        for (size_t i = 0; i < count; i++) {
            probes[i] = smaller((found[i] + highs[i]) / 2, search->count - 1);
            is_open |= found[i] < highs[i];
        }
        if (!is_open)
            break;
        const size_t *reaches = read_numbers(search->it->children[REACHES], batch, (Positions){0, count, probes});
        for (size_t i = 0; i < count; i++) {
            const bool passes = reaches[i] <= elements[i];
            found[i] = passes ? probes[i] + 1 : found[i];
            highs[i] = passes ? highs[i] : probes[i];
        }
    }
    batch->free = start;
}

/* The same for elements that ascend. False if there are more segments among them than elements. */
static bool merge_segments(const Search *search, const size_t *elements, size_t count, size_t *found)
{
    size_t ends[2];
    find_segments(search, (size_t[]){elements[0], elements[count - 1]}, 2, ends);
    const size_t between = ends[1] - ends[0];
    if (between > count)
        return false;

    char *const mark = search->batch->free;
    const Iter *all = search->it->children[REACHES];
    const size_t *reaches = between ? read_numbers(all, search->batch, (Positions){ends[0], between, NULL}) : NULL;
    for (size_t i = 0, passed = 0; i < count; i++) {
        while (passed < between && reaches[passed] <= elements[i])
            passed++;
        found[i] = ends[0] + passed;
    }
    search->batch->free = mark;
    return true;
}

/* Turns each element's segment into its result. */
static void place_elements(const Search *search, const size_t *elements, size_t count, size_t *found)
{
    const Iter *bounds = search->it->children[BOUNDS];
    const bool gives_ranks = search->it->words[RESULT] == GIVES_RANKS;
    size_t *list = batch_take(search->batch, count, search->it->type);
    for (size_t i = 0; i < count; i++)
        list[i] = smaller(found[i], search->count - 1);
    const Column pairs = iter_read(bounds, search->batch, (Positions){0, count, list});
    const Column begins = column_member(pairs, bounds->type, 0);

    for (size_t i = 0; i < count; i++) {
        const size_t begin = *(const size_t *)(const void *)column_at(begins, i);
        const bool is_inside = found[i] < search->count && begin <= elements[i];
        if (gives_ranks)
            found[i] = is_inside ? elements[i] - begin : SIZE_MAX;
        else
            found[i] = is_inside ? found[i] : search->count;
    }
}

/* The spacing is the least power of two that is sure to leave no element beyond the last slot. */
static Search search_of(const Iter *it, Batch *batch, size_t count)
{
    char *const mark = batch->free;
    const size_t reach = *read_numbers(it->children[REACHES], batch, (Positions){count - 1, 1, NULL});
    const size_t reach_bits = levels_for(reach + 1);
    const size_t slot_bits = levels_for(read_number(it->children[SLOTS], batch) + 1) - 1;
    batch->free = mark;
    return (Search){it, batch, count, reach, reach_bits - smaller(reach_bits, slot_bits)};
}

/* It takes three more words of the batch for each element. The footprint has room for them, since it counts the
 * children COUNT and SLOTS, which take none. */
static Column read(const Iter *it, Batch *batch, Positions at)
{
    size_t *found = batch_take(batch, 2 * at.count, it->type);
    size_t *elements = found + at.count;
    const size_t count = read_number(it->children[COUNT], batch);
    if (!count)
        return dense_column(memset(found, it->words[RESULT] == GIVES_RANKS ? 0xFF : 0, at.count * sizeof *found),
                            it->type);

    const Search search = search_of(it, batch, count);
    for (size_t i = 0; i < at.count; i++)
        elements[i] = number_at(it, at, i) << (it->words[RESULT] == GIVES_INDEX ? search.shift : 0);
    const bool ascend = !at.list && it->step > 0 && at.count > 2;
    if (!ascend || !merge_segments(&search, elements, at.count, found))
        find_segments(&search, elements, at.count, found);
    if (it->words[RESULT] != GIVES_INDEX)
        place_elements(&search, elements, at.count, found);
    return dense_column(found, it->type);
}

/* ---- On the GPU ---- */

static unsigned number_bits(const Iter *it)
{
    return it->children[BOUNDS]->length <= INT32_MAX ? 32 : 64;
}

static unsigned position_bits(const Iter *it)
{
    return it->words[NARROW_BOUNDS] ? 32 : 64;
}

static void pack(const Iter *it, Packing *packing)
{
    pack_numbering(it, packing);
    pack_key(packing, it->words[RESULT] << 16 | position_bits(it) << 8 | number_bits(it));
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)writes;
    text_print(
        out, "const SegmentFinder<u%u, u%u, Child0, Child1, %s> finder(p, get<Child2>(p, 0), get<Child3>(p, 0));\n",
        number_bits(it), position_bits(it), it->count > INDEX ? "Child4" : "NoIndex");
    if (it->words[RESULT] == GIVES_INDEX)
        text_add(out, "EACH(k, N) x[k] = finder.slot(" NUMBER_TEXT ");");
    else
        text_print(out, "finder.place<%d>(p.word[WORD] + i * p.word[WORD + 1], p.word[WORD + 1], x);",
                   it->words[RESULT] == GIVES_RANKS);
}

static const IterKind places_kind = {"rj_segment_numbers", NODE_SEGMENT_NUMBERS, .elsewhere = ~0U, .only_read = ~0U,
                                     .read = read,         .pack = pack,         .text = text};
