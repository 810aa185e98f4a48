/* Each family of algorithms gives on half, bfloat16, complex and 128-bit numbers what it gives on doubles. The data
 * are small whole numbers, so every sum is exact. Each call is several kernels, so the stand-in runs only a few. */
#include <string.h>

#include "tests/harness/harness.h"

enum { N = 6000, VALUES = 50, SEGMENTS = 20, BINS = 10 };

typedef struct {
    rj_iter x, y, sorted, other_sorted; /* Of the kind that is tested. A call may change `x` and `y`. */
    rj_iter out;                        /* Likewise, with room for 2 N. */
    rj_iter numbers;                    /* An output of int64_t. */
    rj_iter segments, map;
    size_t *count;
} Data;

/* X(needs an order, call) */
// clang-format off
#define CALLS(X) \
    X(false, rj_count(on, d.x, rj_constant(7), d.count)) \
    X(false, rj_run_length_encode(on, d.sorted, d.out, d.y, d.count)) \
    X(false, rj_mismatch(on, d.sorted, d.other_sorted, rj_equal_to, d.count)) \
    X(false, rj_inner_product(on, d.x, d.y, rj_constant(1), rj_plus, rj_multiplies, d.out)) \
    X(false, rj_reduce_by_key(on, d.sorted, d.x, d.y, d.out, rj_equal_to, rj_plus, d.count)) \
    X(false, rj_exclusive_scan_by_key(on, d.sorted, d.x, d.out, rj_constant(2), rj_equal_to, rj_plus)) \
    X(false, rj_scatter_reduce(on, d.x, d.map, rj_sliced(d.out, 0, BINS), rj_constant(1), rj_plus)) \
    X(false, rj_segmented_reduce(on, d.segments, d.x, d.out, rj_constant(1), rj_plus)) \
    X(false, rj_segmented_reduce(on, rj_rows(N / 6, 6), d.x, d.out, rj_constant(1), rj_plus)) \
    X(false, rj_segmented_reduce(on, rj_rows(N / 2, 2), d.x, d.out, rj_constant(1), rj_multiplies)) \
    X(false, rj_segmented_inclusive_scan(on, d.segments, d.x, d.out, rj_plus)) \
    X(false, rj_segmented_find_if(on, d.segments, d.x, d.numbers, rj_logical_not)) \
    X(false, rj_remove(on, d.x, rj_constant(3), d.count)) \
    X(false, rj_partition_copy(on, d.x, d.out, d.y, rj_nonzero, d.count)) \
    X(false, rj_gather(on, d.map, d.x, d.out)) \
    X(false, rj_shuffle(on, d.x, 5)) \
    X(false, rj_swap_ranges(on, d.x, d.y)) \
    X(false, rj_sequence(on, rj_sliced(d.out, 0, 80), rj_constant(200), rj_constant(-2))) \
    X(false, rj_replace_copy_if(on, d.x, d.out, rj_logical_not, rj_constant(9))) \
    X(false, rj_sort_by_key(on, d.map, d.x, rj_less)) \
    X(true, rj_counts_to_offsets(on, d.x, d.numbers)) \
    X(true, rj_scatter_reduce(on, d.x, d.map, rj_sliced(d.out, 0, BINS), rj_constant(1), rj_max)) \
    X(true, rj_top_k(on, d.x, rj_sliced(d.out, 0, 200), rj_greater)) \
    X(true, rj_nth_value(on, d.x, N / 3, rj_less, d.out)) \
    X(true, rj_is_sorted_until(on, d.x, rj_less, d.count)) \
    X(true, rj_histogram_even(on, d.x, rj_sliced(d.numbers, 0, 7), rj_constant(2), rj_reversed(d.sorted))) \
    X(true, rj_histogram_range(on, d.x, d.numbers, rj_strided(d.sorted, N / BINS))) \
    X(true, rj_merge(on, d.sorted, d.other_sorted, d.out, rj_less)) \
    X(true, rj_set_symmetric_difference(on, d.sorted, d.other_sorted, d.out, rj_less, d.count)) \
    X(true, rj_lower_bound(on, d.sorted, d.x, d.numbers, rj_less)) \
    X(true, rj_upper_bound(on, d.sorted, d.map, d.numbers, rj_less)) \
    X(true, rj_argsort(on, d.x, d.numbers, rj_greater)) \
    X(true, rj_segmented_sort_by_key(on, d.segments, d.x, d.y, rj_less)) \
    X(true, rj_segmented_nth_value(on, d.segments, d.x, rj_constant(20), rj_less, d.out))

