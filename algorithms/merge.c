#include "lib/job/merge.h"

#include "lib/dispatch/dispatch.h"

static const SetRule set_union = {.first = true, .second = true, .matched = true};
static const SetRule intersection = {.matched = true};
static const SetRule difference = {.first = true};
static const SetRule symmetric_difference = {.first = true, .second = true};

rj_status rj_merge(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_merge(call, (Merging){{INPUT(a), INPUT(b), OUTPUT(out)}, .before = FUNCTOR(before)});
    return dispatch(call);
}

rj_status rj_set_union(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call, (Merging){{INPUT(a), INPUT(b), OUTPUT(out)}, .before = FUNCTOR(before)}, set_union,
                      RESULT(count));
    return dispatch(call);
}

rj_status rj_set_intersection(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call, (Merging){{INPUT(a), INPUT(b), OUTPUT(out)}, .before = FUNCTOR(before)}, intersection,
                      RESULT(count));
    return dispatch(call);
}

rj_status rj_set_difference(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call, (Merging){{INPUT(a), INPUT(b), OUTPUT(out)}, .before = FUNCTOR(before)}, difference,
                      RESULT(count));
    return dispatch(call);
}

rj_status rj_set_symmetric_difference(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before,
                                      size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call, (Merging){{INPUT(a), INPUT(b), OUTPUT(out)}, .before = FUNCTOR(before)},
                      symmetric_difference, RESULT(count));
    return dispatch(call);
}

rj_status rj_merge_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a, rj_iter values_b,
                          rj_iter keys_out, rj_iter values_out, rj_functor before)
{
    BEGIN_CALL(call, rj);
    add_merge(call, (Merging){{INPUT(keys_a), INPUT(keys_b), OUTPUT(keys_out)},
                              {INPUT(values_a), INPUT(values_b), OUTPUT(values_out)},
                              .before = FUNCTOR(before)});
    return dispatch(call);
}

rj_status rj_set_union_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a, rj_iter values_b,
                              rj_iter keys_out, rj_iter values_out, rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call,
                      (Merging){{INPUT(keys_a), INPUT(keys_b), OUTPUT(keys_out)},
                                {INPUT(values_a), INPUT(values_b), OUTPUT(values_out)},
                                .before = FUNCTOR(before)},
                      set_union, RESULT(count));
    return dispatch(call);
}

rj_status rj_set_intersection_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                     rj_iter keys_out, rj_iter values_out, rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call,
                      (Merging){{INPUT(keys_a), INPUT(keys_b), OUTPUT(keys_out)},
                                {INPUT(values_a), NULL, OUTPUT(values_out)},
                                .before = FUNCTOR(before)},
                      intersection, RESULT(count));
    return dispatch(call);
}

rj_status rj_set_difference_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                   rj_iter values_b, rj_iter keys_out, rj_iter values_out, rj_functor before,
                                   size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call,
                      (Merging){{INPUT(keys_a), INPUT(keys_b), OUTPUT(keys_out)},
                                {INPUT(values_a), INPUT(values_b), OUTPUT(values_out)},
                                .before = FUNCTOR(before)},
                      difference, RESULT(count));
    return dispatch(call);
}

rj_status rj_set_symmetric_difference_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                             rj_iter values_b, rj_iter keys_out, rj_iter values_out,
                                             rj_functor before, size_t *count)
{
    BEGIN_CALL(call, rj);
    add_set_operation(call,
                      (Merging){{INPUT(keys_a), INPUT(keys_b), OUTPUT(keys_out)},
                                {INPUT(values_a), INPUT(values_b), OUTPUT(values_out)},
                                .before = FUNCTOR(before)},
                      symmetric_difference, RESULT(count));
    return dispatch(call);
}
