/* What every kernel and all generated text build on: element types, how they are loaded, stored and shuffled, and
 * how a kernel reports a data error. The generated text includes this file first. */
#pragma once

#include "interface.h"
#include "intrinsics.cuh"
#include "numbers.cuh"

/* A fully unrolled loop of k from 0 to count - 1. Arrays that it indexes can stay in registers. */
#define EACH(k, count) \
    UNROLL \
    for (u32 k = 0; k < (count); k++)

struct Arguments;

template <class T> DEVICE constexpr T smaller(T a, T b)
{
    return b < a ? b : a;
}
template <class T> DEVICE constexpr T larger(T a, T b)
{
    return a < b ? b : a;
}
template <class T> DEVICE constexpr T divide_up(T a, T b)
{
    return (a + b - 1) / b;
}
/* The largest power of two that divides `bytes`, up to a vector's size. */
DEVICE constexpr u32 unit_in(u64 bytes)
{
    return (bytes | VECTOR_BYTES) & (0 - (bytes | VECTOR_BYTES));
}

DEVICE u32 lane_index()
{
    return thread_index() % 32;
}
DEVICE u32 warp_index()
{
    return thread_index() / 32;
}

/* ---- Element types ---- */

// clang-format off
template <u32 SIZE> struct UnitOf { typedef Vector Type; };
template <> struct UnitOf<1> { typedef u8 Type; };
template <> struct UnitOf<2> { typedef u16 Type; };
template <> struct UnitOf<4> { typedef u32 Type; };
template <> struct UnitOf<8> { typedef u64 Type; };
// clang-format on

/* The unsigned integer of SIZE bytes, or the vector if SIZE is 16. */
template <u32 SIZE> using Unit = typename UnitOf<SIZE>::Type;

/* A value of a user's type. The kernels only move it, and the user's functions look inside. */
template <u32 SIZE, u32 ALIGNMENT> struct alignas(ALIGNMENT) Bytes {
    Unit<smaller(ALIGNMENT, 4u)> units[SIZE / smaller(ALIGNMENT, 4u)];
};

/* A value too large for registers. It is handled by its address, and is copied only when it is stored. */
template <u32 SIZE, u32 ALIGNMENT> struct Large {
    const char *at;
};

template <class T> DEVICE void *address_of(T &value)
{
    return &value;
}
template <u32 SIZE, u32 ALIGNMENT> DEVICE void *address_of(Large<SIZE, ALIGNMENT> &value)
{
    return (void *)value.at;
}

template <class To, class From> DEVICE To same_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* The generated text of bitwise operations uses this. There, U is the unsigned integer as wide as `a`. */
#define BITS(a) same_bits<U>(a)

/* Writes one member of a struct that the generated text is building. */
template <u32 OFFSET, class Whole, class Part> DEVICE void place(Whole &whole, const Part &part)
{
    memcpy((char *)&whole + OFFSET, &part, sizeof part);
}

/* ---- Memory ---- */

/* These move a value by the widest accesses that ALIGNMENT allows. */
template <u32 ALIGNMENT, class T> DEVICE void load(const char *from, T &to)
{
    typedef Unit<unit_in(ALIGNMENT)> U;
    U units[sizeof(T) / sizeof(U)];
    EACH(k, sizeof(T) / sizeof(U))
        units[k] = ((const U *)from)[k];
    memcpy(&to, units, sizeof(T));
}

template <u32 ALIGNMENT, class T> DEVICE void store(char *to, const T &from)
{
    typedef Unit<unit_in(ALIGNMENT)> U;
    U units[sizeof(T) / sizeof(U)];
    memcpy(units, &from, sizeof(T));
    EACH(k, sizeof(T) / sizeof(U))
        ((U *)to)[k] = units[k];
}

/* Loads several words of narrow elements, whose address is a multiple only of their ALIGNMENT. It takes the aligned
 * words within, and by single units the four bytes around them, so it reads nothing else. */
