/* Inspection: a rank describes the namesake's job on its own part, and does not run it. That makes the namesake's
 * checks before any rank writes, and settles the types of what the ranks will send. */
#include "lib/bindings/locate.h"
#include "lib/context/reports.h"
#include "lib/core/hash.h"
#include "lib/functor/float_sums.h"
#include "lib/job/exact_sum.h"
#include "lib/job/sort.h"
#include "lib/partial/partial.h"

/* ---- Types ---- */

/* A zip is as the struct of its members. */
static rj_type public_type(const Type *type)
{
    return (rj_type){is_zip(type) ? RJ_BYTES : (uint16_t)type->kind, (uint16_t)type->alignment, type->size};
}

static Hash with_type(Hash hash, const Type *type)
{
    hash = hash_on(hash, (uint32_t[]){type->kind, type->size, type->alignment, type->count}, 4 * sizeof(uint32_t));
    for (size_t k = 0; k < type->count; k++)
        hash = with_type(hash, type->members[k]);
    return hash;
}

/* `it` has that type, or is NULL within what is no plain zip. */
static void add_to_shape(Call *call, Shape *shape, const Type *type, const Iter *it)
{
    if (shape->count == MOST_SHAPE_NODES) {
        call_fail(call, RJ_ERROR_LIMIT, "keys", "an element has over %d zips and members; use a struct",
                  MOST_SHAPE_NODES);
        return;
    }
    char *array = it && is_dense_array(it) && !it->exact_length ? array_address(it, call->bases) : NULL;
    shape->nodes[shape->count++] = (ShapeNode){type->count, public_type(type), array};
    for (size_t k = 0; k < type->count; k++)
        add_to_shape(call, shape, type->members[k], it && it->kind == &zip_kind ? it->children[k] : NULL);
}

/* Gives `hash` with the type. `it` may be NULL. */
static Hash find_shape(Call *call, Shape *shape, const Iter *it, Hash hash)
{
    shape->count = 0;
    if (call_failed(call) || !it)
        return hash;
    add_to_shape(call, shape, it->type, it);
    return with_type(hash, it->type);
}

/* ---- Lengths ---- */

/* Of one or two inputs side by side, or if they are unbounded of the outputs. Each may be NULL but the first. */
static rj_status read_common_length(rj_context *rj, const rj_iter *const given[4], size_t *length)
{
    static const char *const names[] = {"in", "keys", "out", "keys_out"};
    Iter *opened[4] = {NULL};
    Iter *result = NULL;
    Parameter parameters[5] = {{"length", PARAMETER_SIZE_RESULT, length, (void *)&result, 0}};
    size_t count = 1;
    for (size_t k = 0; k < 4; k++)
        if (given[k])
            parameters[count++] =
                (Parameter){names[k], k < 2 ? PARAMETER_INPUT : PARAMETER_OUTPUT, given[k], (void *)&opened[k], 0};

    Invocation invocation;
    Call *call = invocation_begin(&invocation, rj, "length of a part", false, parameters, count);
    if (needs_job(call)) {
        const Length common = common_length(call, (Iters){{opened[0], opened[1]}}, (Iters){{opened[2], opened[3]}});
        add_copy(call, first_of(call, length_number(call, common)), result);
    }
    return dispatch(call);
}

/* An inspection is begun as a recorded call is, so that its arguments are opened even if a kept job would serve. */
static rj_status end_inspection(rj_context *rj, Call *call)
{
    if (needs_job(call))
        bind_job(invocation_of(call));
    invocation_end(invocation_of(call));
    return report_fault(rj, &call->fault, "inspection");
}

rj_status partial_measure(rj_context *rj, const rj_iter *in, size_t *length)
{
    const rj_iter given = *in;
    BEGIN_INVOCATION(rj, "inspection", true, (in, Iter *, PARAMETER_INPUT, &given));
    const Length own = call_failed(call) ? fixed_length(0) : length_of(call, args.in);
    *length = own.most;
    const rj_status status = end_inspection(rj, call);
    return status || !own.exact ? status : read_common_length(rj, (const rj_iter *[4]){in}, length);
}

/* ---- Reductions and scans ---- */

/* Gives the part's length. */
static Length add_namesake(Call *call, const FoldStep *step)
{
    if (step->kind == FOLD_REDUCE) {
        add_reduce(call, step->values, step->init, step->op, step->out);
        return length_in(step->values);
    }
    if (step->kind == FOLD_REDUCE_BY_KEY)
        add_compaction(call, (Compaction){step->keys, .same = step->same, .keys_out = step->keys_out,
                                          .values = step->values, .op = step->op, .out = step->out,
                                          .count = discard(call)});
    else
        add_scan(call, (Scan){step->values, step->out, step->op, step->init, step->kind == FOLD_EXCLUSIVE_SCAN,
                              step->keys, step->same});
    return common_length(call, (Iters){{step->keys, step->values}}, (Iters){{step->keys_out, step->out}});
}

