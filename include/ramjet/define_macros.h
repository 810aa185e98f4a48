/* How RJ_FUNCTION and RJ_PROTOTYPE describe a function. Names that end in an underscore are private. */
#ifndef RAMJET_DEFINE_MACROS_H
#define RAMJET_DEFINE_MACROS_H

#include "macros.h"

#ifdef __cplusplus

/* The GPU would read the text as C, in which it may mean something else: C++ overloads sqrt, for one. */
#define RJ_DECLARE_(id, text) static_assert(false, RJ_NEEDS_C_)
#define RJ_RELAY_(result, id, params)
#define RJ_DESCRIBE_(result, id, params, text, relay_) static_assert(false, RJ_NEEDS_C_)
#define RJ_NEEDS_C_ \
    "RJ_FUNCTION, RJ_DECLARE and RJ_PROTOTYPE need C: put them in a .c file, with a function that returns the rj_fn"

#else

/* Its address tells one translation unit from another. */
__attribute__((unused)) static char rj_unit_;

// clang-format off
/* m(1, first) m(2, second) ... */
#define RJ_EACH_(m, ...) RJ_EACH2_(m, __VA_ARGS__)
#define RJ_EACH2_(m, ...) RJ_CAT_(RJ_EACH_, RJ_ARITY_(__VA_ARGS__))(m, __VA_ARGS__)
#define RJ_ARITY_(...) RJ_NINTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define RJ_NINTH_(a, b, c, d, e, f, g, h, n, ...) n
#define RJ_EACH_1(m, a) m(1, a)
#define RJ_EACH_2(m, a, b) RJ_EACH_1(m, a) m(2, b)
#define RJ_EACH_3(m, a, b, c) RJ_EACH_2(m, a, b) m(3, c)
#define RJ_EACH_4(m, a, b, c, d) RJ_EACH_3(m, a, b, c) m(4, d)
#define RJ_EACH_5(m, a, b, c, d, e) RJ_EACH_4(m, a, b, c, d) m(5, e)
#define RJ_EACH_6(m, a, b, c, d, e, f) RJ_EACH_5(m, a, b, c, d, e) m(6, f)
#define RJ_EACH_7(m, a, b, c, d, e, f, g) RJ_EACH_6(m, a, b, c, d, e, f) m(7, g)
#define RJ_EACH_8(m, a, b, c, d, e, f, g, h) RJ_EACH_7(m, a, b, c, d, e, f, g) m(8, h)

/* `typedef float x, T;` and `typedef const float *x, T;` both name the base type of a parameter
 * without knowing the parameter's own name. One with no name cannot compile. Compilers then show the line with the
 * fix, and the second typedef spares most of the errors that would follow. */
#define RJ_TAKES_(k, param) typedef void (*rj_takes##k##_)(param);
#define RJ_BASE_(k, param) __attribute__((unused)) \
    typedef param, rj_name_each_parameter##k##_; /* Name each parameter: write (int x), not (int). */ \
    __attribute__((unused)) typedef rj_name_each_parameter##k##_ rj_base##k##_;
#define RJ_IF_POINTER_(k, yes, no) _Generic((rj_takes##k##_)0, void (*)(rj_base##k##_ *): yes, default: no)
#define RJ_TYPES_(result, name, params) \
    __attribute__((unused)) result (*const rj_f_) params = name; \
    __attribute__((unused)) typedef result rj_result_; \
    RJ_EACH_(RJ_TAKES_, RJ_OPEN_ params) RJ_EACH_(RJ_BASE_, RJ_OPEN_ params)

/* Anything but a T or a pointer to a T would be mistaken for a T. */
#define RJ_VET_(k, param) _Static_assert(RJ_IF_POINTER_(k, 1, \
    __builtin_types_compatible_p(rj_takes##k##_, void (*)(RJ_SOLID_(rj_base##k##_)))), \
    "a parameter must be a T or a pointer to a T: give the element type a typedef, as in typedef char *string");
