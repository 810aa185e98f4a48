/* Parses calls of the atomic built-ins: gcc's `__atomic` and `__sync` families, and clang's `__c11_atomic`. The
 * macros of <stdatomic.h> expand to these. They take objects of any type, so library.c cannot declare them. */
#include <string.h>

#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/syntax.h"
#include "lib/core/basics.h"

typedef enum { GIVES_VOID, GIVES_BOOL, GIVES_VALUE } Result;

/* `arguments` has a letter for each argument of the built-in, where T is the type of the object:
 *
 *     p  the address of the object, which changes       v  a T
 *     c  the address of the object, which is only read  s  the address of a T, which is passed by value
 *     f  the address of a flag, of any type             e  the address of the expected T
 *     o  a memory order; seq_cst if it is left out      r  the address of a T that receives the result
 *     w  whether it may fail spuriously; none does      n  a number to combine with the object
 *                                                       i  the same, but a pointer moves by elements, not by bytes
 *
 * A digit stands for no argument, and passes that memory order. */
typedef struct {
    const char *names;
    const char *arguments;
    Result result;
    const char *function; /* In c_atomics.cuh. */
} Builtin;

// clang-format off
static const Builtin builtins[] = {
    {"__atomic_load_n __c11_atomic_load",               "co",     GIVES_VALUE, "load"},
    {"__atomic_load",                                   "cro",    GIVES_VOID,  "load"},
    {"__atomic_store_n __c11_atomic_store",             "pvo",    GIVES_VOID,  "store"},
    {"__atomic_store",                                  "pso",    GIVES_VOID,  "store"},
    {"__c11_atomic_init",                               "pv0",    GIVES_VOID,  "store"},
    {"__atomic_exchange_n __c11_atomic_exchange",       "pvo",    GIVES_VALUE, "exchange"},
    {"__atomic_exchange",                               "psro",   GIVES_VOID,  "exchange"},
    {"__atomic_compare_exchange_n",                     "pevwoo", GIVES_BOOL,  "compare_exchange"},
    {"__atomic_compare_exchange",                       "peswoo", GIVES_BOOL,  "compare_exchange"},
    {"__c11_atomic_compare_exchange_strong",            "pevoo",  GIVES_BOOL,  "compare_exchange"},
    {"__c11_atomic_compare_exchange_weak",              "pevoo",  GIVES_BOOL,  "compare_exchange"},
    {"__atomic_test_and_set",                           "fo",     GIVES_BOOL,  "test_and_set"},
    {"__atomic_clear",                                  "fo",     GIVES_VOID,  "clear"},
    {"__atomic_thread_fence __c11_atomic_thread_fence", "o",      GIVES_VOID,  "thread_fence"},
    {"__atomic_signal_fence __c11_atomic_signal_fence", "o",      GIVES_VOID,  "signal_fence"},
    {"__sync_val_compare_and_swap",                     "pvv",    GIVES_VALUE, "value_compare_and_swap"},
    {"__sync_bool_compare_and_swap",                    "pvv",    GIVES_BOOL,  "bool_compare_and_swap"},
    {"__sync_lock_test_and_set",                        "pv2",    GIVES_VALUE, "exchange"},
    {"__sync_lock_release",                             "p",      GIVES_VOID,  "lock_release"},
    {"__sync_synchronize",                              "5",      GIVES_VOID,  "thread_fence"},
};

/* The built-ins that have the name of an operation between a prefix and a suffix. */
static const struct {
    const char *prefix, *suffix, *arguments, *gives;
} families[] = {
    {"__atomic_fetch_",     "",           "pno", "OLD"},
    {"__atomic_",           "_fetch",     "pno", "NEW"},
    {"__c11_atomic_fetch_", "",           "pio", "OLD"},
    {"__sync_fetch_and_",   "",           "pn5", "OLD"},
    {"__sync_",             "_and_fetch", "pn5", "NEW"},
};

static const char *const operations[][2] = {
    {"add", "ADD"}, {"sub", "SUB"}, {"and", "AND"}, {"or", "OR"}, {"xor", "XOR"}, {"nand", "NAND"},
    {"min", "MIN"}, {"max", "MAX"},
};
// clang-format on

#define LOCK_FREE_TESTS "__atomic_always_lock_free __atomic_is_lock_free __c11_atomic_is_lock_free"

/* A call, as far as it has been read. */
typedef struct {
    const Token *name;
    const CType *object; /* Unqualified. */
    const char *before;  /* C++ that stands before the call. */
    const char *target;  /* C++ that assigns the call's result. */
    const char *arguments;
} AtomicCall;

/* The result has no `function` if there is no such built-in. */
static Builtin find_builtin(Translator *t, const Token *name)
{
    for (size_t k = 0; k < COUNT_OF(builtins); k++)
        if (token_in(name, builtins[k].names))
            return builtins[k];

    /* Try each operation in each family whose prefix it has. */
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        const size_t length = strlen(families[f].prefix);
        if (name->length <= length || strncmp(name->text, families[f].prefix, length) != 0)
            continue;
        for (size_t k = 0; k < COUNT_OF(operations); k++) {
            if (!token_is(name, c_print(t, "%s%s%s", families[f].prefix, operations[k][0], families[f].suffix)))
                continue;
            const char *function =
                c_print(t, "fetch<libc::atomic::%s, libc::atomic::%s>", operations[k][1], families[f].gives);
            return (Builtin){NULL, families[f].arguments, GIVES_VALUE, function};
        }
    }
    return (Builtin){0};
}

