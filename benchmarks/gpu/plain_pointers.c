/* A comparator that was written for qsort, beside the same one as an RJ_FUNCTION, and beside qsort itself. */
#include <stdlib.h>

#include "benchmarks/jobs.h"

RJ_DECLARE(typedef struct { int32_t shop, price, load[2]; } Order;);

#define COMPARE_ORDERS \
    const Order *a = left; \
    const Order *b = right; \
    if (a->shop != b->shop) \
        return a->shop < b->shop ? -1 : 1; \
    return (a->price > b->price) - (a->price < b->price)

static int plain(const void *left, const void *right)
{
    COMPARE_ORDERS;
}

RJ_FUNCTION(int, with_text, (const void *left, const void *right), { COMPARE_ORDERS; });

static void make_orders(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(Order));
    platform_random(work->keys, work->n * sizeof(Order) / sizeof(int32_t), AS_I32, 0, 256);
}

static rj_status sort_plain(Work *work)
{
    return rj_sort(work->rj, ITEMS(Order, keys), rj_fn(plain));
}

static rj_status sort_with_text(Work *work)
{
    return rj_sort(work->rj, ITEMS(Order, keys), rj_fn(with_text));
}

/* Its data is on the host before the clock starts. */
static rj_status sort_by_qsort(Work *work)
{
    Order *orders = malloc(work->n * sizeof *orders);
    if (!orders)
        return RJ_ERROR_MEMORY;
    platform_copy(orders, work->keys, work->n * sizeof *orders);
    restart_clock();
    qsort(orders, work->n, sizeof *orders, plain);
    free(orders);
    return RJ_OK;
}

// clang-format off
static const Row rows[] = {
    {"sort, 2^26 16-byte structs, a plain qsort comparator", 1 << 26, 0, make_orders, sort_plain,
     {PEER("the same as an RJ_FUNCTION", sort_with_text, 0.9)}},
    {"sort, 2^22 16-byte structs, a plain qsort comparator", 1 << 22, 0, make_orders, sort_plain,
     {PEER("the same as an RJ_FUNCTION", sort_with_text, 0), TIMED_ONCE("qsort", sort_by_qsort)}},
};
// clang-format on
FAMILY(rows);
