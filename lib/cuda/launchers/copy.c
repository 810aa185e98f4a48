#include "lib/cuda/launchers/copy.h"

#include "lib/cuda/launchers/tiles.h"

enum {
    THREADS = 256,
    /* What a thread has in flight, of the widest of what it reads, holds and writes. */
    THREAD_BYTES = 32,
    /* With a length that is read on the device, and a capacity that fits the cache, so few blocks for each
     * multiprocessor are enough. They leave room for the next kernel to be launched. */
    FEW_BLOCKS = 4,
    MOST_CACHED_LENGTH = 1 << 21,
    /* In a graph, a kernel copies this much sooner than the driver, whose node cannot overlap its neighbours. */
    MOST_BYTES_IN_GRAPH = 1024,
};

/* The driver can copy one dense array to another wherever they are, but it cannot heed an earlier check, nor
 * read a length. */
static bool is_transfer(const Step *step)
{
    const CopyStep *copy = &step->copy;
    return !copy->mask && !step->is_guarded && !step->exact_length && is_dense_array(copy->in) &&
           is_dense_array(copy->out);
}

/* A power of two, which fills `scale` times THREAD_BYTES. */
static size_t items_of(Iter *in, size_t scale)
{
    const size_t bytes = larger(in->type->size, streamed_bytes(in) / 2);
    size_t items = 1;
    while (items < 16 && 2 * items * bytes <= scale * THREAD_BYTES)
        items *= 2;
    return items;
}

static Iter *as_bytes(Call *call, const Iter *array, size_t bytes, bool strided)
{
    Iter *copy = call_copy(call, array, sizeof *array);
    if (!copy)
        return NULL;
    copy->type = number_type(RJ_U8);
    copy->length = bytes;
    copy->array.stride = 1;
    copy->array.strided = strided;
    copy->array.alignment = 1;
    return copy;
}

/* A transfer as the one copy of bytes that the precompiled table has, which is from a strided array. */
static const Step *as_copy_of_bytes(Call *call, const Step *step, size_t bytes)
{
    const CopyStep copy = {.in = as_bytes(call, step->copy.in, bytes, true),
                           .out = as_bytes(call, step->copy.out, bytes, false)};
    return call_copy(call, &(Step){PRIMITIVE_COPY, bytes, .copy = copy}, sizeof *step);
}

typedef struct {
    Visitor visitor;
    bool searches;
} Searching;

static void note_search(Visitor *visitor, Iter *it, Reach reach)
{
    ((Searching *)visitor)->searches |= reach.parallel && it->kind->node == NODE_SEGMENT_NUMBERS;
}

/* How many vectors lie side by side in a thread's chunk. Two make slower accesses, but halve the searches of an
 * input that makes one for each chunk. */
static size_t vectors_of(Iter *in)
{
    Searching searching = {{.iter = note_search}, false};
    visit_iter(&searching.visitor, in, (Reach){.reads = true, .parallel = true});
    return searching.searches ? 2 : 1;
}

static void plan_plain_copy(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"copy", NULL};
    const size_t vectors = vectors_of(step->copy.in);
    const size_t items = items_of(step->copy.in, vectors);
    plan->spec.variant = (Variant){"copy.cuh", {{"THREADS", THREADS}, {"ITEMS", items}, {"VECTORS", vectors}}};
    plan->entries = entries;

    /* A length that is less than a tile, or turns out short, gets a thread for each element. */
    const size_t own_items = step->exact_length || step->length < THREADS * items ? 1 : items;
    size_t blocks = divide_up(step->length, THREADS * own_items);
    if (step->exact_length && step->length <= MOST_CACHED_LENGTH)
        blocks = smaller(blocks, FEW_BLOCKS * plan->card->multiprocessors);
    const PlainParameters q = {{.length = step->length, .items = (unsigned)own_items}};
    add_tiled_launch(call, plan, (Launch){0, {blocks, THREADS, 0}, PARAMETERS(q)});
}

static void plan_transfer(Call *call, const Step *step, StepPlan *plan)
{
    const size_t bytes = step->length * step->copy.in->type->size;
    if (!plan->is_for_graph || bytes > MOST_BYTES_IN_GRAPH) {
        add_transfer(call, plan, bytes);
        return;
    }
    plan->spec.step = as_copy_of_bytes(call, step, bytes);
    if (plan->spec.step)
        plan_plain_copy(call, plan->spec.step, plan);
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
    if (step->reads_previous)
        plan_copy_of_previous(call, step, plan);
    else if (is_transfer(step))
        plan_transfer(call, step, plan);
    else if (suits_transpose(step))
        plan_transpose(call, step, plan);
    else if (suits_wide_copy(step))
        plan_wide_copy(call, step, plan);
    else
        plan_plain_copy(call, step, plan);
}
