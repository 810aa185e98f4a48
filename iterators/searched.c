/* Where each needle belongs in a sorted sequence: the number of its elements that the formula says to pass.
 *
 * A search narrows a window of places. It tries a step of half the width, and takes it if it may pass the
 * element at the step's end. The width then shrinks by the step either way, so a whole batch goes in lock step,
 * with no branch and with all its loads in flight. What a search finds in a sample is its window in the
 * next level. */
#include <string.h>

#include "iterators/kinds.h"

/* A haystack whose length is not fixed has one level, and that length is a further child. */
enum { NEEDLES, FIRST_LEVEL };

static const IterKind searched_kind;

Iter *sample_of(Call *call, Iter *level)
{
    const Length length = fixed_length(length_in(level).most / SEARCH_FANOUT);
    return viewed(call, level, (View){SEARCH_FANOUT - 1, SEARCH_FANOUT, length});
}

Iter *lower_bounds(Call *call, const Haystack *haystack, Iter *needles, Functor *before)
{
    if (call_failed(call))
        return NULL;
    Iter *children[FIRST_LEVEL + MAX_SEARCH_LEVELS] = {needles};
    memcpy(children + FIRST_LEVEL, haystack->levels, sizeof haystack->levels);
    Formula *passes = fit(call, before, USE_ORDER, haystack->levels[0]->type, needles->type);
    const size_t end = FIRST_LEVEL + haystack->count;
    Iter *exact_length = haystack->levels[0]->exact_length;
    if (exact_length)
        children[end] = exact_length;
    Iter *it = iter_new(call, &searched_kind, number_type(RJ_U64), children, end + (exact_length != NULL));
    if (it) {
        set_length(it, length_in(needles));
        it->word = end;
        it->formula = passes;
    }
    return it;
}

static Term *not_after(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    return term_not(builder, apply(builder, self->children[0], use, ARGUMENTS(arguments->at[1], arguments->at[0])));
}

Iter *upper_bounds(Call *call, const Haystack *haystack, Iter *needles, Functor *before)
{
    return before ? lower_bounds(call, haystack, needles, functor_recipe(call, not_after, before->argument, before))
                  : NULL;
}

static size_t levels_end(const Iter *it)
{
    return it->word;
}

static bool has_fixed_haystack(const Iter *it)
{
    return it->count == levels_end(it);
}

static size_t first_width(const Iter *it, Batch *batch, size_t level)
{
    if (level > FIRST_LEVEL)
        return SEARCH_FANOUT;
    return (has_fixed_haystack(it) ? it->children[level]->length : read_number(it->children[level + 1], batch)) + 1;
}

/* `probes` has room for a position for each needle. The batch is left as it was. */
static void try_step(const Iter *it, Batch *batch, const Iter *level, size_t length, size_t step, Column needles,
                     size_t count, size_t *passed, size_t *probes)
{
    char *const mark = batch->free;
    for (size_t i = 0; i < count; i++)
        probes[i] = smaller(passed[i] + step, length) - 1;
    const Column columns[] = {iter_read(level, batch, (Positions){0, count, probes}), needles};
    const char *passes =
        column_dense(batch, evaluate(it->formula, batch, count, columns), it->formula->type, count);
    for (size_t i = 0; i < count; i++)
        passed[i] += (size_t)passes[i] * (probes[i] + 1 - passed[i]);
    batch->free = mark;
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    const Column needles = iter_read(it->children[NEEDLES], batch, at);
    size_t *passed = memset(batch_take(batch, 2 * at.count, it->type), 0, at.count * sizeof *passed);
    for (size_t level = FIRST_LEVEL; level < levels_end(it); level++) {
        for (size_t i = 0; i < at.count; i++)
            passed[i] *= SEARCH_FANOUT;
        for (size_t width = first_width(it, batch, level); width > 1; width -= width / 2)
            try_step(it, batch, it->children[level], it->children[level]->length, width / 2, needles, at.count,
                     passed, passed + at.count);
    }
    return dense_column(passed, it->type);
}

/* Places of 32 bits take half the instructions. */
static unsigned place_bits(const Iter *it)
{
    return it->children[levels_end(it) - 1]->length <= INT32_MAX ? 32 : 64;
}

static void pack(const Iter *it, Packing *packing)
{
    pack_key(packing, place_bits(it) + has_fixed_haystack(it));
    for (size_t level = FIRST_LEVEL; level < levels_end(it); level++)
        pack_argument(packing, it->children[level]->length);
}

/* Only a window that a sample gave can reach past the end. */
static void text(const Iter *it, bool writes, Text *out)
{
    (void)writes;
    text_print(out, "typedef u%u Place; Place passed[N] = {};\n", place_bits(it));
    text_add(out, "Child0::Item needles[N]; Child0::read<WIDE>(p, i, needles);\n"
                  "const auto try_step = [&](auto level, Place step, Place end) { EACH(k, N) {\n"
                  "    const Place next = smaller(passed[k] + step, end);\n"
                  "    if (Formula::apply(p, get<decltype(level)>(p, next - 1), needles[k])) passed[k] = next; }\n"
                  "    return step; };\n");
    text_print(out,
               "ROLLED for (Place width = %s + 1; width > 1;)\n"
               "    width -= try_step(Child1(), width / 2, ~Place(0));\n",
               has_fixed_haystack(it) ? "p.word[WORD]" : "get<Child2>(p, 0)");
    for (size_t level = FIRST_LEVEL + 1; level < levels_end(it); level++)
        text_print(out,
                   "EACH(k, N) passed[k] *= %d;\n"
                   "UNROLL for (u32 step = %d; step; step /= 2) try_step(Child%zu(), step, p.word[WORD + %zu]);\n",
                   SEARCH_FANOUT, SEARCH_FANOUT / 2, level, level - FIRST_LEVEL);
    text_add(out, "EACH(k, N) x[k] = passed[k];");
}

