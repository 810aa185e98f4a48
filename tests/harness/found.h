#ifndef TESTS_HARNESS_FOUND_H
#define TESTS_HARNESS_FOUND_H

#include "tests/harness/harness.h"

/* The index that rj_find_if() gives. */
static inline size_t found(rj_iter in, rj_functor predicate)
{
    size_t index = SIZE_MAX;
    assert_ok(rj_find_if(rj, in, predicate, &index));
    return index;
}

#endif
