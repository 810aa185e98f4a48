/* Lifted code's loads from the program or from a library. Of what is read-only, a load at a known address
 * gives a constant; at any other, all that it could reach is copied into the kernel as a table. What can change is
 * left to be read in host memory. */
#include "lib/lift/lifter.h"

enum { MOST_ENTRIES_READ = 4096, MOST_CHOICES = 1024 };

static uint64_t number_at(uintptr_t address, unsigned bits)
{
    uint64_t number = 0;
    read_image(&number, (const void *)address, bits / 8);
    return number;
}

/* Only the loader puts addresses into an object that it moves, and only in whole words. */
static Value word_at(Lifter *l, const Segment *segment, uintptr_t address)
{
    const uint64_t word = number_at(address, 64);
    if (segment->relocated)
        return word_from_host(l, word);
    const Value value = segment->object.base ? value_of(word) : word_from_host(l, word);
    return tainted_bits(&value) ? value_of(word) : value;
}

uint64_t table_word(Lifter *l, const Region *region, uintptr_t address)
{
    const Segment *segment = &region->segment;
    if (segment->relocated)
        return word_at(l, segment, address).range.low;
    const uintptr_t begin = larger(address, segment->begin);
    const uintptr_t end = smaller(address + 8, segment->end);
    return number_at(begin, 8 * (unsigned)(end - begin)) << 8 * (begin - address);
}

/* It goes by the first entry. A wrong guess can only get a function declined. */
bool is_jump_table(const Region *region, uint64_t address)
{
    const uint64_t offset = address - region->begin;
    if (region->segment.writable || offset >= region->size || region->size - offset < sizeof(int32_t))
        return false;
    const uintptr_t table = host_address(region, address);
    Segment target;
    return find_segment(table + sign_extended(number_at(table, 32), 32), &target) && target.executable;
}

static Value entry_at(Lifter *l, const Segment *segment, uintptr_t address, unsigned bits)
{
    if (bits == 64 && address % 8 == 0)
        return word_at(l, segment, address);
    Value value = value_in(range_only(number_at(address, bits), bits));
    for (uintptr_t word = address / 8 * 8; segment->relocated && word < address + bits / 8; word += 8)
        value.taints[TAINT_FOREIGN] |= word_at(l, segment, word).taints[TAINT_FOREIGN] & mask_of(bits);
    return value;
}

static Value any_entry(Lifter *l, const Region *region, Range addresses, unsigned bits)
{
    const uint64_t count = range_steps(addresses) + 1;
    if (count > MOST_ENTRIES_READ)
        return value_tainted(value_in(range_any(bits)), TAINT_FOREIGN,
                             region->segment.relocated ? mask_of(bits) : 0);

    /* Join the entries. A short table's are also listed, in case it is a jump table. */
    Choices *choices = bits >= 32 && count > 1 && count <= MOST_CHOICES
                           ? lifter_allocate(l, &l->lasting, sizeof *choices + count * sizeof(uint64_t))
                           : NULL;
    Value value = {0};
    for (uint64_t k = 0; k < count; k++) {
        const Value entry =
            entry_at(l, &region->segment, host_address(region, addresses.low + k * addresses.stride), bits);
        value = k ? value_join(&value, &entry) : entry;
        if (choices)
            choices->at[choices->count++] = entry.range.low;
    }
    value.choices = choices;
    return value;
}

/* Where the addresses lie in one segment, that is the one that is meant, wherever the pointer set out from. */
static const Region *region_reached(Lifter *l, const Region *origin, Range addresses, unsigned size)
{
    Segment segment;
    const uintptr_t first = host_address(origin, addresses.low);
    if (!find_segment(first, &segment) || segment.object.headers != origin->segment.object.headers ||
        segment.end - first < size || segment.end - first - size < addresses.span)
        return origin;
    return first_region(l, word_from_host(l, first).regions);
}

bool table_load(Lifter *l, IrNode *access, const Region *origin, Value *value)
{
    const unsigned size = access->bits / 8;
    Range addresses = range_at(access->operands[0]->value.range, 64);
    const Region *region = region_reached(l, origin, addresses, size);

    /* Of writable memory, only a few words are as good as constant. */
    if (region->segment.writable)
        return !addresses.span &&
               load_setting(l, &region->segment, host_address(region, addresses.low), access->bits, value);

    /* Bound the table. */
    if (!open_window(l, access, region, 0, region->size))
        return true;
    const Window *window = access->windows;
    /* At a fixed address, `table[year - 1990]` may set out from any segment, or from a variable. */
    if ((!window->certain && !region->segment.object.base) || window->last - window->first > MAX_TABLE_BYTES) {
        access->windows = window->next;
        return false;
    }

    /* The translation depends on all of its entries. */
    note_read(l, region->segment.begin + window->first, window->last - window->first + size);
    const Range inside = range_between(region->begin + window->first, region->begin + window->last, 64);
    if (!range_meet(&addresses, inside) || addresses.low != inside.low || addresses.span != inside.span)
        addresses = inside;
    *value = any_entry(l, region, addresses, access->bits);
    return true;
}
