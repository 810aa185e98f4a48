/* The host's side of the page mirror: which blocks of host memory one run has copied to the GPU, and their page
 * table. kernels/page_table.h has the layout. All of these need the context's GPU to have been entered. */
#ifndef CUDA_PAGE_MIRROR_H
#define CUDA_PAGE_MIRROR_H

#include "lib/bindings/run.h"
#include "lib/cuda/kernels/page_table.h"
#include "lib/cuda/runtime/host_memory.h"

/* It starts as zeros, but for its first two members. What goes wrong is the fault of the run's call. */
typedef struct {
    const Run *run;
    size_t most_blocks; /* No more than MOST_FRAMES. */
    Mappings mappings;  /* They are listed when they are first needed. */
    size_t count;
    Word *entries; /* In the order of their frames. */
    size_t slots;  /* A power of two. */
    Word *table;
} MirroredPages;

void pages_free(MirroredPages *pages);

/* Queues a copy of the table to `table`, which has MOST_PAGE_SLOTS, and gives a kernel's view of the pages. */
PageMirror pages_publish(MirroredPages *pages, Word *table);
/* Copies blocks that were missed, and that fit. If there is room to spare, it also copies the rest of each one's
 * aligned group of `group` blocks, as far as that lies in the same mapping. It sorts `missed`. */
bool pages_fetch(MirroredPages *pages, unsigned *missed, size_t count, size_t group);
/* Whether the CPU could read at an address where the mirror has no page. False with a fault too. */
bool cpu_could_read(MirroredPages *pages, uintptr_t address);

#endif
