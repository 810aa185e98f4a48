/* Sums of 0, 1, 2, 3 repeating, as in examples/scan_table.c. A row's `parameter` says whether they are exclusive.
 * The contestants on the CPU have their own arrays, in host memory, and check their own last values. */
#include <stdlib.h>
#include <unistd.h>

#include "benchmarks/openmp.h"
#include "benchmarks/row.h"

Run cub_scan_either, thrust_scan_either;

static int32_t *on_host;
static rj_context *cpu;

static bool fits(size_t bytes)
{
    return bytes < platform_free_memory() &&
           bytes / (size_t)sysconf(_SC_PAGESIZE) < (size_t)sysconf(_SC_AVPHYS_PAGES);
}

static void release(void)
{
    free(on_host);
    rj_context_destroy(cpu);
}

static void make(Work *work)
{
    const size_t bytes = work->n * sizeof(int32_t);
    on_host = fits(2 * bytes) ? malloc(2 * bytes) : NULL, cpu = NULL;
    work->release = release;
    work->skipped = !on_host || rj_context_create(RJ_CPU, 0, &cpu);
    if (work->skipped) return;
#pragma omp parallel for
    for (size_t i = 0; i < work->n; i++) on_host[i] = (int32_t)(i % 4);
    work->in = input_array(work, bytes), work->out = output_array(work, bytes);
    platform_copy(work->in, on_host, bytes);
}

static rj_status scan(rj_context *rj, rj_iter in, rj_iter out, bool exclusive)
{
    return exclusive ? rj_exclusive_scan(rj, in, out, rj_constant(0), rj_plus)
                     : rj_inclusive_scan(rj, in, out, rj_plus);
}

static rj_status on_gpu(Work *work)
{
    return scan(work->rj, ITEMS(int32_t, in), ITEMS(int32_t, out), work->parameter);
}

static rj_status take_last(const Work *work)
{
    int32_t *last = on_host + 2 * work->n - 1;
    const bool right = (size_t)*last == work->n / 2 * 3 - 3 * work->parameter;
    *last = 0;
    return right ? RJ_OK : RJ_ERROR_RANGE;
}

static rj_status on_cpu(Work *work)
{
    const rj_status status =
        scan(cpu, rj_array(on_host, work->n), rj_array(on_host + work->n, work->n), work->parameter);
    return status ? status : take_last(work);
}

static rj_status by_hand(Work *work)
{
    openmp_scan_i32(on_host, on_host + work->n, work->n, work->parameter, 0);
    return take_last(work);
}

// clang-format off
#define ROW(name, n, exclusive) {"scan table, " name, n, exclusive, make, on_gpu, \
    {PEER("CUB", cub_scan_either, 0), PEER("Thrust", thrust_scan_either, 0), YARDSTICK("Ramjet, CPU", on_cpu, 0), \
     YARDSTICK("OpenMP", by_hand, 0)}, 0}
#define ROWS(power, n) ROW("10^" #power " int32, inclusive", n, false), ROW("10^" #power " int32, exclusive", n, true)
static const Row rows[] = {ROWS(6, 1000000), ROWS(7, 10000000), ROWS(8, 100000000), ROWS(9, 1000000000)};
// clang-format on
FAMILY(rows);
