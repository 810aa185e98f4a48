/* Reductions, searches and scans across ranks, against one process that does the whole job. */
#include <math.h>

#include "tests/harness/operators.h"
#include "tests/mpi/ranks.h"
#include "tests/mpi/traffic.h"

/* None, fewer than the ranks, and several tiles. */
static const size_t lengths[] = {0, 1, 5, SEVERAL_TILES};
#define EACH_LENGTH(n) for (size_t n##_k = 0, n; n##_k < COUNT(lengths) && (n = lengths[n##_k], true); n##_k++)

/* ---- Reductions ---- */

static void check_reduce(size_t n, Part part)
{
    const uint32_t *in = random_array(uint32_t, n);
    const rj_iter init = rj_constant((uint32_t)random_bits());
    uint32_t want = 0;
    uint32_t *got = blank(uint32_t, 1);
    assert_ok(rj_reduce(alone, rj_array(in, n), init, rj_fn(compose32), rj_scalar(&want)));
    assert_ok(rj_mpi_reduce(rj, WORLD, input_part(in, part), init, rj_fn(compose32), rj_scalar(got)));
    assert_items(got, &want, 1);
}

TEST(mpi_reduce_keeps_the_order_of_operands_and_uses_init_once)
{
    EACH_LENGTH(n)
        EACH_DIVISION(division)
            check_reduce(n, part_of(n, division));
}

/* The first half's product is far beyond a double, and the second half's far below. */
TEST_ON(ON_CPU | ON_CARD, mpi_product_overflows_only_if_its_result_does)
{
    enum { N = 4200 };
    double *in = host_array(double, N);
    for (size_t i = 0; i < N; i++)
        in[i] = i < N / 2 ? 0x1p100 : 0x1p-100;
    const Part part = part_of(N, EVENLY);
    double product = 0;
    assert_ok(rj_mpi_reduce(rj, WORLD, input_part(in, part), rj_constant(3), rj_multiplies, rj_scalar(&product)));
    assert_true(product == 3);
}

TEST_ON(ON_CPU | ON_CARD, mpi_reduce_of_a_zip_has_the_accumulators_of_its_namesake)
{
    enum { N = 3001 };
    const uint8_t *bytes = random_array(uint8_t, N);
    const Part part = part_of(N, WITH_EMPTY_PARTS);
    const rj_iter whole = rj_zip(rj_array(bytes, N), rj_indices(N));
    const rj_iter own = rj_zip(input_part(bytes, part), rj_sliced(rj_indices(N), part.first, part.length));
    const rj_functor op = rj_members(rj_plus, rj_min);

    /* No type holds both the indices and this init. */
    int64_t want[2] = {0};
    int64_t got[2] = {0};
    assert_ok(rj_reduce(alone, whole, rj_constant(-7), op, rj_zip(rj_scalar(want), rj_scalar(want + 1))));
    assert_ok(rj_mpi_reduce(rj, WORLD, own, rj_constant(-7), op, rj_zip(rj_scalar(got), rj_scalar(got + 1))));
    assert_items(got, want, 2);
}

/* The terms cancel across the ranks, so any rounding of a partial sum would show. */
static double *cancelling_terms(size_t n)
{
    double *terms = host_array(double, n);
    for (size_t i = 0; i < n; i++) {
        const double term = ldexp((double)(int64_t)random_bits(), (int)random_below(400) - 200);
        terms[i] = i >= n / 2 && i % 7 ? -terms[i - n / 2] : i % 7 ? term : ldexp(term, -300);
    }
    return terms;
}

TEST(mpi_exact_sum_has_the_same_bits_however_it_is_divided)
{
    enum { N = 7 * 2 * 500 };
    const double *in = cancelling_terms(N);
    double want = 0;
    assert_ok(rj_reduce(alone, rj_array(in, N), rj_constant(0x1p-50), rj_exact_plus, rj_scalar(&want)));
    EACH_DIVISION(division) {
        const Part part = part_of(N, division);
        double got = 0;
        assert_ok(
            rj_mpi_reduce(rj, WORLD, input_part(in, part), rj_constant(0x1p-50), rj_exact_plus, rj_scalar(&got)));
        assert_items(&got, &want, 1);
    }
}

