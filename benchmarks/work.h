/* What the rows, which are C, share with their peers, which may be CUDA C++. */
#ifndef BENCHMARKS_WORK_H
#define BENCHMARKS_WORK_H

#include <stddef.h>
#include <stdint.h>

#include <ramjet/context.h>

RJ_BEGIN_

/* One row's data. All contestants get the same arrays, and all must leave the same bits in them. */
typedef struct Work {
    rj_context *rj;
    size_t n;
    size_t parameter; /* Whatever varies within a family, such as the mean length of a run. */
    size_t pieces;    /* The number of runs, segments and the like. */
    size_t traffic; /* The bytes that must be read and written: those of the arrays, unless the row corrects it. */
    void *in, *keys, *out, *keys_out;
    void *offsets;   /* Of segments. */
    void *spare;     /* Room for a peer's intermediate results. */
    size_t *count;   /* A result beside the arrays. */
    uint64_t answer; /* A result on the host. */
    bool is_timed;   /* This call is one of Ramjet's that count, and not a check or a warm-up. */
    /* A row's `make` may set these. */
    bool skipped;                       /* The data does not fit in memory. */
    void (*release)(void);              /* Frees what it took beside the arrays. */
    void (*restore)(struct Work *work); /* Puts that back before each call. */
} Work;

/* Does the work once, and returns when it is complete. */
typedef rj_status Run(Work *work);

/* These leave out of a contestant's time what it has done so far, and what it does from now on. */
void restart_clock(void);
void stop_clock(void);

RJ_END_

#endif
