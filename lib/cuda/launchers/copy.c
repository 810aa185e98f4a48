#include "lib/cuda/launchers/copy.h"

#include "lib/cuda/launchers/tiles.h"
#include "lib/cuda/launchers/wide_copy.h"

enum {
    THREADS = 256,
    /* What a thread has in flight, of the widest of what it reads, holds and writes. */
    THREAD_BYTES = 32,
};

/* The driver can copy one dense array to another wherever they are, but it cannot heed an earlier check, nor
 * read a length. */
static bool is_transfer(const Step *step)
{
    const CopyStep *copy = &step->copy;
    return !copy->mask && !step->is_guarded && !step->exact_length && is_dense_array(copy->in) &&
           is_dense_array(copy->out);
}

/* A power of two. */
static size_t items_of(Iter *in)
{
    const size_t bytes = larger(in->type->size, streamed_bytes(in) / 2);
    size_t items = 1;
    while (items < 16 && 2 * items * bytes <= THREAD_BYTES)
        items *= 2;
    return items;
}

static void plan_copy_of_previous(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"save_edges", "copy_previous", NULL};
    const size_t size = step->copy.in->type->size;
    const size_t items = larger(THREAD_BYTES / larger(size, 4), 1);
    const size_t tiles = step->length / (THREADS * items) + 1;
    plan->spec.variant = (Variant){"copy_previous.cuh", {{"THREADS", THREADS}, {"ITEMS", items}}};
    plan->entries = entries;
    plan->scratch_bytes = tiles * size;

    const PreviousParameters q = {{.length = step->length}, scratch_offset(0)};
    const uint32_t saved = SCRATCH_POINTER(PreviousParameters, saved);
    if (tiles > 1)
        add_tiled_launch(call, plan,
                         (Launch){0, {divide_up(tiles, THREADS), THREADS, 0}, PARAMETERS(q), NO_EPOCH, saved});
    add_tiled_launch(call, plan, (Launch){1, {tiles, THREADS, 0}, PARAMETERS(q), NO_EPOCH, saved});
}

void plan_copy(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"copy", NULL};
    Iter *in = step->copy.in;
    if (step->reads_previous) {
        plan_copy_of_previous(call, step, plan);
        return;
    }
    if (plan_transpose(call, step, plan))
        return;
    if (is_transfer(step)) {
        add_transfer(call, plan, step->length * in->type->size);
        return;
    }
    if (suits_wide_copy(step)) {
        plan_wide_copy(call, step, plan);
        return;
    }

    const size_t items = items_of(in);
    plan->spec.variant = (Variant){"copy.cuh", {{"THREADS", THREADS}, {"ITEMS", items}}};
    plan->entries = entries;

    /* A length that turns out short gets a thread for each element. */
    const size_t tile = step->exact_length ? THREADS : THREADS * items;
    const PlainParameters q = {{.length = step->length}};
    add_tiled_launch(call, plan, (Launch){0, {divide_up(step->length, tile), THREADS, 0}, PARAMETERS(q)});
}
