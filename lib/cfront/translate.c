/* The entry points of the C front end. A translation parses the declarations of a function's unit (its C file),
 * translates the bodies that the function reaches, and writes those pieces out as CUDA with a wrapper that calls
 * it. */
#include "lib/cfront/translate.h"

#include <string.h>

#include "lib/cfront/portability.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"

typedef struct {
    Text *out;
    const Function *function;
    unsigned number;
} Request;

static const char *file_of(const rj_definition *definition)
{
    return definition->file ? definition->file : "(no file)";
}

/* The text of a macro's definition has one line. */
static size_t line_of(const rj_definition *definition, const Token *token)
{
    return (definition->line > 0 ? (size_t)definition->line : 1) +
           (token ? lines_before(token, definition->source) : 0);
}

static void read_unit(Translator *t, const Function *function)
{
    c_bind_library(t);
    for (size_t i = 0; i < function->unit_count; i++) {
        t->place = (Place){.definition = function->unit[i]};
        for (c_open(t, function->unit[i]->source); t->at->kind;)
            c_try_declaration(t);
    }
    t->place = (Place){.definition = &function->definition};
}

/* ---- The wrapper ---- */

/* The generated records assert that the GPU agrees with the translator; this, that the C compiler does. */
static void check_type(Translator *t, const CType *type, rj_type actual, const char *what)
{
    c_spell(t, type);
    if (c_holds_pointer(t, type, true))
        c_refuse(t, "%s holds a function pointer, which means nothing on the other side; use a number and a switch",
                 what);
    if (actual.kind != RJ_BYTES && c_kind(type) != actual.kind)
        c_refuse(t, "%s has one type in the text and another in the definition; make them agree", what);
    if (actual.kind == RJ_VOID || (c_size(t, type) == actual.size && c_alignment(t, type) == actual.alignment))
        return;
    c_refuse(t,
             "%s has %u bytes aligned to %u in C, but would have %zu aligned to %zu on the GPU; "
             "declare its type without options or pragmas that change the layout",
             what, actual.size, actual.alignment, c_size(t, type), c_alignment(t, type));
}

static const char *argument_text(Translator *t, const CType *type, const rj_parameter *actual, int k)
{
    const char *what = c_print(t, "parameter %d", k);
    if (actual->pointer && type->kind != C_POINTER)
        c_refuse(t, "%s is no pointer in the text; make it one", what);
    if (!actual->pointer || type->target->kind != C_VOID)
        check_type(t, actual->pointer ? type->target : type, actual->type, what);
    return c_print(t, actual->pointer ? "(%s)argument%d" : "*(%s *)argument%d", c_spell(t, type), k);
}

static const char *wrapper_text(Translator *t, const Piece *function, const rj_definition *definition)
{
    /* Each argument arrives by its address, and is checked against the definition. */
    const char *parameters = "";
    const char *arguments = "";
    const Member *parameter = function->type->parameters;
    int k = 1;
    for (; parameter && k <= definition->arity; parameter = parameter->next, k++) {
        const char *argument = argument_text(t, parameter->type, &definition->parameters[k - 1], k);
        parameters = c_print(t, "%s, void *argument%d", parameters, k);
        arguments = c_print(t, "%s%s%s", arguments, k > 1 ? ", " : "", argument);
    }
    if (parameter || k <= definition->arity)
        c_refuse(t, "its text does not have %d parameters; make them agree", definition->arity);

    /* The result is stored through a pointer too. */
    const CType *result = function->type->target;
    check_type(t, result, definition->returns, "the result");
    const char *store = result->kind == C_VOID ? "" : c_print(t, "*(%s *)result = ", c_spell(t, result));
    return c_print(t, "(void *result%s) { %s%s(%s); }", parameters, store, function->text, arguments);
}

/* ---- The pieces ---- */

/* Marks what `root` needs, and lists it through `waiting`. Bodies are translated as they are reached. */
static void gather(Translator *t, Piece *root)
{
    root->needed = true;
    for (Piece *piece = root, *last = root; piece; piece = piece->waiting) {
        if (piece->type && !piece->definition)
            c_translate_body(t, piece);
        for (const Need *need = piece->needs; need; need = need->next) {
            need->piece->called = true;
            if (need->piece->needed)
                continue;
            need->piece->needed = true;
            last->waiting = need->piece;
            last = need->piece;
        }
    }
}

