/* `first + i * step`. The two children are the first value and the step, as doubles for a float counter, and as
 * 64-bit integers of their own signs for any other. */
#include <string.h>

#include "iterators/kinds.h"

static const IterKind counting_kind;

rj_iter rj_counting_by(rj_iter first, rj_iter step)
{
    return describe_iter(&(Draft){NODE_COUNTING, .children = {&first, &step}});
}

rj_iter rj_indices(size_t n)
{
    return describe_iter(&(Draft){NODE_INDICES, .words = {n}});
}

/* The range of an integer counter is checked once, while its job is described, if its constants are known. */
static Iter *widened(Call *call, Iter *it, bool floating)
{
    Iter *first = first_of(call, it);
    if (floating)
        return converted(call, first, number_type(RJ_F64));
    return assumed(call, converted(call, first, number_type(is_signed(it->type) ? RJ_I64 : RJ_U64)));
}

Iter *counting(Call *call, Iter *first, Iter *step)
{
    if (!readable(call, first) || !readable(call, step))
        return NULL;
    const Type *type = first->type;
    const bool takes_step = is_complex(type) ? is_number(step->type)
                            : is_float(type) ? is_real(step->type)
                                             : is_integer(step->type);
    if (!is_number(type) || !takes_step)
        return call_fail(
            call, RJ_ERROR_TYPE, step->argument,
            "a counter cannot start from %s and step by %s; use numbers, and a float start for a float step",
            type_name(type).text, type_name(step->type).text);
    if (is_complex(type) || is_wide_integer(type) || (is_integer(type) && is_wide_integer(step->type)))
        return wide_counting(call, first, step);
    Iter *children[2];
    children[0] = widened(call, first, is_float(type));
    children[1] = widened(call, step, is_float(type));
    return iter_new(call, &counting_kind, type, children, 2);
}

Iter *indices(Call *call, Length length)
{
    return prefix(call, counting(call, size_constant(call, 0), size_constant(call, 1)), length);
}

Iter *open_counting(Call *call, const Node *node, Iter *const *children)
{
    (void)node;
    return counting(call, children[0], children[1]);
}

Iter *open_indices(Call *call, const Node *node, Iter *const *children)
{
    (void)children;
    if (node->words[0] <= PTRDIFF_MAX || node->words[0] == RJ_UNBOUNDED)
        return indices(call, fixed_length(node->words[0]));
    return call_fail(call, RJ_ERROR_RANGE, node->argument,
                     "rj_indices would pass 2^63; check that n is not negative");
}

/* ---- Staying in range ---- */

static uint64_t least_bits(const Type *type)
{
    return is_signed(type) ? ~integer_maximum(type) : 0;
}

/* The last number at which an integer counter still fits its type. */
static uint64_t last_fitting(const Iter *it, uint64_t first, uint64_t step)
{
    if (is_signed(it->children[1]->type) && step >> 63)
        return (first - least_bits(it->type)) / (0 - step);
    return step ? (integer_maximum(it->type) - first) / step : UINT64_MAX;
}

static size_t highest_number(const Iter *it)
{
    return it->step > 0 ? it->first + (it->length - 1) * (size_t)it->step : it->first;
}

static bool is_known(const Iter *it)
{
    return it->length != RJ_UNBOUNDED && it->children[0]->kind == &constant_kind &&
           it->children[1]->kind == &constant_kind;
}

/* Where that cannot be told in advance, each element is checked. */
static bool surely_fits(const Iter *it)
{
    if (is_float(it->type) || !it->length)
        return true;
    if (!is_known(it))
        return false;
    const uint64_t *first = it->children[0]->constant.value;
    const uint64_t *step = it->children[1]->constant.value;
    return highest_number(it) <= last_fitting(it, *first, *step);
}

