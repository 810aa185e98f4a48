/* The translator's symbol table: binding and finding names, block scopes, and the messages for names that the
 * GPU cannot use. */
#include "lib/cfront/scope.h"

#include <string.h>

#include "lib/core/basics.h"

Symbol *c_bind(Translator *t, const Token *name, SymbolKind kind, const CType *type)
{
    t->scope = C_NEW(t, Symbol, t->scope, name, kind, .level = t->level, .value.type = type);
    return t->scope;
}

static Symbol *find(Symbol *scope, const Token *name, bool is_tag)
{
    if (name->kind != TOKEN_WORD)
        return NULL;
    while (scope && (scope->is_tag != is_tag || !token_equals(scope->name, name)))
        scope = scope->older;
    return scope;
}

Symbol *c_find(Symbol *scope, const Token *name)
{
    return find(scope, name, false);
}

Symbol *c_find_tag(Symbol *scope, const Token *name)
{
    return find(scope, name, true);
}

Piece *c_find_function(Translator *t, const char *name)
{
    const Token word = {name, strlen(name), .kind = TOKEN_WORD};
    t->at = NULL;
    const Symbol *symbol = c_find(t->scope, &word);
    if (symbol && symbol->kind == SYMBOL_REFUSED)
        c_repeat_refusal(t, symbol->refusal);
    if (!symbol || !symbol->piece || !symbol->piece->type)
        c_refuse(t, "its source has no function of that name; check the spelling");
    t->at = symbol->piece->place.function;
    return symbol->piece;
}

void c_refuse_name(Translator *t, const Token *name)
{
    static const char *const reasons[][2] = {
        {"printf fprintf sprintf snprintf puts fputs putchar stdout stderr",
         "does input or output, which a functor cannot do on the GPU; return what you want to see"},
        {"malloc calloc realloc free alloca __builtin_alloca",
         "manages memory, which a functor cannot do on the GPU; pass an array with rj_bind"},
        {"__assert_fail abort exit __builtin_trap",
         "ends the program, which a functor cannot do on the GPU; remove the call or the assert, or define NDEBUG"},
        {"rand random drand48", "keeps a state on the host; compute a number from the element's index"},
        {"__errno_location", "is errno, which the GPU lacks; test the result instead"},
        {"asm __asm __asm__", "is assembly for the host; write it in C"},
        {"casin casinf cacos cacosf catan catanf casinh casinhf cacosh cacoshf catanh catanhf",
         "has no form on the GPU; write it with clog and csqrt"},
        {"_Thread_local __thread", "has no form on the GPU; combine values with a reduction, or with atomics"},
        {"_Float32 _Float64 _Float128 __float128 __fp16", "has no form on the GPU; use float or double"},
        {"__builtin_tgmath __tg_promote",
         "comes from <tgmath.h>; include <math.h> and name the function for the type"},
    };

    /* A name whose declaration was refused repeats that refusal. */
    const Symbol *symbol = c_find(t->scope, name);
    if (symbol && symbol->kind == SYMBOL_REFUSED)
        c_repeat_refusal(t, symbol->refusal);
    if (symbol || name->kind != TOKEN_WORD)
        c_unexpected(t);

    /* Give a specific reason for a well-known name, and a general one for any other. */
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (token_in(name, reasons[i][0]))
            c_refuse(t, "%s %s", c_quote(t, name), reasons[i][1]);
    c_refuse(t, "the GPU cannot see %s; define a type, constant or helper in %s, or pass a variable with rj_bind",
             c_quote(t, name), c_home(t));
}

Symbol *c_open_block(Translator *t)
{
    t->level++;
    return t->scope;
}

void c_close_block(Translator *t, Symbol *outer)
{
    t->level--;
    t->scope = outer;
}

const char *c_new_name(Translator *t, const Token *name)
{
    const size_t plain =
        name ? strspn(name->text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") : 0;
    return c_print(t, "c%u_%.*s", ++t->names, plain < 32 ? (int)plain : 32, name ? name->text : "");
}

void c_need(Translator *t, Piece *piece)
{
    if (!piece || !t->piece || (t->piece->needs && t->piece->needs->piece == piece))
        return;
    t->piece->needs = C_NEW(t, Need, t->piece->needs, piece);
}

void c_finish(Translator *t, Piece *piece, const char *definition)
{
    if (piece->definition)
        c_refuse(t, "something is defined twice; remove one definition");
    piece->definition = definition;
    piece->place = t->place;
    *(t->finished ? &t->last_finished->next : &t->finished) = piece;
    t->last_finished = piece;
}
