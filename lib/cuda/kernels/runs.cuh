/* What a range of elements amounts to when it may hold the heads of runs. */
#pragma once

/* With a bool for Count, adding says whether there is any head. */
template <class T, class Count> struct Runs {
    T tail; /* The total from the last head on, or of all if there is none. */
    Count heads;
};

/* The operator never sees two runs. */
template <class T, class Count>
DEVICE Runs<T, Count> join_runs(const Arguments &p, const Runs<T, Count> &earlier, const Runs<T, Count> &later)
{
    return {later.heads ? later.tail : Op::apply(p, earlier.tail, later.tail), Count(earlier.heads + later.heads)};
}
