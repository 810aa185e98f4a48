/* A functor in a header. Each file that includes it defines `number` and `scale` first, in its own way. */
#ifndef TESTS_C_FUNCTORS_UNITS_H
#define TESTS_C_FUNCTORS_UNITS_H

#include <ramjet/ramjet.h>

RJ_FUNCTION(int32_t, scaled, (int32_t x), { return scale((number){x}) + (int32_t)sizeof(number); });

/* `scaled` as the static library has it: 1 more than 10 times x's low byte. */
rj_functor library_functor(void);

#endif
