/* Sorts of host arrays with device memory for only a quarter of the data, beside the CPU backend on all cores. */
#include <stdlib.h>
#include <unistd.h>

#include "benchmarks/host_checksum.h"
#include "benchmarks/jobs.h"

/* A row's parameter. */
enum { PAGEABLE, PINNED, WITH_VALUES };

static rj_context *gpu, *cpu;
static uint32_t *words; /* The keys, and then any values. */
static size_t word_count;
static bool is_pinned;

static void *allocate(void *state, size_t bytes, size_t alignment, void *stream)
{
    (void)state;
    (void)alignment;
    (void)stream;
    return bytes <= word_count * sizeof *words / 4 ? platform_allocate(bytes) : NULL;
}

static void deallocate(void *state, void *memory, size_t bytes, void *stream)
{
    (void)state;
    (void)bytes;
    (void)stream;
    platform_free(memory);
}

static void release(void)
{
    if (is_pinned)
        rj_free(gpu, words);
    else
        free(words);
    rj_context_destroy(gpu);
    rj_context_destroy(cpu);
}

static void restore(Work *work)
{
    (void)work;
#pragma omp parallel for
    for (size_t i = 0; i < word_count; i++)
        words[i] = (uint32_t)scramble(i);
}

static void make(Work *work)
{
    /* The host holds the data, and a copy for each backend. */
    word_count = work->parameter == WITH_VALUES ? 2 * work->n : work->n;
    const size_t bytes = word_count * sizeof *words;
    work->skipped = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) < 4 * bytes;
    if (work->skipped)
        return;

    const rj_allocator quarter = {sizeof quarter, allocate, deallocate, NULL};
    if (rj_context_create(RJ_CUDA, 0, &gpu) || rj_context_create(RJ_CPU, 0, &cpu) ||
        rj_set_allocator(gpu, RJ_CUDA, &quarter))
        abort();
    is_pinned = work->parameter == PINNED;
    words = is_pinned ? rj_alloc_pinned(gpu, bytes, 1) : malloc(bytes);
    if (!words)
        abort();
    work->rj = gpu;
    work->in = words;
    work->keys = words;
    work->out = words;
    work->restore = restore;
    work->release = release;
    work->traffic = 2 * bytes;
}

/* The answer is a checksum of every element in its place. */
static rj_status run_on(rj_context *rj, Run *run, Work *work)
{
    Work own = *work;
    own.rj = rj;
    const rj_status status = run(&own);
    stop_clock();
    work->answer = host_checksum(words, word_count * sizeof *words);
    return status;
}

static rj_status sort_keys(Work *work)
{
    return rj_sort(work->rj, ITEMS(uint32_t, keys), rj_less);
}

static rj_status sort_pairs(Work *work)
{
    return rj_sort_by_key(work->rj, ITEMS(uint32_t, keys), rj_array(words + work->n, work->n), rj_less);
}

// clang-format off
#define ON_BOTH(run) \
    static rj_status gpu_##run(Work *work) { return run_on(gpu, run, work); } \
    static rj_status cpu_##run(Work *work) { return run_on(cpu, run, work); }
ON_BOTH(sort_keys)
ON_BOTH(sort_pairs)
ON_BOTH(sort_by_function)

#define ROW(name, n, parameter, run, floor) \
    {"in pieces, " name, n, parameter, make, gpu_##run, {PEER("RJ_CPU", cpu_##run, floor)}, 0}
static const Row rows[] = {
    ROW("2^30 host uint32", 1 << 30, PAGEABLE, sort_keys, 2.5),
    ROW("2^28 pinned uint32", 1 << 28, PINNED, sort_keys, 0),
    ROW("2^28 host uint32 pairs", 1 << 28, WITH_VALUES, sort_pairs, 0),
    ROW("2^27 host int32, a user's comparator", 1 << 27, PAGEABLE, sort_by_function, 0),
};
// clang-format on
FAMILY(rows);