/* There is one run, so rank 0 has its totals. The second goes to an output that has no type of its own. */
TEST_ON(ON_CPU | ON_CARD, mpi_exact_sums_by_key_of_a_zip_are_rounded_once)
{
    enum { N = 7 * 2 * 500 };
    const double *wide = cancelling_terms(N);
    const float *narrow = random_floats(N);
    const Part part = part_of(N, AT_RANDOM);
    double want[2] = {0};
    double got[2] = {0};
    size_t count = 0;
    assert_ok(rj_reduce_by_key(alone, rj_constant(1), rj_zip(rj_array(wide, N), rj_array(narrow, N)), rj_discard(),
                               rj_zip(rj_scalar(want), rj_transformed_output(rj_scalar(want + 1), rj_negate)),
                               rj_equal_to, rj_exact_plus, NULL));
    assert_ok(rj_mpi_reduce_by_key(rj, WORLD, rj_constant(1),
                                   rj_zip(input_part(wide, part), input_part(narrow, part)), rj_discard(),
                                   rj_zip(rj_scalar(got), rj_transformed_output(rj_scalar(got + 1), rj_negate)),
                                   rj_equal_to, rj_exact_plus, &count));
    assert_int_equal(count, rank == 0);
    assert_items(got, want, 2 * count);
}

/* ---- Searches ---- */

static void check_find(size_t n, Part part, size_t first_hit)
{
    int32_t *in = host_array(int32_t, n);
    for (size_t i = first_hit; i < n; i += 1 + random_below(n / 4 + 1))
        in[i] = 1;
    size_t *index = blank(size_t, 1);
    assert_ok(rj_mpi_find_if(rj, WORLD, input_part(in, part), rj_nonzero, index));
    assert_items(index, &first_hit, 1);
}

TEST(mpi_find_if_counts_over_the_whole_sequence)
{
    EACH_LENGTH(n) {
        EACH_DIVISION(division) {
            const size_t hits[] = {0, random_below(n), n / ranks, n};
            for (size_t k = 0; k < COUNT(hits); k++)
                check_find(n, part_of(n, division), hits[k]);
        }
    }
    assert_ok(rj_mpi_find_if(rj, WORLD, input_of(int32_t, 1), rj_nonzero, NULL));
}

/* ---- Scans ---- */

static void check_scans(size_t n, Part part)
{
    const uint32_t *in = random_array(uint32_t, n);
    const rj_iter init = rj_constant((uint32_t)random_bits());
    uint32_t *want = host_array(uint32_t, n);

    /* Into a longer output, */
    uint32_t *out = blank(uint32_t, part.length + 1);
    assert_ok(rj_inclusive_scan(alone, rj_array(in, n), rj_array(want, n), rj_fn(compose32)));
    assert_ok(
        rj_mpi_inclusive_scan(rj, WORLD, input_part(in, part), rj_array(out, part.length + 1), rj_fn(compose32)));
    assert_items(out, want + part.first, part.length);
    assert_blank(out + part.length, 1);

    /* and in place. */
    out = placed_part(in, part);
    const rj_iter both = rj_array(out, part.length);
    assert_ok(rj_exclusive_scan(alone, rj_array(in, n), rj_array(want, n), init, rj_fn(compose32)));
    assert_ok(rj_mpi_exclusive_scan(rj, WORLD, both, both, init, rj_fn(compose32)));
    assert_items(out, want + part.first, part.length);
}

TEST(mpi_scans_keep_the_order_of_operands)
{
    EACH_LENGTH(n)
        EACH_DIVISION(division)
            check_scans(n, part_of(n, division));
}

TEST_ON(ON_CPU | ON_CARD, mpi_scan_of_an_unbounded_input_takes_each_rank_s_length_from_its_output)
{
    const Part part = part_of(1000, AT_RANDOM);
    size_t *got = blank(size_t, part.length);
    assert_ok(
        rj_mpi_exclusive_scan(rj, WORLD, rj_constant(1), rj_array(got, part.length), rj_constant(0), rj_plus));
    const size_t *offsets = fetched(got, part.length);
    for (size_t i = 0; i < part.length; i++)
        assert_int_equal(offsets[i], part.first + i);
}

/* Every rank's `length` floats, end to end. */
static float *all_parts(const float *own, size_t length)
{
    float *all = host_array(float, length *ranks);
    MPI_Allgather(fetched(own, length), (int)length, MPI_FLOAT, all, (int)length, MPI_FLOAT, WORLD);
    return all;
}

