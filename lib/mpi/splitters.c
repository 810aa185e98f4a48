/* Exact splitting, by multisequence selection with sampled pivots, for all P - 1 cuts at once.
 *
 * Equal keys are ordered by their rank and their index, so the order is total and the sort is stable. For each cut,
 * each rank keeps the window of its sorted keys in which that cut may still lie. A round draws K pivots evenly from
 * all ranks' windows laid end to end. Each rank searches for the pivots, and the sums of their places are the
 * pivots' places in the sorted whole. The two nearest to the cut become the ends of the next windows.
 *
 * Whatever the keys are, a round shrinks the windows about K / 2 times. It costs a rank K P binary searches, and
 * four collectives of K P items at the most. */
#include "lib/mpi/splitters.h"

#include <string.h>

#include "lib/mpi/columns.h"

enum {
    /* Up to these totals, a round's time is mostly latency. With more pivots there are fewer rounds. */
    PIVOTS_IN_A_ROUND = 2048,
    PIVOT_BYTES_IN_A_ROUND = 1 << 20,
    FEWEST_PIVOTS_FOR_A_CUT = 8,
    /* Several times what 2^63 elements need. Only a comparator that is no strict weak ordering gets this far. */
    MOST_ROUNDS = 200,
};

/* This rank's own, or their sums over the ranks. */
typedef struct {
    uint64_t low, high;
} Window;

typedef enum { FROM_EARLIER_RANK, FROM_THIS_RANK, FROM_LATER_RANK } Origin;

typedef struct {
    size_t cut;
    Origin origin;
    size_t index; /* Among this rank's keys, if it is one of them. */
} Pivot;

typedef struct {
    Collective *call;
    const Shape *keys;
    rj_iter sorted;
    rj_functor before;
    const size_t *targets; /* For each cut, how many elements of the whole lie before it. */
    size_t cuts, pivots_per_cut;

    /* For each cut. */
    Window *windows, *sums;
    uint64_t *widths_before; /* Of the earlier ranks' windows. */

    /* For each of this round's pivots. */
    size_t pivot_count;
    Pivot *pivots;
    Shape pivot_keys;
    char *pivot_memory;
    uint64_t *places, *upper_bounds; /* Among this rank's keys. */
    uint64_t *whole_places;

    /* For each pivot from this rank. */
    size_t *own_indices;
    Shape own_keys;
} Selection;

static void allocate(Selection *selection)
{
    Collective *call = selection->call;
    const size_t most = selection->cuts * selection->pivots_per_cut;
    const size_t key_bytes = columns_bytes(selection->keys, most);
    selection->windows = collective_allocate(call, selection->cuts, sizeof(Window));
    selection->sums = collective_allocate(call, selection->cuts + 1, sizeof(Window));
    selection->widths_before = collective_allocate(call, selection->cuts, sizeof(uint64_t));
    selection->pivots = collective_allocate(call, most, sizeof(Pivot));
    selection->pivot_memory = collective_allocate(call, 1, key_bytes + sizeof(uint64_t));
    selection->places = collective_allocate(call, most, sizeof(uint64_t));
    selection->upper_bounds = collective_allocate(call, most, sizeof(uint64_t));
    selection->whole_places = collective_allocate(call, most + 1, sizeof(uint64_t));
    selection->own_indices = collective_allocate(call, most, sizeof(size_t));

    char *own_memory = collective_allocate(call, 1, key_bytes);
    if (own_memory)
        place_columns(&selection->own_keys, own_memory, most);
}

/* ---- A round ---- */

