#include "lib/dispatch/dispatch.h"

rj_status rj_inclusive_scan(rj_context *rj, rj_iter in, rj_iter out, rj_functor op)
{
    BEGIN_CALL(call, rj);
    if (!fold_if_short(call, (Fold){FOLD_INCLUSIVE, &in, NULL, &out, &op}))
        add_scan(call, (Scan){INPUT(in), OUTPUT(out), .op = FUNCTOR(op)});
    return dispatch(call);
}

rj_status rj_inclusive_scan_from(rj_context *rj, rj_iter in, rj_iter out, rj_iter init, rj_functor op)
{
    BEGIN_CALL(call, rj);
    if (!fold_if_short(call, (Fold){FOLD_INCLUSIVE, &in, &init, &out, &op}))
        add_scan(call, (Scan){INPUT(in), OUTPUT(out), FUNCTOR(op), .init = INPUT(init)});
    return dispatch(call);
}

rj_status rj_exclusive_scan(rj_context *rj, rj_iter in, rj_iter out, rj_iter init, rj_functor op)
{
    BEGIN_CALL(call, rj);
    if (!fold_if_short(call, (Fold){FOLD_EXCLUSIVE, &in, &init, &out, &op}))
        add_scan(call, (Scan){INPUT(in), OUTPUT(out), FUNCTOR(op), INPUT(init), .exclusive = true});
    return dispatch(call);
}

rj_status rj_inclusive_scan_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_iter out, rj_functor same,
                                   rj_functor op)
{
    BEGIN_CALL(call, rj);
    add_scan(call, (Scan){INPUT(values), OUTPUT(out), FUNCTOR(op), .keys = INPUT(keys), .same = FUNCTOR(same)});
    return dispatch(call);
}

rj_status rj_exclusive_scan_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_iter out, rj_iter init,
                                   rj_functor same, rj_functor op)
{
    BEGIN_CALL(call, rj);
    add_scan(call, (Scan){INPUT(values), OUTPUT(out), FUNCTOR(op), INPUT(init), .exclusive = true,
                          .keys = INPUT(keys), .same = FUNCTOR(same)});
    return dispatch(call);
}
