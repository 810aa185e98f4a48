/* The input is cut into rows, and each row's least element is found, in one read. The first k elements lie in the k
 * rows whose least ones come first: any other row's elements have k before them, one in each of those. */
#include "lib/job/shortlist.h"

#include "lib/job/rows.h"
#include "lib/job/sort.h"

/* With fewer elements, or shorter rows, one sort of everything takes less time than these steps. */
enum { SHORTEST_INPUT = 1 << 18, SHORTEST_ROW = 4 };

static Iter *least_of_rows(Call *call, Iter *in, size_t count, size_t width, Functor *before)
{
    Iter *least = temporary(call, in->type, fixed_length(count));
    add_reduce_of_segments(call, row_segments(call, in->argument, count, width),
                           (SegmentedReduction){in, least, .op = functor_least(call, before)});
    return least;
}

/* The numbers of the `k` rows with the least elements, in ascending order. */
static Iter *best_rows(Call *call, Iter *least, size_t k, Functor *before)
{
    if (call_failed(call))
        return NULL;
    Iter *numbers = temporary(call, index_type(least->length), length_in(least));
    Iter *best = sliced(call, numbers, 0, k);
    add_argsort(call, least, before, numbers);
    add_sort(call, (Sort){best, .before = functor_builtin(call, RJ_LESS)});
    return best;
}

/* Of an index, and the bound width: its place in the row that `children[0]` gives in place of its own. */
static Term *in_other_row(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *index = arguments->at[0];
    Term *width = arguments->at[1];
    Term *own = term_operation(builder, OP_DIVIDE, index, width);
    Term *other = term_convert(builder, apply(builder, self->children[0], use, ARGUMENTS(own)), index->type);
    Term *distance = term_operation(builder, OP_MULTIPLY, term_operation(builder, OP_MINUS, other, own), width);
    return term_operation(builder, OP_PLUS, index, distance);
}

static Iter *elements_of_rows(Call *call, Iter *in, Iter *numbers, size_t width)
{
    if (call_failed(call))
        return NULL;
    Functor *move = functor_recipe(call, in_other_row, in->argument, functor_lookup(call, numbers));
    Iter *map = transformed(call, indices(call, fixed_length(numbers->length * width)),
                            functor_bind(call, move, size_constant(call, width)), USE_MAP);
    return permuted(call, in, map);
}

/* About the square root of `length / k`, so that the two sorts are equally long. */
static size_t row_width(size_t length, size_t k)
{
    return (size_t)1 << levels_for(length / k + 1) / 2;
}

bool suits_shortlist(const Iter *in, size_t k)
{
    return k && !in->exact_length && in->length >= SHORTEST_INPUT && row_width(in->length, k) >= SHORTEST_ROW;
}

Iter *shortlist(Call *call, Iter *in, size_t k, Functor *before)
{
    if (call_failed(call))
        return NULL;
    const size_t width = row_width(in->length, k);
    const size_t count = in->length / width;
    const size_t rest = in->length % width;
    Iter *best = best_rows(call, least_of_rows(call, in, count, width, before), k, before);
    Iter *list = temporary(call, in->type, fixed_length(k * width + rest));
    add_copy(call, elements_of_rows(call, in, best, width), sliced(call, list, 0, k * width));
    add_copy(call, sliced(call, in, count * width, rest), sliced(call, list, k * width, rest));
    return list;
}
