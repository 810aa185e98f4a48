/** @file
 * Element types, and the two kinds of value that describe a call: iterators and functors. */
#ifndef RAMJET_TYPES_H
#define RAMJET_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "linkage.h"
#include "macros.h"

/** What Ramjet knows of a type. */
typedef enum {
    RJ_VOID = 0,         /**< `void` */
    RJ_BOOL = 1,         /**< `bool` */
    RJ_I8 = 2,           /**< `int8_t` */
    RJ_U8 = 3,           /**< `uint8_t` */
    RJ_I16 = 4,          /**< `int16_t` */
    RJ_U16 = 5,          /**< `uint16_t` */
    RJ_I32 = 6,          /**< `int32_t` */
    RJ_U32 = 7,          /**< `uint32_t` */
    RJ_I64 = 8,          /**< `int64_t` */
    RJ_U64 = 9,          /**< `uint64_t` */
    RJ_F32 = 10,         /**< `float` */
    RJ_F64 = 11,         /**< `double` */
    RJ_BYTES = 12,       /**< Any other C type, known by size and alignment. */
    RJ_F16 = 13,         /**< Half precision: `_Float16`, rj_float16, or CUDA's `__half` */
    RJ_BF16 = 14,        /**< bfloat16: `__bf16`, rj_bfloat16, or CUDA's `__nv_bfloat16` */
    RJ_COMPLEX_F32 = 15, /**< `float _Complex` */
    RJ_COMPLEX_F64 = 16, /**< `double _Complex` */
    RJ_I128 = 17,        /**< `__int128` */
    RJ_U128 = 18,        /**< `unsigned __int128` */
} rj_kind;

/** A half-precision float, for compilers without `_Float16`. Ramjet treats it as a number. */
typedef struct {
    uint16_t bits; /**< A sign, 5 bits of exponent and 10 of fraction. */
} rj_float16;

/** A bfloat16, for compilers without `__bf16`. Ramjet treats it as a number. */
typedef struct {
    uint16_t bits; /**< The top half of a float's. */
} rj_bfloat16;

/** An element type. */
typedef struct {
    uint16_t kind;      /**< An rj_kind. */
    uint16_t alignment; /**< In bytes. */
    uint32_t size;      /**< In bytes. */
} rj_type;

/** The rj_type of a C type or of an expression, which is not evaluated. */
#define rj_type_of(...) RJ_TYPE_(__typeof__(__VA_ARGS__))

/** A sequence to read or write. It is a plain value: copy, store and return it; there is nothing to free.
 * A constructor cannot fail: it records any error, and the algorithm that receives the iterator reports it. */
typedef struct {
    uint64_t opaque[80]; /**< Private. */
} rj_iter;

/** An operator, predicate, comparator or mapping. A plain value, as an rj_iter is. */
typedef struct {
    uint64_t opaque[80]; /**< Private. */
} rj_functor;

#ifdef __cplusplus
#include "cpp_macros.h"
#endif

#endif
