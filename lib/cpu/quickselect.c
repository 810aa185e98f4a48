/* Quicksort that leaves out the parts in which no place is wanted (Hoare, 1961). Its partition is three-way and
 * stable, so equal elements end the recursion at once, and keep their order. */
#include "lib/cpu/quickselect.h"

#include "iterators/scramble.h"

void quickselect_footprint(const Formula *before, Footprint *footprint)
{
    formula_footprint(before, footprint);
    footprint_add(footprint, before->type, 2);
    footprint_add(footprint, before->parameters[0], 1);
}

const bool *compare_columns(const Formula *before, Batch *batch, Column a, Column b, size_t count)
{
    const Column truths = evaluate(before, batch, count, (Column[]){a, b});
    return (const bool *)column_copy(batch, truths, before->type, count);
}

/* How many elements have gone before the pivot, and how many after it. The rest equal it. */
typedef struct {
    size_t less, greater;
} Split;

/* Each element is stored in all three parts, and only one keeps it, so no branch depends on the data. The lesser
 * ones stay in the array, the equal ones fill the spare from its start, and the greater ones from its end. */
__attribute__((always_inline)) static inline void deal(Pile pile, size_t first, size_t count, const bool *precedes,
                                                       const bool *follows, size_t bytes, Split *split)
{
    size_t less = split->less;
    size_t greater = split->greater;
    for (size_t i = 0; i < count; i++) {
        const char *item = pile.items + (first + i) * bytes;
        memcpy(pile.spare + (first + i - less - greater) * bytes, item, bytes);
        memcpy(pile.spare + (pile.count - 1 - greater) * bytes, item, bytes);
        memmove(pile.items + less * bytes, item, bytes);

        /* With a comparator such as <=, an element may do both. Then it counts as equal. */
        less += precedes[i] > follows[i];
        greater += follows[i] > precedes[i];
    }
    *split = (Split){less, greater};
}

static Split partition(const Formula *before, Worker *worker, Pile pile, size_t pivot_place)
{
    const Type *type = before->parameters[0];
    const size_t size = type->size;
    Batch *batch = &worker->batch;
    char *const start = batch->free;
    const Column pivot = {.at = column_copy(batch, dense_column(pile.items + pivot_place * size, type), type, 1)};

    /* Deal the elements out. Whatever the comparator says, the pivot equals itself, so each part is shorter. */
    Split split = {0, 0};
    for (size_t first = 0; first < pile.count; first += worker->team->batch_length) {
        char *const mark = batch->free;
        const size_t count = batch_from(worker->team, first, pile.count).count;
        const Column items = dense_column(pile.items + first * size, type);
        const bool *precedes = compare_columns(before, batch, items, pivot, count);
        bool *follows = (bool *)compare_columns(before, batch, pivot, items, count);
        if (pivot_place - first < count)
            follows[pivot_place - first] = precedes[pivot_place - first];
        WITH_SIZE(size, deal(pile, first, count, precedes, follows, bytes, &split))
        batch->free = mark;
    }
    batch->free = start;

    /* Bring the other two parts back. */
    const size_t equal = pile.count - split.less - split.greater;
    char *greater = pile.items + (pile.count - split.greater) * size;
    memcpy(pile.items + split.less * size, pile.spare, equal * size);
    WITH_SIZE(size, for (size_t i = 0; i < split.greater; i++)
                        memcpy(greater + i * bytes, pile.spare + (pile.count - 1 - i) * bytes, bytes))
    return split;
}

/* The wanted places of one part. */
typedef struct {
    Pile pile;
    size_t begin, end;
} Part;

static Part part_of(Part whole, size_t first, size_t count, size_t size)
{
    const size_t begin = smaller(larger(whole.begin, first) - first, count);
    const size_t end = smaller(larger(whole.end, first) - first, count);
    return (Part){{whole.pile.items + first * size, whole.pile.spare, count}, begin, end};
}

void quickselect(const Formula *before, Worker *worker, Pile pile, size_t begin, size_t end)
{
    const size_t size = before->parameters[0]->size;
    Part part = {pile, begin, end};
    while (part.begin < part.end && part.pile.count > 1) {
        const size_t count = part.pile.count;
        const Split split = partition(before, worker, part.pile, key_of(count) % count);
        const Part less = part_of(part, 0, split.less, size);
        const Part greater = part_of(part, count - split.greater, split.greater, size);

        /* Recursing into the shorter part bounds the depth. */
        const Part shorter = split.less < split.greater ? less : greater;
        quickselect(before, worker, shorter.pile, shorter.begin, shorter.end);
        part = split.less < split.greater ? greater : less;
    }
}
