/* Draws a case, describes it, and makes its data. */
#include "benchmarks/sweep/draw.h"

#include <math.h>
#include <stdio.h>

#include "benchmarks/platform.h"

/* ---- Elements ---- */

// clang-format off
#define NUMBERS(X) X(uint8_t, 0x1p8) X(int16_t, 0x1p15) X(int32_t, 0x1p31) X(uint32_t, 0x1p32) X(float, 1.0) \
    X(int64_t, 0x1p53) X(double, 1.0)
#define RECORD_SIZES(X) X(12) X(16) X(40) X(100)

#define DEFINE_NUMBER(T, range) \
    RJ_FUNCTION(bool, less_##T, (T a, T b), { return a < b; }); \
    RJ_FUNCTION(T, plus_##T, (T a, T b), { return (T)(a + b); });
#define DEFINE_RECORD(bytes) \
    RJ_DECLARE(typedef struct { uint32_t key, load[(bytes) / 4 - 1]; } Record##bytes;); \
    RJ_FUNCTION(uint32_t, key_##bytes, (Record##bytes record), { return record.key; }); \
    RJ_FUNCTION(bool, less_##bytes, (Record##bytes a, Record##bytes b), { return a.key < b.key; }); \
    RJ_FUNCTION(bool, is_below_##bytes, (Record##bytes record, uint32_t limit), { return record.key < limit; });
NUMBERS(DEFINE_NUMBER)
RECORD_SIZES(DEFINE_RECORD)

#define NUMBER(T, range) \
    {#T, rj_type_of(T), rj_type_of(T), range, rj_less, rj_fn(less_##T), rj_fn(plus_##T), rj_fn(less_##T)},
#define RECORD(bytes) \
    {#bytes "-byte records", rj_type_of(Record##bytes), rj_type_of(uint32_t), 0x1p32, \
     rj_by(rj_fn(key_##bytes), rj_less), rj_fn(less_##bytes), .is_below = rj_fn(is_below_##bytes)},
// clang-format on

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* ---- Choices ---- */

static size_t below(uint64_t *state, size_t limit)
{
    *state = scramble(*state);
    return *state % limit;
}

/* From `low` to `high`, with each order of magnitude as likely as the next. One in three is a power of two. */
static size_t magnitude(uint64_t *state, size_t low, size_t high)
{
    const double power = log2((double)low) + log2((double)high / (double)low) * (double)below(state, 1000) / 1000;
    const size_t value = (size_t)exp2(below(state, 3) ? power : floor(power));
    return value < low ? low : value;
}

static Element draw_element(uint64_t *state, bool may_be_record)
{
    const Element numbers[] = {NUMBERS(NUMBER)};
    const Element records[] = {RECORD_SIZES(RECORD)};
    if (may_be_record && below(state, 4) == 0)
        return records[below(state, COUNT_OF(records))];
    return numbers[below(state, COUNT_OF(numbers))];
}

/* Half are plain arrays. */
static void draw_view(uint64_t *state, Draw *draw)
{
    const size_t view = draw->call->traits & MATRIX ? 0 : below(state, 8);
    draw->step = 1;
    draw->is_reversed = view == 4;
    if (view == 5)
        draw->skipped = 1;
    if (view == 6)
        draw->step = 2 + below(state, 2);
    if (view == 7) {
        draw->step = 4 + below(state, 9);
        draw->skipped = below(state, draw->step);
    }
}

static void draw_shape(uint64_t *state, Draw *draw)
{
    enum { MOST_BINS = 1 << 20, MOST_KEPT = 100000 };
    const unsigned traits = draw->call->traits;
    const size_t bytes = magnitude(state, draw->arrays->bytes / 8, draw->arrays->bytes);
    const size_t index_bytes = traits & (SEGMENTS | KEYS | MAP) ? sizeof(int32_t) : 0;
    draw->n = bytes / (draw->step * draw->element.type.size + index_bytes) / 2 * 2;

    /* Segments and rows fill the input exactly. */
    const size_t longest = traits & BINS && draw->n / 2 > MOST_BINS ? MOST_BINS : draw->n / 2;
    draw->length = magnitude(state, 2, longest);
    draw->layout = traits & ONLY_ROWS ? EQUAL_ROWS : (Layout)below(state, SKEWED_LENGTHS + 1);
    if (traits & (SEGMENTS | MATRIX))
        draw->n -= draw->n % draw->length;

    const size_t room = traits & SEGMENTS ? draw->length / 2 : draw->n / 2;
    draw->top = magnitude(state, 1, room < MOST_KEPT ? room : MOST_KEPT);
    draw->share = (double)(1 + below(state, 99)) / 100;
}

Draw draw_case(const Arrays *arrays, uint64_t seed, size_t number)
{
    uint64_t state = scramble(seed) + number;
    Draw draw = {.arrays = arrays, .call = &calls[below(&state, call_count)]};
    const unsigned traits = draw.call->traits;
    draw.element = draw_element(&state, traits & RECORDS);
    draw.by_function = traits & (ORDER | OPERATOR) && below(&state, 3) == 0;
    draw.data = below(&state, 2) ? RANDOM : (Data)below(&state, RUNS);
    if (traits & (IN_RUNS | IN_HALVES))
        draw.data = traits & IN_RUNS ? RUNS : SORTED_HALVES;
    draw_view(&state, &draw);
    draw_shape(&state, &draw);
    return draw;
}

void print_draw(const Draw *draw)
{
    static const char *const data[] = {"random", "16 values", "ascending", "descending", "runs", "sorted halves"};
    static const char *const layouts[] = {"rj_rows of", "varied segments of mean", "skewed segments of mean"};
    const unsigned traits = draw->call->traits;
    printf("%s; %zu %s, %s", draw->call->name, draw->n, draw->element.name, data[draw->data]);

    /* The view */
    if (draw->is_reversed)
        printf("; reversed");
    if (draw->step > 1)
        printf("; member %zu of each %zu", draw->skipped, draw->step);
    else if (draw->skipped)
        printf("; unaligned");

    /* The shape */
    if (traits & SEGMENTS)
        printf("; %s %zu", layouts[draw->layout], draw->length);
    else if (traits & MATRIX)
        printf("; %zu x %zu", draw->n / draw->length, draw->length);
    else if (traits & BINS)
        printf("; %zu bins", draw->length);
    else if (traits & (IN_RUNS | KEYS))
        printf("; runs of %zu", draw->length);
    if (traits & TOP)
        printf("; k = %zu", draw->top);
    if (traits & SHARE)
        printf("; at %.0f%%", draw->share * 100);
    if (draw->by_function)
        printf("; a user's function");
}

/* ---- Data. One function makes each array, so that there are few kernels to compile. ---- */

/* One of 2^bits values from 0 to below 1. */
RJ_FUNCTION(double, noise, (uint64_t i, int bits), {
    i = (i + 1) * 0x9E3779B97F4A7C15;
    i = (i ^ i >> 31) * 0xD6E8FEB86659FD93;
    return (double)((i ^ i >> 32) >> (64 - bits)) / (double)((uint64_t)1 << bits);
});

/* `data` counts as Data does. `each` numbers of the array lie in one step of the view. */
RJ_FUNCTION(double, number_at,
            (size_t place, int data, size_t n, size_t each, bool reversed, size_t run, double range), {
                const size_t forward = place / each < n ? place / each : n - 1;
                const size_t i = reversed ? n - 1 - forward : forward;
                const size_t half = n / 2;
                const double shares[] = {noise(place, 53),      noise(place, 4),
                                         (double)i / (double)n, (double)(n - 1 - i) / (double)n,
                                         noise(i / run, 53),    ((double)(i % half) + noise(i, 8)) / (double)half};
                return shares[data] * range;
            });

RJ_FUNCTION(int32_t, offset_at, (size_t segment, size_t count, size_t length, bool skewed), {
    const double along = (double)segment / (double)count;
    if (skewed)
        return (int32_t)(along * along * along * along * (double)(count * length));
    const double shift = segment > 0 && segment < count ? noise(segment, 53) : 0;
    return (int32_t)(((double)segment + shift) * (double)length);
});

/* With no limit, they count runs. */
RJ_FUNCTION(int32_t, key_at, (size_t i, size_t run, size_t limit),
            { return (int32_t)(limit ? (size_t)(noise(~i, 32) * (double)limit) : i / run); });

static rj_status fill_indices(rj_context *rj, const Draw *draw)
{
    const unsigned traits = draw->call->traits;
    if (traits & SEGMENTS) {
        const size_t count = draw->n / draw->length;
        const bool skewed = draw->layout == SKEWED_LENGTHS;
        return rj_tabulate(
            rj, rj_array(draw->arrays->indices, count + 1),
            rj_bind(rj_fn(offset_at), rj_constant(count), rj_constant(draw->length), rj_constant(skewed)));
    }
    if (!(traits & (KEYS | MAP)))
        return RJ_OK;
    const size_t bins = traits & BINS ? draw->length : 0;
    const size_t limit = traits & MAP ? draw->n : bins;
    return rj_tabulate(rj, rj_array(draw->arrays->indices, draw->n),
                       rj_bind(rj_fn(key_at), rj_constant(draw->length), rj_constant(limit)));
}

rj_status fill_inputs(rj_context *rj, const Draw *draw)
{
    const Element *element = &draw->element;
    const size_t each = draw->step * element->type.size / element->number.size;
    char *first = draw->arrays->in + draw->skipped * element->type.size;
    const rj_iter numbers = rj_array_of(element->number, first, draw->n * each, element->number.size, false);
    const rj_status status = rj_tabulate(
        rj, numbers,
        rj_bind(rj_fn(number_at), rj_constant((int)draw->data), rj_constant(draw->n), rj_constant(each),
                rj_constant(draw->is_reversed), rj_constant(draw->length), rj_constant(element->range)));
    return status ? status : fill_indices(rj, draw);
}
