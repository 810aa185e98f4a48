/* Lifts x86 integer arithmetic, logic and comparisons to IR. */
#include "lib/lift/x86/instruction.h"

enum { WRITES = 1, CARRIES = 2, BY_ONE = 4 };

typedef struct {
    unsigned bits;
    IrNode *a, *b;
} Pair;

/* A register less itself does not depend on what it held. */
static Pair read_pair(Lifter *l, const Rule *rule, bool cancels)
{
    if (rule->variant & BY_ONE)
        return (Pair){bits_of(l, 0), read_operand(l, 0), number(l, 1)};
    if (cancels && same_register(l, 0, 1))
        return (Pair){bits_of(l, 0), number(l, 0), number(l, 0)};
    IrNode *a = read_operand(l, 0);
    return (Pair){bits_of(l, 0), a, read_operand(l, 1)};
}

static IrNode *signs_differ(Lifter *l, unsigned bits, IrNode *odd, IrNode *a, IrNode *b)
{
    IrNode *from_a = binary(l, DO_XOR, bits, odd, a);
    return is_negative(l, bits, binary(l, DO_AND, bits, from_a, binary(l, DO_XOR, bits, odd, b)));
}

/* Whether `a` is below `b`, or with a carry no more than it. */
static IrNode *carry_of(Lifter *l, unsigned bits, IrNode *a, IrNode *b, IrNode *carry)
{
    IrNode *below = binary(l, DO_BELOW, bits, a, b);
    return carry ? selected(l, 32, carry, negated(l, binary(l, DO_BELOW, bits, b, a)), below) : below;
}

static void add(Lifter *l, const Rule *rule)
{
    const Pair pair = read_pair(l, rule, false);
    IrNode *carry = rule->variant & CARRIES ? get(l, FLAG_CARRY) : NULL;
    IrNode *sum = binary(l, DO_ADD, pair.bits, pair.a, pair.b);
    if (carry)
        sum = binary(l, DO_ADD, pair.bits, sum, carry);
    Flags flags = flags_of_result(l, pair.bits, sum);
    flags.carry = rule->variant & BY_ONE ? get(l, FLAG_CARRY) : carry_of(l, pair.bits, sum, pair.a, carry);
    flags.overflow = signs_differ(l, pair.bits, sum, pair.a, pair.b);
    write_operand(l, 0, sum);
    set_flags(l, flags);
}

/* These are what loops and switches are bounded by. */
static void note_limit(Lifter *l, Pair pair)
{
    if (!is_known(&pair.b->value))
        return;
    const uint64_t limit = pair.b->value.range.low;
    for (size_t k = 0; k < smaller(l->limit_count, COUNT_OF(l->limits)); k++)
        if (l->limits[k] == limit)
            return;
    l->limits[l->limit_count++ % COUNT_OF(l->limits)] = limit;
}

static void subtract_pair(Lifter *l, Pair pair, int variant)
{
    if (pair.bits == 64)
        make_comparable(l, &pair.a, &pair.b, !(variant & WRITES));
    IrNode *carry = variant & CARRIES ? get(l, FLAG_CARRY) : NULL;
    IrNode *rest = binary(l, DO_SUBTRACT, pair.bits, pair.a, pair.b);
    if (carry)
        rest = binary(l, DO_SUBTRACT, pair.bits, rest, carry);
    Flags flags = flags_of_result(l, pair.bits, rest);
    flags.carry = variant & BY_ONE ? get(l, FLAG_CARRY) : carry_of(l, pair.bits, pair.a, pair.b, carry);
    flags.overflow = signs_differ(l, pair.bits, pair.a, pair.b, rest);

    /* Without a borrow, the derived flags are plain comparisons, from which a branch can learn ranges. */
    if (!carry) {
        flags.less = binary(l, DO_LESS, pair.bits, pair.a, pair.b);
        flags.greater = binary(l, DO_LESS, pair.bits, pair.b, pair.a);
        if (!(variant & BY_ONE))
            flags.above = binary(l, DO_BELOW, pair.bits, pair.b, pair.a);
    }

    /* cmp only sets the flags. */
    if (variant & WRITES)
        write_operand(l, 0, rest);
    else {
        flags.zero = binary(l, DO_EQUAL, pair.bits, pair.a, pair.b);
        note_limit(l, pair);
    }
    set_flags(l, flags);
}

static void subtract(Lifter *l, const Rule *rule)
{
    subtract_pair(l, read_pair(l, rule, true), rule->variant);
}

static void negate(Lifter *l, const Rule *rule)
{
    subtract_pair(l, (Pair){bits_of(l, 0), number(l, 0), read_operand(l, 0)}, rule->variant);
}

/* The stack could lie at any multiple of 16, so the low bits of a synthetic address may stand for the real ones.
 * Compilers align it with AND, and Clang then indexes a local array with OR. NULL for anything else. */
static IrNode *logic_on_stack(Lifter *l, Action action, IrNode *pointer, IrNode *other)
{
    enum { MOST_ALIGNMENT = 64 };
    const Value *address = &pointer->value;
    if (address->regions != region_bit(REGION_STACK) || !is_known(address) || tainted_bits(&other->value))
        return NULL;
    const Range bits = range_at(other->value.range, 64);
    if (action == DO_AND && !bits.span && ~bits.low < MOST_ALIGNMENT)
        return by_number(l, DO_SUBTRACT, 64, pointer, address->range.low & ~bits.low);
    const bool adds = action == DO_OR && range_greatest(bits) < power_of_two_in(address->range.low, MOST_ALIGNMENT);
    return adds ? binary(l, DO_ADD, 64, pointer, other) : NULL;
}

