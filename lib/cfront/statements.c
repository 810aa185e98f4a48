/* Parses statements, and appends their C++ to the translator's `out`. The parser of a statement that starts with
 * a keyword is called after that keyword. */
#include "lib/cfront/cost.h"
#include "lib/cfront/pointers.h"
#include "lib/cfront/portability.h"
#include "lib/cfront/syntax.h"
#include "lib/core/basics.h"

enum { MAX_CASE_RANGE = 1024 };

static void parse_statement(Translator *t);

/* value = expression? closer */
static const char *parse_value(Translator *t, const char *closer)
{
    const char *text = token_is(t->at, closer) ? "" : c_value(t, c_parse_expression(t)).text;
    c_expect(t, closer);
    return text;
}

/* condition = "(" expression ")"
 * `cost` is that of the statement which it controls. With a constant 0, as in `do ... while (0)`, there is none. */
static const char *parse_condition(Translator *t, size_t cost)
{
    c_expect(t, "(");
    const Expression condition = c_value(t, c_parse_expression(t));
    c_note_condition(t, condition);
    c_add_cost(t, condition.constant && !condition.value ? 0 : cost);
    c_expect(t, ")");
    return condition.text;
}

/* One statement of C may become several. */
static void parse_braced(Translator *t)
{
    Symbol *outer = c_open_block(t);
    text_add(&t->out, "{ ");
    parse_statement(t);
    text_add(&t->out, "} ");
    c_close_block(t, outer);
}

static void parse_loop_body(Translator *t)
{
    t->body.loops++;
    parse_braced(t);
    t->body.loops--;
}

/* Tells whether every path through the branch returns. */
static bool parse_branch(Translator *t)
{
    const bool before = t->body.has_returned;
    parse_braced(t);
    const bool returns = t->body.has_returned;
    t->body.has_returned = before;
    return returns;
}

/* if = "if" condition statement ("else" statement)? */
static void parse_if(Translator *t)
{
    bool all_return = true;

    /* A chain of `else if` is read in a loop, so that it takes no stack. */
    do {
        text_print(&t->out, "if (%s) ", parse_condition(t, COST_SIMPLE));
        all_return &= parse_branch(t);
        if (!c_accept(t, "else"))
            return;
        text_add(&t->out, "else ");
    } while (c_accept(t, "if"));
    all_return &= parse_branch(t);
    t->body.has_returned = all_return;
}

/* while = "while" condition statement */
static void parse_while(Translator *t)
{
    text_print(&t->out, "while (%s) ", parse_condition(t, COST_UNBOUNDED));
    parse_loop_body(t);
}

/* do = "do" statement "while" condition ";" */
static void parse_do(Translator *t)
{
    text_add(&t->out, "do ");
    parse_loop_body(t);
    c_expect(t, "while");
    text_print(&t->out, "while (%s); ", parse_condition(t, COST_UNBOUNDED));
    c_expect(t, ";");
}

/* for = "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement */
static void parse_for(Translator *t)
{
    c_expect(t, "(");

    /* The first clause is written before the loop, since a declaration may become several statements. */
    if (c_starts_type(t, t->at))
        c_parse_declaration(t);
    else
        text_print(&t->out, "%s; ", parse_value(t, ";"));
    const char *condition = parse_value(t, ";");
    text_print(&t->out, "for (; %s; %s) ", condition, parse_value(t, ")"));
    c_add_cost(t, COST_UNBOUNDED);
    parse_loop_body(t);
}

/* switch = "switch" "(" expression ")" statement */
static void parse_switch(Translator *t)
{
    const CType *outer = t->body.selector;
    c_expect(t, "(");
    const Expression selector = c_promote(t, c_parse_expression(t));
    if (!c_is_integer(selector.type))
        c_unexpected(t);
    c_expect(t, ")");
    text_print(&t->out, "switch ((%s)(%s)) ", c_spell(t, selector.type), selector.text);

    /* The cases within are converted to the selector's type. */
    t->body.selector = selector.type;
    parse_braced(t);
    t->body.selector = outer;
}

/* A statement expression becomes a lambda, which no jump can leave. */
static void check_jump(Translator *t, const char *keyword, bool stays_inside)
{
    if (t->body.in_expression && !stays_inside)
        c_refuse(t, "`%s` stands in a statement expression; move the statements into a helper", keyword);
}

/* return = "return" expression? ";" */
static void parse_return(Translator *t)
{
    check_jump(t, "return", false);
    c_portable_if(t, !token_is(t->at, ";"));
    t->body.has_returned = true;
    Expression value = {.text = ""};
    if (!token_is(t->at, ";")) {
        value = c_convert_implicitly(t, c_parse_expression(t), t->body.result);
        c_note_return(t, value);
    }
    text_print(&t->out, "return %s; ", value.text);
    c_expect(t, ";");
}

/* break = "break" ";" */
static void parse_break(Translator *t)
{
    check_jump(t, "break", t->body.loops || t->body.selector);
    text_add(&t->out, "break; ");
    c_expect(t, ";");
}

/* continue = "continue" ";" */
static void parse_continue(Translator *t)
{
    check_jump(t, "continue", t->body.loops);
    text_add(&t->out, "continue; ");
    c_expect(t, ";");
}

/* A label is declared by its first mention, which may be a `goto`. */
static Symbol *parse_label_name(Translator *t)
{
    const Token *name = c_expect_word(t);
    Symbol *label = c_find(t->body.labels, name);
    if (label)
        return label;
    t->body.labels = C_NEW(t, Symbol, t->body.labels, name, .value.text = c_new_name(t, name));
    return t->body.labels;
}

