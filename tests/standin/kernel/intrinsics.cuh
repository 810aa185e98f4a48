/* The second version of lib/cuda/kernels/common/intrinsics.cuh, with the same names in the same order.
 * A new warp function is a few lines over standin_exchange(); a new atomic is one over read_and_update(). */
#pragma once

extern "C" {
#include "emulator.h"
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));
}

#define DEVICE inline
#define OUT_OF_LINE inline
#define UNROLL
#define ROLLED
#define UNROLL_BY(count)
#define UNIFORM const

/* build.sh rewrites `KERNEL(threads, blocks) name(parameters)` to this. */
#define STANDIN_KERNEL(name, parameters, ...) \
    __attribute__((noinline)) static void name parameters; \
    extern "C" __attribute__((visibility("default"))) const EntryPoint standin_entry_##name = \
        standin_entry<name>(name, #name, __VA_ARGS__); \
    static void name parameters

template <auto kernel, class A, class B> void standin_run(const void *first, const void *second)
{
    kernel(*(const A *)first, *(const B *)second);
}

template <auto kernel, class A, class B>
constexpr EntryPoint standin_entry(void (*)(A, B), const char *name, unsigned threads, unsigned)
{
    static_assert(sizeof(A) + sizeof(B) <= 4096, "a kernel's parameters hold 4 KiB");
    return {name, threads, {sizeof(A), sizeof(B)}, standin_run<kernel, A, B>, __ehdr_start, _end};
}

/* The last parameter of a function that threads must call together. */
#define CALL_SITE int line = __builtin_LINE()
/* Marks a function whose accesses are not checked as a kernel's are. */
#define UNCHECKED __attribute__((no_sanitize("kernel-address", "alignment")))

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

struct alignas(16) Vector {
    u32 x, y, z, w;
};

/* ---- Threads and blocks ---- */

DEVICE u32 thread_index()
{
    return standin_thread();
}
DEVICE u32 block_threads()
{
    return standin_threads();
}
DEVICE u32 block_index()
{
    return standin_block();
}
DEVICE u32 block_count()
{
    return standin_blocks();
}
DEVICE void *shared_memory()
{
    return standin_shared();
}
DEVICE void sync_block(CALL_SITE)
{
    standin_sync_block(false, line);
}
DEVICE bool sync_block_any(bool vote, CALL_SITE)
{
    return standin_sync_block(vote, line);
}

/* ---- Warps ---- */

DEVICE void sync_warp(CALL_SITE)
{
    standin_sync_warp(line);
}
DEVICE u32 ballot(bool vote, CALL_SITE)
{
    return standin_ballot(vote, line);
}
UNCHECKED DEVICE u32 shuffle_word(u32 word, u32 lane, CALL_SITE)
{
    return standin_exchange(word, line)[lane % 32];
}

UNCHECKED DEVICE u32 warp_or(u32 bits, CALL_SITE)
{
    const auto *all = standin_exchange(bits, line);
    for (u32 lane = 0; lane < 32; lane++)
        bits |= all[lane];
    return bits;
}

DEVICE u32 shuffle_word_up(u32 word, u32 distance, CALL_SITE)
{
    const u32 lane = thread_index() % 32;
    return shuffle_word(word, lane >= distance ? lane - distance : lane, line);
}

DEVICE u32 shuffle_word_down(u32 word, u32 distance, CALL_SITE)
{
    const u32 lane = thread_index() % 32;
    return shuffle_word(word, lane + distance < 32 ? lane + distance : lane, line);
}

UNCHECKED DEVICE u32 warp_sum(u32 value, CALL_SITE)
{
    const auto *all = standin_exchange(value, line);
    u32 sum = 0;
    for (u32 lane = 0; lane < 32; lane++)
        sum += all[lane];
    return sum;
}

UNCHECKED DEVICE u32 warp_max(u32 value, CALL_SITE)
{
    const auto *all = standin_exchange(value, line);
    for (u32 lane = 0; lane < 32; lane++)
        value = all[lane] > value ? all[lane] : value;
    return value;
}

template <u32 WIDTH> UNCHECKED DEVICE u32 match_key(u32 key, CALL_SITE)
{
    const auto *all = standin_exchange(key, line);
    u32 lanes = 0;
    for (u32 lane = 0; lane < 32; lane++)
        lanes |= u32((all[lane] ^ key) % (1 << WIDTH) == 0) << lane;
    return lanes;
}

DEVICE u32 match_byte(u32 byte, CALL_SITE)
{
    return match_key<8>(byte, line);
}

/* ---- Bits. With no bit set, these give what the card does. ---- */

DEVICE u32 count_ones(u32 bits)
{
    return __builtin_popcount(bits);
}
DEVICE u32 count_ones(u64 bits)
{
    return __builtin_popcountll(bits);
}
DEVICE u32 lowest_one(u32 bits)
{
    return __builtin_ffs(bits) - 1;
}
DEVICE u32 lowest_one(u64 bits)
{
    return __builtin_ffsll(bits) - 1;
}
DEVICE u32 highest_one(u32 bits)
{
    return bits ? 31 - __builtin_clz(bits) : -1;
}
DEVICE u32 highest_one(u64 bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}
DEVICE u64 multiply_high(u64 a, u64 b)
{
    return (unsigned __int128)a * b >> 64;
}
DEVICE u32 byte_of(u64 bits, u32 position)
{
    return bits >> 8 * position & 255;
}
DEVICE u32 opaque(u32 bits)
{
    return bits;
}
DEVICE u64 opaque(u64 bits)
{
    return bits;
}
template <u32 STEP> DEVICE void add_to_either(bool first, u32 &a, u32 &b)
{
    (first ? a : b) += STEP;
}
DEVICE void count_if_less(u32 &count, u32 a, u32 b)
{
    count += a < b;
}
template <u32 BRANCH> DEVICE void keep_apart()
{
}

/* ---- 16-bit floats. A card gives one NaN for all. ---- */

/* The stand-in's own tests are compiled without the library's headers. */
#if __has_include("short_floats.h")
#include "short_floats.h"

DEVICE f32 widen_half(u16 bits)
{
    return bits % SHORT_SIGN > HALF_INFINITY ? float_of_bits(0x7FFFFFFF) : float_of_half(bits);
}
DEVICE u16 round_to_half(f32 x)
{
    return x != x ? 0x7FFF : half_of_float(x);
}
DEVICE u16 round_to_bfloat(f32 x)
{
    return x != x ? 0x7FFF : bfloat_of_float(x);
}
#endif

/* ---- Moving data ---- */

DEVICE void copy_async(Vector *to, const Vector *from)
{
    standin_copy_async(to, from, sizeof(Vector));
}
template <class T> DEVICE void copy_async(T *to, const T *from)
{
    standin_copy_async(to, from, sizeof(T));
}
DEVICE void await_copies()
{
    standin_await_copies();
}

template <class T> DEVICE T load_read_only(const T *at)
{
    return *at;
}

DEVICE void prefetch_bytes(const void *at, u32 bytes)
{
    standin_require(((size_t)at | bytes) % 16 == 0, "a prefetch is not in multiples of 16 bytes");
}

/* ---- Graphs ---- */

/* Kernels never overlap here. */
DEVICE void await_previous_kernel()
{
}

DEVICE void set_conditional(u64 handle, bool value)
{
    standin_set_conditional(handle, value);
}

#include "intrinsics_atomic.cuh"
