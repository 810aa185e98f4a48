/* The preprocessor's share of the public macros. Names that end in an underscore are private. */
#ifndef RAMJET_MACROS_H
#define RAMJET_MACROS_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define RJ_CAT_(a, b) RJ_CAT2_(a, b)
#define RJ_CAT2_(a, b) a##b
#define RJ_TEXT_(...) #__VA_ARGS__
#define RJ_OPEN_(...) __VA_ARGS__
#define RJ_SECOND_(...) RJ_SECOND2_(__VA_ARGS__)
#define RJ_SECOND2_(a, b, ...) b

/* A null pointer stays null, for the algorithm to report. The integer and the empty asm hide what p points to:
 * shown a const pointer to a variable that is to receive a result, compilers warn that it is never set.
 * Clang's static analyser sees through both, so it is shown no body. */
#ifdef __clang_analyzer__
const void *rj_address_(uintptr_t p, size_t offset);
#else
__attribute__((unused)) static inline const void *rj_address_(uintptr_t p, size_t offset)
{
    __asm__("" : "+r"(p));
    return (const void *)(p ? p + offset : 0);
}
#endif

/* The numbers that not every compiler has, with their kinds. The typedefs keep -pedantic quiet. */
#if defined(__FLT16_MANT_DIG__) && !defined(__CUDACC__)
__extension__ typedef _Float16 rj_native_f16_;
#define RJ_NATIVE_F16_(m) m(rj_native_f16_, RJ_F16, ~)
#else
#define RJ_NATIVE_F16_(m)
#endif
#if (defined(__BFLT16_MANT_DIG__) || (defined(__clang__) && __clang_major__ >= 17 && \
    (defined(__x86_64__) || defined(__aarch64__)))) && !defined(__CUDACC__)
__extension__ typedef __bf16 rj_native_bf16_;
#define RJ_NATIVE_BF16_(m) m(rj_native_bf16_, RJ_BF16, ~)
#else
#define RJ_NATIVE_BF16_(m)
#endif
__extension__ typedef float _Complex rj_complex_f32_;
__extension__ typedef double _Complex rj_complex_f64_;
__extension__ typedef __int128 rj_i128_;
__extension__ typedef unsigned __int128 rj_u128_;
#define RJ_EXTENDED_(m) RJ_NATIVE_F16_(m) RJ_NATIVE_BF16_(m) m(rj_float16, RJ_F16, ~) m(rj_bfloat16, RJ_BF16, ~) \
    m(rj_complex_f32_, RJ_COMPLEX_F32, ~) m(rj_complex_f64_, RJ_COMPLEX_F64, ~) \
    m(rj_i128_, RJ_I128, ~) m(rj_u128_, RJ_U128, ~)
/* In a signature: the parameters are pointers to const numbers of that kind. */
#define RJ_POINTERS_ (1 << 24)

/* C++ has the rest in cpp_macros.h. */
#ifndef __cplusplus

/* A value's type, and the address of a copy of it. */
#define RJ_VALUE_(...) RJ_TYPE_(__typeof__(__VA_ARGS__)), (const void *)(__typeof__(__VA_ARGS__)[1]){__VA_ARGS__}

/* An array of T and its length. The call that is never made refuses an argument of another type,
 * which the initialiser would take for the first word of a T. */
#define RJ_LIST_(T, ...) (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T) * \
    sizeof(((char (*)(RJ_SIXTEEN_(T), ...))0)(__VA_ARGS__, RJ_SIXTEEN_(*(T *)0)))
#define RJ_SIXTEEN_(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x

/* C's standard real types with their kinds. The list stands twice because a macro cannot nest in itself. */
#define RJ_CHAR_ (CHAR_MIN < 0 ? RJ_I8 : RJ_U8)
#define RJ_LONG_ (sizeof(long) == 8 ? RJ_I64 : RJ_I32)
#define RJ_ULONG_ (sizeof(long) == 8 ? RJ_U64 : RJ_U32)
#define RJ_SCALARS_(m, ...) \
    m(_Bool, RJ_BOOL, __VA_ARGS__) m(char, RJ_CHAR_, __VA_ARGS__) m(signed char, RJ_I8, __VA_ARGS__) \
    m(unsigned char, RJ_U8, __VA_ARGS__) m(short, RJ_I16, __VA_ARGS__) m(unsigned short, RJ_U16, __VA_ARGS__) \
    m(int, RJ_I32, __VA_ARGS__) m(unsigned, RJ_U32, __VA_ARGS__) m(long, RJ_LONG_, __VA_ARGS__) \
    m(unsigned long, RJ_ULONG_, __VA_ARGS__) m(long long, RJ_I64, __VA_ARGS__) \
    m(unsigned long long, RJ_U64, __VA_ARGS__) m(float, RJ_F32, __VA_ARGS__) m(double, RJ_F64, __VA_ARGS__)
