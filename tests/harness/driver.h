/* The CUDA driver as a user's own code calls it: the real one or the stand-in, whichever the library has loaded. */
#ifndef TESTS_HARNESS_DRIVER_H
#define TESTS_HARNESS_DRIVER_H

#include "tests/harness/harness.h"

#include <dlfcn.h>

static inline void *driver_function(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD),
         *function = library ? dlsym(library, name) : NULL;
    assert_non_null(function);
    return function;
}

/* Calls a function of the driver's with these types of parameters. */
#define CU(name, parameters, ...) assert_int_equal(((int(*) parameters)driver_function(#name))(__VA_ARGS__), 0)

/* cudaMalloc and its kin work in the primary context too. */
static inline void enter_primary_context(void)
{
    void *context = NULL;
    CU(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    CU(cuCtxPushCurrent_v2, (void *), context);
}

static inline void leave_context(void)
{
    void *context = NULL;
    CU(cuCtxPopCurrent_v2, (void **), &context);
}

static inline void *current_context(void)
{
    void *context = NULL;
    CU(cuCtxGetCurrent, (void **), &context);
    return context;
}

#endif
