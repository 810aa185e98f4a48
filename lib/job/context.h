/* What a context holds. */
#ifndef JOB_CONTEXT_H
#define JOB_CONTEXT_H

#include <ramjet/scratch.h>

#include "lib/job/step.h"

/* How the last call ran. It is put into words only if somebody asks. */
typedef struct {
    rj_route route;
    const char *algorithm;
    size_t length;
    size_t step_count;
    Primitive steps[8];
    size_t copied_bytes; /* Between host and device. */
    double compile_seconds;
    const char *why; /* It ran on the CPU. */
    bool lifted;     /* A function's machine code was translated for the GPU. */
    bool dry;
    int architecture; /* That a dry run named. */
} Report;

struct Launch;

/* While it is active, a backend readies each job, notes the scratch that it needs, and does not run it. */
typedef struct {
    bool active;
    int architecture; /* If not 0, kernels are only compiled, and for that. */
    size_t gpu_bytes, cpu_bytes;
    size_t forgone;                            /* The context's, which calls that do not run must not add to. */
    void (*keep)(const struct Launch *launch); /* Takes the disk cache's place, for the precompiled table. */
} DryRun;

struct rj_context {
    rj_backend backend;
    int device;
    int threads; /* 0 leaves it to OpenMP. */
    bool async, logs, is_default;
    void *stream;
    Fault unusable;  /* What every call answers, for a default context that could not be set up as asked. */
    struct Cpu *cpu; /* Each backend's own, made when it is first needed. */
    struct Gpu *gpu;
    void (*release_cpu)(rj_context *context); /* Frees `cpu`, for layers that do not know that backend. */
    bool (*host_reaches)(const void *memory); /* Set with `cpu_allocator`, likewise for the GPU's backend. */
    size_t forgone; /* What the GPU would have saved on host arrays: see lib/dispatch/trip.c. */
    rj_allocator gpu_allocator, cpu_allocator; /* Zeros for Ramjet's own. */
    DryRun dry_run;
    Report report;
    char detour[MESSAGE_BYTES]; /* Why a job left the GPU. */
    char explanation[MESSAGE_BYTES + 256];
    char message[MESSAGE_BYTES];
};

/* Memory for free(), aligned to BLOCK_ALIGNMENT, or NULL. The CPU's pooled scratch is given back before giving up.
 */
void *host_allocate(rj_context *context, size_t bytes);

#endif
