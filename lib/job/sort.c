#include "lib/job/sort.h"

#include "lib/job/rehearsal.h"
#include "lib/job/segments.h"
#include "lib/job/sort_proxy.h"

typedef struct {
    Functor *before;
    Segments segments; /* Both are NULL for a sort of the whole. */
} Order;

/* ---- Signs ---- */

/* A key holds signs as masks, so signed arrays that are sorted as bits need no kernels of their own. */
static Iter *without_signs(Call *call, Iter *it)
{
    if (it->kind != &zip_kind)
        return is_signed(it->type) ? as_bits(call, it) : it;
    Iter *members[MAX_MEMBERS] = {NULL};
    for (size_t k = 0; k < it->count; k++)
        members[k] = without_signs(call, it->children[k]);
    return zip(call, members, it->count);
}

static Term *with_signs(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    return term_convert(builder, arguments->at[0], self->type);
}

static void drop_signs(Call *call, Iter **in, Iter **out, Functor **before)
{
    Iter *from = without_signs(call, *in);
    Iter *to = *in == *out ? from : without_signs(call, *out);
    Functor *signs = functor_recipe(call, with_signs, (*in)->argument, NULL);
    if (call_failed(call) || types_equal(from->type, (*in)->type) || !types_equal(from->type, to->type))
        return;
    signs->type = (*in)->type;
    *in = from;
    *out = to;
    *before = functor_by(call, signs, *before);
}

/* ---- Steps ---- */

bool has_key(Call *call, const Functor *before, const Type *type)
{
    return fit(call, before, USE_ORDER, type, type) && fit_sort_key(call, before, type);
}

static void add_sort_step(Call *call, Iter *in, Iter *out, Order order)
{
    if (!call_failed(call) && has_key(call, order.before, in->type))
        drop_signs(call, &in, &out, &order.before);
    if (call_failed(call))
        return;

    SortStep sort = {.segments = order.segments};
    sort.before = fit(call, order.before, USE_ORDER, in->type, in->type);
    sort.written = as_written(call, out);
    sort.in = in == out ? sort.written : in;
    sort.out = accepting(call, out, in->type);

    /* There may be nothing to compare. */
    const Length length = length_in(in);
    const Length segment_count = order.segments.bounds ? length_in(order.segments.bounds) : fixed_length(1);
    const Length sorted = length.most < 2 ? fixed_length(0) : length_if_any(call, length, segment_count);
    const Length copied = length.most < 2 ? length : length_if_none(call, length, segment_count);
    if (in != out && copied.most)
        add_copy(call, prefix(call, in, copied), out);
    if (!sorted.most)
        return;

    sort.skips_gaps = order.segments.bounds && in == out;
    sort.key = fit_sort_key(call, order.before, in->type);
    sort.key_formula = sort.key ? sort.key->formula : NULL;
    sort.spare = temporary(call, in->type, length);
    sort.spare_out = sort.spare;
    job_add(call, &(Step){PRIMITIVE_SORT, sorted.most, sorted.exact, .sort = sort,
                          .allowed_overlap = OVERLAP_SAME_POSITION, .fills_outputs = !sort.skips_gaps});
}

static Order by(Call *call, Functor *key, Order order)
{
    return (Order){functor_by(call, key, order.before), order.segments};
}

static void add_sort_of_pairs(Call *call, Iter *keys, Iter *values, Order order)
{
    Iter *pairs = ZIP(call, keys, as_bits(call, values));
    add_sort_step(call, pairs, pairs, by(call, functor_member(call, 0), order));
}

/* ---- Through indices ---- */

/* What is added from here on is for that side. */
static void set_side(Call *call, Side side)
{
    call->job->buffers.side = side;
}

/* The temporaries that are added from here on are used only until the next scope begins, or until end_scope. */
static void begin_scope(Call *call)
{
    call->job->buffers.scope = call->job->buffers.count + 1;
}

static void end_scope(Call *call)
{
    call->job->buffers.scope = 0;
}

/* The size of keys with their values, which may be NULL. */
static size_t element_bytes(Call *call, const Iter *keys, const Iter *values)
{
    const Type *type = values ? zip_type(call, (const Type *[]){keys->type, values->type}, 2) : keys->type;
    return type ? type->size : 0;
}

static Proxy proxy_of(Call *call, Iter *keys, Order order)
{
    return sort_proxy(call, keys, order.before, order.segments.bounds);
}

/* Sorts `keys` in place, and writes to `map` where each came from. */
static void add_sort_with_indices(Call *call, Iter *keys, Iter *map, Order order)
{
    add_copy(call, indices(call, length_in(keys)), map);
    add_sort_of_pairs(call, keys, map, order);
}

/* Writes to `map` the indices of `keys` in sorted order, and returns the sorted proxies. Without any, each
 * comparison fetches its keys. */
