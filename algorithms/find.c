#include "lib/dispatch/dispatch.h"

rj_status rj_find_if(rj_context *rj, rj_iter in, rj_functor predicate, size_t *index)
{
    BEGIN_CALL(call, rj);
    add_find(call, transformed(call, INPUT(in), FUNCTOR(predicate), USE_TEST), RESULT(index));
    return dispatch(call);
}
