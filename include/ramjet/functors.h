/** @file
 * Functors: the built-ins, function pointers, and ways to combine them.
 *
 * An argument fills one parameter. If a functor has more parameters than arguments, a zip is unpacked into one
 * argument for each member. A pointer parameter receives the address of its element or of a copy, but a `char *`
 * receives an element that is itself a pointer. */
#ifndef RAMJET_FUNCTORS_H
#define RAMJET_FUNCTORS_H

#include "define.h"

RJ_BEGIN_

/** The functor of a function pointer: one from RJ_FUNCTION or RJ_PROTOTYPE, a typed built-in such as
 * rj_plus_f32(), one that takes one number or two of one type and returns a number, or a `qsort` or `qsort_r`
 * comparator, whose pointers may be typed. Those numbers are the kinds from RJ_BOOL to RJ_F64; a function of any
 * other needs RJ_PROTOTYPE. RJ_FUNCTIONs and built-ins run on the GPU. Any other does if its x86-64 machine code
 * can be translated. */
#define rj_fn(f) rj_functor_of((rj_address)(f), RJ_SIGNATURE_(f), #f)

/** What rj_fn() expands to. `signature` is `arity << 16 | result kind << 8 | parameter kind`, with RJ_VOID for a
 * comparator's pointers, or 0 for a registered function. With `1 << 24` added, a comparator's pointers are to
 * numbers of that kind. An arity of 0 stands for a function that can serve only as a comparator, since its
 * parameters are not known, or not const. `name` is for messages, and must outlive the functor. */
RJ_API rj_functor rj_functor_of(rj_address address, int signature, const char *name);

/** The built-in functors. They promote numbers as C does, but signed overflow wraps, integer division by zero is
 * RJ_ERROR_RANGE, and numbers of any two types compare by value. Arithmetic applies to zips member by member;
 * comparisons, RJ_MIN and RJ_MAX order them lexicographically. Where a built-in orders, NaN is greater than every
 * number and -0 equals +0; as a predicate it compares as C does. Half and bfloat16 are promoted to float. Complex
 * numbers have arithmetic and equality, and no order. */
typedef enum {
    RJ_PLUS = 0,           /**< #rj_plus */
    RJ_MINUS = 1,          /**< #rj_minus */
    RJ_MULTIPLIES = 2,     /**< #rj_multiplies */
    RJ_DIVIDES = 3,        /**< #rj_divides */
    RJ_MODULUS = 4,        /**< #rj_modulus */
    RJ_NEGATE = 5,         /**< #rj_negate */
    RJ_ABS = 6,            /**< #rj_abs */
    RJ_SQUARE = 7,         /**< #rj_square */
    RJ_IDENTITY = 8,       /**< #rj_identity */
    RJ_MIN = 9,            /**< #rj_min */
    RJ_MAX = 10,           /**< #rj_max */
    RJ_EQUAL_TO = 11,      /**< #rj_equal_to */
    RJ_NOT_EQUAL_TO = 12,  /**< #rj_not_equal_to */
    RJ_LESS = 13,          /**< #rj_less */
    RJ_LESS_EQUAL = 14,    /**< #rj_less_equal */
    RJ_GREATER = 15,       /**< #rj_greater */
    RJ_GREATER_EQUAL = 16, /**< #rj_greater_equal */
    RJ_NONZERO = 17,       /**< #rj_nonzero */
    RJ_LOGICAL_AND = 18,   /**< #rj_logical_and */
    RJ_LOGICAL_OR = 19,    /**< #rj_logical_or */
    RJ_LOGICAL_NOT = 20,   /**< #rj_logical_not */
    RJ_BIT_AND = 21,       /**< #rj_bit_and */
    RJ_BIT_OR = 22,        /**< #rj_bit_or */
    RJ_BIT_XOR = 23,       /**< #rj_bit_xor */
    RJ_EXACT_PLUS = 24,    /**< #rj_exact_plus */
} rj_operator;

/** The functor of a built-in. */
RJ_API rj_functor rj_builtin(rj_operator op);

