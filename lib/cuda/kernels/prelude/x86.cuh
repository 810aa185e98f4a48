/* What translated machine code calls: a function for each operation of lib/lift/operation.h, with exactly the
 * result that an x86 processor gives. The accesses to its own memory are here. Those to the host's, and the
 * arithmetic, are in the files below. */
#pragma once

#include "x86_floats.cuh"
#include "x86_host.cuh"
#include "x86_integers.cuh"

namespace x86
{

DEVICE bool within(u64 offset, u64 size, u64 bytes)
{
    return size <= bytes && offset <= bytes - size;
}

template <class T, u32 ALIGNMENT> DEVICE T read(const void *base, u64 offset)
{
    T value;
    load<ALIGNMENT>((const char *)base + offset, value);
    return value;
}

template <class T, u32 ALIGNMENT> DEVICE void write(void *base, u64 offset, T value)
{
    store<ALIGNMENT>((char *)base + offset, value);
}

} // namespace x86
