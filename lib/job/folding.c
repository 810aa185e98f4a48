/* Two built-ins need more than a number to accumulate in. For them the input and the init are encoded, the operator
 * works on the encoding, and the output decodes it.
 *
 *     a product of floats       is scaled: see products.h
 *     rj_min or rj_max, where   is marked: an extreme of the input alone, and whether there is any. The init is
 *     no type holds both the    compared with it, by value, only as the result is stored.
 *     input and the init */
#include "lib/job/folding.h"

#include "lib/job/products.h"

/* ---- Associativity ---- */

static bool is_extreme(const Functor *op)
{
    return op->kind == NODE_BUILTIN && (op->words[0] == RJ_MIN || op->words[0] == RJ_MAX);
}

static bool is_equality(const Functor *op)
{
    return op->kind == NODE_BUILTIN && (op->words[0] == RJ_EQUAL_TO || op->words[0] == RJ_NOT_EQUAL_TO);
}

/* What a user's function does is not known, and passes. */
static bool may_be_associative(const Functor *op, const Type *in)
{
    const Type *typed = NULL;
    switch (builtin_of(op, &typed)) {
    case RJ_MINUS:
    case RJ_DIVIDES:
    case RJ_MODULUS:
    case RJ_LESS:
    case RJ_LESS_EQUAL:
    case RJ_GREATER:
    case RJ_GREATER_EQUAL:
        return false;
    case RJ_EQUAL_TO:
    case RJ_NOT_EQUAL_TO:
        return in->kind == RJ_BOOL;
    default:
        break;
    }
    if (op->kind == NODE_MEMBERS && op->count == in->count)
        for (size_t k = 0; k < op->count; k++)
            if (!may_be_associative(op->children[k], in->members[k]))
                return false;
    if (op->kind == NODE_NOT && builtin_of(op->children[0], &typed) >= 0)
        return in->kind == RJ_BOOL &&
               (is_equality(op->children[0]) || builtin_of(op->children[0], &typed) == RJ_BIT_XOR);
    if (op->kind != NODE_BY)
        return true;

    /* A key is applied to partial results too. */
    const int key = builtin_of(op->children[0], &typed);
    if (key == RJ_SQUARE || key == RJ_NEGATE || key == RJ_LOGICAL_NOT)
        return false;
    if (key == RJ_NONZERO && builtin_of(op->children[1], &typed) == RJ_PLUS)
        return false;
    return may_be_associative(op->children[1], in);
}

/* ---- Inits ---- */

/* One number for each number in a zip. */
static Iter *for_each_member(Call *call, Iter *number, const Type *type)
{
    Iter *members[MAX_MEMBERS] = {NULL};
    if (!is_zip(type))
        return number;
    for (size_t k = 0; k < type->count; k++)
        members[k] = for_each_member(call, number, type->members[k]);
    return zip(call, members, type->count);
}

/* An init, or a member of one. */
typedef struct {
    const Type *type; /* NULL if there is none. */
    const Iter *it;   /* NULL if only the type is known. */
} Start;

static Start start_member(Start start, const Type *zip, size_t k)
{
    if (!start.type || start.type->count != zip->count)
        return (Start){NULL, NULL};
    return (Start){start.type->members[k], start.it && start.it->kind == &zip_kind ? start.it->children[k] : NULL};
}

/* Whether converting the init to `type` keeps its value. One that does not convert at all is refused later. */
static bool holds_start(Call *call, const Type *type, Start start)
{
    for (size_t k = 0; k < type->count; k++)
        if (!holds_start(call, type->members[k], start_member(start, type, k)))
            return false;
    if (!start.type || !is_number(type) || !is_number(start.type) || type_holds(type, start.type))
        return true;
    const void *value = start.it ? assume_value(call, start.it) : NULL;
    return value && converts_exactly(start.type, value, type);
}

/* The simple ways to start rj_min or rj_max on numbers from an init that their accumulator does not hold. */
static Folding with_comparable_init(Call *call, Folding f)
{
    const Type *own = accumulator_type(call, f.op, f.in->type, f.out->type);
    if (holds_start(call, own, (Start){f.init->type, f.init}))
        return f;
    const void *known = assume_value(call, f.init);
    const long double value = known ? number_value(f.init->type, known) : 0;

    /* Rounding and saturating keep the order, and the output would do the same to the init. */
    const bool keeps_order = is_float(own) || (known && is_float(f.init->type) && value == value);
    const bool never_wins = known && is_integer(f.init->type) && (value < 0) == (f.op->words[0] == RJ_MAX);
    const Type *both = joint_type(call, own, f.init->type);
    if (keeps_order && types_equal(own, f.out->type))
        f.init = converted(call, f.init, own);
    else if (is_integer(own) && never_wins && !f.init_is_result)
        f.init = NULL;
    else if (both)
        f.in = converted(call, f.in, both);
    return f;
}

