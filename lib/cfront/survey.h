/* What the planner wants to know of a function's text: the layouts of its structs, its cost, and its use of
 * pointers. */
#ifndef CFRONT_SURVEY_H
#define CFRONT_SURVEY_H

#include "lib/core/function.h"

/* Sets the members from `layouts` on, from the source of the function, and of its unit if it has one. Text that the
 * GPU could not run is no error here: it only leaves unknown what depends on it. False if memory ran out. */
bool survey_function(Function *function);

#endif
