#include "lib/cpu/serial_fold.h"

#include "lib/cpu/run_loops.h"

/* The left operand, which the result replaces; the right one; the terms that are computed; and the literals. */
typedef enum { IN_TOTAL, IN_ELEMENT, IN_FRAME, IN_LITERALS, REGION_COUNT, NOWHERE = REGION_COUNT } Region;

typedef struct {
    Region region;
    uint32_t offset;
} Place;

typedef enum { RUN_LOOP, CALL_FUNCTION, MOVE, MOVE_IF } Action;

typedef struct Instruction {
    Action action;
    uint32_t bytes; /* That it writes. */
    struct Instruction *next;
    union {
        DenseLoop loop;
        const Term *call;
    };
    Place to;
    Place from[MAX_PARAMETERS]; /* A move's condition is the second. */
} Instruction;

struct SerialFold {
    const Formula *op;
    Instruction *first;
    uint64_t *literals; /* A word for each term. */
    size_t frame_bytes, frame_alignment;
};

/* ---- Compiling ---- */

typedef struct {
    Call *call;
    SerialFold *fold;
    Instruction *last;
    Place *places;    /* Of each term. A zip or a selection gets one only if an instruction must read it whole. */
    bool reads_total; /* A move has. */
} Compiler;

static bool is_at(Place place, Place origin, size_t offset)
{
    return place.region == origin.region && place.offset == origin.offset + offset;
}

static Place new_place(Compiler *compiler, const Type *type)
{
    SerialFold *fold = compiler->fold;
    const size_t offset = round_up(fold->frame_bytes, type->alignment);
    fold->frame_bytes = offset + type->size;
    fold->frame_alignment = larger(fold->frame_alignment, type->alignment);
    return (Place){IN_FRAME, (uint32_t)offset};
}

static void emit(Compiler *compiler, const Instruction *instruction)
{
    Instruction *copy = call_copy(compiler->call, instruction, sizeof *instruction);
    if (!copy)
        return;
    *(compiler->last ? &compiler->last->next : &compiler->fold->first) = copy;
    compiler->last = copy;
}

/* The condition may be NOWHERE. Neighbouring members that move alike become one move. */
static void emit_move(Compiler *compiler, Place to, Place from, const Type *type, Place condition)
{
    const Action action = condition.region == NOWHERE ? MOVE : MOVE_IF;
    Instruction *last = compiler->last;
    compiler->reads_total |= from.region == IN_TOTAL || condition.region == IN_TOTAL;
    if (last && last->action == action && is_at(condition, last->from[1], 0) && is_at(to, last->to, last->bytes) &&
        is_at(from, last->from[0], last->bytes) && from.region != to.region)
        last->bytes += type->size;
    else
        emit(compiler, &(Instruction){action, type->size, .to = to, .from = {from, condition}});
}

static Place place_of(Compiler *compiler, const Term *term);

/* Puts a term's value in a place. */
static void store(Compiler *compiler, const Term *term, Place to)
{
    const Place own = compiler->places[term->place];
    if (own.region != NOWHERE) {
        if (!is_at(own, to, 0))
            emit_move(compiler, to, own, term->type, (Place){NOWHERE, 0});
    } else if (term->kind == TERM_ZIP) {
        for (size_t k = 0; k < term->count; k++)
            store(compiler, term->operands[k], (Place){to.region, to.offset + term->type->offsets[k]});
    } else {
        const Place condition = place_of(compiler, term->operands[0]);
        const Place if_true = place_of(compiler, term->operands[1]);
        store(compiler, term->operands[2], to);
        emit_move(compiler, to, if_true, term->type, condition);
    }
}

static Place copy_of(Compiler *compiler, const Term *term)
{
    const Place place = new_place(compiler, term->type);
    store(compiler, term, place);
    return place;
}

static Place place_of(Compiler *compiler, const Term *term)
{
    if (compiler->places[term->place].region == NOWHERE)
        compiler->places[term->place] = copy_of(compiler, term);
    return compiler->places[term->place];
}

/* An operation, a conversion of a number, or a call. */
static Place compute(Compiler *compiler, const Term *term)
{
    Instruction instruction = {RUN_LOOP, term->type->size, .loop = term->loop};
    if (term->kind == TERM_CALL) {
        instruction.action = CALL_FUNCTION;
        instruction.call = term;
    }
    for (size_t k = 0; k < larger(term->count, 2); k++)
        instruction.from[k] = place_of(compiler, term->operands[smaller(k, term->count - 1)]);
    const Place result = new_place(compiler, term->type);
    instruction.to = result;
    emit(compiler, &instruction);

    if (needs_truths(term)) {
        const DenseLoop loop = conversion_loop(number_type(RJ_U8), term->type);
        emit(compiler, &(Instruction){RUN_LOOP, 1, .loop = loop, .to = result, .from = {result, result}});
    }
    return result;
}

