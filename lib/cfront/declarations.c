/* Parses declarations of variables, constants, typedefs and functions, and translates a function's body. A local
 * variable is declared at the top of its function and assigned where C initializes it, because C++ lets no jump
 * pass an initialization. */
#include "lib/cfront/portability.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"

enum { LARGE_INITIALIZER = 256 }; /* In tokens. */

static const char *alignment_text(Translator *t, Declared declared)
{
    const size_t alignment = declared.attributes.alignment;
    return alignment > c_alignment(t, declared.type) ? c_print(t, "alignas(%zu) ", alignment) : "";
}

static void declare_variable(Translator *t, Declared declared, const char *name)
{
    const char *alignment = alignment_text(t, declared);
    if (t->piece)
        t->piece->local_bytes += c_size(t, declared.type) + declared.attributes.alignment;
    text_print(&t->variables, "%s%s %s; ", alignment, c_spell(t, declared.type), name);
}

Expression c_temporary(Translator *t, const CType *type)
{
    const Expression variable = {.text = c_new_name(t, NULL), .type = type};
    declare_variable(t, (Declared){.type = type}, variable.text);
    return variable;
}

/* A const integer serves as a constant, so that `const int n = 4; int a[n];` has a length. */
static void remember(Expression *object, Expression value)
{
    object->constant = value.constant && object->type->qualifiers == C_CONST && c_is_integer(object->type);
    object->value = value.value;
}

static Symbol *bind_object(Translator *t, Declared declared)
{
    Symbol *symbol = c_bind(t, declared.name, SYMBOL_VALUE, declared.type);
    symbol->value.text = c_new_name(t, declared.name);
    return symbol;
}

/* local = ("=" initializer)?, after the declarator of an automatic variable */
static void parse_local(Translator *t, Declared declared)
{
    Symbol *symbol = bind_object(t, declared);
    Expression *variable = &symbol->value;
    /* Empty braces would make a null pointer. */
    c_portable_if(t, token_is(t->at, "=") && !(declared.type->kind == C_POINTER && token_is(t->at + 1, "{")));
    if (c_accept(t, "=")) {
        symbol->in_initializer = true;
        const Expression value = c_parse_initializer(t, &variable->type);
        symbol->in_initializer = false;
        text_print(&t->out, "%s = %s; ", variable->text, value.text);
        remember(variable, value);
        variable->mention = c_follow_copy(t, value);
        variable->is_data = value.is_data;
    }

    /* Declare it last, since the initializer may have given an array its length. */
    declared.type = variable->type;
    declare_variable(t, declared, variable->text);
}

/* The rest of `__auto_type name = value;` */
static void parse_deduced(Translator *t, Declared declared)
{
    if (!t->level || declared.is_static)
        c_unexpected(t);
    declared.name = c_expect_word(t);
    c_expect(t, "=");
    const Expression value = c_value(t, c_parse_assignment(t));
    if (value.bits)
        c_unexpected(t);
    declared.type = value.type;
    const char *name = bind_object(t, declared)->value.text;
    declare_variable(t, declared, name);
    text_print(&t->out, "%s = %s; ", name, value.text);
    c_expect(t, ";");
}

/* Reads the initializer of a static object into its own piece. A cast of a pointer is no constexpr. */
static void define_constant(Translator *t, Declared declared, Symbol *symbol)
{
    Piece *user = t->piece;
    const bool was_in_constant = t->in_constant;
    symbol->piece = C_NEW(t, Piece, .declaration = "");
    t->piece = symbol->piece;
    t->in_constant = true;

    /* Parse the value. What it names is needed by the constant's piece, not by the user's. */
    const Expression value = c_parse_initializer(t, &symbol->value.type);
    remember(&symbol->value, value);
    declared.type = symbol->value.type;

    /* Write the definition. */
    const char *alignment = alignment_text(t, declared);
    const char *type = c_spell(t, declared.type);
    c_portable_if(t, !c_holds_pointer(t, declared.type, false));
    const char *qualifier = c_holds_pointer(t, declared.type, false) ? "const" : "constexpr";
    c_finish(t, symbol->piece,
             c_print(t, "%sstatic %s %s %s = %s;", alignment, type, qualifier, symbol->value.text, value.text));
    t->in_constant = was_in_constant;
    t->piece = user;
}