/* Closes the windows of the cuts that have been found, and measures the others. It agrees. */
static bool measure_windows(Selection *selection)
{
    Collective *call = selection->call;
    memcpy(selection->sums, selection->windows, selection->cuts * sizeof(Window));
    if (!combine(call, &selection->sums->low, 2 * selection->cuts, MPI_SUM))
        return false;

    for (size_t cut = 0; cut < selection->cuts; cut++) {
        Window *window = &selection->windows[cut];
        Window *sum = &selection->sums[cut];
        if (sum->high == selection->targets[cut]) {
            window->low = window->high;
            sum->low = sum->high;
        } else if (sum->low == selection->targets[cut]) {
            window->high = window->low;
            sum->high = sum->low;
        }
        selection->widths_before[cut] = window->high - window->low;
    }

    /* MPI leaves rank 0's result undefined. */
    const int result =
        MPI_Exscan(MPI_IN_PLACE, selection->widths_before, (int)selection->cuts, MPI_UINT64_T, MPI_SUM, call->comm);
    if (!call->rank)
        memset(selection->widths_before, 0, selection->cuts * sizeof(uint64_t));
    return note_mpi(call, result);
}

static uint64_t scrambled(uint64_t bits)
{
    bits = (bits + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    return bits ^ bits >> 32;
}

/* One at random from each of K equal strata. All ranks draw the same numbers. */
static void draw_pivots(Selection *selection, size_t cut, size_t round)
{
    const Window window = selection->windows[cut];
    const size_t before = selection->widths_before[cut];
    const size_t width = selection->sums[cut].high - selection->sums[cut].low;
    const size_t strata = smaller(selection->pivots_per_cut, width);
    size_t begin = 0;
    for (size_t k = 0; k < strata; k++) {
        const size_t stratum = width / strata + (k < width % strata);
        const size_t drawn = begin + scrambled(round << 32 | selection->pivot_count) % stratum;
        const size_t index = window.low + drawn - before;
        const Origin origin = drawn < before        ? FROM_EARLIER_RANK
                              : index < window.high ? FROM_THIS_RANK
                                                    : FROM_LATER_RANK;
        selection->pivots[selection->pivot_count++] = (Pivot){cut, origin, index};
        begin += stratum;
    }
}

static void read_own_pivots(Selection *selection)
{
    size_t count = 0;
    for (size_t k = 0; k < selection->pivot_count; k++)
        if (selection->pivots[k].origin == FROM_THIS_RANK)
            selection->own_indices[count++] = selection->pivots[k].index;
    if (count)
        note_local(selection->call, rj_gather(selection->call->rj, rj_array(selection->own_indices, count),
                                              selection->sorted, columns_range(&selection->own_keys, 0, count)));
}

/* Each pivot's key comes from one rank, and is zeros on the others. It agrees. */
static bool share_pivots(Selection *selection)
{
    const size_t bytes = columns_bytes(selection->keys, selection->pivot_count);
    memset(selection->pivot_memory, 0, bytes);
    place_columns(&selection->pivot_keys, selection->pivot_memory, selection->pivot_count);
    read_own_pivots(selection);

    EACH_COLUMN(column, &selection->pivot_keys) {
        const size_t size = column->type.size;
        const char *next = selection->own_keys.nodes[column - selection->pivot_keys.nodes].array;
        for (size_t k = 0; k < selection->pivot_count; k++) {
            if (selection->pivots[k].origin != FROM_THIS_RANK)
                continue;
            memcpy(column->array + k * size, next, size);
            next += size;
        }
    }
    return combine(selection->call, (void *)selection->pivot_memory, bytes / sizeof(uint64_t), MPI_BOR);
}

/* Counts the keys before each pivot, on this rank and on all. It agrees. */
static bool place_pivots(Selection *selection)
{
    Collective *call = selection->call;
    const size_t count = selection->pivot_count;
    note_local(call, rj_equal_range(call->rj, selection->sorted, columns_range(&selection->pivot_keys, 0, count),
                                    rj_array(selection->places, count), rj_array(selection->upper_bounds, count),
                                    selection->before));

    /* Keys that equal a later rank's pivot go before it. */
    for (size_t k = 0; k < count; k++) {
        const Pivot pivot = selection->pivots[k];
        const Window window = selection->windows[pivot.cut];
        const size_t bound = pivot.origin == FROM_LATER_RANK ? selection->upper_bounds[k] : selection->places[k];
        const size_t place = pivot.origin == FROM_THIS_RANK ? pivot.index : bound;
        selection->places[k] = smaller(larger(place, window.low), window.high);
    }
    memcpy(selection->whole_places, selection->places, count * sizeof(uint64_t));
    return combine(call, selection->whole_places, count, MPI_SUM);
}

/* By the pivots from `first` to below `end`, which are one cut's. With any comparator at all, the sums of the
 * windows' ends still enclose the target. */
static void narrow_window(Selection *selection, size_t first, size_t end)
{
    const size_t cut = selection->pivots[first].cut;
    const uint64_t *whole = selection->whole_places;
    size_t below = end;
    size_t above = end;
    for (size_t k = first; k < end; k++) {
        if (whole[k] < selection->targets[cut])
            below = below == end || whole[k] > whole[below] ? k : below;
        else
            above = above == end || whole[k] < whole[above] ? k : above;
    }

    Window *window = &selection->windows[cut];
    if (below < end)
        window->low = selection->places[below] + (selection->pivots[below].origin == FROM_THIS_RANK);
    if (above < end)
        window->high = larger(selection->places[above], window->low);
}

static void narrow_windows(Selection *selection)
{
    size_t first = 0;
    for (size_t end = 1; end <= selection->pivot_count; end++) {
        if (end < selection->pivot_count && selection->pivots[end].cut == selection->pivots[first].cut)
            continue;
        narrow_window(selection, first, end);
        first = end;
    }
}

/* ---- All rounds ---- */

/* Whether every window has closed. */
static bool run_rounds(Selection *selection)
{
    for (size_t round = 0; round < MOST_ROUNDS && measure_windows(selection); round++) {
        selection->pivot_count = 0;
        for (size_t cut = 0; cut < selection->cuts; cut++)
            draw_pivots(selection, cut, round);
        if (!selection->pivot_count)
            return true;
        if (!share_pivots(selection) || !place_pivots(selection))
            return false;
        narrow_windows(selection);
    }
    return false;
}

size_t *cut_parts(Collective *call, const Shape *keys, const size_t *starts, rj_functor before)
{
    const size_t length = starts[call->rank + 1] - starts[call->rank];
    const size_t pivots = smaller(PIVOTS_IN_A_ROUND, PIVOT_BYTES_IN_A_ROUND / larger(element_bytes(keys), 1));
    Selection selection = {call,
                           keys,
                           columns_range(keys, 0, length),
                           before,
                           .targets = starts + 1,
                           .cuts = call->ranks - 1,
                           .pivots_per_cut = larger(pivots / call->ranks, FEWEST_PIVOTS_FOR_A_CUT),
                           .pivot_keys = *keys,
                           .own_keys = *keys};
    size_t *places = collective_allocate(call, call->ranks + 1, sizeof *places);
    allocate(&selection);
    if (!agree(call))
        return NULL;

    /* At first a cut may lie anywhere. */
    for (size_t cut = 0; cut < selection.cuts; cut++)
        selection.windows[cut].high = length;
    uint64_t is_unsound[2] = {!run_rounds(&selection)};
    for (size_t cut = 0; cut < selection.cuts; cut++) {
        places[cut + 1] = selection.windows[cut].low;
        is_unsound[0] |= places[cut + 1] < places[cut];
    }
    places[call->ranks] = length;
    if (!combine(call, is_unsound, 1, MPI_BOR))
        return NULL;

    /* A comparator that is no strict weak ordering may give cuts that cross. Then each rank keeps its own part. */
    for (size_t rank = 0; is_unsound[0] && rank <= call->ranks; rank++)
        places[rank] = rank <= call->rank ? 0 : length;
    return places;
}
