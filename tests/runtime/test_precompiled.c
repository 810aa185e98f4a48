/* Every row of the precompiled table in docs/dispatch.md, in a process that has no NVRTC.
 * The data are small whole numbers, which every type holds and adds exactly, so doubles give the right answers. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/harness/short_floats.h"

enum { N = 20011, SHORT_SORT = 700, LONG_SORT = 4500017 };

__attribute__((constructor)) static void hide_nvrtc(void)
{
    setenv("RAMJET_NVRTC", "/no/such/libnvrtc.so", 1);
}

/* Skips the test unless a table serves this card: one of its major version, and of its minor version or an earlier
 * one. The build lists its architectures in ARCHITECTURES, each between commas. */
static void need_the_table(void)
{
    int (*attribute)(int *, int, int);
    int major;
    int minor;
    *(void **)&attribute = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDeviceGetAttribute");
    assert_int_equal(attribute(&major, 75, 0) | attribute(&minor, 76, 0), 0);
    for (; minor >= 0; minor--) {
        char listed[32];
        snprintf(listed, sizeof listed, ",%d%d,", major, minor);
        if (strstr(ARCHITECTURES, listed))
            return;
    }
    skip();
}

#define assert_precompiled(call) \
    do { \
        assert_ok(call); \
        assert_int_equal(rj_last_route(rj), RJ_ROUTE_PRECOMPILED); \
    } while (0)

/* ---- Arrays of any kind, in host memory ---- */

typedef struct {
    rj_kind kind;
    void *at;
    rj_iter it;
} Numbers;

#define KINDS(X) \
    X(RJ_BOOL, bool) \
    X(RJ_I8, int8_t) \
    X(RJ_U8, uint8_t) \
    X(RJ_I32, int32_t) X(RJ_U32, uint32_t) X(RJ_I64, int64_t) X(RJ_U64, uint64_t) X(RJ_F32, float) X(RJ_F64, double)

static Numbers numbers(rj_kind kind, const int32_t *values, size_t n)
{
    Numbers made = {.kind = kind, .at = host_array(uint64_t, n)};
#define MAKE(K, T) \
    for (size_t i = 0; kind == K && values && i < n; i++) \
        ((T *)made.at)[i] = (T)values[i]; \
    if (kind == K) \
        made.it = rj_array((T *)made.at, n);
    KINDS(MAKE)
    return made;
}

static double item(const Numbers *array, size_t i)
{
#define READ(K, T) \
    if (array->kind == K) \
        return (double)((T *)array->at)[i];
    KINDS(READ)
    return -1;
}

static double combine(rj_operator op, double a, double b)
{
    return op == RJ_PLUS ? a + b : (op == RJ_MIN) == (b < a) ? b : a;
}

/* ---- The rows. `values` are what `in` reads. ---- */

static void check_totals(rj_kind kind, rj_iter in, const int32_t *values, size_t n, rj_operator op)
{
    const Numbers total = numbers(kind, NULL, 1);
    const Numbers inclusive = numbers(kind, NULL, n);
    const Numbers exclusive = numbers(kind, NULL, n);
    assert_precompiled(rj_reduce(rj, in, rj_constant(7), rj_builtin(op), total.it));
    assert_precompiled(rj_inclusive_scan(rj, in, inclusive.it, rj_builtin(op)));
    assert_precompiled(rj_exclusive_scan(rj, in, exclusive.it, rj_constant(7), rj_builtin(op)));
    double from_init = 7;
    double so_far = values[0];
    for (size_t i = 0; i < n; i++) {
        if (i)
            so_far = combine(op, so_far, values[i]);
        assert_true(item(&inclusive, i) == so_far && item(&exclusive, i) == from_init);
        from_init = combine(op, from_init, values[i]);
    }
    assert_true(item(&total, 0) == from_init);
}

