/* All that the library prints. */
#ifndef CORE_LOG_H
#define CORE_LOG_H

#include "lib/core/text.h"

/* Whether RAMJET_LOG asks for a line for each call. */
bool log_enabled(void);
/* Writes "ramjet: ..." to stderr, as one line. */
PRINTF_LIKE(1) void log_line(const char *format, ...);

#endif
