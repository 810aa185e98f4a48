/* Turns an order that is built from built-ins into a radix sort's key: unsigned words that compare as the
 * elements do. */
#include "lib/functor/sort_key.h"

typedef struct {
    Builder *builder;
    SortKey *key;
    Term *words[MAX_MEMBERS];
} Words;

static uint64_t all_ones(size_t bytes)
{
    return UINT64_MAX >> (64 - 8 * bytes);
}

static bool only_changes_sign(const Term *term)
{
    const Type *from = term->kind == TERM_CONVERT ? term->operands[0]->type : NULL;
    return from && is_integer(from) && from->size == term->type->size && term->type->kind != RJ_BOOL;
}

static Term *unsigned_bits(Builder *builder, Term *number)
{
    if (is_float(number->type))
        return term_operation(builder, OP_ORDINAL, number, number);
    while (only_changes_sign(number))
        number = number->operands[0];
    return term_convert(builder, number, unsigned_twin(number->type));
}

/* `high`, followed by the bits of `low`, in a word of `bytes` in all. */
static Term *joined(Builder *builder, Term *high, Term *low, size_t bytes)
{
    if (!low)
        return NULL;
    const Type *type = unsigned_type(bytes <= 4 ? 4 : 8);
    Term *scale = term_literal(builder, (rj_kind)type->kind, all_ones(low->type->size) + 1);
    return term_operation(builder, OP_OR,
                          term_operation(builder, OP_MULTIPLY, term_convert(builder, high, type), scale),
                          term_convert(builder, low, type));
}

/* A number joins the last word if there is room for it. */
static bool add_number(Words *words, Term *number, bool descending)
{
    SortKey *key = words->key;
    const size_t size = number->type->size;

    /* Flipping the sign bit orders signed numbers as unsigned ones, and flipping all bits reverses the order. */
    const uint64_t sign = is_signed(number->type) ? all_ones(size) / 2 + 1 : 0;
    const uint64_t flip = descending ? sign ^ all_ones(size) : sign;
    Term *bits = unsigned_bits(words->builder, number);
    if (key->count && key->bytes[key->count - 1] + size <= sizeof(uint64_t)) {
        const size_t last = key->count - 1;
        key->bytes[last] += size;
        key->flips[last] = key->flips[last] << 8 * size | flip;
        words->words[last] = joined(words->builder, words->words[last], bits, key->bytes[last]);
        return true;
    }

    /* Otherwise it starts a new word. */
    if (key->count == MAX_MEMBERS)
        return false;
    key->bytes[key->count] = size;
    key->flips[key->count] = flip;
    words->words[key->count++] = bits;
    return true;
}

static bool add_word_of(Words *words, Term *wide, rj_kind kind, size_t offset, bool descending)
{
    Term *word = term_new(words->builder, TERM_SLICE, number_type(kind), &wide, 1);
    if (!word)
        return false;
    word->index = offset;
    return add_number(words, word, descending);
}

static bool add_numbers(Words *words, Term *value, bool descending)
{
    if (!value)
        return false;
    if (is_wide_integer(value->type))
        return add_word_of(words, value, is_signed(value->type) ? RJ_I64 : RJ_U64, sizeof(uint64_t), descending) &&
               add_word_of(words, value, RJ_U64, 0, descending);
    for (size_t k = 0; k < value->type->count; k++)
        if (!add_numbers(words, term_member(words->builder, value, k), descending))
            return false;
    return is_zip(value->type) || add_number(words, value, descending);
}

/* The negation of rj_greater_equal is rj_less, and that of rj_less_equal is rj_greater. */
static bool add_builtin(Words *words, const Functor *order, Term *value)
{
    const bool negated = order->kind == NODE_NOT;
    const Type *typed = NULL;
    const int builtin = builtin_of(negated ? order->children[0] : order, &typed);
    const bool descending = builtin == (negated ? RJ_LESS_EQUAL : RJ_GREATER);
    if (!descending && builtin != (negated ? RJ_GREATER_EQUAL : RJ_LESS))
        return false;
    return add_numbers(words, typed ? term_convert(words->builder, value, typed) : value, descending);
}

static bool add_order(Words *words, const Functor *order, Term *value)
{
    Builder *builder = words->builder;
    if (!value)
        return false;
    if (order->kind == NODE_BY)
        return add_order(words, order->children[1], apply(builder, order->children[0], USE_MAP, ARGUMENTS(value)));
    if (order->kind != NODE_MEMBERS)
        return add_builtin(words, order, value);
    for (size_t k = 0; k < order->count; k++)
        if (!add_order(words, order->children[k], term_member(builder, value, k)))
            return false;
    return true;
}

Term *key_words(Builder *builder, const Functor *order, Term *element, SortKey *key)
{
    Words words = {builder, key, {NULL}};
    if (!add_order(&words, order, element))
        return NULL;
    return key->count == 1 ? words.words[0] : term_zip(builder, words.words, key->count);
}
