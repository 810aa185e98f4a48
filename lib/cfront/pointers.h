/* Finds two things that a function may do with pointers, and that mean something else on the GPU.
 *
 * It may follow a pointer that it is given as data, which could lead to host memory. It is taken to do so if it
 * both obtains such a pointer, and uses one that is not known to lead into an argument. So a function that only
 * tests, compares or returns the pointers in its elements does not.
 *
 * It may give out the address of an argument or a constant, of which the GPU has a copy. It is taken to do so if
 * such an address escapes, and a pointer that is not data is returned, or is stored while an output holds some. */
#ifndef CFRONT_POINTERS_H
#define CFRONT_POINTERS_H

#include "lib/cfront/scope.h"
#include "lib/core/address_use.h"

/* For an object that is reached through `*`, `[]` or `.`. */
void c_note_pointer_load(Translator *t, const CType *type);
void c_note_pointer_conversion(Translator *t, Expression operand, const CType *type);
/* For a value that is dereferenced, passed to a function or assigned. */
void c_note_pointer_use(Translator *t, Expression value);
/* Whether a pointer is a constant, or comes from an argument's data. Any other counts as the function's own. */
bool c_is_data(Expression pointer);
/* For a value that goes into a member, an element, a pointer's target, or a variable that counts as data. */
void c_note_store(Translator *t, Expression value);
void c_note_return(Translator *t, Expression value);
/* For a string literal or a static object. */
void c_note_constant(Translator *t);

/* The verdicts on the one function whose pieces have been gathered. */
bool c_follows_pointers(const Translator *t, const Piece *root, const rj_definition *definition);
AddressUse c_address_use(Translator *t, const Piece *root, const rj_definition *definition);

#endif
