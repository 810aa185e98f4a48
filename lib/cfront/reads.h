/* Finds which bytes of its parameters a function can read.
 *
 * Each use of a parameter's name is a Mention, which the expression around it carries outwards. A struct's starts
 * as a read of the whole struct, and a pointer's as a pointer that escapes, through which anything may be read.
 * Each c_follow function is shown one construct. If it understands that, it narrows the mention, and returns it for
 * the construct's result. Any other construct leaves the mention as it is, and gives its result none. So what is
 * not understood can only make the answer larger. An assignment to a pointer is such a construct. */
#ifndef CFRONT_READS_H
#define CFRONT_READS_H

#include "lib/cfront/scope.h"
#include "lib/core/byte_set.h"

/* These two give what each mention of a variable starts as, or NULL: for the k-th parameter, and for a local that
 * is initialized with `value`. */
Mention *c_follow_parameter(Translator *t, size_t k, const CType *type);
Mention *c_follow_copy(Translator *t, Expression value);
/* Adds one to the function that is being written. NULL if the variable has nothing to do with a parameter. */
Mention *c_mention(Translator *t, const Symbol *variable);

/* Whether it is a pointer parameter, or points into what one does or into a parameter. */
bool c_is_from_parameter(Expression pointer);

Mention *c_follow_address(Expression object);
Mention *c_follow_dereference(Expression pointer);
Mention *c_follow_sum(Expression pointer, Expression index);
void c_follow_difference(Expression a, Expression b);
Mention *c_follow_subscript(Expression base, Expression index);
Mention *c_follow_member(Expression record, const Member *member);
Mention *c_follow_conversion(Expression operand, const CType *type);
void c_follow_argument(Expression callee, size_t k, Expression argument);
/* `leading` has the mentions of the first two arguments. */
void c_follow_library_call(Expression callee, Mention *const leading[static 2], Expression last);

/* Of the k-th parameter of a function whose pieces have been gathered. */
ByteSet c_bytes_read(const Piece *root, size_t k);
/* Whether a pointer into it may be used for more than reaching its bytes. */
bool c_address_escapes(const Piece *root, size_t k);
/* Whether the function's own body takes the distance between it and another parameter. */
bool c_address_is_subtracted(const Piece *root, size_t k);

#endif
