/* Finds whether a function follows a pointer that it is given as data, which could lead to host memory.
 *
 * It is taken to do so if it both obtains such a pointer, and uses one that is not known to lead into an argument.
 * So a function that only tests, compares or returns the pointers in its elements does not. */
#ifndef CFRONT_POINTERS_H
#define CFRONT_POINTERS_H

#include "lib/cfront/scope.h"

/* For an object that is reached through `*`, `[]` or `.`. */
void c_note_pointer_load(Translator *t, const CType *type);
void c_note_pointer_conversion(Translator *t, Expression operand, const CType *type);
/* For a value that is dereferenced, passed to a function or assigned. */
void c_note_pointer_use(Translator *t, Expression value);

/* The verdict on the one function whose pieces have been gathered. */
bool c_follows_pointers(const Translator *t, const Piece *root, const rj_definition *definition);

#endif
