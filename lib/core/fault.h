/* A status with its message. The first failure wins, so code may run on after one and check later. */
#ifndef CORE_FAULT_H
#define CORE_FAULT_H

#include <ramjet/status.h>

#include "lib/core/text.h"

enum { MESSAGE_BYTES = 1024 };

/* Only `status` needs a first value. */
typedef struct {
    rj_status status;
    char message[MESSAGE_BYTES];
} Fault;

/* A message reads "argument: cause; cure". Returns false. */
PRINTF_LIKE(3) bool fault_set(Fault *fault, rj_status status, const char *format, ...);
bool fault_out_of_memory(Fault *fault);

/* The calling thread's last failure that had no context. */
char *orphan_message(void);
/* Writes "function: message" to a buffer of MESSAGE_BYTES, if there is a fault, and returns its status. */
rj_status fault_report(const Fault *fault, const char *function, char *message);

#endif
