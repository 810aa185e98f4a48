/* A property is a function that tries one call on random iterators of `n` elements. */
#ifndef TESTS_MODEL_PROPERTY_H
#define TESTS_MODEL_PROPERTY_H

#include "tests/model/model.h"

enum { DEPTH = 3 };

/* Each also describes itself. */
Input some_input(size_t n, int depth);
Output some_output(size_t n, bool may_convert);
/* These have an order. The output converts nothing. */
Input some_real_input(size_t n, int depth);
Output some_real_output(size_t n);

/* `out` may be NULL. */
void check_call(rj_status status, const Output *out);
void check_size(size_t got, size_t want);

void try_shapes(void (*try_one)(size_t n));

#define PROPERTY(name, try_one) \
    TEST(name) \
    { \
        try_shapes(try_one); \
    }

#endif
