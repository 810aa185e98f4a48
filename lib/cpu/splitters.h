/* The step of a sample sort: splitters are drawn from a sorted sample, and a stable partition moves each element to
 * the bucket between two of them. */
#ifndef CPU_SPLITTERS_H
#define CPU_SPLITTERS_H

#include "lib/cpu/team.h"

/* How many elements are classified side by side. A worker's batch must hold this many. */
enum { CLASSIFIED = 512 };

typedef uint16_t Bucket;

/* Bucket b holds the elements from splitter b - 1 to below splitter b. Between two equal splitters it would be
 * empty, so it takes the elements that equal them instead. It then needs no sorting, however many they are. */
typedef struct {
    size_t levels;     /* There are 2^levels buckets, */
    char *elements;    /* and one splitter fewer. */
    bool *all_equal;   /* For each bucket. */
    bool has_ties;     /* Some bucket's elements are all equal. */
    unsigned pointers; /* A bit for each word of an element that seems to be a pointer. */
} Splitters;

static inline size_t bucket_count(const Splitters *splitters)
{
    return (size_t)1 << splitters->levels;
}

/* Where the k-th of `samples` is taken from `count` elements: at random, within the k-th of as many equal parts.
 * `samples` is a power of two. */
size_t sample_place(size_t k, size_t samples, size_t count);
/* How many of the `count` elements go before their predecessors. */
size_t count_descents(Worker *worker, const char *elements, size_t count);

/* Fills in all but `levels`, from a sample of `per_bucket` elements for each bucket. It sorts that, with `spare`.
 */
void choose_splitters(Worker *worker, Splitters *splitters, char *sample, char *spare, size_t per_bucket);

/* Moves `count` elements to `to`, where bucket b then lies from `bounds[b]` to below `bounds[b + 1]`. `buckets` is
 * room for one for each element. */
void partition(Worker *worker, const Splitters *splitters, const char *from, char *to, size_t count,
               Bucket *buckets, uint32_t *bounds);

#endif