/* Sum `i + shift` takes in element `i`. */
static void assert_rising(const float *sums, const float *in, size_t n, size_t shift, double init)
{
    double exact = init + in[0];
    for (size_t i = 1; i + shift < n; i++) {
        exact += in[i];
        assert_true(in[i] == 0 ? sums[i + shift] == sums[i + shift - 1] : sums[i + shift] >= sums[i + shift - 1]);
        assert_true(fabs(sums[i + shift] - exact) <= 1e-5 * exact);
    }
}

/* There are zeros on both sides of each boundary, where a total that was rounded otherwise would show. */
TEST(mpi_prefix_sums_of_floats_never_fall_between_ranks)
{
    for (size_t length = 1001; length < 50000; length = length * 3 + 2) {
        const size_t n = length * ranks;
        const Part part = part_of(n, EVENLY);
        float *in = random_floats(n);
        for (size_t i = 0; i < n; i++)
            in[i] = (i + 1) % length < 2 ? 0 : fabsf(in[i]);

        float *out = blank(float, length);
        assert_ok(rj_mpi_inclusive_scan(rj, WORLD, input_part(in, part), rj_array(out, length), rj_plus));
        assert_rising(all_parts(out, length), in, n, 0, 0);
        assert_ok(rj_mpi_exclusive_scan(rj, WORLD, input_part(in, part), rj_array(out, length), rj_constant(0.3F),
                                        rj_plus));
        assert_true(all_parts(out, length)[0] == 0.3F);
        assert_rising(all_parts(out, length), in, n, 1, 0.3F);
    }
}

/* ---- All of them ---- */

typedef enum { REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN, SCAN_BY_KEY, REDUCE_BY_KEY, FOLD_COUNT } Fold;