bool counts_evenly(const Iter *it, size_t *first, ptrdiff_t *step)
{
    if (it->kind != &counting_kind || !is_integer(it->type) || !is_known(it) || !it->length || !surely_fits(it))
        return false;
    const uint64_t unit = *(const uint64_t *)it->children[1]->constant.value;
    *first = *(const uint64_t *)it->children[0]->constant.value + it->first * unit;
    *step = (ptrdiff_t)((size_t)it->step * unit);
    return larger(*first, *first + (it->length - 1) * (size_t)*step) <= PTRDIFF_MAX;
}

static bool can_fail(const Iter *it)
{
    return !surely_fits(it);
}

static bool verify(Call *call, const Iter *it)
{
    if (!is_known(it) || it->exact_length || surely_fits(it))
        return true;
    return data_error_check(&(DataError){DATA_ERROR_COUNTER, it->argument, {highest_number(it), 0}}, &call->fault);
}

/* ---- Reading ---- */

static void count_in_double(const Iter *it, Positions at, double first, double step, double *out)
{
    for (size_t i = 0; i < at.count; i++)
        out[i] = first + (double)number_at(it, at, i) * step;
}

static void count_in_integers(const Iter *it, Batch *batch, Positions at, uint64_t first, uint64_t step,
                              uint64_t *out)
{
    const uint64_t start = first + it->first * step;
    const uint64_t stride = (size_t)it->step * step;
    uint64_t next = start + at.first * stride;
    for (size_t i = 0; !at.list && i < at.count; i++, next += stride)
        out[i] = next;
    for (size_t i = 0; at.list && i < at.count; i++)
        out[i] = start + at.list[i] * stride;
    if (surely_fits(it))
        return;
    const uint64_t last = last_fitting(it, first, step);
    for (size_t i = 0; i < at.count; i++)
        if (number_at(it, at, i) > last)
            data_error_note(&batch->error, DATA_ERROR_COUNTER, it->argument, number_at(it, at, i), 0);
}

static Column read(const Iter *it, Batch *batch, Positions at)
{
    const void *first = iter_read(it->children[0], batch, (Positions){.count = 1}).at;
    const void *step = iter_read(it->children[1], batch, (Positions){.count = 1}).at;
    const Type *wide = it->children[0]->type;
    void *numbers = batch_take(batch, at.count, wide);
    if (is_float(wide))
        count_in_double(it, at, *(const double *)first, *(const double *)step, numbers);
    else
        count_in_integers(it, batch, at, *(const uint64_t *)first, *(const uint64_t *)step, numbers);
    if (wide == it->type)
        return dense_column(numbers, wide);
    void *narrowed = batch_take(batch, at.count, it->type);
    conversion_loop(wide, it->type)(at.count, narrowed, numbers, NULL);
    return dense_column(narrowed, it->type);
}

static void pack(const Iter *it, Packing *packing)
{
    pack_key(packing, surely_fits(it));
    pack_numbering(it, packing);
    pack_argument(packing, (uintptr_t)it->argument);
}

static void text(const Iter *it, bool writes, Text *out)
{
    (void)writes;
    text_add(out, "const auto first = get<Child0>(p, 0); const auto step = get<Child1>(p, 0);\n"
                  "EACH(k, N) { const u64 number = " NUMBER_TEXT ";\n");
    if (!surely_fits(it))
        text_print(
            out,
            "const bool down = step < 0; const u64 stride = down ? 0 - (u64)step : step;\n"
            "if (multiply_high(number, stride) || number * stride > (down ? first - %lluull : %lluull - first))\n"
            "    report_error(p.header, DATA_ERROR_COUNTER, p.word[WORD + 2], number, 0);\n",
            (unsigned long long)least_bits(it->type), (unsigned long long)integer_maximum(it->type));
    text_add(out, "x[k] = (Item)(first + number * step); }");
}

static const IterKind counting_kind = {"rj_counting",  NODE_COUNTING,    .elsewhere = 3,
                                       .only_read = 3, .verify = verify, .can_fail = can_fail,
                                       .read = read,   .pack = pack,     .text = text};
