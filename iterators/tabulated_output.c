/* An output that is a function of the index and the value. Its child counts the indices. */
#include "iterators/kinds.h"

static const IterKind tabulated_output_kind;

rj_iter rj_tabulated_output(rj_functor f)
{
    return describe_iter(&(Draft){NODE_TABULATED_OUTPUT, .children = {&f}});
}

Iter *tabulated_output(Call *call, const Functor *f)
{
    Iter *it = iter_new(call, &tabulated_output_kind, number_type(RJ_VOID),
                        (Iter *[]){indices(call, fixed_length(RJ_UNBOUNDED))}, 1);
    if (it)
        it->functor = f;
    return it;
}

Iter *open_tabulated_output(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    return tabulated_output(call, functor_open(call, node->children[0]));
}

/* As an effect the function may write to its argument, which for a large element is the input itself. */
static bool could_change_large(const Formula *formula)
{
    for (size_t k = 0; k < formula->count; k++)
        if (formula->terms[k]->kind == TERM_COPY && is_large(formula->terms[k]->type))
            return true;
    return false;
}

static Iter *accept(Call *call, const Iter *it, const Type *given)
{
    Iter *copy = iter_copy(call, it);
    if (!copy)
        return NULL;
    copy->type = given;
    copy->formula = fit(call, it->functor, USE_EFFECT, it->children[0]->type, given);
    if (!copy->formula)
        return NULL;
    if (!could_change_large(copy->formula))
        return copy;
    return call_fail(call, RJ_ERROR_LIMIT, it->argument,
                     "the function could write to an element of more than %d bytes; give it a pointer to const",
                     MAX_VALUE_BYTES);
}

static void write(const Iter *it, Batch *batch, Positions at, Column column)
{
    evaluate(it->formula, batch, at.count, (Column[]){iter_read(it->children[0], batch, at), column});
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)it;
    (void)writes;
    text_add(out, "EACH(k, N) Formula::apply(p, get<Child0>(p, i + k), x[k]);");
}

static const IterKind tabulated_output_kind = {"rj_tabulated_output", NODE_TABULATED_OUTPUT, .only_read = 1,
                                               .accept = accept,      .write = write,        .text = text};
