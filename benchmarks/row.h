/* A row of the table: some data, a call of Ramjet's, and the peers that do the same work.
 * A family of rows is a C file that ends with FAMILY(rows), and a line in meson.build. */
#ifndef BENCHMARKS_ROW_H
#define BENCHMARKS_ROW_H

#include <ramjet/ramjet.h>

#include "benchmarks/platform.h"
#include "benchmarks/work.h"

enum { MOST_PEERS = 5 };

typedef struct {
    const char *name;
    Run *run;
    double floor;   /* The least that its time over Ramjet's should be, or 0. */
    bool yardstick; /* It does other work, so its results are not compared. */
    bool once;      /* It takes so long that it is called only once, for its time. Such peers come last. */
} Peer;

typedef struct {
    const char *name;
    size_t n, parameter;
    void (*make)(Work *work); /* Allocates and fills the arrays. */
    Run *run;
    Peer peers[MOST_PEERS];
    double scratch_limit; /* As a share of the input's bytes, or 0. */
    double most_seconds;  /* For a call that is never warm: a limit on its time, taken once a run. Else 0. */
    bool headline;        /* The chart draws it. */
} Row;

#define HEADLINE .headline = true

#define FAMILY(rows) \
    __attribute__((constructor)) static void add_family(void) \
    { \
        table_add(rows, sizeof(rows) / sizeof *(rows)); \
    } \
    _Static_assert(1, "takes a semicolon")
void table_add(const Row *family, size_t count);

/* Arrays for a row's `make`, which last until the next row's. One that is worked on in place is put back as `make`
 * left it before each run. Results are compared bit for bit, so keep float data to integers with exact sums. */
void *input_array(Work *work, size_t bytes);
void *output_array(Work *work, size_t bytes);
void *in_place_array(Work *work, size_t bytes);
/* One that only a peer uses. */
void *spare_array(size_t bytes);

/* `n` inputs of -1, 0 and 1. Their sums stay small, so floats add exactly in any order. */
void *input_steps(Work *work, Format format);

/* A row's peers. COPY is a plain copy that moves the row's traffic: its ratio is Ramjet's share of its GB/s. */
// clang-format off
#define PEER(name, run, floor) {name, run, floor, false, false}
#define YARDSTICK(name, run, floor) {name, run, floor, true, false}
#define TIMED_ONCE(name, run) {name, run, 0, true, true}
#define COPY(floor) YARDSTICK("copy", plain_copy, floor)
// clang-format on
Run plain_copy;

/* An iterator over the row's `n` elements of type `T` at `member`, as in ITEMS(float, in). */
#define ITEMS(T, member) rj_array((T *)work->member, work->n)

#endif
