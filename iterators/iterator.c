/* What all kinds of iterator have in common. */
#include "iterators/kinds.h"
#include "lib/core/call_key.h"

Iter *iter_new(Call *call, const IterKind *kind, const Type *type, Iter *const *children, size_t count)
{
    Iter *it = call_take(call, sizeof *it + count * sizeof(Iter *));
    if (!it)
        return NULL;
    *it = (Iter){kind, type, RJ_UNBOUNDED, .count = count, .children = (Iter **)(it + 1), .step = 1};
    for (size_t k = 0; k < count; k++) {
        it->children[k] = children[k];
        if (!it->argument)
            it->argument = children[k]->argument;
    }
    return it;
}

Iter *iter_copy(Call *call, const Iter *it)
{
    Iter *copy = call_copy(call, it, sizeof *it);
    if (copy)
        copy->children = call_copy(call, it->children, it->count * sizeof(Iter *));
    return call_failed(call) ? NULL : copy;
}

static Iter *require(Call *call, Iter *segments, Iter *source, Length length)
{
    Iter *array = length.most ? temporary(call, number_type(RJ_U64), length) : NULL;
    const Prerequisite prerequisite = {segments, array, source, call->prerequisites};
    Prerequisite *needed = call_copy(call, &prerequisite, sizeof prerequisite);
    if (needed)
        call->prerequisites = needed;
    return array;
}

Iter *require_check(Call *call, Iter *segments, Length length)
{
    return require(call, segments, NULL, length);
}

Iter *require_copy(Call *call, Iter *source, Length length)
{
    return require(call, NULL, source, length);
}

Iter *iter_open(Call *call, const Node *node)
{
#define OPENER_ROW(node, opener, iterators) [node] = {opener, iterators},
    static const struct {
        Opener *open;
        size_t iterators;
    } table[FIRST_FUNCTOR_NODE] = {ITERATOR_KINDS(OPENER_ROW)};
    if (call_failed(call))
        return NULL;
    Iter *children[MAX_MEMBERS];
    children[0] = NULL;
    for (size_t k = 0; k < smaller(node->count, table[node->kind].iterators); k++)
        children[k] = iter_open(call, node->children[k]);
    Iter *it = call_failed(call) ? NULL : table[node->kind].open(call, node, children);
    if (it)
        it->argument = node->argument;
    return it;
}

size_t rj_length(rj_iter it)
{
    Call call;
    call_begin(&call);
    Buffers buffers;
    const Iter *opened = iter_open(&call, decode_alone(&call, &buffers, &it, false, "it"));
    const size_t length = opened ? opened->length : 0;
    call_end(&call);
    return length;
}

Iter *readable(Call *call, Iter *it)
{
    if (call_failed(call))
        return NULL;
    if (!it->kind->read)
        return call_fail(call, RJ_ERROR_ARGUMENT, it->argument, "%s cannot be read; use it only as an output",
                         it->kind->name);
    if (it->kind == &zip_kind && it->longest)
        return call_fail(call, RJ_ERROR_LENGTH, it->argument,
                         "the members of a zip differ in length, one having %zu elements; slice them to one length",
                         it->longest);
    if (it->kind == &zip_kind)
        require_condition(call, it->are_even);
    for (size_t k = 0; k < it->count; k++)
        if (!readable(call, it->children[k]))
            return NULL;
    return it;
}

Iter *accepting(Call *call, const Iter *out, const Type *given)
{
    if (call_failed(call))
        return NULL;
    if (given->kind == RJ_VOID && out->kind->node != NODE_DISCARD)
        return accepting(call, prefix(call, discard(call), length_in(out)), given);
    if (!out->kind->accept)
        return call_fail(call, RJ_ERROR_ARGUMENT, out->argument,
                         "%s cannot be written; pass an array as the output", out->kind->name);
    Iter *own = out->kind->accept(call, out, given);
    if (!own || types_equal(own->type, given))
        return own;
    return written_through(call, own, fit_conversion(call, out->argument, given, own->type));
}

Iter *as_written(Call *call, const Iter *it)
{
    Iter *copy = iter_copy(call, it);
    if (!copy)
        return NULL;
    if (is_array(copy))
        copy->array.original = false;
    for (size_t k = 0; k < it->count; k++)
        if (!(it->kind->only_read >> k & 1))
            copy->children[k] = as_written(call, it->children[k]);
    return call_failed(call) ? NULL : copy;
}

bool is_arrays(const Iter *it)
{
    bool all = is_array(it) || it->kind == &zip_kind;
    for (size_t k = 0; all && k < it->count; k++)
        all = is_arrays(it->children[k]);
    return all;
}

Reach child_reach(const Iter *it, size_t child, Reach reach)
{
    if (it->kind->elsewhere >> child & 1) {
        reach.map = reach.parallel && it->kind->node == NODE_PERMUTED ? it->children[1] : NULL;
        reach.parallel = false;
    }
    if (it->kind->only_read >> child & 1) {
        reach.reads = true;
        reach.writes = false;
    }
    return reach;
}

void visit_iter(Visitor *visitor, Iter *it, Reach reach)
{
    if (!it)
        return;
    for (size_t k = 0; k < it->count; k++)
        visit_iter(visitor, it->children[k], child_reach(it, k, reach));
    if (it->formula)
        visit_formula(visitor, it->formula);
    if (visitor->iter)
        visitor->iter(visitor, it, reach);
}

void visit_formula(Visitor *visitor, const Formula *formula)
{
    if (!formula)
        return;
    for (size_t k = 0; k < formula->count; k++) {
        const Term *term = formula->terms[k];
        if (term->kind != TERM_ELEMENT && term->kind != TERM_POINTER)
            continue;
        visit_iter(visitor, term->source,
                   (Reach){.reads = true, .writes = term->writes, .pointed = term->kind == TERM_POINTER});
    }
    if (visitor->formula)
        visitor->formula(visitor, formula);
}
