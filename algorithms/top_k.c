/* Parts of the sorted order. Each sorts a copy of the input, and takes its part of that. */
#include "lib/dispatch/dispatch.h"
#include "lib/job/sort.h"

static Iter *sorted_copy(Call *call, Iter *in, Functor *before)
{
    Iter *copy = copy_of(call, in);
    add_sort(call, (Sort){copy, .before = before});
    return copy;
}

static void add_top_k(Call *call, Iter *in, Iter *out, Functor *before)
{
    const size_t length = length_of(call, in), k = out ? smaller(length, out->length) : 0;
    add_copy(call, sliced(call, sorted_copy(call, sliced(call, in, 0, k ? length : 0), before), 0, k), out);
}

rj_status rj_top_k(rj_context *rj, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_top_k(call, INPUT(in), OUTPUT(out), FUNCTOR(before));
    return dispatch(call);
}

rj_status rj_nth_element(rj_context *rj, rj_iter in, size_t n, rj_functor before, rj_iter result)
{
    BEGIN_CALL(call, rj);
    Iter *items = INPUT(in);
    const size_t length = length_of(call, items);
    if (n >= length)
        call_fail(call, RJ_ERROR_RANGE, "n",
                  "it is %zu, and in has %zu elements; count from 0 to the length less one", n, length);
    add_copy(call, sliced(call, sorted_copy(call, items, FUNCTOR(before)), n, 1), OUTPUT(result));
    return dispatch(call);
}
