/* Other processes: the examples, and tests of what the library reads from the environment or prints.
 * Each list of settings holds strings such as "RAMJET_LOG=1". */
#ifndef TESTS_HARNESS_PROGRAMS_H
#define TESTS_HARNESS_PROGRAMS_H

#include "tests/harness/harness.h"

typedef struct {
    int status; /* The exit status, or 128 plus a signal's number. */
    char *out, *err;
} Outcome;

/* The path of a file that the build makes in that folder. In a bundle it lies beside this program. */
char *built_file(const char *folder, const char *name);
/* Both lists end with NULL, and `in` is the standard input. */
Outcome run_program(const char *const *arguments, const char *const *settings, const void *in, size_t bytes);

/* Runs an example on this run's backend. `argument` may be NULL, and `in` is its standard input. */
Outcome run_example(const char *name, const char *argument, const void *in, size_t bytes);

/* A test that only run_child() starts, in a process of its own on the same backend. It finds the library
 * untouched: it gets no `rj`, and cannot place or fetch arrays. */
#define CHILD(name) TEST_ON(ON_CPU | ON_GPU | IN_CHILD, name)
/* Fails unless the child passes. The environment's other RAMJET_BACKEND and RAMJET_LOG do not reach it. */
#define run_child(name, ...) run_child_with(((void)(name), #name), (const char *[]){__VA_ARGS__, NULL})
Outcome run_child_with(const char *name, const char *const *settings);

/* A path that does not exist yet. What is made there is removed when the program ends. */
char *fresh_folder(void);
char *joined(const char *first, const char *second, const char *third);

/* How often `word` stands in `text`. */
size_t occurrences(const char *text, const char *word);

#endif
