/* Each algorithm agrees with a plain serial loop, for random iterator trees, types, operators and lengths. */
#include "tests/harness/operators.h"
#include "tests/model/property.h"

#include <stdlib.h>

/* An associative operator, and its accumulator. */
typedef struct {
    rj_functor functor;
    rj_kind kind;
    rj_operator builtin;
    bool composes; /* It is no built-in, but compose32 or compose64. */
} Fold;

/* Sums of floats depend on the order of addition, so real floats get the extrema only, and complex ones neither. */
static Fold random_fold(rj_kind in, rj_kind out)
{
    if (choose(2) || is_complex(in)) {
        const bool wide = choose(2);
        describe(", compose%d", wide ? 64 : 32);
        return (Fold){wide ? rj_fn(compose64) : rj_fn(compose32), wide ? RJ_U64 : RJ_U32, .composes = true};
    }
    const rj_kind kind = common_kind(in, out);
    const rj_operator op = is_float(kind) || !choose(3)
                               ? choose_from(rj_operator, RJ_MIN, RJ_MAX)
                               : choose_from(rj_operator, RJ_PLUS, RJ_PLUS, RJ_MULTIPLIES, RJ_BIT_XOR, RJ_BIT_OR);
    describe(", builtin %d", op);
    return (Fold){rj_builtin(op), op == RJ_MIN || op == RJ_MAX ? common_kind(in, in) : kind, op, false};
}

/* An extreme compares its init by value, so it gets one that the accumulator holds. */
static Input some_init(const Fold *fold, int depth)
{
    const Input init = some_input(1, depth);
    return fold->builtin == RJ_MIN || fold->builtin == RJ_MAX ? converted_to(init, 1, fold->kind) : init;
}

static Number combine(const Fold *fold, Number a, Number b)
{
    if (!fold->composes)
        return apply(fold->builtin, a, fold->kind, b, fold->kind);
    return fold->kind == RJ_U64 ? compose64((uint64_t)a, (uint64_t)b) : compose32((uint32_t)a, (uint32_t)b);
}

static Number operand(const Fold *fold, const Input *in, size_t i)
{
    return convert(in->values[i], in->kind, fold->kind);
}

static void try_copy(size_t n)
{
    Output x = some_output(n + 1, true);
    Output y = some_output(n + 1, true);
    share_array(&x);
    const Input a = some_input(n, DEPTH - 1);
    const Input b = some_input(n, 0);
    for (size_t i = 0; i < n; i++) {
        expect(&x, i, a.values[i], a.kind);
        expect(&y, i, b.values[i], b.kind);
    }
    check_call(rj_copy(rj, rj_zip(a.it, b.it), rj_zip(x.it, y.it)), &x);
    check_output(&y);
}

static void try_reduce(size_t n)
{
    Output out = some_output(1 + n * random_below(2), true);
    share_array(&out);
    const Input in = some_input(n, DEPTH);
    const Fold fold = random_fold(in.kind, out.kind);
    const Input init = some_init(&fold, 1);
    Number total = operand(&fold, &init, 0);
    for (size_t i = 0; i < n; i++)
        total = combine(&fold, total, operand(&fold, &in, i));
    expect(&out, 0, total, fold.kind);
    check_call(rj_reduce(rj, in.it, init.it, fold.functor, out.it), &out);
}

static void try_scan(size_t n)
{
    Output out = some_output(n + random_below(2), true);
    share_array(&out);
    const Input in = some_input(n, DEPTH);
    const Fold fold = random_fold(in.kind, out.kind);
    const Input init = some_init(&fold, 0);
    const bool exclusive = choose(2);
    describe(exclusive ? ", exclusive" : ", inclusive");
    Number total = operand(&fold, &init, 0);
    for (size_t i = 0; i < n; i++) {
        const Number before = total;
        total = combine(&fold, total, operand(&fold, &in, i));
        expect(&out, i, exclusive ? before : total, fold.kind);
    }
    check_call((exclusive ? rj_exclusive_scan : rj_inclusive_scan_from)(rj, in.it, out.it, init.it, fold.functor),
               &out);
}

