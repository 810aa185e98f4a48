#include "lib/job/rows.h"

#include "lib/job/exact_sum.h"

bool are_rows(const Iter *segments, Rows *rows)
{
    size_t first_end = 0;
    ptrdiff_t end_pitch = 0;
    if (segments->kind != &zip_kind || segments->count != 2 || !segments->length ||
        !counts_evenly(segments->children[0], &rows->first, &rows->pitch) ||
        !counts_evenly(segments->children[1], &first_end, &end_pitch))
        return false;
    rows->width = first_end - rows->first;
    return end_pitch == rows->pitch && first_end > rows->first;
}

/* False unless they are rows that can lie within `in`. */
static bool find_rows(Call *call, const Iter *segments, const Iter *in, Rows *rows)
{
    if (!are_rows(segments, rows))
        return false;

    /* The row that reaches furthest is the first or the last. */
    const Length count = length_in(segments);
    const Length later_rows = length_minus(call, count, fixed_length(1));
    const Length beyond_first = length_times(call, later_rows, rows->pitch > 0 ? (size_t)rows->pitch : 0);
    const size_t first_end = rows->first + rows->width;
    const Length reach = length_if_any(call, length_plus(call, beyond_first, fixed_length(first_end)), count);
    return require_at_most(call, reach, length_in(in), DATA_ERROR_PAST_END, segments->argument);
}

static void add_rows_step(Call *call, ReduceRowsStep reduce, Length pieces)
{
    job_add(call, &(Step){PRIMITIVE_REDUCE_ROWS, pieces.most, pieces.exact, .reduce_rows = reduce,
                          .fills_outputs = true});
}

/* Of `count` rows. `reduce` has all but its output. */
static void add_rows(Call *call, ReduceRowsStep reduce, Length count, Iter *out)
{
    const Type *type = reduce.fold.op->type;
    const size_t pieces = pieces_in_row(reduce.rows);
    if (pieces == 1) {
        reduce.out = output_of_length(call, out, count, type);
        add_rows_step(call, reduce, count);
        return;
    }

    /* The pieces' totals, without the init. */
    const Length all_pieces = length_times(call, count, pieces);
    Iter *totals = temporary(call, type, all_pieces);
    ReduceRowsStep of_pieces = reduce;
    of_pieces.fold.has_init = false;
    of_pieces.out = accepting(call, totals, type);
    add_rows_step(call, of_pieces, all_pieces);

    /* Those totals make rows in turn. */
    reduce.fold.in = totals;
    reduce.rows = (Rows){.pitch = (ptrdiff_t)pieces, .width = pieces};
    add_rows(call, reduce, count, out);
}

void add_reduce_of_segments(Call *call, Iter *segments, SegmentedReduction reduction)
{
    const Length count = common_length(call, (Iters){{segments}}, (Iters){{reduction.out}});
    Iter *bounded = prefix(call, segments, count);
    ReduceRowsStep reduce = {0};
    if (call_failed(call))
        return;
    if (is_exact_plus(reduction.op) || !find_rows(call, bounded, reduction.in, &reduce.rows)) {
        add_segmented_reduce(call, segments, reduction);
        return;
    }
    Iter *out =
        fit_fold(call, &reduce.fold, (Folding){reduction.in, reduction.init, reduction.op, reduction.out, false});
    if (!call_failed(call))
        add_rows(call, reduce, count, out);
}
