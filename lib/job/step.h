/* A step is one primitive with its parameters, all checked and typed. A backend implements the primitives here and
 * nothing else. Its iterators have the lengths that it reads and writes, and it never meets an empty input.
 *
 * Where a length is known only when the job runs, a step is planned for the most that it can be. */
#ifndef JOB_STEP_H
#define JOB_STEP_H

#include "iterators/iterator.h"

/* ---- Parts that several primitives have ---- */

/* Elements and the operator that combines them. All have the accumulator's type. */
typedef struct {
    Formula *op;
    Iter *in;
    Iter *init; /* It is there even without `has_init`, so that one kernel serves both. */
    bool has_init;
    bool is_encoded; /* The accumulator is no plain conversion of the user's input: see folding.c. */
} Fold;

/* Segments that a CheckSegmentsStep has checked. Both are NULL in a step that has none.
 *
 * `bounds` is a zip of two uint64_t. `groups` holds a uint64_t for each SEGMENT_GROUP segments, which covers the
 * groups before it too, and so never falls. For segments that must ascend it is their reach: the greatest end of
 * one that is not empty, or 0. That is what to search, since an empty segment may stand anywhere. For others it is
 * the work that they make, in the backend's own measure. */
typedef struct {
    Iter *bounds;
    Iter *groups;
} Segments;

enum { SEGMENT_GROUP = 256 };

/* ---- The primitives ---- */

/* `out[i] = in[i]`, of one type, reading each element exactly once. */
typedef struct {
    Iter *in;
    Iter *mask; /* Optional bools: only where it is true. */
    Iter *out;
} CopyStep;

/* `out[0] = init[0] op in[0] op in[1]...` */
typedef struct {
    Fold fold;
    Iter *out;
} ReduceStep;

/* Prefix sums, which start again with each run of keys or with each segment. It has at most one of those two. */
typedef struct {
    Fold fold;
    Iter *out;
    bool exclusive;
    Iter *keys;
    Formula *same; /* A run ends where this fails for two neighbouring keys. */
    Segments segments;
    bool skips_gaps; /* What lies between the segments is not written. Otherwise it is copied. */
} ScanStep;

/* Stream compaction. An output's length is its room: what does not fit is dropped, and
 * is DATA_ERROR_SHORT_OUTPUT. */
typedef struct {
    Iter *keys;
    Formula *test; /* Of one key, whether to keep it. Of two neighbours, whether to drop the second. */
    Iter *keys_out;
    Iter *rest; /* Optional: receives the other keys. */
    Fold fold;  /* Optional, and its init is not used: the values of each run are reduced into `out`. */
    Iter *out;
    Iter *count_out; /* A uint64_t. */
} CompactStep;

/* Checks the bounds, and writes the groups. The step's length is the number of segments. */
typedef struct {
    Segments segments;
    Iter *elements;    /* It is never read. No segment may pass its end. */
    bool ascending;    /* Segments that are not empty must ascend without overlap. */
    bool needs_groups; /* The step that follows does not check a few segments by itself. */
} CheckSegmentsStep;

/* A reduce of each segment, always with an init. The step's length is the number of segments. The input has any
 * length, even 0 or none. */
typedef struct {
    Fold fold;
    Segments segments;
    Iter *out;
} SegmentedReduceStep;

/* Row r is the `width` elements from `first + r * pitch` on. */
typedef struct {
    size_t first;
    ptrdiff_t pitch;
    size_t width;
} Rows;

/* A reduce of each piece of each row: see rows.h. The step's length is the number of pieces in all. */
typedef struct {
    Fold fold;
    Rows rows;
    Iter *out;
} ReduceRowsStep;

/* Sums by rj_exact_plus, each with the init. `in`, `init` and `out` are each of floats, doubles or rj_exact_sums.
 *
 *     With segments   a sum for each. The step's length is their number, and the input has any length.
 *     With runs       a sum for each that `run_ends` has room for. The step's length is that of the input.
 *     With neither    one sum. The step's length is one more than that of the input, which may be empty. */
typedef struct {
    Iter *in, *init, *out;
    Segments segments;
    Iter *run_ends;     /* A temporary of unsigned integers that rise. Each run begins where the one before ends. */
    Iter *run_count;    /* A temporary of one uint64_t. */
    bool rounds_to_odd; /* The output rounds its floats again, to a narrower type. */
} ExactSumStep;

/* `out[0]`, a uint64_t, is the index of the first true among the bools `hits`, or their length. */
typedef struct {
    Iter *hits;
    Iter *out;
} FindStep;

/* `table[bins[i]] = table[bins[i]] op values[i]`, in no fixed order. */
typedef struct {
    Iter *bins;   /* Integers. If they have fewer than 64 bits, the table has at most 2^32 - 1 bins, or 2^31 if
                     signed. */
    Iter *values; /* Without them, it adds ones. */
    Formula *op;  /* One operation that has an atomic form. */
    Iter *identity;
    Iter *table;      /* A dense array of 32- or 64-bit integers. */
    bool checks_bins; /* One that the table does not have is DATA_ERROR_INDEX. Otherwise it is ignored. */
} HistogramStep;

/* `out[k]` is the init, combined in order with each `in[i]` whose `bins[i]` is k. The step's length is that of `in`
 * and `out` together, and either may be empty. */
typedef struct {
    Fold fold;
    Iter *bins; /* Integers. One that `out` does not have is DATA_ERROR_INDEX. */
    Iter *out;
} OrderedBinsStep;

