/* The constructors of functors. The public ones pack their arguments into a descriptor, and those for algorithms
 * make nodes directly. */
#include "lib/functor/functor.h"

rj_functor rj_builtin(rj_operator op)
{
    RETURN_LEAF(rj_functor, &(Draft){NODE_BUILTIN, .words = {(uint64_t)op}});
}

rj_functor rj_functor_of(rj_address address, int signature, const char *name)
{
    RETURN_LEAF(rj_functor,
                &(Draft){NODE_FUNCTION, .words = {(uintptr_t)address, (unsigned)signature, (uintptr_t)name}});
}

rj_functor rj_functor_from(const rj_definition *definition)
{
    return describe_functor(&(Draft){NODE_DEFINITION, .words = {(uintptr_t)definition}});
}

rj_functor rj_bind_of(rj_functor f, const rj_iter *values, size_t count)
{
    return describe_functor(
        &(Draft){NODE_BIND, .children = {&f}, .has_list = true, .list = values, .list_count = count});
}

rj_functor rj_members_of(const rj_functor *members, size_t count)
{
    return describe_functor(&(Draft){NODE_MEMBERS, .has_list = true, .list = members, .list_count = count});
}

rj_functor rj_member(size_t index)
{
    return describe_functor(&(Draft){NODE_MEMBER, .words = {index}});
}

rj_functor rj_not(rj_functor predicate)
{
    return describe_functor(&(Draft){NODE_NOT, .children = {&predicate}});
}

rj_functor rj_by(rj_functor key, rj_functor comparator)
{
    return describe_functor(&(Draft){NODE_BY, .children = {&key, &comparator}});
}

rj_functor rj_three_way(rj_functor comparator)
{
    return describe_functor(&(Draft){NODE_THREE_WAY, .children = {&comparator}});
}

static Functor *leaf(Call *call, NodeKind kind, uint64_t word)
{
    Functor *functor = node_new(call, kind, NULL, NULL, 0);
    if (functor)
        functor->words[0] = word;
    return functor;
}

Functor *functor_builtin(Call *call, rj_operator op)
{
    return leaf(call, NODE_BUILTIN, op);
}

Functor *functor_member(Call *call, size_t index)
{
    return leaf(call, NODE_MEMBER, index);
}

Functor *functor_not(Call *call, Functor *predicate)
{
    return predicate ? node_new(call, NODE_NOT, predicate->argument, &predicate, 1) : NULL;
}

Functor *functor_by(Call *call, Functor *key, Functor *then)
{
    if (!key || !then)
        return NULL;
    return node_new(call, NODE_BY, then->argument ? then->argument : key->argument, (Functor *[]){key, then}, 2);
}

Functor *functor_members(Call *call, Functor *first, Functor *second)
{
    return first ? node_new(call, NODE_MEMBERS, first->argument, (Functor *[]){first, second}, 2) : NULL;
}

Functor *functor_recipe(Call *call, Recipe *recipe, const char *argument, Functor *inner)
{
    Functor *functor = node_new(call, NODE_RECIPE, argument, &inner, inner != NULL);
    if (functor)
        functor->words[0] = (uintptr_t)recipe;
    return functor;
}

static Term *at_most(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    const Type *type = number_type(RJ_U64);
    Term *term = term_new(builder, TERM_AT_MOST, type, (Term *[]){term_index(builder, arguments->at[0])}, 1);
    if (term) {
        term->index = self->words[1];
        term->error = (DataErrorKind)self->words[2];
    }
    return term;
}

Functor *functor_at_most(Call *call, const char *argument, uint64_t highest)
{
    Functor *functor = functor_recipe(call, at_most, argument, NULL);
    if (functor) {
        functor->words[1] = smaller(highest, INT64_MAX);
        functor->words[2] = DATA_ERROR_COUNT;
    }
    return functor;
}

Functor *functor_alarm(Call *call, const char *argument, DataErrorKind error)
{
    Functor *functor = functor_at_most(call, argument, 0);
    if (functor)
        functor->words[2] = error;
    return functor;
}

static Term *least(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *a = arguments->at[0];
    Term *b = arguments->at[1];
    return term_select(builder, apply(builder, self->children[0], USE_ORDER, ARGUMENTS(b, a)), b, a);
}

static Term *greatest(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *a = arguments->at[0];
    Term *b = arguments->at[1];
    return term_select(builder, apply(builder, self->children[0], USE_ORDER, ARGUMENTS(a, b)), b, a);
}

Functor *functor_least(Call *call, Functor *before)
{
    return before ? functor_recipe(call, least, before->argument, before) : NULL;
}

Functor *functor_greatest(Call *call, Functor *before)
{
    return before ? functor_recipe(call, greatest, before->argument, before) : NULL;
}