template <u32 ALIGNMENT, class T> DEVICE void load_misaligned(const char *from, T &to)
{
    constexpr u32 INNER = sizeof(T) / 4 - 1;
    const u32 head = -(u64)from % 4;
    u32 inner[INNER];
    load<4>(from + head, inner);
    u32 edges = 0;
    EACH(k, 4 / ALIGNMENT) {
        const u32 at = k * ALIGNMENT;
        const u32 unit = *(const Unit<ALIGNMENT> *)(from + (at < head ? at : 4 * INNER + at));
        edges |= unit << 8 * at;
    }

    /* Turned, the edges serve as the aligned word on either side. Each word of the result straddles two. */
    const u32 outer = ((u64)edges << 32 | edges) >> 8 * head;
    u32 words[INNER + 1];
    EACH(k, INNER + 1) {
        const u32 low = k ? inner[k - 1] : outer;
        const u32 high = k < INNER ? inner[k] : outer;
        words[k] = ((u64)high << 32 | low) << 8 * head >> 32;
    }
    memcpy(&to, words, sizeof words);
}

/* These move N consecutive elements. WIDE promises that the address is a multiple of N elements past a 16-byte
 * boundary, which allows vector accesses. */
template <bool WIDE, class T, u32 N> DEVICE void load_dense(const char *from, T (&to)[N])
{
    if constexpr (!WIDE && alignof(T) < 4 && sizeof to % sizeof(Vector) == 0)
        load_misaligned<alignof(T)>(from, to);
    else
        load<(WIDE ? unit_in(N * sizeof(T)) : alignof(T))>(from, to);
}

template <bool WIDE, class T, u32 N> DEVICE void store_dense(char *to, const T (&from)[N])
{
    store<(WIDE ? unit_in(N * sizeof(T)) : alignof(T))>(to, from);
}

/* A kernel specializes this to take over the stores of large elements, which a thread otherwise makes by itself. */
template <class T> struct LargeStores {
    static DEVICE bool defer(char *, const T &)
    {
        return false;
    }
};

template <class U> DEVICE void move_units(char *to, const char *from, u32 bytes)
{
    for (u32 k = 0; k < bytes / sizeof(U); k++)
        ((U *)to)[k] = ((const U *)from)[k];
}

template <u32 UNUSED, u32 SIZE, u32 ALIGNMENT> DEVICE void load(const char *from, Large<SIZE, ALIGNMENT> &to)
{
    to.at = from;
}

template <u32 UNUSED, u32 SIZE, u32 ALIGNMENT> DEVICE void store(char *to, const Large<SIZE, ALIGNMENT> &from)
{
    if (to == from.at || LargeStores<Large<SIZE, ALIGNMENT>>::defer(to, from))
        return;
    if (((u64)to | (u64)from.at | SIZE) % sizeof(Vector) == 0)
        move_units<Vector>(to, from.at, SIZE);
    else
        move_units<Unit<smaller(ALIGNMENT, 8u)>>(to, from.at, SIZE);
}

template <bool WIDE, u32 SIZE, u32 ALIGNMENT, u32 N>
DEVICE void load_dense(const char *from, Large<SIZE, ALIGNMENT> (&to)[N])
{
    EACH(k, N)
        to[k].at = from + k * SIZE;
}

template <bool WIDE, u32 SIZE, u32 ALIGNMENT, u32 N>
DEVICE void store_dense(char *to, const Large<SIZE, ALIGNMENT> (&from)[N])
{
    EACH(k, N)
        store<ALIGNMENT>(to + k * SIZE, from[k]);
}

/* Prefetches the whole vectors within a range. */
DEVICE void prefetch_range(u64 address, u32 bytes)
{
    const u64 begin = (address + 15) & ~15ull;
    const u64 end = (address + bytes) & ~15ull;
    if (begin < end)
        prefetch_bytes((const void *)begin, end - begin);
}

/* ---- Iterators ---- */

/* These read and write one element of an iterator. */
template <class It> DEVICE typename It::Item get(const Arguments &p, u64 i)
{
    typename It::Item x[1] = {}; /* Without the zeros, a zip's padding would be kept in registers. */
    It::template read<false>(p, i, x);
    return x[0];
}

