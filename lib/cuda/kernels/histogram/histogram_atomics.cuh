/* The types of a histogram, and how it updates a bin in device memory and in shared memory. */
#pragma once

#include "bins.cuh"
#include "block.cuh"

typedef Out::Item Total;
#if HAS_IN
typedef In Values;
#else
/* Without values, each element counts as 1. A block has fewer than 2^32 elements to count. */
struct Values {
    typedef u32 Item;
    static constexpr u32 ROLE = Keys::ROLE;
    static constexpr u32 CHUNK = Keys::CHUNK;
    template <bool WIDE, u32 N> static DEVICE void read(const Arguments &, u64, Item (&x)[N])
    {
        EACH(k, N)
            x[k] = 1;
    }
};
#endif
typedef Values::Item Value;

DEVICE Value identity(const Arguments &p)
{
    return HAS_IN ? get<Init>(p, 0) : 0;
}

template <class T> DEVICE void atomic_update(T *at, T value)
{
    /* Only a minimum and a maximum depend on the sign. The others work on unsigned bits. */
    typedef Unit<sizeof(T)> Bits;
    if (ATOMIC == ATOMIC_PLUS)
        atomic_add((Bits *)at, (Bits)value);
    if (ATOMIC == ATOMIC_MIN)
        atomic_min(at, value);
    if (ATOMIC == ATOMIC_MAX)
        atomic_max(at, value);
    if (ATOMIC == ATOMIC_AND)
        atomic_and((Bits *)at, (Bits)value);
    if (ATOMIC == ATOMIC_OR)
        atomic_or((Bits *)at, (Bits)value);
    if (ATOMIC == ATOMIC_XOR)
        atomic_xor((Bits *)at, (Bits)value);
}

/* A bin that the output does not have is ignored, and one that would not change needs no atomic. */
DEVICE void update_output(const Arguments &p, const HistogramParameters &q, u64 bin, Total value)
{
    if (bin < q.bins && value != (Total)identity(p))
        atomic_update(Out::address(p) + bin, value);
}

/* In shared memory an atomic of 64 bits is a compare-and-swap loop, so this avoids them. */
DEVICE void update_shared(Value *at, Value value)
{
    if constexpr (sizeof(Value) == 4) {
        atomic_update(at, value);
    } else if constexpr (ATOMIC == ATOMIC_MIN || ATOMIC == ATOMIC_MAX) {
        /* Few values beat the extreme so far. */
        const Value extreme = *(volatile Value *)at;
        if (ATOMIC == ATOMIC_MIN ? value < extreme : extreme < value)
            atomic_update(at, value);
    } else {
        /* Each half is updated by itself. Whoever makes the low half of a sum wrap adds the carry. */
        u32 *halves = (u32 *)at;
        const u32 low = value;
        u32 high = (u64)value >> 32;
        if (ATOMIC == ATOMIC_PLUS)
            high += atomic_add(halves, low) > ~low;
        else
            atomic_update(halves, low);
        if (high || ATOMIC == ATOMIC_AND)
            atomic_update(halves + 1, high);
    }
}
