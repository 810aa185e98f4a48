#include "algorithms/parts.h"

rj_status rj_reduce(rj_context *rj, rj_iter in, rj_iter init, rj_functor op, rj_iter result)
{
    BEGIN_CALL(call, rj);
    if (!fold_if_short(call, (Fold){FOLD_TOTAL, &in, &init, &result, &op}))
        add_reduce(call, INPUT(in), INPUT(init), FUNCTOR(op), OUTPUT(result));
    return dispatch(call);
}

rj_status rj_reduce_nonempty(rj_context *rj, rj_iter in, rj_functor op, rj_iter result)
{
    BEGIN_CALL(call, rj);
    if (!fold_if_short(call, (Fold){FOLD_TOTAL, &in, NULL, &result, &op}))
        add_reduce(call, INPUT(in), NULL, FUNCTOR(op), OUTPUT(result));
    return dispatch(call);
}

rj_status rj_transform_reduce(rj_context *rj, rj_iter in, rj_functor f, rj_iter init, rj_functor op, rj_iter result)
{
    BEGIN_CALL(call, rj);
    add_reduce(call, transformed(call, INPUT(in), FUNCTOR(f), USE_MAP), INPUT(init), FUNCTOR(op), OUTPUT(result));
    return dispatch(call);
}

rj_status rj_inner_product(rj_context *rj, rj_iter a, rj_iter b, rj_iter init, rj_functor add, rj_functor multiply,
                           rj_iter result)
{
    BEGIN_CALL(call, rj);
    add_reduce(call, paired(call, INPUT(a), INPUT(b), FUNCTOR(multiply), USE_MAP), INPUT(init), FUNCTOR(add),
               OUTPUT(result));
    return dispatch(call);
}

rj_status rj_reduce_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_iter keys_out, rj_iter values_out,
                           rj_functor same, rj_functor op, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_compaction(call, (Compaction){INPUT(keys), .same = FUNCTOR(same), .keys_out = OUTPUT(keys_out),
                                      .values = INPUT(values), .op = FUNCTOR(op), .out = OUTPUT(values_out),
                                      .count = RESULT(count)});
    return dispatch(call);
}