template <class It> DEVICE void put(const Arguments &p, u64 i, const typename It::Item &item)
{
    const typename It::Item x[1] = {item};
    It::template write<false>(p, i, x);
}

/* Whether an iterator's arrays are aligned, so that it may be read or written with WIDE at multiples of N. */
template <class It, class A> DEVICE bool is_wide(const A &p)
{
    return p.header.wide >> It::ROLE & 1;
}

/* ---- Scatters ---- */

/* Returns true only to the first thread that asks for an index. If `mask` is 0, `table` is a bitmap. Otherwise it
 * is a hash set of `mask + 1` words with linear probing. */
DEVICE bool claim_index(u64 *table, u64 mask, u64 index)
{
    if (!mask) {
        const u64 word = atomic_or(table + index / 64, 1ull << index % 64);
        return !(word >> index % 64 & 1);
    }

    /* A slot holds its index plus 1, so that 0 means empty. */
    for (u64 slot = multiply_high(index * 0x9E3779B97F4A7C15ull, mask + 1);; slot = (slot + 1) & mask) {
        const u64 held = atomic_cas(table + slot, 0ull, index + 1);
        if (!held || held == index + 1)
            return !held;
    }
}

/* ---- Shuffles of any type ---- */

template <class T, class Shuffle> DEVICE T shuffle_words(T value, Shuffle shuffle)
{
    u32 words[divide_up<u32>(sizeof(T), 4)] = {};
    memcpy(words, &value, sizeof(T));
    EACH(k, sizeof words / 4)
        words[k] = shuffle(words[k]);
    memcpy(&value, words, sizeof(T));
    return value;
}

template <class T> DEVICE T shuffle(const T &value, u32 lane)
{
    return shuffle_words(value, [&](u32 word) { return shuffle_word(word, lane); });
}

template <class T> DEVICE T shuffle_up(const T &value, u32 distance)
{
    return shuffle_words(value, [&](u32 word) { return shuffle_word_up(word, distance); });
}

template <class T> DEVICE T shuffle_down(const T &value, u32 distance)
{
    return shuffle_words(value, [&](u32 word) { return shuffle_word_down(word, distance); });
}

/* ---- Data errors ---- */

/* Reports an error in the data, such as an index out of range. A trap would poison the user's whole CUDA context,
 * so the kernel goes on afterwards. */
DEVICE void report_error(const Header &header, u32 kind, u64 argument, u64 a, u64 b)
{
    /* Record which step failed, unless one of this job already has. */
    u64 *failed = header.counters + COUNTER_FAILED;
    if (load_relaxed(failed) < header.first_step)
        store_relaxed(failed, header.own_step);

    /* Only the first thread to get here writes the details to host memory. The host may be looking, so the kind,
     * which says that they are there, goes last. */
    u64 *claim = header.counters + COUNTER_REPORTED;
    if (load_relaxed(claim) || atomic_cas(claim, 0ull, 1ull))
        return;
    header.report[1] = argument;
    header.report[2] = a;
    header.report[3] = b;
    fence_system();
    header.report[0] = kind;
}

/* Whether the job had met a data error by the end of its latest check, as when that found a bad segment. If so, a
 * kernel must write no output and trust no bounds. All of its blocks get the same answer. */
DEVICE bool is_cancelled(const Header &header)
{
    if (!header.last_check)
        return false;
    const u64 failed = header.counters[COUNTER_FAILED];
    return failed >= header.first_step && failed <= header.last_check;
}

/* ---- Loops in graphs ---- */

/* Decides whether a WHILE node runs another round. One thread calls it before the first round, and after each. */
DEVICE void test_loop(const Header &header, LoopState *loop, bool condition)
{
    const LoopState state = *loop;
    const bool has_failed = load_relaxed(header.counters + COUNTER_FAILED);
    const bool goes_on = condition && state.rounds < state.limit && !has_failed;
    loop->rounds = goes_on ? state.rounds + 1 : 0;
    if (!goes_on && state.rounds_out)
        *state.rounds_out = state.rounds;
    set_conditional(state.handle, goes_on);
}
