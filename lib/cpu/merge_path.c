#include "lib/cpu/merge_path.h"

#include <string.h>

/* A stream costs a search, which a long one repays. */
enum { SHORTEST_STREAM = 16, LONGEST_STREAM = 256 };

/* So that WITH_SIZE's constant reaches the copies. */
#define INLINED static inline __attribute__((always_inline))

void merge_footprint(const Type *type, Footprint *footprint)
{
    footprint_add(footprint, type, 2);
}

static const Formula *order_of(const Step *step)
{
    return step->primitive == PRIMITIVE_SORT ? step->sort.before : step->merge.before;
}

/* If the test only compares a call's int with 0, as that of a three-way comparator does, this is that call. */
static const Term *three_way_call(const Term *test)
{
    if (test->kind != TERM_OPERATION || test->operation != OP_LESS || test->operands[0]->type->kind != RJ_I32)
        return NULL;
    const size_t side = test->operands[0]->kind == TERM_LITERAL;
    const Term *call = test->operands[side];
    const Term *zero = test->operands[!side];
    return call->kind == TERM_CALL && zero->kind == TERM_LITERAL && !zero->index ? call : NULL;
}

VECTOR_LOOP static void test_signs(bool *restrict truths, const int *signs, bool is_positive, size_t count)
{
    for (size_t k = 0; is_positive && k < count; k++)
        truths[k] = signs[k] > 0;
    for (size_t k = 0; !is_positive && k < count; k++)
        truths[k] = signs[k] < 0;
}

/* evaluate would first make an array of zeros to compare with, which adds a tenth to the time of a sort. */
static const bool *evaluate_three_way(const Formula *test, const Term *call, Batch *batch, size_t count,
                                      const Column *columns)
{
    Formula up_to_call = *test;
    up_to_call.count = call->place + 1;
    const Column signs = evaluate(&up_to_call, batch, count, columns);
    bool *truths = batch_take(batch, count, test->type);
    test_signs(truths, (const void *)signs.at, call == formula_result(test)->operands[1], count);
    return truths;
}

const bool *overtakes(Worker *worker, size_t count, const Column *columns)
{
    const Formula *test = order_of(worker->team->step);
    const Term *call = three_way_call(formula_result(test));
    if (call)
        return evaluate_three_way(test, call, &worker->batch, count, columns);
    const Column truths = evaluate(test, &worker->batch, count, columns);
    /* Only a test that ignores its arguments gives other than an array. */
    return (const bool *)(truths.step == 1 ? truths.at : column_copy(&worker->batch, truths, test->type, count));
}

/* ---- Cuts ---- */

/* A cut's `taken` lies from its present value to `width` above it. */
typedef struct {
    Cut *cut;
    size_t width;
} Search;

static Column read_source(Source source, Batch *batch, const size_t *list, size_t count)
{
    if (source.it)
        return iter_read(source.it, batch, (Positions){0, count, list});
    char *gathered = batch_take(batch, count, source.type);
    gather_elements(gathered, source.array, source.type->size, list, count, source.type->size);
    return dense_column(gathered, source.type);
}

/* One round of all the binary searches. Returns how many go on. */
static size_t halve(Worker *worker, Source first, const Iter *second, Search *searches, size_t count)
{
    size_t firsts[STREAMS];
    size_t seconds[STREAMS];
    size_t left = 0;
    for (size_t k = 0; k < count; k++) {
        const Cut *cut = searches[k].cut;
        const size_t probe = cut->taken + searches[k].width / 2;
        firsts[k] = cut->merge.begin + probe;
        seconds[k] = (second ? 0 : cut->merge.middle) + cut->rank - probe - 1;
    }
    Batch *batch = fresh_batch(worker);
    const Column a = read_source(first, batch, firsts, count);
    const Column b = read_source(second ? (Source){.it = second} : first, batch, seconds, count);
    const bool *lower = overtakes(worker, count, (Column[]){b, a});
    for (size_t k = 0; k < count; k++) {
        const Search search = searches[k];
        search.cut->taken += !lower[k] * (search.width / 2 + 1);
        searches[left] = (Search){search.cut, (search.width - !lower[k]) / 2};
        left += searches[left].width > 0;
    }
    return left;
}

void find_cuts(Worker *worker, Source first, const Iter *second, Cut *cuts, size_t count)
{
    Search searches[STREAMS];
    size_t left = 0;
    for (Cut *cut = cuts; cut < cuts + count; cut++) {
        cut->taken = cut->rank - smaller(cut->rank, cut->merge.end - cut->merge.middle);
        searches[left] = (Search){cut, smaller(cut->rank, cut->merge.middle - cut->merge.begin) - cut->taken};
        left += searches[left].width > 0;
    }
    while (left)
        left = halve(worker, first, second, searches, left);
}

void uncross(const Cut *earlier, Cut *cut)
{
    cut->taken = smaller(larger(cut->taken, earlier->taken), earlier->taken + cut->rank - earlier->rank);
}

/* ---- Streams ---- */

