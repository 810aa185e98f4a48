/* The launches of kernels/counting_sort.cuh. */
#include "lib/cuda/launchers/sort.h"

enum { COUNT_VALUES, FIND_ENDS, WRITE_RUNS, PLACE_TIES };
enum {
    THREADS = 1024,
    /* Two bytes for each value, and a word for each warp. */
    COUNT_BYTES = 2 * SHORT_RANKS + THREADS / 32 * 4,
    /* Elements for each multiprocessor. With fewer, clearing and summing the counters takes longer than two radix
     * passes. */
    SHORTEST_SHARE = 32768,
    WRITE_THREADS = 256,
    WRITE_BLOCKS = 8,
    /* Shares and spans are whole rows of vectors. */
    ROW = 256,
    /* Of a warp. A longer span repays its first search no better. */
    LONGEST_SPAN = 8192,
};

static bool is_own_key(const Formula *key)
{
    const Term *result = formula_result(key);
    return key->count == 2 && key->terms[0]->kind == TERM_ARGUMENT && result->kind == TERM_OPERATION &&
           result->operation == OP_ORDINAL;
}

bool suits_counting_sort(const Step *step, const Card *card)
{
    return suits_radix_sort(step) && is_short_float(step->sort.in->type) && is_own_key(step->sort.key->formula) &&
           !step->exact_length && step->length >= SHORTEST_SHARE * card->multiprocessors &&
           step->length <= INT32_MAX && card->shared_bytes >= COUNT_BYTES;
}

static void add_kernel(Call *call, StepPlan *plan, size_t entry, Grid grid, CountingParameters q)
{
    const uint32_t pointers = SCRATCH_POINTER(CountingParameters, counts) |
                              SCRATCH_POINTER(CountingParameters, ends) | SCRATCH_POINTER(CountingParameters, ties);
    add_launch(call, plan, (Launch){entry, grid, PARAMETERS(q), NO_EPOCH, pointers});
}

void plan_counting_sort(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"count_values", "find_ends", "write_runs", "place_ties", NULL};
    plan->spec.variant = (Variant){"counting_sort.cuh",
                                   {{"THREADS", THREADS},
                                    {"COUNT_BYTES", COUNT_BYTES},
                                    {"WRITE_THREADS", WRITE_THREADS},
                                    {"WRITE_BLOCKS", WRITE_BLOCKS}}};
    plan->entries = entries;

    /* A multiprocessor counts one share. The spans fill the card, unless they would be too long. */
    const size_t multiprocessors = plan->card->multiprocessors;
    const size_t share = round_up(divide_up(step->length, multiprocessors), ROW);
    const size_t shares = divide_up(step->length, share);
    const size_t resident_warps = multiprocessors * WRITE_BLOCKS * (WRITE_THREADS / 32);
    const size_t span = smaller(round_up(divide_up(step->length, resident_warps), ROW), LONGEST_SPAN);

    const size_t table_bytes = SHORT_RANKS * sizeof(unsigned);
    const CountingParameters q = {.counts = scratch_offset(0),
                                  .ends = scratch_offset(table_bytes),
                                  .ties = scratch_offset(2 * table_bytes),
                                  .length = (unsigned)step->length,
                                  .flip = (unsigned)step->sort.key->flips[0],
                                  .share = (unsigned)share,
                                  .span = (unsigned)span};
    plan->scratch_bytes = 2 * table_bytes + shares * sizeof(Ties);

    add_clear(call, plan, table_bytes);
    add_kernel(call, plan, COUNT_VALUES, (Grid){shares, THREADS, COUNT_BYTES}, q);
    add_kernel(call, plan, FIND_ENDS, (Grid){SHORT_RANKS / THREADS, THREADS, sizeof(unsigned[2][THREADS / 32])}, q);
    add_kernel(call, plan, WRITE_RUNS,
               (Grid){divide_up(step->length, span * (WRITE_THREADS / 32)), WRITE_THREADS, 0}, q);
    add_kernel(call, plan, PLACE_TIES, (Grid){shares, THREADS, 0}, q);
}
