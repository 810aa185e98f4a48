/* Sorts of host arrays by qsort comparators that read host memory, beside the CPU backend. The times are from host
 * to host. A thin heap is for RJ_AUTO to recognize, and to leave to the CPU. */
#include <stdlib.h>
#include <string.h>

#include "benchmarks/host_checksum.h"
#include "benchmarks/linked_data.h"
#include "benchmarks/row.h"

enum { COUNT = 8000000, PIECE = 1 << 20 };

#define THIN_HEAP_BYTES ((size_t)16 << 30)

static rj_context *automatic, *cpu;
static LinkedData data;
static void *worked;

static void release(void)
{
    rj_context_destroy(automatic);
    rj_context_destroy(cpu);
    if (data.elements)
        linked_data_free();
    free(worked);
}

static void restore(Work *work)
{
    const size_t bytes = work->n * data.size;
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PIECE)
        memcpy((char *)worked + at, (const char *)data.elements + at, bytes - at < PIECE ? bytes - at : PIECE);
}

/* The context has used its GPU before, so no row pays for starting it. */
static void make_over(Work *work, size_t heap_bytes)
{
    data = linked_data_make((LinkedKind)work->parameter, work->n, heap_bytes);
    worked = malloc(work->n * sizeof(uint64_t));
    if (!worked || rj_context_create(RJ_AUTO, 0, &automatic) || rj_context_create(RJ_CPU, 0, &cpu))
        abort();
    rj_free(automatic, rj_new(automatic, int32_t, 1));
    work->rj = automatic;
    work->skipped = !data.elements;
    work->restore = restore;
    work->release = release;
    work->traffic = 2 * work->n * data.size;
}

static void make_dense(Work *work)
{
    make_over(work, 0);
}

static void make_thin(Work *work)
{
    make_over(work, THIN_HEAP_BYTES);
}

/* The answer stands for every element in its place. */
static rj_status sort_on(rj_context *rj, Work *work)
{
    const rj_iter elements =
        data.size == sizeof(int32_t) ? rj_array((int32_t *)worked, work->n) : rj_array((uint64_t *)worked, work->n);
    const rj_status status = rj_sort(rj, elements, rj_fn(data.compare));
    stop_clock();
    work->answer = host_checksum(worked, work->n * data.size);
    return status;
}

static rj_status sort_automatically(Work *work)
{
    return sort_on(automatic, work);
}

static rj_status sort_on_cpu(Work *work)
{
    return sort_on(cpu, work);
}

// clang-format off
#define ROW(name, kind, make, floor) \
    {"RJ_AUTO, sort 8 million " name, COUNT, kind, make, sort_automatically, {PEER("RJ_CPU", sort_on_cpu, floor)}, 0}
static const Row rows[] = {
    ROW("malloc'ed words by strcmp", LINKED_WORDS, make_dense, 4),
    ROW("pointers to structs", LINKED_STRUCTS, make_dense, 4),
    ROW("indices into a global", LINKED_INDICES, make_dense, 4),
    ROW("long paths by strcmp", LINKED_PATHS, make_dense, 1),
    ROW("words, thin over 16 GiB", LINKED_WORDS, make_thin, 0.8),
    ROW("structs, thin over 16 GiB", LINKED_STRUCTS, make_thin, 0.8),
    ROW("indices, thin over 16 GiB", LINKED_INDICES, make_thin, 0.8),
    ROW("paths, thin over 16 GiB", LINKED_PATHS, make_thin, 0.8),
};
// clang-format on
FAMILY(rows);
