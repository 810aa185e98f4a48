/* The precompiled table, as the calls that it serves. docs/dispatch.md lists them for users.
 * One kernel covers more than its call: inclusive and exclusive scans, any constant for `init`, keys of either
 * sign, and the typed built-ins as well as the plain ones. */
#include "lib/cuda/table/jobs.h"

#include "lib/core/type.h"

static rj_iter unreal(rj_kind kind, size_t length)
{
    const Type *type = number_type(kind);
    return rj_array_of((rj_type){(uint16_t)kind, (uint16_t)type->alignment, (uint32_t)type->size},
                       rj_placeholder(length, type->size), length, type->size, false);
}

static rj_iter some(rj_kind kind)
{
    return unreal(kind, 1000);
}

static rj_iter constant_of(rj_kind kind)
{
    return rj_converted(rj_constant(1), kind);
}

static bool totals(rj_context *rj, rj_iter in, rj_kind kind, rj_functor op)
{
    return !rj_reduce(rj, in, rj_constant(0), op, unreal(kind, 1)) && !rj_inclusive_scan(rj, in, some(kind), op);
}

static bool totals_by_key(rj_context *rj, rj_iter in, rj_kind kind, rj_functor op)
{
    static const rj_kind keys[] = {RJ_U32, RJ_U64};
    bool fine = true;
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        fine = fine && !rj_inclusive_scan_by_key(rj, some(keys[k]), in, some(kind), rj_equal_to, op) &&
               !rj_reduce_by_key(rj, some(keys[k]), in, some(keys[k]), some(kind), rj_equal_to, op, NULL);
    return fine;
}

static bool totals_by_segment(rj_context *rj, rj_kind kind, rj_functor op)
{
    static const rj_kind offsets[] = {RJ_I32, RJ_U64};
    /* Only long work has a kernel of its own to check the segments. */
    const rj_iter elements = unreal(kind, 1 << 26);
    bool fine = true;
    for (size_t k = 0; k < COUNT_OF(offsets); k++) {
        const rj_iter segments = rj_offsets(unreal(offsets[k], 1 << 20));
        fine = fine && !rj_segmented_reduce(rj, segments, elements, elements, rj_constant(0), op) &&
               !rj_segmented_inclusive_scan(rj, segments, elements, elements, op);
    }
    return fine;
}

static bool on_arrays(rj_context *rj, rj_kind kind)
{
    static const rj_operator operators[] = {RJ_PLUS, RJ_MIN, RJ_MAX};
    bool fine = !rj_find_if(rj, some(kind), rj_nonzero, NULL) && totals_by_segment(rj, kind, rj_plus);
    for (size_t k = 0; k < COUNT_OF(operators); k++)
        fine = fine && totals(rj, some(kind), kind, rj_builtin(operators[k])) &&
               totals_by_key(rj, some(kind), kind, rj_builtin(operators[k]));
    return fine;
}

static bool on_computed_inputs(rj_context *rj, rj_kind kind)
{
    const rj_iter ones = rj_sliced(constant_of(kind), 0, 1000);
    const rj_iter counter = rj_sliced(rj_counting_by(constant_of(kind), rj_constant(1)), 0, 1000);
    return !rj_fill(rj, some(kind), ones) && !rj_copy(rj, counter, some(kind)) && totals(rj, ones, kind, rj_plus) &&
           totals(rj, counter, kind, rj_plus) && totals_by_key(rj, ones, kind, rj_plus);
}

/* Values move as their bits, so two kernels serve all numbers of 4 and 8 bytes. */
static bool sorts_of(rj_context *rj, rj_kind kind, size_t length, rj_functor before)
{
    return !rj_sort(rj, unreal(kind, length), before) &&
           !rj_sort_by_key(rj, unreal(kind, length), unreal(RJ_U32, length), before) &&
           !rj_sort_by_key(rj, unreal(kind, length), unreal(RJ_U64, length), before) &&
           !rj_argsort(rj, unreal(kind, length), unreal(RJ_U64, length), before);
}

/* Sorts of these lengths have different kernels. */
static bool sorts(rj_context *rj, rj_kind kind)
{
    static const size_t lengths[] = {100, 10000, 1 << 26};
    bool fine = true;
    for (size_t k = 0; k < COUNT_OF(lengths); k++)
        fine = fine && sorts_of(rj, kind, lengths[k], rj_less) && sorts_of(rj, kind, lengths[k], rj_greater);
    return fine;
}

/* Half and bfloat16 get their commonest calls, since the sorts' kernels take long to compile. */
static bool on_short_floats(rj_context *rj, rj_kind kind)
{
    static const size_t lengths[] = {100, 10000, 100000, 1 << 26};
    static const rj_operator orders[] = {RJ_LESS, RJ_GREATER};
    const rj_iter logits = unreal(kind, 1 << 20);
    bool fine = totals(rj, some(kind), kind, rj_plus) && totals(rj, some(kind), RJ_F32, rj_plus);
    for (size_t k = 0; k < COUNT_OF(orders); k++) {
        const rj_functor before = rj_builtin(orders[k]);
        for (size_t m = 0; m < COUNT_OF(lengths); m++)
            fine = fine && !rj_sort(rj, unreal(kind, lengths[m]), before) &&
                   !rj_sort_by_key(rj, unreal(kind, lengths[m]), unreal(RJ_U32, lengths[m]), before);
        fine = fine && !rj_top_k(rj, logits, unreal(kind, 50), before) &&
               !rj_segmented_top_k(rj, rj_rows(16, 1 << 16), logits, some(kind), 50, before);
    }
    return fine;
}

bool call_common_jobs(rj_context *rj)
{
    static const rj_kind bytes[] = {RJ_BOOL, RJ_I8, RJ_U8};
    static const rj_kind numbers[] = {RJ_I32, RJ_U32, RJ_I64, RJ_U64, RJ_F32, RJ_F64};
    bool fine = !rj_copy(rj, rj_indices(1000), some(RJ_U64));
    /* This one brings results to the device from a call that ran on the CPU: see lib/dispatch/fallback.c. */
    fine = fine && !rj_transform_where(rj, some(RJ_U8), some(RJ_U8), some(RJ_U8), rj_identity);
    /* This one makes the short copies of a plan: see lib/cuda/launchers/copy.c. */
    fine = fine && !rj_copy(rj, rj_strided(some(RJ_U8), 2), some(RJ_U8));
    for (size_t k = 0; k < COUNT_OF(bytes); k++)
        fine = fine && !rj_find_if(rj, some(bytes[k]), rj_nonzero, NULL);
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        fine = fine && on_arrays(rj, numbers[k]) && on_computed_inputs(rj, numbers[k]) && sorts(rj, numbers[k]);
    return fine && on_short_floats(rj, RJ_F16) && on_short_floats(rj, RJ_BF16);
}