/* The accumulator is a struct, with whatever padding its members need. */
static void try_scan_of_pairs(size_t n)
{
    Output out[] = {some_output(n, true), some_output(n, true)};
    share_array(&out[1]);
    const Input in[] = {some_input(n, 1), some_input(n, 1)};
    const Fold folds[] = {random_fold(in[0].kind, out[0].kind), random_fold(in[1].kind, out[1].kind)};
    for (size_t k = 0; k < COUNT(in); k++) {
        Number total = 0;
        for (size_t i = 0; i < n; i++) {
            const Number x = operand(&folds[k], &in[k], i);
            total = i ? combine(&folds[k], total, x) : x;
            expect(&out[k], i, total, folds[k].kind);
        }
    }
    const rj_functor both = rj_members(folds[0].functor, folds[1].functor);
    check_call(rj_inclusive_scan(rj, rj_zip(in[0].it, in[1].it), rj_zip(out[0].it, out[1].it), both), &out[0]);
    check_output(&out[1]);
}

/* One of these is no equivalence, and so shows which key is the previous one. */
static rj_operator random_same(const Input *keys)
{
    const rj_operator same =
        is_complex(keys->kind) ? RJ_EQUAL_TO : choose_from(rj_operator, RJ_EQUAL_TO, RJ_LESS_EQUAL);
    describe(", same by builtin %d", same);
    return same;
}

static bool starts_run(const Input *keys, size_t i, rj_operator same)
{
    return !i || !apply(same, keys->values[i - 1], keys->kind, keys->values[i], keys->kind);
}

static void try_scan_by_key(size_t n)
{
    Output out = some_output(n, true);
    share_array(&out);
    const Input keys = some_input(n, 1);
    const Input in = some_input(n, DEPTH - 1);
    const Fold fold = random_fold(in.kind, out.kind);
    const Input init = some_init(&fold, 0);
    const rj_operator same = random_same(&keys);
    const bool exclusive = choose(2);
    describe(exclusive ? ", exclusive" : ", inclusive");
    Number total = 0;
    for (size_t i = 0; i < n; i++) {
        const bool head = starts_run(&keys, i, same);
        const Number before = head ? operand(&fold, &init, 0) : total;
        const Number x = operand(&fold, &in, i);
        total = head && !exclusive ? x : combine(&fold, before, x);
        expect(&out, i, exclusive ? before : total, fold.kind);
    }
    check_call(exclusive
                   ? rj_exclusive_scan_by_key(rj, keys.it, in.it, out.it, init.it, rj_builtin(same), fold.functor)
                   : rj_inclusive_scan_by_key(rj, keys.it, in.it, out.it, rj_builtin(same), fold.functor),
               &out);
}

static void try_reduce_by_key(size_t n)
{
    Output out = some_output(n, true);
    share_array(&out);
    const Input keys = some_input(n, 1);
    const Input in = some_input(n, DEPTH - 1);
    const rj_operator same = random_same(&keys);
    size_t runs = 0;
    size_t count = SIZE_MAX;
    for (size_t i = 0; i < n; i++)
        runs += starts_run(&keys, i, same);
    Output firsts = some_output(runs + random_below(2), true);
    const Fold fold = random_fold(in.kind, out.kind);
    Number total = 0;
    for (size_t i = 0, started = 0; i < n; i++) {
        const bool head = starts_run(&keys, i, same);
        if (head)
            expect(&firsts, started++, keys.values[i], keys.kind);
        total = head ? operand(&fold, &in, i) : combine(&fold, total, operand(&fold, &in, i));
        expect(&out, started - 1, total, fold.kind);
    }
    check_call(rj_reduce_by_key(rj, keys.it, in.it, firsts.it, out.it, rj_builtin(same), fold.functor, &count),
               &out);
    check_output(&firsts);
    check_size(count, runs);
}

static void try_find(size_t n)
{
    const Input in = some_input(n, DEPTH);
    const rj_kind kind = choose(2) ? in.kind : choose_kind();
    const rj_operator op = is_complex(common_kind(in.kind, kind))
                               ? RJ_EQUAL_TO
                               : choose_from(rj_operator, RJ_EQUAL_TO, RJ_GREATER, RJ_LESS);
    const Number sought = n ? convert(in.values[random_below(n)], in.kind, kind) : 0;
    describe(", builtin %d with (%s)%Lg", op, kind_name(kind), creall(sought));
    size_t want = 0;
    size_t index = SIZE_MAX;
    while (want < n && !apply(op, in.values[want], in.kind, sought, kind))
        want++;
    check_call(rj_find_if(rj, in.it, rj_bind(rj_builtin(op), constant_of(kind, sought)), &index), NULL);
    check_size(index, want);
}

