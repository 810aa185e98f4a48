/* The one file of a static library. */
#include <ramjet/ramjet.h>

RJ_DECLARE(
    typedef struct { uint8_t value; } number; static int scale(number n) { return 10 * n.value; });

#include "tests/c_functors/units.h"

rj_functor library_functor(void)
{
    return rj_fn(scaled);
}
