/* Merging evaluates the comparator once for each element and level, and so few elements leave those batches nearly
 * empty. Here one evaluation compares every pair, and an insertion sort then looks its answers up. */
#include "lib/cpu/sort.h"
#include "lib/job/sort.h"

static size_t pairs_among(size_t count)
{
    return count * (count - 1) / 2;
}

void cpu_plan_tiny_sort(const Step *step, TeamPlan *plan)
{
    /* The elements, the two sides of the pairs, and the answers. Listing pairs writes a row past their end. */
    footprint_add(&plan->footprint, step->sort.in->type, 4);
    plan->batch_length = pairs_among(step->length) + LONGEST_TINY_SORT;
}

/* Each row is written at the greatest length, which takes a few vector stores and no loop. The next row overwrites
 * what is too much. */
__attribute__((always_inline)) static inline void
list_pairs(char *restrict laters, char *restrict earliers, const char *restrict elements, size_t count, size_t size)
{
    for (size_t later = 1, first = 0; later < count; first += later * size, later++) {
        memcpy(earliers + first, elements, LONGEST_TINY_SORT * size);
        char value[MAX_SORTED_BYTES];
        memcpy(value, elements + later * size, size);
        for (size_t k = 0; k < LONGEST_TINY_SORT; k++)
            memcpy(laters + first + k * size, value, size);
    }
}

/* For each `later`, and each `earlier` below it, the answer at `pairs_among(later) + earlier` says whether the
 * later element goes first. */
static const bool *compare_all(const SortStep *sort, Batch *batch, const char *elements, size_t count)
{
    const Type *type = sort->in->type;
    const size_t pairs = pairs_among(count);
    char *laters = batch_take(batch, pairs + LONGEST_TINY_SORT, type);
    char *earliers = batch_take(batch, pairs + LONGEST_TINY_SORT, type);
    WITH_SIZE(type->size, list_pairs(laters, earliers, elements, count, bytes))
    const Column sides[] = {dense_column(laters, type), dense_column(earliers, type)};
    return (const bool *)column_dense(batch, evaluate(sort->before, batch, pairs, sides), sort->before->type,
                                      pairs);
}

void cpu_run_tiny_sort(const Step *step, Team *team)
{
    const SortStep *sort = &step->sort;
    const Type *type = sort->in->type;
    const Positions all = {.count = step->length};
    Batch *batch = fresh_batch(team->workers);
    char *elements = batch_take(batch, LONGEST_TINY_SORT, type);
    column_store(iter_read(sort->in, batch, all), type, all.count, elements, type->size);
    const bool *answers = compare_all(sort, batch, elements, all.count);

    /* Whatever the answers, this gives a permutation. */
    size_t order[LONGEST_TINY_SORT];
    for (size_t later = 0; later < all.count; later++) {
        const bool *goes_first = answers + pairs_among(later);
        size_t place = later;
        for (; place && goes_first[order[place - 1]]; place--)
            order[place] = order[place - 1];
        order[place] = later;
    }

    char *sorted = batch_take(batch, all.count, type);
    gather_elements(sorted, elements, type->size, order, all.count, type->size);
    iter_write(sort->out, batch, all, dense_column(sorted, type));
}