/* `heads` are two arrays with the next element of each side of each stream. */
INLINED void show_heads(const Stream *stream, char *const *heads, size_t k, size_t bytes)
{
    memcpy(heads[0] + k * bytes, stream->at[0], bytes);
    memcpy(heads[1] + k * bytes, stream->at[1], bytes);
}

INLINED void copy_rest(const Stream *stream, size_t side, size_t bytes)
{
    char *out = stream->out;
    for (const char *at = stream->at[side], *end = stream->end[side]; at < end; at += bytes, out += bytes)
        memcpy(out, at, bytes);
}

/* Moves one element of each stream, and returns how many go on. One that ends gives its place to the last. */
INLINED size_t advance(Stream *streams, size_t count, char *const *heads, const bool *overtaken, size_t bytes)
{
    for (size_t k = count; k--;) {
        Stream *stream = &streams[k];
        const size_t side = overtaken[k];
        const char *next = stream->at[side] + bytes;
        char *head = heads[side] + k * bytes;
        char *out = stream->out;
        stream->at[side] = next;
        stream->out = out + bytes;
        memcpy(out, head, bytes);
        if (__builtin_expect(next < stream->end[side], true)) {
            memcpy(head, next, bytes);
            continue;
        }
        copy_rest(stream, !side, bytes);
        if (k < --count) {
            *stream = streams[count];
            show_heads(stream, heads, k, bytes);
        }
    }
    return count;
}

static void run_streams(Merger *merger)
{
    const Type *type = merger->type;
    Stream *streams = merger->streams;
    size_t count = merger->stream_count;
    Batch *batch = fresh_batch(merger->worker);
    char *const heads[] = {batch_take(batch, count, type), batch_take(batch, count, type)};
    char *const mark = batch->free;
    const Column columns[] = {dense_column(heads[1], type), dense_column(heads[0], type)};
    WITH_SIZE(type->size, for (size_t k = 0; k < count; k++) show_heads(&streams[k], heads, k, bytes))
    for (; count; batch->free = mark) {
        const bool *overtaken = overtakes(merger->worker, count, columns);
        WITH_SIZE(type->size, count = advance(streams, count, heads, overtaken, bytes))
    }
    merger->stream_count = 0;
}

/* Of the elements from `a` to below `a_end` and from `b` to below `b_end`, in a merge with this `middle`. */
static inline void add_stream(Merger *merger, size_t a, size_t a_end, size_t b, size_t b_end, size_t middle)
{
    const size_t size = merger->type->size;
    const char *from = merger->from;
    char *out = merger->to + (a + b - middle) * size;
    if (a == a_end || b == b_end) {
        memcpy(out, from + (a == a_end ? b : a) * size, (a_end - a + b_end - b) * size);
        return;
    }
    merger->streams[merger->stream_count++] =
        (Stream){{from + a * size, from + b * size}, {from + a_end * size, from + b_end * size}, out};
    if (merger->stream_count == STREAMS)
        run_streams(merger);
}

/* ---- Mergers ---- */

static const Cut origin;

void merger_begin(Merger *merger, Worker *worker, char *from, char *to, size_t length)
{
    merger->worker = worker;
    merger->type = order_of(worker->team->step)->parameters[0];
    merger->from = from;
    merger->to = to;
    merger->stream_length = smaller(larger(divide_up(length, STREAMS), SHORTEST_STREAM), LONGEST_STREAM);
    merger->cut_count = 0;
    merger->stream_count = 0;
    merger->cuts[0] = origin;
}

static void cut_into_streams(Merger *merger)
{
    find_cuts(merger->worker, (Source){.array = merger->from, .type = merger->type}, NULL, merger->cuts + 1,
              merger->cut_count);
    for (Cut *end = merger->cuts + 1; end <= merger->cuts + merger->cut_count; end++) {
        const Cut *last = end - 1;
        const Cut *start = last->merge.begin + last->rank == last->merge.end ? &origin : last;
        const size_t a = end->merge.begin;
        const size_t b = end->merge.middle;
        uncross(start, end);
        add_stream(merger, a + start->taken, a + end->taken, b + start->rank - start->taken,
                   b + end->rank - end->taken, b);
    }
    merger->cuts[0] = merger->cuts[merger->cut_count];
    merger->cut_count = 0;
}

static void add_cuts(Merger *merger, const Merge *merge)
{
    const size_t length = merge->end - merge->begin;
    const size_t halvings = levels_for(divide_up(length, merger->stream_length));
    for (size_t k = 1; k <= (size_t)1 << halvings; k++) {
        merger->cuts[++merger->cut_count] = (Cut){*merge, .rank = k * length >> halvings};
        if (merger->cut_count == STREAMS)
            cut_into_streams(merger);
    }
}

void merger_add(Merger *merger, size_t begin, size_t middle, size_t end)
{
    if (end - begin <= merger->stream_length)
        add_stream(merger, begin, middle, middle, end, middle);
    else
        add_cuts(merger, &(Merge){begin, middle, end});
}

void merger_finish(Merger *merger)
{
    if (merger->cut_count)
        cut_into_streams(merger);
    if (merger->stream_count)
        run_streams(merger);
}
