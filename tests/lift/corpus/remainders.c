/* Tables that a remainder indexes. The kernel gets only the entries that the translator finds within reach, and
 * checks no index. */
#include "tests/lift/corpus/types.h"

#define FOUR(k) (k), (k) + 1, (k) + 2, (k) + 3
#define SIXTEEN(k) FOUR(k), FOUR((k) + 4), FOUR((k) + 8), FOUR((k) + 12)
static const int32_t entries[] = {SIXTEEN(100), SIXTEEN(200), SIXTEEN(300), SIXTEEN(400), SIXTEEN(500)};

#define REMAINDERS(T) \
    CASE(0, int, by_7_##T, (T x), { return (entries + 33)[x % 7]; }) \
    CASE(0, int, by_24_##T, (T x), { return entries[33 - x % 24]; }) \
    CASE(0, int, of_quotient_##T, (T x, T y), { return entries[33 + x / 10 % 19 + (y & 3)]; })

REMAINDERS(uint8_t)
REMAINDERS(int8_t)
REMAINDERS(uint16_t)
REMAINDERS(int16_t)
REMAINDERS(uint32_t)
REMAINDERS(int32_t)
REMAINDERS(uint64_t)
REMAINDERS(int64_t)
