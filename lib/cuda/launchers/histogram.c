#include "lib/cuda/launchers/tiles.h"

#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? (size_t)atol(getenv(name)) : (value))
#define THREADS TUNE("H_THREADS", 512)
#define BLOCKS TUNE("H_BLOCKS", 3)
#define ITEMS TUNE("H_ITEMS", 16)

enum {
    /* One for each lane. */
    MOST_COPIES = 32,
    /* The driver keeps this much shared memory for each block. */
    RESERVED_BYTES = 1024,
};

/* Of one copy, with its spare bin. Counts take 32 bits there. */
static size_t table_bytes(const Step *step)
{
    return saturating_multiply(step->iters[ROLE_OUT]->length + 1,
                               step->iters[ROLE_IN] ? step->op->type->size : sizeof(uint32_t));
}

static bool fits_in_shared(const Step *step, const Card *card)
{
    return table_bytes(step) <= card->shared_bytes;
}

static size_t copies_of(const Step *step, const Card *card)
{
    size_t copies = TUNE("H_COPIES", MOST_COPIES);
    while (copies > 1 && copies * table_bytes(step) > card->shared_bytes / BLOCKS - RESERVED_BYTES) copies /= 2;
    return copies;
}

static void run(Launch *launch)
{
    const Step *step = launch->step;
    const Card *card = launch->card;
    const size_t copies = fits_in_shared(step, card) ? copies_of(step, card) : 0,
                 bytes = copies * table_bytes(step);
    const size_t resident = smaller(BLOCKS, (card->shared_bytes + RESERVED_BYTES) / (bytes + RESERVED_BYTES));
    const size_t blocks =
        smaller(divide_up(step->length, THREADS * ITEMS), resident * card->multiprocessors * TUNE("H_WAVES", 1));
    launch_kernel(launch, 0, (Grid){larger(blocks, step->length >> 31), THREADS, bytes},
                  &(HistogramParameters){step->length, step->iters[ROLE_OUT]->length, (unsigned)copies});
}

Plan plan_histogram(const Step *step, const Card *card)
{
    static const size_t atomics[OPERATION_COUNT] = {
        [OP_PLUS] = ATOMIC_PLUS, [OP_MIN] = ATOMIC_MIN, [OP_MAX] = ATOMIC_MAX,
        [OP_AND] = ATOMIC_AND,   [OP_OR] = ATOMIC_OR,   [OP_XOR] = ATOMIC_XOR};
    return (Plan){{"histogram.cuh",
                   {{"THREADS", THREADS},
                    {"BLOCKS", BLOCKS},
                    {"ITEMS", step->iters[ROLE_IN] ? ITEMS / 2 : ITEMS},
                    {"ATOMIC", atomics[formula_result(step->op)->operation]},
                    {"IN_SHARED", fits_in_shared(step, card)}}},
                  {"histogram"},
                  .run = run};
}
