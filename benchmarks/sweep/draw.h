/* One case of the sweep: a call, and the type, view, data and shape that were drawn for it. */
#ifndef BENCHMARKS_SWEEP_DRAW_H
#define BENCHMARKS_SWEEP_DRAW_H

#include <ramjet/ramjet.h>

/* A number, or a record of `uint32_t` whose first is its key. */
typedef struct {
    const char *name;
    rj_type type;
    rj_type number; /* The type itself, or that of a record's members. */
    double range;   /* The data lies from 0 to below this. */
    rj_functor less, users_less, users_plus, is_below;
} Element;

/* Along the view. RUNS and SORTED_HALVES are only for the calls that ask for them. */
typedef enum { RANDOM, FEW_VALUES, ASCENDING, DESCENDING, RUNS, SORTED_HALVES } Data;
typedef enum { EQUAL_ROWS, VARIED_LENGTHS, SKEWED_LENGTHS } Layout;

/* What a call needs and takes. */
typedef enum {
    RECORDS = 1 << 0,  /* Its elements may be records. */
    ORDER = 1 << 1,    /* A comparator, built-in or a user's. */
    OPERATOR = 1 << 2, /* A sum, built-in or a user's. */
    SHARE = 1 << 3,    /* A share of the range, below which a predicate holds. */
    TOP = 1 << 4,      /* A number to keep. */
    IN_PLACE = 1 << 5,
    IN_RUNS = 1 << 6,
    IN_HALVES = 1 << 7, /* Two sorted inputs, one after the other. */
    MATRIX = 1 << 8,
    BINS = 1 << 9,
    ONLY_ROWS = 1 << 10, /* Its segments have one length. */
    /* These fill the draw's `indices`. */
    SEGMENTS = 1 << 11,
    KEYS = 1 << 12, /* In runs, or with BINS at random. */
    MAP = 1 << 13,
} Trait;

typedef struct Draw Draw;

typedef struct {
    const char *name;
    unsigned traits;
    /* Makes the call, and gives the bytes that it must move. */
    rj_status (*run)(rj_context *rj, const Draw *draw, double *traffic);
} Call;

/* All draws share these. For inputs of at most `bytes`, `out` has four times as many. */
typedef struct {
    size_t bytes;
    char *in, *out;
    int32_t *indices;
} Arrays;

struct Draw {
    const Arrays *arrays;
    const Call *call;
    Element element;
    Data data;
    Layout layout;
    size_t n;
    size_t skipped, step; /* The view: where it begins in the array, and how far apart its elements lie. */
    bool is_reversed, by_function;
    size_t length; /* The mean length of a run, segment or row, or the number of bins. */
    size_t top;
    double share;
};

extern const Call calls[];
extern const size_t call_count;

/* A draw depends on these arguments alone. */
Draw draw_case(const Arrays *arrays, uint64_t seed, size_t number);
void print_draw(const Draw *draw);
rj_status fill_inputs(rj_context *rj, const Draw *draw);

#endif
