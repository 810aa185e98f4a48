#include "lib/job/sort.h"

#include "lib/dispatch/dispatch.h"

rj_status rj_sort(rj_context *rj, rj_iter it, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(it), .before = FUNCTOR(before)});
    return dispatch(call);
}

rj_status rj_sort_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(keys), .values = INPUT(values), .before = FUNCTOR(before)});
    return dispatch(call);
}

rj_status rj_argsort(rj_context *rj, rj_iter in, rj_iter indices_out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_argsort(call, INPUT(in), FUNCTOR(before), OUTPUT(indices_out));
    return dispatch(call);
}