#define RJ_PARAMETER_(k, param) \
    {RJ_TYPE_FIELDS_(rj_base##k##_), RJ_IF_POINTER_(k, true, false), RJ_IS_CONST_((rj_base##k##_ *)1)},

/* One call, with the result and the arguments at the addresses rj_p0_, rj_p1_... */
#define RJ_CALL_(result, params) RJ_STORE_(result) rj_f_(RJ_EACH_(RJ_ARGUMENT_, RJ_OPEN_ params))
#define RJ_STORE_(result) RJ_SECOND_(RJ_CAT_(RJ_NO_STORE_, result)(), *(rj_result_ *)rj_p0_ =, ~)
#define RJ_NO_STORE_void() ~,
#define RJ_ARGUMENT_(k, param) RJ_COMMA_(k) *RJ_IF_POINTER_(k, &rj_p##k##_, (rj_base##k##_ *)rj_p##k##_)
#define RJ_COMMA_(k) RJ_SECOND_(RJ_FIRST_##k, RJ_SEPARATE_, ~)()
#define RJ_FIRST_1 ~, RJ_OPEN_
#define RJ_SEPARATE_() ,

/* The rj_loop. Where all steps are the types' sizes, it takes a loop that the compiler can vectorise. */
#define RJ_SIZE_(T) ((ptrdiff_t)sizeof(RJ_SOLID_(T)))
#define RJ_CURSOR_(k, param) void *rj_p##k##_ = rj_at_[k]; const ptrdiff_t rj_step##k##_ = rj_step_[k];
#define RJ_DENSE_(k, param) && rj_step##k##_ == RJ_SIZE_(rj_base##k##_)
#define RJ_NEXT_(k, param) rj_p##k##_ = (char *)rj_p##k##_ + RJ_SIZE_(rj_base##k##_);
#define RJ_STEP_(k, param) rj_p##k##_ = (char *)rj_p##k##_ + rj_step##k##_;
#define RJ_LOOP_(result, id, params) \
    static void id##_rj_loop(ptrdiff_t rj_n_, char *const *rj_at_, const ptrdiff_t *rj_step_) { \
        RJ_TYPES_(result, id, params) \
        typedef rj_result_ rj_base0_; \
        RJ_CURSOR_(0, ~) RJ_EACH_(RJ_CURSOR_, RJ_OPEN_ params) \
        if (1 RJ_DENSE_(0, ~) RJ_EACH_(RJ_DENSE_, RJ_OPEN_ params)) \
            for (; rj_n_ > 0; rj_n_--) { RJ_CALL_(result, params); RJ_NEXT_(0, ~) RJ_EACH_(RJ_NEXT_, RJ_OPEN_ params) } \
        else \
            for (; rj_n_ > 0; rj_n_--) { RJ_CALL_(result, params); RJ_STEP_(0, ~) RJ_EACH_(RJ_STEP_, RJ_OPEN_ params) } \
    }

/* The rj_relay. */
#define RJ_FETCH_(k, param) void *rj_p##k##_ = rj_at_[k];
#define RJ_RELAY_(result, id, params) \
    static void id##_rj_relay(rj_address rj_callee_, void *const *rj_at_) { \
        RJ_TYPES_(result, (result (*) params)rj_callee_, params) \
        __attribute__((unused)) RJ_FETCH_(0, ~) RJ_EACH_(RJ_FETCH_, RJ_OPEN_ params) \
        RJ_CALL_(result, params); \
    }

/* The body of an rj_fold over the type T, given a statement that sets rj_a_ to f(rj_a_, rj_b_).
 * A compiler may not regroup floats, and would wait for each result. So a long run of them is grouped here: in trees
 * of 8 for a total, and for a scan in fours that are joined to the total at once. Operands keep their order.
 * Such loops take too many instructions for the processor to look far ahead, so they ask for memory early. */
