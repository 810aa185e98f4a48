/* A formula on the CPU: one term at a time, each over the whole batch. */
#include <string.h>

#include "iterators/iterator.h"
#include "iterators/pieces.h"

typedef struct {
    const Formula *formula;
    Batch *batch;
    size_t count;
    const Column *arguments;
    Column *values;
} Evaluation;

/* Word by word, since a wider load would wait for the two stores that have just made it. */
static inline Column operand(const Evaluation *e, const Term *term, size_t k)
{
    const volatile uint64_t *stored = (const void *)&e->values[term->operands[k]->place];
    const uint64_t words[] = {stored[0], stored[1]};
    Column column;
    memcpy(&column, words, sizeof column);
    return column;
}

static const char *dense_operand(const Evaluation *e, const Term *term, size_t k)
{
    return column_dense(e->batch, operand(e, term, k), term->operands[k]->type, e->count);
}

static inline char *room_for(const Evaluation *e, const Term *term)
{
    const bool direct = e->formula == e->batch->formula && term == formula_result(e->formula);
    return direct ? e->batch->room : batch_take(e->batch, e->count, term->type);
}

/* For a loop that takes arrays alone. */
static void point_at_arrays(const Evaluation *e, const Term *term, char *out, Cursors *cursors)
{
    size_t widest = term->type->size;
    cursors->repeating = 0;
    cursors->streaming = 0;
    cursors->count = 1 + term->count;
    for (size_t k = 0; k < term->count; k++) {
        const Column given = operand(e, term, k);
        cursors->repeating |= (unsigned)!given.step << (k + 1);
        cursors->streaming |= (unsigned)given.streams << (k + 1);
        widest = larger(widest, term->operands[k]->type->size);
    }
    cursors->piece = cursors->streaming   ? larger(PIECE_BYTES / widest, 1)
                     : cursors->repeating ? REPEATED_PIECE
                                          : e->count;
    cursors->at[0] = out;
    cursors->step[0] = term->type->size;
    cursors->streaming |= cursors->streaming && cursors->at[0] == e->batch->room;
    for (size_t k = 0; k < term->count; k++) {
        const Type *type = term->operands[k]->type;
        const size_t count = cursors->repeating >> (k + 1) & 1 ? smaller(cursors->piece, e->count) : e->count;
        cursors->at[k + 1] = (char *)column_dense(e->batch, operand(e, term, k), type, count);
        cursors->step[k + 1] = type->size;
    }
}

/* Whether the operands are arrays in the cache, which a loop takes whole and as they are. */
static inline bool are_ready(const Evaluation *e, const Term *term)
{
    for (size_t k = 0; k < term->count; k++)
        if (!column_is_plain(operand(e, term, k), term->operands[k]->type))
            return false;
    return true;
}

__attribute__((noinline)) static bool loop_in_pieces(const Evaluation *e, const Term *term, char *out)
{
    Cursors cursors;
    cursors.at[1] = NULL;
    point_at_arrays(e, term, out, &cursors);
    bool fine = true;
    EACH_PIECE(n, &cursors, e->count)
        fine &= term->loop(n, cursors.at[0], cursors.at[1], cursors.at[term->count]);
    return fine;
}

static inline Column run_loop(const Evaluation *e, const Term *term)
{
    char *out = room_for(e, term);
    const size_t last = term->count - 1;
    const Column a = operand(e, term, 0);
    const Column b = operand(e, term, last);
    const Type *type = term->operands[0]->type;
    const bool is_ready = e->count == 1 || (column_is_plain(a, type) && column_is_plain(b, type));
    if (!(is_ready ? term->loop(e->count, out, a.at, b.at) : loop_in_pieces(e, term, out)))
        data_error_note(&e->batch->error, DATA_ERROR_DIVISION, e->formula->argument, 0, 0);
    return dense_column(out, term->type);
}

static Column literal(const Evaluation *e, const Term *term)
{
    char *value = batch_take(e->batch, 1, term->type);
    store_literal(term, value);
    return (Column){.at = value};
}

__attribute__((noinline)) static Column element(const Evaluation *e, const Term *term)
{
    if (term->count)
        return iter_read(term->source, e->batch, (Positions){0, e->count, (const void *)dense_operand(e, term, 0)});
    return (Column){
        .at = column_dense(e->batch, iter_read(term->source, e->batch, (Positions){.count = 1}), term->type, 1)};
}

