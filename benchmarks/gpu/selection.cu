/* Top-k by CUB, whose results are then sorted, and medians by a hand-written radix select. The floats are `keys`.
 */
#include <cub/block/block_scan.cuh>
#include <cub/device/device_topk.cuh>

#include "benchmarks/gpu/selection.h"
#include "benchmarks/gpu/top_k.cuh"

#define KEYS ((const float *)work->keys)
#define OUT ((float *)work->out)
#define SPARE ((float *)work->spare)

/* ---- Top-k ---- */

RUN(cub_top_k)
{
    const int k = (int)work->parameter;
    QUEUE_CUB(DeviceTopK::MinKeys, KEYS, SPARE, length(work), k, in_any_order());
    if (k <= THREADS)
        sort_short_rows<<<1, k>>>(SPARE, OUT);
    else
        queue_sort_floats(SPARE, OUT, k);
    return finish();
}

RUN(cub_sort_and_take)
{
    queue_sort_floats(KEYS, (float *)work->keys_out, length(work));
    return finish(cudaMemcpyAsync(OUT, work->keys_out, work->parameter * sizeof(float), cudaMemcpyDeviceToDevice));
}

template <int WIDTH> static void queue_top_of_rows(const float *in, float *out, size_t rows)
{
    QUEUE_CUB(DeviceBatchedTopK::MinKeys, rows_of(in, WIDTH), rows_of(out, TOP_OF_ROW),
              cuda::args::constant<WIDTH>{}, cuda::args::constant<int{TOP_OF_ROW}>{},
              cuda::args::immediate{(int64_t)rows}, in_any_order());
}

/* CUB takes only rows that fit one block. A row of 131,072 goes in pieces, and then the pieces' winners meet. */
RUN(cub_top_of_rows)
{
    enum { PIECE = 4096, WINNERS = 131072 / PIECE * TOP_OF_ROW };
    float *top = SPARE;
    queue_top_of_rows<PIECE>(KEYS, top, work->n / PIECE);
    if (work->parameter > PIECE) {
        top += work->pieces * WINNERS;
        queue_top_of_rows<WINNERS>(SPARE, top, work->pieces);
    }
    sort_short_rows<<<work->pieces, TOP_OF_ROW>>>(top, OUT);
    return finish();
}

/* ---- Radix select. Each of three passes reads the input, counts the next digit of the keys that begin as the
 * answer does, and finds the digit that holds the rank. Lengths are multiples of 4. ---- */

enum { PASSES = 3, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, DIGITS_EACH = DIGITS / THREADS };

struct Search {
    uint32_t prefix; /* The answer's digits so far. */
    uint32_t rank;   /* Among the keys that have them. */
};

/* The digits are bits 22 to 32, of which the last is 0, then 11 to 21, then 0 to 10. */
static __device__ void count_digits(const Vector<float> *vectors, unsigned first, unsigned end, unsigned step,
                                    int pass, uint32_t prefix, uint32_t *counts)
{
    for (int digit = threadIdx.x; digit < DIGITS; digit += THREADS)
        counts[digit] = 0;
    __syncthreads();
    const int shift = (PASSES - 1 - pass) * DIGIT_BITS;
#pragma unroll 4
    for (unsigned v = first; v < end; v += step) {
        const Vector<float> vector = vectors[v];
        for (int k = 0; k < 4; k++) {
            const uint32_t top = radix_key(vector.items[k]) >> shift;
            if (top >> DIGIT_BITS == prefix)
                atomicAdd(&counts[top % DIGITS], 1);
        }
    }
    __syncthreads();
}

/* The thread whose digits hold the rank writes the next state. */
static __device__ void choose_digit(const uint32_t *counts, Search search, Search *next)
{
    using Scan = cub::BlockScan<uint32_t, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    uint32_t own[DIGITS_EACH];
    uint32_t before[DIGITS_EACH];
    for (int k = 0; k < DIGITS_EACH; k++)
        own[k] = counts[threadIdx.x * DIGITS_EACH + k];
    Scan(storage).ExclusiveSum(own, before);
    for (int k = 0; k < DIGITS_EACH; k++)
        if (before[k] <= search.rank && search.rank < before[k] + own[k])
            *next = {search.prefix << DIGIT_BITS | (threadIdx.x * DIGITS_EACH + k), search.rank - before[k]};
    __syncthreads();
}

/* It starts as zeros. */
struct Progress {
    Search search;
    uint32_t counts[PASSES][DIGITS];
};

static __global__ void count_pass(const Vector<float> *vectors, unsigned count, int pass, Progress *progress)
{
    __shared__ uint32_t counts[DIGITS];
    count_digits(vectors, thread_index(), count, thread_count(), pass, progress->search.prefix, counts);
    for (int digit = threadIdx.x; digit < DIGITS; digit += THREADS)
        if (counts[digit])
            atomicAdd(&progress->counts[pass][digit], counts[digit]);
}

static __global__ void choose_pass(uint32_t rank, int pass, Progress *progress, float *out)
{
    __shared__ Search next;
    choose_digit(progress->counts[pass], pass ? progress->search : Search{0, rank}, &next);
    if (threadIdx.x == 0) {
        progress->search = next;
        *out = from_radix_key(next.prefix);
    }
}

RUN(radix_select_median)
{
    Progress *progress = (Progress *)work->spare;
    check(cudaMemsetAsync(progress, 0, sizeof *progress));
    for (int pass = 0; pass < PASSES; pass++) {
        count_pass<<<RESIDENT_BLOCKS, THREADS>>>((Vector<float> *)work->keys, length(work) / 4, pass, progress);
        choose_pass<<<1, THREADS>>>(length(work) / 2, pass, progress, OUT);
    }
    return finish();
}

/* A block takes a row. */
static __global__ void select_in_rows(const Vector<float> *vectors, unsigned width, float *out)
{
    __shared__ uint32_t counts[DIGITS];
    __shared__ Search next;
    const Vector<float> *row = vectors + blockIdx.x * (width / 4);
    Search search = {0, width / 2};
    for (int pass = 0; pass < PASSES; pass++) {
        count_digits(row, threadIdx.x, width / 4, THREADS, pass, search.prefix, counts);
        choose_digit(counts, search, &next);
        search = next;
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = from_radix_key(search.prefix);
}

RUN(radix_select_medians)
{
    select_in_rows<<<work->pieces, THREADS>>>((Vector<float> *)work->keys, work->parameter, OUT);
    return finish();
}
