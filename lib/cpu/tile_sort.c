#include "lib/cpu/tile_sort.h"

#include <string.h>

#include "lib/cpu/merge_path.h"

char *load_tile(Worker *worker, const Iter *it, size_t first, size_t end, char *to)
{
    for (; first < end; first += worker->team->batch_length) {
        const Positions at = batch_from(worker->team, first, end);
        column_store(iter_read(it, fresh_batch(worker), at), it->type, at.count, to, it->type->size);
        to += at.count * it->type->size;
    }
    return to;
}

void store_tile(Worker *worker, const Iter *it, size_t first, size_t end, const char *from)
{
    for (; first < end; first += worker->team->batch_length) {
        const Positions at = batch_from(worker->team, first, end);
        iter_write(it, fresh_batch(worker), at, dense_column(from, it->type));
        from += at.count * it->type->size;
    }
}

/* Merges the 2^level runs of a stretch in pairs. They are as equal as can be, so that the streams end together. */
static void add_level(Merger *merger, size_t first, size_t count, size_t level)
{
    for (size_t at = 0; at < count << level; at += 2 * count)
        merger_add(merger, first + (at >> level), first + ((at + count) >> level),
                   first + ((at + 2 * count) >> level));
}

/* Short stretches join in late, so that all end together. Until then they, like the gaps, lie in both arrays. */
char *sort_stretches(Worker *worker, Runs stretches, char *tile, char *spare, size_t count)
{
    char *const arrays[] = {tile, spare};
    size_t longest = 1;
    size_t side = 0;
    for (size_t s = 0; s < stretches.count; s++)
        longest = larger(longest, stretches.ends[s] - stretches.begins[s]);
    if (longest < count)
        memcpy(spare, tile, count * worker->team->step->sort.in->type->size);
    for (size_t level = levels_for(longest); level; level--, side ^= 1) {
        Merger merger;
        merger_begin(&merger, worker, arrays[side], arrays[side ^ 1], count);
        for (size_t s = 0; s < stretches.count; s++) {
            const size_t length = stretches.ends[s] - stretches.begins[s];
            if (2 * length > (size_t)1 << level)
                add_level(&merger, stretches.begins[s], length, level);
        }
        merger_finish(&merger);
    }
    return arrays[side];
}
