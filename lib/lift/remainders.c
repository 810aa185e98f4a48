/* Compilers compute `x % 7` with multiplications and shifts, in dozens of ways, and ranges cannot see through any.
 * So an index is tried on numbers instead. What that finds is only a guess, which the kernel checks. */
#include "lib/lift/lifter.h"

enum { MOST_DEPTH = 14, MOST_CELLS = 20000, GREATEST_DIVISOR = 1024, SAMPLES = 40 };

typedef struct {
    const Cell *address, *dividend;
    size_t cells; /* That have been worked out. */
} Trial;

static bool work_out(Trial *trial, const Cell *cell, uint64_t x, unsigned depth, Value *value)
{
    const bool is_leaf = cell->action == DO_GET || cell->action == DO_LOAD;
    if (is_known(&cell->value)) return *value = value_in(cell->value.range), true;
    if (cell == trial->dividend || (is_leaf && cell->value.origin == trial->dividend->value.origin))
        return *value = value_of(x & mask_of(cell->bits)), true;
    if (is_leaf || depth > MOST_DEPTH || ++trial->cells > MOST_CELLS) return false;
    if (cell->action == DO_ALIAS) return work_out(trial, cell->operands[0], x, depth, value);
    Value in[3];
    const Value *operands[3] = {NULL};
    for (size_t k = 0; k < COUNT_OF(in) && cell->operands[k]; k++) {
        if (!work_out(trial, cell->operands[k], x, depth + 1, &in[k])) return false;
        operands[k] = &in[k];
    }
    /* A test could single out a number that no sample meets. */
    const bool computes = cell->action <= DO_SHIFT_SIGNED && cell->action != DO_SELECT;
    return computes && (*value = operation_result(cell->action, cell->bits, operands), is_known(value));
}

static bool address_for(Trial *trial, uint64_t x, uint64_t *address)
{
    Value value;
    return work_out(trial, trial->address, x, 0, &value) && (*address = value.range.low, true);
}

/* Both ends, the numbers where a sign changes, and some between. */
static uint64_t sample(Range range, uint64_t k)
{
    const uint64_t edges[] = {
        0, range.span, range.span / 2, range.span / 2 + 1, range.span / 2 + 2, range.span - 1};
    const uint64_t distance = k < COUNT_OF(edges) ? edges[k] : k * UINT64_C(0x9E3779B97F4A7C15);
    return range.low + (distance <= range.span ? distance : distance % (range.span + 1));
}

/* From 0 on the address must rise evenly and fall back. No sample may lie farther out on either side. */
static bool is_remainder(Trial *trial, Range *addresses)
{
    uint64_t first = 0, second = 0, next = 0, divisor = 2, below = 0;
    if (!address_for(trial, 0, &first) || !address_for(trial, 1, &second) || second - first - 1 >= UINT16_MAX)
        return false;
    const uint64_t stride = second - first;
    for (; address_for(trial, divisor, &next) && next == first + divisor * stride; divisor++)
        if (divisor == GREATEST_DIVISOR) return false;
    if (next != first) return false;
    const uint64_t reach = (divisor - 1) * stride;
    for (uint64_t k = 0; k < SAMPLES; k++) {
        if (!address_for(trial, sample(range_at(trial->dividend->value.range, 64), k), &next) ||
            next - first + reach > 2 * reach)
            return false;
        if (next < first) below = reach;
    }
    *addresses = range_between(first - below, first + reach, 64);
    return true;
}

/* The dividend lies below the shift or the high product that gives the quotient. */
static bool search(Trial *trial, const Cell *cell, bool shifted, unsigned depth, Range *addresses)
{
    if (is_known(&cell->value) || depth > MOST_DEPTH || ++trial->cells > MOST_CELLS) return false;
    if (shifted && (trial->dividend = cell, is_remainder(trial, addresses))) return true;
    shifted |= cell->action == DO_SHIFT_RIGHT || cell->action == DO_SHIFT_SIGNED ||
               cell->action == DO_HIGH_PRODUCT || cell->action == DO_SIGNED_HIGH_PRODUCT;
    for (size_t k = 0; cell->action != DO_LOAD && k < COUNT_OF(cell->operands) && cell->operands[k]; k++)
        if (search(trial, cell->operands[k], shifted, depth + (cell->action != DO_ALIAS), addresses)) return true;
    return false;
}

bool indexes_by_remainder(const Cell *address, Range *addresses)
{
    return search(&(Trial){address, NULL, 0}, address, false, 0, addresses);
}