static Iter *add_sort_of_indices(Call *call, Iter *keys, Proxy proxy, Segments segments, Iter *map)
{
    if (call_failed(call))
        return NULL;
    Iter *numbers = indices(call, length_in(keys));
    const Order order = {proxy.before, segments};
    if (!proxy.it) {
        add_copy(call, numbers, map);
        add_sort_step(call, map, map, by(call, functor_lookup(call, keys), order));
        return NULL;
    }

    /* The pairs are made beforehand if the keys are computed, since a sort may read its input more than once. So
     * they are for a short sort of numbers, which then has the precompiled kernels of rj_sort_by_key. */
    if (!is_arrays(keys) || (is_number(keys->type) && keys->length < LONG_SORT)) {
        Iter *proxies = copy_of(call, proxy.it);
        add_sort_with_indices(call, proxies, map, order);
        return proxies;
    }

    /* Otherwise a GPU makes them in the sort's first pass. The CPU's radix sort would make them three times. */
    const Side side = call->job->buffers.side;
    Iter *proxies = temporary(call, proxy.it->type, length_in(keys));
    Iter *pairs = ZIP(call, proxy.it, converted(call, numbers, map->type));
    set_side(call, GPU_SIDE);
    add_sort_step(call, pairs, ZIP(call, proxies, map), by(call, functor_member(call, 0), order));
    if (side != GPU_SIDE) {
        set_side(call, CPU_SIDE);
        add_copy(call, proxy.it, proxies);
        add_sort_with_indices(call, proxies, map, order);
    }
    set_side(call, side);
    return proxies;
}

static Iter *new_map(Call *call, const Iter *keys)
{
    return temporary(call, index_type(keys->length), length_in(keys));
}

/* With segments, an element that stays where it is may lie in a gap, so it is not written. */
static void add_write_back(Call *call, Iter *sorted, Iter *it, Iter *map, Order order)
{
    Iter *moves = NULL;
    if (order.segments.bounds)
        moves = transformed(call, ZIP(call, map, indices(call, length_in(map))),
                            functor_builtin(call, RJ_NOT_EQUAL_TO), USE_TEST);
    add_masked_copy(call, sorted, moves, it);
}

static void add_permutation(Call *call, Iter *it, Iter *map, Order order)
{
    if (call_failed(call))
        return;
    it = as_bits(call, as_written(call, it));
    begin_scope(call);
    add_write_back(call, copy_of(call, permuted(call, it, map)), it, map, order);
}

static void add_sort_through_indices(Call *call, Iter *keys, Iter *values, Proxy proxy, Order order)
{
    /* Only the map outlasts the sort, so the gathers reuse the rest of its memory. */
    Iter *map = new_map(call, keys);
    begin_scope(call);

    /* Keys that are their own proxies need no gather. Where that saves steps, they are sorted where they lie. */
    const bool is_long = is_arrays(keys) && keys->length >= LONG_SORT && !order.segments.bounds;
    if (proxy.it != keys) {
        add_sort_of_indices(call, keys, proxy, order.segments, map);
        add_permutation(call, keys, map, order);
    } else if (may_repeat_a_place(keys) || is_long) {
        add_write_back(call, add_sort_of_indices(call, keys, proxy, order.segments, map), keys, map, order);
    } else {
        add_sort_with_indices(call, keys, map, order);
    }
    if (values)
        add_permutation(call, values, map, order);
    end_scope(call);
}

/* ---- The choice of a method ---- */

/* With `out`, which is readable and has their type, the keys are only read. Otherwise it is NULL. */
typedef struct {
    Iter *keys, *values, *out;
} Elements;

static void add_direct_sort(Call *call, Elements elements, Order order)
{
    if (elements.values)
        add_sort_of_pairs(call, elements.keys, elements.values, order);
    else
        add_sort_step(call, elements.keys, elements.out ? elements.out : elements.keys, order);
}

static void add_indirect_sort(Call *call, Elements elements, Proxy proxy, Order order)
{
    if (!elements.out) {
        add_sort_through_indices(call, elements.keys, elements.values, proxy, order);
        return;
    }
    Iter *map = new_map(call, elements.keys);
    add_sort_of_indices(call, elements.keys, proxy, order.segments, map);
    add_copy(call, permuted(call, elements.keys, map), elements.out);
}

/* The passes of a sort read back what they wrote, which two elements in one place would spoil. */
static bool needs_own_places(Elements elements)
{
    return !elements.out &&
           (may_repeat_a_place(elements.keys) || (elements.values && may_repeat_a_place(elements.values)));
}

/* For elements that could be moved whole. Indices cost a gather, so it takes several passes to repay them, each of
 * which moves at most half as much. */
static Proxy profitable_proxy(Call *call, Elements elements, size_t bytes, Order order)
{
    enum { MOST_DIRECT_BYTES = 20 };
    Iter *keys = elements.keys;
    const size_t segments = order.segments.bounds ? larger(order.segments.bounds->length, 1) : 1;
    const bool is_plain = is_arrays(keys) && (!elements.values || is_arrays(elements.values));
    if (!is_plain || keys->length / segments < LONG_SORT || bytes <= MOST_DIRECT_BYTES)
        return (Proxy){0};
    const Proxy proxy = proxy_of(call, keys, order);
    return proxy.it && 2 * (proxy.it->type->size + index_type(keys->length)->size) <= bytes ? proxy : (Proxy){0};
}

