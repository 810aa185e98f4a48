/* The cost model of docs/mpi.md. Its terms on the GPU are measured, its network is assumed, and its table is a
 * prediction. */
#include <math.h>
#include <stdio.h>

#include "benchmarks/mpi/bench.h"

/* A port of 200 Gb/s for each GPU, on a network that no all-to-all congests. */
#define NETWORK_BYTES_PER_SECOND 25e9
#define SECONDS_PER_HOP 5e-6

enum { PART = 1 << 28, MOST_PIVOTS = 8192, ROUNDS = 7 };

/* In seconds, for a part of PART uint32_t. */
typedef struct {
    double reduce, scan, sort, merge_pass;
    double allocation; /* Of the inbox, and freeing it. */
    double copy;       /* On the device. */
    double staging;    /* To pinned memory and back. */
    double tiny_call;  /* On one partial result in host memory. */
    double round;      /* Of the search for cuts: reading pivots, and searching for MOST_PIVOTS. */
} Terms;

#define MEASURE(term, ...) \
    do { \
        Times times = {0}; \
        while (times.count < ROUNDS) \
            TIME(&times, __VA_ARGS__); \
        (term) = median(times); \
    } while (0)

static void run_round(rj_context *rj, rj_iter sorted)
{
    size_t indices[8];
    static uint32_t pivots[MOST_PIVOTS];
    static uint64_t bounds[2][MOST_PIVOTS];
    const size_t length = rj_length(sorted);
    for (size_t k = 0; k < 8; k++)
        indices[k] = length / 8 * k;
    for (size_t k = 0; k < MOST_PIVOTS; k++)
        pivots[k] = (uint32_t)(k * 2654435761U);
    check(rj, rj_gather(rj, rj_array(indices, 8), sorted, rj_array(pivots, 8)));
    check(rj, rj_equal_range(rj, sorted, rj_array(pivots, MOST_PIVOTS), rj_array(bounds[0], MOST_PIVOTS),
                             rj_array(bounds[1], MOST_PIVOTS), rj_less));
}

static Terms measure_terms(rj_context *rj)
{
    const size_t n = scaled(PART);
    uint32_t *memory = rj_new(rj, uint32_t, 2 * n);
    uint32_t *pinned = rj_new_pinned(rj, uint32_t, n);
    const rj_iter keys = rj_array(memory, n);
    const rj_iter out = rj_array(memory + n, n);
    uint32_t sum = 0;
    Terms terms;

    /* On random keys. */
    check(rj, rj_copy(rj, random_keys(0, n), keys));
    MEASURE(terms.reduce, check(rj, rj_reduce(rj, keys, rj_constant(0U), rj_plus, rj_scalar(&sum))));
    MEASURE(terms.scan, check(rj, rj_inclusive_scan(rj, keys, out, rj_plus)));
    MEASURE(terms.tiny_call,
            check(rj, rj_reduce(rj, rj_sliced(keys, 0, 1), rj_scalar(&sum), rj_plus, rj_scalar(&sum))));
    MEASURE(terms.allocation, rj_free(rj, rj_new(rj, uint32_t, n)));
    MEASURE(terms.copy, check(rj, rj_copy(rj, keys, out)));
    MEASURE(terms.staging, check(rj, rj_copy(rj, keys, rj_array(pinned, n)));
            check(rj, rj_copy(rj, rj_array(pinned, n), out)));
    MEASURE(terms.sort, check(rj, rj_sort_copy(rj, keys, out, rj_less)));

    /* On sorted ones. */
    MEASURE(terms.round, run_round(rj, out));
    const rj_iter halves[] = {rj_array(memory, n / 2), rj_array(memory + n / 2, n / 2)};
    check(rj, rj_sort(rj, halves[0], rj_less));
    check(rj, rj_sort(rj, halves[1], rj_less));
    MEASURE(terms.merge_pass, check(rj, rj_merge(rj, halves[0], halves[1], out, rj_less)));

    rj_free(rj, pinned);
    rj_free(rj, memory);
    return terms;
}

/* By recursive doubling, with every hop carrying all the bytes. */
static double collective_seconds(double gpus, double bytes)
{
    return log2(gpus) * (SECONDS_PER_HOP + bytes / NETWORK_BYTES_PER_SECOND);
}

/* The pivots for each cut are as lib/mpi/splitters.c has them. Two more rounds allow for the slowest cut. */
static double cuts_seconds(const Terms *terms, double gpus)
{
    const double pivots = fmax(2048 / gpus, 8);
    const double rounds = ceil(log(PART * gpus) / log(pivots / 2)) + 2;
    return rounds * (terms->round + 4 * collective_seconds(gpus, 8 * pivots * gpus));
}

static void print_prediction(const Terms *terms, double gpus)
{
    const double abroad = (gpus - 1) / gpus;
    const double fixed = 5 * collective_seconds(gpus, 8 * gpus) + terms->tiny_call;
    const double cuts = cuts_seconds(terms, gpus);
    const double exchange = abroad * PART * 4 / NETWORK_BYTES_PER_SECOND + gpus * SECONDS_PER_HOP;
    const double merge = gpus <= 16 ? log2(gpus) * terms->merge_pass : terms->sort;
    const double sort = terms->allocation + terms->sort + cuts + exchange + merge + terms->copy + 2 * fixed;
    printf("| %.0f | %.2f | %.2f | %.1f | %.1f | %.1f | %.0f | %.1f |\n", gpus, (terms->reduce + fixed) * 1e3,
           (terms->reduce + terms->scan + fixed) * 1e3, cuts * 1e3, exchange * 1e3, sort * 1e3,
           PART * gpus / sort * 1e-9, (sort + abroad * terms->staging) * 1e3);
}

void print_model(rj_context *rj)
{
    const Terms terms = measure_terms(rj);
    printf(
        "\nMeasured on 2^28 uint32, in ms: reduce %.3f, scan %.3f, sort %.2f, a pass of merges %.3f, allocation %.2f, "
        "a copy %.3f, to pinned memory and back %.1f, a tiny call %.3f, a round's searches %.3f\n",
        terms.reduce * 1e3, terms.scan * 1e3, terms.sort * 1e3, terms.merge_pass * 1e3, terms.allocation * 1e3,
        terms.copy * 1e3, terms.staging * 1e3, terms.tiny_call * 1e3, terms.round * 1e3);
    puts("\nA PREDICTION for 2^28 uint32 on each GPU, in ms:\n");
    puts(
        "| GPUs | Reduce | Scan | A sort's cuts | Its exchange | The whole sort | 10^9 keys/s | The sort, not CUDA-aware |");
    puts("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (int gpus = 8; gpus <= 1024; gpus *= 2)
        print_prediction(&terms, gpus);
}
