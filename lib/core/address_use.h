#ifndef CORE_ADDRESS_USE_H
#define CORE_ADDRESS_USE_H

#include <stdbool.h>

/* The addresses that may show in what a function's text computes. The sets have a bit for each parameter. */
typedef struct {
    unsigned given_out;  /* In a pointer that it returns or stores. */
    unsigned subtracted; /* In the distance between two of them. */
    bool gives_out_constants;
} AddressUse;

#endif
