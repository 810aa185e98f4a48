#include "lib/core/trouble.h"

#include <stdio.h>

bool trouble_check(const Trouble *trouble, Fault *fault)
{
#define TROUBLE_ROW(name, status, message) [name] = {status, message},
    static const struct {
        rj_status status;
        const char *format;
    } rows[] = {TROUBLES(TROUBLE_ROW)};
    if (!trouble->kind) return true;
    char cause[MESSAGE_BYTES];
    snprintf(cause, sizeof cause, rows[trouble->kind].format, (unsigned long long)trouble->numbers[0],
             (unsigned long long)trouble->numbers[1]);
    return fault_set(fault, rows[trouble->kind].status, "%s: %s", trouble->argument, cause);
}
