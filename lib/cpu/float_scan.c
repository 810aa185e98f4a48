/* The rule, at every level: a part's results are its carry plus its own running sums, and its last result is the
 * next part's carry. Rounding is monotonic, so the results are too. The parts are pairs, fours, blocks and batches.
 * From block to block, and from batch to batch, the carry is compensated, so that it loses nothing. */
#include "lib/cpu/float_scan.h"

#include <ramjet/define.h>
#include <string.h>

/* A carry takes several additions, one after another, which this many numbers hide. */
enum { BLOCK = 32 };
/* Beyond a short array there may be no page, and each prefetch there would walk the page tables in vain. */
enum { SHORTEST_PREFETCHED = 32 };

#define T float
#define NAMED(name) name##_f32
#include "lib/cpu/float_scan_loops.h"
#undef T
#undef NAMED

#define T double
#define NAMED(name) name##_f64
#include "lib/cpu/float_scan_loops.h"

Carry carry_of(const Type *type, const void *value)
{
    if (!value)
        return NO_CARRY;
    return (Carry){type->kind == RJ_F32 ? *(const float *)value : *(const double *)value, -0.0};
}

double scan_floats(FloatRun run, Carry carry)
{
    const bool is_single = run.type->kind == RJ_F32;
    const double sum = is_single ? scan_f32((const void *)run.in, (void *)run.out, run.count, carry)
                                 : scan_f64((const void *)run.in, (void *)run.out, run.count, carry);
    if (!run.exclusive)
        return sum;

    /* Each result moves on by one place. */
    const float single = (float)carry.high;
    memmove(run.out + run.type->size, run.out, (run.count - 1) * run.type->size);
    if (is_single)
        memcpy(run.out, &single, sizeof single);
    else
        memcpy(run.out, &carry.high, sizeof carry.high);
    return sum;
}

void add_carry(FloatRun run, Carry carry)
{
    if (run.type->kind == RJ_F32)
        add_carry_f32((void *)run.out, run.count, (float)carry.high, (float)carry.low);
    else
        add_carry_f64((void *)run.out, run.count, carry.high, carry.low);
}

Carry carry_after(const Type *type, Carry carry, double sum)
{
    return type->kind == RJ_F32 ? carry_after_f32((float)carry.high, (float)carry.low, (float)sum)
                                : carry_after_f64(carry.high, carry.low, sum);
}
