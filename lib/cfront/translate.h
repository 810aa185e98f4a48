/* C text to CUDA text: users' functions, rewritten so that they mean on the GPU what they mean in C. */
#ifndef CFRONT_TRANSLATE_H
#define CFRONT_TRANSLATE_H

#include "lib/core/byte_set.h"
#include "lib/core/fault.h"
#include "lib/core/function.h"

/* Appends the function, with what it needs of its unit, in a namespace of its own, and then
 *
 *     DEVICE void function<number>(void *result, void *argument1, ...)
 *
 * which calls it. Each pointer is the address of a value of the definition's type, aligned for it; a pointer
 * parameter receives its address as it is. The text expects "basics.cuh" to have been included.
 * Text that cannot be translated is RJ_ERROR_COMPILE, with the user's file and line, the construct and the cure. */
bool translate_function(Text *out, const Function *function, unsigned number, Fault *fault);

/* Whether the function translates, and is sure to touch only its arguments, the one element behind each pointer
 * parameter, small locals and constants, and to give the bits that any host compiler's code gives. False means
 * "not known", and is also the answer if memory runs out. It costs a translation. */
bool text_is_portable(const Function *function);

/* For each parameter, the bytes of its struct, or of the element that it points to, on which a call can depend.
 * False means "not known", as above, and it too costs a translation. */
bool text_reads(const Function *function, ByteSet reads[static MAX_PARAMETERS]);

/* Fills in the result and the parameters of a definition that is alone in its unit, from its source. If that has
 * the function's body, it is sure to be translated. Errors are as above. */
bool read_signature(rj_definition *definition, bool *has_body, Fault *fault);

/* Turns the log of a failed compilation into RJ_ERROR_COMPILE, at the user's file and line where it names one. */
void explain_compile_log(const char *log, Fault *fault);

#endif
