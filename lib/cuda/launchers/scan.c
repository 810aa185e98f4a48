#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/tiles.h"

enum { BLOCKS = 6 };

static Tiles shape(const Step *step, const Card *card)
{
    const Type *type = step->iters[ROLE_IN]->type;
    Iter *keys = step->iters[ROLE_KEYS];
    const size_t flags = step->iters[ROLE_SEGMENTS] ? 2 : keys != NULL;
    return tiles_for(step->length, card,
                     (TileNeeds){type, type->size, streamed_bytes(step->iters[ROLE_IN]) + streamed_bytes(keys),
                                 type->size + (flags ? type->alignment : 0), .flags = flags, .blocks = BLOCKS});
}

static void run(Launch *launch)
{
    const Step *step = launch->step;
    const Tiles tiles = shape(step, launch->card);
    const Iter *segments = step->iters[ROLE_SEGMENTS];
    launch_kernel(launch, 0, tiles.grid,
                  &(ScanParameters){tiling_of(launch, &tiles), step->has_init, step->exclusive,
                                    segments ? segments->length : 0});
}

Plan plan_scan(const Step *step, const Card *card)
{
    const Tiles tiles = shape(step, card);
    return (Plan){{"scan.cuh",
                   {{"THREADS", tiles.grid.threads},
                    {"BLOCKS", 1},
                    {"FIXED_BYTES", tiles.fixed_bytes},
                    {"SKIPS_GAPS", step->skips_gaps},
                    index_bytes(step->iters[ROLE_SEGMENTS] ? step->length : 0)}},
                  {"scan"},
                  .tag_words = tiles.tag_words,
                  .run = run};
}
