#include "lib/job/exact_sum.h"

#include <ramjet/reduce.h>

/* ---- Types ---- */

/* Like any struct, an rj_exact_sum is known by its size and alignment. */
static bool is_total(const Type *type)
{
    return type->kind == RJ_BYTES && type->size == sizeof(rj_exact_sum) &&
           type->alignment == _Alignof(rj_exact_sum);
}

/* What a step takes or gives for elements of a type: the float or double that built-ins compute in, or an
 * rj_exact_sum. NULL if it is none of these. */
static const Type *step_type(const Type *type)
{
    if (!is_number(type))
        return is_total(type) ? type : NULL;
    const Type *promoted = common_type(type, type);
    return promoted->kind == RJ_F32 || promoted->kind == RJ_F64 ? number_type(promoted->kind) : NULL;
}

static Iter *exact_terms(Call *call, Iter *in)
{
    const Type *type = step_type(in->type);
    if (type)
        return converted(call, in, type);
    return call_fail(call, RJ_ERROR_TYPE, in->argument,
                     "rj_exact_plus adds real floating-point numbers or rj_exact_sums, but is given %s; %s",
                     type_name(in->type).text,
                     is_integer(in->type)   ? "add integers with rj_plus, or convert them with rj_converted"
                     : is_complex(in->type) ? "pass its real and imaginary parts as two strided arrays"
                                            : "pass each real part by itself, as with rj_field");
}

static bool converts_unchanged(Call *call, const Iter *init, const Type *type)
{
    if (type_holds(type, init->type))
        return true;
    const void *value = assume_value(call, init);
    return value && converts_exactly(init->type, value, type);
}

/* The init is one more term, so it is never rounded. Beside floats it is a float if it can be, which lets a GPU
 * keep fewer limbs. With no init, -0 stands in: it changes no sum, not even one of zeros. */
static Iter *exact_init(Call *call, Iter *init, const Type *terms)
{
    const Type *narrow = number_type(RJ_F32);
    const Type *wide = number_type(RJ_F64);
    init = first_of(call, init ? init : constant(call, wide, &(double){-0.0}));
    if (call_failed(call) || is_total(init->type))
        return init;

    const bool is_addable = is_integer(init->type) || step_type(init->type);
    const bool has_floats = terms->kind == RJ_F32 || init->type->kind == RJ_F32;
    if (is_addable && has_floats && converts_unchanged(call, init, narrow))
        return converted(call, init, narrow);
    if (is_addable && converts_unchanged(call, init, wide))
        return converted(call, init, wide);
    return call_fail(call, RJ_ERROR_TYPE, init->argument,
                     "rj_exact_plus cannot start from this %s exactly; pass a float, a double or an rj_exact_sum",
                     type_name(init->type).text);
}

/* An output that takes any type gets that of the terms, or a double for rj_exact_sums. */
static const Type *result_type(Call *call, const Iter *out, const Type *terms)
{
    if (out->type->kind == RJ_VOID)
        return is_total(terms) ? number_type(RJ_F64) : terms;
    const Type *type = step_type(out->type);
    if (type)
        return type;
    return call_fail(
        call, RJ_ERROR_TYPE, out->argument,
        "rj_exact_plus gives a real floating-point number or an rj_exact_sum, but the output takes %s; "
        "pass one of those, or name the type to round to with rj_converted",
        type_name(out->type).text);
}

/* ---- Steps ---- */

static void add_steps(Call *call, Step step, Iter *in, Iter *init, Iter *out);

