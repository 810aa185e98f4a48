/* Builds formulas, the typed straight-line programs that functors are compiled to: their terms, the conversions
 * between types, and the order in which terms are evaluated. */
#include "lib/functor/formula.h"

Term *term_new(Builder *builder, TermKind kind, const Type *type, Term *const *operands, size_t count)
{
    Term *term = call_take(builder->call, sizeof *term + count * sizeof(Term *));
    if (!term)
        return NULL;
    *term = (Term){kind, type, count, .operands = (Term **)(term + 1)};
    for (size_t k = 0; k < count; k++)
        term->operands[k] = operands[k];
    return term;
}

static Term *with_index(Term *term, uint64_t index)
{
    if (term)
        term->index = index;
    return term;
}

Term *term_argument(Builder *builder, size_t index, const Type *type)
{
    return with_index(term_new(builder, TERM_ARGUMENT, type, NULL, 0), index);
}

Term *term_literal(Builder *builder, rj_kind kind, uint64_t value)
{
    return with_index(term_new(builder, TERM_LITERAL, number_type(kind), NULL, 0), value);
}

void store_literal(const Term *term, void *value)
{
    const Type *type = is_number(term->type) ? term->type : number_type(RJ_U8);
    conversion_loop(number_type(RJ_U64), type)(1, value, &term->index, NULL);
}

Term *term_member(Builder *builder, Term *zip, size_t index)
{
    if (!zip)
        return NULL;
    if (zip->kind == TERM_ZIP)
        return zip->operands[index];
    if (!zip->members)
        zip->members = NEW(builder->call, Term *, zip->type->count);
    if (!zip->members)
        return NULL;
    if (!zip->members[index])
        zip->members[index] = with_index(term_new(builder, TERM_MEMBER, zip->type->members[index], &zip, 1), index);
    return zip->members[index];
}

Term *term_zip(Builder *builder, Term *const *members, size_t count)
{
    const Type *types[MAX_MEMBERS] = {NULL};
    if (call_failed(builder->call))
        return NULL;
    for (size_t k = 0; k < count; k++)
        types[k] = members[k]->type;
    return term_new(builder, TERM_ZIP, zip_type(builder->call, types, count), members, count);
}

Term *term_operation(Builder *builder, Operation operation, Term *a, Term *b)
{
    if (!a || !b)
        return NULL;
    const Type *type = operation_compares(operation) ? number_type(RJ_BOOL)
                       : operation == OP_ORDINAL     ? unsigned_twin(a->type)
                                                     : number_type(a->type->kind);
    Term *term = term_new(builder, TERM_OPERATION, type, (Term *[]){a, b}, 2);
    if (term)
        term->operation = operation == OP_BEFORE && !is_float(a->type) ? OP_LESS : operation;
    return term;
}

Term *term_not(Builder *builder, Term *truth)
{
    return term_operation(builder, OP_XOR, truth, term_literal(builder, RJ_BOOL, true));
}

Term *term_select(Builder *builder, Term *condition, Term *if_true, Term *if_false)
{
    if (call_failed(builder->call))
        return NULL;
    const Type *type = if_true->type;
    if (!is_zip(type))
        return term_new(builder, TERM_SELECT, type, (Term *[]){condition, if_true, if_false}, 3);

    /* A zip is selected member by member. */
    Term *members[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < type->count; k++)
        members[k] =
            term_select(builder, condition, term_member(builder, if_true, k), term_member(builder, if_false, k));
    return term_zip(builder, members, type->count);
}

/* ---- Conversion ---- */

/* False if a member is opaque, and there is nothing to compare. */
static bool list_numbers(const Type *type, Layout *list)
{
    for (size_t k = 0; k < type->count; k++)
        if (!list_numbers(type->members[k], list))
            return false;
    if (is_zip(type))
        return true;
    return is_number(type) && layout_append(list, type);
}

/* Of two numbers of one size: whether one is an integer that can keep the bits of the other. */
static bool share_bits(const Type *a, const Type *b)
{
    return (is_integer(a) && is_extended(b)) || (is_extended(a) && is_integer(b));
}

