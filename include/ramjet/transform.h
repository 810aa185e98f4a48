/** @file
 * Algorithms that treat each element by itself.
 *
 * Here as everywhere: numbers convert as C assigns them, an output may be longer than needed, and it may overlap
 * an input in any way, with the result as if the inputs were read first. */
#ifndef RAMJET_TRANSFORM_H
#define RAMJET_TRANSFORM_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** `out[i] = in[i]`. This is also how data moves between host and device. */
RJ_CHECKED rj_status rj_copy(rj_context *rj, rj_iter in, rj_iter out);

/** Sets every element of `out` to the first element of `value`. */
RJ_CHECKED rj_status rj_fill(rj_context *rj, rj_iter out, rj_iter value);

/** `out[i] = f(in[i])`. For a function of several arguments, zip the inputs.
 * @code
 * rj_transform(rj, rj_zip(rj_array(x, n), rj_array(y, n)), rj_array(sum, n), rj_plus);
 * @endcode */
RJ_CHECKED rj_status rj_transform(rj_context *rj, rj_iter in, rj_iter out, rj_functor f);

RJ_END_

#endif
