/* Expands the table of operations.h for each type of number: a CPU loop over arrays, a fold for an associative
 * operation, and the expression's text for kernels. It also defines the typed built-ins, such as rj_plus_f32. */
#include "lib/functor/operations.h"

#include <math.h>
#include <ramjet/functors.h>

#include "lib/cuda/kernels/complex_parts.h"
#include "lib/functor/running_sums.h"

static inline ComplexParts parts_of(double _Complex z)
{
    return complex_parts(__real__ z, __imag__ z);
}

static inline double _Complex from_parts(ComplexParts parts)
{
    double _Complex z = parts.re;
    __imag__ z = parts.im;
    return z;
}

// clang-format off
#define by_zero() (*fine = false)
#define BITS(a) ((union { T number; U bits; }){a}.bits)
#define complex_quotient(a, b) \
    (T)from_parts(quotient_of_parts(parts_of(a), parts_of(b), sizeof(T) == 2 * sizeof(float)))
#define complex_magnitude(a) (T)magnitude_of_parts(parts_of(a))

/* EACH_TYPE expands M(name, sort, suffix, kind, T, U, expression) for each promoted type, with the expression of
 * its class. EACH_NARROW_TYPE does so for the narrow ones, which all take the signed expression. */
#define FOR_SIGNED(if_signed, if_unsigned, if_float) if_signed
#define FOR_UNSIGNED(if_signed, if_unsigned, if_float) if_unsigned
#define FOR_FLOAT(if_signed, if_unsigned, if_float) if_float
#define EXPAND_THEN(M, ...) M(__VA_ARGS__)
#define ON_PROMOTED(kind, C, suffix, class, digits, rank, twin, Unsigned, M, name, sort, ...) \
    EXPAND_THEN(M, name, sort, suffix, kind, C, Unsigned, FOR_##class(__VA_ARGS__))
#define ON_NARROW(kind, C, suffix, class, digits, rank, twin, Unsigned, M, name, sort, if_signed, ...) \
    M(name, sort, suffix, kind, C, uint32_t, (T)(if_signed))
#define EACH_TYPE(...) PROMOTED_TYPES(ON_PROMOTED, __VA_ARGS__)
#define EACH_NARROW_TYPE(...) NARROW_TYPES(ON_NARROW, __VA_ARGS__)
#define ON_COMPLEX(kind, C, suffix, class, digits, rank, twin, Unsigned, M, name, sort, expression) \
    M(name, sort, suffix, kind, C, Unsigned, expression)
#define EACH_COMPLEX_TYPE(...) COMPLEX_TYPES(ON_COMPLEX, __VA_ARGS__)
#define ON_SHORT_FLOATS(M) \
    M(OP_ORDINAL, RANKS, f16, RJ_F16, rj_float16, uint16_t, short_ordinal(a.bits, HALF_INFINITY)) \
    M(OP_ORDINAL, RANKS, bf16, RJ_BF16, rj_bfloat16, uint16_t, short_ordinal(a.bits, BFLOAT_INFINITY))
#define ON_BOOLS(M) \
    M(OP_AND, FOLDS, truth, RJ_BOOL, uint8_t, uint8_t, (T)(a & b)) \
    M(OP_OR, FOLDS, truth, RJ_BOOL, uint8_t, uint8_t, (T)(a | b)) \
    M(OP_XOR, FOLDS, truth, RJ_BOOL, uint8_t, uint8_t, (T)(a ^ b))

#define RESULT_MAPS(T, U) T
#define RESULT_FOLDS(T, U) T
#define RESULT_RANKS(T, U) U
#define RESULT_COMPARES(T, U) bool
#define IF_FOLDS_MAPS(...)
#define IF_FOLDS_FOLDS(...) __VA_ARGS__
#define IF_FOLDS_RANKS(...)
#define IF_FOLDS_COMPARES(...)

#define DEFINE(name, sort, suffix, kind, C, Unsigned, expression) \
    static inline RESULT_##sort(C, Unsigned) name##_##suffix(C a, C b, bool *fine) { \
        __attribute__((unused)) typedef C T; \
        __attribute__((unused)) typedef Unsigned U; \
        (void)b; \
        (void)fine; \
        return expression; \
    } \
    VECTOR_LOOP static bool name##_loop_##suffix(size_t n, void *out, const void *a, const void *b) { \
        bool fine = true; \
        for (size_t i = 0; i < n; i++) \
            ((RESULT_##sort(C, Unsigned) *)out)[i] = name##_##suffix(((const C *)a)[i], ((const C *)b)[i], &fine); \
        return fine; \
    } \
    IF_FOLDS_##sort(VECTOR_LOOP static void name##_fold_##suffix(ptrdiff_t rj_n_, const void *rj_in_, void *rj_out_, void *rj_total_) { \
        C rj_a_; \
        C rj_b_; \
        if ((name) == OP_PLUS && KIND_IN(INTEGER_KINDS, kind) && sizeof(C) <= 4 && rj_out_) { \
            const ptrdiff_t done = running_sums(sizeof(C), rj_n_, rj_in_, rj_out_, rj_total_); \
            rj_n_ -= done; \
            rj_in_ = (const C *)rj_in_ + done; \
            rj_out_ = (C *)rj_out_ + done; \
        } \
        RJ_RUN_ALONG_(C, KIND_IN(FLOAT_KINDS | COMPLEX_KINDS, kind), rj_a_ = name##_##suffix(rj_a_, rj_b_, NULL)) \
    })
