/* Picks one of the three tables of kernels/histogram/histogram.cuh, and its shape. */
#include "lib/cuda/launchers/tiles.h"

enum {
    /* On the H100 this many threads keep pace with memory. Prefetching only slowed them. */
    THREADS = 512,
    BLOCKS = 3,
    /* What a thread has in flight. */
    THREAD_BYTES = 32,
    /* For copies with values: fewer blocks, that each have more in flight, spend less on their tables. */
    VALUES_BLOCKS = 2,
    VALUES_THREAD_BYTES = 64,
    /* One for each lane. */
    MOST_COPIES = 32,
    /* An extreme of 64 bits is updated only when it changes, and each copy must see many values before that is
       rare. */
    EXTREME_COPIES_BYTES = 12 << 10,

    /* A window leaves room for one block, whose threads have more in flight. */
    WINDOW_THREADS = 1024,
    WINDOW_THREAD_BYTES = 64,
    MOST_WINDOW_ITEMS = 16,
    /* After a window, for each lane. */
    SPARE_BYTES = 32 * sizeof(Word),
    /* An atomic in device memory takes about as long as reading this much, which limits the windows. */
    ATOMIC_BYTES = 40,
    MOST_WINDOWS = 8,
    /* A flush updates neighbouring bins, and so does this many in the time of one scattered atomic. */
    FLUSHED_TOGETHER = 4,

    SLOT_BITS = 12,
};

typedef struct {
    Grid grid;
    size_t resident; /* The blocks that a multiprocessor should hold. */
    size_t items;    /* For each thread. */
    size_t row_bytes;
    size_t windows, window_bins, cell_bits;
} Shape;

/* Of a bin in shared memory, where counts take 32 bits unless they are packed. */
static size_t cell_bytes(const Step *step)
{
    return step->histogram.values ? step->histogram.op->type->size : sizeof(uint32_t);
}

/* What is read for an element. Computed bins count as words, and computed values as cells. */
static size_t element_bytes(const Step *step)
{
    const size_t bins = streamed_bytes(step->histogram.bins);
    const size_t values = streamed_bytes(step->histogram.values);
    const size_t of_bin = bins ? bins : sizeof(Word);
    if (!step->histogram.values)
        return of_bin;
    return of_bin + (values ? larger(values, sizeof(uint32_t)) : cell_bytes(step));
}

/* A power of two. */
static size_t items_in(const Step *step, size_t bytes)
{
    size_t items = 1;
    while (2 * items * element_bytes(step) <= bytes)
        items *= 2;
    return items;
}

/* How many blocks share the input, if the card holds `most`. No block may count to 2^32. */
static size_t teams_for(const Step *step, size_t tile, size_t most)
{
    return larger(smaller(divide_up(step->length, tile), most), step->length >> 31);
}

static size_t resident_blocks(const Card *card, size_t table_bytes)
{
    return smaller(BLOCKS, (card->shared_bytes + RESERVED_BYTES) / saturating_add(table_bytes, RESERVED_BYTES));
}

/* For copies or a cache: a grid that fills the card, and no more. */
static Shape shape_for(const Step *step, const Card *card, size_t table_bytes, bool copies_values)
{
    const size_t items = items_in(step, copies_values ? VALUES_THREAD_BYTES : THREAD_BYTES);
    const size_t blocks = copies_values ? VALUES_BLOCKS : BLOCKS;
    const size_t most = smaller(resident_blocks(card, table_bytes), blocks) * card->multiprocessors;
    return (Shape){{teams_for(step, THREADS * items, most), THREADS, table_bytes}, blocks, .items = items};
}

/* ---- Copies ---- */

/* With the spare bin. */
static size_t copies_bytes(const Step *step, size_t row_bytes)
{
    return saturating_multiply(step->histogram.table->length + 1, row_bytes);
}

/* Further copies must leave room for the other blocks. */
static Shape copies_shape(const Step *step, const Card *card)
{
    const Operation operation = formula_result(step->histogram.op)->operation;
    const bool is_wide_extreme = cell_bytes(step) == sizeof(Word) && (operation == OP_MIN || operation == OP_MAX);
    const size_t room = is_wide_extreme ? EXTREME_COPIES_BYTES : card->shared_bytes / BLOCKS - RESERVED_BYTES;
    size_t row_bytes = MOST_COPIES * cell_bytes(step);
    while (row_bytes > cell_bytes(step) && copies_bytes(step, row_bytes) > room)
        row_bytes /= 2;
    Shape shape = shape_for(step, card, copies_bytes(step, row_bytes), step->histogram.values != NULL);
    shape.row_bytes = row_bytes;
    return shape;
}

