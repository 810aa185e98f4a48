/* rj_shuffled: the source seen through a random permutation, of which each index is computed by itself.
 *
 * An index is a row and a column of a grid that is little larger than the length. A round adds a hash of the column
 * to the row, and one of the row to the column, so it can be undone: this is a Feistel network. Adding, unlike an
 * exclusive or, reaches odd permutations too. An index that lands past the length goes through again. */
#include <ramjet/random.h>

#include "iterators/scramble.h"

enum {
    /* On a smaller grid, rounds would too often leave two indices in one row. */
    MIN_SIDE_BITS = 4,
    /* Each round makes that less likely by the bits of a side. Rounds go on until these add up to so many. */
    MIXED_BITS = 48,
    MIN_ROUNDS = 4,
};

/* In the order of a kernel's arguments. */
enum { KEY, LENGTH, ROWS, COLUMN_BITS, ROUNDS, NETWORK_WORDS };

/* Sends the 64-bit variable `index` through the network. */
// clang-format off
#define PERMUTE(index, key, length, rows, column_bits, rounds) \
    do { \
        const Word mask = ((Word)1 << (column_bits)) - 1; \
        Word row = (index) >> (column_bits), column = (index) & mask; \
        for (Word round = 0; round < (rounds); round++) { \
            Word z = round << 33 | column; \
            SCRAMBLE(z, key); \
            row += (z >> 32) * (rows) >> 32; \
            if (row >= (rows)) row -= (rows); \
            z = round << 33 | (Word)1 << 32 | row; \
            SCRAMBLE(z, key); \
            column = (column + z) & mask; \
        } \
        (index) = row << (column_bits) | column; \
    } while ((index) >= (length))
// clang-format on

typedef uint64_t Word;

static const IterKind permutation_kind;

rj_iter rj_shuffled(rj_iter it, uint64_t seed)
{
    return describe_iter(&(Draft){NODE_SHUFFLED, .words = {seed}, .children = {&it}});
}

static void lay_out(Word *network, size_t length, uint64_t seed)
{
    const size_t bits = larger(MIN_SIDE_BITS, divide_up(levels_for(length), 2));
    network[KEY] = key_of(key_of(seed) + length);
    network[LENGTH] = length;
    network[ROWS] = larger(1 << MIN_SIDE_BITS, divide_up(length, (size_t)1 << bits));
    network[COLUMN_BITS] = bits;
    network[ROUNDS] = larger(MIN_ROUNDS, divide_up(MIXED_BITS, bits));
}

Iter *shuffled(Call *call, Iter *it, uint64_t seed)
{
    if (call_failed(call)) return NULL;
    if (it->length == RJ_UNBOUNDED)
        return call_fail(call, RJ_ERROR_LENGTH, it->argument,
                         "an unbounded iterator cannot be shuffled; give it a length with rj_sliced");
    Iter *map = iter_new(call, &permutation_kind, number_type(RJ_U64), NULL, 0);
    if (map) map->length = it->length, lay_out(map->words, it->length, seed);
    return permuted(call, it, map);
}

Iter *open_shuffled(Call *call, const Node *node, Iter *const *children)
{
    return shuffled(call, children[0], node->words[0]);
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    const Word *network = it->words;
    Word *places = batch_take(batch, at.count, it->type);
    for (size_t i = 0; i < at.count; i++) {
        Word index = number_at(it, at, i);
        PERMUTE(index, network[KEY], network[LENGTH], network[ROWS], network[COLUMN_BITS], network[ROUNDS]);
        places[i] = index;
    }
    return dense_column(places, it->type);
}

static void pack(const Iter *it, Packing *packing)
{
    pack_numbering(it, packing);
    pack_argument_bytes(packing, it->words, NETWORK_WORDS * sizeof(Word));
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)it, (void)writes;
    text_print(out, "EACH(k, N) { Word index = " NUMBER_TEXT "; %s; x[k] = index; }",
               QUOTED(PERMUTE(index, p.word[WORD + 2], p.word[WORD + 3], p.word[WORD + 4], p.word[WORD + 5],
                              p.word[WORD + 6])));
}

static const IterKind permutation_kind = {"rj_shuffled", NODE_SHUFFLED, .one_to_one = true,
                                          .read = read,  .pack = pack,  .text = text};
