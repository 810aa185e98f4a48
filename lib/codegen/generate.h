/* A step as a kernel: its key, its arguments and its CUDA text.
 *
 * A kernel file is written against these generated names:
 *
 *     Arguments              the kernel's first parameter, `p` by convention
 *     In, Out, Keys...       one struct for each iterator that the step has (see lib/job/operands.c), and for each
 *                            that its primitive could have, a macro HAS_IN, HAS_OUT... of 0 or 1
 *         ::Item             the element's type
 *         ::read<WIDE>(p, i, x), ::write<WIDE>(p, i, x)   of an array `Item x[N]`; see also get<> and put<>
 *         ::CHUNK            the N that makes its arrays' accesses whole vectors
 *         ::DENSE            it is one dense array, at ::address(p)
 *         ::STRIDED          it has a strided array, so that only neighbouring lanes' single elements coalesce
 *         ::prefetch(p, i, n)
 *         ::length(p, planned)   of one that has a length of its own: that as it turns out, given the plan's
 *     Op, Test               the step's formulas: ::apply(p, a) or ::apply(p, a, b), of ::ARITY arguments
 *     DATA_ERROR_INDEX...       for report_error
 *
 * and the macros of its Variant. */
#ifndef CODEGEN_GENERATE_H
#define CODEGEN_GENERATE_H

#include "lib/lift/job.h"

typedef struct {
    const char *name;
    size_t value;
} Define;

/* Which kernel file, and its tuning. The list ends at the first define without a name. */
typedef struct {
    const char *file;
    Define defines[20];
} Variant;

static inline void variant_add(Variant *variant, Define define)
{
    Define *end = variant->defines;
    while (end->name)
        end++;
    *end = define;
}

/* All that a kernel is generated from. */
typedef struct {
    const Step *step;
    const Lifting *liftings;
    Variant variant;
} KernelSpec;

/* Packs the kernel's arguments. Returns its key, which stands for the text that generate_kernel would give, and is
 * much quicker to find. */
Hash pack_kernel(const KernelSpec *spec, Packing *packing);
bool generate_kernel(Text *out, const KernelSpec *spec, Fault *fault);

#endif
