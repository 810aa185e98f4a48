/* Choices of shape, and the description of what was chosen. */
#include "tests/model/model.h"

#include <stdio.h>
#include <string.h>

static uint64_t state;
static char text[2048];

void shape_begin(uint64_t seed)
{
    state = seed;
    text[0] = '\0';
}

size_t choose(size_t count)
{
    state = state * 6364136223846793005U + 1;
    return (size_t)(state >> 33) % count;
}

rj_kind choose_kind(void)
{
    const size_t kind = RJ_BOOL + choose(RJ_U128 - 1);
    return (rj_kind)(kind + (kind >= RJ_BYTES));
}

rj_kind choose_real_kind(void)
{
    return real_kind(choose_kind());
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + strlen(text), sizeof text - strlen(text), format, arguments);
    va_end(arguments);
}

const char *description(void)
{
    return text;
}
