/* All that the kernels know of the hardware: inline PTX, warp intrinsics, barriers and atomics. The stand-in GPU
 * replaces this file and intrinsics_atomic.cuh to run them on a CPU.
 *
 * All 32 lanes must call a warp function together, and all threads that have not returned must call a block
 * function. */
#pragma once

#define DEVICE __device__ __forceinline__
/* For a long function with several callers, where copies would only take time to compile. */
#define OUT_OF_LINE __device__ __noinline__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

/* Declares an entry point. Its blocks have up to `threads`, and `blocks` of them should fit on a multiprocessor. */
#define KERNEL(threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks)
/* Marks a kernel's parameter whose address may be taken without a copy. */
#define UNIFORM const __grid_constant__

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

/* The widest access to memory. */
struct alignas(16) Vector {
    u32 x, y, z, w;
};

/* ---- Threads and blocks ---- */

DEVICE u32 thread_index()
{
    return threadIdx.x;
}
DEVICE u32 block_threads()
{
    return blockDim.x;
}
DEVICE u32 block_index()
{
    return blockIdx.x;
}
DEVICE u32 block_count()
{
    return gridDim.x;
}

/* The block's shared memory, as much as the launch asked for. Kernels declare no other. */
DEVICE void *shared_memory()
{
    extern __shared__ __align__(128) char memory[];
    return memory;
}

DEVICE void sync_block()
{
    __syncthreads();
}
/* A barrier that also tells whether `vote` holds for any thread. */
DEVICE bool sync_block_any(bool vote)
{
    return __syncthreads_or(vote);
}

/* ---- Warps ---- */

DEVICE void sync_warp()
{
    __syncwarp();
}
DEVICE u32 ballot(bool vote)
{
    return __ballot_sync(~0u, vote);
}
DEVICE u32 shuffle_word(u32 word, u32 lane)
{
    return __shfl_sync(~0u, word, lane);
}
/* A lane with none `distance` below or above it keeps its own word. */
DEVICE u32 shuffle_word_up(u32 word, u32 distance)
{
    return __shfl_up_sync(~0u, word, distance);
}
DEVICE u32 shuffle_word_down(u32 word, u32 distance)
{
    return __shfl_down_sync(~0u, word, distance);
}

/* Every lane gets the bitwise or of all lanes' bits. */
DEVICE u32 warp_or(u32 bits)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(~0u, bits);
#else
    for (u32 distance = 1; distance < 32; distance *= 2)
        bits |= __shfl_xor_sync(~0u, bits, distance);
    return bits;
#endif
}

/* Every lane gets the sum of all lanes' values. */
DEVICE u32 warp_sum(u32 value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, value);
#else
    for (u32 distance = 1; distance < 32; distance *= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
#endif
}

/* Every lane gets the greatest of all lanes' values. */
DEVICE u32 warp_max(u32 value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, value);
#else
    for (u32 distance = 1; distance < 32; distance *= 2)
        value = max(value, __shfl_xor_sync(~0u, value, distance));
    return value;
#endif
}

/* Returns a mask of the lanes that agree with this one on whether `bit` is zero. That is a ballot, complemented if
 * it is zero. The ballots keep the logic unit busy, so the complement is the multiply-add x * -1 + -1. The -1 comes
 * from the grid's height, which stops the compiler from simplifying it. */
DEVICE u32 match_bit(u32 bit)
{
    u32 lanes;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p mad.lo.s32 %0, %0, %2, %2; }"
        : "=r"(lanes)
        : "r"(bit), "r"(0 - gridDim.y));
    return lanes;
}

DEVICE u32 and_of_three(u32 a, u32 b, u32 c)
{
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

/* Returns a mask of the lanes that have the same `key`, which has an even number of bits. Eight ballots take less
 * than half as long as match.any. */
template <u32 WIDTH> DEVICE u32 match_key(u32 key)
{
    u32 lanes = match_bit(key & 1) & match_bit(key & 2);
    UNROLL
    for (u32 bit = 4; bit < 1 << WIDTH; bit *= 4)
        lanes = and_of_three(lanes, match_bit(key & bit), match_bit(key & 2 * bit));
    return lanes;
}

DEVICE u32 match_byte(u32 byte)
{
    return match_key<8>(byte);
}

/* ---- Bits ---- */

DEVICE u32 count_ones(u32 bits)
{
    return __popc(bits);
}
DEVICE u32 count_ones(u64 bits)
{
    return __popcll(bits);
}

/* These return the index of the lowest or the highest set bit. There must be one. */
DEVICE u32 lowest_one(u32 bits)
{
    return __ffs(bits) - 1;
}
DEVICE u32 lowest_one(u64 bits)
{
    return __ffsll(bits) - 1;
}
DEVICE u32 highest_one(u32 bits)
{
    return 31 - __clz(bits);
}
DEVICE u32 highest_one(u64 bits)
{
    return 63 - __clzll(bits);
}
DEVICE u64 multiply_high(u64 a, u64 b)
{
    return __umul64hi(a, b);
}

/* Extracts a byte. Position 0 is the least significant. */
DEVICE u32 byte_of(u32 bits, u32 position)
{
    u32 byte;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(bits), "r"(0x4440 + position));
    return byte;
}

