/* The stable partition of one tile by one digit, like CUB's BlockRadixRank followed by a scatter. The onesweep
 * passes and the fallback both use it, by calling these in order:
 *
 *     load            Reads the tile into registers, in a warp-striped arrangement.
 *     count           Builds a histogram for each warp, so the tile's counts are known before any ranking.
 *     scan_counters   Turns those into the first slot in shared memory for each warp and digit.
 *     rank            Moves each element to its slot, by matching digits across the warp.
 *     record_run      Notes where each digit's run goes in the output.
 *     store           Writes the runs, with coalesced stores.
 *
 * Each of the first DIGITS threads looks after one digit, in sorted order. */
#pragma once

#include "radix_keys.cuh"

/* The elements of a tile that have one digit. */
struct alignas(16) Run {
    u64 target; /* Where they go in the buffer that this pass writes. */
    u32 slot;   /* Where they start in shared memory. */
    u32 length;
};

/* The block has BLOCK_THREADS threads, with up to N items each. */
template <u32 BLOCK_THREADS, u32 N> struct RadixTile {
    static constexpr u32 BLOCK_WARPS = BLOCK_THREADS / 32;
    static constexpr u32 LENGTH = BLOCK_THREADS * N;
    static constexpr u32 LONG_RUN = LENGTH / 32; /* At most 32 runs can be longer than this. */

    struct Memory {
        Run runs[DIGITS];
        Run long_runs[32];
        u32 counters[BLOCK_WARPS][DIGITS];
        u32 sums[BLOCK_WARPS];
        u32 long_run_count;
        u32 last_digit; /* The digit of the tile's last element, and so of its padding. */
        /* scan_counters may leave a slot free after each run. */
        Slot slots[LENGTH + DIGITS];
    };

    const Arguments &p;
    const RadixParameters &q;
    Memory &memory;
    u32 position;
    u32 rows; /* Items per thread: N, or fewer in a short sort. */
    Item items[N];
    u32 digits[divide_up(N, 4u)]; /* The items' digits, four to a word, so that each key is computed once. */
    u32 length;

    DEVICE u32 digit(u32 k) const
    {
        return byte_of(digits[k / 4], k % 4);
    }
    static DEVICE bool has_digit()
    {
        return thread_index() < DIGITS;
    }

    /* Visits the first `rows` items. pass_items has three answers, so the unrolled loop needs just two tests. */
    template <class Visit> DEVICE void each_row(Visit visit) const
    {
        EACH(k, N) {
            if ((k == SHORT_ITEMS || (k == MEDIUM_ITEMS && N >= LEAST_ITEMS_WITH_MEDIUM)) && k == rows)
                break;
            visit(k);
        }
    }

    /* Each warp takes consecutive elements, in rows of 32. A partial tile is padded with copies of its last. */
    DEVICE void load(bool in_spare, u64 first, u64 end)
    {
        length = smaller<u64>(end - first, BLOCK_THREADS * rows);
        read_strided<32>(p, in_spare, first, length, warp_index() * 32 * rows + lane_index(), LENGTH, items);
    }

    /* Returns how many of the tile's items have this thread's digit, padding included. */
    DEVICE u32 count()
    {
        /* Each warp clears its own histogram. */
        u32 *counters = memory.counters[warp_index()];
        EACH(k, DIGITS / 128)
            ((Vector *)counters)[32 * k + lane_index()] = {};
        sync_warp();

        /* Count the items' digits, and keep them for the ranking. */
        u32 own = 0;
        each_row([&](u32 k) {
            own = digit_of(p, items[k], position);
            atomic_add(counters + own, 1u);
            digits[k / 4] = k % 4 ? digits[k / 4] + (own << k % 4 * 8) : own;
        });
        if (thread_index() == BLOCK_THREADS - 1)
            memory.last_digit = own;
        sync_block();

        /* Add up this thread's digit over the warps. */
        u32 total = 0;
        if (has_digit())
            EACH(warp, BLOCK_WARPS)
                total += memory.counters[warp][digit_at(q, position, thread_index())];
        return total;
    }

    /* Returns how many of the items with this thread's digit are only padding. They come last in their run. */
    DEVICE u32 padding() const
    {
        return digit_at(q, position, thread_index()) == memory.last_digit ? BLOCK_THREADS * rows - length : 0;
    }

    /* Turns each counter into the first slot for its warp and digit. Returns the first slot of this thread's
     * run. */
    DEVICE u32 scan_counters(u32 total)
    {
        if (thread_index() == 0)
            memory.long_run_count = 0;

        /* Scan across the digits. Rounding the lengths up to odd numbers spreads equally long runs over the
         * banks. */
        const u32 first = block_exclusive_sum(total | 1, DIGITS, memory.sums);

        /* Scan across the warps, within each digit. */
        u32 slot = first;
        if (has_digit())
            EACH(warp, BLOCK_WARPS) {
                u32 &counter = memory.counters[warp][digit_at(q, position, thread_index())];
                const u32 own = counter;
                counter = slot;
                slot += own;
            }
        return first;
    }

    /* Moves each item to its slot in shared memory. */
    DEVICE void rank()
    {
        const u32 later = ~1u << lane_index();
        u32 *counters = memory.counters[warp_index()];
        sync_block();
        each_row([&](u32 k) {
            /* Lanes with the same digit are peers. They take consecutive slots from that digit's counter, in lane
             * order. */
            const u32 own = digit(k);
            const u32 peers = match_byte(own);
            sync_warp();
            const u32 end = counters[own] + count_ones(peers & ~later);
            sync_warp();

            /* The last peer advances the counter past them all. */
            if (!(peers & later))
                counters[own] = end;
            (memory.slots - 1)[end].set(items[k]);
        });
    }

    /* Each thread that has a digit calls this. A barrier must follow before `store`. */
    DEVICE void record_run(Run run)
    {
        if (run.length > LONG_RUN) {
            const u32 entry = atomic_add(&memory.long_run_count, 1u);
            memory.long_runs[entry] = run;
            run.length = 0;
        }
        memory.runs[thread_index()] = run;
    }

    /* WIDTH threads write one run. */
    template <u32 WIDTH, class Buffer> DEVICE void store_run(Buffer buffer, Run run) const
    {
        /* A warp's rows cover a run of the mean length, with some slack for longer runs and for the alignment. */
        constexpr u32 ROWS = WIDTH > 32 ? 4 : divide_up(LENGTH / DIGITS + 20, 32u);

        /* The lanes are aligned to 8 elements of the target, so that only the two ends of a run write part of a
         * 32-byte sector. A lane may thus start before the run, and the unsigned comparison skips that element. */
        ROLLED
        for (i32 at = thread_index() % WIDTH - (u32)run.target % 8; at < (i32)run.length; at += ROWS * WIDTH) {
            const u64 target = run.target + at;
            const Slot *slot = memory.slots + (i32)(run.slot + at);
            EACH(k, ROWS)
                if (at + k * WIDTH < run.length)
                    buffer.write(p, target + k * WIDTH, slot[k * WIDTH].get());
        }
    }

    /* Writes the tile to the spare buffer or the output. */
    DEVICE void store(bool in_spare) const
    {
        with_buffer(in_spare, [&](auto buffer) {
            /* One warp writes each ordinary run. */
            UNROLL_BY(4)
            for (u32 k = 0; k < DIGITS; k += BLOCK_WARPS)
                store_run<32>(buffer, memory.runs[k + warp_index()]);

            /* The whole block writes each long one. */
            ROLLED
            for (u32 k = 0; k < memory.long_run_count; k++)
                store_run<BLOCK_THREADS>(buffer, memory.long_runs[k]);
        });
    }
};
