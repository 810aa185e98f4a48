#include "lib/core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

void *call_take_page(Call *call, size_t bytes)
{
    if (call_failed(call)) return NULL;
    const size_t room = larger(bytes, PAGE_BYTES);
    struct Page *page = malloc(sizeof *page + room);
    if (!page) return fault_out_of_memory(&call->fault), NULL;
    page->next = call->pages;
    call->pages = page;
    call->free = page->bytes + bytes;
    call->end = page->bytes + room;
    return page->bytes;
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
