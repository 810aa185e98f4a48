/* Bins of equal width. The bounds are worked into a ruler once, so that an item costs a multiplication and no
 * division. The arithmetic is written as users' functors are, so both backends run one text. */
#include "algorithms/even_bins.h"

#include <math.h>
#include <ramjet/define.h>

#include "algorithms/parts.h"

/* ---- Integers ----
 * The bin is distance * bins / range, rounded down. The ratio is held with 128 bits of fraction and rounded up:
 * times a distance below 2^64, that errs by less than 1 / range, so the whole part is exact. */

// clang-format off
RJ_DECLARE(
    __extension__ typedef __int128 Wide;
    __extension__ typedef unsigned __int128 Product;
    /* The items within the bounds are `first` to `first + span`, and the bounds' own first is `skipped` below. */
    typedef struct { uint64_t first, span, skipped, range, whole, high, low; } IntegerRuler;
    /* A bound may be of either sign, so it comes as its bits and roughly as its value. */
    static Wide exactly(uint64_t bits, double roughly) { return roughly < 0 ? (Wide)(int64_t)bits : (Wide)bits; }
);

RJ_FUNCTION(bool, integers_misfit, (uint64_t lower, uint64_t upper, double rough_lower, double rough_upper), {
    return (Product)(exactly(upper, rough_upper) - exactly(lower, rough_lower)) > UINT64_MAX;
});

RJ_FUNCTION(IntegerRuler, integer_ruler, (uint64_t lower, uint64_t upper, double rough_lower, double rough_upper,
                                          uint64_t bins, int64_t least, uint64_t greatest), {
    const Wide begin = exactly(lower, rough_lower), end = exactly(upper, rough_upper);
    const Wide first = begin > least ? begin : least, last = end <= greatest ? end - 1 : greatest;
    const uint64_t range = upper - lower;
    if (first > last || !range) return (IntegerRuler){.skipped = 1, .whole = UINT64_MAX};
    const Product rest = (Product)(bins % range) << 64;
    const Product fraction = (rest / range << 64) + (rest % range << 64) / range + 1;
    return (IntegerRuler){(uint64_t)first, (uint64_t)(last - first), (uint64_t)(first - begin), range, bins / range,
                          (uint64_t)(fraction >> 64), (uint64_t)fraction};
});

RJ_FUNCTION(uint64_t, integer_bin, (uint64_t x, const IntegerRuler *ruler), {
    const uint64_t distance = x - ruler->first + ruler->skipped;
    const Product fraction = (Product)distance * ruler->high + ((Product)distance * ruler->low >> 64);
    return x - ruler->first <= ruler->span ? distance * ruler->whole + (uint64_t)(fraction >> 64) : UINT64_MAX;
});

/* Where all is within 32 bits, 64 bits of fraction are enough. */
RJ_FUNCTION(uint32_t, short_bin, (uint32_t x, const IntegerRuler *ruler), {
    const uint32_t distance = x - (uint32_t)ruler->first;
    const uint64_t ratio = ruler->high + 1;
    const uint64_t fraction = distance * (ratio >> 32) + (distance * (ratio & UINT32_MAX) >> 32);
    return distance <= (uint32_t)ruler->span ? distance * (uint32_t)ruler->whole + (uint32_t)(fraction >> 32) : UINT32_MAX;
});

/* ---- Floats ----
 * An estimate gives the bin to within `slack`, which covers its own rounding and the edges'. Only an item that is so
 * near an edge is compared with it. */

RJ_DECLARE(typedef struct { double lower, upper, bins, scale, slack; int64_t last; } FloatRuler;);

RJ_FUNCTION(bool, floats_misfit, (double lower, double upper, double bins), {
    return !(lower <= upper) || !isfinite((upper - lower) * bins);
});

RJ_FUNCTION(FloatRuler, float_ruler, (double lower, double upper, double bins), {
    const double scale = bins / (upper - lower), slack = (fmax(-lower, upper) * scale + bins) * 0x1p-49;
    const bool sharp = scale > 0x1p-1000 && slack < bins;
    return (FloatRuler){lower, upper, bins, sharp ? scale : 0, sharp ? slack : bins, (int64_t)bins - 1};
});

