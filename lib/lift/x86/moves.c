/* Lifts the x86 instructions that move integers to IR: mov, lea, push and pop, conditional moves and string
 * moves. */
#include "lib/lift/x86/instruction.h"

static void nothing(Lifter *l, const Rule *rule)
{
    (void)l;
    (void)rule;
}

/* The other opcodes that Zydis calls nop are reserved, and do something on some processors. */
static void padding(Lifter *l, const Rule *rule)
{
    (void)rule;
    if (l->instruction->decoded.opcode != 0x90 && l->instruction->decoded.opcode != 0x1f)
        decline_instruction(l);
}

static void move(Lifter *l, const Rule *rule)
{
    IrNode *value = read_operand(l, 1);
    write_operand(l, 0, rule->variant == DO_ALIAS ? value : unary(l, (Action)rule->variant, bits_of(l, 1), value));
}

static void address(Lifter *l, const Rule *rule)
{
    (void)rule;
    write_operand(l, 0, taken_address(l, operand_address(l, 1, bits_of(l, 0))));
}

/* With memory it is atomic. */
static void exchange(Lifter *l, const Rule *rule)
{
    (void)rule;
    if (in_memory(l, 0) || in_memory(l, 1))
        decline_instruction(l);
    IrNode *a = read_operand(l, 0);
    IrNode *b = read_operand(l, 1);
    write_operand(l, 0, b);
    write_operand(l, 1, a);
}

static void move_if(Lifter *l, const Rule *rule)
{
    (void)rule;
    IrNode *old = read_operand(l, 0);
    IrNode *fresh = read_operand(l, 1);
    write_operand(l, 0, selected(l, bits_of(l, 0), condition(l), fresh, old));
}

static void set_if(Lifter *l, const Rule *rule)
{
    (void)rule;
    write_operand(l, 0, condition(l));
}

static void extend_accumulator(Lifter *l, const Rule *rule)
{
    write_register(l, RAX, rule->bits, unary(l, DO_SIGN_EXTEND, rule->bits / 2, get(l, RAX)));
}

static void spread_sign(Lifter *l, const Rule *rule)
{
    write_register(l, RDX, rule->bits, by_number(l, DO_SHIFT_SIGNED, rule->bits, get(l, RAX), rule->bits - 1));
}

static void push_or_pop(Lifter *l, const Rule *rule)
{
    if (l->instruction->decoded.operand_width != 64)
        decline_instruction(l);
    if (rule->mnemonic == ZYDIS_MNEMONIC_PUSH)
        stack_push(l, read_operand(l, 0));
    else if (rule->mnemonic == ZYDIS_MNEMONIC_POP)
        write_operand(l, 0, stack_pop(l));
    else {
        set(l, RSP, get(l, RBP));
        set(l, RBP, stack_pop(l));
    }
}

static IrNode *repeated_element(Lifter *l, unsigned bits)
{
    return by_number(l, DO_MULTIPLY, 64, unary(l, DO_COPY, bits, get(l, RAX)), UINT64_MAX / mask_of(bits));
}

static bool may_overlap(const Value *to, const Value *from, uint64_t bytes)
{
    if (!(to->regions & from->regions))
        return false;
    return !is_known(to) || !is_known(from) || to->range.low - from->range.low < bytes;
}

/* Compilers copy and clear structs so. The ABI has the direction flag clear, and no rule sets it. */
static void string(Lifter *l, const Rule *rule)
{
    const ZydisDecodedInstruction *decoded = &l->instruction->decoded;
    const bool repeats = decoded->attributes & ZYDIS_ATTRIB_HAS_REP;
    const bool copies = rule->variant;
    IrNode *count = repeats ? get(l, RCX) : number(l, 1);
    IrNode *to = get(l, RDI);
    IrNode *from = get(l, RSI);

    /* Only a short run of a known length is lifted. */
    const uint64_t bytes = saturating_multiply(count->value.range.low, decoded->operand_width / 8);
    if (!is_plain_number(count) || bytes > MAX_UNROLLED_BYTES || decoded->address_width != 64 ||
        decoded->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_REPNE) ||
        (copies && may_overlap(&to->value, &from->value, bytes)))
        decline_instruction(l);

    /* Unroll it, and leave the registers as the instruction does. */
    if (copies) {
        copy_bytes(l, to, from, bytes);
        set(l, RSI, by_number(l, DO_ADD, 64, from, bytes));
    } else
        fill_bytes(l, to, repeated_element(l, decoded->operand_width), bytes);
    set(l, RDI, by_number(l, DO_ADD, 64, to, bytes));
    if (repeats)
        set(l, RCX, number(l, 0));
}

#define CONDITIONAL(suffix) RULE(CMOV##suffix, move_if, 0, 0), RULE(SET##suffix, set_if, 0, 0),

// clang-format off
const Rule move_rules[] = {
    RULE(MOV, move, DO_ALIAS, 0), RULE(MOVZX, move, DO_COPY, 0),
    RULE(MOVSX, move, DO_SIGN_EXTEND, 0), RULE(MOVSXD, move, DO_SIGN_EXTEND, 0),
    RULE(LEA, address, 0, 0), RULE(XCHG, exchange, 0, 0),
    RULE(PUSH, push_or_pop, 0, 0), RULE(POP, push_or_pop, 0, 0), RULE(LEAVE, push_or_pop, 0, 0),
    RULE(CBW, extend_accumulator, 0, 16), RULE(CWDE, extend_accumulator, 0, 32), RULE(CDQE, extend_accumulator, 0, 64),
    RULE(CWD, spread_sign, 0, 16), RULE(CDQ, spread_sign, 0, 32), RULE(CQO, spread_sign, 0, 64),
    RULE(NOP, padding, 0, 0), RULE(ENDBR64, nothing, 0, 0),
    RULE(PREFETCHT0, nothing, 0, 0), RULE(PREFETCHT1, nothing, 0, 0), RULE(PREFETCHT2, nothing, 0, 0),
    RULE(PREFETCHNTA, nothing, 0, 0), RULE(PREFETCHW, nothing, 0, 0),
    RULE(MOVSB, string, true, 0), RULE(MOVSW, string, true, 0), RULE(MOVSQ, string, true, 0),
    RULE(STOSB, string, false, 0), RULE(STOSW, string, false, 0),
    RULE(STOSD, string, false, 0), RULE(STOSQ, string, false, 0),
    CONDITIONS(CONDITIONAL)
    {0},
};
// clang-format on