/* static = "=" initializer, after the declarator of an object with static storage */
static void parse_static(Translator *t, Declared declared)
{
    const char *name = c_quote(t, declared.name);
    if (!(declared.type->qualifiers & C_CONST))
        c_refuse(
            t,
            "%s is a static variable that can change, which the GPU cannot share; make it const, or pass it with rj_bind",
            name);
    if (!c_accept(t, "="))
        c_refuse(t, "the GPU cannot see the value of %s; initialize it here, or pass it with rj_bind", name);
    Symbol *symbol = bind_object(t, declared);
    symbol->is_static = true;

    /* A survey needs no value of a large table, and would take long over them. */
    if (t->surveying && t->at->span > LARGE_INITIALIZER)
        t->at = token_skip(t->at);
    else
        define_constant(t, declared, symbol);
}

/* compound-literal = "(" type-name ")" initializer, after the closing parenthesis */
Expression c_parse_compound_literal(Translator *t, const CType *type)
{
    c_portable_if(t, false);

    /* Within a static initializer, a const literal becomes a constant of its own. */
    if (t->in_constant && type->qualifiers & C_CONST) {
        Symbol literal = {.value = {.text = c_new_name(t, NULL), .type = type}};
        define_constant(t, (Declared){.type = type}, &literal);
        c_need(t, literal.piece);
        return literal.value;
    }
    if (t->in_constant && type->kind == C_ARRAY)
        c_refuse(t, "a static compound literal can change; make its type const");

    /* Any other is a plain value there, and a temporary variable in a function. */
    const char *value = c_parse_initializer(t, &type).text;
    if (t->in_constant)
        return (Expression){.text = c_print(t, "(%s)", value), .type = type};
    return (Expression){.text = c_print(t, "(%s = %s)", c_temporary(t, type).text, value), .type = type};
}

/* ---- Functions ---- */

/* A prototype and its definition share one piece. */
static Piece *declare_function(Translator *t, Declared declared)
{
    const Symbol *known = c_find(t->scope, declared.name);
    if (known && known->piece && known->piece->type) {
        if (known->value.type->parameters && declared.type->parameters &&
            !c_compatible(t, known->value.type, declared.type))
            c_refuse(t, "%s has been declared with another type; make them agree", c_quote(t, declared.name));
        return known->piece;
    }

    /* This is its first declaration. */
    if (t->level)
        c_refuse(t, "%s is declared inside a function; define it in %s", c_quote(t, declared.name), c_home(t));
    Symbol *symbol = bind_object(t, declared);
    symbol->piece = C_NEW(t, Piece, .place = {t->place.definition, declared.name}, .type = declared.type,
                          .text = symbol->value.text);
    return symbol->piece;
}

/* Passes over a body, and notes where it is. It is translated only if the functor reaches it. */
static void keep_body(Translator *t, Piece *function, Declared declared)
{
    if (t->level || function->body)
        c_unexpected(t);
    function->place = (Place){t->place.definition, declared.name};
    function->type = declared.type;
    function->scope = t->scope;
    function->body = t->at;
    function->order = t->bodies++;
    t->at = token_skip(t->at) - 1;
    c_expect(t, "}");
}

/* What follows a function's declarator: its body, or nothing. */
static void parse_function(Translator *t, Declared declared)
{
    Piece *function = declare_function(t, declared);
    if (token_is(t->at, "{"))
        keep_body(t, function, declared);
}

/* Binds the parameters, and returns the function's head. */
static const char *open_function(Translator *t, const Piece *function)
{
    const char *list = "";
    size_t k = 0;
    for (const Member *parameter = function->type->parameters; parameter; parameter = parameter->next, k++) {
        c_size(t, parameter->type);
        list = c_print(t, "%s%s%s %s", list, *list ? ", " : "", c_spell(t, parameter->type), parameter->text);
        if (!parameter->name)
            continue;
        Expression *variable = &c_bind(t, parameter->name, SYMBOL_VALUE, parameter->type)->value;
        variable->text = parameter->text;
        variable->mention = c_follow_parameter(t, k, parameter->type);
    }
    return c_print(t, "%s %s(%s)", c_spell(t, function->type->target), function->text, list);
}

