/* An input seen through a formula: rj_transformed, and the two that can be written too, rj_converted and
 * rj_transformed_input_output. */
#include "iterators/kinds.h"

static const IterKind transformed_kind, converted_kind, two_way_kind;

rj_iter rj_transformed(rj_iter it, rj_functor f)
{
    return describe_iter(&(Draft){NODE_TRANSFORMED, .children = {&it, &f}});
}

rj_iter rj_transformed_input_output(rj_iter it, rj_functor on_read, rj_functor on_write)
{
    return describe_iter(&(Draft){NODE_TRANSFORMED_INPUT_OUTPUT, .children = {&it, &on_read}, .has_list = true,
                                  .list = &on_write, .list_count = 1});
}

rj_iter rj_converted(rj_iter it, rj_kind kind)
{
    return describe_iter(&(Draft){NODE_CONVERTED, .words = {(uint64_t)kind}, .children = {&it}});
}

static Iter *read_through(Call *call, const IterKind *kind, Iter *it, Formula *formula)
{
    Iter *result = formula ? iter_new(call, kind, formula->type, &it, 1) : NULL;
    if (result) {
        set_length(result, length_in(it));
        result->formula = formula;
    }
    return result;
}

Iter *transformed(Call *call, Iter *it, const Functor *f, Use use)
{
    if (!readable(call, it))
        return NULL;
    Iter *result = read_through(call, &transformed_kind, it, fit(call, f, use, it->type, NULL));
    if (result && use == USE_MAP)
        result->functor = f;
    return result;
}

/* Converting a constant now lets `rj_constant(0)` share the kernel of `rj_constant(0.0f)`. */
static Iter *converted_constant(Call *call, const Iter *it, const Type *type)
{
    const void *given = assume_value(call, it);
    Iter *copy = iter_copy(call, it);
    void *value = call_allocate(call, type->size);
    if (!value)
        return NULL;
    conversion_loop(it->type, type)(1, value, given, NULL);
    copy->type = type;
    copy->constant = (Constant){.value = value};
    return copy;
}

Iter *converted(Call *call, Iter *it, const Type *type)
{
    if (call_failed(call))
        return NULL;
    if (types_equal(it->type, type))
        return it;
    if (it->kind == &constant_kind && is_number(it->type) && is_number(type))
        return converted_constant(call, it, type);
    /* In one formula, built-ins need not widen what is narrowed again. */
    if (it->kind == &transformed_kind && it->functor && is_integer(it->type) && is_narrow(type))
        return read_through(call, &transformed_kind, it->children[0],
                            fit_giving(call, it->functor, it->children[0]->type, type));
    return read_through(call, &converted_kind, it, fit_conversion(call, it->argument, it->type, type));
}

static Term *narrow_integers(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)self;
    (void)use;
    Term *given = arguments->at[0];
    if (!is_zip(given->type))
        return term_index(builder, given);
    Term *members[MAX_MEMBERS];
    for (size_t k = 0; k < given->type->count; k++)
        members[k] = term_index(builder, term_member(builder, given, k));
    return term_zip(builder, members, given->type->count);
}

Iter *without_wide_integers(Call *call, Iter *it)
{
    if (call_failed(call))
        return NULL;
    bool has_any = is_wide_integer(it->type);
    for (size_t k = 0; k < it->type->count; k++)
        has_any |= is_wide_integer(it->type->members[k]);
    return has_any ? transformed(call, it, functor_recipe(call, narrow_integers, it->argument, NULL), USE_MAP) : it;
}

Iter *open_transformed(Call *call, const Node *node, Iter *const *children)
{
    return transformed(call, children[0], functor_open(call, node->children[1]), USE_MAP);
}

Iter *open_transformed_input_output(Call *call, const Node *node, Iter *const *children)
{
    Iter *it = open_transformed(call, node, children);
    if (!it)
        return NULL;
    it->kind = &two_way_kind;
    it->functor = functor_open(call, node->children[2]);
    return it->functor ? it : NULL;
}

Iter *open_converted(Call *call, const Node *node, Iter *const *children)
{
    if (!kind_is_number(node->words[0]))
        return call_fail(call, RJ_ERROR_TYPE, node->argument,
                         "rj_converted is given a kind that is no number; pass one such as RJ_F32");
    const Type *type = number_type((uint32_t)node->words[0]);
    /* An output that takes any type has nothing to convert from. */
    if (children[0]->type->kind == RJ_VOID || !children[0]->kind->read)
        return read_through(call, &converted_kind, children[0], fit_conversion(call, node->argument, type, type));
    return converted(call, children[0], type);
}

static Iter *accept(Call *call, const Iter *it, const Type *given)
{
    (void)given;
    return accepting(call, it->children[0], it->type);
}

static Iter *accept_through(Call *call, const Iter *it, const Type *given)
{
    return accepting(call, transformed_output(call, it->children[0], it->functor), given);
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    const Column given = iter_read(it->children[0], batch, at);
    return evaluate(it->formula, batch, at.count, &given);
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)it;
    (void)writes;
    text_add(out, "Child0::Item given[N]; Child0::read<WIDE>(p, i, given);\n"
                  "EACH(k, N) x[k] = Formula::apply(p, given[k]);");
}

static const IterKind transformed_kind = {"rj_transformed", NODE_TRANSFORMED, .read = read, .text = text};
static const IterKind converted_kind = {"rj_converted", NODE_TRANSFORMED, .accept = accept, .read = read,
                                        .text = text};
static const IterKind two_way_kind = {"rj_transformed_input_output", NODE_TRANSFORMED, .accept = accept_through,
                                      .read = read, .text = text};