static void logic(Lifter *l, const Rule *rule)
{
    const Action action = (Action)rule->variant;
    const Pair pair = read_pair(l, &(Rule){0}, action == DO_XOR);

    /* Two idioms come first: a register with itself, and logic on a stack address. */
    IrNode *result = action != DO_XOR && same_register(l, 0, 1) ? pair.a : NULL;
    if (!result && pair.bits == 64)
        result = logic_on_stack(l, action, pair.a, pair.b);
    if (!result && pair.bits == 64)
        result = logic_on_stack(l, action, pair.b, pair.a);
    if (!result)
        result = binary(l, action, pair.bits, pair.a, pair.b);
    const Flags flags = flags_of_logic(l, pair.bits, result);
    if (rule->mnemonic != ZYDIS_MNEMONIC_TEST)
        write_operand(l, 0, result);
    set_flags(l, flags);
}

static void complement(Lifter *l, const Rule *rule)
{
    (void)rule;
    write_operand(l, 0, by_number(l, DO_XOR, bits_of(l, 0), read_operand(l, 0), UINT64_MAX));
}

/* A product or a quotient with its remainder goes to rax and rdx, or if it is of bytes to al and ah. */
static void write_halves(Lifter *l, unsigned bits, IrNode *low, IrNode *high)
{
    if (bits == 8)
        write_register(l, RAX, 16, binary(l, DO_OR, 16, low, by_number(l, DO_SHIFT_LEFT, 16, high, 8)));
    else {
        write_register(l, RAX, bits, low);
        write_register(l, RDX, bits, high);
    }
}

static void multiply(Lifter *l, const Rule *rule)
{
    const size_t count = operand_count(l);
    const unsigned bits = bits_of(l, 0);
    IrNode *a = count == 1 ? get(l, RAX) : read_operand(l, count - 2);
    IrNode *b = read_operand(l, count - 1);
    IrNode *low = binary(l, DO_MULTIPLY, bits, a, b);
    IrNode *high = binary(l, (Action)rule->variant, bits, a, b);

    /* It overflows if the high half is more than the extension of the low. */
    IrNode *unneeded =
        rule->variant == DO_HIGH_PRODUCT ? number(l, 0) : by_number(l, DO_SHIFT_SIGNED, bits, low, bits - 1);
    IrNode *overflows = negated(l, binary(l, DO_EQUAL, bits, high, unneeded));
    if (count == 1)
        write_halves(l, bits, low, high);
    else
        write_operand(l, 0, low);
    set_flags(l, (Flags){.carry = overflows, .overflow = overflows});
}

static void multiply_flagless(Lifter *l, const Rule *rule)
{
    (void)rule;
    IrNode *a = get(l, RDX);
    IrNode *b = read_operand(l, 2);
    write_operand(l, 1, binary(l, DO_MULTIPLY, bits_of(l, 0), a, b));
    write_operand(l, 0, binary(l, DO_HIGH_PRODUCT, bits_of(l, 0), a, b));
}

/* The test for a fault, the quotient and the remainder are neighbours among the actions. */
static void divide(Lifter *l, const Rule *rule)
{
    const unsigned bits = bits_of(l, 0);
    IrNode *low = get(l, RAX);
    IrNode *divisor = read_operand(l, 0);
    IrNode *high = bits == 8 ? by_number(l, DO_SHIFT_RIGHT, 16, low, 8) : get(l, RDX);
    IrNode *faults = ternary(l, (Action)rule->variant, bits, high, low, divisor);
    require_clean(l, &faults->value, 1, "divides with");
    fail_if(l, faults, DATA_ERROR_FAULTING_DIVISION);
    IrNode *quotient = ternary(l, (Action)(rule->variant + 1), bits, high, low, divisor);
    write_halves(l, bits, quotient, ternary(l, (Action)(rule->variant + 2), bits, high, low, divisor));
    set_flags(l, (Flags){0});
}

// clang-format off
const Rule arithmetic_rules[] = {
    RULE(ADD, add, 0, 0), RULE(ADC, add, CARRIES, 0), RULE(INC, add, BY_ONE, 0),
    RULE(SUB, subtract, WRITES, 0), RULE(SBB, subtract, WRITES | CARRIES, 0), RULE(DEC, subtract, WRITES | BY_ONE, 0),
    RULE(CMP, subtract, 0, 0), RULE(NEG, negate, WRITES, 0),
    RULE(AND, logic, DO_AND, 0), RULE(OR, logic, DO_OR, 0), RULE(XOR, logic, DO_XOR, 0), RULE(TEST, logic, DO_AND, 0),
    RULE(NOT, complement, 0, 0),
    RULE(MUL, multiply, DO_HIGH_PRODUCT, 0), RULE(IMUL, multiply, DO_SIGNED_HIGH_PRODUCT, 0),
    RULE(MULX, multiply_flagless, 0, 0),
    RULE(DIV, divide, DO_DIVISION_FAULTS, 0), RULE(IDIV, divide, DO_SIGNED_DIVISION_FAULTS, 0),
    {0},
};
// clang-format on
