/* Reduces by bin with any operator, without atomics and without a sort. The input is read once, unless the card's
 * shared memory holds only a window of the bins, and then once for each window.
 *
 * In fill_tables each warp takes a contiguous span, and has a table of its own in shared memory. It goes through
 * the span by rows of 32 elements. Lanes with equal bins, or peers, find each other by ballots and combine their
 * values, and the last of them updates the table. The block then combines its warps' tables, and combine_tables the
 * blocks'.
 *
 * Operands keep their order. Their grouping depends only on the bins, the lengths and the types, so float results
 * repeat bit for bit. */
#include "bins.cuh"
#include "block.cuh"

typedef In::Item Item;

/* ---- Tables ---- */

/* An accumulator that may be empty. A float sum needs no flag, since adding -0 changes nothing. */
struct Total {
    Item value;
    bool held;
};

DEVICE Total empty_total()
{
#if HAS_FLAGS
    return {};
#else
    return {Item(-0.0), true};
#endif
}

DEVICE Total combined(const Arguments &p, const Total &a, const Total &b)
{
    if (HAS_FLAGS && !(a.held && b.held))
        return a.held ? a : b;
    return {Op::apply(p, a.value, b.value), true};
}

struct Table {
    Item *values;
    bool *flags;

    DEVICE Total read(u32 at) const
    {
        return {values[at], !HAS_FLAGS || flags[at]};
    }
    DEVICE void write(u32 at, const Total &total) const
    {
        values[at] = total.value;
        if (HAS_FLAGS)
            flags[at] = total.held;
    }
    DEVICE Table from(u32 first) const
    {
        return {values + first, flags + first};
    }
};

DEVICE Table shared_table(u32 cells)
{
    Item *values = (Item *)shared_memory();
    return {values, (bool *)(values + cells)};
}

/* The blocks' tables, one after another. */
DEVICE Table block_tables(const OrderedBinsParameters &q)
{
    return {(Item *)q.totals, (bool *)q.flags};
}

/* ---- Dividing the work ---- */

struct Division {
    u64 length, span;
    u32 bins;
    u32 warps; /* In each block, that have a span. */
};

DEVICE Division divide_work(const Arguments &p, const OrderedBinsParameters &q)
{
    const u64 length = In::length(p, q.length);
    const u32 bins = Out::length(p, q.bins);
    const u32 warps = warps_with_tables(bins * (sizeof(Item) + HAS_FLAGS), WARPS);
    return {length, bin_span_for(length, bins, warps), bins, warps};
}

/* ---- Filling a warp's table ---- */

/* The bins that the table holds, out of `all`. */
struct Window {
    u32 first, count, all;
};

/* `bin` counts from the window's first. A lane with nothing to add has the one after its last. */
DEVICE void add_row(const Arguments &p, Table table, u32 bins, u32 bin, u32 peers, Item value)
{
    /* Scan each set of peers by pointer jumping, which doubles the distance with each step. Most rows need none. */
    const u32 earlier_peers = bin < bins ? peers & ((1u << lane_index()) - 1) : 0;
    if (ballot(earlier_peers)) {
        u32 source = earlier_peers ? highest_one(earlier_peers) : 32;
        ROLLED
        do {
            const Item earlier = shuffle(value, source);
            const u32 next = shuffle(source, source);
            if (source < 32) {
                value = Op::apply(p, earlier, value);
                source = next;
            }
        } while (ballot(source < 32));
    }

    /* The last of them has their total. */
    if (peers >> lane_index() == 1 && bin < bins)
        table.write(bin, combined(p, table.read(bin), {value, true}));
    sync_warp();
}

/* Adds N rows, in which only the first `lanes` lanes have elements. */
template <u32 N>
DEVICE void add_rows(const Arguments &p, const OrderedBinsParameters &q, Table table, Window window, u64 first,
                     u32 lanes)
{
    /* Issue all the loads. */
    const bool has_element = lane_index() < lanes;
    Key keys[N] = {};
    Item values[N] = {};
    if (has_element) {
        EACH(row, N) {
            keys[row] = get<Keys>(p, first + lane_index() + row * 32);
            values[row] = get<In>(p, first + lane_index() + row * 32);
        }
        check_keys(p, keys, window.all, q.argument);
    }

    /* Match all rows first, since their ballots do not wait for each other. */
    u32 bins[N];
    u32 peers[N];
    EACH(row, N) {
        bins[row] = has_element ? smaller<Bin>((Bin)keys[row] - window.first, window.count) : window.count;
        peers[row] = match_key<BIN_BITS>(bins[row]);
    }
    EACH(row, N)
        add_row(p, table, window.count, bins[row], peers[row], values[row]);
}

