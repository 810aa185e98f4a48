/* An order that is built from built-ins, as a map from an element to unsigned words. */
#ifndef FUNCTOR_SORT_KEY_H
#define FUNCTOR_SORT_KEY_H

#include "lib/functor/functor.h"

/* One element goes before another exactly if its words, each XORed with its flip, are lexicographically less.
 * Signs and descending orders are all in the flips, so that one formula, and one kernel, serves them all. */
typedef struct {
    Formula *formula; /* Gives the one word, or a zip of them, of which the first matters most. */
    size_t count;
    size_t bytes[MAX_MEMBERS]; /* How many of each word's low bytes are used: at most 8. The others are 0. */
    uint64_t flips[MAX_MEMBERS];
} SortKey;

/* The words of `element` under `order`, which must fit its type. Fills in all of `key` but the formula.
 * NULL, without a fault, if the order is not built from built-ins or needs too many words. */
Term *key_words(Builder *builder, const Functor *order, Term *element, SortKey *key);

#endif
