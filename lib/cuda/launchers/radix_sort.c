/* The shapes and launches of kernels/radix_sort/radix_sort.cuh. */
#include "lib/cuda/launchers/sort.h"
#include "lib/job/sort.h"

enum { COUNT_DIGITS, ONESWEEP, PARTITION_BUCKETS, SORT_BUCKETS, SORT_SKEWED_BUCKETS };
enum {
    /* The comparison sort is faster for fewer elements, and for wider ones, since it moves them fewer times. */
    SHORTEST = LONG_SORT,
    WIDEST_ELEMENT = 32,
    THREADS = 512,
    HISTOGRAM_THREADS = 1024,
    /* Registers that each of THREADS gives to a tile's elements, and to a window's. */
    TILE_REGISTERS = 80,
    WINDOW_REGISTERS = 36,
    MOST_TILE_ITEMS = 60,
    /* Elements of one register are quickest with twice the threads, each holding what it can without spilling. */
    NARROW_ITEMS = 33,
    /* More bins take longer to scan than they save in counting. */
    BINS = 2048,
    /* Capacity for two elements in each bin, and an eighth more. */
    MOST_WINDOW_ITEMS = 9,
    /* Bounds on what a tile and a window need beside their elements, counters, proxy keys and bins. */
    TILE_MARGIN = 6 * 1024,
    WINDOW_MARGIN = 256,
    /* How far beyond the tile that it takes a block of a pass prefetches. */
    PREFETCH_BYTES = 3500000,
    /* Blocks of sort_buckets for each multiprocessor: enough to even out the load, and no more, since each block's
     * share of the array ends with a short window. */
    SHARES = 12,
};

/* Passes trust the histogram's counts, so an element must read back as it was written. */
/* A guarded step follows a check of the data, and must do nothing if that failed. With a fixed length, these
 * kernels do not ask. */
bool suits_radix_sort(const Step *step)
{
    const Iter *data = step->sort.written;
    return step->sort.key && step->sort.key->count == 1 && step->length >= SHORTEST && !step->is_guarded &&
           !step->sort.segments.bounds && data->type->size <= WIDEST_ELEMENT && is_arrays(data);
}

/* ---- Shapes ---- */

typedef struct {
    size_t threads, items; /* The items are for each thread. */
    size_t blocks;         /* That a multiprocessor should hold at once. */
    size_t shared_bytes;
} Shape;

static size_t registers_for(const Type *type)
{
    size_t sum = is_zip(type) ? 0 : type->size / power_of_two_in(type->alignment, 4);
    for (size_t k = 0; k < type->count; k++)
        sum += registers_for(type->members[k]);
    return larger(sum, 1);
}

static size_t tile_bytes(size_t threads, size_t items, const Type *type)
{
    return TILE_MARGIN + threads / 32 * sizeof(uint32_t[DIGITS]) + (threads * items + DIGITS) * type->size;
}

static size_t window_bytes(size_t items, const Type *type)
{
    return WINDOW_MARGIN + BINS * sizeof(uint32_t) + THREADS * items * (sizeof(uint32_t) + type->size);
}

static size_t fallback_bytes(size_t items, const Type *type)
{
    return tile_bytes(THREADS, items, type) + sizeof(uint32_t[MAX_DIGIT_POSITIONS][DIGITS]);
}

/* A shape with as many blocks as fit in shared memory, up to `most`. CUDA reserves 1 KiB of it for each block. */
static Shape shape_within(size_t items, size_t shared_bytes, size_t most, const Card *card)
{
    return (Shape){THREADS, items, smaller((card->shared_bytes + 1024) / (shared_bytes + 1024), most),
                   shared_bytes};
}

/* The longest tile that fits. Each digit then has a longer run of elements, whose stores fill more of a sector. */
static Shape pass_shape(const Type *type, const Card *card)
{
    const size_t doubled = 2 * (size_t)THREADS;
    const size_t narrow_bytes = tile_bytes(doubled, NARROW_ITEMS, type);
    if (registers_for(type) == 1 && narrow_bytes <= card->shared_bytes)
        return (Shape){doubled, NARROW_ITEMS, 1, narrow_bytes};
    size_t items = smaller(TILE_REGISTERS / registers_for(type), MOST_TILE_ITEMS);
    while (tile_bytes(THREADS, items, type) > card->shared_bytes)
        items--;
    return (Shape){THREADS, items, 1, tile_bytes(THREADS, items, type)};
}