/* ---- Forms: how the accumulator, or each member of it, is carried ---- */

typedef struct Form {
    enum { PLAIN, SCALED, MARKED, BY_MEMBER } how;
    const Functor *op;
    const Type *type; /* Of the plain accumulator. */
    const Type *out;  /* NULL if the output does not say. */
    struct Form *members;
} Form;

static bool works_by_member(const Functor *op, const Type *type)
{
    if (!is_zip(type))
        return false;
    return op->kind == NODE_MEMBERS ? op->count == type->count : op->kind == NODE_BUILTIN && !is_extreme(op);
}

/* Returns whether any part is more than PLAIN. */
static bool find_form(Call *call, Form *form, Start start)
{
    const Type *typed = NULL;
    if (builtin_of(form->op, &typed) == RJ_MULTIPLIES && is_float(form->type))
        form->how = SCALED;
    if (is_extreme(form->op) && !holds_start(call, form->type, start))
        form->how = MARKED;
    if (!works_by_member(form->op, form->type))
        return form->how != PLAIN;

    form->how = BY_MEMBER;
    form->members = NEW(call, Form, form->type->count);
    bool any = false;
    for (size_t k = 0; form->members && k < form->type->count; k++) {
        const bool has_out = form->out && form->out->count == form->type->count;
        form->members[k] = (Form){.op = form->op->kind == NODE_MEMBERS ? form->op->children[k] : form->op,
                                  .type = form->type->members[k],
                                  .out = has_out ? form->out->members[k] : NULL};
        any |= find_form(call, &form->members[k], start_member(start, form->type, k));
    }
    return any;
}

enum { EXTREME, IS_FOUND };

/* `x` has the plain accumulator's type. */
static Term *encoded(Builder *builder, const Form *form, Term *x, bool is_init)
{
    Term *members[MAX_MEMBERS] = {NULL};
    switch (form->how) {
    case PLAIN:
        return x;
    case SCALED:
        return term_scaled(builder, x);
    case MARKED:
        return term_zip(builder, (Term *[]){x, term_literal(builder, RJ_BOOL, !is_init)}, 2);
    case BY_MEMBER:
        break;
    }
    for (size_t k = 0; k < form->type->count; k++)
        members[k] = encoded(builder, &form->members[k], term_member(builder, x, k), is_init);
    return term_zip(builder, members, form->type->count);
}

static Term *plainly_combined(Builder *builder, const Form *form, Term *a, Term *b)
{
    return term_convert(builder, apply(builder, form->op, USE_MAP, ARGUMENTS(a, b)), form->type);
}

/* Only the init has found nothing, and it is never on the right. */
static Term *marked_extreme(Builder *builder, const Form *form, Term *a, Term *b)
{
    Term *right = term_member(builder, b, EXTREME);
    Term *of_both = plainly_combined(builder, form, term_member(builder, a, EXTREME), right);
    Term *extreme = term_select(builder, term_member(builder, a, IS_FOUND), of_both, right);
    return term_zip(builder, (Term *[]){extreme, term_member(builder, b, IS_FOUND)}, 2);
}

static Term *combined(Builder *builder, const Form *form, Term *a, Term *b)
{
    Term *members[MAX_MEMBERS] = {NULL};
    switch (form->how) {
    case PLAIN:
        return plainly_combined(builder, form, a, b);
    case SCALED:
        return term_scaled_product(builder, a, b);
    case MARKED:
        return marked_extreme(builder, form, a, b);
    case BY_MEMBER:
        break;
    }
    for (size_t k = 0; k < form->type->count; k++)
        members[k] = combined(builder, &form->members[k], term_member(builder, a, k), term_member(builder, b, k));
    return term_zip(builder, members, form->type->count);
}

static bool is_numbers_like(const Type *type, const Type *model)
{
    if (!type || type->count != model->count)
        return false;
    for (size_t k = 0; k < type->count; k++)
        if (!is_numbers_like(type->members[k], model->members[k]))
            return false;
    return is_zip(type) || is_number(type);
}

/* The winner converts straight to the output's type. */
static Term *extreme_or_init(Builder *builder, const Form *form, Term *x, Term *init)
{
    Term *extreme = term_member(builder, x, EXTREME);
    Term *beats = apply_builtin(builder, form->op->words[0] == RJ_MIN ? RJ_LESS : RJ_GREATER, USE_ORDER,
                                ARGUMENTS(extreme, init));
    Term *wins = term_operation(builder, OP_AND, term_member(builder, x, IS_FOUND), beats);
    const Type *type = is_numbers_like(form->out, form->type) ? form->out : form->type;
    return term_select(builder, wins, term_convert(builder, extreme, type), term_convert(builder, init, type));
}

