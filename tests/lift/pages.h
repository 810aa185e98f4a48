/* A page mirror in host memory, for translations that are compiled for the host. */
#ifndef TESTS_LIFT_PAGES_H
#define TESTS_LIFT_PAGES_H

#include "lib/cuda/kernels/page_table.h"

/* With no pages, and nothing in its log. There is only one. */
const PageMirror *empty_mirror(void);
/* Copies the blocks that have been missed, and tells whether there were any. If so, it clears the log. */
bool fetch_missed_blocks(void);

#endif
