/* These expand M(kind, T, class, other kind, other T, other class) for every ordered pair of number types, or of
 * the standard ones. */
#ifndef FUNCTOR_NUMBER_PAIRS_H
#define FUNCTOR_NUMBER_PAIRS_H

#include "lib/core/type.h"

/* A macro cannot nest in itself, so the inner list is held back until a second scan. */
#define PAIRS_NOTHING()
#define PAIRS_RESCAN(...) __VA_ARGS__
#define PAIRS_OF_NUMBERS() NUMBER_TYPES
#define PAIRS_OF_STANDARD() STANDARD_TYPES
#define PAIRS_CELL(other_kind, Other, name, other_class, digits, rank, twin, U, M, kind, T, class) \
    M(kind, T, class, other_kind, Other, other_class)
#define PAIRS_ROW(kind, T, name, class, digits, rank, twin, U, M, list) \
    list PAIRS_NOTHING()()(PAIRS_CELL, M, kind, T, class)
#define NUMBER_PAIRS(M) PAIRS_RESCAN(NUMBER_TYPES(PAIRS_ROW, M, PAIRS_OF_NUMBERS))
#define STANDARD_PAIRS(M) PAIRS_RESCAN(STANDARD_TYPES(PAIRS_ROW, M, PAIRS_OF_STANDARD))

#endif
