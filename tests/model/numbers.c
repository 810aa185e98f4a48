/* Numbers of every kind, and the built-ins on them, as the manual defines them. */
#include "tests/model/model.h"

#include <string.h>

#include "tests/harness/short_floats.h"

typedef unsigned __int128 Bits;

// clang-format off
#define INTEGERS(X) \
    X(RJ_BOOL, bool) X(RJ_I8, int8_t) X(RJ_U8, uint8_t) X(RJ_I16, int16_t) X(RJ_U16, uint16_t) X(RJ_I32, int32_t) \
    X(RJ_U32, uint32_t) X(RJ_I64, int64_t) X(RJ_U64, uint64_t) X(RJ_I128, __int128) X(RJ_U128, unsigned __int128)
#define FLOATS(X) X(RJ_F32, float) X(RJ_F64, double) X(RJ_COMPLEX_F32, float complex) X(RJ_COMPLEX_F64, double complex)
#define SHORT_FLOATS(X) X(RJ_F16, rj_float16) X(RJ_BF16, rj_bfloat16)

#define INTEGER_ROW(kind, T) [kind] = {#T, sizeof(T), _Alignof(T), true, (T)-1 < 1},
#define FLOAT_ROW(kind, T) [kind] = {#T, sizeof(T), _Alignof(T), false, false},
static const struct { const char *name; uint16_t size, alignment; bool is_integer, is_signed; } kinds[] = {
    INTEGERS(INTEGER_ROW) FLOATS(FLOAT_ROW) SHORT_FLOATS(FLOAT_ROW)};
// clang-format on

/* ---- Kinds ---- */

const char *kind_name(rj_kind kind)
{
    return kinds[kind].name;
}

rj_type type_of_kind(rj_kind kind)
{
    return (rj_type){(uint16_t)kind, kinds[kind].alignment, kinds[kind].size};
}

bool is_float(rj_kind kind)
{
    return !kinds[kind].is_integer;
}

rj_kind real_kind(rj_kind kind)
{
    return kind == RJ_COMPLEX_F32 ? RJ_F32 : kind == RJ_COMPLEX_F64 ? RJ_F64 : kind;
}

/* The integers are numbered in C's order of rank. */
rj_kind common_kind(rj_kind a, rj_kind b)
{
    const bool is_double = real_kind(a) == RJ_F64 || real_kind(b) == RJ_F64;
    if (is_complex(a) || is_complex(b))
        return is_double ? RJ_COMPLEX_F64 : RJ_COMPLEX_F32;
    if (is_float(a) || is_float(b))
        return is_double ? RJ_F64 : RJ_F32;
    const rj_kind wider = a > b ? a : b;
    return wider > RJ_I32 ? wider : RJ_I32;
}

/* ---- Values ---- */

static Number pair(long double first, long double second)
{
    Number x = first;
    __imag__ x = second;
    return x;
}

static Number integer(Bits bits, bool is_signed)
{
    if (is_signed && bits >> 127)
        return pair(0, 0) - integer(0 - bits, false);
    const long double high = ldexpl((uint64_t)(bits >> 64), 64);
    const long double low = (uint64_t)bits;
    return pair(high + low, low - (high + low - high));
}

/* Of a whole number, modulo 2^128. */
static Bits part_as_bits(long double part)
{
    const Bits magnitude = fabsl(part) < 0x1p128L ? (Bits)fabsl(part) : 0;
    return part < 0 ? 0 - magnitude : magnitude;
}

static Bits bits_of(Number x)
{
    return part_as_bits(creall(x)) + part_as_bits(cimagl(x));
}

// clang-format off
#define WRAP(kind, T) case kind: return integer((Bits)(T)bits, kinds[kind].is_signed);
static Number wrap(rj_kind kind, Bits bits) { switch (kind) { INTEGERS(WRAP) default: return 0; } }