static size_t window_items(const Type *type, const Card *card)
{
    size_t items = smaller(WINDOW_REGISTERS / registers_for(type), MOST_WINDOW_ITEMS);
    while (larger(window_bytes(items, type), fallback_bytes(items, type)) > card->shared_bytes)
        items--;
    return items;
}

/* A third block leaves too few registers, and too little L1 cache, for any but the narrowest elements. */
static Shape bucket_sort_shape(const Type *type, const Card *card)
{
    const size_t items = window_items(type, card);
    return shape_within(items, window_bytes(items, type), registers_for(type) == 1 ? 3 : 2, card);
}

static Shape fallback_shape(const Type *type, const Card *card)
{
    const size_t items = window_items(type, card);
    return shape_within(items, fallback_bytes(items, type), 2, card);
}

static size_t histogram_bytes(const SortKey *key, size_t copies)
{
    return key->bytes[0] * DIGITS * copies * sizeof(uint32_t);
}

static size_t counter_copies(const SortKey *key, const Card *card)
{
    size_t copies = 32;
    while (histogram_bytes(key, copies) > card->shared_bytes)
        copies /= 2;
    return copies;
}

/* ---- Dividing the work ---- */

static bool copies_input(const Step *step)
{
    return step->sort.in != step->sort.written;
}

/* Whether the passes may leave buckets to sort in shared memory. That must save two passes, so it takes a key of
 * three bytes. Otherwise sort_buckets only copies the result from the spare buffer, if it is there. */
static bool has_windows(const SortKey *key)
{
    return key->bytes[0] > 2;
}

typedef struct {
    Shape pass, bucket_sort, fallback;
    size_t rows, tiles, pass_blocks, ring_tiles, share_length, shares, samples;
    size_t resident_threads, most_shares;
    /* The scratch begins with the schedule and the ring, which must be cleared. */
    size_t cuts_offset, sample_offset, spans_offset, scratch_bytes;
} Division;

/* How many keys count_digits samples: at most half the cells of the hash table in radix_schedule.cuh. It takes none
 * if its copy overwrites the input, since a sample could then read what another block has written. */
static size_t samples_of(const Step *step, const Card *card)
{
    const size_t cells = histogram_bytes(step->sort.key, counter_copies(step->sort.key, card)) / sizeof(uint32_t);
    if (!has_windows(step->sort.key) || (step->in_place && copies_input(step)))
        return 0;
    return samples_for(step->length, cells / 2);
}

static Division divide(const Step *step, const Card *card)
{
    const Type *type = step->sort.in->type;
    Division d = {.pass = pass_shape(type, card),
                  .bucket_sort = bucket_sort_shape(type, card),
                  .fallback = fallback_shape(type, card)};
    const size_t window = THREADS * d.bucket_sort.items;
    const size_t resident_blocks = d.pass.blocks * card->multiprocessors;
    d.resident_threads = resident_blocks * d.pass.threads;
    d.most_shares = SHARES * card->multiprocessors;
    d.rows = pass_items(step->length, d.resident_threads, d.pass.items);
    d.tiles = divide_up(step->length, d.pass.threads * d.rows);
    d.share_length = bucket_share_length(step->length, d.most_shares, window);
    d.shares = divide_up(step->length, d.share_length);

    /* An input that turns out shorter has shorter tiles and shares, and so may have more. */
    if (step->exact_length) {
        const size_t short_tile = d.pass.threads * pass_items(0, d.resident_threads, d.pass.items);
        d.tiles = larger(d.tiles, divide_up(smaller(step->length, SHORT_ITEMS * d.resident_threads), short_tile));
        d.shares = smaller(divide_up(step->length, bucket_share_length(0, d.most_shares, window)), d.most_shares);
    }

    /* Size the ring of status words. For each block, a look-back reaches at most two tiles back, and at most one
     * tile gets ahead of a tile that is held up. Half the ring must cover both: see guard_word. */
    d.pass_blocks = smaller(d.tiles, resident_blocks);
    d.ring_tiles = (size_t)2 << levels_for(3 * d.pass_blocks + 8);
    d.samples = samples_of(step, card);
    d.cuts_offset = sizeof(RadixSchedule) + smaller(d.ring_tiles, d.tiles) * DIGITS * sizeof(Word);
    d.sample_offset = d.cuts_offset + d.shares * sizeof(Word);
    d.spans_offset = d.sample_offset + d.samples * sizeof(Word);
    /* The fallback's work list. Within a share, any two spans in a row are together longer than a window. */
    d.scratch_bytes = d.spans_offset + (2 * step->length / window + d.shares) * sizeof(Span);
    return d;
}