static const IterKind searched_kind = {"searched",   NODE_SEARCHED, .elsewhere = ~1U, .only_read = ~0U,
                                       .read = read, .pack = pack,  .text = text};

/* ---- With hints ----
 *
 * Only a window is searched, which reaches one place beyond each hint. An answer at an edge of the window, unless
 * that is the sequence's own, shows that the hints were wrong. Then the full search answers. So it does for a wide
 * window, which would save little and may well be wrong. */

enum { LOWS = NEEDLES + 1, HIGHS, FULL_SEARCH, SEQUENCE, SEQUENCE_LENGTH };

static const IterKind hinted_kind;

Iter *with_hints(Call *call, Iter *search, Iter *lows, Iter *highs)
{
    if (call_failed(call))
        return NULL;
    Iter *sequence = search->children[levels_end(search) - 1];
    const Length length = length_in(search);
    Iter *children[] = {search->children[NEEDLES],
                        prefix(call, lows, length),
                        prefix(call, highs, length),
                        search,
                        sequence,
                        length_number(call, length_in(sequence))};
    Iter *it = iter_new(call, &hinted_kind, search->type, children, COUNT_OF(children));
    if (it) {
        set_length(it, length);
        it->formula = search->formula;
    }
    return it;
}

static size_t widest_window(const Iter *it)
{
    return it->children[SEQUENCE]->length / 256 + 16;
}

static const uint64_t *read_hints(const Iter *hints, Batch *batch, Positions at)
{
    return (const void *)column_dense(batch, iter_read(hints, batch, at), hints->type, at.count);
}

/* NULL if the hints do not serve. All windows of a batch are as wide as the widest. */
static const size_t *search_windows(const Iter *it, Batch *batch, Positions at)
{
    const uint64_t *lows = read_hints(it->children[LOWS], batch, at);
    const uint64_t *highs = read_hints(it->children[HIGHS], batch, at);
    const size_t length = read_number(it->children[SEQUENCE_LENGTH], batch);
    size_t *passed = batch_take(batch, 2 * at.count, it->type);
    size_t widest = 0;
    for (size_t i = 0; i < at.count; i++) {
        widest = larger(widest, highs[i] - lows[i]);
        passed[i] = smaller(lows[i] - (lows[i] > 0), length);
    }
    if (widest > widest_window(it) || !length)
        return NULL;

    const Column needles = iter_read(it->children[NEEDLES], batch, at);
    for (size_t width = widest + 3; width > 1; width -= width / 2)
        try_step(it, batch, it->children[SEQUENCE], length, width / 2, needles, at.count, passed,
                 passed + at.count);

    bool at_edge = false;
    for (size_t i = 0; i < at.count; i++) {
        const size_t begin = smaller(lows[i] - (lows[i] > 0), length);
        at_edge |= (passed[i] == begin && begin > 0) || (passed[i] == begin + widest + 2 && passed[i] < length);
    }
    return at_edge ? NULL : passed;
}

static Column read_hinted(const Iter *it, Batch *batch, Positions at)
{
    const size_t *found = search_windows(it, batch, at);
    return found ? dense_column(found, it->type) : iter_read(it->children[FULL_SEARCH], batch, at);
}

static void pack_hinted(const Iter *it, Packing *packing)
{
    pack_argument(packing, widest_window(it));
}

/* A thread's needles share one window, from the first one's low hint to the last one's high hint. */
static void hinted_text(const Iter *it, bool writes, Text *out)
{
    (void)writes;
    text_print(out, "typedef u%u Place;\n", place_bits(it->children[FULL_SEARCH]));
    text_add(
        out,
        "Child0::Item needles[N]; Child0::read<WIDE>(p, i, needles);\n"
        "const Place low = get<Child1>(p, i), high = get<Child2>(p, i + N - 1), length = get<Child5>(p, 0);\n"
        "const Place begin = low - (low > 0), end = smaller<Place>(high + 1, length);\n"
        "bool serves = begin <= end && end - begin <= p.word[WORD];\n"
        "Place passed[N]; EACH(k, N) passed[k] = begin;\n"
        "ROLLED for (Place width = serves ? end - begin + 1 : 0; width > 1; width -= width / 2) EACH(k, N)\n"
        "    if (Formula::apply(p, get<Child4>(p, passed[k] + width / 2 - 1), needles[k])) passed[k] += width / 2;\n"
        "EACH(k, N) { serves &= (passed[k] > begin || !begin) && (passed[k] < end || end == length); x[k] = passed[k]; }\n"
        "if (!serves) Child3::read<WIDE>(p, i, x);");
}

static const IterKind hinted_kind = {"searched",         NODE_SEARCHED_NEAR,  .elsewhere = ~0U << SEQUENCE,
                                     .only_read = ~0U,   .read = read_hinted, .pack = pack_hinted,
                                     .text = hinted_text};