/* Gives a hash of the partial result's type. */
static Hash find_partial_type(Call *call, const FoldStep *step, FoldPart *part)
{
    if (is_exact_plus(step->op)) {
        part->partial_type = rj_type_of(rj_exact_sum);
        part->partial_bytes = count_exact_sums(step->values->type) * sizeof(rj_exact_sum);
        return hash_bytes(&part->partial_bytes, sizeof part->partial_bytes);
    }
    Fold fold;
    fit_part(call, step, &fold);
    if (call_failed(call))
        return (Hash){0};
    const bool scans = step->kind != FOLD_REDUCE && step->kind != FOLD_REDUCE_BY_KEY;
    part->partial_type = public_type(fold.op->type);
    part->partial_bytes = fold.op->type->size;
    part->scans_floats = scans && is_float_sum(fold.op);
    return with_type((Hash){0}, fold.op->type);
}

rj_status partial_inspect_fold(rj_context *rj, FoldPart *part)
{
    FoldStep step;
    list_arguments(&step, part);
    Call *call = invocation_begin(&step.invocation, rj, "inspection", true, step.parameters, step.count);
    const Length length = call_failed(call) ? fixed_length(0) : add_namesake(call, &step);
    if (!call_failed(call))
        part->signature = find_shape(call, &part->key, step.keys, find_partial_type(call, &step, part)).low;
    part->length = length.most;

    const rj_status status = end_inspection(rj, call);
    if (status || !length.exact)
        return status;
    return read_common_length(rj, (const rj_iter *[]){part->values, part->keys, part->out, part->keys_out},
                              &part->length);
}

/* ---- Sorts ---- */

static bool has_dense_columns(const Shape *shape)
{
    for (size_t k = 0; k < shape->count; k++)
        if (!shape->nodes[k].members && !shape->nodes[k].array)
            return false;
    return true;
}

static bool is_plain_order(const Functor *before, const Type *key)
{
    const Type *typed = NULL;
    const int builtin = builtin_of(before, &typed);
    return (builtin == RJ_LESS || builtin == RJ_GREATER) && is_number(key) && (key->size == 4 || key->size == 8);
}

static Length describe_sort(Call *call, SortPart *part, Sort sort)
{
    const Hash hash = find_shape(call, &part->key, sort.keys, (Hash){0});
    part->signature = find_shape(call, &part->value, sort.values, hash).low;
    add_sort(call, sort);
    const Length length = common_length(call, (Iters){{sort.keys, sort.values}}, (Iters){{sort.keys}});
    part->has_key = !call_failed(call) && has_key(call, sort.before, sort.keys->type);
    part->has_plain_order = part->has_key && is_plain_order(sort.before, sort.keys->type);

    /* Only arrays that a step uses are located, and a sort of one element has no step. */
    copy_of(call, prefix(call, sort.keys, length));
    if (sort.values)
        copy_of(call, prefix(call, sort.values, length));
    return length;
}

rj_status partial_inspect_sort(rj_context *rj, SortPart *part)
{
    Sort sort = {0};
    Parameter parameters[] = {
        {part->values ? "keys" : "it", PARAMETER_INPUT, part->keys, (void *)&sort.keys, 0},
        {"values", PARAMETER_INPUT, part->values, (void *)&sort.values, 0},
        {"before", PARAMETER_FUNCTOR, part->before, (void *)&sort.before, 0},
    };
    if (!part->values)
        parameters[1] = parameters[2];
    Invocation invocation;
    Call *call = invocation_begin(&invocation, rj, "inspection", true, parameters, part->values ? 3 : 2);
    const Length length = call_failed(call) ? fixed_length(0) : describe_sort(call, part, sort);
    part->length = length.most;

    /* Where the part lies. */
    if (bind_job(&invocation) && locate_arrays(&invocation.run)) {
        part->on_device = is_for_gpu(&invocation.run);
        const unsigned own_memory = 1U << (part->on_device ? IN_DEVICE_MEMORY : IN_HOST_MEMORY);
        part->is_dense = invocation.run.memories == own_memory && has_dense_columns(&part->key) &&
                         has_dense_columns(&part->value);
    }

    const rj_status status = end_inspection(rj, call);
    if (status || !length.exact)
        return status;
    return read_common_length(rj, (const rj_iter *[4]){part->keys, part->values}, &part->length);
}
