/* Functors as trees of nodes, and how one is fitted to its arguments. */
#ifndef FUNCTOR_FUNCTOR_H
#define FUNCTOR_FUNCTOR_H

#include <ramjet/functors.h>

#include "lib/core/descriptor.h"
#include "lib/functor/formula.h"

typedef Node Functor;

/* What an algorithm wants of a functor. */
typedef enum {
    USE_MAP,       /* Any value. */
    USE_TEST,      /* A truth: any number, of which 0 is false. */
    USE_ORDER,     /* Whether the first argument goes before the second. */
    USE_SAME,      /* Whether the two belong together. */
    USE_EFFECT,    /* Its argument, with void wherever no non-const pointer could have changed it. */
    USE_THREE_WAY, /* Within rj_three_way: an integer. */
} Use;

enum { MAX_ARGUMENTS = MAX_MEMBERS + MAX_PARAMETERS };

typedef struct {
    size_t count;
    Term *at[MAX_ARGUMENTS];
} Arguments;

#define ARGUMENTS(...) (&(Arguments){sizeof((Term *[]){__VA_ARGS__}) / sizeof(Term *), {__VA_ARGS__}})

/* The result is a bool for a test, an order or a sameness. */
Term *apply(Builder *builder, const Functor *functor, Use use, const Arguments *arguments);
Term *apply_builtin(Builder *builder, rj_operator op, Use use, const Arguments *arguments);
Term *apply_function(Builder *builder, const Functor *functor, Use use, const Arguments *arguments);

/* Spreads zips until there are `wanted` arguments. On a mismatch, blames the functor called `name`. */
bool spread(Builder *builder, Arguments *arguments, size_t wanted, const char *name);
/* Whether `a` goes before `b` in lexicographic order, from that for each member in both directions. */
Term *lexicographic(Builder *builder, Term *const *forward, Term *const *backward, size_t count);

/* The type that an operator accumulates in. `out` may be NULL, or hold void, where the output takes any type. */
const Type *accumulator_type(Call *call, const Functor *op, const Type *in, const Type *out);

/* The function that a NODE_FUNCTION or NODE_DEFINITION names, or a fault. NULL too for a typed built-in. */
const Function *function_of(Call *call, const Functor *functor);
/* A function of which rj_fn saw only that it returns int is taken for a qsort or qsort_r comparator with typed
 * pointers. Any other functor is returned as it is. */
const Functor *as_comparator(Call *call, const Functor *functor, size_t arity);
/* Of its result, for a `k` of 0, or of what its k-th parameter holds or points to. */
const Type *function_type(Call *call, const Function *function, size_t k);
/* The built-in that a functor is, whether plain or typed, or -1. `type` receives a typed one's, else NULL. */
int builtin_of(const Functor *functor, const Type **type);

/* ---- Functors that algorithms compose ---- */

Functor *functor_builtin(Call *call, rj_operator op);
Functor *functor_member(Call *call, size_t index);
Functor *functor_not(Call *call, Functor *predicate);
Functor *functor_by(Call *call, Functor *key, Functor *then);
Functor *functor_members(Call *call, Functor *first, Functor *second);
/* Operators that give one of their operands, by an order. Of equal ones they give the first. */
Functor *functor_least(Call *call, Functor *before);
Functor *functor_greatest(Call *call, Functor *before);
/* Gives its integer as a uint64_t. One that is negative or above `highest` is RJ_ERROR_RANGE. */
Functor *functor_at_most(Call *call, const char *argument, uint64_t highest);
/* The same for a truth: `error` is reported if it holds. */
Functor *functor_alarm(Call *call, const char *argument, DataErrorKind error);

/* A functor written as code that builds terms. `self->children[0]` is `inner`, unless that is absent. */
typedef Term *Recipe(Builder *builder, const Functor *self, Use use, const Arguments *arguments);
Functor *functor_recipe(Call *call, Recipe *recipe, const char *argument, Functor *inner);

/* A NODE_SOURCE is an iterator that has been opened: `value` is its Iter, and `words[0]` one of these. As a child
 * of NODE_BIND it is a bound value. As a functor it maps an index, which must be in range, to its element. */
enum { SOURCE_CONSTANT, SOURCE_ONE_ELEMENT, SOURCE_DENSE_ARRAY, SOURCE_SEQUENCE };

#endif
