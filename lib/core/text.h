/* A string that grows. Running out of memory is remembered, so a writer checks once, at the end. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Starts as {0}. */
typedef struct {
    char *bytes; /* Ends with a NUL, unless nothing has been added. */
    size_t length, capacity;
    bool failed;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
/* Generated code must not depend on the locale, so floats may not pass through here. */
PRINTF_LIKE(2) void text_print(Text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_print_list(Text *text, const char *format, va_list arguments);
/* Keeps the first `length` bytes. */
void text_truncate(Text *text, size_t length);
/* Never NULL. */
const char *text_string(const Text *text);
void text_free(Text *text);

#endif
