/* Surveys a function: parses its unit as a translation would, but for the layouts of its structs, its cost,
 * and whether its text can run on the GPU.
 *
 * A function that runs only on the CPU is surveyed too, and its text may be any C. So with `surveying` set, the
 * parser recovers from a refusal at the next declarator or enumerator, and keeps all that it has understood. */
#include "lib/cfront/survey.h"

#include <string.h>

#include "lib/cfront/cost.h"
#include "lib/cfront/pointers.h"
#include "lib/cfront/reads.h"
#include "lib/cfront/syntax.h"

/* Where the function is declared. */
typedef struct {
    const Token *result; /* The first of the declaration's specifiers. */
    const Token *name;   /* Its parameter list follows. */
} Head;

/* ---- Reading the unit ---- */

/* The function's own definition, all that hold declarations alone, and those of the functions that any of these
 * mentions. A file may have hundreds of other functions. The list is in the unit's order, with NULL for those. */
static const rj_definition **relevant_definitions(Translator *t, const Function *function)
{
    const size_t count = function->unit_count;
    const rj_definition **relevant = c_allocate(t, count * sizeof *relevant);
    const char **sources = c_allocate(t, count * sizeof *sources);
    size_t found = 0;
    for (size_t k = 0; k < count; k++) {
        if (function->unit[k]->name && function->unit[k] != &function->definition)
            continue;
        relevant[k] = function->unit[k];
        sources[found++] = relevant[k]->source;
    }

    /* Search each source that has been found for the names of the rest. */
    for (size_t searched = 0; searched < found; searched++)
        for (size_t k = 0; k < count; k++) {
            if (relevant[k] || !strstr(sources[searched], function->unit[k]->name))
                continue;
            relevant[k] = function->unit[k];
            sources[found++] = relevant[k]->source;
        }
    return relevant;
}

/* Reads a definition's declarations. Unless `head` is NULL, it receives the first that declares its function. */
static void read_definition(Translator *t, const rj_definition *definition, Head *head)
{
    t->place = (Place){.definition = definition};
    for (c_open(t, definition->source); t->at->kind;) {
        const Token *start = t->at;
        c_try_declaration(t);
        for (const Token *at = start; head && !head->name && at < t->at; at = token_skip(at))
            if (token_is(at, definition->name) && token_is(at + 1, "("))
                *head = (Head){start, at};
    }
}

static Head read_relevant_unit(Translator *t, const Function *function)
{
    Head head = {0};
    const rj_definition *own = &function->definition;
    const rj_definition **relevant = function->unit_count ? relevant_definitions(t, function) : &own;
    for (size_t k = 0; k < larger(function->unit_count, 1); k++)
        if (relevant[k])
            read_definition(t, relevant[k], relevant[k] == own ? &head : NULL);
    t->place = (Place){.definition = own};
    return head;
}

/* ---- Layouts ---- */

static bool append_numbers(Translator *t, const CType *type, Layout *layout);

/* A bit-field, or a member with an alignment of its own, lies where no member of a zip would. */
static bool append_members(Translator *t, const Record *record, Layout *layout)
{
    if (record->is_union || !record->members)
        return false;
    for (const Member *member = record->members; member; member = member->next)
        if (member->bit_field || member->alignment || !append_numbers(t, member->type, layout))
            return false;
    return true;
}

/* False unless the type is made of numbers alone. An enum is none, since C leaves its integer type open. */
static bool append_numbers(Translator *t, const CType *type, Layout *layout)
{
    bool is_plain = false;
    c_enter(t);
    if (kind_is_number(c_kind(type))) {
        is_plain = !type->enumeration && layout_append(layout, number_type(c_kind(type)));
    } else if (type->kind == C_RECORD) {
        is_plain = append_members(t, type->record, layout);
    } else if (type->kind == C_ARRAY) {
        is_plain = type->length > 0;
        for (size_t k = 0; is_plain && k < type->length; k++)
            is_plain = append_numbers(t, type->target, layout);
    }
    c_leave(t);
    return is_plain;
}

