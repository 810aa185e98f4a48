/* Selection without a sort: the first k elements of the sorted order, or the one at a given rank, of the whole
 * input or of each segment. It is stable, and takes any comparator.
 *
 * The method is that of Floyd and Rivest (1975). Two pivots from a sample bracket the wanted ranks, and one
 * read of the input keeps the few candidates between them. So that read is nearly all of the memory traffic.
 *
 * One block selects from each segment, in select_ranks. Before that the whole card shortens the long segments, in
 * rounds of two kernels: choose_pivots has a block for each, and filter_candidates has many. A round whose bracket
 * misses, or keeps too many, leaves the list as it was. The answer never depends on the samples, only the time
 * does.
 *
 * The input is divided into shares. A long segment has the shares whose first elements it holds, and with them
 * their blocks of filter_candidates. The Progress of its first share is that of the segment. */
#include "block.cuh"
#if HAS_SEGMENTS
#include "segments.cuh"
#else
typedef Unit<INDEX_BYTES> Index;
#endif

typedef In::Item Item;

#include "selection_block.cuh"

/* A miss costs a whole round. For a top-k, the margin makes one about as rare as 1 in 20,000. A quantile's
 * candidates grow in proportion to its margin, so there 1 in 400 is quicker on average. */
constexpr float ROUND_DEVIATIONS = HAS_RANKS ? 3 : 4;

/* A segment, or what rounds have left of it. */
struct Problem {
    List list;
    WantedRanks ranks;
};

struct Progress {
    Index first_share, shares; /* Of the long segment that has this share. With none, `shares` is 0. */

    /* The rest is set in a segment's first share. */
    Problem problem;
    Index begin, end; /* Of the segment. */
    u32 level;        /* How many rounds have shortened the list. */
    bool is_filtering;
    Bracket bracket;
    Tally tally;
};
static_assert(sizeof(Progress) <= PROGRESS_BYTES);

DEVICE Progress &progress_of(const SelectionParameters &q, u64 share)
{
    return ((Progress *)q.progress)[share];
}

/* ---- Segments ---- */

DEVICE Problem problem_of(const Arguments &p, const SelectionParameters &q, u64 segment)
{
#if HAS_SEGMENTS
    const Segment bounds = as_segment(get<Segments>(p, segment));
    const List list = {nullptr, bounds.begin, bounds.end};
    const u32 count = smaller<Index>(q.k, bounds.end - bounds.begin);
#else
    const List list = {nullptr, 0, (Index)q.tiling.length};
    const u32 count = Out::length(p, q.k);
#endif
#if HAS_RANKS
    return {list, {(Index)get<Ranks>(p, segment), count}};
#else
    return {list, {0, count}};
#endif
}

DEVICE bool is_long(const SelectionParameters &q, const Problem &problem)
{
    return problem.list.end - problem.list.begin > q.longest_short && problem.ranks.count;
}

constexpr u64 NONE = ~0ull;

/* Returns the number of the segment that holds an element, or NONE. Whole warps call this. */
DEVICE u64 segment_holding(const Arguments &p, const SelectionParameters &q, u64 element)
{
#if HAS_SEGMENTS
    const u64 group = group_above(p, q.tiling.length, element);
    if (group >= groups_among(q.tiling.length))
        return NONE;
    Segments::Item rows[GROUP_ROWS];
    read_group(p, group, q.tiling.length, rows);
    u64 found = NONE;
    EACH(r, GROUP_ROWS)
        if (const u32 lanes = ballot(rows[r].m0 <= element && element < rows[r].m1))
            found = group * GROUP_SEGMENTS + 32 * r + lowest_one(lanes);
    return found;
#else
    return 0;
#endif
}

/* ---- Rounds ---- */

/* Where the next round puts a segment's candidates: a region of one of two buffers in turn, as the segment is one
 * of the input. */
DEVICE List next_region(const SelectionParameters &q, const Progress &progress)
{
    const u32 shift = q.shrink_bits * (progress.level % 2 + 1);
    const Entry *buffer = (const Entry *)(progress.level % 2 ? q.second_candidates : q.first_candidates);
    return {buffer, progress.begin >> shift, progress.end >> shift};
}

/* Makes the latest round's candidates the list, if they hold the wanted ranks and none was dropped. */
DEVICE void end_round(const SelectionParameters &q, Progress &progress)
{
    const Tally tally = progress.tally;
    const WantedRanks ranks = progress.problem.ranks;
    const List region = next_region(q, progress);
    const bool holds_ranks = tally.below <= ranks.first && ranks.first + ranks.count <= tally.below + tally.inside;
    if (!progress.is_filtering || !holds_ranks || tally.inside > region.end - region.begin)
        return;
    progress.problem.list = {region.candidates, region.begin, region.begin + tally.inside};
    progress.problem.ranks.first -= tally.below;
    progress.level++;
}

DEVICE Progress first_progress(const Arguments &p, const SelectionParameters &q, u64 share)
{
    const u64 segment = segment_holding(p, q, share * q.share);
    Progress progress = {};
    if (segment == NONE)
        return progress;
    progress.problem = problem_of(p, q, segment);
    if (!is_long(q, progress.problem))
        return progress;
    progress.begin = progress.problem.list.begin;
    progress.end = progress.problem.list.end;
    progress.first_share = divide_up<u64>(progress.begin, q.share);
    progress.shares = divide_up<u64>(progress.end, q.share) - progress.first_share;
    return progress;
}

