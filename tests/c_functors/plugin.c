/* A plugin that is built twice. Its functor has the same text in both, and its helper differs by FACTOR. */
#include <ramjet/ramjet.h>

RJ_DECLARE(
    typedef struct { int32_t value; } number; static int scale(number n) { return FACTOR * n.value; });

#include "tests/c_functors/units.h"

__attribute__((visibility("default"))) void plugin_functor(rj_functor *functor);

void plugin_functor(rj_functor *functor)
{
    *functor = rj_fn(scaled);
}