#define DEFINE_ALL(...) EACH_TYPE(DEFINE, __VA_ARGS__)
#define DEFINE_NARROW(...) EACH_NARROW_TYPE(DEFINE, __VA_ARGS__)
#define DEFINE_COMPLEX(...) EACH_COMPLEX_TYPE(DEFINE, __VA_ARGS__)
OPERATIONS(DEFINE_ALL)
COMPLEX_OPERATIONS(DEFINE_COMPLEX)
ON_SHORT_FLOATS(DEFINE)
NARROW_OPERATIONS(DEFINE_NARROW)
ON_BOOLS(DEFINE)

#undef by_zero
#undef BITS
#undef complex_quotient
#undef complex_magnitude
#define ROW(name, sort, suffix, kind, C, Unsigned, expression) \
    [name][kind] = {.loop = name##_loop_##suffix, .text = #expression, IF_FOLDS_##sort(.fold = name##_fold_##suffix)},
#define ROWS(...) EACH_TYPE(ROW, __VA_ARGS__)
#define NARROW_ROWS(...) EACH_NARROW_TYPE(ROW, __VA_ARGS__)
#define COMPLEX_ROWS(...) EACH_COMPLEX_TYPE(ROW, __VA_ARGS__)
static const struct {
    DenseLoop loop;
    rj_fold fold;
    const char *text;
} table[OPERATION_COUNT][KIND_COUNT] = {
    OPERATIONS(ROWS) NARROW_OPERATIONS(NARROW_ROWS) COMPLEX_OPERATIONS(COMPLEX_ROWS)
    ON_SHORT_FLOATS(ROW) ON_BOOLS(ROW)};

#define DEFINE_TYPED(t, T) \
    T rj_plus_##t(T a, T b) { return OP_PLUS_##t(a, b, NULL); } \
    T rj_multiplies_##t(T a, T b) { return OP_MULTIPLY_##t(a, b, NULL); } \
    T rj_min_##t(T a, T b) { return OP_MIN_##t(a, b, NULL); } \
    T rj_max_##t(T a, T b) { return OP_MAX_##t(a, b, NULL); } \
    bool rj_less_##t(T a, T b) { return a < b; } \
    bool rj_greater_##t(T a, T b) { return a > b; } \
    bool rj_equal_to_##t(T a, T b) { return a == b; } \
    bool rj_nonzero_##t(T a) { return a != 0; }
RJ_TYPED_(DEFINE_TYPED)

#define TYPED_ROW(name, t, builtin, T) {(rj_address)name##t, builtin, RJ_KIND_(T)},
#define TYPED_ROWS(t, T) \
    TYPED_ROW(rj_plus_, t, RJ_PLUS, T) TYPED_ROW(rj_multiplies_, t, RJ_MULTIPLIES, T) \
    TYPED_ROW(rj_min_, t, RJ_MIN, T) TYPED_ROW(rj_max_, t, RJ_MAX, T) \
    TYPED_ROW(rj_less_, t, RJ_LESS, T) TYPED_ROW(rj_greater_, t, RJ_GREATER, T) \
    TYPED_ROW(rj_equal_to_, t, RJ_EQUAL_TO, T) TYPED_ROW(rj_nonzero_, t, RJ_NONZERO, T)
static const struct {
    rj_address address;
    rj_operator builtin;
    rj_kind kind;
} typed[] = {RJ_TYPED_(TYPED_ROWS)};
// clang-format on

DenseLoop operation_loop(Operation operation, const Type *operands)
{
    return table[operation][operands->kind].loop;
}

rj_fold operation_fold(Operation operation, const Type *operands)
{
    return table[operation][operands->kind].fold;
}

const char *operation_text(Operation operation, const Type *operands)
{
    return table[operation][operands->kind].text;
}

bool operation_compares(Operation operation)
{
    return operation >= OP_EQUAL;
}

bool find_typed_builtin(rj_address address, int *builtin, const Type **type)
{
    for (size_t k = 0; k < COUNT_OF(typed); k++) {
        if (typed[k].address != address)
            continue;
        *builtin = (int)typed[k].builtin;
        *type = number_type(typed[k].kind);
        return true;
    }
    return false;
}
