/* The parser of C, by recursive descent. A c_parse function reads its construct at the cursor and returns the
 * C++ for it, or appends that to `out`. Each section here is one file, and each rule of the grammar stands above
 * its function. */
#ifndef CFRONT_SYNTAX_H
#define CFRONT_SYNTAX_H

#include "lib/cfront/scope.h"

/* ---- Literals ---- */

/* An integer constant: `value` converted to `type`. */
Expression c_constant(Translator *t, const CType *type, uint64_t value);
uint64_t c_wrap(const CType *type, uint64_t value);
bool c_is_negative(Expression constant);
Expression c_parse_literal(Translator *t);
bool c_at_floating(const Translator *t);
/* Reads a floating literal that is cast to `type`. */
Expression c_parse_floating_as(Translator *t, const CType *type);

/* ---- Folding ---- */

bool c_is_comparison(const Token *sign);
/* Both operands have `type`, unless it is a shift. The divisor is not 0. */
uint64_t c_fold(const Token *sign, const CType *type, uint64_t a, uint64_t b);

/* ---- Access ---- */

/* The value of an object: arrays and functions become pointers, and an atomic object is loaded. */
Expression c_value(Translator *t, Expression operand);
Expression c_address_of(Translator *t, Expression object);
Expression c_dereference(Translator *t, Expression operand);
Expression c_subscript(Translator *t, Expression a, Expression b);
Expression c_select(Translator *t, Expression record, const Token *name);

/* ---- Operators ---- */

Expression c_convert(Translator *t, Expression operand, const CType *type);
/* The same without a cast: as in an assignment. */
Expression c_convert_implicitly(Translator *t, Expression operand, const CType *type);
Expression c_promote(Translator *t, Expression operand);
Expression c_unary(Translator *t, const Token *sign, Expression operand);
Expression c_step(Translator *t, const Token *sign, Expression operand, bool postfix);
Expression c_binary(Translator *t, const Token *sign, Expression a, Expression b);
Expression c_assign(Translator *t, const Token *sign, Expression a, Expression b);
Expression c_choose(Translator *t, Expression condition, Expression a, Expression b);

/* ---- 16-bit floats and complex numbers ---- */

/* The text of any number, rounded to the 16-bit float `type`. */
const char *c_rounded_text(Translator *t, const CType *type, const char *text);
/* `common` is the operands' common type, which is complex. */
Expression c_complex_binary(Translator *t, const Token *sign, const CType *common, Expression a, Expression b);
/* A compound assignment, such as `a += b` for a `sign` of '+'. */
const char *c_update_text(Translator *t, char sign, const CType *common, Expression a, Expression b);
/* `__real__` or `__imag__`. */
Expression c_complex_part(Translator *t, const Token *sign, Expression operand);
/* GNU C's `~` of a complex number. */
Expression c_conjugate(Translator *t, Expression operand);
/* Both parts have one type. */
Expression c_complex_of(Translator *t, Expression real, Expression imaginary);
Expression c_parse_complex(Translator *t);

/* ---- Atomics ---- */

/* Refuses a type that no atomic operation of the GPU takes. */
void c_check_atomic_type(Translator *t, const CType *type);
/* A call of a function of c_atomics.cuh. */
Expression c_atomic_call(Translator *t, const CType *result, const char *function, const char *arguments);
/* The value of an `_Atomic` object. Any other operand is returned as it is. */
Expression c_load_if_atomic(Translator *t, Expression operand);
/* c_assign() and c_step(), for an `_Atomic` object. */
Expression c_atomic_assign(Translator *t, const Token *sign, Expression object, Expression operand);
Expression c_atomic_step(Translator *t, const Token *sign, Expression object, bool postfix);

/* ---- Atomic built-ins ---- */

/* Reads a call of one. False if the word at the cursor names none. */
bool c_parse_atomic_builtin(Translator *t, Expression *result);

/* ---- Expressions ---- */

Expression c_parse_expression(Translator *t);
Expression c_parse_assignment(Translator *t);
Expression c_parse_conditional(Translator *t);
Expression c_parse_constant(Translator *t);
/* Reads an operand that is not evaluated, and so costs nothing. */
Expression c_parse_unevaluated(Translator *t, Expression (*parse)(Translator *));

/* ---- Declarators ---- */

typedef struct {
    size_t alignment; /* 0 unless asked for. */
    bool packed;
} Attributes;

typedef struct {
    const CType *type; /* NULL for __auto_type. */
    const Token *name; /* NULL in an abstract declarator. */
    Attributes attributes;
    bool is_typedef, is_static, is_extern;
} Declared;

bool c_starts_type(const Translator *t, const Token *token);
void c_parse_attributes(Translator *t, Attributes *attributes);
Declared c_parse_specifiers(Translator *t);
/* Extends `declared`, which starts as the specifiers. */
Declared c_parse_declarator(Translator *t, Declared declared);
const CType *c_parse_type_name(Translator *t);
/* Reads a static assertion, if there is one. The C compiler has checked it. */
bool c_skip_assertion(Translator *t);

/* ---- Records ---- */

const CType *c_parse_record(Translator *t);
const CType *c_parse_enum(Translator *t);
/* The member with this name, or the anonymous one that holds it. */
const Member *c_member_toward(Translator *t, const CType *type, const Token *name);

/* ---- Initializers ---- */

/* The value for an object of `*type`, which gains its length if it is an array without one. */
Expression c_parse_initializer(Translator *t, const CType **type);

/* ---- Declarations ---- */

/* Reads one declaration, or at file scope a function's definition. */
void c_parse_declaration(Translator *t);
/* The same at file scope, but a refusal is kept for whoever uses the names. */
void c_try_declaration(Translator *t);
Expression c_parse_compound_literal(Translator *t, const CType *type);
/* A new variable of the function that is being written. */
Expression c_temporary(Translator *t, const CType *type);
void c_translate_body(Translator *t, Piece *function);

/* ---- Signatures ---- */

/* Sets the result and the parameters of `definition`, as RJ_FUNCTION would. */
void c_describe(Translator *t, const Piece *function, rj_definition *definition);

/* ---- translate.c ---- */

/* Refuses a function that cannot be translated, and gathers the pieces of any other. It writes nothing. */
void c_check_function(Translator *t, Piece *root, const rj_definition *definition);

/* ---- Statements ---- */

void c_parse_block(Translator *t);
Expression c_parse_statement_expression(Translator *t);

#endif
