/* The rounds and shapes of kernels/selection/selection.cuh. */
#include "lib/cuda/launchers/sort.h"

enum { CHOOSE_PIVOTS, FILTER_CANDIDATES, SELECT_RANKS };
enum {
    /* The most that a block has, where it finds ranks. */
    THREADS = 512,
    BLOCKS = 2,
    FILTER_THREADS = 256,
    FILTER_BLOCKS = 4,
    /* What a thread has in flight. */
    THREAD_BYTES = 64,
    FIXED_BYTES = 96,
    BUCKETS_BYTES = 112,
    PROGRESS_BYTES = 192,

    /* The shared memory of a block that finds ranks. Every GPU has this much. */
    RANKED_BYTES = 63 << 10,
    /* That of a block that gathers candidates. */
    GATHERED_BYTES = 32 << 10,
    /* The entries that a thread has in find_rank. */
    ENTRIES_FOR_THREAD = 16,
    /* The draws for a round of a quantile. */
    MOST_SAMPLES = 4096,
    /* Of a segment, for each of the threads that select from it. A top-k does less with each. */
    ELEMENTS_FOR_THREAD = 64,
    /* The keys that a thread holds of a short segment. */
    HELD_KEY_BYTES = 128,
    /* The draws for a round of a top-k. */
    MOST_DRAWN = 8192,

    /* One block takes a list of this length in about the time of another round. */
    LONGEST_FINISH = 40000,
    /* Enough to balance the load among segments. */
    MOST_INPUT_SHARES = 2048,
    /* The elements for a block of filter_candidates, unless its candidates would not fit in shared memory. */
    LONGEST_PIECE = 32768,
};

_Static_assert(RANKED_BYTES / (MAX_SELECTED_BYTES + sizeof(Word)) >= 5 * MOST_SELECTED / 2,
               "the widest entries fit");

/* What a round is likely to divide a list's length by, and the base-2 logarithm of the least that leaves room. */
typedef struct {
    size_t likely;
    unsigned bits;
} Shrinkage;

static size_t index_size(const SelectionStep *selection)
{
    const size_t segments = selection->segments.bounds ? selection->segments.bounds->length : 0;
    return larger(segments, selection->in->length) > INT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
}

static size_t entry_bytes(const SelectionStep *selection)
{
    const Type *type = selection->in->type;
    const size_t index = index_size(selection);
    return round_up(round_up(type->size, index) + index, type->alignment);
}

static size_t bucket_bytes(const SelectionStep *selection, size_t threads)
{
    return selection->key ? BUCKETS_BYTES + threads * VECTOR_BYTES : 0;
}

static size_t most_entries(const SelectionStep *selection)
{
    return (RANKED_BYTES - bucket_bytes(selection, THREADS)) / entry_bytes(selection);
}

/* A power of two. The comparator is inlined several times for each. */
static size_t items_of(const SelectionStep *selection, const Lifting *liftings)
{
    if (is_costly(selection->before, liftings))
        return 4;
    const size_t size = selection->in->type->size;
    return (size_t)THREAD_BYTES >> levels_for(size == 2 ? size : larger(size, 4));
}

/* How many keys a thread has room for in selection_held.cuh. */
static size_t held_keys(const SelectionStep *selection, const Lifting *liftings)
{
    if (!selection->key || !selection->segments.bounds)
        return 0;
    return smaller(HELD_KEY_BYTES / larger(selection->key->bytes[0], 4), 4 * items_of(selection, liftings));
}

/* The entries that choose_pivots holds. */
static size_t samples_of(const SelectionStep *selection)
{
    return selection->ranks ? smaller(most_entries(selection), MOST_SAMPLES) : THREADS;
}

/* A median's bracket keeps about 3.5 / sqrt(samples) of the list. */
static Shrinkage shrinkage_of(const SelectionStep *selection)
{
    if (!selection->ranks)
        return (Shrinkage){400, 4};
    return (Shrinkage){samples_of(selection) == MOST_SAMPLES ? 18 : 14, 3};
}