/* How many of a struct's numbers, from `k` on, hold one of a zip's. 0 if they do not. */
static size_t count_holders(const Layout *layout, size_t k, const Type *number)
{
    if (k == layout->count)
        return 0;
    const Type *holder = number_type(layout->kinds[k]);
    if (holder->size == number->size)
        return holder == number || share_bits(holder, number);

    /* A 128-bit integer may be kept as two words. */
    const Type *next = number_type(k + 1 < layout->count ? layout->kinds[k + 1] : RJ_VOID);
    const bool are_words = holder->size == sizeof(uint64_t) && next->size == sizeof(uint64_t);
    return is_wide_integer(number) && are_words && is_integer(holder) && is_integer(next) ? 2 : 0;
}

/* A zip's numbers must be those of the struct that it stands for, where they are known. */
static bool check_layout(Builder *builder, const Type *zip, const Layout *layout)
{
    Layout list = {0};
    if (!layout || !layout->count || !list_numbers(zip, &list))
        return true;

    /* Match them up, and blame the first of the struct's that differs. */
    size_t matched = 0;
    size_t k = 0;
    for (; matched < list.count; matched++) {
        const size_t holders = count_holders(layout, k, number_type(list.kinds[matched]));
        if (!holders)
            break;
        k += holders;
    }
    if (matched == list.count && k == layout->count)
        return true;
    return call_fail(
        builder->call, RJ_ERROR_TYPE, builder->argument,
        "%s stands for a struct whose number %zu, counting from 0, is %s; zip the struct's own types, in order",
        type_name(zip).text, k, k < layout->count ? type_name(number_type(layout->kinds[k])).text : "missing");
}

static Term *convert_members(Builder *builder, Term *term, const Type *type)
{
    Term *members[MAX_MEMBERS];
    for (size_t k = 0; k < type->count; k++)
        members[k] = term_convert(builder, term_member(builder, term, k), type->members[k]);
    return term_zip(builder, members, type->count);
}

static Term *reinterpret(Builder *builder, Term *term, const Type *type)
{
    if (type->size > MAX_VALUE_BYTES)
        return call_fail(builder->call, RJ_ERROR_LIMIT, builder->argument,
                         "a zip of %u bytes cannot stand for a struct, the limit being %d; spread its members over "
                         "the parameters or the outputs",
                         type->size, MAX_VALUE_BYTES);
    const Type *from = term->type;
    const Type *zip = is_zip(from) ? from : type;
    if (is_zip(zip) && !check_layout(builder, zip, is_zip(from) ? type->layout : from->layout))
        return NULL;
    return term_new(builder, TERM_CONVERT, type, &term, 1);
}

/* Whether an integer term widens numbers that are no wider than `type`, and keeps their low bits apart from the
 * rest. Then its own low bits can be had without widening, which puts two or four times as many in a vector. */
static bool needs_no_widening(const Term *term, const Type *type)
{
    if (!is_integer(term->type) || term->type->kind == RJ_BOOL)
        return false;
    if (term->kind == TERM_CONVERT)
        return is_integer(term->operands[0]->type) && term->operands[0]->type->size <= type->size &&
               term->type->size > type->size;
    if (term->kind != TERM_OPERATION || !operation_wraps(term->operation) || is_narrow(term->type))
        return false;
    const Term *a = term->operands[0];
    const Term *b = term->operands[1];
    return needs_no_widening(a, type) && (b == a || b->bound || needs_no_widening(b, type));
}

static Term *low_bits(Builder *builder, const Term *term, const Type *type)
{
    Term *a = term_convert(builder, term->operands[0], type);
    if (term->kind == TERM_CONVERT)
        return a;
    Term *b = term->operands[1] == term->operands[0] ? a : term_convert(builder, term->operands[1], type);
    return term_operation(builder, term->operation, a, b);
}

/* Keeps a fraction from rounding to 1 in a float of so many digits. */
static Term *below_one(Builder *builder, Term *fraction, unsigned digits)
{
    if (digits > FLT_MANT_DIG)
        return fraction;
    return term_operation(builder, OP_BELOW_ONE, fraction,
                          term_literal(builder, RJ_F64, 1U << (FLT_MANT_DIG - digits)));
}

