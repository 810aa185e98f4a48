/* The state of one translation from C to CUDA C++.
 *
 * C++ rejects some C and reads some differently, nearly always because of a type. So the text is parsed, in one
 * pass and with C's types, and written out in a subset that has one meaning: conversions are casts, enums are
 * integers, arrays are structs, initializers are positional, variables stand at the top of their function, and
 * every name is new. Nothing of the source is copied but operators and floating literals. Text that is given at
 * run time has met no C compiler, so a mistake is refused here if C++ would take it, and if it is a common one. */
#ifndef CFRONT_TRANSLATOR_H
#define CFRONT_TRANSLATOR_H

#include <ramjet/define.h>
#include <setjmp.h>

#include "lib/cfront/tokens.h"
#include "lib/core/fault.h"

/* Starts the file names in #line, so that a compiler's log shows which errors are the user's. */
#define USER_FILE "functor:"

typedef struct CType CType;
typedef struct Piece Piece;
typedef struct Symbol Symbol;
typedef struct Block Block;
typedef struct Need Need;

/* Where in the user's text something stands. */
typedef struct {
    const rj_definition *definition;
    const Token *function; /* The name of the function whose body this is, or NULL. */
} Place;

typedef struct {
    Place place;
    const char *reason; /* "cause; cure" */
    const Token *at;    /* May be NULL. */
} Refusal;

/* What a function's own body does: see cost.h. */
typedef struct {
    size_t operations;
    Need *calls; /* One for each call of a function of the unit. */
} Cost;

/* What the bodies so far do with pointers: see pointers.h. */
typedef struct {
    bool obtains_one;
    bool uses_any, uses_unknown;
    bool stores_one;     /* That is not data. */
    bool names_constant; /* A string literal or a static object. */
} PointerUse;

/* What matters only inside a function's body. */
typedef struct {
    const CType *result;
    Symbol *labels;
    const CType *selector; /* The promoted type of the innermost switch. */
    unsigned loops;
    bool in_expression;     /* Of a statement expression, which hides the loops and the switch around it. */
    const Token *statement; /* The start of the latest expression statement. */
    bool has_returned;      /* On every path to here. */
} Body;

typedef struct {
    const Token *at;
    Place place;
    Symbol *scope;   /* The newest symbol in sight. */
    Symbol *library; /* The scope that the user's text starts from. */
    int level;       /* Of blocks: 0 at file scope. */
    Body body;
    Cost cost;        /* Of the body that is being translated, so far. */
    bool surveying;   /* The parser recovers from what the GPU lacks: see survey.c. */
    bool in_constant; /* In the initializer of a static object. */
    Piece *piece;     /* The one being written. */
    Piece *finished, *last_finished;
    Text out;       /* A stack of unfinished texts: see c_take(). */
    Text variables; /* The declarations at the top of the function. */
    unsigned names, depth;
    unsigned bodies; /* Those of functions, so far. */
    bool unportable; /* Something outside any piece is. */
    PointerUse pointers;
    size_t steps, bytes;
    Block *blocks;
    jmp_buf *escape;
    Refusal refusal;
    bool out_of_memory;
} Translator;

/* ---- Giving up ---- */

/* Runs `step`. False if it was refused: `refusal` then says why. */
bool c_attempt(Translator *t, void (*step)(Translator *, const void *), const void *argument);
/* The same, but a refusal also puts the cursor, the scope and the output back as they were. While surveying, names
 * that the step declared at file scope are kept. */
bool c_try(Translator *t, void (*step)(Translator *, const void *), const void *argument);
/* Runs a step that a survey can do without: as c_try() while surveying, and otherwise with no recovery. */
bool c_tolerate(Translator *t, void (*step)(Translator *, const void *), const void *argument);
PRINTF_LIKE(2) _Noreturn void c_refuse(Translator *t, const char *format, ...);
_Noreturn void c_repeat_refusal(Translator *t, Refusal refusal);
/* For messages: where the user must define what the GPU is to see. */
const char *c_home(const Translator *t);
/* These bracket every recursion, and so bound the stack and the time. */
void c_enter(Translator *t);
void c_leave(Translator *t);

/* ---- Memory and text, which last until c_release() ---- */

void *c_allocate(Translator *t, size_t size);
#define C_NEW(t, T, ...) ((T *)c_duplicate(t, &(T){__VA_ARGS__}, sizeof(T)))
__attribute__((returns_nonnull)) void *c_duplicate(Translator *t, const void *object, size_t size);
PRINTF_LIKE(2) const char *c_print(Translator *t, const char *format, ...);
/* Removes and returns what has been added to `out` since its length was `mark`. */
const char *c_take(Translator *t, size_t mark);
/* For messages: the token's text, shortened. */
const char *c_quote(Translator *t, const Token *token);
void c_release(Translator *t);

/* ---- Reading ---- */

/* Points `at` to the first token of `source`. */
void c_open(Translator *t, const char *source);
const Token *c_next(Translator *t);
/* Moves on to one of these tokens, passing over bracketed groups, or else to the end. */
void c_skip_to(Translator *t, const char *ends);
bool c_accept(Translator *t, const char *text);
void c_expect(Translator *t, const char *text);
const Token *c_expect_word(Translator *t);
_Noreturn void c_unexpected(Translator *t);

#endif