static Column pointees(Column pointers)
{
    pointers.indirect = true;
    return pointers;
}

static Column zipped(const Evaluation *e, const Term *term)
{
    Column *members = batch_take_columns(e->batch, term->count);
    for (size_t k = 0; k < term->count; k++)
        members[k] = operand(e, term, k);
    return split_column(members);
}

/* Between a zip and a struct. */
__attribute__((noinline)) static Column reinterpret(const Evaluation *e, const Term *term)
{
    const Type *from = term->operands[0]->type;
    if (!is_zip(from))
        return operand(e, term, 0);
    /* Padding is zero, as it is on the GPU. */
    char *out = memset(batch_take(e->batch, e->count, from), 0, e->count * from->size);
    for (size_t k = 0; k < from->count; k++)
        column_store(column_member(operand(e, term, 0), from, k), from->members[k], e->count,
                     out + from->offsets[k], from->size);
    return dense_column(out, term->type);
}

static Column slice(const Evaluation *e, const Term *term)
{
    const Column whole = operand(e, term, 0);
    const size_t size = term->type->size;
    char *out = batch_take(e->batch, e->count, term->type);
    if (!whole.indirect)
        column_store(strided_column(whole.at + term->index, whole.step), term->type, e->count, out,
                     (ptrdiff_t)size);
    for (size_t i = 0; whole.indirect && i < e->count; i++)
        memcpy(out + i * size, column_at(whole, i) + term->index, size);
    return dense_column(out, term->type);
}

static Column place(const Evaluation *e, const Term *term)
{
    char *out = term->count > 1 ? (char *)operand(e, term, 1).at : batch_take(e->batch, e->count, term->type);
    column_store(operand(e, term, 0), term->operands[0]->type, e->count, out + term->index, term->type->size);
    return dense_column(out, term->type);
}

/* With no branch, so that it becomes vector code. */
#define BLEND(T) \
    for (size_t i = 0; i < count; i++) { \
        T a; \
        T b; \
        memcpy(&a, if_true + i * sizeof a, sizeof a), memcpy(&b, if_false + i * sizeof b, sizeof b); \
        b ^= (T)((a ^ b) & (0 - (T)condition[i])); \
        memcpy(out + i * sizeof b, &b, sizeof b); \
    }

static void blend(char *restrict out, const uint8_t *condition, const char *if_true, const char *if_false,
                  size_t count, size_t size)
{
    switch (size) {
    case sizeof(uint8_t):
        BLEND(uint8_t) break;
    case sizeof(uint32_t):
        BLEND(uint32_t) break;
    case sizeof(uint64_t):
        BLEND(uint64_t) break;
    default:
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * size, (condition[i] ? if_true : if_false) + i * size, size);
    }
}

__attribute__((noinline)) static Column choose(const Evaluation *e, const Term *term)
{
    char *out = batch_take(e->batch, e->count, term->type);
    blend(out, (const uint8_t *)dense_operand(e, term, 0), dense_operand(e, term, 1), dense_operand(e, term, 2),
          e->count, term->type->size);
    return dense_column(out, term->type);
}

__attribute__((noinline)) static Column at_most(const Evaluation *e, const Term *term)
{
    const uint64_t *values = (const void *)dense_operand(e, term, 0);
    uint64_t highest = 0;
    for (size_t i = 0; i < e->count; i++)
        highest = larger(highest, values[i]);
    if (highest > term->index)
        data_error_note(&e->batch->error, term->error, e->formula->argument, highest, term->index);
    return dense_column(values, term->type);
}

/* A function's loop is vectorised only where all operands are arrays. For more than a few calls, that repays making
 * one of a constant. */
enum { FEW_CALLS = 32 };

static bool lacks_only_constants(const Evaluation *e, const Term *term)
{
    for (size_t k = 0; k < term->count; k++) {
        const Term *given = term->operands[k];
        const ptrdiff_t step = operand(e, term, k).step;
        if (!is_number(given->type) || given->kind == TERM_POINTER || (step && step != given->type->size))
            return false;
    }
    return true;
}

__attribute__((noinline)) static Column call_on_arrays(const Evaluation *e, const Term *term)
{
    const rj_definition *definition = &term->function->definition;
    Cursors cursors;
    point_at_arrays(e, term, room_for(e, term), &cursors);
    cursors.at[cursors.count] = definition->state;
    cursors.step[cursors.count] = 0;
    const Column result = dense_column(cursors.at[0], term->type);
    EACH_PIECE(n, &cursors, e->count)
        definition->loop((ptrdiff_t)n, cursors.at, cursors.step);
    return result;
}

