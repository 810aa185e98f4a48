#include "lib/job/sorted_arrays.h"

static bool is_fixed_arrays(const Iter *it)
{
    return is_arrays(it) && !it->exact_length;
}

static size_t count_arrays(const Iter *it)
{
    size_t count = is_array(it);
    for (size_t k = 0; k < it->count; k++)
        count += count_arrays(it->children[k]);
    return count;
}

/* The iterators are copied, since finishing a job changes some where they stand. */
static const Iter *kept(Call *call, const Iter *array)
{
    return array ? call_copy(call, array, sizeof *array) : NULL;
}

static void list_arrays(Call *call, SortedArrays *list, const Iter *in, const Iter *out)
{
    if (is_array(in))
        list->arrays[list->count++] = (SortedArray){in->type, kept(call, in), kept(call, out)};
    for (size_t k = 0; k < in->count; k++)
        list_arrays(call, list, in->children[k], out ? out->children[k] : NULL);
}

/* Gives the job a list that has the keys, and room for the values. NULL if it gets none. */
static SortedArrays *note_keys(Call *call, const Iter *keys, const Iter *out, const Iter *values)
{
    if (call_failed(call) || !is_fixed_arrays(keys) || (values && !is_fixed_arrays(values)))
        return NULL;
    if (out && !(is_fixed_arrays(out) && types_equal(keys->type, out->type)))
        return NULL;

    const size_t count = count_arrays(keys) + (values ? count_arrays(values) : 0);
    SortedArrays *list = call_allocate(call, sizeof *list + count * sizeof *list->arrays);
    if (!list)
        return NULL;
    list->length = keys->length;
    list->keys = keys->type;
    list->values = values ? values->type : NULL;
    list_arrays(call, list, keys, out);
    list->key_count = list->count;
    call->job->sorted_arrays = list;
    return list;
}

void note_sorted_arrays(Call *call, const Iter *keys, const Iter *out, const Iter *values)
{
    SortedArrays *list = note_keys(call, keys, out, values);
    if (list && values)
        list_arrays(call, list, values, values);
}

void note_argsorted_arrays(Call *call, const Iter *keys, const Iter *indices_out)
{
    if (call_failed(call) || !is_array(indices_out) || !is_integer(indices_out->type))
        return;
    SortedArrays *list = note_keys(call, keys, NULL, indices_out);
    if (list)
        list->arrays[list->count++] = (SortedArray){indices_out->type, NULL, kept(call, indices_out)};
}

void note_qsorted_array(Call *call, const Iter *base)
{
    SortedArrays *list = note_keys(call, base, base, NULL);
    if (list)
        list->is_qsort = true;
}
