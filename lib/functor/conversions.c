/* Converts between numbers on the CPU, with a vectorized loop for each pair of types. A float outside an
 * integer's range saturates. */
#include "lib/cuda/kernels/short_floats.h"
#include "lib/functor/half_loops.h"
#include "lib/functor/number_pairs.h"
#include "lib/functor/operations.h"

/* `greatest + 1` and `least` are powers of two, so they are exact as doubles. */
#define DEFINE_SATURATE(name, Signed, Unsigned) \
    static inline Unsigned name(double x, size_t size, bool has_sign) \
    { \
        const Unsigned greatest = ~(Unsigned)0 >> (8 * (sizeof(Unsigned) - size) + has_sign); \
        const double beyond = 2 * (double)((greatest >> 1) + 1); \
        const double least = has_sign ? -beyond : 0; \
        if (x >= beyond) \
            return greatest; \
        if (x <= least) \
            return has_sign ? ~greatest : 0; \
        if (x != x) \
            return 0; \
        return has_sign ? (Unsigned)(Signed)x : (Unsigned)x; \
    }
DEFINE_SATURATE(saturate, int64_t, uint64_t)
DEFINE_SATURATE(saturate_wide, __int128, unsigned __int128)

/* ---- For each class: its number as a value of C's, and such a value of the kind `from` as a To ---- */

// clang-format off
#define VALUE_OF_BOOL(x) (x)
#define VALUE_OF_SIGNED(x) (x)
#define VALUE_OF_UNSIGNED(x) (x)
#define VALUE_OF_FLOAT(x) (x)
#define VALUE_OF_COMPLEX(x) (x)
#define VALUE_OF_HALF(x) float_of_half((x).bits)
#define VALUE_OF_BFLOAT(x) float_of_bfloat((x).bits)

#define AS_INTEGER(To, has_sign, from, x) \
    (KIND_IN(INTEGER_KINDS, from) ? (To)(x) : \
     sizeof(To) > sizeof(uint64_t) ? (To)saturate_wide((double)(x), sizeof(To), has_sign) : \
     (To)saturate((double)(x), sizeof(To), has_sign))
#define FLOAT_FOR_ROUNDING(from, x) \
    (KIND_IN(INTEGER_KINDS, from) && sizeof(x) > 4 ? odd_float_of_integer((unsigned __int128)(x), (double)(x) < 0) : \
     KIND_IN(SHORT_FLOAT_KINDS | NARROW_KINDS | 1 << RJ_F32, from) ? (float)(x) : odd_float_of_double((double)(x)))

#define AS_BOOL(To, from, x) (To)(x)
#define AS_SIGNED(To, from, x) AS_INTEGER(To, true, from, x)
#define AS_UNSIGNED(To, from, x) AS_INTEGER(To, false, from, x)
#define AS_FLOAT(To, from, x) (To)(x)
#define AS_COMPLEX(To, from, x) (To)(x)
#define AS_HALF(To, from, x) (To){(uint16_t)half_of_float(FLOAT_FOR_ROUNDING(from, x))}
#define AS_BFLOAT(To, from, x) (To){(uint16_t)bfloat_of_float(FLOAT_FOR_ROUNDING(from, x))}
// clang-format on

/* ---- Loops ---- */

#define DEFINE(from, From, from_class, to, To, to_class) \
    VECTOR_LOOP static bool convert_##from##_##to(size_t n, void *out, const void *a, const void *b) \
    { \
        (void)b; \
        for (size_t i = 0; i < n; i++) \
            ((To *)out)[i] = AS_##to_class(To, from, VALUE_OF_##from_class(((const From *)a)[i])); \
        return true; \
    }
NUMBER_PAIRS(DEFINE)

DenseLoop conversion_loop(const Type *from, const Type *to)
{
#define ROW(from, From, from_class, to, To, to_class) [from][to] = convert_##from##_##to,
    static const DenseLoop loops[KIND_COUNT][KIND_COUNT] = {NUMBER_PAIRS(ROW)};
    const DenseLoop by_instructions = half_loop(from, to);
    return by_instructions ? by_instructions : loops[from->kind][to->kind];
}

/* ---- Single values ---- */

/* Any number, in a form that is the same for equal ones. `rest` is what rounding took from a 128-bit integer. */
typedef struct {
    long double real, rest, imaginary;
} Exact;

static Exact exact_value(const Type *type, const void *value)
{
    if (!is_integer(type)) {
        _Alignas(double _Complex) double parts[2];
        conversion_loop(type, number_type(RJ_COMPLEX_F64))(1, parts, value, NULL);
        return (Exact){parts[0], 0, parts[1]};
    }

    /* A long double holds each half of an integer, and so the error of their sum. */
    unsigned __int128 bits = 0;
    conversion_loop(type, number_type(RJ_U128))(1, &bits, value, NULL);
    const uint64_t high_bits = (uint64_t)(bits >> 64);
    const long double high = (is_signed(type) ? (long double)(int64_t)high_bits : (long double)high_bits) * 0x1p64L;
    const long double low = (long double)(uint64_t)bits;
    const long double sum = high + low;
    return (Exact){sum, low - (sum - high), 0};
}

long double number_value(const Type *type, const void *value)
{
    return exact_value(type, value).real;
}

static bool are_same(long double a, long double b)
{
    return a == b || (a != a && b != b);
}

bool converts_exactly(const Type *from, const void *value, const Type *to)
{
    unsigned __int128 converted = 0;
    conversion_loop(from, to)(1, &converted, value, NULL);
    const Exact before = exact_value(from, value);
    const Exact after = exact_value(to, &converted);
    return are_same(before.real, after.real) && before.rest == after.rest &&
           are_same(before.imaginary, after.imaginary);
}