#define RJ_PREFETCH_(p, writes) __builtin_prefetch((const void *)((uintptr_t)(p) + 4096), writes);
#define RJ_UNROLL_ _Pragma("GCC unroll 8")
#define RJ_JOIN_(to, left, right, ...) { rj_a_ = left; rj_b_ = right; __VA_ARGS__; to = rj_a_; }
#define RJ_RUN_ALONG_(T, floating, ...) { \
    const T *const rj_from_ = (const T *)rj_in_; \
    T *const rj_to_ = (T *)rj_out_; \
    T rj_sum_ = *(T *)rj_total_; \
    const ptrdiff_t rj_grouped_ = (floating) && rj_n_ >= 32 ? rj_n_ / 8 * 8 : 0; \
    for (ptrdiff_t rj_i_ = 0; !rj_to_ && rj_i_ < rj_grouped_; rj_i_ += 8) { \
        T rj_x_[8]; \
        RJ_PREFETCH_(rj_from_ + rj_i_, 0) \
        RJ_UNROLL_ for (int rj_k_ = 0; rj_k_ < 8; rj_k_++) rj_x_[rj_k_] = rj_from_[rj_i_ + rj_k_]; \
        RJ_UNROLL_ for (int rj_k_ = 0; rj_k_ < 7; rj_k_++) \
            RJ_JOIN_(rj_x_[rj_k_], rj_x_[2 * rj_k_ % 8], rj_x_[2 * rj_k_ % 8 + 1], __VA_ARGS__) \
        RJ_JOIN_(rj_sum_, rj_sum_, rj_x_[6], __VA_ARGS__) \
    } \
    for (ptrdiff_t rj_i_ = 0; rj_to_ && rj_i_ < rj_grouped_; rj_i_ += 4) { \
        T rj_before_ = rj_sum_; \
        T rj_part_ = rj_from_[rj_i_]; \
        RJ_PREFETCH_(rj_to_ + rj_i_, 1) \
        RJ_UNROLL_ for (int rj_k_ = 0; rj_k_ < 4; rj_k_++) { \
            if (rj_k_) RJ_JOIN_(rj_part_, rj_part_, rj_from_[rj_i_ + rj_k_], __VA_ARGS__) \
            RJ_JOIN_(rj_to_[rj_i_ + rj_k_] = rj_sum_, rj_before_, rj_part_, __VA_ARGS__) \
        } \
    } \
    for (ptrdiff_t rj_i_ = rj_grouped_; !rj_to_ && rj_i_ < rj_n_; rj_i_++) \
        RJ_JOIN_(rj_sum_, rj_sum_, rj_from_[rj_i_], __VA_ARGS__) \
    for (ptrdiff_t rj_i_ = rj_grouped_; rj_to_ && rj_i_ < rj_n_; rj_i_++) \
        RJ_JOIN_(rj_to_[rj_i_] = rj_sum_, rj_sum_, rj_from_[rj_i_], __VA_ARGS__) \
    *(T *)rj_total_ = rj_sum_; \
}

/* The rj_fold, of a function with two parameters. It has a body only if the function could be an operator. */
#define RJ_IF_BINARY_(params, yes, no) RJ_SECOND_(RJ_CAT_(RJ_BINARY_, RJ_ARITY_ params) yes, no, ~)
#define RJ_BINARY_2 ~,
#define RJ_NO_FOLD_(result, id, params)
#define RJ_LIKE_RESULT_(k) (RJ_SIZE_(rj_base##k##_) - RJ_SIZE_(rj_result_) == 0 && \
    (int)RJ_KIND_(rj_base##k##_) - (int)RJ_KIND_(rj_result_) == 0)
#define RJ_FOLD_(result, id, params) \
    static void id##_rj_fold(ptrdiff_t rj_n_, const void *rj_in_, void *rj_out_, void *rj_total_) { \
        RJ_TYPES_(result, id, params) \
        RJ_SOLID_(rj_result_) rj_a_; \
        RJ_SOLID_(rj_result_) rj_b_; \
        void *rj_p0_ = &rj_a_; \
        void *rj_p1_ = &rj_a_; \
        void *rj_p2_ = &rj_b_; \
        (void)rj_p0_; \
        typedef __typeof__(rj_a_) rj_item_; \
        if (RJ_LIKE_RESULT_(1) && RJ_LIKE_RESULT_(2)) \
            RJ_RUN_ALONG_(rj_item_, _Generic(&rj_a_, float *: 1, double *: 1, default: 0), RJ_CALL_(result, params)) \
    }

