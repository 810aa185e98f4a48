/* Copies, gathers or scatters elements that hold wide structs, with coalesced accesses.
 *
 * Each thread copies one element, but a wide struct is only an address to it, and storing that only notes a move
 * from there to its place. The warp then makes its 32 moves as one flat run of units, of up to 16 bytes each, so
 * neighbouring lanes touch neighbouring bytes whatever the struct's size. Each byte is read once and written once.
 */
#include "tiles.cuh"

struct alignas(16) Move {
    char *to;
    const char *from;
};

/* Each thread's list of moves, with at most one for each struct in its element. */
struct MoveLists {
    Move moves[MOVES][THREADS];
    u32 sizes[MOVES][THREADS];
    u32 counts[THREADS];
};
static_assert(sizeof(MoveLists) <= SHARED_BYTES);

DEVICE MoveLists &move_lists()
{
    return *(MoveLists *)shared_memory();
}

template <u32 SIZE, u32 ALIGNMENT> struct LargeStores<Large<SIZE, ALIGNMENT>> {
    static DEVICE bool defer(char *to, const Large<SIZE, ALIGNMENT> &from)
    {
        MoveLists &lists = move_lists();
#if __CUDACC_VER_MAJOR__ == 12
        /* NVRTC 12.0 never finishes if it carries this value through the loop of claim_index. */
        const u32 count = opaque(lists.counts[thread_index()]);
#else
        const u32 count = lists.counts[thread_index()];
#endif
        if (count == MOVES)
            return false;
        lists.moves[count][thread_index()] = {to, from.at};
        lists.sizes[count][thread_index()] = SIZE;
        lists.counts[thread_index()] = count + 1;
        return true;
    }
};

/* The warp makes the moves of `lanes`, each of `size` bytes. Unit u of the run belongs to lane u / units. */
template <class U> DEVICE void move_together(const Move *moves, u32 lanes, u32 size)
{
    constexpr u32 BATCH = smaller<u32>(LOADS, LOAD_BYTES / sizeof(U));
    const u32 units = size / sizeof(U);
    const u32 first = lowest_one(lanes);
    const u32 total = (highest_one(lanes) + 1 - first) * units;
    const u32 owner_step = 32 / units;
    const u32 unit_step = 32 % units;
    u32 owner = first + lane_index() / units;
    u32 unit = lane_index() % units;

    ROLLED
    for (u32 done = 0; done < total; done += 32 * BATCH) {
        /* Issue a batch of loads. Each is 32 units on from the last, which needs no division. */
        U values[BATCH] = {};
        U *places[BATCH];
        EACH(b, BATCH) {
            places[b] = nullptr;
            if (owner < 32 && lanes >> owner & 1) {
                const Move move = moves[owner];
                values[b] = ((const U *)move.from)[unit];
                places[b] = (U *)move.to + unit;
            }
            owner += owner_step;
            unit += unit_step;
            if (unit >= units) {
                unit -= units;
                owner++;
            }
        }

        /* Store them. */
        EACH(b, BATCH)
            if (places[b])
                *places[b] = values[b];
    }
}

/* Makes the k-th move of each lane that has one. */
DEVICE void make_moves(u32 k)
{
    const MoveLists &lists = move_lists();
    const Move *moves = &lists.moves[k][warp_index() * 32];
    const u32 own_size = k < lists.counts[thread_index()] ? lists.sizes[k][thread_index()] : 0;

    /* Their sizes differ only if a lane has skipped a member of a zip. */
    for (u32 waiting = ballot(own_size); waiting;) {
        const u32 size = shuffle(own_size, lowest_one(waiting));
        const u32 lanes = ballot(own_size == size);
        waiting &= ~lanes;

        /* The unit is the widest that the size and all the addresses allow. */
        const u32 own_bits = own_size == size ? (u64)moves[lane_index()].to | (u64)moves[lane_index()].from : 0;
        const u32 unit = unit_in(warp_or(own_bits) | size);
        if (unit == 16)
            move_together<Vector>(moves, lanes, size);
        else if (unit == 8)
            move_together<u64>(moves, lanes, size);
        else if (unit == 4)
            move_together<u32>(moves, lanes, size);
        else if (unit == 2)
            move_together<u16>(moves, lanes, size);
        else
            move_together<u8>(moves, lanes, size);
    }
}

DEVICE void copy_tile(const Arguments &p, const PlainParameters &q)
{
    /* Each thread lists the moves of one element, and stores its other members. */
    const u64 i = (u64)tile_index(q.tiling) * THREADS + thread_index();
    bool wanted = i < q.tiling.length;
#if HAS_MASK
    wanted = wanted && get<Mask>(p, i);
#endif
    move_lists().counts[thread_index()] = 0;
    if (wanted)
        put<Out>(p, i, get<In>(p, i));
    sync_warp();

    /* The warp makes them. */
    ROLLED
    for (u32 k = 0; k < MOVES; k++)
        make_moves(k);
}

DEVICE u32 divide_work(const Arguments &, PlainParameters &q)
{
    return divide_up<u64>(q.tiling.length, THREADS);
}

KERNEL(THREADS, BLOCKS) wide_copy(UNIFORM Arguments p, UNIFORM PlainParameters q)
{
    each_tile<divide_work, copy_tile>(p, q);
}
