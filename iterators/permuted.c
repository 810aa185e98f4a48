/* `source[map[i]]`. A bad index is noted, and then reads element 0 or writes nothing. */
#include <stdatomic.h>

#include "iterators/kinds.h"

/* Only a scatter that needs claims has the third child: a bitmap of the source's indices or, where that would be
 * much the larger, a hash set of those that have been written. */
enum { SOURCE, MAP, CLAIMS };
enum { LENGTH, HASH_MASK };

/* In place of an index that is not to be written. */
#define SKIPPED SIZE_MAX

static const IterKind permuted_kind;

rj_iter rj_permuted(rj_iter it, rj_iter indices)
{
    return describe_iter(&(Draft){NODE_PERMUTED, .children = {&it, &indices}});
}

static Iter *as_indices(Call *call, Iter *map)
{
    if (!readable(call, map))
        return NULL;
    if (!is_integer(map->type))
        return call_fail(call, RJ_ERROR_TYPE, map->argument, "an index is %s; use integers",
                         type_name(map->type).text);
    return converted(call, without_wide_integers(call, map), number_type(RJ_U64));
}

Iter *permuted_within(Call *call, Iter *it, Iter *map, size_t length)
{
    map = as_indices(call, map);
    Iter *result = map ? iter_new(call, &permuted_kind, it->type, (Iter *[]){it, map}, 2) : NULL;
    if (!result)
        return NULL;
    set_length(result, length_in(map));
    result->words[LENGTH] = smaller(length, PTRDIFF_MAX); /* A negative index has become one past this. */
    if (map->argument)
        result->argument = map->argument;
    return result;
}

Iter *permuted(Call *call, Iter *it, Iter *map)
{
    if (call_failed(call))
        return NULL;
    if (it->exact_length)
        map = indices_below(call, as_indices(call, map), length_in(it));
    return permuted_within(call, it, map, it->length);
}

Iter *open_permuted(Call *call, const Node *node, Iter *const *children)
{
    (void)node;
    return permuted(call, children[SOURCE], children[MAP]);
}

static Iter *accept(Call *call, const Iter *it, const Type *given)
{
    return permuted_within(call, accepting(call, it->children[SOURCE], given), it->children[MAP],
                           it->words[LENGTH]);
}

static const char *blamed(const Iter *it)
{
    return it->children[MAP]->argument ? it->children[MAP]->argument : it->argument;
}

static bool verify(Call *call, const Iter *it)
{
    const DataError error = {DATA_ERROR_NOTHING_TO_SELECT, .argument = blamed(it)};
    return it->children[SOURCE]->length ||
           require_at_most(call, length_in(it), fixed_length(0), DATA_ERROR_NOTHING_TO_SELECT, error.argument) ||
           data_error_check(&error, &call->fault);
}

static bool can_fail(const Iter *it)
{
    return !it->children[MAP]->kind->one_to_one;
}

/* ---- Claims ---- */

bool needs_claims(const Iter *out)
{
    return out->kind == &permuted_kind && out->count == CLAIMS && !out->children[MAP]->kind->one_to_one &&
           out->length > 1 && stores_for_element(out->children[SOURCE]) > 1;
}

void require_claims(Call *call, Iter *out)
{
    const size_t bitmap_words = out->words[LENGTH] / 64 + 1;
    const size_t hash_words = (size_t)2 << levels_for(smaller(out->length, bitmap_words));
    Iter *table = require_copy(call, size_constant(call, 0), fixed_length(smaller(bitmap_words, hash_words)));
    Iter **children =
        call_copy(call, (Iter *[]){out->children[SOURCE], out->children[MAP], table}, sizeof(Iter *[3]));
    if (!children)
        return;
    out->children = children;
    out->count = CLAIMS + 1;
    out->words[HASH_MASK] = hash_words < bitmap_words ? hash_words - 1 : 0;
}

/* True for the first to ask for an index. The kernels' claim_index does the same. */
static bool claim(const Iter *it, const Batch *batch, uint64_t index)
{
    _Atomic uint64_t *table = (void *)array_address(it->children[CLAIMS], batch->bases);
    const uint64_t mask = it->words[HASH_MASK];
    const uint64_t bit = (uint64_t)1 << index % 64;
    if (!mask)
        return !(atomic_fetch_or_explicit(table + index / 64, bit, memory_order_relaxed) & bit);
    for (uint64_t slot = index * 0x9E3779B97F4A7C15 >> __builtin_clzll(mask);; slot = (slot + 1) & mask) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(table + slot, &held, index + 1))
            return true;
        if (held == index + 1)
            return false;
    }
}

