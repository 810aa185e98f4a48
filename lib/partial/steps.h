/* What libramjet-mpi needs of the core beyond its public functions: the types of a call, partial results in the
 * accumulator's own form, and memory. Nothing here knows MPI.
 *
 * The core exports all of it as one table, which is no part of the ABI. Both libraries must be of one release. */
#ifndef PARTIAL_STEPS_H
#define PARTIAL_STEPS_H

#include <ramjet/ramjet.h>

#include "lib/core/fault.h"

/* ---- The types of elements ---- */

enum { MOST_SHAPE_NODES = 128 };

/* A zip of so many members, or with none a column: elements of one type. */
typedef struct {
    size_t members;
    rj_type type;
    char *array; /* Where a column lies, if the iterator has it as a dense array. */
} ShapeNode;

/* An element's type as a tree, in prefix order. */
typedef struct {
    size_t count;
    ShapeNode nodes[MOST_SHAPE_NODES];
} Shape;

/* ---- One rank's part of a reduction or a scan ---- */

typedef enum {
    FOLD_REDUCE,
    FOLD_INCLUSIVE_SCAN,
    FOLD_EXCLUSIVE_SCAN,
    FOLD_SCAN_BY_KEY,
    FOLD_REDUCE_BY_KEY
} FoldKind;

typedef struct {
    /* The user's arguments. Those that the kind of call lacks are NULL. */
    FoldKind kind;
    const rj_iter *keys, *values, *keys_out, *out, *init;
    const rj_functor *same, *op;

    /* What inspect_fold finds. */
    size_t length;
    uint64_t signature;   /* Equal on ranks whose types agree. */
    size_t partial_bytes; /* Only these steps understand a partial result. */
    rj_type partial_type; /* It is one accumulator, or by rj_exact_plus an rj_exact_sum for each member. */
    bool scans_floats;    /* It is a prefix sum of floats, which must never fall. */
    Shape key;
} FoldPart;

/* Partial results in host memory, in the sequence's order. */
typedef struct {
    const void *at;
    size_t count;
} Partials;

/* A part divides into a head, which goes on with an earlier rank's run; whole runs; and a tail, which begins a run
 * that a later rank may go on with. Each may be empty. A part without keys is all head. */
typedef struct {
    size_t head_end, tail_begin;
} Pieces;

/* ---- One rank's part of a sort ---- */

typedef struct {
    const rj_iter *keys, *values; /* The second may be NULL. */
    const rj_functor *before;

    /* What inspect_sort finds. */
    size_t length;
    uint64_t signature;
    Shape key, value;
    bool on_device; /* The part is sorted on the GPU, so its buffers belong there. */
    bool is_dense;  /* All its columns are dense arrays in that same memory. */
    /* The comparator is made of built-ins, so it is sure to be a strict weak ordering; and it is just rj_less or
     * rj_greater, on numbers of 4 or 8 bytes. */
    bool has_key, has_plain_order;
} SortPart;

typedef enum { BLOCK_ON_HOST, BLOCK_ON_DEVICE, BLOCK_PINNED } BlockKind;

/* Memory for the length of a call. */
typedef struct {
    BlockKind kind;
    size_t bytes;
    char *at;
} Block;

/* ---- The table. A step that gives a status leaves its message with the context, as an algorithm does. ---- */

typedef struct {
    /* Keeps a fault for rj_error_message. It stays first, so that a mismatch of releases can be reported. */
    rj_status (*report)(rj_context *rj, const Fault *fault, const char *function);
    /* Refuses a context whose calls do not run as they are made. */
    rj_status (*check_context)(rj_context *rj);
    /* How many GPUs a context of this backend could choose from. */
    int (*count_gpus)(rj_backend backend);

    /* These make the namesake's checks, and fill in the part. */
    rj_status (*inspect_fold)(rj_context *rj, FoldPart *part);
    rj_status (*inspect_sort)(rj_context *rj, SortPart *part);
    /* The length of an input, which if it is truncated has to be read. */
    rj_status (*measure)(rj_context *rj, const rj_iter *in, size_t *length);

    /* The partial result of the values from `begin` to below `end`, which are not none. */
    rj_status (*fold_range)(rj_context *rj, const FoldPart *part, size_t begin, size_t end, void *partial);
    /* Writes element `place` of the output: the init, if any, and the partials. With keys, also writes `key`. */
    rj_status (*write_total)(rj_context *rj, const FoldPart *part, Partials partials, size_t place,
                             const rj_iter *key);
    /* Writes the part's scan, with `earlier` before its head. */
    rj_status (*write_scan)(rj_context *rj, const FoldPart *part, Partials earlier, Pieces pieces);
    /* Reduces by key the whole runs between the head and the tail. */
    rj_status (*write_runs)(rj_context *rj, const FoldPart *part, Pieces pieces, size_t *count);

    /* Sets `at` for a block of the given kind and bytes. Giving back one that was not taken does nothing. */
    rj_status (*take_block)(rj_context *rj, Block *block);
    void (*give_block)(rj_context *rj, Block *block);
    /* Between these the context's GPU is the thread's current one, which a CUDA-aware MPI needs. */
    rj_status (*enter_gpu)(rj_context *rj);
    void (*leave_gpu)(void);
} PartialSteps;

RJ_API const PartialSteps *rj_partial_steps_(void);

#endif
