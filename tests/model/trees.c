/* Random iterator trees. Each function describes its node, and then its children. */
#include "tests/model/model.h"

#include <math.h>

RJ_FUNCTION(int16_t, scramble, (uint32_t x, uint8_t salt), { return (int16_t)((x ^ x >> 7) % 1000 - salt); });

RJ_FUNCTION(double, negated, (double x), { return -x; });

/* ---- Arrays, and views that only choose elements. Both can be read and written. ---- */

static size_t *ascending(size_t n)
{
    size_t *places = host_array(size_t, n);
    for (size_t i = 0; i < n; i++)
        places[i] = i;
    return places;
}

/* Its start is aligned for the element alone, and it may lie in host memory. */
static Output random_leaf(size_t n, rj_kind kind)
{
    const rj_type type = type_of_kind(kind);
    const size_t step = choose(4) ? 1 : 3;
    const size_t skipped = random_below(2) * random_below(5);
    const size_t spare = random_below(2) * random_below(n + 9);
    const bool on_host = !random_below(4);
    Output out = {.kind = kind, .kinds = {kind}, .places = ascending(n), .length = skipped + n * step + spare};
    describe("array(%s, step %zu, %zu skipped%s)", kind_name(kind), step, skipped, on_host ? ", host" : "");

    out.contents = random_numbers(kind, out.length);
    out.memory = host_bytes(out.length * type.size);
    for (size_t i = 0; i < out.length; i++)
        store(kind, out.memory + i * type.size, out.contents[i]);
    if (!on_host)
        out.memory = placed(out.memory, out.length * type.size);
    for (size_t i = 0; i < n; i++)
        out.places[i] = skipped + i * step;
    out.it = rj_array_of(type, out.memory + skipped * type.size, n, (ptrdiff_t)(step * type.size), false);
    return out;
}

typedef struct {
    enum { SLICED, REVERSED, STRIDED, PERMUTED } how;
    size_t n, inner_length, amount;
    size_t *places; /* Distinct elements of the inner iterator. */
} View;

static View random_view(size_t n)
{
    View view = {(int)choose(4), n, n, 1 + random_below(3), ascending(n)};
    describe("%s(", (const char *[]){"sliced", "reversed", "strided", "permuted"}[view.how]);
    if (view.how == SLICED || view.how == PERMUTED)
        view.inner_length += view.amount + random_below(2);
    if (view.how == STRIDED && n)
        view.inner_length = n * view.amount - random_below(view.amount);
    for (size_t i = 0; i < n; i++) {
        const size_t swapped = view.how == PERMUTED ? random_below(i + 1) : i;
        view.places[i] = view.places[swapped];
        view.places[swapped] = view.how == REVERSED  ? n - 1 - i
                               : view.how == STRIDED ? i * view.amount
                                                     : i + view.amount;
    }
    return view;
}

static rj_iter seen_through(const View *view, rj_iter inner)
{
    describe(", %zu)", view->amount);
    switch (view->how) {
    case SLICED:
        return rj_sliced(inner, view->amount, view->n);
    case REVERSED:
        return rj_reversed(inner);
    case STRIDED:
        return rj_strided(inner, view->amount);
    default:
        return rj_permuted(inner, input(view->places, view->n));
    }
}

/* ---- Inputs ---- */

rj_iter constant_of(rj_kind kind, Number x)
{
    Number *bytes = host_array(Number, 1);
    store(kind, bytes, x);
    return rj_constant_of(type_of_kind(kind), bytes);
}

static const Output *shared;

void share_array(const Output *out)
{
    shared = out;
}

/* It starts where the output does, or anywhere. */
static Input overlapping_input(size_t n)
{
    const rj_type type = type_of_kind(shared->kinds[0]);
    const size_t latest = shared->length - n;
    const bool together = random_below(2) && n && rj_length(shared->it) && shared->places[0] <= latest;
    const size_t first = together ? shared->places[0] : random_below(latest + 1);
    const Input in = {rj_array_of(type, shared->memory + first * type.size, n, type.size, true), shared->kinds[0],
                      host_array(Number, n)};
    describe("the output's array from %zu", first);
    for (size_t i = 0; i < n; i++)
        in.values[i] = shared->contents[first + i];
    return in;
}