RJ_FUNCTION(uint64_t, float_bin, (double x, const FloatRuler *ruler), {
    if (!(x >= ruler->lower && x < ruler->upper)) return UINT64_MAX;
    const double estimate = (x - ruler->lower) * ruler->scale;
    int64_t low = (int64_t)(estimate - ruler->slack), high = (int64_t)(estimate + ruler->slack);
    if (low == high && high <= ruler->last) return (uint64_t)low;
    high = high < ruler->last ? high : ruler->last;
    for (low = low > 0 ? low : 0; low < high;) {
        const int64_t k = high - (high - low) / 2;
        if (ruler->lower + (ruler->upper - ruler->lower) * (double)k / ruler->bins <= x) low = k;
        else high = k - 1;
    }
    return (uint64_t)high;
});
// clang-format on

/* ---- Putting them together ---- */

static Functor *own(Call *call, rj_functor function)
{
    return decode_functor(call, &function, "in");
}

/* The one element of `rulers`, computed once, if `misfits` allows it. */
static Iter *settled(Call *call, Iter *rulers, Iter *misfits, bool constants)
{
    Iter *both =
        ZIP(call, rulers, transformed(call, misfits, functor_alarm(call, "upper", TROUBLE_BIN_BOUNDS), USE_MAP));
    Iter *ruler = transformed(call, both, functor_member(call, 0), USE_MAP);
    if (call_failed(call)) return NULL;
    return constants ? folded(call, ruler) : copy_of(call, ruler);
}

static bool is_short(const Iter *in, const Iter *ruler, size_t count)
{
    if (!ruler || ruler->kind != &constant_kind || in->type->size > 4 || count > UINT32_MAX) return false;
    const IntegerRuler *known = ruler->value;
    return !known->skipped && known->range - 1 <= UINT32_MAX;
}

static Iter *integer_bins(Call *call, Iter *in, size_t count, Iter *lower, Iter *upper, bool constants)
{
    const uint64_t greatest = integer_maximum(in->type);
    Iter *bounds = ZIP(call, lower, upper, lower, upper);
    Iter *all = ZIP(call, bounds, size_constant(call, count),
                    size_constant(call, is_signed(in->type) ? ~greatest : 0), size_constant(call, greatest));
    Iter *ruler = settled(call, transformed(call, all, own(call, rj_fn(integer_ruler)), USE_MAP),
                          transformed(call, bounds, own(call, rj_fn(integers_misfit)), USE_TEST), constants);
    Functor *bin = own(call, is_short(in, ruler, count) ? rj_fn(short_bin) : rj_fn(integer_bin));
    return transformed(call, ZIP(call, in, repeated(call, ruler)), bin, USE_MAP);
}

static Iter *float_bins(Call *call, Iter *in, size_t count, Iter *lower, Iter *upper, bool constants)
{
    Iter *all = ZIP(call, lower, upper, size_constant(call, count));
    Iter *ruler = settled(call, transformed(call, all, own(call, rj_fn(float_ruler)), USE_MAP),
                          transformed(call, all, own(call, rj_fn(floats_misfit)), USE_TEST), constants);
    return transformed(call, ZIP(call, in, repeated(call, ruler)), own(call, rj_fn(float_bin)), USE_MAP);
}

static Iter *numbers(Call *call, Iter *it)
{
    if (call_failed(call) || is_number(it->type)) return it;
    return call_fail(call, RJ_ERROR_TYPE, it->argument,
                     "even bins need numbers, and it holds %s; pick one with rj_field or rj_transformed",
                     type_name(it->type).text);
}

Iter *even_bins(Call *call, Iter *in, size_t count, Iter *lower, Iter *upper)
{
    in = numbers(call, in), lower = first_of(call, numbers(call, lower)),
    upper = first_of(call, numbers(call, upper));
    if (call_failed(call)) return NULL;
    const bool integers = is_integer(in->type) && is_integer(lower->type) && is_integer(upper->type);
    return (integers ? integer_bins : float_bins)(call, in, count, lower, upper,
                                                  lower->kind == &constant_kind && upper->kind == &constant_kind);
}
