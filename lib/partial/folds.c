/* A reduction or a scan in two halves, with partial results between them. Each half opens the user's own arguments
 * and fits the operator as the namesake does. So a partial result has the namesake's accumulator, encoded where
 * that is (see lib/job/folding.c), and only a final result is converted to the output's type. */
#include "lib/core/call_key.h"
#include "lib/job/exact_sum.h"
#include "lib/partial/partial.h"

/* ---- Arguments ---- */

void list_parameter(FoldStep *step, const char *name, ParameterKind kind, const void *given, void *opened)
{
    if (given)
        step->parameters[step->count++] = (Parameter){name, kind, given, opened ? opened : &step->number, 0};
}

void list_arguments(FoldStep *step, const FoldPart *part)
{
    memset(step, 0, offsetof(FoldStep, parameters));
    step->kind = part->kind;
    list_parameter(step, "keys", PARAMETER_INPUT, part->keys, (void *)&step->keys);
    list_parameter(step, part->keys ? "values" : "in", PARAMETER_INPUT, part->values, (void *)&step->values);
    list_parameter(step, "keys_out", PARAMETER_OUTPUT, part->keys_out, (void *)&step->keys_out);
    if (part->kind != FOLD_REDUCE)
        list_parameter(step, part->keys_out ? "values_out" : "out", PARAMETER_OUTPUT, part->out,
                       (void *)&step->out);
    list_parameter(step, "init", PARAMETER_INPUT, part->init, (void *)&step->init);
    list_parameter(step, "same", PARAMETER_FUNCTOR, part->same, (void *)&step->same);
    list_parameter(step, "op", PARAMETER_FUNCTOR, part->op, (void *)&step->op);
    if (part->kind == FOLD_REDUCE)
        list_parameter(step, "result", PARAMETER_OUTPUT, part->out, (void *)&step->out);
    list_parameter(step, "kind", PARAMETER_NUMBER, &step->kind, NULL);
}

Iter *fit_part(Call *call, const FoldStep *step, Fold *fold)
{
    const bool init_is_result = step->kind == FOLD_EXCLUSIVE_SCAN;
    return fit_fold(call, fold, (Folding){step->values, step->init, step->op, step->out, init_is_result});
}

/* `begin` and `end` are bounds in the part, which the job then depends on. */
static Call *begin_step(FoldStep *step, rj_context *rj, const char *name, const size_t *begin, const size_t *end)
{
    list_parameter(step, "begin", PARAMETER_NUMBER, begin, NULL);
    list_parameter(step, "end", PARAMETER_NUMBER, end, NULL);
    return invocation_begin(&step->invocation, rj, name, false, step->parameters, step->count);
}

static rj_iter array_of_partials(const FoldPart *part, const void *at, size_t count)
{
    const size_t size = part->partial_type.size;
    return rj_array_of(part->partial_type, at, count * (part->partial_bytes / size), (ptrdiff_t)size, false);
}

/* Of an iterator that is known to have those elements. NULL for NULL. */
static Iter *range_of(Call *call, Iter *it, size_t begin, size_t end)
{
    return it ? viewed(call, it, (View){begin, 1, fixed_length(end - begin)}) : NULL;
}

/* ---- Steps with an operator that has been fitted. No input is empty. ---- */

static void add_fitted_reduce(Call *call, Fold fold, Iter *in, Iter *out)
{
    fold.in = converted(call, in, fold.op->type);
    out = output_of_length(call, out, fixed_length(1), fold.op->type);
    if (!call_failed(call))
        job_add(call, &(Step){PRIMITIVE_REDUCE, in->length, .reduce = {.fold = fold, .out = out},
                              .allowed_overlap = OVERLAP_ANY, .fills_outputs = true});
}

static void add_fitted_scan(Call *call, Fold fold, Iter *in, Iter *out, bool exclusive)
{
    fold.in = in;
    out = call_failed(call) ? NULL : output_of_length(call, out, length_in(in), fold.op->type);
    if (!call_failed(call))
        job_add(call,
                &(Step){PRIMITIVE_SCAN, in->length, .scan = {.fold = fold, .out = out, .exclusive = exclusive},
                        .allowed_overlap = OVERLAP_SAME_POSITION, .fills_outputs = true});
}

/* ---- Prefix sums of floats ----
 * These must not fall from one rank to the next, nor change at a zero. So a rank's total is the very last sum of
 * its own scan, and each of its results is `earlier + own sum`. The next rank's `earlier` is then exactly this
 * one's last result, provided that the totals are added one by one. */

