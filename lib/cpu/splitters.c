/* As in Super Scalar Sample Sort (Sanders and Winkel, 2004), a batch of elements goes through its binary searches
 * in lock step. So the test is evaluated on batches, no branch depends on what it says, and the cache misses of a
 * batch overlap. The buckets for ties are those of IPS4o (Axtmann, Witt, Ferizovic and Sanders, 2017). */
#include "lib/cpu/splitters.h"

#include <string.h>

#include "iterators/scramble.h"
#include "lib/cpu/merge_path.h"
#include "lib/cpu/tile_sort.h"

/* Of each object that an element points to. strcmp reads 32 bytes at once, and a struct's keys tend to come early.
 */
enum { PREFETCHED_BYTES = 48 };

/* So that WITH_SIZE's constant reaches the copies. */
#define INLINED static inline __attribute__((always_inline))

static const Type *type_of(const Worker *worker)
{
    return worker->team->step->sort.in->type;
}

/* Whether each of a batch of elements goes before its partner. It lasts until the next batch. */
static const bool *go_before(Worker *worker, const char *elements, const char *partners, size_t count)
{
    const Type *type = type_of(worker);
    fresh_batch(worker);
    return overtakes(worker, count, (Column[]){dense_column(elements, type), dense_column(partners, type)});
}

/* ---- Samples ---- */

size_t sample_place(size_t k, size_t samples, size_t count)
{
    const size_t bits = levels_for(samples);
    const uint64_t fraction = key_of(count + k) >> 32;
    return (k * count >> bits) + (fraction * (count >> bits) >> 32);
}

size_t count_descents(Worker *worker, const char *elements, size_t count)
{
    const size_t size = type_of(worker)->size;
    size_t descents = 0;
    for (size_t first = 1; first < count; first += STREAMS) {
        const size_t length = smaller(STREAMS, count - first);
        const bool *descends = go_before(worker, elements + first * size, elements + (first - 1) * size, length);
        for (size_t k = 0; k < length; k++)
            descents += descends[k];
    }
    return descents;
}

/* ---- Prefetching ----
 * What a test reads is not known, but it is likely to be what its elements point to. A wrong guess costs only time.
 */

static uint64_t word_at(const char *element, size_t word)
{
    uint64_t value = 0;
    memcpy(&value, element + word * sizeof value, sizeof value);
    return value;
}

static unsigned find_pointers(const Type *type, const char *element)
{
    unsigned pointers = 0;
    for (size_t word = 0; !is_number(type) && word < type->size / sizeof(uint64_t); word++)
        pointers |= (unsigned)could_be_address(word_at(element, word)) << word;
    return pointers;
}

static void prefetch_targets(unsigned pointers, const char *elements, size_t first, size_t end, size_t size)
{
    for (; pointers; pointers &= pointers - 1)
        for (size_t k = first; k < end; k++) {
            const uint64_t target = word_at(elements + k * size, (size_t)__builtin_ctz(pointers));
            __builtin_prefetch((const void *)target);
            __builtin_prefetch((const void *)(target + PREFETCHED_BYTES - 1));
        }
}

/* ---- Choosing splitters ---- */

static void find_ties(Worker *worker, Splitters *splitters)
{
    const size_t size = type_of(worker)->size;
    const size_t last = bucket_count(splitters) - 1;
    splitters->all_equal[0] = false;
    splitters->all_equal[last] = false;
    splitters->has_ties = false;
    for (size_t first = 1; first < last; first += STREAMS) {
        const size_t length = smaller(STREAMS, last - first);
        const char *uppers = splitters->elements + first * size;
        const bool *ascends = go_before(worker, uppers - size, uppers, length);
        for (size_t k = 0; k < length; k++) {
            splitters->all_equal[first + k] = !ascends[k];
            splitters->has_ties |= !ascends[k];
        }
    }
}

void choose_splitters(Worker *worker, Splitters *splitters, char *sample, char *spare, size_t per_bucket)
{
    const size_t size = type_of(worker)->size;
    const size_t samples = per_bucket * bucket_count(splitters);
    const char *sorted = sort_stretches(worker, ONE_RUN(0, samples), sample, spare, samples);
    for (size_t k = 1; k < bucket_count(splitters); k++)
        memcpy(splitters->elements + (k - 1) * size, sorted + k * per_bucket * size, size);
    find_ties(worker, splitters);
    splitters->pointers = find_pointers(type_of(worker), sorted);
}

/* ---- Classifying ---- */

