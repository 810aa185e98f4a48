/* Lifted code's use of the process's own addresses.
 *
 * A pointer that a function is given as data is a real address, and to the lifter a plain number. The kernel reads
 * what it points to in the page mirror: see x86_host.cuh. A pointer into a loaded object, such as a global's
 * address, is synthetic. Adding the object's displacement makes it real. The kernel receives that as an argument,
 * so the text still does not depend on where anything lies.
 *
 * Synthetic addresses let constants be copied into the kernel, but their bits may decide nothing. That stops a
 * function that compares a pointer which may be of either sort, or reads a table whose entries mix pointers with
 * numbers. It gets a second attempt, in which each address of data is made real as soon as the code takes it. */
#include "lib/lift/lifter.h"

static uint64_t image_regions(const Lifter *l)
{
    uint64_t regions = 0;
    for (size_t k = 0; k < l->region_count; k++)
        if (l->regions[k].kind == REGION_IMAGE)
            regions |= region_bit(k);
    return regions;
}

bool has_real_address(const Lifter *l, const Value *value)
{
    return value->regions ? !(value->regions & ~(HOST_BIT | image_regions(l))) : !tainted_bits(value);
}

bool may_need_mirror(const Lifter *l, const Value *address)
{
    return !address->regions || address->regions & (HOST_BIT | image_regions(l));
}

bool needs_mirror(const Lifter *l, const Value *address)
{
    bool needs = !address->regions || address->regions & HOST_BIT;
    EACH_REGION(region, l, address->regions)
        needs |= region->segment.writable;
    return needs;
}

IrNode *displacement(Lifter *l, uint64_t word)
{
    IrNode *node = ir_new(l, DO_DISPLACEMENT, 64, value_in(range_any(64)));
    node->displacement = word;
    return node;
}

/* Whether a pointer that has these regions is in that one. */
static IrNode *points_into(Lifter *l, IrNode *synthetic, uint64_t regions, const Region *region)
{
    if (!(regions & (regions - 1)))
        return negated(l, by_number(l, DO_EQUAL, 64, synthetic, 0));
    IrNode *space = by_number(l, DO_SHIFT_RIGHT, 64, synthetic, SPACE_BITS);
    return by_number(l, DO_EQUAL, 64, space, region->begin >> SPACE_BITS);
}

IrNode *real_address(Lifter *l, IrNode *pointer)
{
    if (!pointer->value.regions) {
        require_clean(l, &pointer->value, UINT64_MAX, "follows");
        return pointer;
    }

    /* Take it as the number that it is on the GPU. */
    IrNode *synthetic = ir_new(l, DO_ALIAS, 64, value_in(pointer->value.range));
    synthetic->operands[0] = pointer;

    /* Displace it by the object that it points into. One that is linked at a fixed address needs nothing. */
    IrNode *real = synthetic;
    EACH_REGION(region, l, pointer->value.regions & image_regions(l)) {
        if (!region->segment.object.base)
            continue;
        IrNode *displaced =
            binary(l, DO_ADD, 64, synthetic, displacement(l, region->segment.begin - region->begin));
        real = selected(l, 64, points_into(l, synthetic, pointer->value.regions, region), displaced, real);
    }
    return real;
}

IrNode *taken_address(Lifter *l, IrNode *value)
{
    /* The address of code stays synthetic, so that a call or a switch can be followed. */
    if (!is_known(&value->value) || !is_synthetic(&value->value) || !value->value.taints[TAINT_FOREIGN])
        return value;
    const Region *region = first_region(l, value->value.regions);
    if (region->kind != REGION_IMAGE || region->segment.executable || is_jump_table(region, value->value.range.low))
        return value;

    l->met_data_address = true;
    return l->strategy.has_real_addresses ? real_address(l, value) : value;
}

/* With a choice of regions, a number that is no address at all could be taken for a synthetic one. */
static bool is_real_for_certain(const Lifter *l, const Value *value)
{
    return has_real_address(l, value) && !(value->regions & (value->regions - 1));
}

void make_comparable(Lifter *l, IrNode **a, IrNode **b, bool only_compares)
{
    const Value *left = &(*a)->value;
    const Value *right = &(*b)->value;
    if (!is_real_for_certain(l, left) || !is_real_for_certain(l, right))
        return;

    /* A difference is wanted only as the index of a pointer in a global array. Any other may be part of an address.
     */
    const bool is_index = !left->regions && !is_known(left) && right->regions && needs_mirror(l, right);
    const bool is_foreign =
        operation_result(DO_EQUAL, 64, (const Value *[]){left, right, NULL}).taints[TAINT_FOREIGN];
    if (!is_foreign || !(only_compares || is_index))
        return;
    *a = real_address(l, *a);
    *b = real_address(l, *b);
}

IrNode *compare_in_host(Lifter *l, Action action, IrNode *a, IrNode *b, IrNode *limit)
{
    require_clean(l, &limit->value, UINT64_MAX, "counts with");
    IrNode *first = real_address(l, a);
    IrNode *second = real_address(l, b);
    IrNode *order = ir_new(l, action, 32, value_in(range_any(32)));
    order->operands[0] = first;
    order->operands[1] = second;
    order->operands[2] = limit;
    return order;
}

void dispatch_on_callees(Lifter *l, IrNode *target, Go *go)
{
    const Callees *callees = &l->signature->callees;
    const uintptr_t site = l->block->end;
    IrNode *real = real_address(l, target);

    /* Test for each target that earlier rounds have met. */
    for (size_t k = 0; k < callees->count && !l->ended; k++) {
        const bool is_expected = callees->at_any_site && !is_running(l->block->frame, callees->at[k].target);
        if (callees->at[k].site != site && !is_expected)
            continue;
        IrNode *callee = ir_constant(l, word_from_host(l, callees->at[k].target));
        if (!callee->value.regions)
            decline(l, "calls through a pointer that leads to no loaded code");
        go(l, binary(l, DO_EQUAL, 64, real, real_address(l, callee)), callees->at[k].target);
    }
    if (l->ended)
        return;

    /* Any other is reported to the host. */
    IrNode *real_site = real_address(l, ir_constant(l, word_from_host(l, site)));
    IrNode *report = ir_new(l, DO_REPORT_CALLEE, 0, value_of(0));
    report->operands[0] = real_site;
    report->operands[1] = real;
    l->ended = true;
}
