/* `source[map[i]]`. A bad index is noted and replaced by 0, so nothing outside the source is ever touched. */
#include "iterators/kinds.h"

enum { SOURCE, MAP };

static const IterKind permuted_kind;

rj_iter rj_permuted(rj_iter it, rj_iter indices)
{
    return describe_iter(&(Draft){NODE_PERMUTED, .children = {&it, &indices}});
}

Iter *permuted_within(Call *call, Iter *it, Iter *map, size_t length)
{
    if (!readable(call, map)) return NULL;
    if (!is_integer(map->type))
        return call_fail(call, RJ_ERROR_TYPE, map->argument, "an index is %s; use integers",
                         type_name(map->type).text);
    Iter *result =
        iter_new(call, &permuted_kind, it->type, (Iter *[]){it, converted(call, map, number_type(RJ_U64))}, 2);
    if (!result) return NULL;
    result->length = map->length;
    result->word = smaller(length, PTRDIFF_MAX); /* A negative index has become one past this. */
    if (map->argument) result->argument = map->argument;
    return result;
}

Iter *permuted(Call *call, Iter *it, Iter *map)
{
    return it ? permuted_within(call, it, map, it->length) : NULL;
}

Iter *open_permuted(Call *call, const Node *node, Iter *const *children)
{
    (void)node;
    return permuted(call, children[SOURCE], children[MAP]);
}

static Iter *accept(Call *call, const Iter *it, const Type *given)
{
    return permuted_within(call, accepting(call, it->children[SOURCE], given), it->children[MAP], it->word);
}

static const char *blamed(const Iter *it)
{
    return it->children[MAP]->argument ? it->children[MAP]->argument : it->argument;
}

static bool verify(Call *call, const Iter *it)
{
    if (it->children[SOURCE]->length || !it->length) return true;
    return call_fail(call, RJ_ERROR_RANGE, blamed(it), "an index selects from an empty sequence; give it elements");
}

static Positions mapped(const Iter *it, Batch *batch, Positions at)
{
    const Iter *map = it->children[MAP];
    size_t *list = (void *)column_copy(batch, iter_read(map, batch, at), map->type, at.count);
    for (size_t i = 0, end = it->word; i < at.count; i++) {
        if (list[i] < end) continue;
        trouble_note(&batch->trouble, TROUBLE_INDEX, blamed(it), list[i], end);
        list[i] = 0;
    }
    return (Positions){.count = at.count, .list = list};
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    return iter_read(it->children[SOURCE], batch, mapped(it, batch, at));
}

static void write(const Iter *it, Batch *batch, Positions at, Column column)
{
    iter_write(it->children[SOURCE], batch, mapped(it, batch, at), column);
}

static void pack(const Iter *it, Packing *packing)
{
    pack_argument(packing, it->word);
    pack_argument(packing, (uintptr_t)blamed(it));
}

/* The report comes last, so that no branch stands between the accesses and they are all in flight at once. */
static void text(const Iter *it, bool writes, Text *out)
{
    (void)it;
    text_add(out, "u64 at[N], highest = 0; Child1::read<WIDE>(p, i, at);\n"
                  "EACH(k, N) { highest = larger(highest, at[k]); if (at[k] >= p.word[WORD]) at[k] = 0; }\n");
    text_add(out,
             writes ? "EACH(k, N) put<Child0>(p, at[k], x[k]);\n" : "EACH(k, N) x[k] = get<Child0>(p, at[k]);\n");
    text_add(
        out,
        "if (highest >= p.word[WORD]) note_trouble(p.header, TROUBLE_INDEX, p.word[WORD + 1], highest, p.word[WORD]);");
}

static const IterKind permuted_kind = {
    "rj_permuted",    NODE_PERMUTED, .elsewhere = 1 << SOURCE, .only_read = 1 << MAP, .accept = accept,
    .verify = verify, .read = read,  .write = write,           .pack = pack,          .text = text};