/* goto = "goto" name ";" */
static void parse_goto(Translator *t)
{
    check_jump(t, "goto", false);
    const Symbol *label = parse_label_name(t);
    /* A jump backwards is a loop. */
    c_add_cost(t, label->is_passed ? COST_UNBOUNDED : 0);
    text_print(&t->out, "goto %s; ", label->value.text);
    c_expect(t, ";");
}

/* case = "case" constant ("..." constant)?
 * NVRTC lacks GNU C's `case 1 ... 5`. */
static void parse_case(Translator *t)
{
    const CType *type = t->body.selector;
    if (!type)
        c_unexpected(t);
    const Expression first = c_convert(t, c_parse_constant(t), type);
    const uint64_t more = c_accept(t, "...") ? c_convert(t, c_parse_constant(t), type).value - first.value : 0;
    if (!first.constant || more >= MAX_CASE_RANGE)
        c_refuse(t, "a case has 128 bits, or a range of over %d values; use `if`", MAX_CASE_RANGE);
    c_add_cost(t, COST_SIMPLE);
    for (uint64_t i = 0; i <= more; i++)
        text_print(&t->out, "case %s: ", c_constant(t, type, first.value + i).text);
}

static bool at_label(const Translator *t)
{
    return token_is(t->at, "case") || (t->at->kind == TOKEN_WORD && token_is(t->at + 1, ":"));
}

/* labels = ((case | "default" | name) ":")* */
static void parse_labels(Translator *t)
{
    while (at_label(t)) {
        if (c_accept(t, "case")) {
            parse_case(t);
        } else if (c_accept(t, "default")) {
            text_add(&t->out, "default: ");
        } else {
            Symbol *label = parse_label_name(t);
            label->is_passed = true;
            text_print(&t->out, "%s: ", label->value.text);
        }
        text_add(&t->out, "; ");
        c_expect(t, ":");
    }
}

typedef void (*StatementParser)(Translator *);

static StatementParser keyword_parser(const Token *keyword)
{
    static const struct {
        const char *keyword;
        StatementParser parse;
    } parsers[] = {
        {"if", parse_if},       {"while", parse_while},       {"do", parse_do},
        {"for", parse_for},     {"switch", parse_switch},     {"return", parse_return},
        {"break", parse_break}, {"continue", parse_continue}, {"goto", parse_goto},
    };
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        if (token_is(keyword, parsers[i].keyword))
            return parsers[i].parse;
    return NULL;
}

static bool at_expression(const Translator *t)
{
    return !keyword_parser(t->at) && !at_label(t) && !c_starts_type(t, t->at) &&
           !token_in(t->at, "{ } ; _Static_assert static_assert");
}

/* Attributes alone, as for a fall-through, make an empty statement. */
static void skip_attributes(Translator *t)
{
    const Token *end = t->at;
    while (token_is(end, "__attribute__"))
        end = token_skip(end + 1);
    if (token_is(end, ";"))
        t->at = end;
}

/* statement = labels (if | while | do | for | switch | return | break | continue | goto
 *                     | block | expression ";" | declaration) */
static void parse_statement(Translator *t)
{
    c_enter(t);
    parse_labels(t);
    skip_attributes(t);
    if (keyword_parser(t->at)) {
        Symbol *outer = c_open_block(t);
        c_portable_if(t, token_in(t->at, "if return"));
        keyword_parser(c_next(t))(t);
        c_close_block(t, outer);
    } else if (token_is(t->at, "{")) {
        c_parse_block(t);
    } else if (at_expression(t)) {
        t->body.statement = t->at;
        text_print(&t->out, "%s; ", parse_value(t, ";"));
    } else if (!token_is(t->at, "}")) {
        c_parse_declaration(t);
    }
    c_leave(t);
}

/* block = "{" statement* "}"
 * No block declares anything in C++, so it needs no braces of its own. */
void c_parse_block(Translator *t)
{
    Symbol *outer = c_open_block(t);
    c_expect(t, "{");
    while (!c_accept(t, "}"))
        parse_statement(t);
    c_close_block(t, outer);
}

/* Reads a statement, and returns its value if it is an expression that ends the block. */
static Expression parse_possible_result(Translator *t)
{
    parse_labels(t);
    if (!at_expression(t)) {
        parse_statement(t);
        return (Expression){.type = c_basic(C_VOID)};
    }
    Expression e = c_value(t, c_parse_expression(t));
    if (c_is_short_float(e.type))
        e = c_convert(t, e, e.type);
    c_expect(t, ";");
    while (c_accept(t, ";"))
        continue;
    text_print(&t->out, "%s%s; ", token_is(t->at, "}") ? "return " : "", e.text);
    return e;
}

/* statement-expression = "{" statement* "}", within parentheses, as in GNU C */
Expression c_parse_statement_expression(Translator *t)
{
    if (!t->body.result || t->in_constant)
        c_unexpected(t);

    /* The statements see no loop or switch around them. */
    const Body around = t->body;
    t->body = (Body){.result = around.result, .in_expression = true};
    Symbol *outer = c_open_block(t);
    const size_t mark = t->out.length;
    Expression last = {.type = c_basic(C_VOID)};
    c_expect(t, "{");
    while (!c_accept(t, "}"))
        last = parse_possible_result(t);
    const char *statements = c_take(t, mark);
    c_close_block(t, outer);
    t->body = around;

    /* A lambda that is called at once gives the last statement's value. */
    return (Expression){.text = c_print(t, "[&]() -> %s { %s}()", c_spell(t, last.type), statements),
                        .type = last.type,
                        .bits = last.bits};
}
