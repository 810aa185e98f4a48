/* Copies of the user's arrays on the other side of the bus: host arrays for the GPU, or device arrays for the CPU.
 * Arrays that overlap share a mirror, and each keeps its alignment, so the job means there what it meant at home.
 *
 * Only what the job was asked to write goes home: the rest may be another thread's, or read-only. Where the data
 * decides which elements those are, as with a mask or a map, the mirror is compared with a snapshot of itself, and
 * the bytes that have changed go home. */
#ifndef BINDINGS_MIRRORS_H
#define BINDINGS_MIRRORS_H

#include "lib/bindings/changes.h"

typedef struct Mirror {
    Extent home;
    /* Its memory, which the caller gives it. That stands for the bytes from the BLOCK_ALIGNMENT boundary below
     * `home`. */
    char *at;
    size_t bytes;
    bool is_mapped;     /* That memory is the host's, and the device can write it. */
    bool needs_content; /* Not all that is read or sent home is written first. */
    bool is_written;
    bool is_compared;  /* It goes home by comparison with `before`. */
    bool is_staged;    /* It comes home through `after`. */
    bool needs_backup; /* It goes straight home, over an input that a failure must restore from `before`. */
    char *before;      /* Host memory: the snapshot or the backup, */
    char *after;       /* and the mirror once the job has run. */
    struct Mirror *next;
} Mirror;

typedef struct {
    Memory memory;    /* Where the originals are. */
    Access *accesses; /* The job's to that memory, of the elements that this run uses. */
    Mirror *list;
    struct Output *outputs; /* Of the mirrors that are not compared. */
    size_t host_bytes;      /* For snapshots, backups and staging. */
    bool has_backups;
    MaskedCopy *copy_changes; /* The caller sets this for mirrors of device memory. */
} Mirrors;

/* Lays out mirrors of the run's arrays that are in `memory`. `counts` is from fetch_counts, or NULL. */
bool mirrors_plan(const Run *run, char *const *counts, Memory memory, Mirrors *mirrors);
/* What running the job on them would copy between host and device. */
size_t mirrors_traffic(const Mirrors *mirrors);

/* These need the context's GPU to have been entered. */
/* Queues the copies that fill them, and gives the run's bases with theirs in place of the originals', or NULL with
 * a fault. `host` has room for their `host_bytes`. */
char **mirrors_fill(const Run *run, const Mirrors *mirrors, char *host);
/* Makes the backups, unless that has been done. The time for it is while the kernels run. */
void mirrors_back_up(const Run *run, Mirrors *mirrors);
/* Once the job has run, and has been waited for. If the device fails on the way, the arrays of mirrors that are
 * staged or backed up stay as they were. */
void mirrors_send_home(const Run *run, Mirrors *mirrors);

#endif
