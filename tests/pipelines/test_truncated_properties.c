/* Every algorithm gives on truncated iterators what it gives on slices, and touches nothing else. The slices go to
 * the CPU, whose results the other tests hold to plain loops. */
#include "tests/harness/families.h"

#include <stdio.h>

/* The counts that the operands are cut by. */
enum { OF_ITEMS, OF_HALVES, OF_OFFSETS, CUTS };

typedef struct {
    const size_t *counts;
    bool is_truncated; /* Or else sliced, and then the counts are on the host. */
} Cuts;

static rj_iter cut(Cuts cuts, int which, rj_iter it)
{
    const size_t *count = cuts.counts + which;
    return cuts.is_truncated ? rj_truncated(it, rj_scalar(count)) : rj_sliced(it, 0, *count);
}

/* What stands between an algorithm and the cut. */
typedef enum { PLAIN, CUT_OUTPUTS, REVERSED, STRIDED, SLICED, PERMUTED, SHUFFLED, CONVERTED, TWICE, SHAPES } Shape;

static rj_iter shaped(Shape shape, Cuts cuts, rj_iter whole, rj_iter map, bool keeps_order)
{
    const rj_iter it = cut(cuts, OF_ITEMS, whole);
    switch (shape) {
    case REVERSED:
        return keeps_order ? it : rj_reversed(it);
    case STRIDED:
        return rj_strided(it, 3);
    case SLICED:
        return rj_sliced(it, 1, RJ_UNBOUNDED);
    case PERMUTED:
        return keeps_order ? it : rj_permuted(it, map);
    case SHUFFLED:
        return keeps_order ? it : rj_shuffled(it, 5);
    case CONVERTED:
        return rj_converted(it, RJ_I64);
    case TWICE:
        return cut(cuts, OF_HALVES, it);
    default:
        return it;
    }
}

static Operands operands_of(const Arrays *arrays, Shape shape, Cuts cuts)
{
    Operands o = whole_operands(arrays);
    const rj_iter map = rj_reversed(cut(cuts, OF_ITEMS, rj_indices(arrays->n)));
    o.items = shaped(shape, cuts, o.items, map, false);
    o.keys = shaped(shape, cuts, o.keys, map, true);
    o.x = shaped(shape, cuts, o.x, map, false);
    o.y = shaped(shape, cuts, o.y, map, false);
    o.map = shaped(shape, cuts, rj_indices(arrays->n), map, false);
    o.half_items = cut(cuts, OF_HALVES, o.half_items);
    o.half_keys = cut(cuts, OF_HALVES, o.half_keys);
    o.offsets = cut(cuts, OF_OFFSETS, o.offsets);
    if (shape != PLAIN) {
        o.x_out = o.x;
        o.y_out = o.y;
    }
    return o;
}

static Arrays host_copy(const Arrays *a)
{
    return (Arrays){a->n,
                    fetched(a->items, a->n),
                    fetched(a->sorted, a->n),
                    fetched(a->offsets, SEGMENTS + 1),
                    fetched(a->x, 2 * a->n + 1),
                    fetched(a->y, 2 * a->n + 1),
                    fetched(a->counts, 2),
                    fetched(a->answer, 1)};
}

/* Returns whether the call succeeded. */
static bool try_call(const Algorithm *algorithm, rj_context *cpu, Shape shape, size_t capacity, size_t count)
{
    const size_t counts[CUTS] = {count, random_below(count / 2 + 1), 1 + random_below(SEGMENTS + 1)};
    const Arrays want = random_arrays(capacity, count);
    const Arrays got = random_below(8) ? placed_arrays(&want) : host_copy(&want);
    const Operands sliced = operands_of(&want, shape, (Cuts){counts, false});
    const Operands truncated = operands_of(&got, shape, (Cuts){placed(counts, CUTS), true});

    char what[128];
    snprintf(what, sizeof what, "%s in shape %d, of %zu, %zu and %zu in %zu", algorithm->name, shape, counts[0],
             counts[1], counts[2], capacity);
    const rj_status wanted = algorithm->call(cpu, &sliced);
    const rj_status status = algorithm->call(rj, &truncated);
    if (status != wanted)
        fail_msg("%s: slices give \"%s\", and it gives \"%s\"", what, wanted ? rj_error_message(cpu) : "",
                 status ? rj_error_message(rj) : "");
    if (!status)
        assert_same_arrays(&got, &want, what);
    return !status;
}

static void try_counts(const Algorithm *algorithm, rj_context *cpu, Shape shape)
{
    const size_t capacity = running_on(ON_STANDIN) ? 20011 : SEVERAL_TILES;
    const size_t counts[] = {0, 1, 2, 33, 1 + random_below(3000), random_below(capacity), capacity};
    size_t succeeded = 0;
    for (size_t k = 0; k < COUNT(counts); k++)
        succeeded += try_call(algorithm, cpu, shape, capacity, counts[k]);
    if (shape == PLAIN && succeeded < 3)
        fail_msg("%s is refused on slices too: %s", algorithm->name, rj_error_message(cpu));

    /* That capacity has a block for each tile. This one makes the blocks persistent. */
    const size_t large = running_on(ON_CARD) ? 12000017 : 300007;
    if (running_on(ON_GPU) && shape == PLAIN && algorithm->is_basic)
        assert_true(try_call(algorithm, cpu, shape, large, large - large / 12));
}

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

/* Each shape is another kernel, so on a GPU an algorithm takes one other shape at most. So it does under ASan,
 * where all would take minutes. */
static bool takes_shape(const Algorithm *algorithm, Shape shape)
{
    if (shape == PLAIN || (running_on(ON_CPU) && !IS_SANITIZED) || running_in_full())
        return true;
    const size_t row = (size_t)(algorithm - algorithms);
    return shape == 1 + row % (SHAPES - 1) && (algorithm->is_basic || row % 3 == 0);
}

static void try_family(Family family)
{
    rj_context *cpu = NULL;
    assert_int_equal(rj_context_create(RJ_CPU, 0, &cpu), RJ_OK);
    EACH_ALGORITHM(algorithm, family)
    for (Shape shape = 0; shape < SHAPES; shape++)
        if (takes_shape(algorithm, shape))
            try_counts(algorithm, cpu, shape);
    rj_context_destroy(cpu);
}

#define FAMILY_TEST(name) \
    SLOW_TEST(name##_give_on_truncated_iterators_what_they_give_on_slices) \
    { \
        try_family(family_of_##name); \
    }
FAMILIES(FAMILY_TEST)