static Input array_input(size_t n)
{
    const bool overlaps = shared && !choose(3);
    if (overlaps && n <= shared->length)
        return overlapping_input(n);
    const Output array = random_leaf(n, overlaps ? shared->kinds[0] : choose_kind());
    const Input in = {array.it, array.kind, host_array(Number, n)};
    for (size_t i = 0; i < n; i++)
        in.values[i] = array.contents[array.places[i]];
    return in;
}

static Input constant_input(size_t n)
{
    const rj_kind kind = choose_kind();
    const Number x = *random_numbers(kind, 1);
    const Input in = {rj_sliced(constant_of(kind, x), 0, n), kind, host_array(Number, n)};
    describe("constant((%s)%Lg)", kind_name(kind), creall(x));
    for (size_t i = 0; i < n; i++)
        in.values[i] = x;
    return in;
}

static Input counting_input(size_t n)
{
    const rj_kind kind = choose_from(rj_kind, RJ_I32, RJ_U32, RJ_I64, RJ_U64, RJ_F32, RJ_F64, RJ_BF16, RJ_I128,
                                     RJ_U128, RJ_COMPLEX_F64);
    const int first = 100000000 + (int)random_below(9) * 8;
    const int step = (int)random_below(7) - 3;
    const rj_iter counter = rj_counting_by(constant_of(kind, first), rj_constant(step));
    const Input in = {rj_sliced(counter, 0, n), kind, host_array(Number, n)};
    describe("counting((%s)%d, %d)", kind_name(kind), first, step);
    for (size_t i = 0; i < n; i++)
        in.values[i] = convert(first + (long double)i * step, RJ_I64, kind);
    return in;
}

static Input viewed_input(size_t n, int depth)
{
    const View view = random_view(n);
    const Input inner = random_input(view.inner_length, depth);
    const Input in = {seen_through(&view, inner.it), inner.kind, host_array(Number, n)};
    for (size_t i = 0; i < n; i++)
        in.values[i] = inner.values[view.places[i]];
    return in;
}

Input converted_to(Input in, size_t n, rj_kind kind)
{
    if (kind == in.kind)
        return in;
    describe(" as %s", kind_name(kind));
    for (size_t i = 0; i < n; i++)
        in.values[i] = convert(in.values[i], in.kind, kind);
    return (Input){rj_converted(in.it, kind), kind, in.values};
}

static Input converted_input(size_t n, int depth)
{
    const rj_kind kind = choose_kind();
    return converted_to(random_input(n, depth), n, kind);
}

static Input unary_input(size_t n, int depth)
{
    const rj_operator op = choose_from(rj_operator, RJ_NEGATE, RJ_ABS, RJ_SQUARE, RJ_NONZERO, RJ_LOGICAL_NOT);
    describe("builtin %d of ", op);
    Input in = random_input(n, depth);
    if (op == RJ_ABS)
        in = converted_to(in, n, real_kind(in.kind));
    for (size_t i = 0; i < n; i++)
        in.values[i] = apply(op, in.values[i], in.kind, in.values[i], in.kind);
    return (Input){rj_transformed(in.it, rj_builtin(op)), result_kind(op, in.kind, in.kind), in.values};
}

static rj_operator choose_binary(rj_kind a, rj_kind b)
{
    if (is_complex(common_kind(a, b)))
        return choose_from(rj_operator, RJ_EQUAL_TO, RJ_NOT_EQUAL_TO, RJ_LOGICAL_AND, RJ_PLUS, RJ_MINUS,
                           RJ_MULTIPLIES);
    if (!choose(3))
        return choose_from(rj_operator, RJ_EQUAL_TO, RJ_NOT_EQUAL_TO, RJ_LESS, RJ_LESS_EQUAL, RJ_GREATER,
                           RJ_GREATER_EQUAL, RJ_LOGICAL_AND, RJ_LOGICAL_OR);
    if (!is_float(common_kind(a, b)) && !choose(3))
        return choose_from(rj_operator, RJ_BIT_AND, RJ_BIT_OR, RJ_BIT_XOR);
    return choose_from(rj_operator, RJ_PLUS, RJ_MINUS, RJ_MULTIPLIES, RJ_MIN, RJ_MAX);
}

