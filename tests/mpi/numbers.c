/* Half, bfloat16, complex and 128-bit numbers across ranks. */
#include <complex.h>

#include "tests/harness/short_floats.h"
#include "tests/mpi/ranks.h"

/* ---- Half and bfloat16 ---- */

enum { SHORT_TERMS = 9001 };

/* Small integers. A float holds their sums, and 16 bits do not, so a rank's total that was rounded would show. */
typedef struct {
    rj_kind kind;
    Part part;
    rj_iter own;
    uint16_t *sums; /* Of the first 0, 1, 2... terms, each rounded once. */
} ShortTerms;

static ShortTerms short_terms(rj_kind kind, Division division)
{
    uint16_t *terms = host_array(uint16_t, SHORT_TERMS);
    uint16_t *sums = host_array(uint16_t, SHORT_TERMS + 1);
    size_t sum = 0;
    for (size_t i = 0; i < SHORT_TERMS; i++) {
        const size_t term = random_below(8);
        sum += term;
        terms[i] = short_bits(kind, term);
        sums[i + 1] = short_bits(kind, sum);
    }
    const Part part = part_of(SHORT_TERMS, division);
    return (ShortTerms){kind, part, short_array(kind, placed_part(terms, part), part.length), sums};
}

static void check_short_sum(ShortTerms terms, rj_functor op)
{
    uint16_t *total = blank(uint16_t, 1);
    assert_ok(rj_mpi_reduce(rj, WORLD, terms.own, rj_constant(0), op, short_array(terms.kind, total, 1)));
    assert_items(total, terms.sums + SHORT_TERMS, 1);
}

static void check_short_scan(ShortTerms terms, bool exclusive)
{
    uint16_t *sums = blank(uint16_t, terms.part.length);
    const rj_iter out = short_array(terms.kind, sums, terms.part.length);
    assert_ok(exclusive ? rj_mpi_exclusive_scan(rj, WORLD, terms.own, out, rj_constant(0), rj_plus)
                        : rj_mpi_inclusive_scan(rj, WORLD, terms.own, out, rj_plus));
    assert_items(sums, terms.sums + terms.part.first + !exclusive, terms.part.length);
}

/* There is one run, so the rank that has the first term gets its total. */
static void check_short_run(ShortTerms terms)
{
    uint16_t *sums = blank(uint16_t, terms.part.length);
    const rj_iter out = short_array(terms.kind, sums, terms.part.length);
    assert_ok(rj_mpi_inclusive_scan_by_key(rj, WORLD, rj_constant(1), terms.own, out, rj_equal_to, rj_plus));
    assert_items(sums, terms.sums + terms.part.first + 1, terms.part.length);

    size_t count = 0;
    assert_ok(rj_mpi_reduce_by_key(rj, WORLD, rj_constant(1), terms.own, rj_discard(), out, rj_equal_to, rj_plus,
                                   &count));
    assert_int_equal(count, terms.part.first == 0 && terms.part.length);
    assert_items(sums, terms.sums + SHORT_TERMS, count);
}

TEST(mpi_sums_of_halves_accumulate_in_float_and_round_once)
{
    EACH_DIVISION(division) {
        const ShortTerms terms = short_terms(RJ_F16, division);
        check_short_sum(terms, rj_plus);
        check_short_scan(terms, false);
    }
}

TEST_ON(ON_CPU | ON_CARD, mpi_folds_of_half_and_bfloat16_all_round_once)
{
    EACH_DIVISION(division) {
        for (rj_kind kind = RJ_F16; kind <= RJ_BF16; kind++) {
            const ShortTerms terms = short_terms(kind, division);
            check_short_sum(terms, rj_plus);
            check_short_sum(terms, rj_exact_plus);
            check_short_scan(terms, false);
            check_short_scan(terms, true);
            check_short_run(terms);
        }
    }
}

/* ---- Complex numbers and 128-bit integers ---- */

