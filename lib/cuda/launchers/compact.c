#include "lib/cuda/launchers/tiles.h"

enum {
    BLOCKS = 6,
    /* Larger keys would leave room for so few that tiles spent their time on waiting. They are read again instead.
     */
    MAX_STAGED_KEY_BYTES = 32,
};

static const Type *staged_type(const Step *step)
{
    const Type *keys = step->iters[ROLE_KEYS]->type;
    return step->iters[ROLE_IN] ? step->iters[ROLE_IN]->type : keys->size <= MAX_STAGED_KEY_BYTES ? keys : NULL;
}

static Tiles shape(const Step *step, const Card *card)
{
    const Type *staged = staged_type(step), *place = number_type(RJ_U16);
    Iter *values = step->iters[ROLE_IN];
    const size_t total =
        values ? round_up(staged->size, sizeof(Word)) + larger(staged->alignment, sizeof(Word)) : sizeof(Word);
    return tiles_for(step->length, card,
                     (TileNeeds){staged ? staged : place, place->size + (staged ? staged->size : 0),
                                 streamed_bytes(step->iters[ROLE_KEYS]) + streamed_bytes(values), total, .flags = 1,
                                 .blocks = BLOCKS});
}

static Room room_of(const Iter *out)
{
    return out ? (Room){out->length, (uintptr_t)out->argument} : (Room){0, 0};
}

static void run(Launch *launch)
{
    Iter *const *iters = launch->step->iters;
    const Tiles tiles = shape(launch->step, launch->card);
    launch_kernel(launch, 0, tiles.grid,
                  &(CompactParameters){tiling_of(launch, &tiles), room_of(iters[ROLE_KEYS_OUT]),
                                       room_of(iters[ROLE_REST]), room_of(iters[ROLE_OUT])});
}

Plan plan_compact(const Step *step, const Card *card)
{
    const Tiles tiles = shape(step, card);
    return (Plan){{"compact.cuh",
                   {{"THREADS", tiles.grid.threads},
                    {"BLOCKS", 1},
                    {"FIXED_BYTES", tiles.fixed_bytes},
                    {"STAGES", staged_type(step) != NULL}}},
                  {"compact"},
                  .tag_words = tiles.tag_words,
                  .run = run};
}