static RadixParameters parameters_of(const Step *step, const Division *d)
{
    return (RadixParameters){
        .length = step->length,
        .flip = step->sort.key->flips[0],
        .share_length = d->share_length,
        .schedule = scratch_offset(0),
        .ring = scratch_offset(sizeof(RadixSchedule)),
        .cuts = scratch_offset(d->cuts_offset),
        .sample = scratch_offset(d->sample_offset),
        .spans = scratch_offset(d->spans_offset),
        .tiles = (unsigned)d->tiles,
        .ring_tiles = (unsigned)d->ring_tiles,
        .rows = (unsigned)d->rows,
        .ahead = (unsigned)(PREFETCH_BYTES / (d->pass.threads * d->rows * step->sort.in->type->size)),
        .samples = (unsigned)d->samples,
        .resident_threads = (unsigned)d->resident_threads,
        .most_shares = (unsigned)d->most_shares,
        .copies_input = copies_input(step),
    };
}

static void add_kernel(Call *call, StepPlan *plan, size_t entry, Grid grid, RadixParameters q)
{
    const uint32_t pointers = SCRATCH_POINTER(RadixParameters, schedule) | SCRATCH_POINTER(RadixParameters, ring) |
                              SCRATCH_POINTER(RadixParameters, cuts) | SCRATCH_POINTER(RadixParameters, sample) |
                              SCRATCH_POINTER(RadixParameters, spans);
    add_launch(call, plan, (Launch){entry, grid, PARAMETERS(q), NO_EPOCH, pointers});
}

static void add_commands(Call *call, const Step *step, const Division *d, StepPlan *plan)
{
    const SortKey *key = step->sort.key;
    const Card *card = plan->card;
    const RadixParameters q = parameters_of(step, d);

    /* One histogram of all digits, and then the passes that it calls for. */
    const Grid counting = {smaller(d->shares, card->multiprocessors), HISTOGRAM_THREADS,
                           histogram_bytes(key, counter_copies(key, card))};
    add_clear(call, plan, d->cuts_offset);
    add_kernel(call, plan, COUNT_DIGITS, counting, q);
    add_kernel(call, plan, ONESWEEP, (Grid){d->pass_blocks, d->pass.threads, d->pass.shared_bytes}, q);

    /* The buckets that those leave are sorted in shared memory, and any that do not fit by the fallback. */
    if (has_windows(key))
        add_kernel(call, plan, PARTITION_BUCKETS, (Grid){divide_up(d->shares, THREADS / 32), THREADS, 0}, q);
    add_kernel(call, plan, SORT_BUCKETS, (Grid){d->shares, THREADS, d->bucket_sort.shared_bytes}, q);
    if (has_windows(key))
        add_kernel(call, plan, SORT_SKEWED_BUCKETS,
                   (Grid){d->fallback.blocks * card->multiprocessors, THREADS, d->fallback.shared_bytes}, q);
}

void plan_radix_sort(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"count_digits",        "onesweep", "partition_buckets", "sort_buckets",
                                          "sort_skewed_buckets", NULL};
    const Division d = divide(step, plan->card);

    /* THREADS and ITEMS are those of sort_buckets and the fallback. A _BYTES macro other than KEY_BYTES is a
     * block's shared memory, and a _BLOCKS macro is how many blocks a multiprocessor should hold. */
    plan->spec.variant = (Variant){"radix_sort.cuh",
                                   {{"KEY_BYTES", step->sort.key->bytes[0]},
                                    {"HISTOGRAM_THREADS", HISTOGRAM_THREADS},
                                    {"COPIES", counter_copies(step->sort.key, plan->card)},
                                    {"THREADS", THREADS},
                                    {"PASS_ITEMS", d.pass.items},
                                    {"PASS_THREADS", d.pass.threads},
                                    {"PASS_BYTES", d.pass.shared_bytes},
                                    {"BINS", BINS},
                                    {"ITEMS", d.bucket_sort.items},
                                    {"BUCKET_SORT_BLOCKS", d.bucket_sort.blocks},
                                    {"BUCKET_SORT_BYTES", d.bucket_sort.shared_bytes},
                                    {"FALLBACK_BLOCKS", d.fallback.blocks},
                                    {"FALLBACK_BYTES", d.fallback.shared_bytes}}};
    plan->entries = entries;
    plan->scratch_bytes = d.scratch_bytes;
    add_commands(call, step, &d, plan);
}