/* `init` is NULL if there is none, and then nothing is MARKED. */
static Term *decoded(Builder *builder, const Form *form, Term *x, Term *init)
{
    Term *members[MAX_MEMBERS] = {NULL};
    if (call_failed(builder->call))
        return NULL;
    switch (form->how) {
    case PLAIN:
        return x;
    case SCALED:
        return term_convert(builder, term_unscaled(builder, x), form->type);
    case MARKED:
        return extreme_or_init(builder, form, x, init);
    case BY_MEMBER:
        break;
    }
    const bool has_init = init && init->type->count == form->type->count;
    for (size_t k = 0; k < form->type->count; k++)
        members[k] = decoded(builder, &form->members[k], term_member(builder, x, k),
                             has_init ? term_member(builder, init, k) : NULL);
    return term_zip(builder, members, form->type->count);
}

/* ---- Recipes, each of which holds the form ---- */

static Term *encode_input(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    const Form *form = self->value;
    return encoded(builder, form, term_convert(builder, arguments->at[0], form->type), false);
}

static Term *encode_init(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    const Form *form = self->value;
    return encoded(builder, form, term_convert(builder, arguments->at[0], form->type), true);
}

static Term *combine(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    return combined(builder, self->value, arguments->at[0], arguments->at[1]);
}

static Term *decode(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    return decoded(builder, self->value, arguments->at[0], arguments->count > 1 ? arguments->at[1] : NULL);
}

static Functor *recipe_on(Call *call, const Form *form, Recipe *recipe, const char *argument)
{
    Functor *functor = functor_recipe(call, recipe, argument, NULL);
    if (functor)
        functor->value = form;
    return functor;
}

static Folding in_form(Call *call, Folding f, const Form *form)
{
    Functor *decoder = recipe_on(call, form, decode, f.out->argument);
    if (f.init) {
        decoder = functor_bind(call, decoder, f.init);
        f.init = transformed(call, f.init, recipe_on(call, form, encode_init, f.init->argument), USE_MAP);
    }
    f.in = transformed(call, f.in, recipe_on(call, form, encode_input, f.in->argument), USE_MAP);
    f.op = recipe_on(call, form, combine, f.op->argument);
    f.out = transformed_output(call, f.out, decoder);
    return f;
}

static bool holds_short_float(const Type *type)
{
    for (size_t k = 0; k < type->count; k++)
        if (holds_short_float(type->members[k]))
            return true;
    return is_short_float(type);
}

/* A struct that receives a zip would lend the accumulator its layout, in which 16-bit floats are rounded at every
 * step. So it is written as that zip, and the accumulator's members are promoted. */
static Folding with_struct_as_zip(Call *call, Folding f)
{
    f.out = converted(call, f.out, f.in->type);
    if (f.init && f.init->type->kind == RJ_BYTES)
        f.init = converted(call, f.init, f.in->type);
    return f;
}

Folding settled(Call *call, Folding f)
{
    if (call_failed(call))
        return f;
    if (!may_be_associative(f.op, f.in->type)) {
        call_fail(call, RJ_ERROR_ARGUMENT, f.op->argument,
                  "it is not associative, so its result would depend on how the work is split; fold with rj_plus, "
                  "rj_multiplies or another that is, and transform the input or the result");
        return f;
    }

    if (f.out->type->kind == RJ_BYTES && works_by_member(f.op, f.in->type) && holds_short_float(f.in->type))
        f = with_struct_as_zip(call, f);
    if (call_failed(call))
        return f;

    /* The init. */
    if (f.init && is_number(f.init->type)) {
        if (is_zip(f.in->type))
            f.init = for_each_member(call, first_of(call, f.init), f.in->type);
        else if (is_equality(f.op))
            f.init = converted(call, f.init, number_type(RJ_BOOL));
        else if (is_extreme(f.op) && is_real(f.in->type) && is_real(f.init->type))
            f = with_comparable_init(call, f);
    }

    /* The accumulator. */
    Form form = {.op = f.op,
                 .type = call_failed(call) ? NULL : accumulator_type(call, f.op, f.in->type, f.out->type)};
    if (!form.type)
        return f;
    form.out = f.out->type;
    if (!find_form(call, &form, (Start){f.init ? f.init->type : NULL, f.init}))
        return f;
    const Form *kept = call_copy(call, &form, sizeof form);
    return kept ? in_form(call, f, kept) : f;
}