#define CALL_ROW(needs_order, call) {needs_order, #call},
static const struct { bool needs_order; const char *text; } calls[] = {CALLS(CALL_ROW)};

#define MAKE_IF_NEXT(needs_order, call) if (!number--) return call;
static rj_status make_call(rj_context *on, size_t number, Data d) { CALLS(MAKE_IF_NEXT) return RJ_ERROR_ARGUMENT; }
// clang-format on

/* The arrays that a call is given, one after another. */
enum { X = 0, Y = N, SORTED = 2 * N, OTHER_SORTED = 3 * N, OUT = 4 * N, ITEMS = 6 * N };

typedef struct {
    double items[ITEMS];
    int64_t numbers[N + 1];
    size_t count;
} Outcome;

/* The call runs on `own`, and the data are converted on the CPU. Results are rounded to `rounded`, which holds
 * those of `type` as they are. */
static const Outcome *outcome_of(rj_context *cpu, rj_context *own, size_t number, rj_type type, rj_kind rounded,
                                 const double *given, const int32_t *map)
{
    Outcome *outcome = host_array(Outcome, 1);
    char *bytes = host_bytes((size_t)ITEMS * type.size);
    const rj_iter all = rj_array_of(type, bytes, ITEMS, type.size, false);
    assert_int_equal(rj_copy(cpu, rj_array(given, ITEMS), all), RJ_OK);

    int32_t offsets[SEGMENTS + 1];
    for (int k = 0; k <= SEGMENTS; k++)
        offsets[k] = k * (N / SEGMENTS - 1) + k % 3;
    const Data data = {rj_sliced(all, X, N),
                       rj_sliced(all, Y, N),
                       rj_sliced(all, SORTED, N),
                       rj_sliced(all, OTHER_SORTED, N),
                       rj_sliced(all, OUT, ITEMS - OUT),
                       ALL(outcome->numbers),
                       rj_offsets(ALL(offsets)),
                       rj_array(fetched(map, N), N),
                       &outcome->count};
    if (make_call(own, number, data))
        fail_msg("Kind %d, %s: %s", type.kind, calls[number].text, rj_error_message(own));
    assert_int_equal(rj_copy(cpu, rj_converted(all, rounded), ALL(outcome->items)), RJ_OK);
    return outcome;
}

static void assert_like_doubles(rj_type type, size_t first, size_t step)
{
    double *given = host_array(double, ITEMS);
    for (size_t i = 0; i < N; i++) {
        const size_t evenly = i * VALUES / N;
        const size_t unevenly = i * i * VALUES / N / N;
        given[X + i] = (double)random_below(VALUES);
        given[Y + i] = (double)random_below(VALUES);
        given[SORTED + i] = (double)evenly;
        given[OTHER_SORTED + i] = (double)unevenly;
    }
    const int32_t *map = random_integers(N, BINS);
    const bool has_order = type.kind != RJ_COMPLEX_F32 && type.kind != RJ_COMPLEX_F64;

    rj_context *cpu = NULL;
    assert_int_equal(rj_context_create(RJ_CPU, 0, &cpu), RJ_OK);
    for (size_t k = first; k < COUNT(calls); k += step) {
        if (calls[k].needs_order && !has_order)
            continue;
        const Outcome *want = outcome_of(cpu, cpu, k, rj_type_of(double), type.kind, given, map);
        const Outcome *got = outcome_of(cpu, rj, k, type, type.kind, given, map);
        bool agree = got->count == want->count && !memcmp(got->numbers, want->numbers, sizeof got->numbers);
        for (size_t i = 0; i < ITEMS; i++)
            agree &= got->items[i] == want->items[i];
        if (!agree)
            fail_msg("Kind %d differs from double in %s", type.kind, calls[k].text);
    }
    rj_context_destroy(cpu);
}

/* On a GPU each kind takes its own share of the calls, unless the run is in full. */
#define EVERY_FAMILY(name, T, share) \
    SLOW_TEST(each_family_of_algorithms_takes_##name) \
    { \
        const bool takes_all = running_on(ON_CPU) || running_in_full(); \
        assert_like_doubles(rj_type_of(T), takes_all ? 0 : (share), takes_all ? 1 : 9); \
    }
EVERY_FAMILY(halves, rj_float16, 6)
EVERY_FAMILY(bfloats, rj_bfloat16, 1)
EVERY_FAMILY(complex_floats, float _Complex, 7)
EVERY_FAMILY(complex_doubles, double _Complex, 4)
EVERY_FAMILY(signed_wide_integers, __int128, 5)
EVERY_FAMILY(unsigned_wide_integers, unsigned __int128, 3)
