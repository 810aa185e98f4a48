/* The lifter's abstract values: truncating, joining and narrowing what is known of one. */
#include "lib/lift/value.h"

Addresses addresses_in(const Value *value)
{
    const uint64_t regions = value->regions;
    if (!value->taints[TAINT_FOREIGN])
        return (Addresses){0, 0, 64};
    return regions && !(regions & (regions - 1)) ? (Addresses){(uint8_t)(__builtin_ctzll(regions) + 1), 0, 64}
                                                 : value->addresses;
}

static bool same_addresses(Addresses a, Addresses b)
{
    return a.plus == b.plus && a.minus == b.minus && a.bits == b.bits;
}

Value value_at(Value value, unsigned bits)
{
    const bool loses_bits = range_greatest(range_at(value.range, 64)) > mask_of(bits);

    /* A part of a pointer is no pointer, but may still cancel in a difference. */
    if (bits < 64 && value.taints[TAINT_FOREIGN]) {
        value.addresses = addresses_in(&value);
        value.regions = 0;
        value.addresses.bits = (uint8_t)smaller(value.addresses.bits, bits);
    }
    if (loses_bits)
        value.choices = NULL;
    for (Taint taint = 0; taint < TAINTS; taint++)
        value.taints[taint] &= mask_of(bits);
    /* A narrower range that is whole already says more than its extension would. */
    if (bits < value.range.bits || !value.range.whole)
        value.range = range_at(value.range, bits);
    value.shared = (uint8_t)smaller(value.shared, bits);
    return value;
}

Value value_part(Value value, unsigned first, unsigned bits)
{
    if (!first)
        return value_at(value, bits);
    Value part = value_in(range_shift_right(range_at(value.range, 64), first));
    for (Taint taint = 0; taint < TAINTS; taint++)
        part.taints[taint] = value.taints[taint] >> first;
    return value_at(part, bits);
}

/* A choice between a synthetic address and a number, as in `name ? name : ""`, may be either. */
static uint64_t joined_regions(const Value *a, const Value *b)
{
    if ((a->regions || is_null(a)) && (b->regions || is_null(b)))
        return a->regions | b->regions;
    const Value *pointer = a->regions ? a : b;
    const Value *other = a->regions ? b : a;
    const bool is_mixed = pointer->regions && pointer->taints[TAINT_FOREIGN] && !other->taints[TAINT_FOREIGN];
    return is_mixed ? pointer->regions | HOST_BIT : 0;
}

Value value_join(const Value *a, const Value *b)
{
    Value joined = value_in(range_join(a->range, b->range));
    joined.taints[TAINT_UNDEFINED] = a->taints[TAINT_UNDEFINED] & b->taints[TAINT_UNDEFINED];
    joined.taints[TAINT_FOREIGN] = a->taints[TAINT_FOREIGN] | b->taints[TAINT_FOREIGN];
    joined.regions = joined_regions(a, b);

    /* The rest is kept only where it holds for both. */
    if (a->taints[TAINT_FOREIGN] && b->taints[TAINT_FOREIGN] && same_addresses(a->addresses, b->addresses))
        joined.addresses = a->addresses;
    if (a->choices == b->choices)
        joined.choices = a->choices;
    if (a->origin == b->origin) {
        joined.origin = a->origin;
        joined.shared = (uint8_t)smaller(a->shared, b->shared);
    }
    joined.age = a->age;
    return joined;
}

bool values_equal(const Value *a, const Value *b)
{
    return ranges_equal(a->range, b->range) && a->taints[TAINT_UNDEFINED] == b->taints[TAINT_UNDEFINED] &&
           a->taints[TAINT_FOREIGN] == b->taints[TAINT_FOREIGN] && a->regions == b->regions &&
           same_addresses(a->addresses, b->addresses) && a->choices == b->choices && a->origin == b->origin &&
           a->shared == b->shared;
}

void value_learn(Value *value, const Value *tested, Range fact)
{
    if (!tested->origin || value->origin != tested->origin || is_known(value))
        return;
    const size_t bits = smaller(fact.bits, smaller(value->shared, tested->shared));
    value->range = range_narrow(value->range, range_at(fact, (unsigned)bits));
}