/* C lets a function end without a value if the caller ignores it, and C++ does not. */
void c_translate_body(Translator *t, Piece *function)
{
    t->place = function->place;
    t->at = t->place.function;
    if (!function->body) {
        const Symbol *symbol = c_find(t->scope, t->place.function);
        if (symbol && symbol->kind == SYMBOL_REFUSED)
            c_repeat_refusal(t, symbol->refusal);
        c_refuse(t, "the GPU cannot see its body; define it in %s", c_home(t));
    }

    /* Go back to the body, with the scope that it had. */
    Symbol *file = c_open_block(t);
    t->scope = function->scope;
    t->piece = function;
    t->at = function->body;
    t->body = (Body){.result = function->type->target};
    t->cost = (Cost){0};

    /* Translate the statements, which collect their variables on the side. */
    text_truncate(&t->variables, 0);
    const char *head = open_function(t, function);
    const size_t mark = t->out.length;
    c_parse_block(t);
    /* A pointer that is returned may outlive its object. */
    c_portable_if(t, t->body.has_returned && (c_is_number(t->body.result) || t->body.result->kind == C_RECORD));
    if (t->body.result->kind != C_VOID) {
        c_size(t, t->body.result);
        text_add(&t->out, "return {}; ");
    }

    /* Put the head, the variables and the statements together. */
    const char *statements = c_take(t, mark);
    function->cost = t->cost;
    function->declaration = c_print(t, "%s;", head);
    c_finish(t, function, c_print(t, "%s { %s%s}", head, text_string(&t->variables), statements));
    c_close_block(t, file);
}

/* ---- Declarations ---- */

/* init-declarator = declarator ("=" initializer)? */
static void parse_init_declarator(Translator *t, const void *specifiers)
{
    const Declared declared = c_parse_declarator(t, *(const Declared *)specifiers);
    if (!declared.name)
        c_unexpected(t);
    if (declared.is_typedef)
        c_bind(t, declared.name, SYMBOL_TYPEDEF, declared.type);
    else if (declared.type->kind == C_FUNCTION)
        parse_function(t, declared);
    else if (declared.is_static || declared.is_extern || !t->level)
        parse_static(t, declared);
    else
        parse_local(t, declared);
}

/* declaration = static-assertion
 *             | specifiers? (init-declarator ("," init-declarator)*)? ";"
 *             | specifiers declarator block */
void c_parse_declaration(Translator *t)
{
    if (c_skip_assertion(t) || c_accept(t, ";"))
        return;
    const Declared specifiers = c_parse_specifiers(t);
    if (!specifiers.type) {
        parse_deduced(t, specifiers);
        return;
    }

    /* A function's body ends the declaration without a semicolon. */
    const unsigned bodies = t->bodies;
    for (bool first = true; t->bodies == bodies && !c_accept(t, ";"); first = false) {
        if (!first)
            c_expect(t, ",");
        if (!specifiers.is_typedef)
            parse_init_declarator(t, &specifiers);
        else if (!c_tolerate(t, parse_init_declarator, &specifiers))
            c_skip_to(t, ", ;");
    }
}

static void attempt_declaration(Translator *t, const void *unused)
{
    (void)unused;
    c_parse_declaration(t);
}

/* Makes a word of a refused declaration stand for the refusal, if it could be the name that was declared.
 * A survey reports no refusals, and needs the names that were understood. */
static void poison(Translator *t, const Token *word, bool is_tag)
{
    if (t->surveying || word->kind != TOKEN_WORD || (is_tag ? !token_is(word + 1, "{") : c_starts_type(t, word)))
        return;
    if (!is_tag && !token_in(word + 1, "( [ = , ; } __attribute__"))
        return;
    Symbol *symbol = c_bind(t, word, SYMBOL_REFUSED, NULL);
    symbol->is_tag = is_tag;
    symbol->refusal = t->refusal;
}

static void poison_enumerators(Translator *t, const Token *keyword)
{
    if (!token_is(keyword, "enum") || !keyword[1].kind)
        return;
    const Token *list = keyword + 1 + (keyword[1].kind == TOKEN_WORD);
    for (const Token *at = list + 1; at < token_skip(list); at = token_skip(at))
        if (token_in(at - 1, "{ ,"))
            poison(t, at, false);
}

/* Passes over a refused declaration, which ends with a semicolon or with a function's body. */
static void poison_declaration(Translator *t)
{
    bool in_value = false;
    bool in_tag = false;
    bool in_head = false;
    for (; t->at->kind && !token_is(t->at, ";"); t->at = token_skip(t->at)) {
        if (token_is(t->at, "__attribute__")) {
            t->at++;
            continue;
        }
        if (in_head && token_is(t->at, "{"))
            break;
        /* A word in an initializer declares nothing. */
        if (token_in(t->at, "= ,"))
            in_value = token_is(t->at, "=");
        if (!in_value)
            poison(t, t->at, in_tag);
        poison_enumerators(t, t->at);
        in_tag = token_in(t->at, "struct union enum");
        in_head = !in_value && token_is(t->at, "(");
    }
    t->at = token_skip(t->at);
}

void c_try_declaration(Translator *t)
{
    if (!c_try(t, attempt_declaration, NULL))
        poison_declaration(t);
}