static void write_line_mark(Text *out, Place place)
{
    text_print(out, "#line %zu \"" USER_FILE, line_of(place.definition, place.function));
    for (const char *at = file_of(place.definition); *at; at++) {
        const bool unsafe = (unsigned char)*at < ' ' || strchr("\"\\?\177", *at);
        text_append(out, unsafe ? "_" : at, 1);
    }
    text_add(out, "\"\n");
}

/* Inlining is forced only on the functor itself, and only if it does not recur. */
static const char *specifier_of(const Piece *piece)
{
    return !piece->type ? "" : piece->called ? "inline " : "DEVICE ";
}

static void write_pieces(Text *out, const Translator *t, const Piece *root)
{
    /* Declare the records and then the functions, so that their definitions may refer to each other. */
    for (const Piece *piece = root; piece; piece = piece->waiting)
        if (!piece->type && *piece->declaration)
            text_print(out, "%s\n", piece->declaration);
    for (const Piece *piece = root; piece; piece = piece->waiting)
        if (piece->type)
            text_print(out, "%s%s\n", specifier_of(piece), piece->declaration);

    /* Define them in the order in which they were finished. */
    for (const Piece *piece = t->finished; piece; piece = piece->next) {
        if (!piece->needed)
            continue;
        write_line_mark(out, piece->place);
        text_print(out, "%s%s\n", specifier_of(piece), piece->definition);
    }
}

/* Ends the last #line, so that an error further on is not blamed on the user. */
static void resume_lines(Text *out)
{
    size_t line = 2;
    for (const char *at = text_string(out); *at; at++)
        line += *at == '\n';
    text_print(out, "#line %zu \"generated\"\n", line);
}

static void translate(Translator *t, const void *argument)
{
    const Request *request = argument;
    const rj_definition *definition = &request->function->definition;

    /* Parse, and translate what the function needs. */
    read_unit(t, request->function);
    Piece *root = c_find_function(t, definition->name);
    const char *wrapper = wrapper_text(t, root, definition);
    gather(t, root);
    if (t->out_of_memory)
        return;

    /* Write it in a namespace of its own. */
    Text *out = request->out;
    text_print(out, "\nnamespace user%u {\n", request->number);
    write_pieces(out, t, root);
    resume_lines(out);
    text_print(out, "DEVICE void function%u%s\n}\nusing user%u::function%u;\n", request->number, wrapper,
               request->number, request->number);
    t->out_of_memory = out->failed;
}

/* Names the functor, and then the place of the cause if that is another. */
static void report(const rj_definition *definition, Refusal refusal, Fault *fault)
{
    const rj_definition *origin = refusal.place.definition;
    const Token *helper = refusal.place.function;
    const bool own = origin->name && !strcmp(origin->name, definition->name);
    Text place = {0};
    if (!own)
        text_print(&place, "%.300s:%zu: ", file_of(origin), line_of(origin, refusal.at));
    if (helper && !token_is(helper, definition->name))
        text_print(&place, "%.*s: ", (int)helper->length, helper->text);
    fault_set(fault, RJ_ERROR_COMPILE, "%.300s:%zu: %.80s: %s%s", file_of(definition),
              line_of(definition, own ? refusal.at : NULL), definition->name, text_string(&place), refusal.reason);
    text_free(&place);
}

static bool run(void (*step)(Translator *, const void *), const void *argument, const rj_definition *definition,
                Fault *fault)
{
    Translator t = {.place = {.definition = definition}};
    const bool done = c_attempt(&t, step, argument);
    if (t.out_of_memory)
        fault_set(fault, RJ_ERROR_MEMORY, "%.80s: out of host memory while translating it", definition->name);
    else if (!done)
        report(definition, t.refusal, fault);
    c_release(&t);
    return done && !t.out_of_memory;
}

