/* What the generator, the launchers and the kernels agree on. Both the C compiler and NVRTC read this file.
 *
 * A kernel takes two parameters. The first is the generated Arguments, `p`, which holds the addresses and values of
 * its iterators and functors. The second, `q`, is one of the structs below. */
#ifndef KERNELS_INTERFACE_H
#define KERNELS_INTERFACE_H

typedef unsigned long long Word;

enum {
    VECTOR_BYTES = 16, /* The widest access to memory. */
    MAX_LEVELS = 7,    /* The height of the look-back tree: see look_back.cuh. */
    FLAG_WORDS = 66,   /* Capacity for a bit for each element of a warp tile, at fewer than 64 for each thread. */
};

/* Words of device memory that belong to a workspace. Except for the first two, a kernel finds each at 0 and must
 * leave it at 0. */
enum {
    COUNTER_REPORTED, /* Set by the thread that reports a data error, and cleared by the host. */
    COUNTER_FAILED,   /* The first step that met a data error, in the latest job that had one. */
    COUNTER_TICKETS,  /* Blocks that have finished. */
    COUNTER_FOUND,    /* The complement of the lowest index found. */
    COUNTER_TAKEN,    /* Tiles that have been handed out. */
    COUNTERS,
};

/* The copies of host pages that a function may read: see page_table.h. */
typedef struct {
    const Word *table;
    const unsigned char *frames;
    struct MissLog *log;
    unsigned slot_mask;  /* The table's length, less one. */
    unsigned most_turns; /* That the loops of one call of a function may take. */
} PageMirror;

/* The start of every kernel's Arguments. */
typedef struct {
    Word *report; /* A DataError, in host memory. */
    Word *counters;
    Word wide; /* A bit for each role whose dense arrays are aligned for vector accesses. */

    /* A workspace numbers its steps from 1. These are the numbers of the job's first step, of its latest check (or
     * 0), and of the kernel's own step. */
    Word first_step, last_check, own_step;

    PageMirror mirror; /* Zeros, unless the job reads host memory. */
} Header;

/* What the test of a graph's loop keeps in device memory. */
typedef struct {
    Word handle; /* Of the conditional node. */
    Word limit;
    Word *rounds_out; /* Receives `rounds` when the loop ends. May be null. */
    Word rounds;      /* Those that have begun. It is 0 between launches. */
} LoopState;

/* How a kernel divides its input into tiles, and where the tiles publish their totals. */
typedef struct {
    Word length;
    Word *status;         /* The tiles' status words, for look-back. */
    unsigned epoch;       /* A number that tells this launch's status words from stale ones. */
    unsigned items;       /* Items per thread. */
    unsigned ahead;       /* How many tiles ahead to prefetch, or 0. */
    unsigned tile, tiles; /* A kernel that reads its length on the device sets these itself: see tiles.cuh. */
} Tiling;

typedef struct {
    Tiling tiling;
} PlainParameters;

typedef struct {
    Tiling tiling;
    void *saved; /* The first result of each tile. */
} PreviousParameters;

typedef struct {
    Tiling tiling;
    Word span; /* Items per warp. */
    unsigned has_init;
} ReduceParameters;

typedef struct {
    Tiling tiling;
    unsigned has_init, exclusive, skips_gaps;
    Word segments;         /* The number of segments, in a segmented scan. */
    unsigned groups_ahead; /* How many groups of segments ahead to prefetch, or 0. */
} ScanParameters;

typedef struct {
    Tiling tiling;            /* Its length is the number of pieces in all rows together. */
    Word first, pitch, width; /* Row r is the `width` elements from `first + r * pitch` on. */
    Word pieces;              /* Pieces per row. */
    unsigned lanes;           /* Lanes per piece: a power of two, and 32 if a row has several pieces. */
    unsigned teams;           /* Threads per piece in reduce_columns.cuh: a power of two. */
    unsigned has_init;
} RowsParameters;

typedef struct {
    Word width, height;    /* Of the matrix whose rows are consecutive elements. */
    unsigned tiles_across; /* Its shorter side. */
} TransposeParameters;

/* The capacity of an output that may prove too short, and the argument that the error then blames. */
typedef struct {
    Word length;
    Word argument;
} Capacity;

typedef struct {
    Tiling tiling;
    Capacity keys_out, rest, out;
} CompactParameters;

/* Segments are checked and searched in groups of GROUP_SEGMENTS. A segmented reduce reads its input in chunks of
 * SEGMENT_CHUNK elements, which begin at multiples of CHUNK_ALIGNMENT. */
enum { GROUP_SEGMENTS = 256, SEGMENT_CHUNK = 16, CHUNK_ALIGNMENT = 4 };

typedef struct {
    Tiling tiling;      /* Its length is the number of segments, and its items are groups per warp. */
    Word end, argument; /* No segment may reach beyond `end`. An error blames `argument`. */
} CheckParameters;

typedef struct {
    Tiling tiling;  /* Its length is the number of warps that share the work. Its items are a short one's lanes. */
    Word count;     /* The number of segments. */
    Word length;    /* The length of the input. */
    Word argument;  /* What a bad segment is blamed on. */
    void *partials; /* Each warp's partial results, for the segments that it shares with other warps. */
} SegmentedReduceParameters;

