/* A counting sort of 16-bit floats that are their own keys. It reads them once and writes them once.
 *
 * Equal floats have the same bits, so a count of each value is all that the output needs. The exceptions are the
 * ties: the two zeros are equal, and so are all NaNs. A stable sort keeps those in their order, so they are set
 * aside in the spare buffer.
 *
 *     count_values   Each block counts its share of the input in shared memory, and sets its ties aside.
 *     find_ends      Sums the counts, which says where each value's run ends in the output.
 *     write_runs     Fills the runs.
 *     place_ties     Each block copies its share's ties over their part of those two runs.
 *
 * A value's rank is its place among all 16-bit keys, in the order that is wanted. */
#include "block.cuh"

typedef In::Item Item;

constexpr u32 GROUP = sizeof(Vector) / sizeof(Item);

DEVICE u32 rank_of(const CountingParameters &q, u32 bits)
{
    return short_ordinal(bits, Item::INFINITE_BITS) ^ q.flip;
}

DEVICE Item value_of_rank(const CountingParameters &q, u32 rank)
{
    const u32 ordinal = rank ^ q.flip;
    return Item(ordinal < SHORT_SIGN, ordinal < SHORT_SIGN ? SHORT_SIGN - ordinal : ordinal - SHORT_SIGN);
}

DEVICE u32 plus(u32 a, u32 b)
{
    return a + b;
}

/* The part of the input that this block counts. In the spare buffer, its zeros go forwards from `begin`, and its
 * NaNs backwards from `end`. */
struct Share {
    u32 begin, end;

    DEVICE explicit Share(const CountingParameters &q)
        : begin(block_index() * q.share), end(smaller(begin + q.share, q.length))
    {
    }
};

/* ---- Counting ---- */

/* A block counts in rounds. A warp takes consecutive elements, as VECTORS rows of one vector for each lane. */
constexpr u32 VECTORS = 4;
constexpr u32 ROW = 32 * GROUP;
constexpr u32 ROUND = WARPS * VECTORS * ROW;

/* A word has the 16-bit counters of both signs of a magnitude. The thread that brings a counter to SPILL moves that
 * many to the global count before the round ends. So no counter overflows. */
constexpr u32 SPILL = 1 << 15;
static_assert(ROUND <= SPILL);

struct CountMemory {
    u32 counters[SHORT_SIGN];
    u32 warp_ties[WARPS];
};
static_assert(sizeof(CountMemory) <= COUNT_BYTES);

/* A thread's elements of one round, two to a register. */
struct Batch {
    u32 words[VECTORS][GROUP / 2];
    u32 first;

    DEVICE u32 bits(u32 v, u32 k) const
    {
        return k % 2 ? words[v][k / 2] >> 16 : words[v][k / 2] & 0xFFFF;
    }

    /* Past the end it takes zeros, which are not counted. */
    DEVICE void load(const Arguments &p, u32 round_first, u32 end)
    {
        first = round_first + warp_index() * VECTORS * ROW + lane_index() * GROUP;
        const bool is_whole = first + (VECTORS - 1) * ROW + GROUP <= end;
        EACH(v, VECTORS) {
            Item x[GROUP];
            if (is_whole && is_wide<In>(p))
                In::read<true>(p, first + v * ROW, x);
            else if (is_whole)
                In::read<false>(p, first + v * ROW, x);
            else
                EACH(k, GROUP)
                    x[k] = first + v * ROW + k < end ? get<In>(p, first + v * ROW + k) : Item(false, 0);
            memcpy(words[v], x, sizeof x);
        }
    }

    /* 1 for a zero and 2^16 for a NaN, so that one sum counts both. */
    DEVICE u32 tie(u32 v, u32 k, u32 end) const
    {
        const u32 magnitude = bits(v, k) % SHORT_SIGN;
        return magnitude > Item::INFINITE_BITS ? 1 << 16 : !magnitude && first + v * ROW + k < end;
    }
};

