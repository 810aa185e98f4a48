#include "lib/job/sort.h"

#include "lib/job/primitives.h"

static void add_sort_step(Call *call, Iter *it, const Functor *before)
{
    if (call_failed(call)) return;
    Step step = {PRIMITIVE_SORT, it->length, .test = fit(call, before, USE_ORDER, it->type, it->type)};
    step.iters[ROLE_IN] = as_written(call, it);
    step.iters[ROLE_OUT] = accepting(call, it, it->type);
    if (step.length < 2) return;
    step.iters[ROLE_SPARE] = step.iters[ROLE_SPARE_OUT] = temporary(call, it->type, it->length);
    job_add(call, &step);
}

static void add_sort_of_pairs(Call *call, Iter *keys, Iter *values, Functor *before)
{
    add_sort_step(call, ZIP(call, keys, as_bits(call, values)), functor_by(call, functor_member(call, 0), before));
}

/* ---- Through indices ---- */

static bool is_light(Call *call, const Type *first, const Type *second)
{
    const Type *type = second ? zip_type(call, (const Type *[]){first, second}, 2) : first;
    return type && type->size <= MAX_SORTED_BYTES;
}

/* The indices of `keys` in sorted order. If they are to be `carried`, the keys end up sorted too. */
static Iter *sorted_indices(Call *call, Iter *keys, Functor *before, bool carried)
{
    if (call_failed(call)) return NULL;
    Iter *order = temporary(call, index_type(keys->length), keys->length);
    add_copy(call, indices(call, keys->length), order);
    if (carried)
        add_sort_of_pairs(call, keys, order, before);
    else
        add_sort_step(call, order, functor_by(call, functor_lookup(call, keys), before));
    return order;
}

static void add_permutation(Call *call, Iter *it, Iter *order)
{
    if (call_failed(call)) return;
    it = as_bits(call, as_written(call, it));
    add_copy(call, copy_of(call, permuted(call, it, order)), it);
}

static void add_sort_through_indices(Call *call, Iter *keys, Iter *values, Functor *before)
{
    const bool carried = is_light(call, keys->type, index_type(keys->length));
    Iter *order = sorted_indices(call, keys, before, carried);
    if (!carried) add_permutation(call, keys, order);
    if (values) add_permutation(call, values, order);
}

/* ---- What algorithms call ---- */

void add_sort(Call *call, Sort sort)
{
    if (call_failed(call)) return;
    const size_t length = sort.values ? common_length(call, (Iters){{sort.keys, sort.values}}, (Iters){{sort.keys}})
                                      : length_of(call, sort.keys);
    Iter *keys = input_of_length(call, sort.keys, length), *values = input_of_length(call, sort.values, length);
    if (call_failed(call)) return;
    if (!is_light(call, keys->type, values ? values->type : NULL))
        add_sort_through_indices(call, keys, values, sort.before);
    else if (values)
        add_sort_of_pairs(call, keys, values, sort.before);
    else
        add_sort_step(call, keys, sort.before);
}

void add_argsort(Call *call, Iter *in, Functor *before, Iter *out)
{
    const size_t length = common_length(call, (Iters){{in}}, (Iters){{out}});
    in = input_of_length(call, in, length);
    if (call_failed(call)) return;
    if (length && length - 1 > highest_count(out->type))
        call_fail(call, RJ_ERROR_RANGE, out->argument, "the index %zu does not fit in %s; pass a wider type",
                  length - 1, type_name(out->type).text);
    const bool carried = is_light(call, in->type, index_type(length));
    Iter *order = sorted_indices(call, carried ? copy_of(call, in) : in, before, carried);
    /* Any output but an array sees the same type of index whatever the length. */
    add_copy(call, is_array(out) ? order : converted(call, order, number_type(RJ_U64)), out);
}
