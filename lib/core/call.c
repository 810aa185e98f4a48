#include "lib/core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 32768 };

struct Page {
    struct Page *next;
    _Alignas(16) char bytes[];
};

void call_begin(Call *call)
{
    call->fault.status = RJ_OK;
    call->free = call->first_page;
    call->end = call->first_page + sizeof call->first_page;
    call->pages = NULL;
}

void call_end(Call *call)
{
    while (call->pages) {
        struct Page *page = call->pages;
        call->pages = page->next;
        free(page);
    }
}

static bool add_page(Call *call, size_t bytes)
{
    struct Page *page = malloc(sizeof *page + bytes);
    if (!page) return fault_out_of_memory(&call->fault);
    page->next = call->pages;
    call->pages = page;
    call->free = page->bytes;
    call->end = page->bytes + bytes;
    return true;
}

static void *take(Call *call, size_t bytes)
{
    bytes = round_up(bytes, 16);
    if (call_failed(call)) return NULL;
    if (bytes > (size_t)(call->end - call->free) && !add_page(call, larger(bytes, PAGE_BYTES))) return NULL;
    call->free += bytes;
    return call->free - bytes;
}

void *call_allocate(Call *call, size_t bytes)
{
    void *memory = take(call, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *call_copy(Call *call, const void *from, size_t bytes)
{
    void *memory = take(call, bytes);
    return memory && bytes ? memcpy(memory, from, bytes) : memory;
}

void *call_fail(Call *call, rj_status status, const char *argument, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fault_set(&call->fault, status, "%s: %s", argument, cause);
    return NULL;
}
