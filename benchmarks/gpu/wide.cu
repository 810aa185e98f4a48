/* Sorts that move wide elements just twice: CUB sorts 32-bit keys with indices, a kernel gathers the elements of
 * `parameter` bytes into `out`, and a copy puts them back. `spare` has room for `4 n` words. */
#include "benchmarks/gpu/peer.cuh"

#define SPARE ((uint32_t *)work->spare)

/* A record's key is its first word. */
static __global__ void take_keys(const uint32_t *records, unsigned words, unsigned n, uint32_t *keys,
                                 uint32_t *indices)
{
    const unsigned i = thread_index();
    if (i >= n)
        return;
    keys[i] = records[i * words];
    indices[i] = i;
}

static __global__ void take_indices(unsigned n, uint32_t *indices)
{
    if (thread_index() < n)
        indices[thread_index()] = thread_index();
}

/* Neighbouring threads move an element's neighbouring words, and each has several loads in flight. */
enum { LOADS = 4 };

template <class Word, unsigned WORDS>
static __global__ void gather_words(const Word *in, const uint32_t *indices, unsigned total, Word *out)
{
    const unsigned first = blockIdx.x * THREADS * LOADS + threadIdx.x;
    Word words[LOADS];
    for (unsigned k = 0; k < LOADS; k++) {
        const unsigned at = min(first + k * THREADS, total - 1);
        words[k] = in[indices[at / WORDS] * WORDS + at % WORDS];
    }
    for (unsigned k = 0; k < LOADS; k++)
        if (first + k * THREADS < total)
            out[first + k * THREADS] = words[k];
}

template <class Word, unsigned BYTES> static void queue_gather(const Work *work, const uint32_t *indices)
{
    const unsigned total = work->n * BYTES / sizeof(Word);
    gather_words<Word, BYTES / sizeof(Word)>
        <<<blocks_for(total, THREADS * LOADS), THREADS>>>((Word *)work->in, indices, total, (Word *)work->out);
}

static rj_status sort_and_gather(Work *work, uint32_t *keys, uint32_t *indices)
{
    queue_sort_pairs(keys, indices, SPARE + 2 * work->n, length(work));
    switch (work->parameter) {
    case 32:
        queue_gather<uint4, 32>(work, indices);
        break;
    case 48:
        queue_gather<uint4, 48>(work, indices);
        break;
    case 100:
        queue_gather<uint32_t, 100>(work, indices);
        break;
    case 128:
        queue_gather<uint4, 128>(work, indices);
        break;
    default:
        abort();
    }
    check(cudaGetLastError());
    return finish(cudaMemcpyAsync(work->in, work->out, work->n * work->parameter, cudaMemcpyDeviceToDevice));
}

RUN(gather_sorted_records)
{
    take_keys<<<blocks_for(work->n), THREADS>>>((uint32_t *)work->in, work->parameter / sizeof(uint32_t), work->n,
                                                SPARE + work->n, SPARE);
    return sort_and_gather(work, SPARE + work->n, SPARE);
}

RUN(gather_sorted_values)
{
    take_indices<<<blocks_for(work->n), THREADS>>>(work->n, SPARE);
    return sort_and_gather(work, (uint32_t *)work->keys, SPARE);
}

/* ---- An argsort is the first half of that. ---- */

static __global__ void take_float_keys(const float *in, unsigned n, uint32_t *keys, uint32_t *indices)
{
    const unsigned i = thread_index();
    if (i >= n)
        return;
    keys[i] = radix_key(in[i]);
    indices[i] = i;
}

RUN(cub_argsort)
{
    take_float_keys<<<blocks_for(work->n), THREADS>>>((float *)work->keys, work->n, SPARE, (uint32_t *)work->out);
    queue_sort_pairs(SPARE, (uint32_t *)work->out, SPARE + work->n, length(work));
    return finish();
}
