/* Each float becomes a 64-bit key that is ordered as it is, and the keys are reduced by rj_min or rj_max. The first
 * of equals must win, which shows only among zeros and among NaNs. So their keys hold their index, in the room that
 * the NaNs' bits leave, and the winner is fetched from the input. From 0 up, the keys are:
 *
 *     negative numbers | zeros, by index | positive numbers | NaNs, by index
 *
 * A float of 32 bits leaves half of the key to an index of 32 bits. Then every key has one in its lower half,
 * which takes a GPU far fewer instructions. */
#include "algorithms/extreme_bins.h"

#include <math.h>
#include <ramjet/define.h>

#include "lib/core/call_key.h"

// clang-format off
RJ_DECLARE(
    typedef union { double number; uint64_t bits; } DoubleBits;
    /* The first key of the zeros is also the bits of infinity. */
    static const uint64_t zero_keys = 0x7FF0000000000000, nan_keys = 0xFFF0000000000000;
    static const uint64_t last_index = 0x7FFFFFFFFFFFF;
);

/* `flip` is 0 for a minimum. For a maximum it is `last_index`, so that an earlier element has a greater key. */
RJ_FUNCTION(uint64_t, key_of_float, (double x, uint64_t index, uint64_t flip), {
    const DoubleBits given = {x};
    const uint64_t of_number = x < 0 ? nan_keys - given.bits : zero_keys + last_index + given.bits;
    const uint64_t of_index = (x == 0 ? zero_keys : nan_keys) | (index ^ flip);
    return fabs(x) > 0 ? of_number : of_index;
});

RJ_FUNCTION(uint64_t, index_in_key, (uint64_t key, uint64_t flip, uint64_t otherwise), {
    const uint64_t first = key & ~last_index;
    return first == zero_keys || first == nan_keys ? (key & last_index) ^ flip : otherwise;
});

RJ_FUNCTION(bool, key_has_index, (uint64_t key), {
    const uint64_t first = key & ~last_index;
    return first == zero_keys || first == nan_keys;
});

/* An empty bin has the least key or the greatest. These give minus infinity and NaN, which never beat the init. */
RJ_FUNCTION(double, float_in_key, (uint64_t key), {
    const DoubleBits found = {.bits = key < zero_keys ? nan_keys - key : key - zero_keys - last_index};
    return key == UINT64_MAX ? (double)NAN : found.number;
});

/* ---- The same for keys in halves ---- */

RJ_DECLARE(
    typedef union { float number; uint32_t bits; } FloatBits;
    static const uint32_t zero_half = 0x80000000, nan_half = 0xFFFFFFFE;
);

RJ_FUNCTION(uint64_t, halves_of_float, (float x, uint32_t index, uint32_t flip), {
    const FloatBits given = {x};
    const uint32_t of_number = x < 0 ? -given.bits : (x > 0 ? given.bits : 0) | zero_half;
    return (uint64_t)(isnan(x) ? nan_half : of_number) << 32 | (index ^ flip);
});

RJ_FUNCTION(uint32_t, index_in_halves, (uint64_t key, uint32_t flip, uint32_t otherwise), {
    return key >> 32 == zero_half || key >> 32 == nan_half ? (uint32_t)key ^ flip : otherwise;
});

RJ_FUNCTION(bool, halves_need_index, (uint64_t key), { return key >> 32 == zero_half || key >> 32 == nan_half; });

RJ_FUNCTION(float, float_in_halves, (uint64_t key), {
    const uint32_t half = (uint32_t)(key >> 32);
    const FloatBits found = {.bits = half < zero_half ? -half : half - zero_half};
    return key ? found.number : -INFINITY;
});
// clang-format on

typedef struct {
    rj_functor make, index, needs_index, number;
} KeyFormat;

static KeyFormat format_for(const Iter *in)
{
    if (in->type->kind == RJ_F32 && in->length <= UINT32_MAX)
        return (KeyFormat){rj_fn(halves_of_float), rj_fn(index_in_halves), rj_fn(halves_need_index),
                           rj_fn(float_in_halves)};
    return (KeyFormat){rj_fn(key_of_float), rj_fn(index_in_key), rj_fn(key_has_index), rj_fn(float_in_key)};
}

static Functor *opened(Call *call, rj_functor function)
{
    return decode_alone(call, NULL, &function, true, "in");
}

static bool is_maximum(const Functor *op)
{
    const Type *typed = NULL;
    return builtin_of(op, &typed) == RJ_MAX;
}

/* Every bin fetches some element, so there must be one. */
bool suits_extreme_bins(Folding folding, const Type *type)
{
    const Type *typed = NULL;
    const Length length = length_in(folding.in);
    const bool is_extreme = is_maximum(folding.op) || builtin_of(folding.op, &typed) == RJ_MIN;
    return is_extreme && is_float(type) && !length.exact && length.most && length.most <= last_index;
}

/* Of a bin's init, whether its key has an index, the element there, and otherwise the key's number. */
static Term *with_init(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    Term *all = arguments->at[0];
    Term *winner = term_select(builder, term_member(builder, all, 1), term_member(builder, all, 2),
                               term_member(builder, all, 3));
    return apply(builder, self->children[0], use, ARGUMENTS(term_member(builder, all, 0), winner));
}

void add_extreme_bins(Call *call, Iter *bins, Folding folding, const Type *type)
{
    const bool wants_greatest = is_maximum(folding.op);
    Functor *op = functor_builtin(call, wants_greatest ? RJ_MAX : RJ_MIN);
    Iter *flip = size_constant(call, wants_greatest ? last_index : 0);
    Iter *in = converted(call, folding.in, type);
    if (call_failed(call))
        return;
    const KeyFormat format = format_for(in);

    /* Find each bin's extreme key. */
    Iter *numbered = ZIP(call, in, indices(call, length_in(in)), flip);
    Iter *keys = transformed(call, numbered, opened(call, format.make), USE_MAP);
    Iter *table = temporary(call, number_type(RJ_U64), length_in(folding.out));
    add_binning(call, (Binning){bins, table, keys, size_constant(call, wants_greatest ? 0 : UINT64_MAX), op,
                                .checks_bins = true});

    /* Turn it back into a float, and combine that with the init. A bin that needs no element fetches the last,
     * which is likely still in the cache. */
    Iter *last = size_constant(call, in->length - 1);
    Iter *has_index = transformed(call, table, opened(call, format.needs_index), USE_MAP);
    Iter *index = transformed(call, ZIP(call, table, flip, last), opened(call, format.index), USE_MAP);
    Iter *number = converted(call, transformed(call, table, opened(call, format.number), USE_MAP), type);
    Iter *init = repeated(call, converted(call, folding.init, type));
    Iter *all = ZIP(call, init, has_index, permuted(call, in, index), number);
    add_copy(call, transformed(call, all, functor_recipe(call, with_init, "op", op), USE_MAP), folding.out);
}
