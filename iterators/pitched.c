/* rj_pitched: a permutation of one array, whose stride is small enough to reach every element of every row. */
#include "iterators/kinds.h"

/* The map, in strides of that array. A step back wraps. */
enum { WIDTH, ORIGIN, ROW_STEP, COLUMN_STEP, GRID_WORDS };

typedef struct {
    size_t count;
    ptrdiff_t stride; /* In bytes. */
} Axis;

static const IterKind grid_kind;

rj_iter rj_pitched(rj_iter row, size_t height, ptrdiff_t pitch_bytes)
{
    return describe_iter(
        &(Draft){NODE_PITCHED, .words = {height, word_from_signed(pitch_bytes)}, .children = {&row}});
}

static size_t span_of(Axis axis)
{
    return saturating_multiply(axis.count - 1, magnitude(axis.stride));
}

static size_t span_below(Axis axis)
{
    return axis.stride < 0 ? span_of(axis) : 0;
}

/* Whether the axis keeps things of `bytes` apart. */
static bool separates(Axis axis, size_t bytes)
{
    return axis.count == 1 || magnitude(axis.stride) >= bytes;
}

static bool nests(Axis outer, Axis inner, size_t size)
{
    return separates(inner, size) && separates(outer, saturating_add(span_of(inner), size));
}

static Iter *whole_array(Call *call, const Iter *row, Axis across, Axis down, size_t unit)
{
    const size_t size = row->type->size, span = saturating_add(span_of(across), span_of(down));
    const Node node = {NODE_ARRAY, row->array.read_only, row->type, .argument = row->argument,
                       .words = {row->array.offset - span_below(across) - span_below(down),
                                 saturating_add(span / unit, 1),
                                 word_from_signed((ptrdiff_t)smaller(unit, PTRDIFF_MAX))}};
    Iter *it = open_array(call, &node, NULL);
    if (it) it->array.spacing = nests(down, across, size) || nests(across, down, size) ? SPACED : CROWDED;
    return it;
}

static Iter *pitched(Call *call, const Iter *row, Axis down)
{
    const Axis across = {row->length, row->array.stride};
    const size_t divisor = common_divisor(magnitude(across.stride), magnitude(down.stride));
    const size_t unit = divisor ? divisor : row->type->size;
    Iter *whole = whole_array(call, row, across, down, unit);
    Iter *map = iter_new(call, &grid_kind, number_type(RJ_U64), NULL, 0);
    if (!map) return NULL;
    map->length = across.count * down.count;
    map->words[WIDTH] = across.count, map->words[ORIGIN] = (span_below(across) + span_below(down)) / unit;
    map->words[ROW_STEP] = (size_t)(down.stride / (ptrdiff_t)unit);
    map->words[COLUMN_STEP] = (size_t)(across.stride / (ptrdiff_t)unit);
    return permuted(call, whole, map);
}

Iter *open_pitched(Call *call, const Node *node, Iter *const *children)
{
    Iter *row = children[0];
    const size_t height = node->words[0];
    if (!is_array(row))
        return call_fail(call, RJ_ERROR_ARGUMENT, node->argument,
                         "the row of rj_pitched is %s; pass an array or a field, and nest the other way round",
                         row->kind->name);
    if (saturating_multiply(row->length, height) > PTRDIFF_MAX)
        return call_fail(call, RJ_ERROR_RANGE, node->argument,
                         "rj_pitched would pass 2^63 elements; check that the height is not negative");
    if (!row->length || height <= 1) return sliced(call, row, 0, row->length * height);
    return pitched(call, row, (Axis){height, word_to_signed(node->words[1])});
}

/* Neighbours need no division. */
static Column read(const Iter *it, Batch *batch, Positions at)
{
    const uint64_t *grid = it->words;
    size_t *restrict places = batch_take(batch, at.count, it->type);
    size_t row = 0, column = 0;
    for (size_t i = 0; i < at.count; i++, column++) {
        const size_t number = number_at(it, at, i);
        if (i == 0 || column == grid[WIDTH] || number != row * grid[WIDTH] + column)
            row = number / grid[WIDTH], column = number % grid[WIDTH];
        places[i] = grid[ORIGIN] + row * grid[ROW_STEP] + column * grid[COLUMN_STEP];
    }
    return dense_column(places, it->type);
}

static void pack(const Iter *it, Packing *packing)
{
    pack_numbering(it, packing);
    pack_argument_bytes(packing, it->words, GRID_WORDS * sizeof *it->words);
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)it, (void)writes;
    text_add(out,
             "EACH(k, N) { const u64 number = " NUMBER_TEXT ", width = p.word[WORD + 2], row = number / width;\n"
             "x[k] = p.word[WORD + 3] + row * p.word[WORD + 4] + (number - row * width) * p.word[WORD + 5]; }");
}

static const IterKind grid_kind = {"rj_pitched", NODE_PITCHED, .one_to_one = true,
                                   .read = read, .pack = pack, .text = text};
