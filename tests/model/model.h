/* Random iterators, each with what it should read or write, worked out by plain loops that share no code with the
 * library. The tests of properties run the algorithms over them. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <complex.h>

#include "tests/harness/harness.h"

/* ---- Choices of shape. They have a seed of their own, so that one kernel can meet many lengths and data. ---- */

void shape_begin(uint64_t seed);
size_t choose(size_t count);
rj_kind choose_kind(void);
rj_kind choose_real_kind(void);
#define choose_from(T, ...) ((T[]){__VA_ARGS__})[choose(COUNT(((T[]){__VA_ARGS__})))]

/* Adds to the description of the call, which a failure prints. */
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);
const char *description(void);

/* ---- Numbers ---- */

/* Holds every value of every kind. The second part of an integer is what rounding it to the first has left. */
typedef long double complex Number;

const char *kind_name(rj_kind kind);
rj_type type_of_kind(rj_kind kind);
/* Real or complex. */
bool is_float(rj_kind kind);
/* That of a complex number's parts. Any other is its own. */
rj_kind real_kind(rj_kind kind);

static inline bool is_complex(rj_kind kind)
{
    return real_kind(kind) != kind;
}

/* By C's usual arithmetic conversions. */
rj_kind common_kind(rj_kind a, rj_kind b);

Number load(rj_kind kind, const void *at);
void store(rj_kind kind, void *at, Number x);
Number convert(Number x, rj_kind from, rj_kind to);
/* The order of sorts and extrema: NaN is last. */
bool goes_before(Number a, Number b);

/* A built-in. One of one argument ignores `b`, which then has the kind of `a`. */
Number apply(rj_operator op, Number a, rj_kind a_kind, Number b, rj_kind b_kind);
rj_kind result_kind(rj_operator op, rj_kind a, rj_kind b);

/* `n` values in host memory: few and repeated, in long runs, or of any bits. */
Number *random_numbers(rj_kind kind, size_t n);

/* ---- Iterators ---- */

typedef struct {
    rj_iter it;
    rj_kind kind;
    Number *values;
} Input;

/* A tree of at most `depth` adaptors above its leaves, with `n` elements. */
Input random_input(size_t n, int depth);
Input converted_to(Input in, size_t n, rj_kind kind);
rj_iter constant_of(rj_kind kind, Number x);

enum { MOST_CONVERSIONS = 4 };

/* An array, of which `it` shows the elements at `places`. */
typedef struct {
    rj_iter it;
    rj_kind kind; /* Of `it`. */
    size_t *places;
    rj_kind kinds[MOST_CONVERSIONS]; /* The array's own, then those that a write passes on its way there. */
    bool negates[MOST_CONVERSIONS];  /* Where a transformed output takes the write. */
    int conversions;
    char *memory;
    Number *contents; /* What the whole array should hold. */
    size_t length;
} Output;

/* A tree of `n` elements, over an array of random numbers. */
Output random_output(size_t n, int depth, bool may_convert);
/* The same with no conversions, and of a kind that has an order. */
Output random_real_output(size_t n, int depth);
/* Some arrays of the inputs that are made from now on lie in that of `out`, unless it is NULL. */
void share_array(const Output *out);
/* Notes that the call should write `x` as element `i`. */
void expect(Output *out, size_t i, Number x, rj_kind kind);
/* The array holds what was expected, and is unchanged elsewhere. */
void check_output(const Output *out);

#endif