/* Few threads waste less on a short segment, so long as there are segments enough to fill the card. */
static size_t threads_for_segment(const Step *step, const StepPlan *plan)
{
    const SelectionStep *selection = &step->selection;
    if (!selection->segments.bounds || step->length < BLOCKS * plan->card->multiprocessors)
        return THREADS;
    const size_t mean = selection->in->length / step->length;
    const size_t held = held_keys(selection, plan->spec.liftings);
    const size_t for_length = held && mean <= held * THREADS
                                  ? divide_up(mean, held)
                                  : mean / ELEMENTS_FOR_THREAD / (selection->ranks ? 1 : 2);
    const size_t for_wanted = 4 * selection->k / ENTRIES_FOR_THREAD;
    return smaller((size_t)1 << levels_for(larger(larger(for_length, for_wanted), 32)), THREADS);
}

static Grid grid_with_entries(const SelectionStep *selection, size_t blocks, size_t threads, size_t entries)
{
    return (Grid){blocks, threads,
                  FIXED_BYTES + bucket_bytes(selection, threads) + entries * entry_bytes(selection)};
}

/* How many segments keep the card busy with a block each. A block takes the top of a row of 2-byte elements, such
 * as a vocabulary's logits, in less time than a round's two launches would, even while most multiprocessors idle.
 */
static size_t enough_segments(const SelectionStep *selection, const Card *card)
{
    enum { LONGEST_QUICK_ROW = 1 << 17 };
    const bool is_quick =
        !selection->ranks && selection->in->type->size == 2 && selection->longest <= LONGEST_QUICK_ROW;
    return is_quick ? divide_up(card->multiprocessors, 3) : card->multiprocessors;
}

/* A long segment is longer than a share, so it holds the first element of one. */
static SelectionParameters parameters_of(const Step *step, const Card *card)
{
    const SelectionStep *selection = &step->selection;
    const size_t length = selection->in->length;
    const size_t finish = larger(LONGEST_FINISH, 64 * selection->k);
    SelectionParameters q = {.tiling.length = step->length,
                             .k = selection->k,
                             .share = length,
                             .longest_short = finish,
                             .longest_finish = finish,
                             .shrink_bits = shrinkage_of(selection).bits};
    if (selection->segments.bounds) {
        q.share = larger(finish / 2, divide_up(length, MOST_INPUT_SHARES));
        q.longest_short = 2 * q.share;
    }

    /* Segments of about one length need no balancing, if they fill the card. */
    if (selection->segments.bounds && length / larger(selection->longest, 1) >= enough_segments(selection, card))
        q.longest_short = larger(q.longest_short, selection->longest);
    return q;
}

static void add_kernel(Call *call, StepPlan *plan, size_t entry, Grid grid, SelectionParameters q)
{
    const uint32_t pointers = SCRATCH_POINTER(SelectionParameters, progress) |
                              SCRATCH_POINTER(SelectionParameters, first_candidates) |
                              SCRATCH_POINTER(SelectionParameters, second_candidates);
    const Launch launch = {entry, grid, PARAMETERS(q), NO_EPOCH, pointers};
    (entry == SELECT_RANKS ? add_tiled_launch : add_launch)(call, plan, launch);
}

static void lay_out_scratch(const SelectionStep *selection, size_t shares, SelectionParameters *q, StepPlan *plan)
{
    const size_t first = selection->in->length >> q->shrink_bits;
    const size_t second = first >> q->shrink_bits;
    const size_t first_offset = whole_blocks(shares * PROGRESS_BYTES);
    const size_t second_offset = first_offset + whole_blocks(saturating_multiply(first, entry_bytes(selection)));
    q->first_candidates = scratch_offset(first_offset);
    q->second_candidates = scratch_offset(second_offset);
    plan->scratch_bytes = saturating_add(second_offset, saturating_multiply(second, entry_bytes(selection)));
}