/* 101 is the first priority open to programs, so a user's constructors and destructors find the entry in place. */
#define RJ_REGISTER_(id, prologue, ...) \
    static rj_definition RJ_CAT_(id, _rj_entry); \
    __attribute__((constructor(101))) static void RJ_CAT_(id, _rj_add)(void) { \
        rj_definition *const rj_entry_ = &RJ_CAT_(id, _rj_entry); \
        RJ_OPEN_ prologue \
        *rj_entry_ = (rj_definition){.size = sizeof(rj_definition), .unit = &rj_unit_, .order = __COUNTER__, \
            .file = __FILE__, .line = __LINE__, .flags = RJ_DIALECT_, __VA_ARGS__}; \
        (void)rj_register(rj_entry_); \
    } \
    __attribute__((destructor(101))) static void RJ_CAT_(id, _rj_remove)(void) { \
        rj_unregister(&RJ_CAT_(id, _rj_entry)); \
    } \
    _Static_assert(1, "takes a semicolon")
/* What changes the meaning of the text without showing in it. */
#define RJ_DIALECT_ ((CHAR_MIN < 0 ? 0 : RJ_UNSIGNED_CHAR) | (sizeof(enum { rj_short_ }) == 1 ? RJ_SHORT_ENUMS : 0) | \
    _Alignof(struct { _Alignas(32) char rj_c_; }) % 32 * RJ_PACK | RJ_HEADERS_ABSENT_)
/* Without its header, a name such as `round` is the file's own. The guards are those of glibc and musl. */
enum { RJ_NO_MATH_ = 1 << 16, RJ_NO_STDLIB_ = 1 << 17, RJ_NO_INTTYPES_ = 1 << 18, RJ_NO_STRING_ = 1 << 19,
       RJ_NO_STRINGS_ = 1 << 20, RJ_NO_CTYPE_ = 1 << 21, RJ_NO_COMPLEX_ = 1 << 22 };
#define RJ_ABSENT_(guard, flag) (sizeof(RJ_TEXT_(guard)) == sizeof(#guard) ? (flag) : 0)
#define RJ_HEADERS_ABSENT_ (RJ_ABSENT_(_STDINT_H, 1) ? 0 : RJ_ABSENT_(_MATH_H, RJ_NO_MATH_) | \
    RJ_ABSENT_(_STDLIB_H, RJ_NO_STDLIB_) | RJ_ABSENT_(_INTTYPES_H, RJ_NO_INTTYPES_) | \
    RJ_ABSENT_(_STRING_H, RJ_NO_STRING_) | RJ_ABSENT_(_STRINGS_H, RJ_NO_STRINGS_) | \
    RJ_ABSENT_(_CTYPE_H, RJ_NO_CTYPE_) | RJ_ABSENT_(_COMPLEX_H, RJ_NO_COMPLEX_))

#define RJ_DECLARE_(id, text) RJ_REGISTER_(id, (), .source = text)
#define RJ_DESCRIBE_(result, id, params, text, relay_) \
    _Static_assert(_Generic((id), result (*) params: 1, default: 0), "this is not the signature of " #id); \
    RJ_LOOP_(result, id, params) \
    RJ_IF_BINARY_(params, RJ_FOLD_, RJ_NO_FOLD_)(result, id, params) \
    RJ_REGISTER_(id, (RJ_TYPES_(result, id, params) RJ_EACH_(RJ_VET_, RJ_OPEN_ params)), \
                 .name = #id, .source = text, .address = (rj_address)rj_f_, .loop = id##_rj_loop, \
                 .fold = RJ_IF_BINARY_(params, id##_rj_fold, NULL), .returns = RJ_TYPE_FIELDS_(rj_result_), \
                 .relay = relay_, .arity = RJ_ARITY_ params, .parameters = {RJ_EACH_(RJ_PARAMETER_, RJ_OPEN_ params)})
// clang-format on

#endif

#endif
