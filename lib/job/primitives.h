/* The primitives that algorithms are composed of. Each function checks lengths, settles types and adds a step.
 * Empty input is dealt with here, so a backend never meets it. step.h says what each step does. */
#ifndef JOB_PRIMITIVES_H
#define JOB_PRIMITIVES_H

#include "lib/job/folding.h"
#include "lib/job/lengths.h"

/* `out[i] = in[i]`, reading each element exactly once. With a mask of bools, only where that is true. */
void add_copy(Call *call, Iter *in, Iter *out);
void add_masked_copy(Call *call, Iter *in, Iter *mask, Iter *out);
/* A copy that also works in place if element i of `in` reads what `out` has at i - 1. */
void add_copy_of_previous(Call *call, Iter *in, Iter *out);
/* A copy where `in` is the elements of `out` in another order. If it fails, it writes nothing. */
void add_exchange(Call *call, Iter *in, Iter *out);
/* `out[0] = 0` */
void add_zero(Call *call, Iter *out);
/* Copies a bounded input to a new temporary. */
Iter *copy_of(Call *call, Iter *it);

/* `out[0] = init[0] op in[0] op in[1]...` With NULL for `init`, `in` must not be empty. */
void add_reduce(Call *call, Iter *in, Iter *init, const Functor *op, Iter *out);
/* The same with no init, but `out[0] = otherwise[0]` if `in` is empty. */
void add_reduce_or(Call *call, Iter *in, Iter *otherwise, const Functor *op, Iter *out);

typedef struct {
    Iter *in, *out;
    const Functor *op;
    Iter *init; /* The leftmost operand of each run. An exclusive scan must have it. */
    bool exclusive;
    Iter *keys; /* With these two, a run ends where `same(keys[i - 1], keys[i])` fails. */
    const Functor *same;
} Scan;

void add_scan(Call *call, Scan scan);

typedef struct {
    Iter *keys;
    const Functor *keep; /* One of these two: keeps the keys for which `keep` holds, */
    const Functor *same; /* or the first of each run. */
    Iter *keys_out;
    Iter *rest;   /* Optional: receives the other keys. */
    Iter *values; /* Optional, with `same`: each run's values are reduced by `op` into `out`. */
    const Functor *op;
    Iter *out;
    Iter *count; /* Receives the number kept, even if an output proves too short for it. */
} Compaction;

void add_compaction(Call *call, Compaction given);

/* A backend reads keys of up to this size before it tells later tiles their count, and never again. Keys only move
 * toward the front, so such keys are compacted in place. */
enum { MAX_HELD_KEY_BYTES = 64 };

/* `out[0]` is the index of the first true among the bools `hits`, or their length. */
void add_find(Call *call, Iter *hits, Iter *out);

/* ---- Parts, for primitives in other files ---- */

/* One member of an input of zips. Of an rj_zip it reads only that member. */
Iter *member_of(Call *call, Iter *it, size_t k);
/* Picks the accumulator, and fills in `fold`. Returns the output that is to take the accumulator. */
Iter *fit_fold(Call *call, Fold *fold, Folding folding);
/* Adds a step, or if its input is empty a copy of the one element of `in` to `out`. */
void add_step_or_copy(Call *call, Step step, Iter *in, Iter *out);
/* The same with a copy of 0. */
void add_step_or_zero(Call *call, Step step, Iter *out);
/* What add_scan adds. */
Step scan_step(Call *call, Scan given);

#endif
