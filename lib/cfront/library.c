/* What a functor may use of the standard headers and of the compiler's built-ins. It is declared here in C,
 * which the translator parses before the user's text. */
#include <string.h>

#include "lib/cfront/syntax.h"
#include "lib/core/basics.h"

#define BUILTIN "__builtin_"
#define EXPANDED(macro) RJ_TEXT_(macro)

/* As in glibc on a 64-bit machine. The masks are those that <ctype.h>'s macros name. */
static const char types[] =
    "typedef _Bool bool;"
    "typedef signed char int8_t, int_least8_t, int_fast8_t;"
    "typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;"
    "typedef short int16_t, int_least16_t;"
    "typedef unsigned short uint16_t, uint_least16_t, __uint16_t;"
    "typedef int int32_t, int_least32_t;"
    "typedef unsigned uint32_t, uint_least32_t, __uint32_t;"
    "typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t, ptrdiff_t, ssize_t;"
    "typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintptr_t, uintmax_t,"
    "    size_t, __uint64_t;"
    "typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;"

    "static const bool false = 0, true = 1;"
    "enum { _ISupper = 0x100, _ISlower = 0x200, _ISalpha = 0x400, _ISdigit = 0x800, _ISxdigit = 0x1000,"
    "    _ISspace = 0x2000, _ISprint = 0x4000, _ISgraph = 0x8000, _ISblank = 1, _IScntrl = 2, _ISpunct = 4, _ISalnum = 8 };"
    "enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };";

/* Those of <stdatomic.h>, whose functions are macros for built-ins. */
static const char atomic_types[] =
    "typedef _Atomic bool atomic_bool; typedef _Atomic char atomic_char;"
    "typedef _Atomic signed char atomic_schar, atomic_int_least8_t, atomic_int_fast8_t;"
    "typedef _Atomic unsigned char atomic_uchar, atomic_uint_least8_t, atomic_uint_fast8_t;"
    "typedef _Atomic short atomic_short, atomic_int_least16_t;"
    "typedef _Atomic unsigned short atomic_ushort, atomic_uint_least16_t, atomic_char16_t;"
    "typedef _Atomic int atomic_int, atomic_int_least32_t;"
    "typedef _Atomic unsigned atomic_uint, atomic_uint_least32_t, atomic_char32_t;"
    "typedef _Atomic long atomic_long, atomic_int_least64_t, atomic_int_fast16_t, atomic_int_fast32_t,"
    "    atomic_int_fast64_t, atomic_intptr_t, atomic_intmax_t, atomic_ptrdiff_t;"
    "typedef _Atomic unsigned long atomic_ulong, atomic_uint_least64_t, atomic_uint_fast16_t, atomic_uint_fast32_t,"
    "    atomic_uint_fast64_t, atomic_uintptr_t, atomic_uintmax_t, atomic_size_t;"
    "typedef _Atomic long long atomic_llong; typedef _Atomic unsigned long long atomic_ullong;"
    "typedef _Atomic " EXPANDED(
        __WCHAR_TYPE__) " atomic_wchar_t;"
                        "typedef enum { memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,"
                        "    memory_order_acq_rel, memory_order_seq_cst } memory_order;";

/* Clang's macros name the member, and gcc's do not. */
static const rj_definition atomic_flag_type = {.file = "stdatomic.h",
                                               .source = "typedef struct { atomic_bool _Value; } atomic_flag;"};

/* Those of <ramjet/types.h>. */
static const rj_definition short_float_types = {
    .file = "types.h",
    .source = "typedef struct { uint16_t bits; } rj_float16; typedef struct { uint16_t bits; } rj_bfloat16;"};

/* CUDA has these under their own names, and each also for float, with an f. */
static const char math[] =
    "__unary acos, acosh, asin, asinh, atan, atanh, ceil, cos, cosh, erf, erfc, exp, expm1, fabs, floor, lgamma, log,"
    "    log1p, logb, nearbyint, rint, round, sin, sinh, sqrt, tan, tanh, trunc;"
    "__binary atan2, copysign, fdim, fmax, fmin, fmod, nextafter, remainder;"
    "__R fma(__R, __R, __R), ldexp(__R, int), scalbn(__R, int), frexp(__R, int *),"
    "    modf(__R, __R *), remquo(__R, __R, int *);"
    "int ilogb(__R); long lrint(__R), lround(__R); long long llrint(__R), llround(__R);";

/* CUDA's versions of these miss exact results, so the prelude has its own. */
static const char exact_math[] = "__unary cbrt, exp2, log10, log2, tgamma; __binary hypot, pow;";

/* So it has for <complex.h>. */
static const char complex_math[] =
    "__R creal(__C), cimag(__C), cabs(__C), carg(__C); __C cpow(__C, __C); typedef __C __map(__C);"
    "__map conj, cproj, cexp, clog, csqrt, csin, ccos, ctan, csinh, ccosh, ctanh;";

/* The prelude has the rest in `libc`, without leading underscores or __builtin_. */
static const struct {
    unsigned header;
    const char *source;
} headers[] = {
    {RJ_NO_MATH_, "double nan(const char *); float nanf(const char *);"},
    {RJ_NO_COMPLEX_, "double _Complex CMPLX(double, double); float _Complex CMPLXF(float, float);"},
    {RJ_NO_STDLIB_, "int abs(int); long labs(long); long long llabs(long long);"},
    {RJ_NO_INTTYPES_, "long imaxabs(long);"},
    {RJ_NO_STRING_,
     "void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t),"
     "    *memchr(const void *, int, size_t);"
     "int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *),"
     "    strncmp(const char *, const char *, size_t);"
     "size_t strlen(const char *), strnlen(const char *, size_t), strspn(const char *, const char *),"
     "    strcspn(const char *, const char *);"
     "char *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *),"
     "    *strpbrk(const char *, const char *), *strcpy(char *, const char *), *strncpy(char *, const char *, size_t),"
     "    *strcat(char *, const char *), *strncat(char *, const char *, size_t);"},
    {RJ_NO_STRINGS_,
     "int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t), ffs(int);"},
    {RJ_NO_CTYPE_,
     "typedef int __test(int);"
     "__test isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower, isprint, ispunct, isspace, isupper, isxdigit,"
     "    tolower, toupper;"},
};

