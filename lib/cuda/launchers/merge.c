#include "lib/cuda/launchers/tiles.h"

#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? (size_t)atol(getenv(name)) : (value))
#define THREADS TUNE("M_THREADS", 256)
#define SHARE_BYTES TUNE("M_BYTES", 60)
#define AHEAD_BYTES (TUNE("M_AHEAD", 4096) << 10)

enum { CUT_TILES, MERGE_TILES };

enum {
    CUT_THREADS = 64,
    /* A thread holds a bit for each of its steps. */
    MOST_ITEMS = 31,
    /* Larger keys are read where they are. */
    MAX_STAGED_KEY_BYTES = 128,
    /* For the scans' totals. */
    FIXED_BYTES = 128,
};

static size_t staged_bytes(const Step *step)
{
    const size_t size = step->iters[ROLE_KEYS]->type->size;
    return size <= MAX_STAGED_KEY_BYTES ? size : 0;
}

/* An odd number keeps the threads' lists in different banks. */
static size_t items_of(const Step *step)
{
    return smaller(SHARE_BYTES / larger(step->iters[ROLE_KEYS]->type->size, 4), MOST_ITEMS) | 1;
}

static Tiles shape(const Step *step)
{
    const size_t items = items_of(step), tile = THREADS * items, tiles = divide_up(step->length, tile);
    const size_t read_bytes = streamed_bytes(step->iters[ROLE_KEYS]);
    return (Tiles){
        {tiles, THREADS,
         round_up(FIXED_BYTES + tile * sizeof(uint16_t), 128) + (tile + items + 2) * staged_bytes(step) + 2 * 16},
        items,
        .ahead = read_bytes ? AHEAD_BYTES / (tile * read_bytes) : 0,
        .tag_words = step->iters[ROLE_TALLY] ? tree_words(tiles, sizeof(Word)) : 0};
}

static void run(Launch *launch)
{
    const Step *step = launch->step;
    const Tiles tiles = shape(step);
    const MergeParameters parameters = {tiling_of(launch, &tiles),
                                        {step->iters[ROLE_KEYS]->length, step->iters[ROLE_OTHER_KEYS]->length},
                                        (void *)launch->scratch,
                                        tiles.grid.blocks,
                                        step->keeps.first,
                                        step->keeps.second,
                                        step->keeps.matched,
                                        room_of(step->iters[ROLE_KEYS_OUT]),
                                        room_of(step->iters[ROLE_OUT])};
    launch_kernel(launch, CUT_TILES, (Grid){tiles.grid.blocks / CUT_THREADS + 1, CUT_THREADS, 0}, &parameters);
    launch_kernel(launch, MERGE_TILES, tiles.grid, &parameters);
}

Plan plan_merge(const Step *step, const Card *card)
{
    (void)card;
    const Tiles tiles = shape(step);
    return (Plan){{"merge.cuh",
                   {{"THREADS", THREADS},
                    {"BLOCKS", TUNE("M_BLOCKS", 1)},
                    {"CUT_THREADS", CUT_THREADS},
                    {"ITEMS", tiles.items},
                    {"STAGES", staged_bytes(step) > 0}}},
                  {[CUT_TILES] = "cut_tiles", [MERGE_TILES] = "merge_tiles"},
                  .scratch_bytes = saturating_multiply(tiles.grid.blocks + 1, sizeof(MergeCut)),
                  .tag_words = tiles.tag_words,
                  .run = run};
}