/* The local call if `comm` is null. All keys are equal. */
static rj_status make_fold(Fold fold, MPI_Comm comm, rj_iter in, rj_iter out, rj_iter init, rj_functor op)
{
#define EITHER(name, ...) \
    (comm == MPI_COMM_NULL ? rj_##name(alone, __VA_ARGS__) : rj_mpi_##name(rj, comm, __VA_ARGS__))
    switch (fold) {
    case REDUCE:
        return EITHER(reduce, in, init, op, out);
    case INCLUSIVE_SCAN:
        return EITHER(inclusive_scan, in, out, op);
    case EXCLUSIVE_SCAN:
        return EITHER(exclusive_scan, in, out, init, op);
    case SCAN_BY_KEY:
        return EITHER(inclusive_scan_by_key, rj_constant(1), in, out, rj_equal_to, op);
    default:
        return EITHER(reduce_by_key, rj_constant(1), in, rj_discard(), out, rj_equal_to, op, NULL);
    }
}

/* A sum of the inputs is exact as a float, and so is a product. Integers wrap. */
static void check_builtin(Fold fold, rj_type from, rj_type to, rj_iter init, rj_functor op)
{
    enum { N = 45, WIDEST = 16 };
    const double choices[] = {1, 2, -1, -2, 4, 0.5, 1, 1};
    const bool is_unsigned = from.kind == RJ_U8 || from.kind == RJ_U64 || from.kind == RJ_U128;
    double numbers[N];
    for (size_t i = 0; i < N; i++)
        numbers[i] = is_unsigned ? 1 << random_below(i % 8 ? 1 : 8) : choices[random_below(COUNT(choices))];
    _Alignas(WIDEST) uint8_t bytes[3][N * WIDEST] = {{0}};
    const rj_iter in = rj_array_of(from, bytes[0], N, from.size, false);
    assert_ok(rj_copy(alone, ALL(numbers), in));

    const Part part = part_of(N, AT_RANDOM);
    const rj_status want =
        make_fold(fold, MPI_COMM_NULL, in, rj_array_of(to, bytes[1], N, to.size, false), init, op);
    const rj_iter own = rj_sliced(in, part.first, part.length);
    assert_int_equal(make_fold(fold, WORLD, own, rj_array_of(to, bytes[2], N, to.size, false), init, op), want);
    if (fold == REDUCE || (fold == REDUCE_BY_KEY && part.first == 0 && part.length))
        assert_memory_equal(bytes[2], bytes[1], to.size);
    else if (fold != REDUCE_BY_KEY)
        assert_memory_equal(bytes[2], bytes[1] + part.first * to.size, part.length * to.size);
}

/* Some of these mixes are refused, and then on all ranks too. */
static void check_random_builtins(const rj_type *types, size_t type_count)
{
    const rj_iter inits[] = {rj_constant(0), rj_constant(-3), rj_constant(1.5), rj_constant((uint64_t)512)};
    const rj_functor ops[] = {rj_plus,     rj_multiplies,  rj_min,        rj_max,   rj_bit_xor,
                              rj_equal_to, rj_logical_and, rj_exact_plus, rj_minus, rj_fn(rj_plus_f32)};
    for (size_t round = 0; round < 600; round++) {
        const rj_type from = types[random_below(type_count)];
        const rj_type to = types[random_below(type_count)];
        const size_t init = random_below(COUNT(inits));
        check_builtin(round % FOLD_COUNT, from, to, inits[init], ops[random_below(COUNT(ops))]);
    }
}

TEST_ON(ON_CPU, mpi_folds_by_builtins_convert_and_accumulate_as_their_namesakes_do)
{
    const rj_type types[] = {rj_type_of(bool),     rj_type_of(uint8_t), rj_type_of(int16_t), rj_type_of(int32_t),
                             rj_type_of(uint64_t), rj_type_of(float),   rj_type_of(double)};
    check_random_builtins(types, COUNT(types));
}

TEST_ON(ON_CPU, mpi_folds_by_builtins_convert_short_floats_and_128_bit_integers_as_their_namesakes_do)
{
    const rj_type types[] = {rj_type_of(rj_float16),  rj_type_of(rj_bfloat16), rj_type_of(__int128_t),
                             rj_type_of(__uint128_t), rj_type_of(int32_t),     rj_type_of(double)};
    check_random_builtins(types, COUNT(types));
}

TEST_ON(ON_CPU | ON_CARD, mpi_calls_read_the_counts_of_truncated_parts)
{
    enum { N = 5000 };
    const Part part = part_of(N, WITH_EMPTY_PARTS);
    uint32_t *in = random_array(uint32_t, N + 9);
    uint32_t *own = placed(in + part.first, part.length + 9);
    const rj_iter it = rj_truncated(rj_array(own, part.length + 9), input(&part.length, 1));

    size_t index = 0;
    assert_ok(rj_mpi_find_if(rj, WORLD, it, rj_bind(rj_less, rj_constant(0)), &index));
    assert_int_equal(index, N);

    assert_ok(rj_mpi_sort(rj, WORLD, it, rj_less));
    assert_ok(rj_mpi_inclusive_scan(rj, WORLD, it, it, rj_fn(compose32)));
    assert_items(own + part.length, in + part.first + part.length, 9);
    assert_ok(rj_sort(alone, rj_array(in, N), rj_less));
    assert_ok(rj_inclusive_scan(alone, rj_array(in, N), rj_array(in, N), rj_fn(compose32)));
    assert_items(own, in + part.first, part.length);
}

static size_t bytes_sent_for(size_t length)
{
    const rj_iter it = input(random_array(uint32_t, length), length);
    uint32_t total = 0;
    traffic = (Traffic){0};
    assert_ok(rj_mpi_reduce(rj, WORLD, it, rj_constant(1U), rj_fn(compose32), rj_scalar(&total)));
    assert_ok(rj_mpi_inclusive_scan(rj, WORLD, it, it, rj_fn(compose32)));
    return traffic.element_bytes + traffic.other_bytes;
}

TEST(mpi_scans_and_reductions_send_as_much_for_any_length)
{
    assert_int_equal(bytes_sent_for(3), bytes_sent_for(SEVERAL_TILES));
}

TEST_ON(ON_CPU | ON_CARD, mpi_indices_and_sums_have_64_bits)
{
    if (running_on(ON_CPU) && !running_in_full())
        skip();
    const size_t n = ((size_t)1 << 33) + 5;
    const Part part = part_of(n, AT_RANDOM);
    const rj_iter own = rj_sliced(rj_indices(n), part.first, part.length);
    size_t index = 0;
    size_t count = 0;
    assert_ok(rj_mpi_find_if(rj, WORLD, own, rj_bind(rj_equal_to, rj_constant(n - 2)), &index));
    assert_int_equal(index, n - 2);
    assert_ok(rj_mpi_reduce(rj, WORLD, rj_sliced(rj_constant(1), 0, part.length), rj_constant(0), rj_plus,
                            rj_scalar(&count)));
    assert_int_equal(count, n);
}
