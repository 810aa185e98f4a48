/* The few operations that machine code is broken down into. Each reads the low bits of its operands, as many as its
 * node says, and gives a result that is extended with zeros. x86.cuh has a function of the same name for each. */
#ifndef LIFT_OPERATION_H
#define LIFT_OPERATION_H

#include "lib/lift/value.h"

/* X(name, function, operands, bits of the result or 0 for those of the operands) */
#define INTEGER_OPERATIONS(X) \
    X(COPY, copy, 1, 0) \
    X(SIGN_EXTEND, sign_extend, 1, 64) \
    X(INSERT, insert, 2, 64) /* The first, whole, with the second for its low bits. */ \
    X(SELECT, select, 3, 0)  /* The second if the first is 1, and the third if it is 0. */ \
    X(ADD, add, 2, 0) \
    X(SUBTRACT, subtract, 2, 0) \
    X(MULTIPLY, multiply, 2, 0) \
    X(HIGH_PRODUCT, high_product, 2, 0) \
    X(SIGNED_HIGH_PRODUCT, signed_high_product, 2, 0) \
    X(AND, both, 2, 0) \
    X(OR, either, 2, 0) \
    X(XOR, differ, 2, 0) \
    X(SHIFT_LEFT, shift_left, 2, 0) /* Counts are taken modulo the width. */ \
    X(SHIFT_RIGHT, shift_right, 2, 0) \
    X(SHIFT_SIGNED, shift_signed, 2, 0) \
    X(EQUAL, equal, 2, 1) \
    X(BELOW, below, 2, 1) \
    X(LESS, less, 2, 1) \
    X(ONES, ones, 1, 0) \
    X(LEADING_ZEROS, leading_zeros, 1, 0) \
    X(TRAILING_ZEROS, trailing_zeros, 1, 0) \
    X(DEPOSIT, deposit, 2, 0) \
    X(EXTRACT, extract, 2, 0) \
    X(DIVISION_FAULTS, division_faults, 3, 1) /* These take the dividend's halves, high first, and the divisor. */ \
    X(QUOTIENT, quotient, 3, 0) \
    X(REMAINDER, remainder, 3, 0) \
    X(SIGNED_DIVISION_FAULTS, signed_division_faults, 3, 1) \
    X(SIGNED_QUOTIENT, signed_quotient, 3, 0) \
    X(SIGNED_REMAINDER, signed_remainder, 3, 0)

#define FLOAT_OPERATIONS(X) \
    X(FLOAT_ADD, float_add, 2, 0) \
    X(FLOAT_SUBTRACT, float_subtract, 2, 0) \
    X(FLOAT_MULTIPLY, float_multiply, 2, 0) \
    X(FLOAT_DIVIDE, float_divide, 2, 0) \
    X(SQUARE_ROOT, square_root, 1, 0) \
    X(MULTIPLY_ADD, multiply_add, 3, 0) \
    X(MULTIPLY_SUBTRACT, multiply_subtract, 3, 0) \
    X(NEGATE_ADD, negate_add, 3, 0) \
    X(NEGATE_SUBTRACT, negate_subtract, 3, 0) \
    X(ROUND_EVEN, round_even, 1, 0) /* These four are in the order of roundsd's modes. */ \
    X(ROUND_DOWN, round_down, 1, 0) \
    X(ROUND_UP, round_up, 1, 0) \
    X(ROUND_INWARDS, round_inwards, 1, 0) \
    X(FLOAT_EQUAL, float_equal, 2, 1) \
    X(FLOAT_LESS, float_less, 2, 1) \
    X(FLOAT_AT_MOST, float_at_most, 2, 1) \
    X(FLOAT_APART, float_apart, 2, 1) \
    X(UNORDERED, unordered, 2, 1) \
    X(INTEGER_TO_F32, integer_to_f32, 1, 32) \
    X(INTEGER_TO_F64, integer_to_f64, 1, 64) \
    X(FLOAT_TO_I32, float_to_i32, 1, 32) \
    X(FLOAT_TO_I64, float_to_i64, 1, 64) \
    X(FLOAT_TO_F32, float_to_f32, 1, 32) \
    X(FLOAT_TO_F64, float_to_f64, 1, 64)

#define OPERATION_NAME(name, ...) DO_##name,
typedef enum {
    INTEGER_OPERATIONS(OPERATION_NAME) FLOAT_OPERATIONS(OPERATION_NAME)
    /* These are no functions of their operands. */
    DO_CONSTANT,
    DO_DISPLACEMENT,    /* `displacement`, which makes an address real, and so stays out of the text. */
    DO_COMPARE_STRINGS, /* strncmp of the operands, in host memory. */
    DO_COMPARE_BYTES,   /* memcmp, likewise. */
    DO_GET,             /* `variable`, as the block found it. */
    DO_ALIAS,           /* The operand, of which more may be known by now. */
    DO_SET,             /* `variable`, to the operand. */
    DO_LOAD,            /* From the operand, through `windows`; or else from the second, if any, in host memory. */
    DO_STORE,           /* The second operand at the first, through `windows`. */
    DO_BRANCH,          /* To `target`, if the operand is 1. */
    DO_JUMP,            /* To `target`. */
    DO_FAIL,            /* Reports `error`, if the operand is 1. */
    DO_REPORT_CALLEE,   /* Logs the site and the target of a call through a pointer, and returns. */
    DO_FINISH,
} Action;

typedef struct {
    const char *function;
    unsigned operand_count, result_bits;
} ActionRow;
extern const ActionRow action_rows[DO_CONSTANT];

static inline bool is_float_action(Action action)
{
    return action >= DO_FLOAT_ADD && action < DO_CONSTANT;
}

/* What is known of an operation's result. Its `choices` are left to the caller. */
Value operation_result(Action action, unsigned bits, const Value *const *operands);
/* Narrows the operands of DO_EQUAL, DO_BELOW or DO_LESS to those that give `truth`. False if there are none. */
bool comparison_assume(Action action, bool truth, Range *a, Range *b);

#endif
