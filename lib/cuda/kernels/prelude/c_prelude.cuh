/* What translated C needs: the types that stand for its own, and the C library apart from what CUDA has of libm.
 * The translator converts every argument and result, and declares these functions in lib/cfront/library.c. */
#pragma once

#include "c_atomics.cuh"
#include "c_complex.cuh"
#include "c_math.cuh"
#include "c_numbers.cuh"
#include "c_strings.cuh"

namespace libc
{

/* A C array, as a value that can be assigned. */
template <class T, u64 N> struct Array {
    T at[N];
};

template <class Result, class... Parameters> using Function = Result(Parameters...);

/* These choose the member that a union's constructor sets. */
template <u64 Index> struct Constant {
};
template <u64 Index> struct Variable {
};

/* A compound assignment that involves a class. The target takes part as a Left. */
template <char SIGN, class Left, class T, class Right> DEVICE T &update(T &target, Right right)
{
    const Left left = Left(target);
    if constexpr (SIGN == '+')
        return target = T(left + right);
    else if constexpr (SIGN == '-')
        return target = T(left - right);
    else if constexpr (SIGN == '*')
        return target = T(left * right);
    else
        return target = T(left / right);
}

/* `x++` and `x--`, which C++ lacks for a bool and for a class. The step has the type to compute in. */
template <class T, class Step> DEVICE T step_after(T &x, Step step)
{
    const T before = x;
    x = T(Step(x) + step);
    return before;
}

DEVICE constexpr i64 expect(i64 value, i64)
{
    return value;
}
DEVICE void unreachable()
{
}

} // namespace libc
