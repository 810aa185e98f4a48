#include "lib/job/sort_proxy.h"

#include "lib/job/excerpt.h"
#include "lib/job/rehearsal.h"
#include "lib/job/sort.h"

enum {
    /* Keys of up to this size cost less to carry along than to gather afterwards. */
    MOST_CARRIED_BYTES = 16,
    /* A shorter sort takes less time than it would to translate its comparator. */
    SHORTEST_FOR_EXCERPT = 8192,
};

/* ---- By a key ---- */

/* The words of the SortKey of the order `self->children[0]`, with their flips applied, so that they ascend. */
static Term *ascending_words(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    SortKey key = {0};
    Term *all = key_words(builder, self->children[0], arguments->at[0], &key);
    if (!all)
        return NULL;
    Term *words[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < key.count; k++) {
        const rj_kind kind = key.bytes[k] <= sizeof(uint32_t) ? RJ_U32 : RJ_U64;
        Term *word = term_convert(builder, key.count == 1 ? all : term_member(builder, all, k), number_type(kind));
        words[k] = term_operation(builder, OP_XOR, word, term_literal(builder, kind, key.flips[k]));
    }
    return key.count == 1 ? words[0] : term_zip(builder, words, key.count);
}

static bool any_call(const Term *call, const void *state)
{
    (void)call;
    (void)state;
    return true;
}

/* Whether computing them from what lies in a gap could show. */
static bool may_go_wrong(Iter *words)
{
    return step_can_fail(&(Step){PRIMITIVE_COPY, .copy.in = words}, any_call, NULL);
}

static Proxy by_key(Call *call, Iter *keys, Functor *before, bool has_gaps)
{
    if (!has_key(call, before, keys->type))
        return (Proxy){0};
    Iter *words = transformed(call, keys, functor_recipe(call, ascending_words, before->argument, before), USE_MAP);
    if (!words || (has_gaps && may_go_wrong(words)))
        return (Proxy){0};
    return (Proxy){words, functor_builtin(call, RJ_LESS)};
}

/* ---- By what the comparator reads ---- */

static Proxy by_excerpt(Call *call, Iter *keys, Functor *before)
{
    const bool is_long = keys->length >= SHORTEST_FOR_EXCERPT;
    const Formula *order = is_long ? fit(call, before, USE_ORDER, keys->type, keys->type) : NULL;
    const Excerpt excerpt = order ? excerpt_for(call, order, MAX_SORTED_BYTES) : (Excerpt){0};
    if (!excerpt.take)
        return (Proxy){0};
    return (Proxy){transformed(call, keys, excerpt.take, USE_MAP), functor_by(call, excerpt.rebuild, before)};
}

/* ---- The choice ---- */

static bool fits_with_index(Call *call, const Iter *it)
{
    const Type *pair = zip_type(call, (const Type *[]){it->type, index_type(it->length)}, 2);
    return pair && pair->size <= MAX_SORTED_BYTES;
}

static bool is_narrower(Call *call, Proxy proxy, const Iter *keys)
{
    return proxy.it && proxy.it->type->size < keys->type->size && fits_with_index(call, proxy.it);
}

Proxy sort_proxy(Call *call, Iter *keys, Functor *before, bool has_gaps)
{
    if (call_failed(call))
        return (Proxy){0};
    if (keys->type->size > MOST_CARRIED_BYTES) {
        const Proxy words = by_key(call, keys, before, has_gaps);
        if (is_narrower(call, words, keys))
            return words;
        const Proxy bytes = by_excerpt(call, keys, before);
        if (is_narrower(call, bytes, keys))
            return bytes;
    }
    return (Proxy){fits_with_index(call, keys) ? keys : NULL, before};
}