static void add_fastest_sort(Call *call, Elements elements, Order order)
{
    const size_t bytes = element_bytes(call, elements.keys, elements.values);
    if (bytes > MAX_SORTED_BYTES || needs_own_places(elements)) {
        add_indirect_sort(call, elements, proxy_of(call, elements.keys, order), order);
        return;
    }
    const Proxy proxy = profitable_proxy(call, elements, bytes, order);
    if (!proxy.it) {
        add_direct_sort(call, elements, order);
        return;
    }

    /* The CPU's radix sort moves whole elements only twice, which is quicker than any gather. */
    const bool cpu_is_direct = !order.segments.bounds && has_key(call, order.before, elements.keys->type);
    set_side(call, cpu_is_direct ? GPU_SIDE : BOTH_SIDES);
    add_indirect_sort(call, elements, proxy, order);
    set_side(call, CPU_SIDE);
    if (cpu_is_direct)
        add_direct_sort(call, elements, order);
    set_side(call, BOTH_SIDES);
}

/* ---- In place, and into an output ---- */

static void add_sort_in_place(Call *call, Iter *keys, Iter *values, Order order)
{
    will_rearrange(call, keys);
    if (values)
        will_rearrange(call, values);
    if (!call_failed(call))
        add_fastest_sort(call, (Elements){keys, .values = values}, order);
}

static bool can_be_read(const Iter *it)
{
    for (size_t k = 0; k < it->count; k++)
        if (!can_be_read(it->children[k]))
            return false;
    return it->kind->read;
}

/* An output that cannot be read gets the elements last, so it is the input's own type that is compared. */
static void add_sort_into(Call *call, Iter *in, Iter *out, Order order)
{
    if (call_failed(call))
        return;
    Iter *place = can_be_read(out) && !may_repeat_a_place(out) ? out : temporary(call, in->type, length_in(in));
    /* As in a copy, it is the output that is blamed for not taking the elements. */
    if (place && !types_equal(in->type, place->type))
        fit_conversion(call, out->argument, in->type, place->type);
    in = place ? converted(call, in, place->type) : NULL;
    if (!in)
        return;
    add_fastest_sort(call, (Elements){in, .out = place}, order);
    if (place != out)
        add_copy(call, place, out);
}

void add_sort(Call *call, Sort sort)
{
    const Length length =
        common_length(call, (Iters){{sort.keys, sort.values}}, (Iters){{sort.out ? sort.out : sort.keys}});
    Iter *keys = prefix(call, sort.keys, length);
    Order order = {.before = sort.before};
    if (sort.segments)
        order.segments = add_segment_check(call, sort.segments, ascending_within(length));
    Iter *out = output_with_room(call, sort.out, length);
    if (call_failed(call))
        return;
    if (!out)
        add_sort_in_place(call, keys, prefix(call, sort.values, length), order);
    else if (same_elements(call, keys, out))
        add_sort_in_place(call, out, NULL, order);
    else
        add_sort_into(call, keys, out, order);
}

void add_argsort(Call *call, Iter *in, Functor *before, Iter *out)
{
    const Length length = common_length(call, (Iters){{in}}, (Iters){{out}});
    in = prefix(call, in, length);
    if (call_failed(call))
        return;
    const Length indexed = fixed_length(saturating_add(highest_count(out->type), 1));
    if (!require_at_most(call, length, indexed, DATA_ERROR_NARROW_INDICES, out->argument))
        call_fail(call, RJ_ERROR_RANGE, out->argument, "the index %zu does not fit in %s; pass a wider type",
                  length.most - 1, type_name(out->type).text);

    /* A long sort works in the output itself, if that can hold its indices as they are. */
    const Proxy proxy = proxy_of(call, in, (Order){.before = before});
    const bool is_direct = length.most >= LONG_SORT && is_dense_array(out) && is_integer(out->type) &&
                           out->type->size == index_type(length.most)->size;
    Iter *map =
        is_direct ? as_bits(call, as_written(call, output_with_room(call, out, length))) : new_map(call, in);
    add_sort_of_indices(call, in, proxy, (Segments){0}, map);

    /* Any output but an array sees the same type of index whatever the length. */
    if (!is_direct)
        add_copy(call, is_array(out) ? map : converted(call, map, number_type(RJ_U64)), out);
}

/* A sort asks whether a later element goes first. As glibc does, this asks whether the earlier one is greater. So a
 * comparator that never returns a negative number, such as `a > b`, gives what it gives there. */
static Term *earlier_is_greater(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    Term *sign = apply(builder, self->children[0], USE_THREE_WAY, ARGUMENTS(arguments->at[1], arguments->at[0]));
    return sign ? apply_builtin(builder, RJ_GREATER, USE_TEST, ARGUMENTS(sign, term_literal(builder, RJ_I32, 0)))
                : NULL;
}

Functor *qsort_order(Call *call, Functor *compare)
{
    return functor_recipe(call, earlier_is_greater, "compare", compare);
}