/* ---- Windows ---- */

typedef struct {
    Visitor visitor;
    bool is_streamed;
} Reading;

static void note_array(Visitor *visitor, Iter *it, Reach reach)
{
    if (is_array(it) && (reach.pointed || (!reach.parallel && it->length > 1 && it->array.stride)))
        ((Reading *)visitor)->is_streamed = false;
}

/* An input that searches or gathers costs too much to read again, and one that is given a pointer may write. */
static size_t most_windows(const Step *step)
{
    Reading reading = {{.iter = note_array}, true};
    visit_iter(&reading.visitor, step->histogram.bins, (Reach){.reads = true, .parallel = true});
    visit_iter(&reading.visitor, step->histogram.values, (Reach){.reads = true, .parallel = true});
    return reading.is_streamed ? smaller(larger(ATOMIC_BYTES / element_bytes(step), 1), MOST_WINDOWS) : 1;
}

/* It has no windows if they would not pay. */
static Shape window_shape(const Step *step, const Card *card)
{
    /* Counts are packed as tightly as it takes to fit one window. */
    const size_t bins = step->histogram.table->length;
    const size_t room = card->shared_bytes - SPARE_BYTES;
    size_t cell = cell_bytes(step);
    while (!step->histogram.values && cell > 1 && bins > room / cell)
        cell /= 2;
    const size_t windows = larger(divide_up(bins, room / cell), 1);
    if (windows > smaller(most_windows(step), card->multiprocessors))
        return (Shape){0};

    /* Each team flushes all the bins. */
    const size_t most_teams = card->multiprocessors / windows;
    if (step->length < most_teams * bins / FLUSHED_TOGETHER)
        return (Shape){0};
    const size_t window_bins = round_up(divide_up(bins, windows), 32);
    const size_t items = smaller(items_in(step, WINDOW_THREAD_BYTES), MOST_WINDOW_ITEMS);
    const size_t teams = teams_for(step, WINDOW_THREADS * items, most_teams);
    return (Shape){.grid = {teams * windows, WINDOW_THREADS, window_bins * cell + SPARE_BYTES},
                   .resident = 1,
                   .items = items,
                   .windows = windows,
                   .window_bins = window_bins,
                   .cell_bits = 8 * cell};
}

/* ---- The choice ---- */

static Shape best_shape(const Step *step, const Card *card)
{
    if (resident_blocks(card, copies_bytes(step, cell_bytes(step))) > 1)
        return copies_shape(step, card);
    const Shape windowed = window_shape(step, card);
    const size_t cache_bytes = (cell_bytes(step) + sizeof(uint32_t)) << SLOT_BITS;
    return windowed.windows ? windowed : shape_for(step, card, cache_bytes, false);
}

void plan_histogram(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"histogram", NULL};
    static const size_t atomics[OPERATION_COUNT] = {
        [OP_PLUS] = ATOMIC_PLUS, [OP_MIN] = ATOMIC_MIN, [OP_MAX] = ATOMIC_MAX,
        [OP_AND] = ATOMIC_AND,   [OP_OR] = ATOMIC_OR,   [OP_XOR] = ATOMIC_XOR};
    const Shape shape = best_shape(step, plan->card);
    plan->spec.variant = (Variant){"histogram.cuh",
                                   {{"THREADS", shape.grid.threads},
                                    {"BLOCKS", shape.resident},
                                    {"ITEMS", shape.items},
                                    {"ATOMIC", atomics[formula_result(step->histogram.op)->operation]},
                                    {"CHECKS_KEYS", step->histogram.checks_bins},
                                    {"HAS_COPIES", shape.row_bytes > 0},
                                    {"HAS_WINDOWS", shape.windows > 0},
                                    {"CELL_BITS", shape.cell_bits},
                                    {"SLOT_BITS", SLOT_BITS}}};
    plan->entries = entries;

    const HistogramParameters q = {.length = step->length,
                                   .bins = step->histogram.table->length,
                                   .argument = (uintptr_t)step->histogram.bins->argument,
                                   .row_bytes = (unsigned)shape.row_bytes,
                                   .window_bins = (unsigned)shape.window_bins,
                                   .windows = (unsigned)shape.windows};
    add_launch(call, plan, (Launch){0, shape.grid, PARAMETERS(q)});
}
