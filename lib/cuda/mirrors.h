/* Copies of the user's arrays on the other side of the bus. Arrays that overlap share a mirror, and each keeps its
 * alignment, so the job means there what it meant at home. */
#ifndef CUDA_MIRRORS_H
#define CUDA_MIRRORS_H

#include "lib/job/job.h"

typedef struct Mirror {
    Block block; /* Starts at the BLOCK_ALIGNMENT boundary below `home`. The caller gives it memory. */
    Extent home;
    bool needs_content; /* Not all that is read or sent home is written first. */
    bool shared;        /* Its block is host memory that the device can write. */
    struct Mirror *next;
} Mirror;

typedef struct {
    Memory memory; /* Where the originals are. */
    Mirror *list;
    struct Return *returns;
    char *bounce; /* Host memory that strided outputs come home through. */
} Mirrors;

/* Plans mirrors of the job's arrays that are in `memory`. Only filling them points the job at them. */
bool mirrors_make(Job *job, Memory memory, Mirrors *mirrors);
/* Both queue their copies on the context's stream. Shared mirrors go home only once the kernels have finished. */
void mirrors_fill(Job *job, const Mirrors *mirrors);
void mirrors_send_home(Job *job, const Mirrors *mirrors);
void mirrors_free(Mirrors *mirrors);

#endif