static void check_totals_by_key(rj_kind kind, rj_iter in, const int32_t *values, rj_operator op)
{
    const int32_t *runs = random_runs(N, 9);
    for (rj_kind key_kind = RJ_I32; key_kind <= RJ_U64; key_kind++) {
        const Numbers keys = numbers(key_kind, runs, N);
        const Numbers heads = numbers(key_kind, NULL, N);
        const Numbers inclusive = numbers(kind, NULL, N);
        const Numbers exclusive = numbers(kind, NULL, N);
        const Numbers totals = numbers(kind, NULL, N);
        size_t count = 0;
        assert_precompiled(rj_inclusive_scan_by_key(rj, keys.it, in, inclusive.it, rj_equal_to, rj_builtin(op)));
        assert_precompiled(
            rj_exclusive_scan_by_key(rj, keys.it, in, exclusive.it, rj_constant(7), rj_equal_to, rj_builtin(op)));
        assert_precompiled(
            rj_reduce_by_key(rj, keys.it, in, heads.it, totals.it, rj_equal_to, rj_builtin(op), &count));
        assert_int_equal(count, runs[N - 1] + 1);
        double so_far = 0;
        for (size_t i = 0; i < N; i++) {
            const bool head = !i || runs[i - 1] != runs[i];
            assert_true(item(&exclusive, i) == (head ? 7 : combine(op, 7, so_far)));
            so_far = head ? values[i] : combine(op, so_far, values[i]);
            assert_true(item(&inclusive, i) == so_far);
            if (i + 1 == N || runs[i + 1] != runs[i])
                assert_true(item(&heads, runs[i]) == runs[i] && item(&totals, runs[i]) == so_far);
        }
    }
}

static void check_sums_by_segment(rj_kind kind, rj_kind offset_kind)
{
    const int32_t *values = random_integers(N, 100);
    const int32_t bounds[] = {0, 5, 5, 9000, N};
    const Numbers in = numbers(kind, values, N);
    const Numbers sums = numbers(kind, NULL, 4);
    const Numbers scanned = numbers(kind, NULL, N);
    const rj_iter segments = rj_offsets(numbers(offset_kind, bounds, 5).it);
    assert_precompiled(rj_segmented_reduce(rj, segments, in.it, sums.it, rj_constant(0), rj_plus));
    assert_precompiled(rj_segmented_inclusive_scan(rj, segments, in.it, scanned.it, rj_plus));
    for (size_t s = 0; s < 4; s++) {
        double sum = 0;
        for (int32_t i = bounds[s]; i < bounds[s + 1]; i++)
            assert_true(item(&scanned, i) == (sum += values[i]));
        assert_true(item(&sums, s) == sum);
    }
}

static void check_find(rj_kind kind)
{
    int32_t *values = host_array(int32_t, N);
    size_t index = 0;
    values[12345] = values[N - 1] = 1;
    assert_precompiled(rj_find_if(rj, numbers(kind, values, N).it, rj_nonzero, &index));
    assert_int_equal(index, 12345);
}

/* `from` holds each key's old place, so it shows that the sort is stable and loses nothing. */
static void check_order(const int32_t *values, const Numbers *from, size_t n, rj_operator before)
{
    for (size_t i = 1; i < n; i++) {
        const size_t a = (size_t)item(from, i - 1);
        const size_t b = (size_t)item(from, i);
        assert_true(a < n && b < n &&
                    (values[a] == values[b] ? a < b : (values[a] < values[b]) == (before == RJ_LESS)));
    }
}

static void check_sorts(rj_kind kind, size_t n, rj_operator before)
{
    int32_t *values = random_integers(n, 5000);
    int32_t *places = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++)
        places[i] = (int32_t)i;
    const Numbers sorted = numbers(kind, values, n);
    const Numbers order = numbers(RJ_U64, NULL, n);
    assert_precompiled(rj_argsort(rj, sorted.it, order.it, rj_builtin(before)));
    check_order(values, &order, n, before);
    assert_precompiled(rj_sort(rj, sorted.it, rj_builtin(before)));
    for (size_t i = 0; i < n; i++)
        assert_true(item(&sorted, i) == values[(size_t)item(&order, i)]);
    for (rj_kind value_kind = RJ_F32; value_kind <= RJ_F64; value_kind++) {
        const Numbers keys = numbers(kind, values, n);
        const Numbers from = numbers(value_kind, places, n);
        assert_precompiled(rj_sort_by_key(rj, keys.it, from.it, rj_builtin(before)));
        check_order(values, &from, n, before);
        assert_memory_equal(keys.at, sorted.at, n * sizeof(uint64_t));
    }
}

