/* A small stand-in for the C preprocessor, for the text that rj_functor_create receives. It splices lines,
 * expands the common macros of the standard headers, and drops their #includes. */
#include "lib/cfront/preprocess.h"

#include <float.h>
#include <math.h>
#include <ramjet/macros.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cfront/tokens.h"
#include "lib/core/basics.h"

#define HEADERS "complex ctype float inttypes limits math stdatomic stdbool stddef stdint stdlib string strings"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* A constant reads as it would in an RJ_FUNCTION. */
// clang-format off
#define CONSTANT(name) {#name, EXPANDED(name)}
#define EXPANDED(...) RJ_TEXT_(__VA_ARGS__)
#define RANGE(type) CONSTANT(type##_MIN), CONSTANT(type##_MAX)
#define RANGES(type) RANGE(type), CONSTANT(U##type##_MAX)
#define BUILTIN(name) {#name, "__builtin_" #name}
/* The translator takes a memory order that is left out for seq_cst, so one built-in serves both forms. */
#define C11(name) {"atomic_" #name, "__c11_atomic_" #name}
#define ATOMIC(name) C11(name), {"atomic_" #name "_explicit", "__c11_atomic_" #name}
#define FLAG(name) {"atomic_flag_" #name, "__atomic_" #name}, {"atomic_flag_" #name "_explicit", "__atomic_" #name}
static const char *const macros[][2] = {
    RANGES(INT8), RANGES(INT16), RANGES(INT32), RANGES(INT64), RANGES(INTPTR), RANGES(INTMAX), RANGE(PTRDIFF),
    RANGES(CHAR), RANGE(SCHAR), RANGES(SHRT), RANGES(INT), RANGES(LONG), RANGES(LLONG), RANGE(FLT), RANGE(DBL),
    CONSTANT(SIZE_MAX), CONSTANT(CHAR_BIT), CONSTANT(FLT_EPSILON), CONSTANT(DBL_EPSILON), CONSTANT(NULL),
    CONSTANT(NAN), CONSTANT(INFINITY), CONSTANT(HUGE_VAL), CONSTANT(HUGE_VALF), CONSTANT(M_E), CONSTANT(M_LN2),
    CONSTANT(M_LN10), CONSTANT(M_PI), CONSTANT(M_PI_2), CONSTANT(M_PI_4), CONSTANT(M_SQRT2), CONSTANT(M_SQRT1_2),
    BUILTIN(offsetof), BUILTIN(isnan), BUILTIN(isinf), BUILTIN(isfinite), BUILTIN(isnormal), BUILTIN(signbit),
    BUILTIN(isless), BUILTIN(islessequal), BUILTIN(isgreater), BUILTIN(isgreaterequal), BUILTIN(islessgreater),
    BUILTIN(isunordered),
    CONSTANT(__ATOMIC_RELAXED), CONSTANT(__ATOMIC_CONSUME), CONSTANT(__ATOMIC_ACQUIRE), CONSTANT(__ATOMIC_RELEASE),
    CONSTANT(__ATOMIC_ACQ_REL), CONSTANT(__ATOMIC_SEQ_CST), {"ATOMIC_FLAG_INIT", "{0}"},
    ATOMIC(load), ATOMIC(store), ATOMIC(exchange), ATOMIC(compare_exchange_strong), ATOMIC(compare_exchange_weak),
    ATOMIC(fetch_add), ATOMIC(fetch_sub), ATOMIC(fetch_and), ATOMIC(fetch_or), ATOMIC(fetch_xor),
    C11(init), C11(thread_fence), C11(signal_fence), FLAG(test_and_set), FLAG(clear),
};
// clang-format on

/* Other text may use these names for its own ends, so they are macros only after an #include of <complex.h>. */
static const char *const complex_macros[][2] = {{"complex", "_Complex"}, {"I _Complex_I", "(1.0iF)"}};

/* The macros that give a number a suffix. */
static const char *const suffixes[][2] = {{"INT8_C INT16_C INT32_C UINT8_C UINT16_C", ""},
                                          {"UINT32_C", "U"},
                                          {"INT64_C INTMAX_C", "L"},
                                          {"UINT64_C UINTMAX_C", "UL"}};

