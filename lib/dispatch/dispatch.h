/* All that an algorithm's file needs. */
#ifndef DISPATCH_DISPATCH_H
#define DISPATCH_DISPATCH_H

#include <ramjet/ramjet.h>

#include "lib/dispatch/short_fold.h"
#include "lib/job/primitives.h"

/* Picks a route for the call's job, runs it, reports to the context, and frees the call. */
rj_status dispatch(Call *call);

#endif
