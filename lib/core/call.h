/* What one call of an algorithm owns: its first fault, and memory that lasts until it returns.
 *
 * A function that builds something in a call returns NULL once the call has a fault, and accepts NULL for what it
 * builds on. So constructors nest with no checks between them. */
#ifndef CORE_CALL_H
#define CORE_CALL_H

#include "lib/core/basics.h"
#include "lib/core/fault.h"

typedef struct {
    Fault fault;
    char *free, *end;
    struct Page *pages;
    /* Enough for most calls, which then never reach malloc. */
    _Alignas(16) char first_page[8192];
} Call;

void call_begin(Call *call);
void call_end(Call *call);

/* Zeroed memory, aligned to 16 bytes. */
void *call_allocate(Call *call, size_t bytes);
void *call_copy(Call *call, const void *from, size_t bytes);
#define NEW(call, T, count) ((T *)call_allocate(call, sizeof(T) * (count)))

/* Records "argument: cause; cure" unless the call already has a fault. Returns NULL. */
PRINTF_LIKE(4) void *call_fail(Call *call, rj_status status, const char *argument, const char *format, ...);

static inline bool call_failed(const Call *call)
{
    return call->fault.status != RJ_OK;
}

#endif