/* Each factor is a quarter turn or several, so every product is exact. */
TEST_ON(ON_CPU | ON_CARD, mpi_products_of_complex_numbers_carry_both_parts)
{
    enum { N = 3001 };
    const float complex turns[] = {1, I, -1, -I};
    float complex *factors = host_array(float complex, N);
    float complex *want = host_array(float complex, N + 1);
    want[0] = 2 + 3 * I;
    for (size_t i = 0; i < N; i++) {
        factors[i] = turns[random_below(COUNT(turns))];
        want[i + 1] = want[i] * factors[i];
    }

    const Part part = part_of(N, AT_RANDOM);
    const rj_iter own = input_part(factors, part);
    float complex *products = blank(float complex, part.length);
    double complex product = 0;
    assert_ok(rj_mpi_reduce(rj, WORLD, own, rj_constant(want[0]), rj_multiplies, rj_scalar(&product)));
    assert_true(product == want[N]);
    assert_ok(rj_mpi_exclusive_scan(rj, WORLD, own, rj_array(products, part.length), rj_constant(want[0]),
                                    rj_multiplies));
    assert_items(products, want + part.first, part.length);
}

TEST_ON(ON_CPU | ON_CARD, mpi_sums_into_128_bits_carry_between_ranks)
{
    enum { N = 3001 };
    const int64_t *terms = random_array(int64_t, N);
    __int128_t *want = host_array(__int128_t, N + 1);
    want[0] = (__int128_t)1 << 100;
    for (size_t i = 0; i < N; i++)
        want[i + 1] = want[i] + terms[i];

    const Part part = part_of(N, WITH_EMPTY_PARTS);
    const rj_iter own = input_part(terms, part);
    __int128_t *sums = blank(__int128_t, part.length);
    __int128_t total = 0;
    assert_ok(rj_mpi_reduce(rj, WORLD, own, rj_constant(want[0]), rj_plus, rj_scalar(&total)));
    assert_items(&total, want + N, 1);
    assert_ok(rj_mpi_exclusive_scan(rj, WORLD, own, rj_array(sums, part.length), rj_constant(want[0]), rj_plus));
    assert_items(sums, want + part.first, part.length);
}

/* ---- As keys ---- */

/* The keys are a few patterns of random bits, so many are equal. Each run of them is then counted. */
static void check_keys(rj_type type, rj_functor before)
{
    enum { PATTERNS = 500 };
    const size_t n = 2500 * ranks * ranks;
    const Part part = part_of(n, EVENLY);
    uint8_t *whole = host_array(uint8_t, n * type.size);
    const rj_iter keys = rj_array_of(type, whole, n, type.size, false);
    const rj_iter patterns = rj_array_of(type, random_array(__int128_t, PATTERNS), PATTERNS, type.size, true);
    assert_ok(rj_gather(alone, rj_array(random_integers(n, PATTERNS), n), patterns, keys));

    uint8_t *own = placed(whole + part.first * type.size, part.length * type.size);
    const rj_iter own_keys = rj_array_of(type, own, part.length, type.size, false);
    assert_ok(rj_mpi_sort(rj, WORLD, own_keys, before));
    assert_ok(rj_sort(alone, keys, before));
    assert_items(own, whole + part.first * type.size, part.length * type.size);

    uint32_t *want = host_array(uint32_t, n);
    uint32_t *got = blank(uint32_t, part.length);
    assert_ok(rj_inclusive_scan_by_key(alone, keys, rj_constant(1), rj_array(want, n), rj_equal_to, rj_plus));
    assert_ok(rj_mpi_inclusive_scan_by_key(rj, WORLD, own_keys, rj_constant(1), rj_array(got, part.length),
                                           rj_equal_to, rj_plus));
    assert_items(got, want + part.first, part.length);
}

TEST_ON(ON_CPU | ON_CARD, mpi_sorts_and_runs_take_short_floats_complex_and_128_bit_keys)
{
    check_keys(rj_type_of(rj_float16), rj_less);
    check_keys(rj_type_of(rj_bfloat16), rj_greater);
    check_keys(rj_type_of(__int128_t), rj_less);
    check_keys(rj_type_of(float complex), rj_by(rj_abs, rj_less));
}

TEST_ON(ON_CPU, mpi_ranks_that_mix_half_and_bfloat16_are_refused)
{
    if (ranks == 1)
        skip();
    const rj_iter keys = short_array(rank == 1 ? RJ_BF16 : RJ_F16, host_array(uint16_t, 9), 9);
    assert_refused(rj_mpi_sort(rj, WORLD, keys, rj_less), RJ_ERROR_TYPE, blame(1));
}