#define LOAD_INTEGER(kind, T) case kind: return wrap(kind, (Bits)*(const T *)at);
#define LOAD_FLOAT(kind, T) case kind: return *(const T *)at;
Number load(rj_kind kind, const void *at)
{
    switch (kind) { INTEGERS(LOAD_INTEGER) FLOATS(LOAD_FLOAT) default: break; }
    return short_value(kind, *(const uint16_t *)at);
}

#define STORE_INTEGER(kind, T) case kind: *(T *)at = (T)bits_of(x); return;
#define STORE_FLOAT(kind, T) case kind: *(T *)at = (T)x; return;
void store(rj_kind kind, void *at, Number x)
{
    switch (kind) { INTEGERS(STORE_INTEGER) FLOATS(STORE_FLOAT) default: break; }
    *(uint16_t *)at = short_bits(kind, creall(x));
}
// clang-format on

static Number saturate(long double x, rj_kind kind)
{
    const int digits = 8 * kinds[kind].size - kinds[kind].is_signed;
    const Bits most = ~(Bits)0 >> (128 - digits);
    if (isnan(x))
        return 0;
    if (x >= ldexpl(1, digits))
        return wrap(kind, most);
    return wrap(kind, part_as_bits(fmaxl(truncl(x), kinds[kind].is_signed ? -ldexpl(1, digits) : 0)));
}

/* A long double that rounds as the integer does. The rest only matters at a tie, which has many trailing zeros. */
static long double for_rounding(Number x)
{
    const bool may_be_tie = cimagl(x) != 0 && fmodl(creall(x), ldexpl(1, ilogbl(creall(x)) - 60)) == 0;
    return may_be_tie ? nextafterl(creall(x), cimagl(x) * INFINITY) : creall(x);
}

Number convert(Number x, rj_kind from, rj_kind to)
{
    if (to == RJ_BOOL)
        return x != 0;
    if (!is_float(to))
        return is_float(from) ? saturate(creall(x), to) : wrap(to, bits_of(x));
    _Alignas(double complex) char rounded[sizeof(double complex)];
    store(to, rounded, is_float(from) ? x : for_rounding(x));
    return load(to, rounded);
}

static bool is_less(Number a, Number b)
{
    return creall(a) < creall(b) || (creall(a) == creall(b) && cimagl(a) < cimagl(b));
}

bool goes_before(Number a, Number b)
{
    return is_less(a, b) || (isnan(creall(b)) && !isnan(creall(a)));
}

/* ---- Built-ins ---- */

#define APPLY_IN(T, name) \
    static T name(rj_operator op, T a, T b) \
    { \
        if (op == RJ_PLUS || op == RJ_MINUS) \
            return op == RJ_PLUS ? a + b : a - b; \
        return op == RJ_NEGATE ? -a : op == RJ_SQUARE ? a * a : a * b; \
    }
APPLY_IN(double, apply_to_doubles)
APPLY_IN(float complex, apply_to_complex_floats)
APPLY_IN(double complex, apply_to_complex_doubles)
APPLY_IN(Bits, apply_to_bits)

/* A float's sum or product, rounded to double and then to float, is the one rounded once. */
static Number compute(rj_operator op, Number x, Number y, rj_kind kind)
{
    if (kind == RJ_COMPLEX_F32)
        return apply_to_complex_floats(op, (float complex)x, (float complex)y);
    if (kind == RJ_COMPLEX_F64)
        return apply_to_complex_doubles(op, (double complex)x, (double complex)y);
    if (is_float(kind))
        return convert(apply_to_doubles(op, (double)x, (double)y), RJ_F64, kind);
    const Bits a = bits_of(x);
    const Bits b = bits_of(y);
    if (op == RJ_BIT_AND || op == RJ_BIT_OR)
        return wrap(kind, op == RJ_BIT_AND ? a & b : a | b);
    return wrap(kind, op == RJ_BIT_XOR ? a ^ b : apply_to_bits(op, a, b));
}