/* Counts all but the ties, and returns whether there may be any. */
DEVICE bool count_batch(const CountingParameters &q, const Batch &batch, CountMemory &memory)
{
    bool has_ties = false;
    EACH(v, VECTORS) {
        /* Count a vector, and note the top bits of counters that this sets. */
        u32 raised[GROUP];
        u32 any_raised = 0;
        EACH(k, GROUP) {
            const u32 magnitude = batch.bits(v, k) % SHORT_SIGN;
            const u32 one = batch.bits(v, k) < SHORT_SIGN ? 1 : 1 << 16;
            const bool is_tie = magnitude - 1 >= Item::INFINITE_BITS;
            const u32 before = is_tie ? 0 : atomic_add(memory.counters + magnitude, one);
            raised[k] = ~before & (before + one) & (SPILL << 16 | SPILL);
            any_raised |= raised[k];
            has_ties |= is_tie;
        }

        /* Spill those counters. */
        if (any_raised)
            EACH(k, GROUP)
                if (raised[k]) {
                    atomic_add(memory.counters + batch.bits(v, k) % SHORT_SIGN, 0 - raised[k]);
                    atomic_add(q.counts + rank_of(q, batch.bits(v, k)), SPILL);
                }
    }
    return has_ties;
}

/* Appends a round's ties to the `kept` ones of the share, in order. The whole block calls this. */
DEVICE void set_ties_aside(const Arguments &p, const Batch &batch, const Share &share, Ties &kept,
                           CountMemory &memory)
{
    /* Count the ties that come before each vector in the warp. */
    u32 before[VECTORS];
    u32 in_warp = 0;
    EACH(v, VECTORS) {
        u32 own = 0;
        EACH(k, GROUP)
            own += batch.tie(v, k, share.end);
        const u32 so_far = warp_scan(own, 32, plus);
        before[v] = in_warp + so_far - own;
        in_warp += shuffle(so_far, 31);
    }

    /* Add those of the earlier warps. */
    if (lane_index() == 0)
        memory.warp_ties[warp_index()] = in_warp;
    sync_block();
    const u32 of_warp = lane_index() < WARPS ? memory.warp_ties[lane_index()] : 0;
    const u32 in_earlier_warps = warp_sum(lane_index() < warp_index() ? of_warp : 0);
    const u32 in_round = warp_sum(of_warp);

    /* Write them. */
    if (in_warp)
        EACH(v, VECTORS) {
            u32 earlier = in_earlier_warps + before[v];
            EACH(k, GROUP) {
                const u32 tie = batch.tie(v, k, share.end);
                const u32 at = tie == 1 ? share.begin + kept.zeros + (u16)earlier
                                        : share.end - 1 - kept.nans - (earlier >> 16);
                if (tie)
                    put<SpareOut>(p, at, same_bits<Item>((u16)batch.bits(v, k)));
                earlier += tie;
            }
        }
    kept.zeros += (u16)in_round;
    kept.nans += in_round >> 16;
}

KERNEL(THREADS, 1) count_values(UNIFORM Arguments p, UNIFORM CountingParameters q)
{
    await_previous_kernel();
    CountMemory &memory = *(CountMemory *)shared_memory();
    const Share share(q);
    Batch next;
    next.load(p, share.begin, share.end);
    for (u32 k = thread_index(); k < sizeof memory.counters / sizeof(Vector); k += THREADS)
        ((Vector *)memory.counters)[k] = {};
    sync_block();

    /* Count each round while the next one loads. */
    Ties kept = {};
    ROLLED
    for (u32 first = share.begin; first < share.end; first += ROUND) {
        const Batch batch = next;
        if (first + ROUND < share.end)
            next.load(p, first + ROUND, share.end);
        if (sync_block_any(count_batch(q, batch, memory)))
            set_ties_aside(p, batch, share, kept, memory);
    }

    /* Add the block's counts to the global ones. */
    for (u32 magnitude = thread_index(); magnitude < SHORT_SIGN; magnitude += THREADS) {
        const u32 both = memory.counters[magnitude];
        if ((u16)both)
            atomic_add(q.counts + rank_of(q, magnitude), both & 0xFFFF);
        if (both >> 16)
            atomic_add(q.counts + rank_of(q, SHORT_SIGN | magnitude), both >> 16);
    }
    if (thread_index() == 0) {
        q.ties[block_index()] = kept;
        atomic_add(q.counts + rank_of(q, 0), kept.zeros);
        atomic_add(q.counts + rank_of(q, SHORT_SIGN - 1), kept.nans);
    }
}

