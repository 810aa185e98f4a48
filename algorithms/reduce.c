#include "lib/dispatch/dispatch.h"

rj_status rj_reduce(rj_context *rj, rj_iter in, rj_iter init, rj_functor op, rj_iter result)
{
    BEGIN_CALL(call, rj);
    add_reduce(call, INPUT(in), INPUT(init), FUNCTOR(op), OUTPUT(result));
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