/* Two inputs and their output, of one type. */
typedef struct {
    Iter *first;
    Iter *second;
    Iter *out;
} MergeSides;

/* What a set operation keeps: the first input's elements that have no match in the second, the second's that have
 * none in the first, and the first's that have one. */
typedef struct {
    bool first, second, matched;
} SetRule;

/* A stable merge. The step's length is that of both inputs, and either may be empty. */
typedef struct {
    MergeSides keys;
    MergeSides values; /* Optional. There is no `second` if nothing of that is kept. */
    Formula *before;
    /* With a count, a uint64_t, it is a set operation, and an output's length is its room as for a compaction. */
    Iter *count_out;
    SetRule keeps;
} MergeStep;

/* A stable sort from `in` to `out`. All its iterators have one type, of at most MAX_SORTED_BYTES. */
typedef struct {
    Iter *in;
    Iter *out;
    Iter *written;   /* Reads what `out` writes. */
    Iter *spare;     /* Reads what `spare_out` writes, */
    Iter *spare_out; /* which is a temporary of the same length. */
    Formula *before;
    /* The same order as a key for a radix sort, and that key's formula, if the order is built from built-ins. */
    const SortKey *key;
    Formula *key_formula;
    Segments segments;
    bool skips_gaps; /* As for a scan. */
} SortStep;

/* Writes, from `out[s * k]` on, the `k` elements that a stable sort of segment s would put from its rank on, or as
 * many as there are. The step's length is the number of segments, and the input may be empty. With no segments, the
 * step's length is that of the input, and the output's length says how many are wanted. */
typedef struct {
    Iter *in;
    Formula *before;
    /* As for a sort, but only of small elements whose key is one word. */
    const SortKey *key;
    Formula *key_formula;
    Segments segments;
    size_t longest; /* No segment is longer. */
    Iter *ranks;    /* A uint64_t for each segment, below its length. Then `k` is 1. Without these, each is 0. */
    size_t k;
    Iter *out;
} SelectionStep;

/* The limits of its `k` and of its elements, with which a block's candidates fit in any GPU's shared memory. */
enum { MOST_SELECTED = 1024, MAX_SELECTED_BYTES = 16 };

/* X(primitive, name, type of its parameters) */
// clang-format off
#define PRIMITIVES(X) \
    X(PRIMITIVE_COPY, copy, CopyStep) \
    X(PRIMITIVE_REDUCE, reduce, ReduceStep) \
    X(PRIMITIVE_SCAN, scan, ScanStep) \
    X(PRIMITIVE_COMPACT, compact, CompactStep) \
    X(PRIMITIVE_CHECK_SEGMENTS, check_segments, CheckSegmentsStep) \
    X(PRIMITIVE_SEGMENTED_REDUCE, segmented_reduce, SegmentedReduceStep) \
    X(PRIMITIVE_REDUCE_ROWS, reduce_rows, ReduceRowsStep) \
    X(PRIMITIVE_EXACT_SUM, exact_sum, ExactSumStep) \
    X(PRIMITIVE_FIND, find, FindStep) \
    X(PRIMITIVE_HISTOGRAM, histogram, HistogramStep) \
    X(PRIMITIVE_ORDERED_BINS, ordered_bins, OrderedBinsStep) \
    X(PRIMITIVE_MERGE, merge, MergeStep) \
    X(PRIMITIVE_SORT, sort, SortStep) \
    X(PRIMITIVE_SELECTION, selection, SelectionStep)
// clang-format on

#define PRIMITIVE_ENUMERATOR(primitive, name, Parameters) primitive,
typedef enum { PRIMITIVES(PRIMITIVE_ENUMERATOR) } Primitive;

/* Which overlap of its inputs and outputs a step handles by itself. For any other, the job copies the
 * input first. */
typedef enum {
    OVERLAP_NONE,
    OVERLAP_SAME_POSITION, /* Element i of an in-place input with element i of the in-place output. */
    OVERLAP_PREVIOUS,      /* The same, or with element i - 1 of that output. */
    OVERLAP_SAME_ITERATOR, /* Those two are one iterator. */
    OVERLAP_ANY,           /* It has read everything before it writes. */
} Overlap;

#define PRIMITIVE_MEMBER(primitive, name, Parameters) Parameters name;
typedef struct Step {
    Primitive primitive;
    size_t length;      /* Of its inputs, or the most that it can be. Never 0. */
    Iter *exact_length; /* As in a Length. A finished job's steps have it if they have a condition. */
    union {
        PRIMITIVES(PRIMITIVE_MEMBER)
    };
    Iter *condition;   /* The job's, on its lengths. If it fails, the step does nothing. */
    CopyStep if_empty; /* Optional: a copy of one element, in place of a step whose length turns out to be 0. */
    Overlap allowed_overlap;
    Side side;
    bool in_place;       /* It has such an overlap. */
    bool reads_previous; /* One of those is with element i - 1. */
    bool fills_outputs;  /* It writes every element of them, whatever the data. */
    bool is_check;       /* If it or an earlier step meets a data error, the later steps do nothing. */
    bool is_guarded;     /* It follows such a step. */
    bool is_rehearsal;   /* It is a check, and nothing else: see rehearsal.h. */
    struct Step *next;
} Step;

static inline Length step_length(const Step *step)
{
    return (Length){step->length, step->exact_length};
}

const char *primitive_name(Primitive primitive);
/* NULL for a step that has none. */
const Fold *fold_of(const Step *step);

#endif