/* A thread takes a rank. The counts are few, so each block sums all that come before its own. */
KERNEL(THREADS, 1) find_ends(UNIFORM Arguments p, UNIFORM CountingParameters q)
{
    await_previous_kernel();
    u32 *sums = (u32 *)shared_memory();
    const u32 first = block_index() * THREADS;
    u32 earlier = 0;
    UNROLL_BY(4)
    for (u32 k = thread_index(); k < first / 4; k += THREADS) {
        const Vector counts = ((const Vector *)q.counts)[k];
        earlier += counts.x + counts.y + counts.z + counts.w;
    }
    const u32 start = block_scan(earlier, THREADS, sums, plus).total;
    const u32 own = q.counts[first + thread_index()];
    const u32 prefix = block_scan(own, THREADS, sums + WARPS, plus).prefix;
    q.ends[first + thread_index()] = start + (thread_index() ? prefix : 0) + own;
}

/* ---- Writing ---- */

/* The run that holds a place in the output. It only moves forwards. */
struct Cursor {
    const CountingParameters &q;
    u32 rank = 0;
    u32 end = q.ends[0];

    /* A galloping search, since the next run is most often near. */
    DEVICE void move_to(u32 i)
    {
        if (i < end)
            return;
        u32 step = 1;
        for (; rank + step < SHORT_RANKS && q.ends[rank + step] <= i; step *= 2)
            rank += step;
        for (step /= 2; step; step /= 2)
            if (rank + step < SHORT_RANKS && q.ends[rank + step] <= i)
                rank += step;
        rank++;
        end = q.ends[rank];
    }
};

/* A warp writes `q.span` elements, with a vector for each lane at a time. */
KERNEL(WRITE_THREADS, WRITE_BLOCKS) write_runs(UNIFORM Arguments p, UNIFORM CountingParameters q)
{
    await_previous_kernel();
    const u32 begin = (block_index() * (WRITE_THREADS / 32) + warp_index()) * q.span;
    const u32 end = smaller(begin + q.span, q.length);
    Cursor cursor = {q};
    ROLLED
    for (u32 first = begin + lane_index() * GROUP; first < end; first += ROW) {
        /* Most vectors lie within one run. */
        cursor.move_to(first);
        if (first + GROUP <= cursor.end && is_wide<Out>(p)) {
            Item x[GROUP];
            EACH(k, GROUP)
                x[k] = value_of_rank(q, cursor.rank);
            Out::write<true>(p, first, x);
            continue;
        }

        /* Any other goes an element at a time. */
        ROLLED
        for (u32 i = first; i < smaller(first + GROUP, end); i++) {
            cursor.move_to(i);
            put<Out>(p, i, value_of_rank(q, cursor.rank));
        }
    }
}

DEVICE u32 start_of_run(const CountingParameters &q, u32 bits)
{
    const u32 rank = rank_of(q, bits);
    return q.ends[rank] - q.counts[rank];
}

KERNEL(THREADS, 1) place_ties(UNIFORM Arguments p, UNIFORM CountingParameters q)
{
    await_previous_kernel();
    const Share share(q);
    const Ties own = q.ties[block_index()];

    /* Each warp sums the ties of the earlier shares. */
    Ties earlier = {};
    for (u32 block = lane_index(); block < block_index(); block += 32) {
        earlier.zeros += q.ties[block].zeros;
        earlier.nans += q.ties[block].nans;
    }
    const u32 first_zero = start_of_run(q, 0) + warp_sum(earlier.zeros);
    const u32 first_nan = start_of_run(q, SHORT_SIGN - 1) + warp_sum(earlier.nans);

    /* Copy a batch at a time, so that several loads are in flight. */
    constexpr u32 BATCH = 16;
    const u32 count = own.zeros + own.nans;
    ROLLED
    for (u32 first = thread_index(); first < count; first += BATCH * THREADS) {
        Item x[BATCH];
        EACH(k, BATCH) {
            const u32 i = smaller(first + k * THREADS, count - 1);
            x[k] = get<Spare>(p, i < own.zeros ? share.begin + i : share.end - 1 - (i - own.zeros));
        }
        EACH(k, BATCH) {
            const u32 i = first + k * THREADS;
            if (i < count)
                put<Out>(p, i < own.zeros ? first_zero + i : first_nan + (i - own.zeros), x[k]);
        }
    }
}
