#include "algorithms/parts.h"

/* `count[0]` is `start`, which is 0 or 1, plus the number of trues. It is summed in 32 bits if they will do. */
static void add_count(Call *call, Iter *hits, Length start, Iter *count)
{
    add_reduce(call, hits, length_number(call, start), functor_builtin(call, RJ_PLUS),
               converted(call, count, index_type(length_of(call, hits).most + start.most)));
}

rj_status rj_count(rj_context *rj, rj_iter in, rj_iter value, size_t *count)
{
    BEGIN_CALL(rj, INPUT(in), INPUT(value), RESULT(count));
    if (needs_job(call))
        add_count(call, transformed(call, args.in, equal_to(call, args.value), USE_TEST), fixed_length(0),
                  args.count);
    return dispatch(call);
}

rj_status rj_count_if(rj_context *rj, rj_iter in, rj_functor predicate, size_t *count)
{
    BEGIN_CALL(rj, INPUT(in), FUNCTOR(predicate), RESULT(count));
    if (needs_job(call)) {
        Iter *hits = transformed(call, args.in, args.predicate, USE_TEST);
        add_count(call, hits, fixed_length(0), args.count);
    }
    return dispatch(call);
}

rj_status rj_unique_count(rj_context *rj, rj_iter in, rj_functor same, size_t *count)
{
    BEGIN_CALL(rj, INPUT(in), FUNCTOR(same), RESULT(count));
    if (needs_job(call)) {
        const Length first = one_unless_empty(call, args.in);
        Iter *breaks =
            paired(call, but_last(call, args.in), but_first(call, args.in), functor_not(call, args.same), USE_SAME);
        add_count(call, breaks, first, args.count);
    }
    return dispatch(call);
}

static void add_run_lengths(Call *call, Iter *in, Iter *values_out, Iter *lengths_out, Iter *count)
{
    lengths_out = count_output(call, lengths_out,
                               common_length(call, (Iters){{in}}, (Iters){{values_out, lengths_out}}).most);
    Functor *same = functor_builtin(call, RJ_EQUAL_TO);
    if (call_failed(call))
        return;
    same->argument = in->argument;
    const Type *type = is_number(lengths_out->type) ? lengths_out->type : number_type(RJ_U64);
    add_compaction(call, (Compaction){in, .same = same, .keys_out = values_out,
                                      .values = converted(call, size_constant(call, 1), type),
                                      .op = functor_builtin(call, RJ_PLUS), .out = lengths_out, .count = count});
}

rj_status rj_run_length_encode(rj_context *rj, rj_iter in, rj_iter values_out, rj_iter lengths_out, size_t *count)
{
    BEGIN_CALL(rj, INPUT(in), OUTPUT(values_out), OUTPUT(lengths_out), RESULT(count));
    if (needs_job(call))
        add_run_lengths(call, args.in, args.values_out, args.lengths_out, args.count);
    return dispatch(call);
}

/* No count and no offset may pass 2^63, so a sum is refused before it can wrap. */
static void add_offsets(Call *call, Iter *counts, Iter *out)
{
    const Length length = length_of(call, counts);
    out = output_with_room(call, out, length_plus(call, length, fixed_length(1)));
    if (call_failed(call))
        return;
    if (!is_real(counts->type))
        call_fail(call, RJ_ERROR_TYPE, counts->argument, "a count is %s; use real numbers",
                  type_name(counts->type).text);
    if (is_float(counts->type))
        counts = converted(call, counts, number_type(RJ_I64));
    counts = transformed(call, counts, functor_at_most(call, counts->argument, INT64_MAX), USE_MAP);
    out = transformed_output(call, out, functor_at_most(call, out->argument, highest_count(out->type)));
    add_scan(call, (Scan){counts, but_first(call, out), .op = functor_builtin(call, RJ_PLUS)});
    add_zero(call, out);
}

rj_status rj_counts_to_offsets(rj_context *rj, rj_iter counts, rj_iter offsets_out)
{
    BEGIN_CALL(rj, INPUT(counts), OUTPUT(offsets_out));
    if (needs_job(call))
        add_offsets(call, args.counts, args.offsets_out);
    return dispatch(call);
}
