/* The atomics and fences among the intrinsics. It is part of intrinsics.cuh. */
#pragma once

/* ---- Atomics, on device or shared memory. Each returns the old value. ---- */

template <class T> DEVICE T atomic_add(T *at, T value)
{
    return atomicAdd(at, value);
}
template <class T> DEVICE T atomic_or(T *at, T value)
{
    return atomicOr(at, value);
}
template <class T> DEVICE T atomic_and(T *at, T value)
{
    return atomicAnd(at, value);
}
template <class T> DEVICE T atomic_xor(T *at, T value)
{
    return atomicXor(at, value);
}
template <class T> DEVICE T atomic_min(T *at, T value)
{
    return atomicMin(at, value);
}
template <class T> DEVICE T atomic_max(T *at, T value)
{
    return atomicMax(at, value);
}
template <class T> DEVICE T atomic_cas(T *at, T expected, T value)
{
    return atomicCAS(at, expected, value);
}

/* ---- Atomics with a memory order, on global memory and at device scope. Each is relaxed unless `acquire`. ---- */

/* Whether a generic address is in global memory, and not in local or shared memory. CUDA's __isGlobal makes
 * NVRTC 12.0 and 13.0 abort if the address is chosen between a local and an array. */
DEVICE bool is_global(const void *at)
{
    u32 is;
    asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(at));
    return is;
}

// clang-format off
#define ORDERED(verb, rest, ...) \
    if (acquire) \
        asm volatile(verb ".acquire.gpu.global." rest : __VA_ARGS__ : "memory"); \
    else \
        asm volatile(verb ".relaxed.gpu.global." rest : __VA_ARGS__ : "memory")

/* PTX has no register of one byte, so a value passes through a `Register`, whose constraint is `letter`. */
#define GLOBAL_LOAD_AND_STORE(T, Register, letter) \
    DEVICE T global_load(const T *at, bool acquire) \
    { \
        Register value; \
        ORDERED("ld", #T " %0, [%1];", "=" letter(value) : "l"(__cvta_generic_to_global(at))); \
        return value; \
    } \
    DEVICE void global_store(T *at, T value) \
    { \
        asm volatile("st.relaxed.gpu.global." #T " [%0], %1;" \
                     :: "l"(__cvta_generic_to_global(at)), letter(Register(value)) : "memory"); \
    }

/* These return the old value. */
#define GLOBAL_UPDATE(name, instruction, T, letter) \
    DEVICE T name(T *at, T value, bool acquire) \
    { \
        T old; \
        ORDERED("atom", instruction " %0, [%1], %2;", \
                "=" letter(old) : "l"(__cvta_generic_to_global(at)), letter(value)); \
        return old; \
    }
#define GLOBAL_UPDATES(T, bits, letter) \
    GLOBAL_UPDATE(global_add, "add.u" bits, T, letter) \
    GLOBAL_UPDATE(global_and, "and.b" bits, T, letter) \
    GLOBAL_UPDATE(global_or, "or.b" bits, T, letter) \
    GLOBAL_UPDATE(global_xor, "xor.b" bits, T, letter) \
    GLOBAL_UPDATE(global_exchange, "exch.b" bits, T, letter) \
    DEVICE T global_cas(T *at, T expected, T value, bool acquire) \
    { \
        T old; \
        ORDERED("atom", "cas.b" bits " %0, [%1], %2, %3;", \
                "=" letter(old) : "l"(__cvta_generic_to_global(at)), letter(expected), letter(value)); \
        return old; \
    }

GLOBAL_LOAD_AND_STORE(u8, u32, "r")
GLOBAL_LOAD_AND_STORE(u16, u32, "r")
GLOBAL_LOAD_AND_STORE(u32, u32, "r")
GLOBAL_LOAD_AND_STORE(u64, u64, "l")
GLOBAL_UPDATES(u32, "32", "r")
GLOBAL_UPDATES(u64, "64", "l")
/* The first of these flushes subnormals to zero. */
GLOBAL_UPDATE(global_add, "add.f32", f32, "f")
GLOBAL_UPDATE(global_add, "add.f64", f64, "d")
#undef GLOBAL_UPDATES
#undef GLOBAL_UPDATE
#undef GLOBAL_LOAD_AND_STORE
#undef ORDERED
// clang-format on

/* These act on the aligned word that holds an object of one or two bytes. The word may pass the end of the object's
 * allocation, but not that of its page, so it cannot fault. */
template <class T> DEVICE u32 global_load_around(const T *at, bool acquire)
{
    return global_load((const u32 *)((u64)at & ~3ull), acquire);
}
template <class T> DEVICE u32 global_cas_around(T *at, u32 expected, u32 value, bool acquire)
{
    return global_cas((u32 *)((u64)at & ~3ull), expected, value, acquire);
}

DEVICE void fence_acquire_release()
{
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
}
DEVICE void fence_sequential()
{
    asm volatile("fence.sc.gpu;" ::: "memory");
}

/* ---- Communication between running blocks ---- */

/* Relaxed atomic accesses at device scope. A word is never torn, but nothing else is ordered with it. */
DEVICE u64 load_relaxed(const u64 *at)
{
    u64 word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(at) : "memory");
    return word;
}

DEVICE void store_relaxed(u64 *at, u64 word)
{
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(at), "l"(word) : "memory");
}

/* Orders this thread's accesses as other blocks see them. */
DEVICE void fence()
{
    __threadfence();
}

/* The same, as the host sees them. */
DEVICE void fence_system()
{
    __threadfence_system();
}

/* Every loop that waits for another block calls this. */
DEVICE void back_off()
{
    __nanosleep(40);
}
