/* The operations on numbers that all built-ins come down to. Each is one C expression, which the CPU's loops
 * compile and the GPU's text quotes, so the two cannot disagree. */
#ifndef FUNCTOR_OPERATIONS_H
#define FUNCTOR_OPERATIONS_H

#include <ramjet/define.h>

#include "lib/core/type.h"

/* X(name, sort, signed, unsigned, float), of `a` and `b` of type T, with U its unsigned twin.
 * `by_zero()` records the error and gives 0. The order has NaN last, and the first of equals wins.
 * `BITS(a)` is a's bits as a U. A float's ordinal is a U that is ordered as the float is.
 * OP_PLUS_UNTIL adds signed integers until their sum is negative.
 * OP_BELOW_ONE lowers a fraction that could round to 1 in a type whose spacing below 1 is b / 2^24.
 * The narrow ones also take 1- and 2-byte integers, by the signed expression, with a U of 32 bits. */
// clang-format off
#define NARROW_OPERATIONS(X) \
    X(OP_PLUS,       FOLDS,    (T)((U)a + (U)b), a + b, a + b) \
    X(OP_MINUS,      MAPS,     (T)((U)a - (U)b), a - b, a - b) \
    X(OP_MULTIPLY,   FOLDS,    (T)((U)a * (U)b), a * b, a * b) \
    X(OP_NEGATE,     MAPS,     (T)(0 - (U)a), 0 - a, -a) \
    X(OP_AND,        FOLDS,    a & b, a & b, a) \
    X(OP_OR,         FOLDS,    a | b, a | b, a) \
    X(OP_XOR,        FOLDS,    a ^ b, a ^ b, a) \
    X(OP_MIN,        FOLDS,    b < a ? b : a, b < a ? b : a, (!(b >= a) & (b == b)) ? b : a) \
    X(OP_MAX,        FOLDS,    a < b ? b : a, a < b ? b : a, (!(a >= b) & (a == a)) ? b : a)
#define OPERATIONS(X) NARROW_OPERATIONS(X) \
    X(OP_PLUS_UNTIL, FOLDS,    a < 0 ? a : (T)((U)a + (U)b), a, a) \
    X(OP_DIVIDE,     MAPS,     !b ? (T)by_zero() : b == -1 ? (T)(0 - (U)a) : a / b, b ? a / b : (T)by_zero(), a / b) \
    X(OP_MODULUS,    MAPS,     !b ? (T)by_zero() : b == -1 ? 0 : a % b, b ? a % b : (T)by_zero(), a) \
    X(OP_ABS,        MAPS,     a < 0 ? (T)(0 - (U)a) : a, a, (T)fabs(a)) \
    X(OP_BELOW_ONE,  MAPS,     a, a, a < 1 && a > 1 - b * (T)0x1p-24 ? 1 - b * (T)0x1p-24 : a) \
    X(OP_ORDINAL,    RANKS,    (U)a, a, a != a ? ~(U)0 : a < 0 ? 0 - BITS(a) : BITS(a) | ~(~(U)0 >> 1)) \
    X(OP_EQUAL,      COMPARES, a == b, a == b, a == b) \
    X(OP_LESS,       COMPARES, a < b, a < b, a < b) \
    X(OP_LESS_EQUAL, COMPARES, a <= b, a <= b, a <= b) \
    X(OP_BEFORE,     COMPARES, a < b, a < b, !(a >= b) & (a == a))

/* X(name, sort, expression), for complex numbers. A magnitude is complex too, with an imaginary part of 0. */
#define COMPLEX_OPERATIONS(X) \
    X(OP_PLUS,       FOLDS,    a + b) \
    X(OP_MINUS,      MAPS,     a - b) \
    X(OP_MULTIPLY,   FOLDS,    a * b) \
    X(OP_NEGATE,     MAPS,     -a) \
    X(OP_DIVIDE,     MAPS,     complex_quotient(a, b)) \
    X(OP_ABS,        MAPS,     complex_magnitude(a)) \
    X(OP_EQUAL,      COMPARES, a == b)
// clang-format on

#define OPERATION_NAME(name, ...) name,
typedef enum { OPERATIONS(OPERATION_NAME) OPERATION_COUNT } Operation;

/* Applies an operation or a conversion to dense arrays. `out` may be an operand. A unary one ignores `b`.
 * False if an integer was divided by zero. */
typedef bool (*DenseLoop)(size_t n, void *out, const void *a, const void *b);

/* Whether the low bits of an integer result depend on those of the operands alone. */
static inline bool operation_wraps(Operation operation)
{
    return operation <= OP_XOR;
}

/* Operands have one of the promoted types, or are narrow for a narrow operation, or are bools for OP_AND, OP_OR and
 * OP_XOR, or are short floats for OP_ORDINAL. */
DenseLoop operation_loop(Operation operation, const Type *operands);
/* NULL unless the operation is associative. */
rj_fold operation_fold(Operation operation, const Type *operands);
const char *operation_text(Operation operation, const Type *operands);
bool operation_compares(Operation operation);

/* Between numbers, as C assigns them; but a float outside an integer's range saturates, and NaN gives 0. */
DenseLoop conversion_loop(const Type *from, const Type *to);

/* The real part of the number at `value`. It is exact, unless that is a 128-bit integer. */
long double number_value(const Type *type, const void *value);
/* Whether converting it to another type keeps it. */
bool converts_exactly(const Type *from, const void *value, const Type *to);

/* The built-in behind a function such as rj_plus_f32, with the type of its parameters. False for any other. */
bool find_typed_builtin(rj_address address, int *builtin, const Type **type);

#endif