static Place compile_term(Compiler *compiler, const Term *term)
{
    switch (term->kind) {
    case TERM_ARGUMENT:
        return (Place){term->index ? IN_ELEMENT : IN_TOTAL, 0};
    case TERM_LITERAL:
        store_literal(term, &compiler->fold->literals[term->place]);
        return (Place){IN_LITERALS, (uint32_t)(term->place * sizeof(uint64_t))};
    case TERM_MEMBER: {
        const Place zip = place_of(compiler, term->operands[0]);
        return (Place){zip.region, zip.offset + term->operands[0]->type->offsets[term->index]};
    }
    case TERM_ZIP:
    case TERM_SELECT:
        return (Place){NOWHERE, 0};
    case TERM_COPY:
        return copy_of(compiler, term->operands[0]);
    default:
        /* What is left changes no bytes: TERM_AFTER, or a conversion between a zip and a struct. */
        return term->loop || term->kind == TERM_CALL ? compute(compiler, term)
                                                     : place_of(compiler, term->operands[0]);
    }
}

/* Puts the result straight into the total if `is_direct`. That gives NULL if a move might read what an earlier one
 * has overwritten. */
static const SerialFold *compile(Call *call, const Formula *op, bool is_direct)
{
    Compiler compiler = {call, NEW(call, SerialFold, 1), .places = NEW(call, Place, op->count)};
    uint64_t *literals = NEW(call, uint64_t, op->count);
    if (call_failed(call))
        return NULL;
    *compiler.fold = (SerialFold){op, .literals = literals, .frame_alignment = 1};
    for (size_t k = 0; k < op->count; k++)
        compiler.places[k] = compile_term(&compiler, op->terms[k]);

    if (!is_direct)
        compiler.places[op->count - 1] = copy_of(&compiler, formula_result(op));
    compiler.reads_total = false;
    store(&compiler, formula_result(op), (Place){IN_TOTAL, 0});
    return compiler.reads_total || call_failed(call) ? NULL : compiler.fold;
}

const SerialFold *serial_fold_new(Call *call, const Formula *op)
{
    for (size_t k = 0; k < op->count; k++) {
        const TermKind kind = op->terms[k]->kind;
        if (kind == TERM_ELEMENT || kind == TERM_POINTER || kind == TERM_AT_MOST || kind == TERM_SLICE ||
            kind == TERM_PLACE || kind == TERM_POINTEE)
            return NULL;
    }
    const SerialFold *direct = compile(call, op, true);
    return direct ? direct : compile(call, op, false);
}

/* ---- Running ---- */

static inline char *address_of(char *const *regions, Place place)
{
    return regions[place.region] + place.offset;
}

static void call_function(const Instruction *instruction, char *const *regions)
{
    const Term *term = instruction->call;
    const rj_definition *definition = &term->function->definition;
    char *at[MAX_PARAMETERS + 2];
    const ptrdiff_t step[MAX_PARAMETERS + 2] = {instruction->bytes};
    at[0] = address_of(regions, instruction->to);
    for (size_t k = 0; k < term->count; k++)
        at[k + 1] = address_of(regions, instruction->from[k]);
    at[term->count + 1] = definition->state;
    definition->loop(1, at, step);
}

/* False if an integer was divided by zero. */
static inline bool execute(const Instruction *instruction, char *const *regions)
{
    const Place *from = instruction->from;
    if (instruction->action == RUN_LOOP)
        return instruction->loop(1, address_of(regions, instruction->to), address_of(regions, from[0]),
                                 address_of(regions, from[1]));
    if (instruction->action == CALL_FUNCTION)
        call_function(instruction, regions);
    else if (instruction->action == MOVE || *address_of(regions, from[1]))
        copy_value(address_of(regions, instruction->to), address_of(regions, from[0]), instruction->bytes);
    return true;
}

void serial_fold(const SerialFold *fold, Batch *batch, size_t count, const char *in, char *out, char *total)
{
    /* A struct that is made of a zip has zeros for padding, as it has on the GPU. */
    char *const mark = batch->free;
    char *frame = memset(batch_take_bytes(batch, fold->frame_bytes, fold->frame_alignment), 0, fold->frame_bytes);
    char *regions[REGION_COUNT] = {total, (char *)in, frame, (char *)fold->literals};

    const size_t size = fold->op->type->size;
    for (size_t i = 0; i < count; i++, regions[IN_ELEMENT] += size) {
        for (const Instruction *instruction = fold->first; instruction; instruction = instruction->next)
            if (!execute(instruction, regions))
                data_error_note(&batch->error, DATA_ERROR_DIVISION, fold->op->argument, 0, 0);
        if (out)
            copy_value(out + i * size, total, size);
    }
    batch->free = mark;
}