typedef struct {
    bool is_pointer; /* The definition describes what it points to. */
    Layout *layout;
} Element;

/* Reads the specifiers of a result or a parameter. They name the element's type, unless a declarator derives
 * another. */
static void read_element(Translator *t, const void *argument)
{
    const Element *element = argument;
    const CType *type = c_parse_specifiers(t).type;
    Layout layout = {0};
    if (type && (element->is_pointer || !token_in(t->at, "* (")) && append_numbers(t, type, &layout))
        *element->layout = layout;
}

static void read_layout(Translator *t, const Token *start, rj_type type, Element element)
{
    t->at = start;
    if (type.kind == RJ_BYTES)
        c_try(t, read_element, &element);
}

/* Each is read apart, so that a type which the text does not define leaves the others known. */
static void read_layouts(Translator *t, Head head, Function *function)
{
    const rj_definition *definition = &function->definition;
    Symbol *file = c_open_block(t);
    read_layout(t, head.result, definition->returns, (Element){false, &function->layouts[0]});
    t->at = head.name + 1;
    for (int k = 0; k < definition->arity && token_in(t->at, "( ,"); k++) {
        const rj_parameter *parameter = &definition->parameters[k];
        read_layout(t, t->at + 1, parameter->type, (Element){parameter->pointer, &function->layouts[1 + k]});
        c_skip_to(t, ", )");
    }
    c_close_block(t, file);
}

/* ---- Pointers ---- */

static uint32_t words_in(ByteSet bytes)
{
    const size_t word_bytes = sizeof(void *);
    uint32_t words = 0;
    for (const ByteRun *run = bytes.runs; run < bytes.runs + bytes.count; run++) {
        const uint32_t first = word_bit(run->begin / word_bytes);
        const uint32_t last = word_bit((run->end - 1) / word_bytes);
        words |= last | (last - first);
    }
    return words;
}

static void read_pointer_use(Translator *t, const Piece *root, Function *function)
{
    function->follows_pointers = c_follows_pointers(t, root, &function->definition);
    function->addresses = c_address_use(t, root, &function->definition);
    for (int k = 0; k < function->definition.arity; k++)
        function->words_read[k] = words_in(c_bytes_read(root, (size_t)k));
}

/* ---- The survey ---- */

typedef struct {
    Function *function;
    bool with_functions; /* Those of the C library are declared. */
} Survey;

/* A refusal, which only the last phase passes on, leaves the cost unknown. */
static void survey(Translator *t, const void *argument)
{
    const Survey *request = argument;
    Function *function = request->function;
    if (request->with_functions)
        c_bind_library(t);
    else
        c_bind_library_types(t);

    t->surveying = true;
    const Head head = read_relevant_unit(t, function);
    if (head.name)
        read_layouts(t, head, function);

    t->surveying = false;
    Piece *root = c_find_function(t, function->definition.name);
    function->operations = root->body ? c_total_cost(t, root) : 0;
    if (!root->body)
        return;
    c_check_function(t, root, &function->definition);
    read_pointer_use(t, root, function);
    function->has_gpu_text = true;
}

bool survey_function(Function *function)
{
    memset(function->layouts, 0, sizeof function->layouts);
    function->operations = MAX_OPERATIONS;
    function->has_gpu_text = false;
    function->follows_pointers = false;
    function->addresses = (AddressUse){0};

    /* Declaring the library's functions takes far longer than the rest, and most functors call none. */
    for (int attempt = 0; attempt < 2; attempt++) {
        Translator t = {.place = {.definition = &function->definition}};
        const bool is_complete = c_attempt(&t, survey, &(Survey){function, .with_functions = attempt > 0});
        const bool ran_out = t.out_of_memory || t.out.failed || t.variables.failed;
        c_release(&t);
        if (ran_out || is_complete)
            return !ran_out;
    }
    return true;
}
