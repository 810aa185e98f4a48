/** @file
 * Reductions.
 *
 * An operator must be associative: a built-in that is not, such as rj_minus, is RJ_ERROR_ARGUMENT. It need not be
 * commutative, and needs no identity. The accumulator has the type that a function returns or, with a built-in, C's
 * common type of the input and the output, which for half and bfloat16 is at least `float`. A single number as
 * `init` is the initial value of every member of a zip.
 *
 * Floating-point results are deterministic: they have the same bits in every run on one backend and GPU model. A
 * product by rj_multiplies overflows only if its result does.
 *
 * With rj_exact_plus, every reduction gives the true sum of its floats or doubles and its init, rounded once to the
 * output's type, to nearest with ties to even. Its bits are the same on every backend, and in any order of the
 * input. It overflows only if the true sum does. Infinities, NaN and signed zeros give what IEEE addition would. */
#ifndef RAMJET_REDUCE_H
#define RAMJET_REDUCE_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** A sum by rj_exact_plus that has not been rounded. An output of this type receives one, and an input or an init
 * of this type is added exactly. So parts of a sum can be made by separate calls or machines, and rounded once.
 *
 * It is a plain value, which may be copied or sent as bytes. One that is all zero bytes is the sum of no terms. It
 * holds any sum of fewer than 2^64 terms in all.
 * @code
 * rj_exact_sum parts[2];
 * rj_reduce(rj, rj_array(x, n), rj_constant(0), rj_exact_plus, rj_scalar(&parts[0]));
 * rj_reduce(rj, rj_array(y, m), rj_constant(0), rj_exact_plus, rj_scalar(&parts[1]));
 * rj_reduce(rj, rj_array(parts, 2), rj_constant(0), rj_exact_plus, rj_scalar(&sum));
 * @endcode */
typedef struct {
    uint64_t opaque[35]; /**< Private. */
} rj_exact_sum;

/** `result[0] = init[0] op in[0] op in[1] ...`
 * @code
 * rj_reduce(rj, rj_array(x, n), rj_constant(0), rj_plus, rj_scalar(&sum));
 * @endcode */
RJ_CHECKED rj_status rj_reduce(rj_context *rj, rj_iter in, rj_iter init, rj_functor op, rj_iter result);

/** `result[0] = in[0] op in[1] ...`, for an operator that has no handy `init`. Empty input is RJ_ERROR_LENGTH.
 * @code
 * rj_reduce_nonempty(rj, rj_array(x, n), rj_max, rj_scalar(&highest));
 * @endcode */
RJ_CHECKED rj_status rj_reduce_nonempty(rj_context *rj, rj_iter in, rj_functor op, rj_iter result);

/** `result[0] = init[0] op f(in[0]) op f(in[1]) ...` */
RJ_CHECKED rj_status rj_transform_reduce(rj_context *rj, rj_iter in, rj_functor f, rj_iter init, rj_functor op,
                                         rj_iter result);

/** `result[0] = init[0] add multiply(a[0], b[0]) add multiply(a[1], b[1]) ...`
 * As in C, a product has its operands' type, however wide the result is: widen one with rj_converted(). */
RJ_CHECKED rj_status rj_inner_product(rj_context *rj, rj_iter a, rj_iter b, rj_iter init, rj_functor add,
                                      rj_functor multiply, rj_iter result);

/** A group by on sorted keys: for each run of keys, writes its first key and its values reduced by `op`. A run goes
 * on while `same(previous, current)` holds. `count`, in host or device memory or NULL, receives the number of runs.
 * If an output is too short for them, the call gives RJ_ERROR_LENGTH and still sets `count`. */
RJ_CHECKED rj_status rj_reduce_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_iter keys_out,
                                      rj_iter values_out, rj_functor same, rj_functor op, size_t *count);

RJ_END_

#endif
