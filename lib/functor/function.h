/* A function that a functor can call: one from the registry, or a plain pointer with a known signature. */
#ifndef FUNCTOR_FUNCTION_H
#define FUNCTOR_FUNCTION_H

#include <ramjet/define.h>

enum { MAX_PARAMETERS = 8, MAX_LAYOUT = 64 };

/* The numbers that a struct is made of, in order, with arrays and inner structs flattened.
 * `count` is 0 if its declaration is not such a plain list, or is not known. */
typedef struct {
    uint8_t count;
    uint8_t kinds[MAX_LAYOUT];
} Layout;

typedef struct {
    rj_definition definition;
    /* The rest is set only where the definition has source text. */
    const rj_definition *const *unit; /* All definitions with text in its unit, itself too, by `order`. */
    size_t unit_count;
    uint64_t hash[2];                   /* Of its signature and of all the text that it can see. */
    Layout layouts[1 + MAX_PARAMETERS]; /* Of the result, then of each parameter or what it points to. */
} Function;

/* Fills in `layouts` from the text of the function and its unit. False if memory ran out. */
bool find_layouts(Function *function);

#endif
