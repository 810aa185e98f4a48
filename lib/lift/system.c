/* The few thread-local and C library variables that lifted code may touch: the stack's canary, <ctype.h>'s
 * tables, errno, and the slots of the GOT. */
#include <ctype.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <langinfo.h>

#include "lib/lift/lifter.h"

enum { THREAD_SELF = 0, THREAD_CANARY = 0x28 };

bool floats_are_default(void)
{
    enum { RAISED_EXCEPTIONS = 63 };
    return (__builtin_ia32_stmxcsr() | RAISED_EXCEPTIONS) == (DEFAULT_MXCSR | RAISED_EXCEPTIONS);
}

/* This item is no string, but a number in the low half of the pointer. */
bool collation_is_default(void)
{
    return !(uint32_t)(uintptr_t)nl_langinfo(_NL_COLLATE_NRULES);
}

bool in_libm(const Lifter *l)
{
    Segment libm;
    return find_segment(system_symbol(LIBM_SO, "sqrt", NULL), &libm) &&
           libm.object.headers == l->code.object.headers;
}

static uint64_t offset_in_thread(Lifter *l, const IrNode *pointer)
{
    const Value *address = &pointer->value;
    if (!is_known(address) || address->regions != region_bit(REGION_THREAD))
        decline(l, "uses a thread-local variable");
    return address->range.low - l->regions[REGION_THREAD].begin;
}

static uintptr_t character_table(Lifter *l, uint64_t offset)
{
    const uintptr_t address = thread_pointer() + offset;
    if (address != (uintptr_t)__ctype_b_loc() && address != (uintptr_t)__ctype_tolower_loc() &&
        address != (uintptr_t)__ctype_toupper_loc())
        decline(l, "reads %s", address == (uintptr_t)&errno ? "errno" : "a thread-local variable");
    return *(const uintptr_t *)note_thread_read(l, offset, sizeof(uintptr_t));
}

/* The tables of the "C" locale are constants of libc's. Those of any other lie in no loaded object. */
IrNode *locale_table(Lifter *l, const IrNode *address, unsigned bits)
{
    if (!(address->value.regions & region_bit(REGION_THREAD)))
        return NULL;
    const uint64_t offset = offset_in_thread(l, address);
    if (offset == THREAD_SELF || offset == THREAD_CANARY)
        return NULL;
    const uintptr_t table = character_table(l, offset);
    return word_from_host(l, table).regions ? NULL : unary(l, DO_COPY, bits, displacement(l, table));
}

Value thread_load(Lifter *l, const IrNode *access)
{
    const uint64_t offset = offset_in_thread(l, access->operands[0]);
    const Value word = offset == THREAD_SELF     ? pointer_into(l, REGION_THREAD, 0)
                       : offset == THREAD_CANARY ? pointer_into(l, REGION_SEALED, 0)
                                                 : word_from_host(l, character_table(l, offset));
    return value_at(word, access->bits);
}

/* Functors run on many threads, so no caller can count on what libm leaves in errno. */
void thread_store(Lifter *l, const IrNode *access)
{
    if (thread_pointer() + offset_in_thread(l, access->operands[0]) != (uintptr_t)&errno || access->bits != 32 ||
        !in_libm(l))
        decline(l, "writes to a thread-local variable");
}

bool load_setting(Lifter *l, const Segment *segment, uintptr_t address, unsigned bits, Value *value)
{
    uintptr_t target = 0;
    if (bits == 64 && find_binding(&segment->object, address, &target)) {
        note_read(l, address, sizeof target);
        if (!target)
            decline(l, "calls a function that is not bound yet, and has no definition or several");
        *value = word_from_host(l, target);
        return true;
    }
    /* libm's wrappers look up in it which standard's way to report an error. */
    if (bits != 32 || address != system_symbol(LIBM_SO, "_LIB_VERSION", "GLIBC_2.2.5"))
        return false;
    *value = value_of(*(const uint32_t *)note_read(l, address, sizeof(uint32_t)));
    return true;
}