Term *term_convert(Builder *builder, Term *term, const Type *type)
{
    if (!term || !type)
        return NULL;
    const Type *from = term->type;
    if (types_equal(from, type))
        return term;

    /* Between numbers. */
    if (is_narrow(type) && needs_no_widening(term, type))
        return low_bits(builder, term, type);
    if (from->is_fraction && is_float(real_part_type(type)))
        term = below_one(builder, term, number_info[type->kind].digits);
    if (is_number(from) && is_number(type))
        return term_new(builder, TERM_CONVERT, type, &term, 1);

    /* Between zips member by member, and between a zip and a struct by their bytes. */
    if (is_zip(from) && from->count == type->count)
        return convert_members(builder, term, type);
    const bool is_lone_number = (from->count == 1 && is_number(from->members[0]) && is_number(type)) ||
                                (type->count == 1 && is_number(type->members[0]) && is_number(from));
    if (stands_for(from, type) && !is_lone_number)
        return reinterpret(builder, term, type);

    /* A zip of one member stands for that member. */
    if (from->count == 1)
        return term_convert(builder, term_member(builder, term, 0), type);
    if (type->count == 1)
        return term_zip(builder, (Term *[]){term_convert(builder, term, type->members[0])}, 1);
    return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                     "%s does not convert to %s; make the types agree, or map one to the other with a functor",
                     type_name(from).text, type_name(type).text);
}

Term *term_index(Builder *builder, Term *integer)
{
    Term *low = term_convert(builder, integer, number_type(RJ_U64));
    if (!low || !is_wide_integer(integer->type))
        return low;
    Term *fits = term_operation(builder, OP_EQUAL, term_convert(builder, low, integer->type), integer);
    return term_select(builder, fits, low, term_literal(builder, RJ_U64, UINT64_MAX));
}

/* ---- Listing ---- */

static DenseLoop dense_loop_of(const Term *term)
{
    if (term->kind == TERM_OPERATION)
        return operation_loop(term->operation, term->operands[0]->type);
    if (term->kind == TERM_CONVERT && is_number(term->operands[0]->type) && is_number(term->type))
        return conversion_loop(term->operands[0]->type, term->type);
    return NULL;
}

/* Flips `listed` on the terms that do not yet have the value `mark`, operands first. */
static void visit(Term *term, bool mark, Formula *formula)
{
    if (term->listed == mark)
        return;
    term->listed = mark;
    for (size_t k = 0; k < term->count; k++)
        visit(term->operands[k], mark, formula);
    term->place = formula->count++;
    term->loop = dense_loop_of(term);
    if (formula->terms)
        formula->terms[term->place] = term;
}

Formula *formula_new(Builder *builder, const Type *const *parameters, size_t arity, Term *result)
{
    Formula *formula = NEW(builder->call, Formula, 1);
    if (!formula)
        return NULL;
    *formula = (Formula){.argument = builder->argument, .arity = arity, .type = result->type};
    for (size_t k = 0; k < arity; k++)
        formula->parameters[k] = parameters[k];

    /* Sort the terms topologically: one walk counts them, and a second lists them. */
    visit(result, true, formula);
    formula->terms = NEW(builder->call, Term *, formula->count);
    formula->count = 0;
    visit(result, false, formula);
    return formula->terms ? formula : NULL;
}

static bool terms_equal(const Term *a, const Term *b)
{
    if (a->kind != b->kind || a->count != b->count || !types_equal(a->type, b->type))
        return false;
    for (size_t k = 0; k < a->count; k++)
        if (a->operands[k]->place != b->operands[k]->place)
            return false;

    /* Compare what each kind holds beside its operands. */
    switch (a->kind) {
    case TERM_ELEMENT:
    case TERM_POINTER:
        return true;
    case TERM_OPERATION:
        return a->operation == b->operation;
    case TERM_CALL:
        return a->function == b->function || (a->function->definition.address &&
                                              a->function->definition.address == b->function->definition.address);
    default:
        return a->index == b->index;
    }
}

bool formulas_equal(const Formula *a, const Formula *b)
{
    if (a->count != b->count)
        return false;
    for (size_t k = 0; k < a->count; k++)
        if (!terms_equal(a->terms[k], b->terms[k]))
            return false;
    return true;
}