/* Each member of a zip gets a step of its own. One number is the init of them all. */
static void add_member_steps(Call *call, Step step, Iter *in, Iter *init, Iter *out)
{
    const size_t count = in->type->count;
    const bool is_discarded = out->kind->node == NODE_DISCARD;
    if (!is_discarded && (out->kind != &zip_kind || out->count != count))
        call_fail(call, RJ_ERROR_TYPE, out->argument,
                  "rj_exact_plus adds each of a zip's %zu members by itself; pass an rj_zip of as many outputs",
                  count);
    else if (init && is_zip(init->type) && init->type->count != count)
        call_fail(call, RJ_ERROR_TYPE, init->argument,
                  "it has %u members, and the input has %zu; pass one for each, or one number for all",
                  init->type->count, count);

    for (size_t k = 0; k < count && !call_failed(call); k++)
        add_steps(call, step, member_of(call, in, k), init && is_zip(init->type) ? member_of(call, init, k) : init,
                  is_discarded ? out : out->children[k]);
}

/* `step` has its length, and its segments or runs. `out` has the length that is to be written. */
static void add_steps(Call *call, Step step, Iter *in, Iter *init, Iter *out)
{
    if (call_failed(call))
        return;
    if (is_zip(in->type)) {
        add_member_steps(call, step, in, init, out);
        return;
    }

    /* Settle the three types. */
    ExactSumStep *sum = &step.exact_sum;
    sum->in = exact_terms(call, in);
    if (!sum->in)
        return;
    sum->init = exact_init(call, init, sum->in->type);
    const Type *result = result_type(call, out, sum->in->type);
    if (call_failed(call))
        return;
    sum->out = accepting(call, out, result);
    sum->rounds_to_odd = is_number(out->type) && out->type->size < result->size;
    if (step.length)
        job_add(call, &step);
}

void add_exact_sum(Call *call, Iter *in, Iter *init, Iter *out)
{
    const Length length = length_plus(call, length_of(call, in), fixed_length(1));
    const Step step = {PRIMITIVE_EXACT_SUM, length.most, length.exact, .allowed_overlap = OVERLAP_ANY,
                       .fills_outputs = true};
    add_steps(call, step, in, init, output_with_room(call, out, fixed_length(1)));
}

void add_exact_sums_of_segments(Call *call, Iter *segments, SegmentedReduction reduction)
{
    const Length count = common_length(call, (Iters){{segments}}, (Iters){{reduction.out}});
    if (call_failed(call))
        return;
    const SegmentRule rule = {.end = length_in(reduction.in), .needs_groups = true};
    const Segments checked = add_segment_check(call, prefix(call, segments, count), rule);
    const Step step = {PRIMITIVE_EXACT_SUM, count.most, count.exact, .exact_sum.segments = checked,
                       .fills_outputs = true};
    add_steps(call, step, reduction.in, reduction.init, output_with_room(call, reduction.out, count));
}

void add_exact_sums_of_runs(Call *call, Compaction given)
{
    const Length length =
        common_length(call, (Iters){{given.keys, given.values}}, (Iters){{given.keys_out, given.out}});
    const Length room = length_min(call, length, length_in(given.out));
    Iter *ends = temporary(call, index_type(length.most), room);
    Iter *count = temporary(call, number_type(RJ_U64), fixed_length(1));
    Iter *places = but_first(call, indices(call, length_plus(call, length, fixed_length(1))));
    if (call_failed(call))
        return;

    /* A run's end is the greatest of its elements' places, counted from 1. The ends have the room that the sums
     * have, so it is this step that reports a short output. */
    ends->argument = given.out->argument;
    Compaction of_ends = given;
    of_ends.keys = prefix(call, given.keys, length);
    of_ends.values = converted(call, prefix(call, places, length), ends->type);
    of_ends.op = functor_builtin(call, RJ_MAX);
    of_ends.out = ends;
    of_ends.count = count;
    add_compaction(call, of_ends);
    add_copy(call, count, given.count);

    /* Then each run is added up. */
    const Step step = {PRIMITIVE_EXACT_SUM, room.most ? length.most : 0, length.exact,
                       .exact_sum = {.run_ends = ends, .run_count = count}};
    add_steps(call, step, prefix(call, given.values, length), NULL, prefix(call, given.out, room));
}
