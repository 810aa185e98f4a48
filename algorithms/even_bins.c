/* Bins of equal width. The bounds are worked into a ruler once, so that an item costs a multiplication and no
 * division. The arithmetic is written as users' functors are, so both backends run one text. */
#include "algorithms/even_bins.h"

#include <float.h>
#include <math.h>
#include <ramjet/define.h>

#include "lib/core/call_key.h"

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
    return (Product)(exactly(upper, rough_upper) - exactly(lower, rough_lower) - 1) >= UINT64_MAX;
});

RJ_FUNCTION(IntegerRuler, integer_ruler, (uint64_t lower, uint64_t upper, double rough_lower, double rough_upper,
                                          uint64_t bins, int64_t least, uint64_t greatest), {
    const Wide begin = exactly(lower, rough_lower);
    const Wide end = exactly(upper, rough_upper);
    const Wide first = begin > least ? begin : least;
    const Wide last = end <= greatest ? end - 1 : greatest;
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

/* Where each integer has a bin to itself, one that is outside them wraps to past the last. */
RJ_FUNCTION(uint32_t, unit_bin, (uint32_t x, const IntegerRuler *ruler), { return x - (uint32_t)ruler->first; });

/* ---- Integers of 128 bits ----
 * The product of the distance and the bins has up to 192 bits. It is built from the top bit of `bins` down, as a
 * quotient and a remainder. */

RJ_FUNCTION(uint64_t, wide_bin, (bool is_inside, Product x, Product lower, Product upper, uint64_t bins), {
    if (!is_inside || !bins) return UINT64_MAX;
    const Product distance = x - lower;
    const Product range = upper - lower;
    uint64_t quotient = 0;
    Product rest = 0;
    for (int bit = 63 - __builtin_clzll(bins); bit >= 0; bit--) {
        const bool doubling_carries = rest >= range - rest;
        rest += doubling_carries ? rest - range : rest;
        const Product term = bins >> bit & 1 ? distance : 0;
        const bool term_carries = rest >= range - term;
        rest += term_carries ? term - range : term;
        quotient = 2 * quotient + doubling_carries + term_carries;
    }
    return quotient;
});

/* From a negative bound, an unsigned one may lie 2^128 or more away. */
RJ_FUNCTION(bool, wide_integers_misfit, (bool ascend, Product lower, Product upper, double rough_lower,
                                         double rough_upper), {
    return !ascend || (rough_lower < 0 && rough_upper > 0 && upper >= lower);
});

/* ---- Floats ----
 * An estimate gives the bin to within `slack`, which covers its own rounding and the edges'. Only an item that is so
 * near an edge is compared with it. */

RJ_DECLARE(typedef struct { double lower, upper, width, bins, reciprocal, scale, slack, step; } FloatRuler;);

RJ_FUNCTION(bool, floats_misfit, (double lower, double upper, double bins), {
    return !(lower < upper) || !isfinite((upper - lower) * bins);
});

RJ_FUNCTION(FloatRuler, float_ruler, (double lower, double upper, double bins), {
    const double scale = bins / (upper - lower);
    const double slack = (fmax(-lower, upper) * scale + bins) * 0x1p-49;
    const bool sharp = scale > 0x1p-1000 && slack < bins;
    return (FloatRuler){lower, upper, upper - lower, bins, 1 / bins, sharp ? scale : 0, sharp ? slack : bins,
                        (upper - lower) / bins};
});

RJ_FUNCTION(uint64_t, float_bin, (double x, const FloatRuler *ruler), {
    if (!(x >= ruler->lower && x < ruler->upper)) return UINT64_MAX;
    const double estimate = (x - ruler->lower) * ruler->scale;
    int64_t low = (int64_t)fmax(estimate - ruler->slack, 0);
    int64_t high = (int64_t)fmin(estimate + ruler->slack, ruler->bins - 1);
    while (low < high) {
        const int64_t k = high - (high - low) / 2;
        if (ruler->lower + ruler->width * (double)k / ruler->bins <= x) low = k;
        else high = k - 1;
    }
    return (uint64_t)high;
});

/* A long integer as the greatest double that is not above it, which lies on the same side of every edge. */
RJ_DECLARE(
    static double just_below(double x)
    {
        union { double number; uint64_t bits; } near = {x};
        near.bits = x < 0 ? near.bits + 1 : near.bits - 1;
        return near.number;
    }
);

RJ_FUNCTION(double, signed_floor, (int64_t x), {
    const double near = (double)x;
    return near >= 0x1p63 || (int64_t)near > x ? just_below(near) : near;
});

RJ_FUNCTION(double, unsigned_floor, (uint64_t x), {
    const double near = (double)x;
    return near >= 0x1p64 || (uint64_t)near > x ? just_below(near) : near;
});

RJ_FUNCTION(double, wide_signed_floor, (Wide x), {
    const double near = (double)x;
    return near >= 0x1p127 || (Wide)near > x ? just_below(near) : near;
});

RJ_FUNCTION(double, wide_unsigned_floor, (Product x), {
    const double near = (double)x;
    return near >= 0x1p128 || (Product)near > x ? just_below(near) : near;
});

/* For fewer than 2^20 bins and little slack, with no conversion, division or loop. Adding 2^20 leaves the estimate in
 * fixed point in the sum's bits, and whatever is far outside the bins, or NaN, gives a number past the last. An item
 * that is near an edge may belong to the bin before. */
RJ_DECLARE(
    typedef struct { uint32_t bin; bool is_near_edge; double edge_number; } BinEstimate;
    static BinEstimate estimate_bin(double x, const FloatRuler *ruler)
    {
        union { double sum; uint64_t bits; } raised = {(x - ruler->lower) * ruler->scale + (0x1p20 + 0x1p-20)};
        const uint32_t fraction = (uint32_t)raised.bits;
        raised.bits -= fraction;
        return (BinEstimate){(uint32_t)(raised.bits >> 32) - 0x41300000, fraction <= 1 << 13, raised.sum - 0x1p20};
    }
);

/* With so short a divisor, one correction by the remainder gives the very quotient that dividing would. */
RJ_FUNCTION(uint32_t, short_float_bin, (double x, const FloatRuler *ruler), {
    const BinEstimate estimate = estimate_bin(x, ruler);
    if (!estimate.is_near_edge) return estimate.bin;
    const double product = ruler->width * estimate.edge_number;
    const double rough = product * ruler->reciprocal;
    const double edge = ruler->lower + fma(fma(-rough, ruler->bins, product), ruler->reciprocal, rough);
    return estimate.bin - (x < (estimate.edge_number == ruler->bins ? ruler->upper : edge));
});

/* For a ruler that has_round_steps. Those are the edges that real data often lies on. */
RJ_FUNCTION(uint32_t, round_float_bin, (double x, const FloatRuler *ruler), {
    const BinEstimate estimate = estimate_bin(x, ruler);
    if (!estimate.is_near_edge) return estimate.bin;
    return estimate.bin - (x < ruler->lower + ruler->step * estimate.edge_number);
});
// clang-format on

/* ---- Putting them together ---- */

static Iter *through(Call *call, Iter *it, rj_functor function)
{
    return transformed(call, it, decode_alone(call, NULL, &function, true, "in"), USE_MAP);
}

/* The ruler for bounds that are constants is worked out at once, which saves a step, and lets it pick a cheaper
 * function. For others a step does that. */
typedef struct {
    Iter *lower, *upper;
    Length count;
} Bounds;

static bool are_known(Bounds bounds)
{
    return bounds.lower->kind == &constant_kind && bounds.upper->kind == &constant_kind && !bounds.count.exact;
}

static uint64_t bits_of(const Iter *known)
{
    uint64_t bits = 0;
    conversion_loop(known->type, number_type(RJ_U64))(1, &bits, known->constant.value, NULL);
    return bits;
}

static double value_of(const Iter *known)
{
    double value = 0;
    conversion_loop(known->type, number_type(RJ_F64))(1, &value, known->constant.value, NULL);
    return value;
}

static Iter *known_ruler(Call *call, const void *ruler, size_t size, bool misfit)
{
    data_error_check(&(DataError){misfit ? DATA_ERROR_BIN_BOUNDS : NO_DATA_ERROR, .argument = "upper"},
                     &call->fault);
    return constant(call, bytes_type(call, size, sizeof(uint64_t)), ruler);
}

static Iter *computed_ruler(Call *call, Iter *ruler, Iter *misfit)
{
    Iter *both =
        ZIP(call, ruler, transformed(call, misfit, functor_alarm(call, "upper", DATA_ERROR_BIN_BOUNDS), USE_MAP));
    Iter *stored = copy_of(call, transformed(call, both, functor_member(call, 0), USE_MAP));
    make_check(call, last_step(call));
    return repeated(call, stored);
}

static rj_functor integer_function(const Type *type, const IntegerRuler *ruler, size_t count)
{
    if (ruler->skipped || type->size > 4 || ruler->range - 1 > UINT32_MAX || count > UINT32_MAX)
        return rj_fn(integer_bin);
    return ruler->range == count && ruler->span + 1 == count ? rj_fn(unit_bin) : rj_fn(short_bin);
}

static Iter *integer_bins(Call *call, Iter *in, Bounds b)
{
    const uint64_t greatest = integer_maximum(in->type);
    const uint64_t least = is_signed(in->type) ? ~greatest : 0;
    if (are_known(b)) {
        const uint64_t lower = bits_of(b.lower);
        const uint64_t upper = bits_of(b.upper);
        const double rough_lower = value_of(b.lower);
        const double rough_upper = value_of(b.upper);
        const IntegerRuler ruler =
            integer_ruler(lower, upper, rough_lower, rough_upper, b.count.most, (int64_t)least, greatest);
        Iter *known =
            known_ruler(call, &ruler, sizeof ruler, integers_misfit(lower, upper, rough_lower, rough_upper));
        return through(call, ZIP(call, in, known), integer_function(in->type, &ruler, b.count.most));
    }
    Iter *ends = ZIP(call, b.lower, b.upper, b.lower, b.upper);
    Iter *all = ZIP(call, ends, repeated(call, length_number(call, b.count)), size_constant(call, least),
                    size_constant(call, greatest));
    Iter *ruler =
        computed_ruler(call, through(call, all, rj_fn(integer_ruler)), through(call, ends, rj_fn(integers_misfit)));
    return through(call, ZIP(call, in, ruler), rj_fn(integer_bin));
}

static Iter *wide_bins(Call *call, Iter *in, Bounds b)
{
    Iter *lower = repeated(call, b.lower);
    Iter *upper = repeated(call, b.upper);

    /* A step checks the bounds. */
    Iter *ends = ZIP(call, b.lower, b.upper);
    Iter *misfit = through(call, ZIP(call, through(call, ends, rj_less), ends, ends), rj_fn(wide_integers_misfit));
    Iter *bins = computed_ruler(call, length_number(call, b.count), misfit);

    Iter *tests =
        ZIP(call, through(call, ZIP(call, lower, in), rj_less_equal), through(call, ZIP(call, in, upper), rj_less));
    return through(call, ZIP(call, through(call, tests, rj_logical_and), in, lower, upper, bins), rj_fn(wide_bin));
}

/* Whether each edge is the lower bound plus an exact multiple of the step. A float times a bin's number is exact in
 * a double. */
static bool has_round_steps(const FloatRuler *ruler)
{
    return ruler->width <= FLT_MAX && (float)ruler->width == ruler->width && (float)ruler->step == ruler->step &&
           ruler->step * ruler->bins == ruler->width && ruler->lower + ruler->width == ruler->upper;
}

static rj_functor float_function(const FloatRuler *ruler)
{
    const bool is_short = ruler->bins < 0x1p20 && ruler->slack < 0x1p-21 && ruler->width > 0x1p-900;
    if (!is_short)
        return rj_fn(float_bin);
    return has_round_steps(ruler) ? rj_fn(round_float_bin) : rj_fn(short_float_bin);
}

static Iter *float_bins(Call *call, Iter *in, Bounds b)
{
    if (is_wide_integer(in->type))
        in = through(call, in, is_signed(in->type) ? rj_fn(wide_signed_floor) : rj_fn(wide_unsigned_floor));
    else if (!type_holds(number_type(RJ_F64), in->type))
        in = through(call, in, is_signed(in->type) ? rj_fn(signed_floor) : rj_fn(unsigned_floor));
    if (are_known(b)) {
        const FloatRuler ruler = float_ruler(value_of(b.lower), value_of(b.upper), (double)b.count.most);
        Iter *known = known_ruler(call, &ruler, sizeof ruler, floats_misfit(ruler.lower, ruler.upper, ruler.bins));
        return through(call, ZIP(call, in, known), float_function(&ruler));
    }
    Iter *all = ZIP(call, b.lower, b.upper, repeated(call, length_number(call, b.count)));
    Iter *ruler =
        computed_ruler(call, through(call, all, rj_fn(float_ruler)), through(call, all, rj_fn(floats_misfit)));
    return through(call, ZIP(call, in, ruler), rj_fn(float_bin));
}

static Iter *numbers(Call *call, Iter *it)
{
    if (call_failed(call) || is_real(it->type))
        return it;
    return call_fail(call, RJ_ERROR_TYPE, it->argument,
                     "even bins need real numbers, and it holds %s; pick one with rj_field or rj_transformed",
                     type_name(it->type).text);
}

Iter *even_bins(Call *call, Iter *in, Length count, Iter *lower, Iter *upper)
{
    in = numbers(call, in);
    lower = first_of(call, numbers(call, lower));
    upper = first_of(call, numbers(call, upper));
    if (call_failed(call))
        return NULL;

    /* Two constants become part of the job. */
    Bounds bounds = {lower, upper, count};
    if (are_known(bounds)) {
        bounds.lower = assumed(call, lower);
        bounds.upper = assumed(call, upper);
    }
    if (call_failed(call))
        return NULL;
    const bool integers = is_integer(in->type) && is_integer(lower->type) && is_integer(upper->type);
    if (!integers)
        return float_bins(call, in, bounds);
    const bool is_wide = is_wide_integer(in->type) || is_wide_integer(lower->type) || is_wide_integer(upper->type);
    return is_wide ? wide_bins(call, in, bounds) : integer_bins(call, in, bounds);
}