DEVICE u32 byte_of(u64 bits, u32 position)
{
    u32 bytes;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"((u32)bits), "r"((u32)(bits >> 32)), "r"(position));
    return bytes & 255;
}

/* Returns `bits` as a value of which the compiler knows nothing, so that it cannot rearrange the arithmetic. */
DEVICE u32 opaque(u32 bits)
{
    asm volatile("" : "+r"(bits));
    return bits;
}

DEVICE u64 opaque(u64 bits)
{
    asm("" : "+l"(bits));
    return bits;
}

/* Adds STEP to `a` if `first`, and otherwise to `b`. This takes two predicated additions, where the compiler would
 * choose two additions and two selections. */
template <u32 STEP> DEVICE void add_to_either(bool first, u32 &a, u32 &b)
{
    asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p add.u32 %0, %0, %3; @!p add.u32 %1, %1, %3; }"
        : "+r"(a), "+r"(b)
        : "r"((u32)first), "n"(STEP));
}

/* Adds 1 to `count` if a < b. This takes a predicated addition, where the compiler would add and then select. */
DEVICE void count_if_less(u32 &count, u32 a, u32 b)
{
    asm("{ .reg .pred p; setp.lt.u32 p, %1, %2; @p add.u32 %0, %0, 1; }" : "+r"(count) : "r"(a), "r"(b));
}

/* Stands at the end of a branch that the compiler must not merge with a similar one. Merged branches would compute
 * all their addresses before the first load. */
template <u32 BRANCH> DEVICE void keep_apart()
{
    asm volatile("// %0" ::"n"(BRANCH) : "memory");
}

/* ---- 16-bit floats, as bits. These round to nearest even. ---- */

#include "short_floats.h"

DEVICE f32 widen_half(u16 bits)
{
    f32 x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}

DEVICE u16 round_to_half(f32 x)
{
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

DEVICE u16 round_to_bfloat(f32 x)
{
#if __CUDA_ARCH__ >= 800
    u16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    return bfloat_of_float(x);
#endif
}

/* ---- Moving data ---- */

/* Loads an integer from device memory that nothing writes while the kernel runs. */
template <class T> DEVICE T load_read_only(const T *at)
{
    return __ldg(at);
}

/* Starts a copy from device to shared memory, which this thread's await_copies() completes. */
DEVICE void copy_async(Vector *to, const Vector *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((u32)__cvta_generic_to_shared(to)), "l"(from)
                 : "memory");
#else
    *to = *from;
#endif
}

/* The same for 4 or 8 bytes. */
template <class T> DEVICE void copy_async(T *to, const T *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((u32)__cvta_generic_to_shared(to)), "l"(from),
                 "n"(sizeof(T))
                 : "memory");
#else
    *to = *from;
#endif
}

DEVICE void await_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Asks for device memory to be brought into the L2 cache. One thread calls it, and both arguments are multiples of
 * 16. It does nothing before sm_90. */
DEVICE void prefetch_bytes(const void *at, u32 bytes)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes));
#endif
}

/* ---- Graphs ---- */

/* The driver supplies this when it loads a kernel, so it needs no relocatable code and no device runtime. */
extern "C" __device__ void cudaGraphSetConditional(u64 handle, u32 value);

/* Every kernel begins with this. A kernel is launched while the one before it still runs, which hides the time that
 * a launch takes (programmatic dependent launch). This waits until that one has ended and its writes are visible,
 * and then lets the next be launched. A kernel of one block is soon over, so it lets the next be launched at once.
 * A larger grid that did so would leave the next one's blocks spread unevenly over the multiprocessors. */
DEVICE void await_previous_kernel()
{
#if __CUDA_ARCH__ >= 900
    if (gridDim.x == 1)
        asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/* Says whether the loop of a conditional node goes on. One thread calls it, in a kernel of the graph that owns the
 * handle. A driver without conditional nodes cannot load a kernel that holds a call. */
DEVICE void set_conditional(u64 handle, bool value)
{
    cudaGraphSetConditional(handle, value);
}

#include "intrinsics_atomic.cuh"