RJ_FUNCTION(void, keep_last_sum, (size_t index, double sum, size_t last, double *kept), {
    if (index == last)
        *kept = sum;
});

static void add_last_sum(Call *call, Fold fold, Iter *in, Iter *out)
{
    const rj_functor function = rj_fn(keep_last_sum);
    Iter *kept = temporary(call, number_type(RJ_F64), fixed_length(1));
    Functor *keep = functor_bind(call, decode_alone(call, NULL, &function, true, "op"), kept);
    keep = functor_bind(call, keep, size_constant(call, in->length - 1));
    add_fitted_scan(call, fold, in, tabulated_output(call, keep), false);
    add_copy(call, kept, out);
}

/* Adding -0 changes no number. */
static rj_iter serial_sum(rj_type type, Partials partials)
{
    float single = -0.0F;
    double wide = -0.0;
    for (size_t k = 0; k < partials.count; k++) {
        if (type.kind == RJ_F32)
            single += ((const float *)partials.at)[k];
        else
            wide += ((const double *)partials.at)[k];
    }
    return type.kind == RJ_F32 ? rj_constant(single) : rj_constant(wide);
}

static Iter *adding(Call *call, Iter *addend, Iter *out)
{
    return transformed_output(call, out, functor_bind(call, functor_builtin(call, RJ_PLUS), addend));
}

static void add_float_head(Call *call, Fold fold, Iter *in, Iter *earlier, Iter *out, bool exclusive)
{
    if (exclusive) {
        out = adding(call, fold.init, out);
        fold.init =
            first_of(call, converted(call, constant(call, number_type(RJ_F64), &(double){-0.0}), earlier->type));
    }
    add_fitted_scan(call, fold, in, adding(call, earlier, out), exclusive);
}

/* ---- Exact sums ---- */

size_t count_exact_sums(const Type *values)
{
    size_t count = is_zip(values) ? 0 : 1;
    for (size_t k = 0; k < values->count; k++)
        count += count_exact_sums(values->members[k]);
    return count;
}

/* `view` is of the first member's sums, and moves on to each next member's. */
static Iter *sums_of_members(Call *call, Iter *sums, const Type *type, View *view)
{
    if (!is_zip(type)) {
        Iter *own = viewed(call, sums, *view);
        view->first++;
        return own;
    }
    Iter *members[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < type->count; k++)
        members[k] = sums_of_members(call, sums, type->members[k], view);
    return zip(call, members, type->count);
}

/* An array of rj_exact_sums as partial results, each of which has the shape of a value. */
static Iter *exact_partials(Call *call, Iter *sums, const Type *values)
{
    const size_t each = count_exact_sums(values);
    return sums_of_members(call, sums, values, &(View){0, (ptrdiff_t)each, fixed_length(sums->length / each)});
}

/* An output that takes any type would get a double from rj_exact_sums, but gets the values' type from those. */
static Iter *rounding_as_namesake(Call *call, Iter *out, const Type *values)
{
    if (call_failed(call))
        return NULL;
    if (out->type->kind == RJ_VOID && is_number(values))
        return accepting(call, out, common_type(values, values));
    if (out->kind != &zip_kind || out->count != values->count)
        return out;
    Iter *members[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < out->count; k++)
        members[k] = rounding_as_namesake(call, out->children[k], values->members[k]);
    return zip(call, members, out->count);
}

/* ---- The first half ---- */

static void add_range(Call *call, const FoldStep *step, bool scans_floats, size_t begin, size_t end, Iter *partial)
{
    if (is_exact_plus(step->op)) {
        add_reduce(call, range_of(call, step->values, begin, end), NULL, step->op,
                   exact_partials(call, partial, step->values->type));
        return;
    }
    Fold fold;
    fit_part(call, step, &fold);
    Iter *in = call_failed(call) ? NULL : range_of(call, fold.in, begin, end);
    if (!in)
        return;
    fold.has_init = false;
    if (scans_floats)
        add_last_sum(call, fold, in, partial);
    else
        add_fitted_reduce(call, fold, in, partial);
}

rj_status partial_fold_range(rj_context *rj, const FoldPart *part, size_t begin, size_t end, void *partial)
{
    const rj_iter given = array_of_partials(part, partial, 1);
    Iter *opened = NULL;
    FoldStep step;
    list_arguments(&step, part);
    list_parameter(&step, "partial", PARAMETER_OUTPUT, &given, (void *)&opened);
    Call *call = begin_step(&step, rj, "partial result", &begin, &end);
    if (needs_job(call))
        add_range(call, &step, part->scans_floats, begin, end, opened);
    return dispatch(call);
}

/* ---- The second half ---- */