/* A warp's share of exact sums is a multiple of this many elements. */
enum { EXACT_SHARE_UNIT = 2048 };

typedef struct {
    Word length; /* The step's. */
    Word room;   /* For runs. */
    Word shares; /* The most warps that share the work. */
    void *slots; /* For the sums that are split between them. */
} ExactSumParameters;

/* A range of elements that are sorted together. In the merge sort it is the segment that crosses the start of a
 * tile. If none does, the span is empty and marks the tile's first element. */
typedef struct {
    Word begin, end;
} Span;

typedef struct {
    Tiling tiling; /* Its status words hold the cuts. Each pass has an epoch of its own. */
    Word segment_count;
    Span *spans; /* In a segmented sort, one for each tile and one for the end. */
    unsigned pass, skips_gaps;
} SortParameters;

/* A radix sort's digits are the bytes of its keys. Digit position 0 is the least significant. */
/* How many keys a 16-bit float may have. */
enum { SHORT_RANKS = 1 << 16 };

/* The elements of a share that a counting sort sets aside. */
typedef struct {
    unsigned zeros, nans;
} Ties;

typedef struct {
    unsigned *counts, *ends; /* For each rank: how many elements have it, and where they end in the output. */
    Ties *ties;              /* One for each share. */
    unsigned length, flip;
    unsigned share; /* The elements that a block counts. */
    unsigned span;  /* The elements that a warp writes. */
} CountingParameters;

enum { DIGITS = 256, MAX_DIGIT_POSITIONS = 8 };

/* What a radix sort's kernels decide and keep track of. It starts as zeros. */
typedef struct {
    Word starts[MAX_DIGIT_POSITIONS]
               [DIGITS];                 /* Where each digit's elements go. Until that is known, their number. */
    Word moved[MAX_DIGIT_POSITIONS];     /* How many tiles each pass has finished. */
    Word unsorted;                       /* A mask of the key's low bits that the passes leave to sort_buckets. */
    unsigned taken[MAX_DIGIT_POSITIONS]; /* How many tiles each pass has handed out. */
    unsigned positions;                  /* A bit for each digit position that gets a pass. */
    unsigned spans;                      /* How many spans are left to sort_skewed_buckets. */
} RadixSchedule;

typedef struct {
    Word length;
    Word flip;         /* Keys sort as unsigned integers after an exclusive or with this. */
    Word share_length; /* About how many elements each block of sort_buckets takes. */
    RadixSchedule *schedule;
    Word *ring;   /* Status words for look-back: DIGITS for each of the latest `ring_tiles` tiles. */
    Word *cuts;   /* Where each block of sort_buckets ends. */
    Word *sample; /* Keys taken at random. */
    Span *spans;  /* The work list of sort_skewed_buckets. */
    unsigned tiles, ring_tiles, samples;
    unsigned rows;                          /* Items per thread in a pass. */
    unsigned ahead;                         /* How many tiles ahead to prefetch. */
    unsigned resident_threads, most_shares; /* Of the card, for dividing a length that is read on the device. */
    unsigned copies_input;                  /* Whether the input must first be copied to the output. */
} RadixParameters;

typedef struct {
    Tiling tiling;       /* Its length is that of the input, or the number of segments. */
    Word k;              /* The most elements that are wanted of a segment. */
    Word share;          /* Elements in each share of the input. */
    Word longest_short;  /* A longer segment is shortened by rounds, */
    Word longest_finish; /* until its list is no longer than this. */
    void *progress;      /* One for each share. */
    void *first_candidates, *second_candidates;
    unsigned shrink_bits; /* Each of those two buffers has room for 1 in 2^shrink_bits of what comes before it. */
    unsigned round, blocks_for_share;
    unsigned capacity; /* Entries in shared memory. */
} SelectionParameters;

/* The operators that have atomic forms. */
enum { ATOMIC_PLUS, ATOMIC_MIN, ATOMIC_MAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR };

typedef struct {
    Word length, bins;
    Word argument;        /* What a bad index is blamed on. */
    unsigned row_bytes;   /* With copies, the size of all those of one bin: a power of two. */
    unsigned window_bins; /* With windows, the bins in each: a multiple of 32. */
    unsigned windows;
    unsigned first_bin; /* Of the block's window. The kernel sets this itself. */
} HistogramParameters;

typedef struct {
    Word length, bins;
    Word argument;        /* What a bad index is blamed on. */
    void *totals, *flags; /* Each block's table: the bins' totals, and whether they have any. */
    unsigned window_bins; /* The most bins that fit in shared memory at once. */
} OrderedBinsParameters;

/* How many elements of each of two inputs come before a tile. */
typedef struct {
    Word first, second;
} MergeCut;

typedef struct {
    Tiling tiling;
    MergeCut end;   /* The inputs' lengths. */
    MergeCut *cuts; /* One for each tile, and one for the end. */
    Word tiles;

    /* What a set operation keeps: the unmatched elements of each input, and the matched ones of the first. */
    unsigned keeps_first, keeps_second, keeps_matched;
    Capacity keys_out, out;
} MergeParameters;

#endif