/* No program has these names of its own. Empty parentheses take any number. */
static const char reserved[] =
    "const unsigned short **__ctype_b_loc(void); const int **__ctype_tolower_loc(void), **__ctype_toupper_loc(void);"
    "double __builtin_inf(void), __builtin_huge_val(void);"
    "float __builtin_inff(void), __builtin_huge_valf(void);"
    "int __builtin_isnan(), __builtin_isinf(), __builtin_isinf_sign(), __builtin_isfinite(), __builtin_isnormal(),"
    "    __builtin_signbit(), __builtin_signbitf(), __builtin_fpclassify(), __builtin_isgreater(),"
    "    __builtin_isgreaterequal(), __builtin_isless(), __builtin_islessequal(), __builtin_islessgreater(),"
    "    __builtin_isunordered();"
    "bool __builtin_add_overflow(), __builtin_sub_overflow(), __builtin_mul_overflow();"
    "typedef int __count(unsigned), __count_long(unsigned long);"
    "__count __builtin_popcount, __builtin_parity, __builtin_clz, __builtin_ctz;"
    "__count_long __builtin_popcountl, __builtin_parityl, __builtin_clzl, __builtin_ctzl, __builtin_ffsl,"
    "    __builtin_popcountll, __builtin_parityll, __builtin_clzll, __builtin_ctzll, __builtin_ffsll;"
    "uint16_t __builtin_bswap16(uint16_t), __bswap_16(uint16_t), __uint16_identity(uint16_t);"
    "uint32_t __builtin_bswap32(uint32_t), __bswap_32(uint32_t), __uint32_identity(uint32_t);"
    "uint64_t __builtin_bswap64(uint64_t), __bswap_64(uint64_t), __uint64_identity(uint64_t);"
    "long __builtin_expect(long, long); void __builtin_unreachable(void);";

static Token without_prefix(Token name, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (name.length > length && !strncmp(name.text, prefix, length)) {
        name.text += length;
        name.length -= length;
    }
    return name;
}

/* Binds what `source` declares. Its functions, with `suffix` after their names, are found in `space`. */
static void bind_all(Translator *t, const char *source, const char *space, const char *suffix, unsigned header)
{
    const Symbol *outer = t->scope;
    for (c_open(t, source); t->at->kind;)
        c_parse_declaration(t);

    /* Point each new function at its CUDA version, which needs no piece of output. */
    for (Symbol *symbol = t->scope; symbol != outer; symbol = symbol->older) {
        if (!symbol->piece || !symbol->piece->type)
            continue;
        const char *name = c_print(t, "%.*s%s", (int)symbol->name->length, symbol->name->text, suffix);
        symbol->name = C_NEW(t, Token, name, strlen(name), .kind = TOKEN_WORD);
        symbol->value.text =
            c_print(t, "%s::%s", space, without_prefix(without_prefix(*symbol->name, BUILTIN), "__").text);
        symbol->piece = NULL;
        symbol->header = header;
    }
}

static void bind_math(Translator *t, const char *type, const char *suffix)
{
    bind_all(t, c_print(t, "typedef %s __R, __unary(__R), __binary(__R, __R);", type), "", "", 0);
    bind_all(t, math, "", suffix, RJ_NO_MATH_);
    bind_all(t, exact_math, "libc", suffix, RJ_NO_MATH_);
    bind_all(t, c_print(t, "typedef %s _Complex __C;", type), "", "", 0);
    bind_all(t, complex_math, "libc", suffix, RJ_NO_COMPLEX_);
}

/* A struct is laid out by the pragmas of the definition that holds it, so the library's have their own. */
static void bind_structs(Translator *t, const rj_definition *definition)
{
    const Place user = t->place;
    t->place = (Place){.definition = definition};
    bind_all(t, definition->source, "", "", 0);
    t->place = user;
}

static void mark_as_number(Translator *t, const char *name, rj_kind kind)
{
    const Token word = {name, strlen(name), .kind = TOKEN_WORD};
    c_find(t->scope, &word)->value.type->record->number = kind;
}

void c_bind_library_types(Translator *t)
{
    bind_all(t, types, "", "", 0);
    bind_all(t, atomic_types, "", "", 0);
    bind_structs(t, &atomic_flag_type);
    bind_structs(t, &short_float_types);
    mark_as_number(t, "rj_float16", RJ_F16);
    mark_as_number(t, "rj_bfloat16", RJ_BF16);
}

void c_bind_library(Translator *t)
{
    c_bind_library_types(t);
    bind_math(t, "float", "f");
    bind_math(t, "double", "");
    for (size_t k = 0; k < COUNT_OF(headers); k++)
        bind_all(t, headers[k].source, "libc", "", headers[k].header);
    bind_all(t, reserved, "libc", "", 0);
    t->library = t->scope;
}

Symbol *c_find_builtin(Translator *t, const Token *name)
{
    const Token plain = without_prefix(*name, BUILTIN);
    return c_find(t->library, &plain);
}
