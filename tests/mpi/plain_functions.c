/* Plain functions across ranks: comparators of typed pointers, and those that read each rank's host memory. */
#include <string.h>

#include "tests/mpi/ranks.h"

enum { N = 3001, SHOPS = 100 };

typedef struct {
    uint32_t shop;
    uint32_t number;
} Sale;

/* The same on every rank, at another address. */
static const int32_t *town_of_shop;

static int by_town(const Sale *a, const Sale *b)
{
    return town_of_shop[a->shop] - town_of_shop[b->shop];
}

/* A build that cannot translate the functions, as under a sanitizer, runs them on the CPU. */
static void allow_fallback(void)
{
    if (running_on(ON_GPU))
        use_context(RJ_AUTO);
}

static Sale *random_sales(void)
{
    town_of_shop = random_integers(SHOPS, 7);
    Sale *sales = host_array(Sale, N);
    for (size_t i = 0; i < N; i++)
        sales[i] = (Sale){(uint32_t)random_below(SHOPS), (uint32_t)i};
    return sales;
}

TEST(mpi_sort_and_runs_take_a_typed_comparator_that_reads_host_memory)
{
    allow_fallback();
    Sale *sales = random_sales();
    const Part part = part_of(N, AT_RANDOM);
    Sale *own = placed_part(sales, part);
    assert_ok(rj_mpi_sort(rj, WORLD, rj_array(own, part.length), rj_fn(by_town)));
    assert_ok(rj_sort(alone, rj_array(sales, N), rj_fn(by_town)));
    assert_items(own, sales + part.first, part.length);

    uint32_t *want = host_array(uint32_t, N);
    uint32_t *got = blank(uint32_t, part.length);
    assert_ok(rj_inclusive_scan_by_key(alone, rj_array(sales, N), rj_constant(1), rj_array(want, N), rj_fn(by_town),
                                       rj_plus));
    assert_ok(rj_mpi_inclusive_scan_by_key(rj, WORLD, rj_array(own, part.length), rj_constant(1),
                                           rj_array(got, part.length), rj_fn(by_town), rj_plus));
    assert_items(got, want + part.first, part.length);
}

TEST_ON(ON_CPU | ON_CARD, mpi_sort_takes_strcmp_on_arrays_of_characters)
{
    typedef struct {
        char letters[8];
    } Word;
    allow_fallback();
    Word *words = host_array(Word, N);
    for (size_t i = 0; i < N; i++)
        for (size_t k = random_below(sizeof(Word)); k--;)
            words[i].letters[k] = (char)('a' + random_below(3));
    const Part part = part_of(N, WITH_EMPTY_PARTS);
    Word *own = placed_part(words, part);
    assert_ok(rj_mpi_sort(rj, WORLD, rj_array(own, part.length), rj_fn(strcmp)));
    assert_ok(rj_sort(alone, rj_array(words, N), rj_fn(strcmp)));
    assert_items(own, words + part.first, part.length);
}