bool translate_function(Text *out, const Function *function, unsigned number, Fault *fault)
{
    return run(translate, &(Request){out, function, number}, &function->definition, fault);
}

void c_check_function(Translator *t, Piece *root, const rj_definition *definition)
{
    wrapper_text(t, root, definition);
    gather(t, root);
}

/* Translates a function for what that reveals, and writes nothing. */
static const Piece *checked_root(Translator *t, const Function *function)
{
    read_unit(t, function);
    Piece *root = c_find_function(t, function->definition.name);
    c_check_function(t, root, &function->definition);
    return root;
}

/* ---- Text that is harmless on the GPU ---- */

typedef struct {
    const Function *function;
    bool *portable;
} Review;

static void review(Translator *t, const void *argument)
{
    const Review *request = argument;
    const rj_definition *definition = &request->function->definition;
    const Piece *root = checked_root(t, request->function);
    *request->portable = c_is_portable(t, root, definition);
}

bool text_is_portable(const Function *function)
{
    if (!function->definition.source)
        return false;
    bool portable = false;
    Fault ignored = {.status = RJ_OK};
    return run(review, &(Review){function, &portable}, &function->definition, &ignored) && portable;
}

/* ---- The bytes that text reads ---- */

typedef struct {
    const Function *function;
    ByteSet *reads;
} ReadsRequest;

static void find_reads(Translator *t, const void *argument)
{
    const ReadsRequest *request = argument;
    const rj_definition *definition = &request->function->definition;
    const Piece *root = checked_root(t, request->function);
    for (int k = 0; k < definition->arity; k++)
        request->reads[k] = c_bytes_read(root, (size_t)k);
}

bool text_reads(const Function *function, ByteSet reads[static MAX_PARAMETERS])
{
    Fault ignored = {.status = RJ_OK};
    return function->definition.source &&
           run(find_reads, &(ReadsRequest){function, reads}, &function->definition, &ignored);
}

/* ---- Text that nothing describes ---- */

typedef struct {
    rj_definition *definition;
    bool *has_body;
} Inquiry;

static void inquire(Translator *t, const void *argument)
{
    const Inquiry *inquiry = argument;
    c_bind_library(t);
    for (c_open(t, inquiry->definition->source); t->at->kind;)
        c_parse_declaration(t);
    Piece *function = c_find_function(t, inquiry->definition->name);
    c_describe(t, function, inquiry->definition);
    *inquiry->has_body = function->body;
    if (function->body)
        c_check_function(t, function, inquiry->definition);
}

bool read_signature(rj_definition *definition, bool *has_body, Fault *fault)
{
    return run(inquire, &(Inquiry){definition, has_body}, definition, fault);
}

/* ---- The compiler's log ---- */

static int line_length(const char *line)
{
    return (int)strcspn(line, "\n");
}

/* The first line that reports an error, and in `*error` the place of that word. NULL if there is none. */
static const char *find_error(const char *log, const char **error)
{
    *error = strstr(log, ": error");
    const char *line = *error;
    while (line && line > log && line[-1] != '\n')
        line--;
    return line;
}

void explain_compile_log(const char *log, Fault *fault)
{
    const char *error;
    const char *line = find_error(log, &error);

    /* An error outside the user's text is quoted whole. */
    if (!line || strncmp(line, USER_FILE, strlen(USER_FILE)) != 0) {
        if (!line)
            line = log;
        fault_set(fault, RJ_ERROR_COMPILE, "the kernel does not compile: %.*s", line_length(line), line);
        return;
    }
    /* NVRTC writes "file(12): error: cause". */
    const char *file = line + strlen(USER_FILE);
    const char *open = error;
    const char *cause = error + strlen(": error");
    while (open > file && *open != '(')
        open--;
    if (open == file || error[-1] != ')')
        open = error;
    cause += strspn(cause, ": ");
    fault_set(fault, RJ_ERROR_COMPILE,
              "%.*s%s%.*s: NVRTC rejects this function or declaration: %.*s; simplify it, or use the CPU",
              (int)(open - file), file, open < error ? ":" : "", open < error ? (int)(error - open - 2) : 0,
              open + 1, line_length(cause), cause);
}