/* It has a block for each share. */
KERNEL(THREADS, 1) choose_pivots(UNIFORM Arguments p, UNIFORM SelectionParameters planned)
{
    await_previous_kernel();
    SelectionParameters q = planned;
    q.tiling.length = run_length(p, planned.tiling.length);
    if (!q.tiling.length)
        return;

    /* Find the share's segment, or take in the last round's result. */
    Progress progress = q.round ? progress_of(q, block_index()) : first_progress(p, q, block_index());
    const bool is_first = progress.shares && progress.first_share == block_index();
    if (is_first)
        end_round(q, progress);

    /* Bracket the ranks, unless the list is short enough for one block. */
    const Problem &problem = progress.problem;
    const Index length = problem.list.end - problem.list.begin;
    progress.is_filtering = is_first && length > q.longest_finish;
    progress.bracket = {};
    progress.tally = {};
    if (progress.is_filtering) {
        const u32 seed = q.round + 100;
        const Sample sample = HAS_RANKS ? draw_sample(p, problem.list, q.capacity, seed)
                                        : draw_least(p, problem.list, q.capacity, MOST_DRAWN, seed);
        narrow(p, progress.bracket, sample, problem.ranks, ROUND_DEVIATIONS);
    }

    /* Every thread has read the old progress by now. */
    sync_block();
    if (thread_index() == 0)
        progress_of(q, block_index()) = progress;
}

/* Takes room for candidates in a segment's region. */
DEVICE Room reserve_in(const List &region, Progress &progress, u32 count)
{
    const Index room = region.end - region.begin;
    const Index place = smaller(atomic_add(&progress.tally.inside, (Index)count), room);
    return {(Entry *)region.candidates + region.begin + place, (u32)smaller<Index>(room - place, count)};
}

/* It has `q.blocks_for_share` blocks for each share. */
KERNEL(FILTER_THREADS, FILTER_BLOCKS) filter_candidates(UNIFORM Arguments p, UNIFORM SelectionParameters q)
{
    await_previous_kernel();
    if (!run_length(p, q.tiling.length))
        return;

    /* Find the block's segment, and its turn there. */
    const Progress &own = progress_of(q, block_index() / q.blocks_for_share);
    Progress &progress = progress_of(q, own.first_share);
    if (!own.shares || !progress.is_filtering)
        return;
    const List list = progress.problem.list;
    const Turn turn = {(u32)(block_index() - own.first_share * q.blocks_for_share),
                       (u32)(own.shares * q.blocks_for_share)};
    if ((list.candidates ? first_tile<CandidatePart>(list, turn) : first_tile<InputPart>(list, turn)) >= list.end)
        return;

    /* Candidates gather in shared memory, which spares most atomics on the segment's count. Where they cluster, as
     * in a sorted input, the rest go straight to the region. */
    Shared &shared = shared_state();
    filter_list(p, list, turn, {progress.bracket, KEEP_ALL, 0}, [&](u32 count) {
        const Index place = atomic_add(&shared.reserved, (Index)count);
        if (place + count <= q.capacity)
            return Room{shared_entries() + place, count};
        atomic_min(&shared.first_refused, place);
        return reserve_in(next_region(q, progress), progress, count);
    });

    /* Add the block's count, and move its candidates to the region. */
    const u32 gathered = smaller(shared.reserved, shared.first_refused);
    if (thread_index() == 32 && shared.below)
        atomic_add(&progress.tally.below, shared.below);
    if (!gathered)
        return;
    if (thread_index() == 0)
        shared.room = reserve_in(next_region(q, progress), progress, gathered);
    sync_block();
    for (u32 k = thread_index(); k < shared.room.count; k += FILTER_THREADS)
        shared.room.at[k] = shared_entries()[k];
}

/* ---- The answer ---- */

DEVICE void select_from_segment(const Arguments &p, const SelectionParameters &q)
{
    const u64 segment = tile_index(q.tiling);
    Problem problem = problem_of(p, q, segment);
    if (!problem.ranks.count)
        return;
    if (is_long(q, problem)) {
        Progress progress = progress_of(q, divide_up<u64>(problem.list.begin, q.share));
        end_round(q, progress);
        problem = progress.problem;
    }

    const Shortlist shortlist = shortlist_in_block(p, problem.list, problem.ranks, q.capacity);
#if HAS_RANKS
    const Ranked found = find_rank(p, shortlist.count, shortlist.first, shortlist.first);
    if (thread_index() == 0)
        put<Out>(p, segment, found.entry.item);
#else
    const Entry *sorted = sort_least(p, shortlist.count, problem.ranks.count, shared_entries() + q.capacity);
    for (u32 k = thread_index(); k < problem.ranks.count; k += block_threads())
        put<Out>(p, segment * q.k + k, sorted[k].item);
#endif
}

DEVICE u32 count_segments(const Arguments &, SelectionParameters &q)
{
    return HAS_SEGMENTS ? q.tiling.length : 1;
}

KERNEL(THREADS, BLOCKS) select_ranks(UNIFORM Arguments p, UNIFORM SelectionParameters q)
{
    each_tile<count_segments, select_from_segment>(p, q);
}
