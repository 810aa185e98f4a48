/* Lifted code's accesses to its stack. One at a known address uses a slot. Any other is taken to be within a
 * local array of numbers, and the kernel checks that it keeps off the slots that hold addresses. So that a sound
 * function passes the check, no array may come to lie where an address has been left. */
#include "lib/lift/lifter.h"

enum { RED_ZONE = 128 };

uint64_t stack_pointer(Lifter *l)
{
    const Value *value = &l->state.variables[RSP];
    if (!is_known(value) || value->regions != region_bit(REGION_STACK))
        decline(l, "has an array of variable length");
    if (value->range.low - l->regions[REGION_STACK].begin - RED_ZONE > MAX_STACK_BYTES - RED_ZONE)
        decline(l, "needs more than %d bytes of stack", MAX_STACK_BYTES);
    return value->range.low;
}

/* The addresses that are in use. */
static Range live_stack(Lifter *l)
{
    return range_between(stack_pointer(l) - RED_ZONE, l->regions[REGION_STACK].begin + MAX_STACK_BYTES - 1, 64);
}

static Range addresses_of(const IrNode *access)
{
    return range_at(access->operands[0]->value.range, 64);
}

static bool is_bounded(Lifter *l, const IrNode *access)
{
    const Range live = live_stack(l);
    const Range all = addresses_of(access);
    return range_least(all) >= live.low && range_greatest(all) <= live.low + live.span + 1 - access->bits / 8;
}

static void open_between(Lifter *l, IrNode *access, uint64_t begin, uint64_t end)
{
    const Region *stack = &l->regions[REGION_STACK];
    if (begin >= end || !open_window(l, access, stack, begin - stack->begin, end - stack->begin))
        return;
    for (Frame *frame = l->block->frame; frame; frame = frame->parent)
        if (stack->begin + access->windows->last > frame->stack_pointer)
            frame->reaches_above = true;
}

static void open_all(Lifter *l, IrNode *access)
{
    const Range live = live_stack(l);
    open_between(l, access, live.low, live.low + live.span + 1);
}

static bool may_touch(const IrNode *access, const Slot *slot)
{
    Range all = addresses_of(access);
    return range_meet(&all,
                      range_between(slot->address + 1 - access->bits / 8, slot->address + slot->size - 1, 64));
}

/* Compilers give the place of a variable that a callee or an index reaches to another, once its scope has ended. */
static void note_address(Lifter *l, Range addresses, const Value *value)
{
    const Frame *frame = l->block->frame;
    const bool is_lent = frame->depth > 1 && addresses.low > frame->stack_pointer;
    l->has_address_in_memory |= value->taints[TAINT_FOREIGN] && (is_lent || addresses.span);
}

void release_stack(Lifter *l, uint64_t begin, uint64_t end)
{
    for (size_t k = 0; begin < end && k < l->state.slot_count; k++) {
        Slot *slot = &l->state.slots[k];
        if (slot->address >= begin && slot->address < end && slot->value.taints[TAINT_FOREIGN])
            slot->value =
                value_tainted(value_in(range_any(8 * slot->size)), TAINT_UNDEFINED, mask_of(8 * slot->size));
    }
}

static void open_around_addresses(Lifter *l, IrNode *access)
{
    const Range live = live_stack(l);
    uint64_t begin = live.low;

    /* Open a window in each gap between the slots that hold addresses. */
    for (size_t k = 0; k < l->state.slot_count; k++) {
        const Slot *slot = &l->state.slots[k];
        if (!slot->value.taints[TAINT_FOREIGN])
            continue;
        if (l->has_address_in_memory && may_touch(access, slot))
            decline(l, "indexes a local array that may share its place with an address");
        open_between(l, access, begin, slot->address);
        begin = larger(begin, slot->address + slot->size);
    }
    open_between(l, access, begin, live.low + live.span + 1);
}

static Value read_each(const Lifter *l, Range addresses, unsigned size)
{
    Value value = slots_read(&l->state, addresses.low, size);
    for (uint64_t k = 1; k <= range_steps(addresses); k++) {
        const Value next = slots_read(&l->state, addresses.low + k * addresses.stride, size);
        value = value_join(&value, &next);
    }
    return value;
}

/* A value that is read gets an origin, so that a test of it tells of the slot too. */
static void name_slot(Lifter *l, uint64_t address, unsigned size)
{
    Value value = slots_read(&l->state, address, size);
    if (value.origin || value.taints[TAINT_FOREIGN])
        return;
    value.origin = ++l->origins;
    value.shared = 64;
    slots_write(l, &l->state, address, size, value);
}

Value stack_load(Lifter *l, IrNode *access)
{
    const Range all = addresses_of(access);
    const unsigned size = access->bits / 8;
    const bool bounded = is_bounded(l, access);
    if (bounded && !all.span)
        name_slot(l, all.low, size);
    const Value value = bounded ? read_each(l, all, size) : value_in(range_any(access->bits));
    if (bounded && (!all.span || is_synthetic(&value) || !value.taints[TAINT_FOREIGN])) {
        note_address(l, all, &value);
        open_all(l, access);
        return value;
    }

    /* Otherwise it is a number from a local array. */
    open_around_addresses(l, access);
    return value_in(range_any(access->bits));
}

void stack_store(Lifter *l, IrNode *access, Value value)
{
    const Range all = addresses_of(access);
    const unsigned size = access->bits / 8;
    const bool bounded = is_bounded(l, access);

    /* A known address has a slot. */
    if (bounded && !all.span) {
        note_address(l, all, &value);
        open_all(l, access);
        slots_write(l, &l->state, all.low, size, value);
        return;
    }

    /* Any other lies in a local array, so what was known of those bytes is lost. */
    const Value held = bounded ? read_each(l, all, size) : value_of(0);
    if (value.taints[TAINT_FOREIGN] || is_synthetic(&held))
        decline(l, "writes to a local array that may hold addresses");
    open_around_addresses(l, access);
    slots_forget(&l->state, range_least(all), saturating_add(range_greatest(all), size), true);
}
