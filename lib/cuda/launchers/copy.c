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

void plan_copy(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"copy", NULL};
    Iter *in = step->copy.in;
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