static Iter *element_of_output(Call *call, Iter *out, size_t place)
{
    return range_of(call, output_with_room(call, out, fixed_length(place + 1)), place, place + 1);
}

static void add_total(Call *call, const FoldStep *step, Iter *partials, size_t place, Iter *key)
{
    if (key)
        add_copy(call, key, element_of_output(call, step->keys_out, place));
    if (is_exact_plus(step->op)) {
        Iter *out = rounding_as_namesake(call, element_of_output(call, step->out, place), step->values->type);
        add_reduce(call, exact_partials(call, partials, step->values->type), step->init, step->op, out);
        return;
    }
    Fold fold;
    Iter *out = element_of_output(call, fit_part(call, step, &fold), place);
    if (out)
        add_fitted_reduce(call, fold, partials, out);
}

rj_status partial_write_total(rj_context *rj, const FoldPart *part, Partials partials, size_t place,
                              const rj_iter *key)
{
    const rj_iter given = array_of_partials(part, partials.at, partials.count);
    Iter *opened = NULL;
    Iter *opened_key = NULL;
    FoldStep step;
    list_arguments(&step, part);
    list_parameter(&step, "partials", PARAMETER_INPUT, &given, (void *)&opened);
    list_parameter(&step, "keys", PARAMETER_INPUT, key, (void *)&opened_key);
    Call *call = begin_step(&step, rj, "total of the ranks", &place, NULL);
    if (needs_job(call))
        add_total(call, &step, opened, place, opened_key);
    return dispatch(call);
}

static void add_head(Call *call, Fold fold, Iter *in, Iter *earlier, Iter *out, bool exclusive)
{
    if (earlier->length) {
        Iter *carry = temporary(call, fold.op->type, fixed_length(1));
        add_fitted_reduce(call, fold, earlier, carry);
        fold.init = carry;
        fold.has_init = true;
    }
    add_fitted_scan(call, fold, in, out, exclusive);
}

/* The pieces are steps of one job, so that an output may overlap the inputs in any way. */
static void add_pieces(Call *call, const FoldStep *step, const FoldPart *part, Iter *earlier, Pieces pieces)
{
    const size_t head = pieces.head_end;
    const size_t tail = pieces.tail_begin;
    const size_t end = part->length;
    Fold fold;
    Iter *out = output_with_room(call, fit_part(call, step, &fold), fixed_length(end));
    if (call_failed(call))
        return;

    if (head)
        (part->scans_floats ? add_float_head : add_head)(call, fold, range_of(call, fold.in, 0, head), earlier,
                                                         range_of(call, out, 0, head),
                                                         step->kind == FOLD_EXCLUSIVE_SCAN);
    if (head < tail)
        add_scan(call, (Scan){range_of(call, step->values, head, tail), range_of(call, step->out, head, tail),
                              step->op, .keys = range_of(call, step->keys, head, tail), .same = step->same});
    if (tail < end)
        add_fitted_scan(call, fold, range_of(call, fold.in, tail, end), range_of(call, out, tail, end), false);
}

rj_status partial_write_scan(rj_context *rj, const FoldPart *part, Partials earlier, Pieces pieces)
{
    const rj_iter given = part->scans_floats ? serial_sum(part->partial_type, earlier)
                                             : array_of_partials(part, earlier.at, earlier.count);
    Iter *opened = NULL;
    FoldStep step;
    list_arguments(&step, part);
    list_parameter(&step, "partials", PARAMETER_INPUT, &given, (void *)&opened);
    list_parameter(&step, "length", PARAMETER_NUMBER, &part->length, NULL);
    Call *call = begin_step(&step, rj, "scan of a part", &pieces.head_end, &pieces.tail_begin);
    if (needs_job(call))
        add_pieces(call, &step, part, opened, pieces);
    return dispatch(call);
}

rj_status partial_write_runs(rj_context *rj, const FoldPart *part, Pieces pieces, size_t *count)
{
    const size_t begin = pieces.head_end;
    const size_t end = pieces.tail_begin;
    Iter *opened = NULL;
    FoldStep step;
    list_arguments(&step, part);
    list_parameter(&step, "count", PARAMETER_SIZE_RESULT, count, (void *)&opened);
    Call *call = begin_step(&step, rj, "runs of a part", &begin, &end);
    if (needs_job(call))
        add_compaction(call,
                       (Compaction){range_of(call, step.keys, begin, end), .same = step.same,
                                    .keys_out = step.keys_out, .values = range_of(call, step.values, begin, end),
                                    .op = step.op, .out = step.out, .count = opened});
    return dispatch(call);
}