/* ---- On the CPU ---- */

/* The map's indices, with `instead` for each bad one. `all_good` says whether there was none. */
static size_t *mapped(const Iter *it, Batch *batch, Positions at, size_t instead, bool *all_good)
{
    const Iter *map = it->children[MAP];
    size_t *list = (void *)column_copy(batch, iter_read(map, batch, at), map->type, at.count);
    *all_good = true;
    for (size_t i = 0, end = it->words[LENGTH]; i < at.count; i++) {
        if (list[i] < end)
            continue;
        data_error_note(&batch->error, DATA_ERROR_INDEX, blamed(it), list[i], end);
        list[i] = instead;
        *all_good = false;
    }
    return list;
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    bool all_good = true;
    const size_t *list = mapped(it, batch, at, 0, &all_good);
    return iter_read(it->children[SOURCE], batch, (Positions){0, at.count, list});
}

static void write(const Iter *it, Batch *batch, Positions at, Column column)
{
    const Iter *source = it->children[SOURCE];
    bool writes_all = true;
    size_t *list = mapped(it, batch, at, SKIPPED, &writes_all);
    for (size_t i = 0; it->count > CLAIMS && i < at.count; i++) {
        if (list[i] == SKIPPED || claim(it, batch, list[i]))
            continue;
        list[i] = SKIPPED;
        writes_all = false;
    }
    if (writes_all) {
        iter_write(source, batch, (Positions){0, at.count, list}, column);
        return;
    }

    /* Each stretch between those that are skipped. */
    char *const mark = batch->free;
    for (size_t first = 0, end = 0; first < at.count; first = end + 1) {
        for (end = first; end < at.count && list[end] != SKIPPED;)
            end++;
        if (end > first)
            iter_write(source, batch, (Positions){0, end - first, list + first},
                       column_from(batch, column, it->type, first));
        batch->free = mark;
    }
}

/* ---- On the GPU ---- */

static void pack(const Iter *it, Packing *packing)
{
    pack_argument(packing, it->words[LENGTH]);
    pack_argument(packing, (uintptr_t)blamed(it));
    if (it->count > CLAIMS)
        pack_argument(packing, it->words[HASH_MASK]);
}

static void write_text(const Iter *it, Text *out)
{
    text_add(out, "EACH(k, N) { bool wanted = at[k] < p.word[WORD];\n");
    if (it->count > CLAIMS)
        text_add(out, "wanted = wanted && claim_index((u64 *)p.word[Child2::WORD], p.word[WORD + 2], at[k]);\n");
    text_add(out, "if (wanted) put<Child0>(p, at[k], x[k]); }\n");
}

/* The report comes last, so that no branch stands between the accesses and they are all in flight at once. */
static void text(const Iter *it, bool writes, Text *out)
{
    text_add(out, "u64 at[N]; Child1::read<WIDE>(p, i, at);\n");

    /* The places of rj_pitched are those of its own array, and need no check. */
    if (it->children[MAP]->kind->node == NODE_PITCHED) {
        text_add(out,
                 writes ? "EACH(k, N) put<Child0>(p, at[k], x[k]);" : "EACH(k, N) x[k] = get<Child0>(p, at[k]);");
        return;
    }

    text_add(out, "u64 highest = 0; EACH(k, N) highest = larger(highest, at[k]);\n");
    if (writes)
        write_text(it, out);
    else
        text_add(out, "EACH(k, N) x[k] = get<Child0>(p, at[k] < p.word[WORD] ? at[k] : 0);\n");
    text_add(
        out,
        "if (highest >= p.word[WORD]) report_error(p.header, DATA_ERROR_INDEX, p.word[WORD + 1], highest, p.word[WORD]);");
}

static const IterKind permuted_kind = {"rj_permuted",
                                       NODE_PERMUTED,
                                       .elsewhere = 1 << SOURCE | 1 << CLAIMS,
                                       .only_read = 1 << MAP | 1 << CLAIMS,
                                       .accept = accept,
                                       .verify = verify,
                                       .can_fail = can_fail,
                                       .read = read,
                                       .write = write,
                                       .pack = pack,
                                       .text = text};
