/* Loads and stores in lifted code. Each gets its windows, which are the ranges of the stack, the arguments or
 * the constants that it may fall in. The kernel checks the bounds of any access that is not certain to lie in
 * one. A load that can fall elsewhere reads host memory. */
#include "lib/lift/lifter.h"

enum { RECENT_NODES = 128 };

static unsigned alignment_of(const Lifter *l, const Region *region)
{
    return region->kind == REGION_ARGUMENT ? l->signature->passings[region->argument].alignment : 8;
}

bool open_window(Lifter *l, IrNode *access, const Region *region, uint64_t begin, uint64_t end)
{
    const Value *address = &access->operands[0]->value;
    const Range all = range_at(address->range, 64);
    const unsigned size = access->bits / 8;

    /* Intersect the addresses with the bounds. */
    Range inside = all;
    if (end < begin + size ||
        !range_meet(&inside, range_between(region->begin + begin, region->begin + end - size, 64)))
        return false;
    Window *window = lifter_allocate(l, l->settled ? &l->lasting : &l->passing, sizeof *window);
    const uint64_t first = larger(range_least(inside), region->begin + begin) - region->begin;
    const uint64_t last = smaller(range_greatest(inside), region->begin + end - size) - region->begin;

    /* The access is certain if that lost no address. A bound array's size is known only to the kernel. */
    const size_t alignment = power_of_two_in(all.low | all.stride, smaller(size, alignment_of(l, region)));
    const bool certain =
        !is_bound_array(l, region) && range_least(all) - region->begin == first && all.span == last - first;
    *window = (Window){region, first, last, (unsigned)alignment, certain, access->windows};
    access->windows = window;
    return true;
}

static void check_address(Lifter *l, const Value *value)
{
    if (!value->regions && value->taints[TAINT_FOREIGN]) {
        l->blames_address = true;
        decline(l, "computes with the bits of an address, as a sanitizer does");
    }
    if (value->regions & region_bit(REGION_SEALED))
        decline(l, "follows its return address");
    if (l->block->frame->unwinds && value->regions != region_bit(REGION_STACK))
        decline(l, "uses memory after calling itself");
}

static IrNode *begin_access(Lifter *l, Action action, IrNode *address, unsigned bits)
{
    IrNode *access = ir_new(l, action, bits, value_in(range_any(bits)));
    access->operands[0] = address;
    return access;
}

static void require_window(Lifter *l, const IrNode *access)
{
    if (!access->windows && !is_known(&access->value))
        decline(l, "reaches outside its element or table");
}

/* Narrows `*value`, which starts as any number. False if the region is to be read in host memory. */
static bool load_from(Lifter *l, IrNode *access, const Region *region, Value *value)
{
    if (region->kind == REGION_HOST)
        return false;
    /* An address that may be real has no bounds, so its table would be all of the object's constants. */
    if (region->kind == REGION_IMAGE)
        return is_synthetic(&access->operands[0]->value) && table_load(l, access, region, value);
    if (region->kind == REGION_STACK)
        *value = stack_load(l, access);
    else if (region->kind == REGION_THREAD)
        *value = thread_load(l, access);
    else
        open_window(l, access, region, 0, region->size);
    return true;
}

static bool same_value(const IrNode *a, const IrNode *b)
{
    const Value *x = &a->value;
    const Value *y = &b->value;
    if (is_known(x) && is_known(y))
        return x->range.low == y->range.low;
    if (a == b || (x->origin && x->origin == y->origin && x->shared == 64 && y->shared == 64))
        return true;
    if (a->action == DO_GET && b->action == DO_GET)
        return a->variable == b->variable;
    if (a->action == DO_ALIAS && b->action == DO_ALIAS)
        return a->operands[0] == b->operands[0];
    return a->action == b->action && a->bits == b->bits && (a->action == DO_ADD || a->action == DO_MULTIPLY) &&
           same_value(a->operands[0], b->operands[0]) && same_value(a->operands[1], b->operands[1]);
}

/* GCC compares a switch's value where it lies, and then loads it. So a load that repeats a recent one is that one,
 * with what the branches since have shown. */
static IrNode *load_again(Lifter *l, const IrNode *address, unsigned bits)
{
    /* Search back for the same load, with no store in between. */
    IrNode *earlier = l->block->last;
    for (size_t back = 0; earlier; earlier = earlier->previous) {
        if (earlier->action == DO_STORE || ++back > RECENT_NODES)
            return NULL;
        if (earlier->action == DO_LOAD && earlier->bits == bits && same_value(earlier->operands[0], address))
            break;
    }
    if (!earlier)
        return NULL;

    /* None of the branches since then was taken. */
    Value value = earlier->value;
    for (const IrNode *node = earlier; node; node = node->next)
        if (node->action == DO_BRANCH)
            learn(node->operands[0], false, &value, 1, 0);
    IrNode *alias = ir_new(l, DO_ALIAS, bits, value);
    alias->operands[0] = earlier;
    return alias;
}

IrNode *load(Lifter *l, IrNode *address, unsigned bits)
{
    check_address(l, &address->value);
    IrNode *table = locale_table(l, address, bits);
    if (table)
        return table;
    IrNode *repeated = load_again(l, address, bits);
    if (repeated)
        return repeated;
    if (address->value.regions && first_region(l, address->value.regions)->kind == REGION_IMAGE)
        address = narrowed_by_remainder(l, address);
    IrNode *real = may_need_mirror(l, &address->value) ? real_address(l, address) : NULL;

    /* The value is the join of what each region may give. */
    IrNode *access = begin_access(l, DO_LOAD, address, bits);
    Value value = {0};
    EACH_REGION(region, l, address->value.regions ? address->value.regions : HOST_BIT) {
        Value own = value_in(range_any(bits));
        if (!load_from(l, access, region, &own))
            access->operands[1] = real;
        value = value.range.bits ? value_join(&value, &own) : own;
    }
    if (!value.origin) {
        value.origin = access->value.origin;
        value.shared = 64;
    }
    access->value = value;
    if (l->signature->is_probe && !reads_host(access) && !access->windows && !is_known(&value))
        access->value = value_of(0);
    if (!reads_host(access))
        require_window(l, access);
    return reads_host(access) ? access : taken_address(l, access);
}

static void store_to_argument(Lifter *l, IrNode *access, const Region *region, const Value *value)
{
    const Passing *passing = &l->signature->passings[region->argument];
    if (!passing->writable)
        decline(l, "writes through a pointer to const");
    Value kept = *value;
    if (passing->kind == RJ_BYTES)
        kept.taints[TAINT_UNDEFINED] = 0;
    require_clean(l, &kept, mask_of(access->bits), region->argument ? "stores" : "returns");
    open_window(l, access, region, 0, region->size);
}

void store(Lifter *l, IrNode *address, unsigned bits, IrNode *value)
{
    check_address(l, &address->value);
    if (!is_synthetic(&address->value))
        decline(l, "writes through a pointer that it was given as data");
    IrNode *access = begin_access(l, DO_STORE, address, bits);
    access->operands[1] = value;
    EACH_REGION(region, l, address->value.regions) {
        if (region->kind == REGION_IMAGE)
            decline(l, "writes to a global, as a counter or instrumentation does");
        if (region->kind == REGION_THREAD)
            thread_store(l, access);
        if (region->kind == REGION_STACK)
            stack_store(l, access, value_at(value->value, bits));
        if (region->kind == REGION_ARGUMENT)
            store_to_argument(l, access, region, &value->value);
    }
    if (address->value.regions != region_bit(REGION_THREAD))
        require_window(l, access);
}