static size_t line_end_length(const char *at)
{
    return at[0] == '\r' ? 1 + (size_t)(at[1] == '\n') : at[0] == '\n';
}

/* The line ends that backslashes hide are made up for at the next one. */
static void splice_lines(Text *out, const char *at)
{
    if (!strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        at += strlen(BYTE_ORDER_MARK);
    for (size_t owed = 0; *at;) {
        const size_t blanks = *at == '\\' ? strspn(at + 1, " \t") : 0;
        if (*at == '\\' && line_end_length(at + 1 + blanks)) {
            at += 1 + blanks + line_end_length(at + 1 + blanks);
            owed++;
        } else if (line_end_length(at)) {
            for (owed++; owed; owed--)
                text_add(out, "\n");
            at += line_end_length(at);
        } else {
            text_append(out, at++, 1);
        }
    }
}

/* Each of these appends what takes the place of the tokens from `at` on, and returns their number, or 0. */

static size_t drop_include(const Token *at)
{
    static const char *const form[] = {"#", "include", "<", HEADERS, ".", "h", ">"};
    for (size_t k = 0; k < COUNT_OF(form); k++)
        if (!token_in(at + k, form[k]))
            return 0;
    return COUNT_OF(form);
}

static size_t expand_macro(Text *out, const Token *at, bool has_complex)
{
    for (size_t k = 0; has_complex && k < COUNT_OF(complex_macros); k++)
        if (token_in(at, complex_macros[k][0])) {
            text_add(out, complex_macros[k][1]);
            return 1;
        }
    for (size_t k = 0; k < COUNT_OF(macros); k++)
        if (token_is(at, macros[k][0])) {
            text_add(out, macros[k][1]);
            return 1;
        }

    /* A macro such as INT64_C(1). */
    if (!token_is(at + 1, "(") || at[2].kind != TOKEN_NUMBER || !token_is(at + 3, ")"))
        return 0;
    for (size_t k = 0; k < COUNT_OF(suffixes); k++)
        if (token_in(at, suffixes[k][0])) {
            text_print(out, "(%.*s%s)", (int)at[2].length, at[2].text, suffixes[k][1]);
            return 4;
        }
    return 0;
}

static bool refuse_directive(const Token *at, const char *source, const char *file, Fault *fault)
{
    return fault_set(fault, RJ_ERROR_COMPILE,
                     "%s:%zu: `%.*s` is for the preprocessor; use an enum, a static const or a helper, or pass the "
                     "text through `cpp -P`",
                     file, 1 + lines_before(at, source), (int)smaller(strcspn(at->text, "\n"), 80), at->text);
}

static bool expand(Text *out, const char *source, const Token *tokens, const char *file, Fault *fault)
{
    const char *copied = source;
    bool has_complex = false;
    for (const Token *at = tokens; at->kind; at++) {
        if (at->respelled)
            continue;
        /* Copy the text up to this token, then replace the token if it starts a macro or an #include. */
        text_append(out, copied, (size_t)(at->text - copied));
        const size_t count = at->kind == TOKEN_WORD ? expand_macro(out, at, has_complex) : drop_include(at);
        if (!count && token_is(at, "#"))
            return refuse_directive(at, source, file, fault);
        has_complex |= token_is(at, "#") && token_is(at + 3, "complex");
        copied = count ? at[count - 1].text + at[count - 1].length : at->text;
        if (count)
            at += count - 1;
    }
    text_add(out, copied);
    return true;
}

bool preprocess(Text *out, const char *source, const char *file, Fault *fault)
{
    Text spliced = {0};
    splice_lines(&spliced, source);
    Token *tokens = spliced.failed ? NULL : tokenize(text_string(&spliced));
    const bool expanded = tokens && expand(out, text_string(&spliced), tokens, file, fault);
    if (!tokens || out->failed)
        fault_out_of_memory(fault);
    free(tokens);
    text_free(&spliced);
    return expanded && !out->failed;
}
