#ifndef TESTS_FUNCTORS_FORMS_H
#define TESTS_FUNCTORS_FORMS_H

#include "tests/harness/harness.h"

#include <string.h>

/* Of the last call, which must have run on the GPU. */
static inline bool went_as_code(void)
{
    assert_int_not_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    return strstr(rj_explain(rj), "machine code");
}

#endif
