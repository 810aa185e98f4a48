/* Whether the addresses that a function's text gives out on the GPU would be the program's own. */
#ifndef DISPATCH_ADDRESSES_H
#define DISPATCH_ADDRESSES_H

#include "lib/bindings/run.h"

/* For a job that `shows_addresses`, and whose arrays have been located. False if one could be that of a copy, and
 * `doubt` then says which. */
bool has_true_addresses(const Run *run, Fault *doubt);

#endif
