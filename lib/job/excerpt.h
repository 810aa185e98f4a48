/* An excerpt of a struct is the bytes of it that a formula can read. The formula gives the same for a struct that
 * is rebuilt from those alone. */
#ifndef JOB_EXCERPT_H
#define JOB_EXCERPT_H

#include "lib/job/job.h"

typedef struct {
    Functor *take;    /* From the struct to the excerpt, */
    Functor *rebuild; /* and back. */
} Excerpt;

/* For a formula whose arguments all have one type. Zeros if that is no struct, or if more than `most_bytes` of it
 * may be read. It costs a translation of each function that is given an argument. */
Excerpt excerpt_for(Call *call, const Formula *formula, size_t most_bytes);

#endif