/* An element's bucket is one of the `2 * half` from `buckets[k]` on. Shows it the splitter between the halves. */
INLINED void show_middles(const Bucket *buckets, size_t half, const char *splitters, char *restrict partners,
                          size_t count, size_t bytes)
{
    const char *middles = splitters + (half - 1) * bytes;
#pragma GCC unroll 4
    for (size_t k = 0; k < count; k++)
        memcpy(partners + k * bytes, middles + buckets[k] * bytes, bytes);
}

static void take_halves(Bucket *restrict buckets, Bucket half, const uint8_t *is_lower, size_t count)
{
    for (size_t k = 0; k < count; k++)
        buckets[k] += (Bucket)(half & (is_lower[k] - 1));
}

/* An element that equals tied splitters has gone past them all, and steps back. */
static void classify_ties(Worker *worker, const Splitters *splitters, const char *elements, size_t count,
                          Bucket *buckets)
{
    const Type *type = type_of(worker);
    size_t suspects[CLASSIFIED] = {0};
    size_t lowers[CLASSIFIED];
    size_t suspect_count = 0;
    for (size_t k = 0; k < count; k++) {
        suspects[suspect_count] = k;
        lowers[suspect_count] = larger(buckets[k], 1) - 1;
        suspect_count += splitters->all_equal[lowers[suspect_count]];
    }
    if (!suspect_count)
        return;

    /* It equals the splitter below it unless that goes before it. */
    Batch *batch = fresh_batch(worker);
    char *const sides[] = {batch_take(batch, suspect_count, type), batch_take(batch, suspect_count, type)};
    gather_elements(sides[0], splitters->elements, type->size, lowers, suspect_count, type->size);
    gather_elements(sides[1], elements, type->size, suspects, suspect_count, type->size);
    const bool *is_above =
        overtakes(worker, suspect_count, (Column[]){dense_column(sides[0], type), dense_column(sides[1], type)});
    for (size_t k = 0; k < suspect_count; k++)
        buckets[suspects[k]] -= !is_above[k];
}

/* Of one batch. The `following` elements are those of the next. */
static void classify(Worker *worker, const Splitters *splitters, const char *elements, size_t count,
                     size_t following, Bucket *buckets)
{
    const Type *type = type_of(worker);
    Batch *batch = fresh_batch(worker);
    char *partners = batch_take(batch, count, type);
    char *const mark = batch->free;
    const Column columns[] = {dense_column(elements, type), dense_column(partners, type)};
    const size_t share = divide_up(following, splitters->levels);
    memset(buckets, 0, count * sizeof *buckets);
    for (size_t level = 0; level < splitters->levels; level++) {
        /* The processor can wait for only a few lines at once, so each level asks for a share of the next batch's.
         */
        prefetch_targets(splitters->pointers, elements, count + level * share,
                         count + smaller((level + 1) * share, following), type->size);

        /* One step of each binary search. */
        const size_t half = bucket_count(splitters) >> (level + 1);
        WITH_SIZE(type->size, show_middles(buckets, half, splitters->elements, partners, count, bytes))
        batch->free = mark;
        take_halves(buckets, (Bucket)half, (const uint8_t *)overtakes(worker, count, columns), count);
    }
    if (splitters->has_ties)
        classify_ties(worker, splitters, elements, count, buckets);
}

/* ---- Partitioning ---- */

INLINED void scatter(const char *from, char *to, size_t count, const Bucket *buckets, uint32_t *ends, size_t bytes)
{
    for (size_t k = count; k--;)
        memcpy(to + --ends[buckets[k]] * bytes, from + k * bytes, bytes);
}

void partition(Worker *worker, const Splitters *splitters, const char *from, char *to, size_t count,
               Bucket *buckets, uint32_t *bounds)
{
    const size_t size = type_of(worker)->size;
    for (size_t first = 0; first < count; first += CLASSIFIED) {
        const size_t end = smaller(first + CLASSIFIED, count);
        classify(worker, splitters, from + first * size, end - first, smaller(CLASSIFIED, count - end),
                 buckets + first);
    }

    /* A counting sort. Each bucket is filled from its end, which leaves its bound at its beginning. */
    memset(bounds, 0, (bucket_count(splitters) + 1) * sizeof *bounds);
    for (size_t k = 0; k < count; k++)
        bounds[buckets[k]]++;
    for (size_t bucket = 1; bucket <= bucket_count(splitters); bucket++)
        bounds[bucket] += bounds[bucket - 1];
    WITH_SIZE(size, scatter(from, to, count, buckets, bounds, bytes))
}
