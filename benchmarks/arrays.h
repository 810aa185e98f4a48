/* The arrays of the row that is being measured. */
#ifndef BENCHMARKS_ARRAYS_H
#define BENCHMARKS_ARRAYS_H

#include "benchmarks/row.h"

/* Remembers what the in-place arrays hold, and puts it back. */
void arrays_save(void);
void arrays_restore(void);
/* Spoils the outputs, so that a run cannot pass on what another left there. */
void arrays_spoil(void);
/* Of the outputs and the in-place arrays. */
uint64_t arrays_checksum(void);
size_t arrays_input_bytes(void);
void arrays_free(void);

#endif
