#include "lib/core/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/fault.h"

bool log_enabled(void)
{
    const char *value = getenv("RAMJET_LOG");
    return value && *value && strcmp(value, "0") != 0;
}

void log_line(const char *format, ...)
{
    char line[2 * MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ramjet: %s\n", line);
}
