/* The second version of lib/cuda/kernels/common/intrinsics_atomic.cuh. */
#pragma once

/* ---- Atomics. One thread runs at a time. ---- */

template <class T, class Update> UNCHECKED DEVICE T read_and_update(T *at, Update update)
{
    standin_atomic(at, sizeof(T));
    const T old = *at;
    *at = update(old);
    return old;
}

template <class T> DEVICE T atomic_add(T *at, T value)
{
    return read_and_update(at, [=](T old) { return old + value; });
}

template <class T> DEVICE T atomic_or(T *at, T value)
{
    return read_and_update(at, [=](T old) { return old | value; });
}

template <class T> DEVICE T atomic_and(T *at, T value)
{
    return read_and_update(at, [=](T old) { return old & value; });
}

template <class T> DEVICE T atomic_xor(T *at, T value)
{
    return read_and_update(at, [=](T old) { return old ^ value; });
}

template <class T> DEVICE T atomic_min(T *at, T value)
{
    return read_and_update(at, [=](T old) { return value < old ? value : old; });
}

template <class T> DEVICE T atomic_max(T *at, T value)
{
    return read_and_update(at, [=](T old) { return old < value ? value : old; });
}

template <class T> DEVICE T atomic_cas(T *at, T expected, T value)
{
    return read_and_update(at, [=](T old) { return old == expected ? value : old; });
}

/* ---- Atomics with a memory order. Other threads run after each, so compare-and-swap loops do fail. ---- */

/* A thread's local memory is its stack, which lies around this frame. */
DEVICE bool is_global(const void *at)
{
    constexpr size_t REACH = 512 << 10;
    return (size_t)at - (size_t)__builtin_frame_address(0) + REACH >= 2 * REACH;
}

/* Checks the object at `at`, and updates the aligned Word that holds it. Only a Word that is wider than the object
 * can pass the end of an allocation, as it may on a card. */
template <class Word, class T, class Update> UNCHECKED DEVICE Word update_global(T *at, Update update)
{
    standin_require(is_global(at), "an atomic instruction is applied to local memory");
    standin_atomic(at, sizeof(T));
    Word *word = (Word *)((size_t)at - (size_t)at % sizeof(Word));
    const Word old = *word;
    *word = update(old);

    /* A thread that changes nothing may be waiting for another. */
    if (*word == old)
        standin_poll();
    else
        standin_posted();
    return old;
}

template <class T> DEVICE T global_load(const T *at, bool)
{
    const T value = *at;
    standin_poll();
    return value;
}

template <class T> DEVICE void global_store(T *at, T value)
{
    update_global<T>(at, [=](T) { return value; });
}

template <class T> DEVICE T global_add(T *at, T value, bool)
{
    return update_global<T>(at, [=](T old) { return old + value; });
}

template <class T> DEVICE T global_and(T *at, T value, bool)
{
    return update_global<T>(at, [=](T old) { return old & value; });
}

template <class T> DEVICE T global_or(T *at, T value, bool)
{
    return update_global<T>(at, [=](T old) { return old | value; });
}

template <class T> DEVICE T global_xor(T *at, T value, bool)
{
    return update_global<T>(at, [=](T old) { return old ^ value; });
}

template <class T> DEVICE T global_exchange(T *at, T value, bool)
{
    return update_global<T>(at, [=](T) { return value; });
}

template <class T> DEVICE T global_cas(T *at, T expected, T value, bool)
{
    return update_global<T>(at, [=](T old) { return old == expected ? value : old; });
}

/* As on a card, this flushes subnormals to zero. */
DEVICE f32 global_add(f32 *at, f32 value, bool)
{
    const auto flushed = [](f32 x) { return __builtin_fabsf(x) < 0x1p-126f ? __builtin_copysignf(0, x) : x; };
    return update_global<f32>(at, [=](f32 old) { return flushed(flushed(old) + flushed(value)); });
}

template <class T> DEVICE u32 global_load_around(const T *at, bool)
{
    return update_global<u32>(at, [](u32 old) { return old; });
}

template <class T> DEVICE u32 global_cas_around(T *at, u32 expected, u32 value, bool)
{
    return update_global<u32>(at, [=](u32 old) { return old == expected ? value : old; });
}

DEVICE void fence_acquire_release()
{
}
DEVICE void fence_sequential()
{
}

/* ---- Communication between running blocks ---- */

DEVICE u64 load_relaxed(const u64 *at)
{
    standin_poll();
    return *at;
}
DEVICE void store_relaxed(u64 *at, u64 word)
{
    *at = word;
    standin_posted();
}
DEVICE void fence()
{
}
DEVICE void fence_system()
{
}
DEVICE void back_off()
{
    standin_poll();
}