static const CType *pointed_type(Translator *t, const AtomicCall *call, Expression pointer, bool changes)
{
    const CType *type = c_decayed(t, pointer.type);
    if (type->kind != C_POINTER)
        c_refuse(t, "%s is given a value where it needs an address; put a `&` before it", c_quote(t, call->name));
    if (changes && type->target->qualifiers & C_CONST)
        c_refuse(t, "%s changes what is const; remove the const", c_quote(t, call->name));
    return type->target;
}

/* As in gcc, the value may have any type of the object's size. */
static Expression value_address(Translator *t, const AtomicCall *call, Expression pointer, bool changes)
{
    const CType *type = pointed_type(t, call, pointer, changes);
    if (type->kind != C_VOID && c_size(t, type) != c_size(t, call->object))
        c_refuse(t, "%s is given objects of two sizes; give them one type", c_quote(t, call->name));
    return c_convert(t, pointer, c_pointer(t, call->object));
}

/* The operand of a fetch, in the object's type. For a pointer, its bits are a number of bytes. */
static const char *fetch_operand(Translator *t, const AtomicCall *call, Expression operand, bool by_elements)
{
    const CType *type = call->object;
    if (type->kind == C_RECORD)
        c_refuse(t, "%s is applied to a struct; use a compare-and-swap loop", c_quote(t, call->name));
    if (type->kind != C_POINTER || !by_elements || type->target->kind == C_VOID)
        return c_convert(t, operand, type).text;
    const char *count = c_convert_implicitly(t, operand, c_basic(C_ULONG)).text;
    return c_print(t, "((%s)((%s) * %zuull))", c_spell(t, type), count, c_size(t, type->target));
}

/* The C++ to pass for an argument, or NULL if none is passed. */
static const char *argument_text(Translator *t, AtomicCall *call, char letter, Expression argument)
{
    switch (letter) {
    case 'p':
    case 'c':
        call->object = pointed_type(t, call, argument, letter == 'p');
        c_check_atomic_type(t, call->object);
        c_note_pointer_load(t, call->object);
        call->object = c_unqualified(t, call->object);
        return c_convert(t, argument, c_pointer(t, call->object)).text;
    case 'f':
        pointed_type(t, call, argument, true);
        return c_convert(t, argument, c_pointer(t, c_basic(C_UCHAR))).text;
    case 'v':
        return c_convert_implicitly(t, argument, call->object).text;
    case 'n':
    case 'i':
        return fetch_operand(t, call, argument, letter == 'i');
    case 's':
        return c_print(t, "*(%s)", value_address(t, call, argument, false).text);
    case 'e':
        return value_address(t, call, argument, true).text;
    case 'r':
        call->target = c_print(t, "*(%s) = ", value_address(t, call, argument, true).text);
        return NULL;
    case 'w':
        call->before = c_print(t, "(void)(%s), ", c_value(t, argument).text);
        return NULL;
    default:
        return c_convert_implicitly(t, argument, c_basic(C_INT)).text;
    }
}

static const char *parse_argument(Translator *t, AtomicCall *call, char letter)
{
    /* A memory order may be implied. */
    if (letter >= '0' && letter <= '9')
        return c_print(t, "%c", letter);
    if (letter == 'o' && token_is(t->at, ")"))
        return "libc::atomic::SEQ_CST";

    /* Any other argument must be there. */
    if (token_is(t->at, ")"))
        c_refuse(t, "a call has too few arguments; give one for each parameter");
    if (*call->arguments)
        c_expect(t, ",");
    const Expression argument = c_parse_assignment(t);
    c_note_pointer_use(t, argument);
    return argument_text(t, call, letter, argument);
}

/* atomic-call = built-in "(" (assignment ("," assignment)*)? ")" */
static Expression parse_call(Translator *t, Builtin builtin)
{
    AtomicCall call = {c_next(t), c_basic(C_VOID), "", "", ""};
    c_expect(t, "(");
    for (const char *letter = builtin.arguments; *letter; letter++) {
        const char *text = parse_argument(t, &call, *letter);
        if (text)
            call.arguments = c_print(t, "%s%s%s", call.arguments, *call.arguments ? ", " : "", text);
    }
    if (token_is(t->at, ","))
        c_refuse(t, "a call has too many arguments; remove the rest");
    c_expect(t, ")");

    /* A result that is stored through an argument is not also returned. */
    const CType *type =
        builtin.result == GIVES_VALUE ? call.object : c_basic(builtin.result == GIVES_BOOL ? C_BOOL : C_VOID);
    const char *text = c_atomic_call(t, *call.target ? call.object : type, builtin.function, call.arguments).text;
    return (Expression){.text = c_print(t, "((%s)(%s%s%s))", c_spell(t, type), call.before, call.target, text),
                        .type = type};
}

/* lock-free-test = built-in "(" constant ("," assignment)? ")" */
static Expression parse_lock_free_test(Translator *t)
{
    c_next(t);
    c_expect(t, "(");
    const uint64_t size = c_parse_constant(t).value;
    if (c_accept(t, ","))
        c_parse_unevaluated(t, c_parse_assignment);
    c_expect(t, ")");

    /* The host may have wider atomics than the GPU. */
    c_portable_if(t, c_is_atomic_size(size));
    return c_constant(t, c_basic(C_BOOL), c_is_atomic_size(size));
}

bool c_parse_atomic_builtin(Translator *t, Expression *result)
{
    if (token_in(t->at, LOCK_FREE_TESTS)) {
        *result = parse_lock_free_test(t);
        return true;
    }
    const Builtin builtin = find_builtin(t, t->at);
    if (builtin.function)
        *result = parse_call(t, builtin);
    return builtin.function != NULL;
}
