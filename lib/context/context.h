/* What a context holds. Any number of threads may use one at once. */
#ifndef CONTEXT_CONTEXT_H
#define CONTEXT_CONTEXT_H

#include <ramjet/scratch.h>
#include <stdatomic.h>

#include "lib/core/process.h"
#include "lib/job/job.h"

/* How a call ran. It is put into words only if somebody asks. */
typedef struct {
    JobSummary job;
    rj_route route;
    size_t copied_bytes; /* Between host and device. */
    size_t rounds;       /* That a job took whose functions read host memory from the GPU. */
    size_t pieces;       /* Of a sort that the GPU had no room for, or 0. */
    double compile_seconds;
    const char *why;             /* It ran on the CPU, or a plan's calls ran one by one. */
    bool lifted;                 /* A function's machine code was translated for the GPU. */
    bool read_host, read_device; /* What the pointers that such code followed led to. */
    bool dry;
    bool captured;    /* Into the user's graph. */
    bool recorded;    /* Into a plan. */
    int architecture; /* That a dry run named. */
    /* Of a plan. It ran as a graph unless there is a `why`. */
    bool is_of_plan;
    bool loops_on_device;
    size_t call_count;
} Report;

/* What a context remembers of one thread's calls. */
typedef struct Caller {
    pthread_t thread;
    struct Caller *next;
    Report report;
    bool has_failed;
    char why[MESSAGE_BYTES]; /* The report's, if that is no literal. */
    char explanation[MESSAGE_BYTES + 256];
    char message[MESSAGE_BYTES];
} Caller;

struct StepPlan;

/* While it is active, each job is planned and its scratch is measured, but it is not run. */
typedef struct {
    atomic_bool active;
    atomic_int architecture; /* If not 0, kernels are only compiled, and for that. */
    atomic_size_t gpu_bytes, cpu_bytes;
    size_t forgone; /* The context's, which calls that do not run must not add to. */
    /* Takes the disk cache's place, for the precompiled table. */
    void (*keep)(const struct StepPlan *plan, Report *report, Fault *fault);
} DryRun;

/* What earlier calls have shown of the pointers that some functions follow: see lib/dispatch/forms.c. */
typedef struct {
    uint64_t followers_hash;
    unsigned safe_findings; /* A bit for each value of Pointees with which their text has proved safe. */
    bool led_to_host;
} Precedent;

enum { MOST_PRECEDENTS = 32 };

struct rj_context {
    /* These stay as they are made. */
    rj_backend backend;
    int device;
    bool logs, is_default;
    Fault unusable; /* What every call answers, for a default context that could not be set up as asked. */
    void (*release_cpu)(rj_context *context);          /* Frees `cpu`, for layers that do not know that backend. */
    bool (*host_reaches)(const void *memory);          /* Likewise, for those that do not know the GPU's. */
    const char *(*explain)(const rj_context *context); /* Likewise: the last report in words, for the log. */

    atomic_int threads; /* 0 leaves it to OpenMP. */
    atomic_bool async;
    DryRun dry_run;
    struct Recording *_Atomic recording; /* Between rj_begin_plan and rj_end_plan. `lock` guards what it holds. */

    /* The CPU's scratch, which one call at a time borrows. */
    struct Cpu *_Atomic cpu;
    atomic_bool cpu_is_lent;

    /* A call holds this lock for as long as it uses the GPU. */
    Lock gpu_lock;
    struct Gpu *_Atomic gpu; /* Made when it is first needed. */
    void *_Atomic stream;
    rj_allocator gpu_allocator; /* Zeros for Ramjet's own. */

    /* This one is held for moments, and guards the rest. */
    Lock lock;
    rj_allocator cpu_allocator;
    size_t forgone;     /* What the GPU would have saved on host arrays: see lib/dispatch/offload.c. */
    size_t too_large;   /* The least saving of a job for which the GPU had no room, */
    size_t retry_after; /* and what must be forgone before such a job is tried again. 0 if there was none. */
    Precedent precedents[MOST_PRECEDENTS];
    size_t precedent_count; /* Of all that there have been. A new one replaces the oldest. */
    Caller *callers;
    const Caller *last_reported, *last_failed;
    Caller first_caller;

    rj_context *next_spare; /* Among the default contexts whose threads have ended. */
};

/* Opens a public function of a context, which report_fault closes. It gives the fault its first value. */
bool context_is_given(const rj_context *rj, Fault *fault);

/* Raises a dry run's measure to `bytes`. */
void note_scratch(atomic_size_t *most, size_t bytes);

/* Memory for free(), aligned to BLOCK_ALIGNMENT, or NULL. The CPU's pooled scratch is given back before
 * giving up. */
void *host_allocate(rj_context *context, size_t bytes);
/* For memory that is used all over, and again and again. Small pages would make that pay in the TLB. */
void ask_for_huge_pages(char *memory, size_t bytes);

#endif
