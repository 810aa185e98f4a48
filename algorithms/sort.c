#include "lib/job/sort.h"

#include "lib/dispatch/dispatch.h"

rj_status rj_sort(rj_context *rj, rj_iter it, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(it), .before = FUNCTOR(before)});
    return dispatch(call);
}

rj_status rj_sort_copy(rj_context *rj, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(in), FUNCTOR(before), .out = OUTPUT(out)});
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

rj_status rj_segmented_sort(rj_context *rj, rj_iter segments, rj_iter it, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(it), FUNCTOR(before), .segments = INPUT(segments)});
    return dispatch(call);
}

rj_status rj_segmented_sort_copy(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(in), FUNCTOR(before), INPUT(segments), .out = OUTPUT(out)});
    return dispatch(call);
}

rj_status rj_segmented_sort_by_key(rj_context *rj, rj_iter segments, rj_iter keys, rj_iter values,
                                   rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_sort(call, (Sort){INPUT(keys), FUNCTOR(before), INPUT(segments), .values = INPUT(values)});
    return dispatch(call);
}
