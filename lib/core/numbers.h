/* The one table of what each kind of number is. Element types, conversions and the built-ins' loops are generated
 * from it, so a new kind is one row here. Nothing depends on the order of the rows or of rj_kind's values. */
#ifndef CORE_NUMBERS_H
#define CORE_NUMBERS_H

#include <float.h>
#include <ramjet/types.h>

/* X(kind, T, name, class, digits, rank, twin, U, ...), where further arguments are passed through:
 *
 *     T, name  Its type in C, and in the generated CUDA.
 *     class    A NumberClass, without the prefix.
 *     digits   How many bits of magnitude it holds exactly.
 *     rank     Of two operands, the usual arithmetic conversions choose the one of higher rank.
 *     twin, U  The unsigned integer of the same size: its kind, and its type in C.
 *
 * Bool and the narrow types are promoted to int, and the short floats to float. Built-ins compute in the promoted
 * types and the complex ones, as C does. The standard types are the real ones that every C compiler has. */
// clang-format off
#define NUMBER_TYPES(X, ...) \
    STANDARD_TYPES(X, __VA_ARGS__) \
    WIDE_INTEGER_TYPES(X, __VA_ARGS__) \
    SHORT_FLOAT_TYPES(X, __VA_ARGS__) \
    COMPLEX_TYPES(X, __VA_ARGS__)
#define PROMOTED_TYPES(X, ...) \
    WORD_TYPES(X, __VA_ARGS__) \
    WIDE_INTEGER_TYPES(X, __VA_ARGS__)
#define STANDARD_TYPES(X, ...) \
    X(RJ_BOOL, bool,     bool, BOOL,     1,            1,  RJ_U8,  uint8_t,  __VA_ARGS__) \
    NARROW_TYPES(X, __VA_ARGS__) \
    WORD_TYPES(X, __VA_ARGS__)
#define NARROW_TYPES(X, ...) \
    X(RJ_I8,   int8_t,   i8,   SIGNED,   7,            2,  RJ_U8,  uint8_t,  __VA_ARGS__) \
    X(RJ_U8,   uint8_t,  u8,   UNSIGNED, 8,            3,  RJ_U8,  uint8_t,  __VA_ARGS__) \
    X(RJ_I16,  int16_t,  i16,  SIGNED,   15,           4,  RJ_U16, uint16_t, __VA_ARGS__) \
    X(RJ_U16,  uint16_t, u16,  UNSIGNED, 16,           5,  RJ_U16, uint16_t, __VA_ARGS__)
#define WORD_TYPES(X, ...) \
    X(RJ_I32,  int32_t,  i32,  SIGNED,   31,           6,  RJ_U32, uint32_t, __VA_ARGS__) \
    X(RJ_U32,  uint32_t, u32,  UNSIGNED, 32,           7,  RJ_U32, uint32_t, __VA_ARGS__) \
    X(RJ_I64,  int64_t,  i64,  SIGNED,   63,           8,  RJ_U64, uint64_t, __VA_ARGS__) \
    X(RJ_U64,  uint64_t, u64,  UNSIGNED, 64,           9,  RJ_U64, uint64_t, __VA_ARGS__) \
    X(RJ_F32,  float,    f32,  FLOAT,    FLT_MANT_DIG, 14, RJ_U32, uint32_t, __VA_ARGS__) \
    X(RJ_F64,  double,   f64,  FLOAT,    DBL_MANT_DIG, 15, RJ_U64, uint64_t, __VA_ARGS__)
#define WIDE_INTEGER_TYPES(X, ...) \
    X(RJ_I128, __int128,          i128, SIGNED,   127, 10, RJ_U128, unsigned __int128, __VA_ARGS__) \
    X(RJ_U128, unsigned __int128, u128, UNSIGNED, 128, 11, RJ_U128, unsigned __int128, __VA_ARGS__)
#define SHORT_FLOAT_TYPES(X, ...) \
    X(RJ_BF16, rj_bfloat16, bf16, BFLOAT, 8,  12, RJ_U16, uint16_t, __VA_ARGS__) \
    X(RJ_F16,  rj_float16,  f16,  HALF,   11, 13, RJ_U16, uint16_t, __VA_ARGS__)
#define COMPLEX_TYPES(X, ...) \
    X(RJ_COMPLEX_F32, float _Complex,  c32, COMPLEX, FLT_MANT_DIG, 16, RJ_U64,  uint64_t,          __VA_ARGS__) \
    X(RJ_COMPLEX_F64, double _Complex, c64, COMPLEX, DBL_MANT_DIG, 17, RJ_U128, unsigned __int128, __VA_ARGS__)
// clang-format on

typedef enum {
    CLASS_BOOL,
    CLASS_SIGNED,
    CLASS_UNSIGNED,
    CLASS_FLOAT,
    CLASS_HALF,
    CLASS_BFLOAT,
    CLASS_COMPLEX
} NumberClass;

/* One more than the highest rj_kind, to size a table that a kind indexes. A union is as large as its largest
 * member. */
#define KIND_AS_ARRAY(kind, ...) char up_to_##kind[(kind) + 1];
typedef union {
    KIND_AS_ARRAY(RJ_BYTES, ~)
    NUMBER_TYPES(KIND_AS_ARRAY, ~)
} KindArrays;
enum { KIND_COUNT = sizeof(KindArrays) };

/* Sets of kinds, with a bit for each, so that a test is a shift and a constant expression. */
#define KIND_BIT(kind, ...) | 1 << (kind)
#define KIND_BIT_IF(kind, T, name, class, digits, rank, twin, U, wanted) | (CLASS_##class == (wanted)) << (kind)
enum {
    NUMBER_KINDS = 0 NUMBER_TYPES(KIND_BIT, ~),
    NARROW_KINDS = 0 NARROW_TYPES(KIND_BIT, ~),
    STANDARD_KINDS = 0 STANDARD_TYPES(KIND_BIT, ~),
    WIDE_INTEGER_KINDS = 0 WIDE_INTEGER_TYPES(KIND_BIT, ~),
    SHORT_FLOAT_KINDS = 0 SHORT_FLOAT_TYPES(KIND_BIT, ~),
    COMPLEX_KINDS = 0 COMPLEX_TYPES(KIND_BIT, ~),
    PROMOTED_KINDS = COMPLEX_KINDS PROMOTED_TYPES(KIND_BIT, ~),
    SIGNED_KINDS = 0 NUMBER_TYPES(KIND_BIT_IF, CLASS_SIGNED),
    UNSIGNED_KINDS = 0 NUMBER_TYPES(KIND_BIT_IF, CLASS_UNSIGNED),
    FLOAT_KINDS = SHORT_FLOAT_KINDS NUMBER_TYPES(KIND_BIT_IF, CLASS_FLOAT),
    INTEGER_KINDS = 1 << RJ_BOOL | SIGNED_KINDS | UNSIGNED_KINDS,
};

/* `kind` must be below 32. */
#define KIND_IN(set, kind) (((uint32_t)(set) >> (kind)&1) != 0)

/* Safe for any value, such as one that a user gave. */
static inline bool kind_is_number(uint64_t kind)
{
    return kind < KIND_COUNT && KIND_IN(NUMBER_KINDS, kind);
}

/* A row of the table, for code that has its kind only at run time. */
typedef struct {
    const char *c_name, *cuda_name;
    uint8_t digits, rank, twin;
} NumberInfo;

/* For each number, and with the names alone for RJ_VOID. */
extern const NumberInfo number_info[KIND_COUNT] __attribute__((visibility("hidden")));

#endif