static Column call_on_columns(const Evaluation *e, const Term *term)
{
    const rj_definition *definition = &term->function->definition;
    char *at[MAX_PARAMETERS + 2];
    ptrdiff_t step[MAX_PARAMETERS + 2];
    at[0] = room_for(e, term);
    step[0] = term->type->size;
    const Column result = dense_column(at[0], term->type);
    bool indirect = false;
    for (size_t k = 0; k < term->count; k++) {
        const Column given = operand(e, term, k);
        at[k + 1] = (char *)given.at;
        step[k + 1] = given.step;
        indirect |= given.indirect;
    }
    at[term->count + 1] = definition->state;
    step[term->count + 1] = 0;
    if (!indirect)
        definition->loop((ptrdiff_t)e->count, at, step);
    for (size_t i = 0; indirect && i < e->count; i++) {
        at[0] = (char *)column_at(result, i);
        for (size_t k = 0; k < term->count; k++)
            at[k + 1] = (char *)column_at(operand(e, term, k), i);
        definition->loop(1, at, step);
    }
    return result;
}

__attribute__((noinline)) static Column call(const Evaluation *e, const Term *term)
{
    const bool makes_arrays = e->count > FEW_CALLS && !are_ready(e, term) && lacks_only_constants(e, term);
    const Column results = makes_arrays ? call_on_arrays(e, term) : call_on_columns(e, term);
    if (needs_truths(term))
        conversion_loop(number_type(RJ_U8), term->type)(e->count, (char *)results.at, results.at, NULL);
    return results;
}

/* The longer cases are not inlined, so that the short ones keep their values in registers. */
static inline Column value_of(const Evaluation *e, const Term *term)
{
    if (term->loop)
        return run_loop(e, term);
    switch (term->kind) {
    case TERM_ARGUMENT:
        return e->arguments[term->index];
    case TERM_LITERAL:
        return literal(e, term);
    case TERM_ELEMENT:
        return element(e, term);
    case TERM_POINTER:
        return (Column){.at = array_address(term->source, e->batch->bases)};
    case TERM_MEMBER:
        return column_member(operand(e, term, 0), term->operands[0]->type, term->index);
    case TERM_ZIP:
        return zipped(e, term);
    case TERM_CONVERT:
        return reinterpret(e, term);
    case TERM_SLICE:
        return slice(e, term);
    case TERM_PLACE:
        return place(e, term);
    case TERM_SELECT:
        return choose(e, term);
    case TERM_AT_MOST:
        return at_most(e, term);
    case TERM_CALL:
        return call(e, term);
    case TERM_COPY:
        if (term->is_elided)
            break;
        return dense_column(column_copy(e->batch, operand(e, term, 0), term->type, e->count), term->type);
    case TERM_POINTEE:
        return pointees(operand(e, term, 0));
    case TERM_OPERATION: /* It has a loop. */
    case TERM_AFTER:
        break;
    }
    return operand(e, term, 0);
}

Column evaluate(const Formula *formula, Batch *batch, size_t count, const Column *arguments)
{
    Column *const values = batch_take_columns(batch, formula->count);
    const Evaluation e = {formula, batch, count, arguments, values};
    Term *const *const terms = formula->terms;
    const size_t term_count = formula->count;
    for (size_t k = 0; k < term_count; k++)
        values[k] = value_of(&e, terms[k]);
    return values[term_count - 1];
}

/* ---- A bound on what all this takes from a batch ---- */

void iter_footprint(const Iter *it, Footprint *footprint)
{
    if (!it)
        return;
    footprint_add(footprint, it->type, 1);
    for (size_t k = 0; k < it->count; k++)
        iter_footprint(it->children[k], footprint);
    if (it->formula)
        formula_footprint(it->formula, footprint);
}

/* A term may also make each operand dense. */
void formula_footprint(const Formula *formula, Footprint *footprint)
{
    for (size_t k = 0; formula && k < formula->count; k++) {
        const Term *term = formula->terms[k];
        footprint_add(footprint, term->type, 1);
        for (size_t m = 0; m < term->count; m++)
            footprint_add(footprint, term->operands[m]->type, 1);
        if (term->kind == TERM_ELEMENT)
            iter_footprint(term->source, footprint);
    }
}
