/* A launcher plans one primitive for a GPU. It picks a kernel file and tunes it, says what memory the step needs,
 * and lists the commands that run it. It sees no address: those are filled in when the commands are queued. */
#ifndef CUDA_LAUNCHERS_LAUNCHER_H
#define CUDA_LAUNCHERS_LAUNCHER_H

#include "lib/codegen/generate.h"
#include "lib/cuda/kernels/division.h"
#include "lib/cuda/runtime/device.h"

enum {
    MAX_ENTRIES = 8,
    MAX_PARAMETER_WORDS = 32,
    /* The driver keeps this much shared memory for each block. */
    RESERVED_BYTES = 1024,
};

typedef struct {
    size_t blocks, threads, shared_bytes;
} Grid;

/* In a look-back, tiles tell each other their totals through the plan's status words. A launch's epoch is a number
 * that none of those holds in its upper half yet, so they need no clearing. A kernel puts nothing else there. */
typedef enum { NO_EPOCH, NEW_EPOCH, SAME_EPOCH } EpochUse;

/* A run of `KERNEL name(UNIFORM Arguments p, UNIFORM T q)`. `p` is packed from the step. */
typedef struct {
    size_t entry; /* Among the plan's entry points. */
    Grid grid;
    const void *parameters; /* For `q`. */
    size_t parameter_bytes;
    EpochUse epoch; /* With an epoch, `q` begins with a Tiling, which is given that and the status words. */
    /* A bit for each word of `q` that points into the step's scratch. In the plan it holds an offset. */
    uint32_t scratch_pointers;
} Launch;

_Static_assert(sizeof(RadixParameters) <= MAX_PARAMETER_WORDS * sizeof(Word) &&
                   sizeof(MergeParameters) <= MAX_PARAMETER_WORDS * sizeof(Word),
               "the largest parameters fit");

#define PARAMETERS(q) .parameters = &(q), .parameter_bytes = sizeof(q)
#define SCRATCH_POINTER(Parameters, member) (1U << offsetof(Parameters, member) / sizeof(Word))

static inline void *scratch_offset(size_t bytes)
{
    return (void *)bytes;
}

typedef struct Command {
    enum {
        COMMAND_LAUNCH,
        COMMAND_CLEAR,    /* The first `bytes` of the step's scratch. */
        COMMAND_TRANSFER, /* A copy step's `bytes`, by the driver. */
    } kind;
    Launch launch;
    size_t bytes;
    struct Command *next;
} Command;

/* A kernel's Arguments, with what is left to fill in. */
typedef struct {
    size_t count;
    const uint64_t *words;
    size_t relocation_count;
    const Relocation *relocations;
} KernelArguments;

typedef struct StepPlan {
    /* The launcher is given these, but for the variant, which it sets. With no file, it needs no kernel. */
    const Card *card;
    bool is_for_graph;
    KernelSpec spec;

    /* It sets these. */
    const char *const *entries; /* The kernel's entry points, ending with NULL. */
    size_t scratch_bytes;       /* They are aligned to BLOCK_ALIGNMENT, and hold garbage. */
    size_t status_words;
    Command *commands;

    /* And the route these. */
    Hash key;
    KernelArguments arguments;
    struct Kernel *kernel;
    struct StepPlan *next;
} StepPlan;

#define DECLARE_LAUNCHER(primitive, name, Parameters) \
    void plan_##name(Call *call, const Step *step, StepPlan *plan);
PRIMITIVES(DECLARE_LAUNCHER)

/* Each appends a command. The first two copy the parameters. */
void add_launch(Call *call, StepPlan *plan, Launch launch);
/* For a kernel that calls each_tile. The grid has a block for each of the most tiles that there can be. */
void add_tiled_launch(Call *call, StepPlan *plan, Launch launch);
void add_clear(Call *call, StepPlan *plan, size_t bytes);
void add_transfer(Call *call, StepPlan *plan, size_t bytes);

#endif