/* An extreme of mixed signs keeps its value, where a type holds both. */
static rj_kind operand_kind(rj_operator op, rj_kind a, rj_kind b)
{
    const rj_kind other = a == RJ_U32 ? b : a;
    const rj_kind common = common_kind(a, b);
    const bool mixed = common == RJ_U32 && (other == RJ_I8 || other == RJ_I16 || other == RJ_I32);
    return mixed && (op == RJ_MIN || op == RJ_MAX) ? RJ_I64 : common;
}

/* Numbers compare by value, whatever their kinds. */
Number apply(rj_operator op, Number a, rj_kind a_kind, Number b, rj_kind b_kind)
{
    const rj_kind kind = operand_kind(op, a_kind, b_kind);
    const Number x = convert(a, a_kind, kind);
    const Number y = convert(b, b_kind, kind);
    const bool are_equal = a == b && (is_complex(a_kind) == is_complex(b_kind) || cimagl(a) == 0);
    switch (op) {
    case RJ_MIN:
        return goes_before(b, a) ? y : x;
    case RJ_MAX:
        return goes_before(a, b) ? y : x;
    case RJ_EQUAL_TO:
        return are_equal;
    case RJ_NOT_EQUAL_TO:
        return !are_equal;
    case RJ_LESS:
        return is_less(a, b);
    case RJ_LESS_EQUAL:
        return is_less(a, b) || are_equal;
    case RJ_GREATER:
        return is_less(b, a);
    case RJ_GREATER_EQUAL:
        return is_less(b, a) || are_equal;
    case RJ_NONZERO:
        return a != 0;
    case RJ_LOGICAL_AND:
        return a != 0 && b != 0;
    case RJ_LOGICAL_OR:
        return a != 0 || b != 0;
    case RJ_LOGICAL_NOT:
        return a == 0;
    case RJ_ABS:
        return signbit(creall(a)) ? compute(RJ_NEGATE, x, x, kind) : x;
    default:
        return compute(op, x, y, kind);
    }
}

rj_kind result_kind(rj_operator op, rj_kind a, rj_kind b)
{
    return op >= RJ_EQUAL_TO && op <= RJ_LOGICAL_NOT ? RJ_BOOL : operand_kind(op, a, b);
}

/* ---- Random numbers ---- */

static Number wild_number(rj_kind kind)
{
    static const double edges[] = {NAN,    INFINITY, -INFINITY, -0.0,  0,       0x1p31,   -0x1p31,
                                   0x1p63, 0x1p64,   0x1p-140,  65520, 0x1p-24, -0x1p127, 0x1p128};
    if (is_complex(kind)) {
        const Number real_part = wild_number(real_kind(kind));
        return pair(creall(real_part), creall(wild_number(real_kind(kind))));
    }
    if (!random_below(8))
        return convert(edges[random_below(COUNT(edges))], RJ_F64, kind);
    if (!is_float(kind)) {
        const Bits high = (Bits)random_bits() << 64;
        return wrap(kind, (high | random_bits()) >> (kind == RJ_BOOL ? 127 : 0));
    }
    const int exponent = -(int)random_below(kind == RJ_F16 ? 40 : 70) - (kind == RJ_F16 ? 46 : 0);
    return convert(ldexp((double)(int64_t)random_bits(), exponent), RJ_F64, kind);
}

Number *random_numbers(rj_kind kind, size_t n)
{
    Number *numbers = host_array(Number, n);
    const bool wild = random_below(2);
    const size_t run = random_below(2) ? 1 : (size_t)1 << random_below(15);
    for (size_t i = 0; i < n; i++) {
        if (i && random_below(run))
            numbers[i] = numbers[i - 1];
        else
            numbers[i] = wild ? wild_number(kind) : convert((long double)random_below(7) - 2, RJ_I32, kind);
    }
    return numbers;
}