/* As many as the longest possible segment is likely to need. */
static void add_rounds(Call *call, const SelectionStep *selection, SelectionParameters *q, StepPlan *plan)
{
    const size_t shares = larger(divide_up(selection->in->length, q->share), 1);
    const size_t likely = shrinkage_of(selection).likely;
    const size_t wanted_blocks = 2 * (size_t)FILTER_BLOCKS * plan->card->multiprocessors;
    const size_t gathered = GATHERED_BYTES / entry_bytes(selection);
    const size_t longest_piece = smaller(larger(gathered * likely * 3 / 4, 1), LONGEST_PIECE);
    lay_out_scratch(selection, shares, q, plan);

    size_t left = selection->in->length;
    for (size_t longest = selection->longest; longest > q->longest_finish; longest /= likely) {
        const size_t piece = smaller(larger(left / wanted_blocks, 4 * (size_t)FILTER_THREADS), longest_piece);
        q->blocks_for_share = (unsigned)divide_up(divide_up(larger(left, 1), piece), shares);
        q->capacity = (unsigned)samples_of(selection);
        add_kernel(call, plan, CHOOSE_PIVOTS, grid_with_entries(selection, shares, THREADS, q->capacity), *q);
        q->capacity = (unsigned)gathered;
        add_kernel(call, plan, FILTER_CANDIDATES,
                   grid_with_entries(selection, shares * q->blocks_for_share, FILTER_THREADS, q->capacity), *q);
        left /= likely;
        q->round++;
    }
}

void plan_selection(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"choose_pivots", "filter_candidates", "select_ranks", NULL};
    const SelectionStep *selection = &step->selection;
    const uint64_t flip = selection->key ? selection->key->flips[0] : 0;
    plan->spec.variant = (Variant){"selection.cuh",
                                   {{"THREADS", THREADS},
                                    {"BLOCKS", selection->in->type->size <= sizeof(Word) ? BLOCKS : 1},
                                    {"FILTER_THREADS", FILTER_THREADS},
                                    {"FILTER_BLOCKS", FILTER_BLOCKS},
                                    {"ITEMS", items_of(selection, plan->spec.liftings)},
                                    {"CANDIDATE_ITEMS", smaller(items_of(selection, plan->spec.liftings), 8)},
                                    {"HELD_KEYS", held_keys(selection, plan->spec.liftings)},
                                    {"MOST_DRAWN", MOST_DRAWN},
                                    {"ENTRY_BYTES", entry_bytes(selection)},
                                    {"KEY_BYTES", selection->key ? selection->key->bytes[0] : 0},
                                    {"FLIP_HIGH", flip >> 32},
                                    {"FLIP_LOW", (uint32_t)flip},
                                    {"FIXED_BYTES", FIXED_BYTES},
                                    {"BUCKETS_BYTES", BUCKETS_BYTES},
                                    {"PROGRESS_BYTES", PROGRESS_BYTES},
                                    {"INDEX_BYTES", index_size(selection)}}};
    plan->entries = entries;

    /* Rounds shorten the long segments. */
    SelectionParameters q = parameters_of(step, plan->card);
    if (selection->longest > q.longest_short)
        add_rounds(call, selection, &q, plan);

    /* A block selects from each segment. */
    const size_t threads = threads_for_segment(step, plan);
    const size_t segments = selection->segments.bounds ? step->length : 1;
    const size_t sorted = selection->ranks ? 0 : (size_t)1 << levels_for(selection->k);
    const size_t room = smaller(most_entries(selection) - sorted, ENTRIES_FOR_THREAD * threads);
    q.capacity = (unsigned)(selection->ranks ? room : smaller(larger(4 * threads, 4 * sorted), room));
    add_kernel(call, plan, SELECT_RANKS, grid_with_entries(selection, segments, threads, q.capacity + sorted), q);
}