typedef struct {
    Number rank, key, value;
    size_t index;
} Pair;

static int by_rank_then_index(const void *left, const void *right, void *descending)
{
    const Pair *a = left;
    const Pair *b = right;
    const int order = goes_before(b->rank, a->rank) - goes_before(a->rank, b->rank);
    return order ? (*(bool *)descending ? -order : order) : (a->index > b->index) - (a->index < b->index);
}

RJ_FUNCTION(uint8_t, low_bits, (int64_t x), { return x & 15; });

static void try_sort(size_t n)
{
    Output keys = some_real_output(n);
    Output values = some_output(n, false);
    bool descending = choose(2);
    const bool coarse = choose(2);
    describe(", %s%s", descending ? "descending" : "ascending", coarse ? " by low bits" : "");
    Pair *pairs = host_array(Pair, n);
    for (size_t i = 0; i < n; i++) {
        const Number key = keys.contents[keys.places[i]];
        const Number rank = coarse ? low_bits((int64_t)convert(key, keys.kind, RJ_I64)) : key;
        pairs[i] = (Pair){rank, key, values.contents[values.places[i]], i};
    }
    qsort_r(pairs, n, sizeof *pairs, by_rank_then_index, &descending);
    for (size_t i = 0; i < n; i++) {
        expect(&keys, i, pairs[i].key, keys.kind);
        expect(&values, i, pairs[i].value, values.kind);
    }
    const rj_functor order = descending ? rj_greater : rj_less;
    check_call(rj_sort_by_key(rj, keys.it, values.it, coarse ? rj_by(rj_fn(low_bits), order) : order), &keys);
    check_output(&values);
}

/* The keys say only which input has the next value. */
static void try_merge(size_t n)
{
    const size_t lengths[] = {n / 3, n - n / 3};
    Output out = some_output(n, true);
    share_array(&out);
    const Input a = some_input(lengths[0], DEPTH - 1);
    const Input b = some_input(lengths[1], 1);
    const int32_t *x = random_runs(lengths[0], 2);
    const int32_t *y = random_runs(lengths[1], 4);
    for (size_t i = 0, j = 0; i + j < n;) {
        const bool second = i == lengths[0] || (j < lengths[1] && y[j] < x[i]);
        expect(&out, i + j, second ? convert(b.values[j], b.kind, a.kind) : a.values[i], a.kind);
        i += !second;
        j += second;
    }
    check_call(rj_merge_by_key(rj, input(x, lengths[0]), input(y, lengths[1]), a.it, rj_converted(b.it, a.kind),
                               rj_discard(), out.it, rj_less),
               &out);
}

static void try_scatter_reduce(size_t n)
{
    const size_t bins = 1 + random_below(n / 4 + 1);
    Output out = some_output(bins, true);
    share_array(&out);
    const Input in = some_input(n, DEPTH - 1);
    const Fold fold = random_fold(in.kind, out.kind);
    const Input init = some_init(&fold, 0);
    const int32_t *map = random_integers(n, bins);
    Number *totals = host_array(Number, bins);
    for (size_t k = 0; k < bins; k++)
        totals[k] = operand(&fold, &init, 0);
    for (size_t i = 0; i < n; i++)
        totals[map[i]] = combine(&fold, totals[map[i]], operand(&fold, &in, i));
    for (size_t k = 0; k < bins; k++)
        expect(&out, k, totals[k], fold.kind);
    check_call(rj_scatter_reduce(rj, in.it, input(map, n), out.it, init.it, fold.functor), &out);
}

PROPERTY(copy_matches_a_loop, try_copy)
PROPERTY(reduce_matches_a_loop, try_reduce)
PROPERTY(scan_matches_a_loop, try_scan)
PROPERTY(scan_of_pairs_matches_two_loops, try_scan_of_pairs)
PROPERTY(scan_by_key_matches_a_loop, try_scan_by_key)
PROPERTY(reduce_by_key_matches_a_loop, try_reduce_by_key)
PROPERTY(find_matches_a_loop, try_find)
PROPERTY(sort_matches_a_loop, try_sort)

SLOW_TEST(merge_matches_a_loop)
{
    try_shapes(try_merge);
}

SLOW_TEST(scatter_reduce_matches_a_loop)
{
    try_shapes(try_scatter_reduce);
}
