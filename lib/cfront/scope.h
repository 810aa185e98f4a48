/* The translator's symbol table, and the pieces of output (records, constants and functions) that names stand
 * for. */
#ifndef CFRONT_SCOPE_H
#define CFRONT_SCOPE_H

#include "lib/cfront/types.h"

/* The `range_bits` of a value that is 0 or 1. */
enum { TRUTH_BITS = 2 };

typedef struct Mention Mention;

typedef struct {
    const char *text; /* Binds at least as tightly as the C that it came from. */
    const CType *type;
    const Symbol *function; /* The function that it names, or NULL. */
    const char *string;     /* The bytes of a string literal. */
    Mention *mention;       /* Of the parameter that it is a part of, or points into: see reads.h. */
    uint64_t value;         /* If it is `constant`, extended from its type's width. */
    unsigned bits;          /* The width of a bit-field, or 0. */
    unsigned range_bits;    /* A signed integer of this width holds the value; 0 if only its type tells. */
    bool is_data;           /* It lies, or points, where only a pointer in an argument's data leads. */
    bool constant;          /* An integer constant, or one cast to a pointer. */
} Expression;

/* A list of pieces. */
struct Need {
    Need *next;
    Piece *piece;
};

/* A record, a static constant or a function. It is written out only if the functor needs it. */
struct Piece {
    const char *declaration, *definition;
    Place place;
    Need *needs;
    Piece *next;    /* In the order of finishing, so each follows those that it needs complete. */
    Piece *waiting; /* In the list of needed pieces that are yet to be looked at. */
    bool needed, called;
    /* A function's body is translated only once it is needed. */
    const Token *body;
    const CType *type;
    Symbol *scope;
    const char *text;
    Cost cost;
    Mention *mentions;
    bool returns_made_pointer; /* See pointers.h. */
    /* For portability.h. */
    unsigned order; /* Of a function's body among those of the unit. */
    size_t local_bytes;
    bool unportable;
    bool uses_floats;
};

typedef enum { SYMBOL_VALUE, SYMBOL_TYPEDEF, SYMBOL_REFUSED } SymbolKind;

/* Symbols form a list that only grows at its head, so a pointer to one is a whole scope. */
struct Symbol {
    Symbol *older;
    const Token *name;
    SymbolKind kind;
    bool is_tag;
    bool is_static;      /* Of an object. */
    bool in_initializer; /* Its own, so it has no value yet. */
    bool is_passed;      /* Of a label: the parser has reached the statement that it marks. */
    int level;
    unsigned header;  /* Of a function of the library: the flag of a definition whose file does not include it. */
    Expression value; /* Of a typedef or a tag, only the type. */
    Piece *piece;
    Refusal refusal;
};

Symbol *c_bind(Translator *t, const Token *name, SymbolKind kind, const CType *type);
/* These give NULL if there is none. */
Symbol *c_find(Symbol *scope, const Token *name);
Symbol *c_find_tag(Symbol *scope, const Token *name);
/* The function that the unit declares by this name, or a refusal. Leaves `at` on its name, for messages. */
Piece *c_find_function(Translator *t, const char *name);
/* Says why the GPU cannot use this name. */
_Noreturn void c_refuse_name(Translator *t, const Token *name);
/* Starts a block, and returns what c_close_block() needs. */
Symbol *c_open_block(Translator *t);
void c_close_block(Translator *t, Symbol *outer);

/* An identifier that is no other's, no keyword and no macro. It recalls `name`, which may be NULL. */
const char *c_new_name(Translator *t, const Token *name);

/* Notes that the piece being written needs this one, which may be NULL. */
void c_need(Translator *t, Piece *piece);
void c_finish(Translator *t, Piece *piece, const char *definition);

/* Binds what a functor may use of the standard headers, and the compiler's built-ins. */
void c_bind_library(Translator *t);
/* Binds only the types and constants of those headers. */
void c_bind_library_types(Translator *t);
/* For `__builtin_sqrt`, the library's `sqrt`; otherwise NULL. */
Symbol *c_find_builtin(Translator *t, const Token *name);

#endif
