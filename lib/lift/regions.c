/* The regions of memory that lifted code may point into, and their synthetic addresses. Each region has a space of
 * its own, far from the others, so that the text does not depend on where anything lies in the process. The
 * segments of one object share theirs, and keep their distances. */
#include "lib/lift/lifter.h"

enum { KEPT_ALIGNMENT = 64 };

/* No real address is this high, so a pointer that may be of either sort shows which it is. */
#define FIRST_SPACE (UINT64_C(1) << 60)

static uint64_t middle_of_space(size_t number)
{
    return FIRST_SPACE + ((uint64_t)(2 * number + 1) << (SPACE_BITS - 1));
}

static Region *add_region(Lifter *l, RegionKind kind, uint64_t size)
{
    if (l->region_count == MAX_REGIONS)
        decline(l, "reaches into too many libraries");
    l->regions[l->region_count] = (Region){kind, middle_of_space(l->region_count), .size = size};
    return &l->regions[l->region_count++];
}

void open_regions(Lifter *l)
{
    add_region(l, REGION_HOST, 0);
    add_region(l, REGION_STACK, MAX_STACK_BYTES);
    add_region(l, REGION_THREAD, 0);
    add_region(l, REGION_SEALED, 0);
    for (size_t k = 0; k <= l->signature->arity; k++) {
        const Passing *passing = &l->signature->passings[k];
        add_region(l, REGION_ARGUMENT, passing->array ? UINT64_C(1) << (SPACE_BITS - 2) : passing->size)->argument =
            k;
    }
}

Value pointer_into(const Lifter *l, size_t region, uint64_t offset)
{
    Value value = value_tainted(value_of(l->regions[region].begin + offset), TAINT_FOREIGN, UINT64_MAX);
    value.regions = region_bit(region);
    return value;
}

uintptr_t host_address(const Region *region, uint64_t address)
{
    return region->segment.begin + (address - region->begin);
}

const Region *first_region(const Lifter *l, uint64_t regions)
{
    return &l->regions[__builtin_ctzll(regions)];
}

/* It is the first to be met. */
const Object *own_object(const Lifter *l)
{
    return &l->regions[REGION_ARGUMENT + l->signature->arity + 1].segment.object;
}

/* An object's space is centred on the first of its addresses to be met. */
static size_t region_for(Lifter *l, const Segment *segment, uintptr_t address)
{
    uint64_t shift =
        segment->object.base ? middle_of_space(l->region_count) - (address & -(uintptr_t)KEPT_ALIGNMENT) : 0;

    /* Reuse the segment's region, or the space of another segment of its object. */
    for (size_t k = 0; k < l->region_count; k++) {
        const Region *known = &l->regions[k];
        if (known->kind != REGION_IMAGE || known->segment.object.headers != segment->object.headers)
            continue;
        if (known->segment.begin == segment->begin)
            return k;
        shift = known->begin - known->segment.begin;
    }
    Region *region = add_region(l, REGION_IMAGE, segment->end - segment->begin);
    region->segment = *segment;
    region->begin = segment->begin + shift;
    return l->region_count - 1;
}

Value word_from_host(Lifter *l, uint64_t word)
{
    Segment segment;
    if (!find_segment(word, &segment))
        return value_of(word);
    Value value = pointer_into(l, region_for(l, &segment, word), word - segment.begin);
    if (!segment.object.base)
        value.taints[TAINT_FOREIGN] = 0;
    return value;
}

Value literal(Lifter *l, uint64_t word)
{
    Segment segment;
    const bool is_address = !l->code.object.base && find_segment(word, &segment) && !segment.object.base;
    return is_address ? word_from_host(l, word) : value_of(word);
}
