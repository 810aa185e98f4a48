/* rj_pitched: a permutation of one array, whose stride is small enough to reach every element of every row. */
#include "iterators/kinds.h"

/* The map, in strides of that array. A step back wraps. PLANES is a list of Planes, or 0 in two dimensions. */
enum { WIDTH, ORIGIN, ROW_STEP, COLUMN_STEP, PLANES };

/* A dimension beyond the second: after each so many rows, the map goes on by `jump` more than a row's step. */
typedef struct Plane {
    uint64_t rows, jump;
    const struct Plane *outer;
} Plane;

typedef struct {
    size_t count;
    ptrdiff_t stride; /* In bytes. */
} Axis;

/* From the row outwards. All but the row at least double a length that stays below 2^63. */
typedef struct {
    size_t count;
    Axis at[64];
} Axes;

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

/* The bytes that the axes with shorter strides than this one cover. */
static size_t covered_within(const Axes *axes, const Axis *axis, size_t size)
{
    size_t covered = size;
    for (const Axis *other = axes->at; other < axes->at + axes->count; other++)
        if (other != axis && magnitude(other->stride) <= magnitude(axis->stride))
            covered = saturating_add(covered, span_of(*other));
    return covered;
}

/* Elements lie apart if each axis steps over all that it covers within. */
static void note_spacing(Array *array, const Axes *axes, size_t size)
{
    array->spacing = SPACED;
    for (const Axis *axis = axes->at; axis < axes->at + axes->count; axis++) {
        const size_t covered = covered_within(axes, axis, size);
        if (axis->count > 1 && magnitude(axis->stride) < covered)
            array->spacing = OVERLAPPING;
        if (axis->count > 1 && magnitude(axis->stride) >= saturating_add(covered, PAGE_BYTES))
            array->skips_pages = true;
    }
}

/* It begins `below` bytes before the row. */
static Iter *whole_array(Call *call, const Iter *row, const Axes *axes, size_t below, size_t unit)
{
    size_t span = 0;
    for (size_t k = 0; k < axes->count; k++)
        span = saturating_add(span, span_of(axes->at[k]));
    const Node node = {NODE_ARRAY,
                       row->array.read_only,
                       row->type,
                       .buffer = row->array.buffer,
                       .argument = row->argument,
                       .words = {row->array.offset - below, saturating_add(span / unit, 1),
                                 word_from_signed((ptrdiff_t)smaller(unit, PTRDIFF_MAX))}};
    Iter *it = open_array(call, &node, NULL);
    if (it)
        note_spacing(&it->array, axes, row->type->size);
    return it;
}

static size_t step_of(Axis axis, size_t unit)
{
    return (size_t)(axis.stride / (ptrdiff_t)unit);
}

/* For the axes from number `k` on, inside which lie `rows` rows. */
static const Plane *planes_of(Call *call, const Axes *axes, size_t k, size_t rows, size_t unit)
{
    if (k == axes->count)
        return NULL;
    const Axis axis = axes->at[k];
    const Axis inner = axes->at[k - 1];
    const Plane plane = {rows, step_of(axis, unit) - inner.count * step_of(inner, unit),
                         planes_of(call, axes, k + 1, rows * axis.count, unit)};
    return call_copy(call, &plane, sizeof plane);
}

static Iter *pitched(Call *call, const Iter *row, const Axes *axes, size_t length)
{
    size_t unit = 0;
    size_t below = 0;
    for (const Axis *axis = axes->at; axis < axes->at + axes->count; axis++) {
        unit = common_divisor(unit, magnitude(axis->stride));
        below += axis->stride < 0 ? span_of(*axis) : 0;
    }
    if (!unit)
        unit = row->type->size;
    Iter *whole = whole_array(call, row, axes, below, unit);
    Iter *map = iter_new(call, &grid_kind, number_type(RJ_U64), NULL, 0);
    if (!map)
        return NULL;
    map->length = length;
    map->words[WIDTH] = row->length;
    map->words[ORIGIN] = below / unit;
    map->words[ROW_STEP] = step_of(axes->at[1], unit);
    map->words[COLUMN_STEP] = step_of(axes->at[0], unit);
    map->words[PLANES] = (uintptr_t)planes_of(call, axes, 2, axes->at[1].count, unit);
    return permuted(call, whole, map);
}

/* Lists the axes of a nest of rj_pitched, and returns the array in it. */
static Iter *open_axes(Call *call, const Node *node, Axes *axes, size_t *length)
{
    if (node->kind != NODE_PITCHED) {
        Iter *row = iter_open(call, node);
        if (!row)
            return NULL;
        if (!is_array(row))
            return call_fail(call, RJ_ERROR_ARGUMENT, node->argument,
                             "the row of rj_pitched is %s; pass an array, a field or an rj_pitched, and nest the "
                             "other way round",
                             row->kind->name);
        axes->at[axes->count++] = (Axis){row->length, row->array.stride};
        *length = row->length;
        return row;
    }
    Iter *row = open_axes(call, node->children[0], axes, length);
    if (!row)
        return NULL;
    const Axis axis = {node->words[0], word_to_signed(node->words[1])};
    *length = saturating_multiply(*length, axis.count);
    if (*length > PTRDIFF_MAX)
        return call_fail(call, RJ_ERROR_RANGE, node->argument,
                         "rj_pitched would pass 2^63 elements; check that the height is not negative");
    if (*length && axis.count > 1)
        axes->at[axes->count++] = axis;
    return row;
}