static void check_computed_inputs(rj_kind kind)
{
    enum { COUNTED = 5003 };
    int32_t *threes = host_array(int32_t, N);
    int32_t *counted = host_array(int32_t, N);
    for (size_t i = 0; i < N; i++) {
        threes[i] = 3;
        counted[i] = (int32_t)i + 3;
    }
    const rj_iter three = rj_converted(rj_constant(3), kind);
    const rj_iter counter = rj_counting_by(three, rj_constant(1));
    const Numbers filled = numbers(kind, NULL, N);
    const Numbers copied = numbers(kind, NULL, N);
    assert_precompiled(rj_fill(rj, filled.it, rj_constant(3)));
    assert_precompiled(rj_copy(rj, counter, copied.it));
    for (size_t i = 0; i < N; i++)
        assert_true(item(&filled, i) == 3 && item(&copied, i) == counted[i]);
    check_totals(kind, rj_sliced(three, 0, N), threes, N, RJ_PLUS);
    check_totals(kind, rj_sliced(counter, 0, COUNTED), counted, COUNTED, RJ_PLUS);
    check_totals_by_key(kind, three, threes, RJ_PLUS);
}

static void check_rows(rj_kind kind)
{
    static const rj_operator operators[] = {RJ_PLUS, RJ_MIN, RJ_MAX};
    need_the_table();
    for (size_t k = 0; k < COUNT(operators); k++) {
        const int32_t *values = random_integers(N, 500);
        check_totals(kind, numbers(kind, values, N).it, values, N, operators[k]);
        check_totals_by_key(kind, numbers(kind, values, N).it, values, operators[k]);
    }
    check_sums_by_segment(kind, RJ_I32);
    check_sums_by_segment(kind, RJ_U64);
    check_find(kind);
    check_computed_inputs(kind);
    check_sorts(kind, SHORT_SORT, RJ_LESS);
    check_sorts(kind, SHORT_SORT, RJ_GREATER);
    check_sorts(kind, N, RJ_LESS);
    check_sorts(kind, N, RJ_GREATER);
    if (running_on(ON_CARD) || running_in_full()) {
        check_sorts(kind, LONG_SORT, RJ_LESS);
        check_sorts(kind, LONG_SORT, RJ_GREATER);
    }
}

#define ROWS_OF(name, kind, where) \
    TEST_ON(where, every_row_of_##name##_is_precompiled) \
    { \
        check_rows(kind); \
    }
ROWS_OF(float, RJ_F32, ON_GPU)
ROWS_OF(double, RJ_F64, ON_GPU | SLOW)
ROWS_OF(int32, RJ_I32, ON_GPU | SLOW)
ROWS_OF(uint32, RJ_U32, ON_GPU | SLOW)
ROWS_OF(int64, RJ_I64, ON_GPU | SLOW)
ROWS_OF(uint64, RJ_U64, ON_GPU | SLOW)

/* ---- Half and bfloat16, of which whole numbers from 0 up are ordered as their bits ---- */

static uint16_t *short_numbers(rj_kind kind, size_t n, size_t limit)
{
    uint16_t *table = host_array(uint16_t, limit);
    uint16_t *bits = host_array(uint16_t, n);
    for (size_t k = 0; k < limit; k++)
        table[k] = short_bits(kind, k);
    for (size_t i = 0; i < n; i++)
        bits[i] = table[random_below(limit)];
    return bits;
}

static void check_short_sums(rj_kind kind)
{
    const uint16_t *bits = short_numbers(kind, N, 4);
    const rj_iter in = short_array(kind, bits, N);
    uint16_t *narrow = host_array(uint16_t, N + 1);
    float *wide = host_array(float, N + 1);
    assert_precompiled(rj_exclusive_scan(rj, in, short_array(kind, narrow, N), rj_constant(0), rj_plus));
    assert_precompiled(rj_reduce(rj, in, rj_constant(0), rj_plus, short_array(kind, narrow + N, 1)));
    assert_precompiled(rj_inclusive_scan(rj, in, rj_array(wide, N), rj_plus));
    assert_precompiled(rj_reduce(rj, in, rj_constant(0), rj_plus, rj_scalar(wide + N)));
    double sum = 0;
    for (size_t i = 0; i < N; i++) {
        sum += short_value(kind, bits[i]);
        assert_true(wide[i] == sum && narrow[i + 1] == short_bits(kind, sum));
    }
    assert_true(wide[N] == sum);
}

static void check_short_sorts(rj_kind kind, size_t n, rj_operator before)
{
    enum { K = 20 };
    const uint16_t *bits = short_numbers(kind, n, 200);
    uint16_t *sorted = fetched(bits, n);
    uint16_t *keys = fetched(bits, n);
    int32_t *from = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++)
        from[i] = (int32_t)i;
    assert_precompiled(rj_sort(rj, short_array(kind, sorted, n), rj_builtin(before)));
    assert_precompiled(rj_sort_by_key(rj, short_array(kind, keys, n), rj_array(from, n), rj_builtin(before)));
    for (size_t i = 0; i < n; i++) {
        assert_true(keys[i] == sorted[i] && keys[i] == bits[from[i]]);
        assert_true(!i || (keys[i] == keys[i - 1] ? from[i] > from[i - 1]
                                                  : (keys[i] > keys[i - 1]) == (before == RJ_LESS)));
    }

    uint16_t top[2][K];
    const rj_iter in = short_array(kind, bits, n);
    assert_precompiled(rj_top_k(rj, in, short_array(kind, top[0], K), rj_builtin(before)));
    assert_precompiled(
        rj_segmented_top_k(rj, rj_rows(1, n), in, short_array(kind, top[1], K), K, rj_builtin(before)));
    assert_items(top[0], sorted, K);
    assert_items(top[1], sorted, K);
}

