#include "lib/cuda/launchers/segments.h"
#include "lib/cuda/launchers/tiles.h"
#include "lib/functor/float_sums.h"

static bool sums_floats(const Formula *op)
{
    FloatSums sums;
    find_float_sums(&sums, op);
    return sums.count > 0;
}

static bool sums_one_float(const Formula *op)
{
    return sums_floats(op) && !is_zip(op->type);
}

/* The 16-bit float that an iterator converts to or from, if it does nothing else. */
static const Type *short_float_behind(const Iter *it)
{
    const bool only_converts = it->formula && it->count == 1 && it->formula->count == 2 &&
                               it->formula->terms[0]->kind == TERM_ARGUMENT &&
                               it->formula->terms[1]->kind == TERM_CONVERT;
    return only_converts && is_short_float(it->children[0]->type) ? it->children[0]->type : NULL;
}

/* Whether scan_widened.cuh serves, which converts the elements itself. */
static bool suits_widening(const ScanStep *scan)
{
    const Type *stored = short_float_behind(scan->fold.in);
    return !scan->keys && !scan->segments.bounds && sums_one_float(scan->fold.op) &&
           scan->fold.op->type->kind == RJ_F32 && stored && stored == short_float_behind(scan->out);
}

static const Step *without_conversions(Call *call, const Step *step)
{
    Step *bare = call_copy(call, step, sizeof *step);
    if (!bare)
        return step;
    bare->scan.fold.in = step->scan.fold.in->children[0];
    bare->scan.out = step->scan.out->children[0];
    return bare;
}

static Tiles tiles_of(const Step *step, const Card *card)
{
    const ScanStep *scan = &step->scan;
    const Type *type = scan->fold.op->type;
    TileNeeds needs = {.total_bytes = type->size, .flags = scan->segments.bounds ? 2 : 0};
    if (sums_one_float(scan->fold.op))
        needs.thread_bytes = type->size;
    /* With runs, a tile's total comes with a flag: whether one begins in it. */
    if (scan->keys || scan->segments.bounds)
        needs.total_bytes = round_up(type->size, 4) + larger(type->alignment, 4);
    return tiles_for(step, scan->keys, scan->fold.in, card, needs);
}

/* A tile prefetches segments as it ends, so for a tile twice as far ahead as that of the elements. Segments are
 * taken to be evenly spread. */
static unsigned groups_ahead(const Iter *groups, const Tiles *tiles)
{
    return groups ? (unsigned)(2 * tiles->ahead * groups->length / tiles->grid.blocks) : 0;
}

static Variant variant_of(const Step *step, const Tiles *tiles)
{
    const Formula *op = step->scan.fold.op;
    Variant variant = tiles->variant;
    variant.file = "scan.cuh";
    variant_add(&variant, (Define){"SUMS_FLOATS", sums_floats(op)});
    variant_add(&variant, (Define){"SUMS_ONE_FLOAT", sums_one_float(op)});
    variant_add(&variant, (Define){"WIDENS", is_short_float(step->scan.fold.in->type) && op->type->kind == RJ_F32});
    variant_add(&variant, index_bytes(step->scan.segments, step->length));
    return variant;
}

void plan_scan(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"scan", NULL};
    if (suits_widening(&step->scan)) {
        step = without_conversions(call, step);
        plan->spec.step = step;
    }
    const ScanStep *scan = &step->scan;
    const Tiles tiles = tiles_of(step, plan->card);
    plan->spec.variant = variant_of(step, &tiles);
    plan->entries = entries;
    plan->status_words = tiles.status_words;

    const ScanParameters q = {.tiling = tiling_of(step->length, &tiles),
                              .has_init = scan->fold.has_init,
                              .exclusive = scan->exclusive,
                              .skips_gaps = scan->skips_gaps,
                              .segments = scan->segments.bounds ? scan->segments.bounds->length : 0,
                              .groups_ahead = groups_ahead(scan->segments.groups, &tiles)};
    add_tiled_launch(call, plan, (Launch){0, tiles.grid, PARAMETERS(q), .epoch = NEW_EPOCH});
}
