/* What the harness's files ask of each other. */
#ifndef TESTS_HARNESS_INTERNAL_H
#define TESTS_HARNESS_INTERNAL_H

#include "tests/harness/harness.h"

const char *target_name(void);
void random_seed(const char *test_name);

/* `context` moves the test's data, so that the routes and messages of `rj` are the test's own. */
void memory_begin(rj_context *context);
/* Fails the test if it wrote outside an array. */
void memory_check_guards(void);
void memory_end(void);

#endif
