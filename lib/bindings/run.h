/* One run of a job: where its buffers are this time, and whom it tells how things went. */
#ifndef BINDINGS_RUN_H
#define BINDINGS_RUN_H

#include "lib/context/context.h"

typedef enum { IN_HOST_MEMORY, IN_DEVICE_MEMORY, IN_MANAGED_MEMORY } Memory;

typedef struct {
    Memory memory;
    bool is_known_to_driver; /* As all but pageable memory is. */
    int ordinal;             /* Of the GPU that such memory was allocated for. */
} Location;

typedef struct {
    Call *call; /* Takes its fault, and has memory that lasts for the run. */
    rj_context *context;
    Report *report;
    const Job *job;
    /* A failure must leave the inputs as they were, also those that the job works on in place. */
    bool all_or_nothing;
    bool is_async; /* It may return with its work still queued. */

    char **bases;        /* For each buffer. A route gives the temporaries theirs. */
    Location *locations; /* For each of the arguments' buffers. */
    unsigned memories;   /* A bit for each Memory that the job uses an array in. */
    bool has_driver;     /* The process has loaded it. */

    /* The most host memory that is worth copying for its functions to read on a GPU. 0 sets no limit. */
    size_t most_mirrored_bytes;
} Run;

static inline bool uses_memory(const Run *run, Memory memory)
{
    return run->memories >> memory & 1;
}

/* Whether the user has asked for the GPU, by the context's backend or by where the arrays are. */
static inline bool is_for_gpu(const Run *run)
{
    const rj_backend backend = run->context->backend;
    return backend == RJ_CUDA ||
           (backend == RJ_AUTO && (uses_memory(run, IN_DEVICE_MEMORY) || uses_memory(run, IN_MANAGED_MEMORY)));
}

static inline Location location_of(const Run *run, const Iter *array)
{
    return run->locations[array->array.buffer->index];
}

/* That of the first of the run's arrays that is not pageable, or NULL. */
static inline const Location *first_known_to_driver(const Run *run)
{
    for (size_t k = 0; k < run->job->buffers.argument_count; k++)
        if (run->locations[k].is_known_to_driver)
            return &run->locations[k];
    return NULL;
}

/* The addresses of the elements of an array that is not empty. */
static inline Extent extent_of(const Run *run, const Iter *array)
{
    return extent_at(run->bases[array->array.buffer->index], range_of_array(array));
}

#endif