static Input binary_input(size_t n, int depth)
{
    describe("zip(");
    const Input a = random_input(n, depth);
    describe(", ");
    const Input b = random_input(n, 0);
    const rj_operator op = choose_binary(a.kind, b.kind);
    describe(") by builtin %d", op);
    for (size_t i = 0; i < n; i++)
        a.values[i] = apply(op, a.values[i], a.kind, b.values[i], b.kind);
    return (Input){rj_transformed(rj_zip(a.it, b.it), rj_builtin(op)), result_kind(op, a.kind, b.kind), a.values};
}

static Input function_input(size_t n, int depth)
{
    const uint8_t salt = (uint8_t)random_bits();
    describe("scramble of ");
    const Input in = random_input(n, depth);
    for (size_t i = 0; i < n; i++)
        in.values[i] = scramble((uint32_t)convert(in.values[i], in.kind, RJ_U32), salt);
    return (Input){rj_transformed(in.it, rj_bind(rj_fn(scramble), rj_constant(salt))), RJ_I16, in.values};
}

Input random_input(size_t n, int depth)
{
    typedef Input (*Leaf)(size_t);
    typedef Input (*Adaptor)(size_t, int);
    static const Leaf leaves[] = {array_input, array_input,    array_input,
                                  array_input, constant_input, counting_input};
    static const Adaptor adaptors[] = {viewed_input, viewed_input, converted_input, unary_input,
                                       binary_input, binary_input, function_input};
    return depth && choose(4) ? adaptors[choose(COUNT(adaptors))](n, depth - 1) : leaves[choose(COUNT(leaves))](n);
}

/* ---- Outputs ---- */

static Output converted_output(size_t n, int depth)
{
    const rj_kind kind = choose_kind();
    describe("(%s)", kind_name(kind));
    Output out = random_output(n, depth, true);
    out.it = rj_converted(out.it, kind);
    out.kind = out.kinds[++out.conversions] = kind;
    return out;
}

static Output negated_output(size_t n, int depth)
{
    describe("negated ");
    Output out = random_output(n, depth, true);
    out.it = rj_transformed_output(out.it, rj_fn(negated));
    out.kind = out.kinds[++out.conversions] = RJ_F64;
    out.negates[out.conversions] = true;
    return out;
}

/* `kind` is that of its array. */
static Output output_tree(size_t n, int depth, bool may_convert, rj_kind kind)
{
    assert_in_range(depth, 0, MOST_CONVERSIONS - 1);
    if (!depth || choose(2))
        return random_leaf(n, kind);
    if (may_convert && !choose(3))
        return (choose(3) ? converted_output : negated_output)(n, depth - 1);
    const View view = random_view(n);
    Output out = output_tree(view.inner_length, depth - 1, may_convert, kind);
    out.it = seen_through(&view, out.it);
    for (size_t i = 0; i < n; i++)
        view.places[i] = out.places[view.places[i]];
    out.places = view.places;
    return out;
}

Output random_output(size_t n, int depth, bool may_convert)
{
    return output_tree(n, depth, may_convert, choose_kind());
}

Output random_real_output(size_t n, int depth)
{
    return output_tree(n, depth, false, choose_real_kind());
}

void expect(Output *out, size_t i, Number x, rj_kind kind)
{
    for (int k = out->conversions; k >= 0; kind = out->kinds[k--]) {
        x = convert(x, kind, out->kinds[k]);
        if (out->negates[k])
            x = -creall(x);
    }
    out->contents[out->places[i]] = x;
}

static bool are_same(long double got, long double want)
{
    return isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want);
}

void check_output(const Output *out)
{
    const size_t size = type_of_kind(out->kinds[0]).size;
    const char *bytes = fetched(out->memory, out->length * size);
    for (size_t i = 0; i < out->length; i++) {
        const Number got = load(out->kinds[0], bytes + i * size);
        const Number want = out->contents[i];
        if (!are_same(creall(got), creall(want)) || !are_same(cimagl(got), cimagl(want)))
            fail_msg("%s\nItem %zu of the output's array is (%.20Lg, %.20Lg), not (%.20Lg, %.20Lg).", description(),
                     i, creall(got), cimagl(got), creall(want), cimagl(want));
    }
}