#define rj_plus rj_builtin(RJ_PLUS)                   /**< `a + b` */
#define rj_minus rj_builtin(RJ_MINUS)                 /**< `a - b` */
#define rj_multiplies rj_builtin(RJ_MULTIPLIES)       /**< `a * b` */
#define rj_divides rj_builtin(RJ_DIVIDES)             /**< `a / b` */
#define rj_modulus rj_builtin(RJ_MODULUS)             /**< `a % b`, of integers */
#define rj_negate rj_builtin(RJ_NEGATE)               /**< `-a` */
#define rj_abs rj_builtin(RJ_ABS)                     /**< The magnitude of `a` */
#define rj_square rj_builtin(RJ_SQUARE)               /**< `a * a` */
#define rj_identity rj_builtin(RJ_IDENTITY)           /**< `a`, of any type */
#define rj_min rj_builtin(RJ_MIN)                     /**< The lesser; `a` if they are equal */
#define rj_max rj_builtin(RJ_MAX)                     /**< The greater; `a` if they are equal */
#define rj_equal_to rj_builtin(RJ_EQUAL_TO)           /**< `a == b` */
#define rj_not_equal_to rj_builtin(RJ_NOT_EQUAL_TO)   /**< `a != b` */
#define rj_less rj_builtin(RJ_LESS)                   /**< `a < b` */
#define rj_less_equal rj_builtin(RJ_LESS_EQUAL)       /**< `a <= b` */
#define rj_greater rj_builtin(RJ_GREATER)             /**< `a > b` */
#define rj_greater_equal rj_builtin(RJ_GREATER_EQUAL) /**< `a >= b` */
#define rj_nonzero rj_builtin(RJ_NONZERO)             /**< `a != 0` */
#define rj_logical_and rj_builtin(RJ_LOGICAL_AND)     /**< `a && b` */
#define rj_logical_or rj_builtin(RJ_LOGICAL_OR)       /**< `a || b` */
#define rj_logical_not rj_builtin(RJ_LOGICAL_NOT)     /**< `!a` */
#define rj_bit_and rj_builtin(RJ_BIT_AND)             /**< `a & b` */
#define rj_bit_or rj_builtin(RJ_BIT_OR)               /**< `a | b` */
#define rj_bit_xor rj_builtin(RJ_BIT_XOR)             /**< `a ^ b` */

/** As the operator of a reduction of floats or doubles: the true sum, init included, rounded once. See reduce.h.
 * Anywhere else, such as in a scan or a transform, it is RJ_ERROR_ARGUMENT. */
#define rj_exact_plus rj_builtin(RJ_EXACT_PLUS)

// clang-format off
#define RJ_TYPED_(m) m(i32, int32_t) m(u32, uint32_t) m(i64, int64_t) m(u64, uint64_t) m(f32, float) m(f64, double)
#define RJ_TYPED_BUILTINS_(t, T) \
    RJ_API T rj_plus_##t(T a, T b), rj_multiplies_##t(T a, T b), rj_min_##t(T a, T b), rj_max_##t(T a, T b); \
    RJ_API bool rj_less_##t(T a, T b), rj_greater_##t(T a, T b), rj_equal_to_##t(T a, T b), rj_nonzero_##t(T a);
/** @name Typed built-ins
 * The commonest built-ins as real functions: `rj_plus_f32`, `rj_less_i64` and so on, for plus, multiplies, min,
 * max, less, greater, equal_to and nonzero in i32, u32, i64, u64, f32 and f64. rj_fn() knows them by address. They
 * convert their arguments as any function does, and order NaN as a built-in does.
 * @{ */
/** The built-in of this name, for one type. */
RJ_TYPED_(RJ_TYPED_BUILTINS_)
/** @} */
// clang-format on

/** Binds the last parameters of `f`, as a lambda's captures would. A value parameter takes an iterator's first
 * element, and a pointer parameter takes an array. What `f` writes through a non-const pointer reaches the array,
 * which must not overlap an output.
 * @code
 * rj_bind(rj_greater, rj_constant(100))
 * @endcode */
#define rj_bind(f, ...) rj_bind_of(f, RJ_LIST_(rj_iter, __VA_ARGS__))
/** What rj_bind() expands to. */
RJ_API rj_functor rj_bind_of(rj_functor f, const rj_iter *values, size_t count);

/** One functor for each member of a zip. Operators and mappings apply side by side, comparators in lexicographic
 * order, and predicates must all hold. */
#define rj_members(...) rj_members_of(RJ_LIST_(rj_functor, __VA_ARGS__))
/** What rj_members() expands to. */
RJ_API rj_functor rj_members_of(const rj_functor *members, size_t count);

/** Picks one member of a zip's element, counting from 0. */
RJ_API rj_functor rj_member(size_t index);

/** True where `predicate` is false. */
RJ_API rj_functor rj_not(rj_functor predicate);

/** `comparator(key(a), key(b))`. With one argument it is `comparator(key(a))`. */
RJ_API rj_functor rj_by(rj_functor key, rj_functor comparator);

/** Says that a comparator's integer is negative, zero or positive, as `strcmp`'s is. */
RJ_API rj_functor rj_three_way(rj_functor comparator);

RJ_END_

#endif
