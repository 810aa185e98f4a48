/* The lexer: splits preprocessed C into tokens, and measures bracketed groups so that a parser can skip one in a
 * step. */
#include "lib/cfront/tokens.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/basics.h"

bool token_is(const Token *token, const char *text)
{
    return *token->text == *text && !strncmp(token->text, text, token->length) && !text[token->length];
}

bool token_in(const Token *token, const char *list)
{
    if (!token->length)
        return false;
    for (const char *at = strchr(list, *token->text); at; at = strchr(at + 1, *token->text)) {
        const bool starts_word = at == list || at[-1] == ' ';
        if (starts_word && !strncmp(at, token->text, token->length) && strcspn(at, " ") == token->length)
            return true;
    }
    return false;
}

bool token_equals(const Token *a, const Token *b)
{
    return a->length == b->length && *a->text == *b->text && !memcmp(a->text, b->text, a->length);
}

const Token *token_skip(const Token *token)
{
    return token + token->span;
}

size_t lines_before(const Token *token, const char *source)
{
    while (token->respelled)
        token++;
    const size_t offset = (uintptr_t)token->text - (uintptr_t)source;
    if (offset > strlen(source))
        return 0;
    size_t lines = 0;
    for (size_t k = 0; k < offset; k++)
        lines += source[k] == '\n';
    return lines;
}

/* <ctype.h> would depend on the locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word(char c)
{
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\v\f\r");
        const char *close = strncmp(at, "/*", 2) ? NULL : strstr(at + 2, "*/");
        if (!close && strncmp(at, "//", 2) != 0)
            return at;
        at = close ? close + 2 : at + strcspn(at, "\n");
    }
}

static const char *word_end(const char *at)
{
    while (is_word(*at) || (*at == '\\' && (at[1] | 32) == 'u'))
        at++;
    return at;
}

static const char *number_end(const char *at)
{
    while (is_word(*at) || *at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

/* NULL unless a complete literal starts here. */
static const char *literal_end(const char *at)
{
    const char quote = *at;
    if (quote != '"' && quote != '\'')
        return NULL;
    for (at++; *at && *at != quote; at++)
        at += *at == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

static const char *punctuator_end(const char *at)
{
    Token candidate = {.text = at};
    for (candidate.length = at[1] && at[2] ? 3 : 2; candidate.length > 1; candidate.length--)
        if (token_in(&candidate, "... <<= >>= -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^="))
            break;
    return at + candidate.length;
}

static Token token_between(TokenKind kind, const char *start, const char *end)
{
    return (Token){start, (size_t)(end - start), kind != TOKEN_END, kind, false};
}

static Token scan(const char *at)
{
    if (!*at)
        return token_between(TOKEN_END, at, at);
    if (is_digit(at[*at == '.']))
        return token_between(TOKEN_NUMBER, at, number_end(at));

    /* A word may be the prefix of a string or a character, as in L"text". */
    const Token word = token_between(TOKEN_WORD, at, word_end(at));
    const char *quote = token_in(&word, "L u U u8") ? at + word.length : at;
    const char *end = literal_end(quote);
    if (end)
        return token_between(*quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER, at, end);
    return word.length ? word : token_between(TOKEN_PUNCTUATOR, at, punctuator_end(at));
}

static Token respelled(Token token)
{
    static const char *const keywords[][2] = {
        {"const", "__const __const__"},
        {"volatile", "__volatile __volatile__"},
        {"signed", "__signed __signed__"},
        {"restrict", "__restrict __restrict__"},
        {"inline", "__inline __inline__"},
        {"__attribute__", "__attribute"},
        {"__typeof__", "__typeof"},
        {"_Alignof", "__alignof __alignof__"},
        {"_Complex", "__complex __complex__"},
        {"__real__", "__real"},
        {"__imag__", "__imag"},
    };
    for (size_t i = 0; *token.text == '_' && i < COUNT_OF(keywords); i++)
        if (token_in(&token, keywords[i][1]))
            return (Token){keywords[i][0], strlen(keywords[i][0]), 1, TOKEN_WORD, true};
    return token;
}

/* Going backwards, each inner group is already measured and can be skipped. */
static void measure_groups(Token *tokens, size_t count)
{
    while (count--) {
        Token *open = &tokens[count];
        if (!token_in(open, "( [ {"))
            continue;
        const Token *at = open + 1;
        while (at->kind && !token_in(at, ") ] }"))
            at = token_skip(at);
        open->span = (size_t)(token_skip(at) - open);
    }
}

/* How many of the last tokens only speak to the compiler, as a _Pragma does, or 0. */
static size_t ignorable_length(const Token *tokens, size_t count)
{
    const Token *end = tokens + count;
    if (token_is(end - 1, "__extension__"))
        return 1;
    if (count >= 4 && token_is(end - 4, "_Pragma") && end[-2].kind == TOKEN_STRING && token_is(end - 1, ")"))
        return 4;
    if (count < 5 || !token_is(end - 5, "[") || !token_is(end - 4, "["))
        return 0;
    return end[-3].kind == TOKEN_WORD && token_is(end - 2, "]") && token_is(end - 1, "]") ? 5 : 0;
}

Token *tokenize(const char *source)
{
    Token *tokens = NULL;
    for (size_t count = 0, capacity = 0;;) {
        if (count == capacity) {
            capacity = 2 * capacity + 64;
            Token *larger = realloc(tokens, capacity * sizeof *tokens);
            if (!larger) {
                free(tokens);
                return NULL;
            }
            tokens = larger;
        }
        /* Append the next token. Then drop the last few if they only speak to the compiler. */
        const Token token = scan(skip_blanks(source));
        source = token.text + token.length;
        tokens[count++] = respelled(token);
        if (token.kind == TOKEN_END) {
            measure_groups(tokens, count);
            return tokens;
        }
        count -= ignorable_length(tokens, count);
    }
}