DEVICE void add_span(const Arguments &p, const OrderedBinsParameters &q, Table table, Window window, u64 first,
                     u64 end)
{
    /* Large tables leave room for few warps, so each has its next batch brought into L2 while it works. */
    constexpr u32 BATCH = ROWS * 32;
    ROLLED
    for (; first + BATCH <= end; first += BATCH) {
        if (first + 2 * BATCH <= end && lane_index() == 0) {
            Keys::prefetch(p, first + BATCH, BATCH);
            In::prefetch(p, first + BATCH, BATCH);
        }
        add_rows<ROWS>(p, q, table, window, first, 32);
    }
    ROLLED
    for (; first < end; first += 32)
        add_rows<1>(p, q, table, window, first, smaller<u64>(end - first, 32));
}

KERNEL(THREADS, BLOCKS) fill_tables(UNIFORM Arguments p, UNIFORM OrderedBinsParameters q)
{
    await_previous_kernel();
    if (!run_length(p, 1))
        return;
    const Division d = divide_work(p, q);
    const u64 block_first = (u64)block_index() * d.warps * d.span;
    if (block_first >= d.length)
        return;

    /* The shuffle tells the compiler that a warp's lanes stay together. */
    const u32 warp = shuffle(warp_index(), 0);
    const u64 first = block_first + warp * d.span;
    Window window = {0, 0, d.bins};
    ROLLED
    do {
        /* Clear the tables. */
        window.count = smaller(d.bins - window.first, q.window_bins);
        const Table tables = shared_table(d.warps * window.count);
        for (u32 at = thread_index(); at < d.warps * window.count; at += THREADS)
            tables.write(at, empty_total());
        sync_block();

        /* Each warp that has one fills it. */
        if (warp < d.warps)
            add_span(p, q, tables.from(warp * window.count), window, first, smaller(first + d.span, d.length));
        sync_block();

        /* Combine them in order. */
        ROLLED
        for (u32 bin = thread_index(); bin < window.count; bin += THREADS) {
            Total total = tables.read(bin);
            ROLLED
            for (u32 k = 1; k < d.warps; k++)
                total = combined(p, total, tables.read(k * window.count + bin));
            block_tables(q).write(block_index() * d.bins + window.first + bin, total);
        }
        sync_block();
        window.first += window.count;
    } while (window.first < d.bins);
}

/* ---- Combining the blocks' tables ---- */

/* A block takes a bin for each of its warps, and cuts the list of tables into 32 slices. */
KERNEL(THREADS, 1) combine_tables(UNIFORM Arguments p, UNIFORM OrderedBinsParameters q)
{
    await_previous_kernel();
    if (!run_length(p, 1))
        return;
    const Division d = divide_work(p, q);
    const u32 tables = divide_up(d.length, d.warps * d.span);
    const u32 slice_length = divide_up(tables, 32u);

    /* Each thread reduces one bin of one slice. Neighbouring threads read neighbouring bins. */
    const u32 slice = thread_index() / WARPS;
    const u32 column = thread_index() % WARPS;
    const u32 read_bin = block_index() * WARPS + column;
    const u32 end = read_bin < d.bins ? smaller((slice + 1) * slice_length, tables) : 0;
    Total total = empty_total();
    UNROLL_BY(ROWS)
    for (u32 k = slice * slice_length; k < end; k++)
        total = combined(p, total, block_tables(q).read(k * d.bins + read_bin));
    const Table slices = shared_table(THREADS);
    slices.write(column * 32 + slice, total);
    sync_block();

    /* Each warp reduces the slices of one bin, and writes the result. */
    const u32 bin = block_index() * WARPS + warp_index();
    total = warp_reduce(slices.read(thread_index()), 32, [&](Total a, Total b) { return combined(p, a, b); });
    if (lane_index() == 0 && bin < d.bins)
        put<Out>(p, bin, combined(p, {get<Init>(p, 0), true}, total).value);
}