static void check_short_rows(rj_kind kind)
{
    need_the_table();
    check_short_sums(kind);
    check_short_sorts(kind, SHORT_SORT, RJ_LESS);
    check_short_sorts(kind, N, RJ_GREATER);
    if (running_on(ON_CARD) || running_in_full()) {
        check_short_sorts(kind, SHORT_SORT, RJ_GREATER);
        check_short_sorts(kind, N, RJ_LESS);
        check_short_sorts(kind, 110000, RJ_LESS);
        check_short_sorts(kind, LONG_SORT, RJ_GREATER);
    }
}

TEST_ON(ON_GPU | SLOW, every_row_of_half_is_precompiled)
{
    check_short_rows(RJ_F16);
}

TEST_ON(ON_CARD, every_row_of_bfloat16_is_precompiled)
{
    check_short_rows(RJ_BF16);
}

TEST_ON(ON_GPU, finding_in_bytes_and_copying_indices_are_precompiled)
{
    need_the_table();
    check_find(RJ_BOOL);
    check_find(RJ_I8);
    check_find(RJ_U8);
    size_t indices[3];
    assert_precompiled(rj_copy(rj, rj_indices(3), ALL(indices)));
    assert_values(indices, 0, 1, 2);
}

TEST_ON(ON_GPU, a_masked_copy_of_bytes_is_precompiled)
{
    need_the_table();
    uint8_t from[] = {1, 2, 3};
    uint8_t mask[] = {9, 0, 1};
    uint8_t to[] = {7, 7, 7};
    assert_precompiled(rj_transform_where(rj, ALL(from), ALL(mask), ALL(to), rj_identity));
    assert_values(to, 1, 7, 3);
}

TEST_ON(ON_GPU, the_typed_built_ins_reach_the_precompiled_kernels)
{
    need_the_table();
    float values[] = {3, 1, 2};
    float sums[3];
    assert_precompiled(rj_sort(rj, ALL(values), rj_fn(rj_less_f32)));
    assert_precompiled(rj_inclusive_scan(rj, ALL(values), ALL(sums), rj_fn(rj_plus_f32)));
    assert_values(sums, 1, 3, 6);
}

TEST_ON(ON_GPU, a_job_that_is_not_precompiled_says_that_it_needs_nvrtc)
{
    int16_t values[] = {3, 1, 2};
    assert_refused(rj_inclusive_scan(rj, ALL(values), ALL(values), rj_bit_xor), RJ_ERROR_UNAVAILABLE, "NVRTC",
                   "RAMJET_NVRTC");
    assert_values(values, 3, 1, 2);
}