#define RJ_SCALARS2_(m, ...) \
    m(_Bool, RJ_BOOL, __VA_ARGS__) m(char, RJ_CHAR_, __VA_ARGS__) m(signed char, RJ_I8, __VA_ARGS__) \
    m(unsigned char, RJ_U8, __VA_ARGS__) m(short, RJ_I16, __VA_ARGS__) m(unsigned short, RJ_U16, __VA_ARGS__) \
    m(int, RJ_I32, __VA_ARGS__) m(unsigned, RJ_U32, __VA_ARGS__) m(long, RJ_LONG_, __VA_ARGS__) \
    m(unsigned long, RJ_ULONG_, __VA_ARGS__) m(long long, RJ_I64, __VA_ARGS__) \
    m(unsigned long long, RJ_U64, __VA_ARGS__) m(float, RJ_F32, __VA_ARGS__) m(double, RJ_F64, __VA_ARGS__)

/* A kind is chosen by a value, not by a pointer, so that qualifiers drop away. A solid type has char for void. */
#define RJ_KIND_CASE_(T, kind, unused) T: kind,
#define RJ_KIND_(T) _Generic((T *)0, void *: RJ_VOID, const void *: RJ_VOID, \
    default: _Generic(*(RJ_SOLID_(T) *)1, RJ_SCALARS_(RJ_KIND_CASE_, ~) RJ_EXTENDED_(RJ_KIND_CASE_) \
    default: RJ_BYTES))
#define RJ_SOLID_(T) __typeof__(*_Generic((T *)0, void *: (char *)0, const void *: (char *)0, default: (T *)0))
#define RJ_TYPE_FIELDS_(T) {RJ_KIND_(T), _Alignof(RJ_SOLID_(T)), sizeof(RJ_SOLID_(T))}
#define RJ_TYPE_(T) ((rj_type)RJ_TYPE_FIELDS_(T))
#define RJ_IS_CONST_(p) __builtin_types_compatible_p(__typeof__(*(p)) *, const __typeof__(*(p)) *)
/* There is no array of void, so a void pointer does not compile. */
#define RJ_STRIDE_(p) ((ptrdiff_t)sizeof(__typeof__(*(p))[1]))

/* The signature of a plain pointer, as arity << 16 | result kind << 8 | parameter kind; 0 if unknown. */
#define RJ_SIGNATURE_CASE_(T, t, R, r) R (*)(T): 1 << 16 | r << 8 | t, R (*)(T, T): 2 << 16 | r << 8 | t,
#define RJ_SIGNATURE_ROW_(R, r, unused) RJ_SCALARS2_(RJ_SIGNATURE_CASE_, R, r)
#define RJ_COMPARATOR_(arity, t) (RJ_POINTERS_ | (arity) << 16 | RJ_I32 << 8 | (t))
#define RJ_COMPARATOR_CASE_(T, t, unused) int (*)(const T *, const T *): RJ_COMPARATOR_(2, t), \
    int (*)(const T *, const T *, void *): RJ_COMPARATOR_(3, t), \
    int (*)(const T *, const T *, const void *): RJ_COMPARATOR_(3, t), int (*)(T *, T *): RJ_COMPARATOR_(0, t),
#define RJ_SIGNATURE_(f) _Generic((f), RJ_SCALARS_(RJ_SIGNATURE_ROW_, ~) RJ_SCALARS_(RJ_COMPARATOR_CASE_, ~) \
    int (*)(const void *, const void *): 2 << 16 | RJ_I32 << 8 | RJ_VOID, \
    int (*)(const void *, const void *, void *): 3 << 16 | RJ_I32 << 8 | RJ_VOID, \
    default: _Generic((f), rj_returns_int_ *: RJ_I32 << 8 | RJ_VOID, default: 0))

/* C cannot ask for pointers to just any struct. But before C23 this type matches such a function among others. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
typedef int rj_returns_int_();
#pragma GCC diagnostic pop
// clang-format on

#endif

#endif
