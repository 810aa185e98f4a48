/* Reduces the input to one value in a single launch, which reads each element once.
 *
 * Each warp reduces a contiguous span of the input, row by row, where a row has one chunk for each lane. Each block
 * combines its warps' totals, and publishes the result in the tree of look_back.cuh. The last block looks back
 * through that tree, and writes the answer, so there is no second kernel.
 *
 * Elements are combined in their order, so the operator need not commute. The grouping depends only on the length
 * and the types, so float results repeat bit for bit. */
#include "look_back.cuh"

typedef In::Item Item;

/* Where an accumulator is wider than what is read for it, as an element with its index is, the shuffles would take
 * longer than the loads. So a lane takes more elements between them. */
constexpr bool IS_WIDENED = In::CHUNK * sizeof(Item) > sizeof(Vector) && sizeof(Item) <= 32 && In::CHUNK < 16;
constexpr u32 CHUNK = IS_WIDENED ? smaller<u32>(WIDENED_CHUNKS * In::CHUNK, 16) : In::CHUNK;
constexpr u32 ROW = 32 * CHUNK;

/* How many rows a warp has in flight. */
constexpr u32 BATCH = larger<u32>(1, smaller<u32>(ROWS, ROWS * sizeof(Vector) / (CHUNK * sizeof(Item))));

/* The same at the end of a span. The shortest span takes one such batch. */
constexpr u32 LAST_BATCH = larger<u32>(1, smaller<u32>(BATCH / 2, SPAN_UNIT / ROW));

struct Combine {
    const Arguments &p;
    DEVICE Item operator()(const Item &a, const Item &b) const
    {
        return Op::apply(p, a, b);
    }
};

/* Reduces whole batches of rows, and returns the total in lane 0. */
template <bool WIDE> DEVICE Item reduce_batches(const Arguments &p, u64 first, u64 batches)
{
    Item total = {};
    first += lane_index() * CHUNK;
    ROLLED
    for (u64 batch = 0; batch < batches; batch++) {
        Item x[BATCH][CHUNK];
        EACH(b, BATCH)
            In::read<WIDE>(p, first + b * ROW, x[b]);

        /* Reduce each row, first within the lanes and then across them. */
        EACH(b, BATCH) {
            EACH(k, CHUNK - 1)
                x[b][0] = Op::apply(p, x[b][0], x[b][k + 1]);
            x[b][0] = warp_reduce(x[b][0], 32, Combine{p});
        }

        /* Lane 0 adds the rows to the total, in order. */
        EACH(b, BATCH)
            if (lane_index() == 0)
                total = batch || b ? Op::apply(p, total, x[b][0]) : x[b][0];
        first += BATCH * ROW;
    }
    return total;
}

/* Adds less than a batch to lane 0's total, which holds nothing yet if `is_first`. For a short input this is all
 * the work, so it has its loads in flight together too. */
DEVICE Item add_last_rows(const Arguments &p, u64 first, u32 count, Item total, bool is_first)
{
    ROLLED
    for (u32 done = 0; done < count; done += LAST_BATCH * ROW) {
        /* Past the end a lane reads the last element again, which needs no branch. */
        const u32 own = done + lane_index() * CHUNK;
        Item x[LAST_BATCH][CHUNK];
        if (is_wide<In>(p) && done + LAST_BATCH * ROW <= count)
            EACH(b, LAST_BATCH)
                In::read<true>(p, first + own + b * ROW, x[b]);
        else
            EACH(b, LAST_BATCH)
                EACH(k, CHUNK)
                    x[b][k] = get<In>(p, first + smaller(own + b * ROW + k, count - 1));

        /* Reduce what there is of each row. */
        EACH(b, LAST_BATCH) {
            EACH(k, CHUNK - 1)
                if (own + b * ROW + k + 1 < count)
                    x[b][0] = Op::apply(p, x[b][0], x[b][k + 1]);
            const u32 left = count - smaller(done + b * ROW, count);
            x[b][0] = warp_reduce(x[b][0], smaller(divide_up(left, CHUNK), 32u), Combine{p});
        }
        EACH(b, LAST_BATCH)
            if (lane_index() == 0 && done + b * ROW < count)
                total = is_first && done + b == 0 ? x[b][0] : Op::apply(p, total, x[b][0]);
    }
    return total;
}

/* Reduces a warp's `count` elements, and returns the total in lane 0. */
DEVICE Item reduce_span(const Arguments &p, u64 first, u64 count)
{
    const u64 batches = count / (BATCH * ROW);
    const u64 whole = batches * BATCH * ROW;
    Item total = {};
    if (batches)
        total = is_wide<In>(p) ? reduce_batches<true>(p, first, batches) : reduce_batches<false>(p, first, batches);
    return add_last_rows(p, first + whole, count - whole, total, !batches);
}

struct Shared {
    Item warps[WARPS], levels[MAX_LEVELS];
};

DEVICE void reduce_tile(const Arguments &p, const ReduceParameters &q)
{
    Shared &shared = *(Shared *)shared_memory();

    /* Each warp reduces its span. */
    const u64 length = q.tiling.length;
    const u64 block_first = (u64)tile_index(q.tiling) * WARPS * q.span;
    const u64 first = block_first + warp_index() * q.span;
    Item total = {};
    if (first < length)
        total = reduce_span(p, first, smaller(length - first, q.span));

    /* The block combines the totals of those warps that had any elements. */
    const u32 warps = count_ones(ballot(lane_index() < WARPS && block_first + lane_index() * q.span < length));
    total = reduce_warp_totals(total, warps, shared.warps, Combine{p});

    /* Publish the result. Only the last block, and those that complete a node of the tree, need to look back. */
    publish_total(q.tiling, total);
    const bool is_last = tile_index(q.tiling) + 1 == tile_count(q.tiling);
    if (!is_last && !publishes_parent(q.tiling))
        return;
    const Item prefix = look_back(q.tiling, total, shared.levels, Combine{p});
    if (!is_last || thread_index())
        return;

    /* The last block writes the answer. */
    if (tile_index(q.tiling))
        total = Op::apply(p, prefix, total);
    put<Out>(p, 0, q.has_init ? Op::apply(p, get<Init>(p, 0), total) : total);
}

DEVICE u32 divide_work(const Arguments &, ReduceParameters &q)
{
    q.span = reduce_span_for(q.tiling.length, WARPS);
    return divide_up<u64>(q.tiling.length, WARPS * q.span);
}

KERNEL(THREADS, BLOCKS) reduce(UNIFORM Arguments p, UNIFORM ReduceParameters q)
{
    each_tile<divide_work, reduce_tile>(p, q);
}
