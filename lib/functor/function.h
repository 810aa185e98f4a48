/* Where functions come from: the registry, rj_functor_create, or a plain pointer. */
#ifndef FUNCTOR_FUNCTION_H
#define FUNCTOR_FUNCTION_H

#include <stdatomic.h>

#include "lib/core/function.h"

/* Grows whenever a function is added or removed. What the registry gave before then may be gone. */
extern atomic_size_t registry_version;

/* From the registry. NULL if it is not there, or with a fault if memory ran out. */
const Function *registered_at(Call *call, rj_address address);
const Function *registered_as(Call *call, uintptr_t key);
/* Whether what those gave earlier is still there. If so, it is fit to use again. */
bool is_still_registered(Call *call, Registration registration);

/* A definition's key is its address. That of a function from rj_functor_create is odd, and is never used again. */
static inline bool is_created(uintptr_t key)
{
    return key & 1;
}

/* Copies the function, with its strings. Gives its key, or 0 with a fault. */
uintptr_t register_created(const Function *function, Fault *fault);
void unregister_key(uintptr_t key);

/* The loop that calls a Callback, which is its state, with so many arguments. */
rj_loop callback_loop(int arity);

/* The signatures of the comparators that rj_qsort and rj_qsort_r are given. These may have been cast from any type,
 * so they are called just as libc would call them, and the registry is not asked. The state is a uint64_t. */
enum {
    AS_LIBC_CALLS = 1 << 30,
    QSORT_SIGNATURE = AS_LIBC_CALLS | 2 << 16 | RJ_I32 << 8 | RJ_VOID,
    QSORT_R_SIGNATURE = AS_LIBC_CALLS | 3 << 16 | RJ_I32 << 8 | RJ_VOID,
};

/* rj_fn gives no arity to a function that returns int and is at best a comparator. A guess adds one, and this. */
enum { IS_GUESSED = 1 << 29 };

/* An unregistered pointer, by the signature that rj_fn found. NULL if there is none. */
const Function *plain_function(Call *call, rj_address address, uint64_t signature, const char *name);

/* Whether it has the signature of qsort's or qsort_r's comparator, with pointers to any types. */
bool is_qsort_comparator(const Function *function);

#endif
