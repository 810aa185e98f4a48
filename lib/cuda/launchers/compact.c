#include "lib/cuda/launchers/tiles.h"

/* With values, the keys of the runs' heads are set aside: there is room for this share of all keys. */
enum { KEYS_FOR_ONE_SAVED = 4 };

static Tiles shape(const Step *step, const Card *card)
{
    TileNeeds needs = {.total_bytes = sizeof(Word), .flags = 1};
    if (step->op) {
        needs.spare_bytes = divide_up(smaller(step->iters[ROLE_KEYS]->type->size, 64), KEYS_FOR_ONE_SAVED);
        needs.total_bytes =
            round_up(step->op->type->size, sizeof(Word)) + larger(step->op->type->alignment, sizeof(Word));
    }
    return tiles_for(step, card, needs);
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
    Plan plan = {tiles.variant, {"compact"}, .tag_words = tiles.tag_words, .run = run};
    plan.variant.file = "compact.cuh";
    return plan;
}
