/* A function that a functor can call: one from the registry, or a plain pointer with a known signature. */
#ifndef CORE_FUNCTION_H
#define CORE_FUNCTION_H

#include <ramjet/define.h>

#include "lib/core/address_use.h"
#include "lib/core/type.h"

enum { MAX_PARAMETERS = 8, MAX_OPERATIONS = 1 << 20 };

typedef struct {
    rj_callback call;
    void *state;
} Callback;

/* Which entry of the registry a function is. Zeros for a plain pointer. */
typedef struct {
    uintptr_t key;
    size_t serial; /* No two entries have had the same one. */
} Registration;

typedef struct {
    rj_definition definition;
    Registration registration;
    Callback callback; /* What the loop of a created function calls. */
    bool is_plain;     /* No macro has described it. */
    bool is_guessed;   /* Nor could rj_fn see its parameters, which are taken to be a comparator's pointers. */
    /* The rest is set only where the definition has source text. */
    const rj_definition *const *unit; /* All definitions with text in its unit, itself too, by `order`. */
    size_t unit_count;
    uint64_t hash[2];                   /* Of its signature and of all the text that it can see. */
    Layout layouts[1 + MAX_PARAMETERS]; /* Of the result, then of each parameter or what it points to. */
    /* An estimate of the work in one call, with that of its helpers: see lib/cfront/cost.h. It is MAX_OPERATIONS if
     * the function is recursive, or if its text cannot be translated. */
    size_t operations;
    bool has_gpu_text;     /* The text can be translated. Otherwise only the machine code could run on the GPU. */
    bool follows_pointers; /* The text may follow one that it is given as data. */
    AddressUse addresses;
    uint32_t words_read[MAX_PARAMETERS]; /* Of each parameter or what it points to: see word_bit. */
} Function;

/* A set of an element's pointer-sized words has a bit for each. The last stands for all further ones. */
static inline uint32_t word_bit(size_t word)
{
    return (uint32_t)1 << smaller(word, 31);
}

#endif
