#include "lib/dispatch/dispatch.h"

rj_status rj_copy(rj_context *rj, rj_iter in, rj_iter out)
{
    BEGIN_CALL(call, rj);
    add_copy(call, INPUT(in), OUTPUT(out));
    return dispatch(call);
}

rj_status rj_fill(rj_context *rj, rj_iter out, rj_iter value)
{
    BEGIN_CALL(call, rj);
    add_copy(call, repeated(call, INPUT(value)), OUTPUT(out));
    return dispatch(call);
}

rj_status rj_transform(rj_context *rj, rj_iter in, rj_iter out, rj_functor f)
{
    BEGIN_CALL(call, rj);
    add_copy(call, transformed(call, INPUT(in), FUNCTOR(f), USE_MAP), OUTPUT(out));
    return dispatch(call);
}
