#include "lib/job/sort.h"

#include "lib/dispatch/dispatch.h"
#include "lib/job/sorted_arrays.h"

rj_status rj_sort(rj_context *rj, rj_iter it, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(it), FUNCTOR(before));
    if (needs_job(call)) {
        add_sort(call, (Sort){args.it, .before = args.before});
        note_sorted_arrays(call, args.it, args.it, NULL);
    }
    return dispatch(call);
}

rj_status rj_sort_copy(rj_context *rj, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call)) {
        add_sort(call, (Sort){args.in, args.before, .out = args.out});
        note_sorted_arrays(call, args.in, args.out, NULL);
    }
    return dispatch(call);
}

rj_status rj_sort_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(keys), INPUT(values), FUNCTOR(before));
    if (needs_job(call)) {
        add_sort(call, (Sort){args.keys, .values = args.values, .before = args.before});
        note_sorted_arrays(call, args.keys, args.keys, args.values);
    }
    return dispatch(call);
}

rj_status rj_argsort(rj_context *rj, rj_iter in, rj_iter indices_out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(indices_out), FUNCTOR(before));
    if (needs_job(call)) {
        add_argsort(call, args.in, args.before, args.indices_out);
        note_argsorted_arrays(call, args.in, args.indices_out);
    }
    return dispatch(call);
}

rj_status rj_segmented_sort(rj_context *rj, rj_iter segments, rj_iter it, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(segments), INPUT(it), FUNCTOR(before));
    if (needs_job(call))
        add_sort(call, (Sort){args.it, args.before, .segments = args.segments});
    return dispatch(call);
}

rj_status rj_segmented_sort_copy(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out, rj_functor before)
{
    BEGIN_CALL(rj, INPUT(segments), INPUT(in), OUTPUT(out), FUNCTOR(before));
    if (needs_job(call))
        add_sort(call, (Sort){args.in, args.before, args.segments, .out = args.out});
    return dispatch(call);
}

rj_status rj_segmented_sort_by_key(rj_context *rj, rj_iter segments, rj_iter keys, rj_iter values,
                                   rj_functor before)
{
    BEGIN_CALL(rj, INPUT(segments), INPUT(keys), INPUT(values), FUNCTOR(before));
    if (needs_job(call))
        add_sort(call, (Sort){args.keys, args.before, args.segments, .values = args.values});
    return dispatch(call);
}
