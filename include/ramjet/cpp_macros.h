/* What macros.h does with _Generic and compound literals, for C++11 and CUDA. Names that end in an underscore are
 * private. */
#if !defined(RAMJET_CPP_MACROS_H) && defined(__cplusplus)
#define RAMJET_CPP_MACROS_H

#include "types.h"

/* A program may include Ramjet within extern "C". */
extern "C++" {

#include <type_traits>

/* CUDA's 16-bit floats, whose headers a program may include before this one, after it, or not at all. */
struct __half;
struct __nv_bfloat16;

// clang-format off
#define RJ_TYPE_(T) rj_type_<T>()
#define RJ_IS_CONST_(p) std::is_const<__typeof__(*(p))>::value
#define RJ_STRIDE_(p) static_cast<ptrdiff_t>(sizeof(*(p)))
/* Alone in the parentheses, T() would be a function type. */
#define RJ_VALUE_(...) RJ_TYPE_(__typeof__((void)0, __VA_ARGS__)), rj_value_(__VA_ARGS__)
#define RJ_LIST_(T, ...) rj_list_<T>(__VA_ARGS__).first(), sizeof(rj_list_<T>(__VA_ARGS__)) / sizeof(T)
#define RJ_SIGNATURE_(f) rj_signature_(f)

/* As in C, an enum is the integer that holds it. */
template <class T, bool = std::is_enum<T>::value> struct rj_number_ : std::remove_cv<T> {};
template <class T> struct rj_number_<T, true> : std::underlying_type<T> {};

template <class T> using rj_solid_ = typename std::conditional<std::is_void<T>::value, char, T>::type;

constexpr rj_kind rj_integer_kind_(size_t size, bool is_signed)
{
    return size == 1 ? (is_signed ? RJ_I8 : RJ_U8) : size == 2 ? (is_signed ? RJ_I16 : RJ_U16) :
           size == 4 ? (is_signed ? RJ_I32 : RJ_U32) : size == 8 ? (is_signed ? RJ_I64 : RJ_U64) : RJ_BYTES;
}

#define RJ_KIND_CASE_(T, kind, unused) std::is_same<N, T>::value ? kind :
template <class T, class N = typename rj_number_<T>::type> constexpr rj_kind rj_kind_()
{
    return RJ_EXTENDED_(RJ_KIND_CASE_)
           RJ_KIND_CASE_(struct __half, RJ_F16, ~) RJ_KIND_CASE_(struct __nv_bfloat16, RJ_BF16, ~)
           std::is_void<N>::value ? RJ_VOID : std::is_same<N, bool>::value ? RJ_BOOL :
           std::is_same<N, float>::value ? RJ_F32 : std::is_same<N, double>::value ? RJ_F64 :
           std::is_integral<N>::value ? rj_integer_kind_(sizeof(rj_solid_<N>), std::is_signed<N>::value) : RJ_BYTES;
}

template <class T> constexpr rj_type rj_type_()
{
    using E = typename std::remove_cv<typename std::remove_all_extents<rj_solid_<T>>::type>::type;
    static_assert(std::is_trivially_copy_constructible<E>::value && std::is_trivially_destructible<E>::value,
                  "Ramjet copies elements as bytes, so their type must have a trivial copy constructor and destructor");
    return {rj_kind_<T>(), alignof(rj_solid_<T>), sizeof(rj_solid_<T>)};
}

/* A temporary lasts until the end of the full expression, by when the constructor has copied it. */
template <class T> const void *rj_value_(const T &value)
{
    return const_cast<const void *>(static_cast<const volatile void *>(__builtin_addressof(value)));
}

template <class T, size_t count> struct rj_items_ {
    T items[count];
    const T *first() const { return items; }
};

template <class T, class... More> rj_items_<T, 1 + sizeof...(More)> rj_list_(const T &first, const More &...more)
{
    return {{first, static_cast<const T &>(more)...}};
}

constexpr int rj_signature_of_(int arity, rj_kind result, rj_kind parameter)
{
    return result == RJ_VOID || result >= RJ_BYTES || parameter >= RJ_BYTES ? 0 : arity << 16 | result << 8 | parameter;
}

template <class R, class T, class... More> constexpr int rj_signature_(R (*)(T, More...))
{
    return std::is_same<void(T, More...), void(T)>::value || std::is_same<void(More...), void(T)>::value ?
           rj_signature_of_(1 + sizeof...(More), rj_kind_<R>(), rj_kind_<T>()) : 0;
}

constexpr int rj_signature_(int (*)(const void *, const void *)) { return rj_signature_of_(2, RJ_I32, RJ_VOID); }
constexpr int rj_signature_(int (*)(const void *, const void *, void *)) { return rj_signature_of_(3, RJ_I32, RJ_VOID); }
template <class T> constexpr int rj_pointers_to_(int arity)
{
    return rj_kind_<T>() > RJ_VOID && rj_kind_<T>() < RJ_BYTES ?
           RJ_POINTERS_ | rj_signature_of_(arity, RJ_I32, rj_kind_<T>()) : rj_signature_of_(arity, RJ_I32, RJ_VOID);
}

template <class T> constexpr int rj_signature_(int (*)(const T *, const T *)) { return rj_pointers_to_<T>(2); }
template <class T, class S> constexpr int rj_signature_(int (*)(const T *, const T *, S *)) { return rj_pointers_to_<T>(3); }
constexpr int rj_signature_(void (*)()) { return 0; }
// clang-format on
}

#endif
