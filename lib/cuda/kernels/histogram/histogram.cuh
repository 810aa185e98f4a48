/* Histograms, and other reductions by bin whose operator has an atomic form. `Keys` gives each element's bin. The
 * grid just fills the card, and reads the input once for each window of bins, of which there is normally one.
 *
 * The bins are privatized: each block accumulates in a table in shared memory, and adds that to the output at the
 * end. There are three kinds of table, each in a file that defines Place, place_of, clear_table, update_table and
 * flush_table. */
#if HAS_COPIES
#include "histogram_copies.cuh"
#elif HAS_WINDOWS
#include "histogram_window.cuh"
#else
#include "histogram_cache.cuh"
#endif

/* ---- Skew ---- */

/* A window and a cache both ignore this. */
constexpr Place NOWHERE = ~Place(0);

/* Lanes that update one address take turns. So where the table has no copies, each thread accumulates one bin in a
 * register, and keeps to that bin for as long as each batch adds to it. */
struct HotBin {
    Place place;
    Place candidate; /* A bin of the last batch, to take if this one is cold. */
    Value total;
    bool is_cold; /* The last batch did not change it. */
};

/* The lanes that `leave` add their hot bins to the table. Those that share the first one's bin do so together. */
DEVICE void flush_hot_bins(const Arguments &p, const HistogramParameters &q, const HotBin &hot, bool leave)
{
    const bool flushes = leave && hot.total != identity(p);
    const u32 lanes = ballot(flushes);
    if (!lanes)
        return;
    const u32 leader = lowest_one(lanes);
    const bool joins = (shuffle(hot.place, leader) == hot.place) && flushes;
    const auto combine = [&](Value a, Value b) -> Value { return Op::apply(p, a, b); };
    const Value joint = shuffle(warp_reduce(joins ? hot.total : identity(p), 32, combine), 0);
    const Place place[] = {hot.place};
    const Value total[] = {joins ? joint : hot.total};
    if (lane_index() == leader || (flushes && !joins))
        update_table(p, q, place, total);
}

/* Adds the values of the hot bin to its total, and leaves NOWHERE as their place. */
template <u32 N>
DEVICE void take_hot_values(const Arguments &p, const HistogramParameters &q, HotBin &hot, Place (&places)[N],
                            const Value (&values)[N])
{
    /* A batch that looks like a run of sorted keys changes the hot bin at once. */
    const bool is_run = places[0] == places[N - 1];
    const bool leave = is_run ? places[0] != hot.place : hot.is_cold;
    flush_hot_bins(p, q, hot, leave);
    if (leave) {
        hot.place = is_run ? places[0] : hot.candidate;
        hot.total = identity(p);
    }

    /* Take its values. */
    const Value before = hot.total;
    hot.candidate = places[N - 1];
    EACH(k, N) {
        if (places[k] != hot.place)
            continue;
        hot.total = Op::apply(p, hot.total, values[k]);
        places[k] = NOWHERE;
    }
    hot.is_cold = hot.total == before;
}

/* Whether some lane has two neighbouring elements in one bin. Among many bins of like frequency, that is rare. */
template <u32 N> DEVICE bool looks_skewed(const Place (&places)[N])
{
    return ballot(N == 1 || places[0] == places[1 % N]);
}

/* ---- Reading ---- */

/* Accumulates THREADS * BATCH chunks of N elements. Each warp's are contiguous. If PARTIAL, the input may end among
 * them. */
template <bool PARTIAL, u32 N, u32 BATCH>
DEVICE void accumulate_chunks(const Arguments &p, const HistogramParameters &q, HotBin &hot, u64 first)
{
    /* Issue all the loads. A lane past the end reads the last element. */
    const u64 own_first = first + (warp_index() * BATCH * 32 + lane_index()) * N;
    const auto start_of = [&](u32 b) { return own_first + b * 32 * N; };
    const auto within = [&](u64 at) { return PARTIAL ? smaller(at, q.length - 1) : at; };
    Key key_chunks[BATCH][N];
    Value value_chunks[BATCH][N];
    EACH(b, BATCH) {
        Keys::read<!PARTIAL>(p, within(start_of(b)), key_chunks[b]);
        Values::read<!PARTIAL>(p, within(start_of(b)), value_chunks[b]);
    }

    /* Such a lane gets a bin that is out of range. */
    Key keys[BATCH * N];
    Place places[BATCH * N];
    Value values[BATCH * N];
    EACH(k, BATCH * N) {
        keys[k] = key_chunks[k / N][k % N];
        places[k] = place_of(q, PARTIAL && start_of(k / N) >= q.length ? (Bin)q.bins : (Bin)keys[k]);
        values[k] = value_chunks[k / N][k % N];
    }
    if (CHECKS_KEYS)
        check_keys(p, keys, q.bins, q.argument);

    /* Update the bins. */
    if (!HAS_COPIES && looks_skewed(places))
        take_hot_values(p, q, hot, places, values);
    update_table(p, q, places, values);
}

KERNEL(THREADS, BLOCKS) histogram(UNIFORM Arguments p, UNIFORM HistogramParameters planned)
{
    /* A team has a block for each window. */
    await_previous_kernel();
    HistogramParameters q = planned;
    const u64 team = HAS_WINDOWS ? block_index() / q.windows : block_index();
    const u64 teams = HAS_WINDOWS ? block_count() / q.windows : block_count();
    q.length = run_length(p, planned.length);
    if (team * THREADS >= q.length)
        return;
    q.bins = Out::length(p, planned.bins);
    q.first_bin = HAS_WINDOWS ? opaque(block_index() % q.windows * q.window_bins) : 0;

    constexpr u32 TILE = THREADS * ITEMS;
    constexpr u32 CHUNK = smaller<u32>(ITEMS, smaller(Keys::CHUNK, Values::CHUNK));
    constexpr u32 BATCH = 4;
    const u64 whole = is_wide<Keys>(p) && is_wide<Values>(p) ? q.length / TILE * TILE : 0;
    HotBin hot = {0, 0, identity(p), true};
    clear_table(p, q);
    sync_block();

    /* The teams stride over the full tiles, which are read by vectors. */
    ROLLED
    for (u64 first = team * TILE; first < whole; first += teams * TILE)
        accumulate_chunks<false, CHUNK, ITEMS / CHUNK>(p, q, hot, first);

    /* The rest is read by single elements. If the input is not aligned, that is all of it. */
    ROLLED
    for (u64 first = whole + team * THREADS * BATCH; first < q.length; first += teams * THREADS * BATCH)
        accumulate_chunks<true, 1, BATCH>(p, q, hot, first);

    if (!HAS_COPIES)
        flush_hot_bins(p, q, hot, true);
    sync_block();
    flush_table(p, q);
}