Iter *open_pitched(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    Axes axes = {0};
    size_t length = 0;
    Iter *row = open_axes(call, node, &axes, &length);
    if (!row)
        return NULL;
    if (!length || axes.count == 1)
        return length ? row : sliced(call, row, 0, 0);

    /* Truncated rows are a selection from the rows at their capacity. */
    const Length width = length_in(row);
    row = prefix(call, row, fixed_length(width.most));
    Iter *whole = row ? pitched(call, row, &axes, length) : NULL;
    return width.exact ? permuted_within(call, whole, indices_in_rows(call, width, length / width.most), length)
                       : whole;
}

#define EACH_PLANE(plane, it) \
    for (const Plane *plane = (const Plane *)(it)->words[PLANES]; plane; (plane) = (plane)->outer)

static size_t start_of(const Iter *it, size_t row)
{
    size_t place = it->words[ORIGIN] + row * it->words[ROW_STEP];
    EACH_PLANE(plane, it)
        place += row / plane->rows * plane->jump;
    return place;
}

/* Neighbours need no division. */
static Column read(const Iter *it, Batch *batch, Positions at)
{
    const size_t width = it->words[WIDTH];
    const size_t step = it->words[COLUMN_STEP];
    size_t *restrict places = batch_take(batch, at.count, it->type);
    size_t row = 0;
    size_t column = 0;
    size_t start = 0;
    for (size_t i = 0; i < at.count; i++, column++) {
        const size_t number = number_at(it, at, i);
        if (i == 0 || column == width || number != row * width + column) {
            row = number / width;
            column = number % width;
            start = start_of(it, row);
        }
        places[i] = start + column * step;
    }
    return dense_column(places, it->type);
}

typedef struct {
    Visitor visitor;
    size_t width;
} WidthSearch;

static void note_transposed(Visitor *visitor, Iter *it, Reach reach)
{
    if (it->kind != &grid_kind || !reach.parallel || it->step != 1)
        return;
    const size_t row_step = magnitude(word_to_signed(it->words[ROW_STEP]));
    if (row_step && row_step < magnitude(word_to_signed(it->words[COLUMN_STEP])))
        ((WidthSearch *)visitor)->width = it->words[WIDTH];
}

size_t transposed_width(Iter *it)
{
    WidthSearch search = {{.iter = note_transposed}, 0};
    visit_iter(&search.visitor, it, (Reach){.reads = true, .parallel = true});
    return search.width;
}

/* ---- On the GPU ---- */

/* Whether all its numbers and divisors are below 2^31. A division is then a multiplication and a shift (Granlund
 * and Montgomery, 1994), which takes a tenth of the instructions. */
static bool is_narrow_grid(const Iter *it)
{
    size_t highest = larger(it->words[WIDTH], it->first);
    if (it->step > 0 && it->length)
        highest = larger(highest, it->first + (it->length - 1) * (size_t)it->step);
    EACH_PLANE(plane, it)
        highest = larger(highest, plane->rows);
    return highest <= INT32_MAX;
}

/* For a narrow grid it is the multiplier, with the shift above it. */
static void pack_divisor(const Iter *it, uint64_t divisor, Packing *packing)
{
    const uint64_t shift = 31 + levels_for(divisor);
    pack_argument(packing, is_narrow_grid(it) ? shift << 32 | (((uint64_t)1 << shift) / divisor + 1) : divisor);
}

static void pack(const Iter *it, Packing *packing)
{
    size_t planes = 0;
    pack_numbering(it, packing);
    pack_argument_bytes(packing, it->words, PLANES * sizeof *it->words);
    pack_divisor(it, it->words[WIDTH], packing);
    EACH_PLANE(plane, it) {
        pack_divisor(it, plane->rows, packing);
        pack_argument(packing, plane->jump);
        planes++;
    }
    pack_key(packing, planes << 1 | is_narrow_grid(it));
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)writes;
    size_t word = 3 + PLANES;
    if (is_narrow_grid(it))
        text_add(out,
                 "typedef u32 Number;\n"
                 "const auto quotient = [](u32 n, u64 by) { return u32((u64)n * (u32)by >> (u32)(by >> 32)); };\n");
    else
        text_add(out, "typedef u64 Number;\nconst auto quotient = [](u64 n, u64 by) { return n / by; };\n");
    text_add(out, "const auto locate = [&](u32 k) {\n"
                  "const Number number = " NUMBER_TEXT ", row = quotient(number, p.word[WORD + 6]);\n"
                  "const Number column = number - row * (Number)p.word[WORD + 2];\n"
                  "x[k] = p.word[WORD + 3] + row * p.word[WORD + 4] + column * p.word[WORD + 5]");
    EACH_PLANE(plane, it) {
        text_print(out, " + quotient(row, p.word[WORD + %zu]) * p.word[WORD + %zu]", word, word + 1);
        word += 2;
    }
    text_add(out, ";\nreturn column; };\n");

    /* Neighbours within a row need no division. */
    text_add(out, "const bool in_one_row = (u64)locate(0) + N <= p.word[WORD + 2] && p.word[WORD + 1] == 1;\n"
                  "if (in_one_row) { EACH(k, N - 1) x[k + 1] = x[k] + p.word[WORD + 5]; }\n"
                  "else { EACH(k, N - 1) locate(k + 1); }");
}

static const IterKind grid_kind = {"rj_pitched", NODE_PITCHED, .one_to_one = true,
                                   .read = read, .pack = pack, .text = text};
