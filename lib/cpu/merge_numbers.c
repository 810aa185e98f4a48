/* A merge path cuts the work into a few lanes, which advance together with no branch on a comparison. Each step of
 * a lane waits for its last, so the other lanes fill that time. */
#include "lib/cpu/merge_numbers.h"

enum { LANES = 4 };

typedef struct {
    const char *inputs[2];
    size_t lengths[2];
    char *out;
    size_t first, count;
    size_t *sources;
} Tile;

/* These are constants wherever they are passed, so that each kind and direction gets loops of its own. */
typedef struct {
    rj_kind kind;
    size_t size;
    bool descends;
} Order;

#define SPECIALISED static inline __attribute__((always_inline))

/* The commonest keys. Any other takes the general merge. */
#define MERGED_KINDS(X) \
    X(RJ_I32, int32_t) X(RJ_U32, uint32_t) X(RJ_I64, int64_t) X(RJ_U64, uint64_t) X(RJ_F32, float) X(RJ_F64, double)

/* As OP_BEFORE, which puts NaN last, and for integers is OP_LESS. */
SPECIALISED bool goes_before(Order order, const char *left, const char *right)
{
#define COMPARE(kind, T) \
    case kind: { \
        const T a = *(const T *)(const void *)(order.descends ? right : left); \
        const T b = *(const T *)(const void *)(order.descends ? left : right); \
        return !(a >= b) & (a == a); \
    }
    switch (order.kind) {
        MERGED_KINDS(COMPARE)
    default:
        return false;
    }
}

/* How many of the result's first `rank` elements come from the first input. */
SPECIALISED size_t find_cut(Order order, const Tile *tile, size_t rank)
{
    size_t low = rank - smaller(rank, tile->lengths[1]);
    size_t high = smaller(rank, tile->lengths[0]);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (goes_before(order, tile->inputs[1] + (rank - 1 - middle) * order.size,
                        tile->inputs[0] + middle * order.size))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Writes element `rank` of the result, before which `taken` came from the first input. Neither input is used up.
 * Gives the next `taken`. */
SPECIALISED size_t take_lesser(Order order, const Tile *tile, size_t rank, size_t taken)
{
    const char *a = tile->inputs[0] + taken * order.size;
    const char *b = tile->inputs[1] + (rank - taken) * order.size;
    const uint64_t is_second = 0 - (uint64_t)goes_before(order, b, a);
    uint64_t bits[2] = {0, 0};
    memcpy(&bits[0], a, order.size);
    memcpy(&bits[1], b, order.size);
    const uint64_t lesser = bits[0] ^ ((bits[0] ^ bits[1]) & is_second);
    memcpy(tile->out + rank * order.size, &lesser, order.size);
    if (tile->sources)
        tile->sources[rank - tile->first] = taken ^ ((taken ^ ((rank - taken) | IN_SECOND)) & is_second);
    return taken + 1 + is_second;
}

/* The elements from `rank` to below `end` by themselves, where an input may run out. */
SPECIALISED void finish_lane(Order order, const Tile *tile, size_t rank, size_t end, size_t taken)
{
    for (; rank < end && taken < tile->lengths[0] && rank - taken < tile->lengths[1]; rank++)
        taken = take_lesser(order, tile, rank, taken);
    if (rank == end)
        return;

    const bool is_second = taken == tile->lengths[0];
    const size_t next = is_second ? rank - taken : taken;
    memcpy(tile->out + rank * order.size, tile->inputs[is_second] + next * order.size, (end - rank) * order.size);
    for (size_t k = 0; tile->sources && rank + k < end; k++)
        tile->sources[rank + k - tile->first] = (next + k) | (is_second ? IN_SECOND : 0);
}

/* A lane reads on past the next one's cut if need be, so inputs that are not sorted still keep it within bounds. */
SPECIALISED void merge_lanes(Order order, Tile tile)
{
    /* Cut, and find how far all lanes can go before any could use up an input. */
    const size_t length = tile.count / LANES;
    size_t together = length;
    size_t taken[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t rank = tile.first + lane * length;
        taken[lane] = find_cut(order, &tile, rank);
        together =
            smaller(together, smaller(tile.lengths[0] - taken[lane], tile.lengths[1] - (rank - taken[lane])));
    }

    for (size_t rank = tile.first; rank < tile.first + together; rank++) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            taken[lane] = take_lesser(order, &tile, rank + lane * length, taken[lane]);
    }

    /* The last lane also has the remainder. */
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t begin = tile.first + lane * length;
        finish_lane(order, &tile, begin + together, lane + 1 < LANES ? begin + length : tile.first + tile.count,
                    taken[lane]);
    }
}

/* ---- The step ---- */

static bool is_merged_kind(uint32_t kind)
{
#define IS_KIND(merged, T) || kind == (merged)
    return false MERGED_KINDS(IS_KIND);
}

static bool is_array_of(const Iter *it, const Type *type)
{
    return is_dense_array(it) && it->length && it->type->kind == type->kind;
}

bool merges_numbers(const MergeStep *merge)
{
    const Type *type = merge->keys.first->type;
    const Term *test = formula_result(merge->before);
    const bool is_builtin = test->kind == TERM_OPERATION &&
                            test->operation == (is_float(type) ? OP_BEFORE : OP_LESS) &&
                            test->operands[0]->kind == TERM_ARGUMENT && test->operands[1]->kind == TERM_ARGUMENT;
    return is_builtin && !merge->count_out && is_merged_kind(type->kind) && is_array_of(merge->keys.first, type) &&
           is_array_of(merge->keys.second, type) && is_array_of(merge->keys.out, type);
}

void merge_numbers(const MergeStep *merge, char *const *bases, size_t first, size_t count, size_t *sources)
{
    const MergeSides *keys = &merge->keys;
    const Tile tile = {{array_address(keys->first, bases), array_address(keys->second, bases)},
                       {keys->first->length, keys->second->length},
                       array_address(keys->out, bases),
                       first,
                       count,
                       sources};
    const bool descends = formula_result(merge->before)->operands[0]->index == 1;
#define MERGE(kind, T) \
    case kind: \
        if (descends) \
            merge_lanes((Order){kind, sizeof(T), true}, tile); \
        else \
            merge_lanes((Order){kind, sizeof(T), false}, tile); \
        break;
    switch (keys->first->type->kind) {
        MERGED_KINDS(MERGE)
    default:
        break;
    }
}
