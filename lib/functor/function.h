/* A function that a functor can call: one from the registry, or a plain pointer with a known signature. */
#ifndef FUNCTOR_FUNCTION_H
#define FUNCTOR_FUNCTION_H

#include <ramjet/define.h>

#include "lib/core/type.h"

enum { MAX_PARAMETERS = 8 };

typedef struct {
    rj_definition definition;
    /* The rest is set only where the definition has source text. */
    const rj_definition *const *unit; /* All definitions with text in its unit, itself too, by `order`. */
    size_t unit_count;
    uint64_t hash[2];                   /* Of its signature and of all the text that it can see. */
    Layout layouts[1 + MAX_PARAMETERS]; /* Of the result, then of each parameter or what it points to. */
} Function;

/* From the registry. NULL if it is not there, or with a fault if memory ran out. */
const Function *registered_at(Call *call, rj_address address);
const Function *registered_as(Call *call, const rj_definition *definition);

/* An unregistered pointer, by the signature that rj_fn found. NULL if there is none. */
const Function *plain_function(Call *call, rj_address address, uint64_t signature, const char *name);

/* Whether it has the signature of qsort's or qsort_r's comparator. */
bool is_qsort_comparator(const Function *function);

/* Fills in `layouts` from the text of the function and its unit. False if memory ran out. */
bool find_layouts(Function *function);

#endif
