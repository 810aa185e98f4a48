/* What a call costs the first time that a process makes it: with its kernel compiled, or loaded from the disk. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks/gpu/radix_sort.h"
#include "benchmarks/gpu/selection.h"
#include "benchmarks/jobs.h"

Run cub_scan_f32, cub_merge_sort_i32, cub_top_k, shared_sums_f32;

enum { TOP = 100, BINS = 1000 };

static rj_definition add, before, lower, novelty;
static char folder[32], *users_folder;

static void define(rj_definition *function, const char *name, const char *source, rj_type returns, rj_type takes)
{
    *function = (rj_definition){sizeof *function,
                                .unit = &novelty,
                                .name = name,
                                .source = source,
                                .returns = returns,
                                .arity = 2,
                                .parameters = {{.type = takes}, {.type = takes}}};
    if (rj_register(function))
        abort();
}

/* Another declaration beside a function makes it new to the process. It is not used, so the kernel's text is the
 * same. */
static rj_functor renewed(const Work *work, const rj_definition *function)
{
    static unsigned count;
    char source[48];
    snprintf(source, sizeof source, "enum { UNUSED = %u };", count += work->is_timed);
    novelty = (rj_definition){sizeof novelty, .unit = &novelty, .source = source};
    if (rj_register(&novelty))
        abort();
    return rj_functor_from(function);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void release(void)
{
    if (*folder)
        nftw(folder, remove_file, 2, FTW_DEPTH | FTW_PHYS);
    users_folder ? setenv("RAMJET_CACHE_DIR", users_folder, 1) : unsetenv("RAMJET_CACHE_DIR");
    free(users_folder);
}

/* The row's parameter says whether there is a disk cache. */
static void prepare(Work *work)
{
    const char *chosen = getenv("RAMJET_CACHE_DIR");
    users_folder = chosen ? strdup(chosen) : NULL;
    snprintf(folder, sizeof folder, "%s", work->parameter ? "/tmp/ramjet-bench-XXXXXX" : "");
    if (work->parameter && !mkdtemp(folder))
        abort();
    setenv("RAMJET_CACHE_DIR", folder, 1);
    work->release = release;
    define(&add, "add", "float add(float a, float b) { return a + b; }", rj_type_of(float), rj_type_of(float));
    define(&before, "before", "_Bool before(int a, int b) { return a < b; }", rj_type_of(bool), rj_type_of(int));
    define(&lower, "lower", "_Bool lower(float a, float b) { return a < b; }", rj_type_of(bool), rj_type_of(float));
    work->is_timed = true;
    renewed(work, &add);
    work->is_timed = false;
}

static void make_scan(Work *work)
{
    prepare(work);
    make_scan_f32(work);
}

static void make_sort(Work *work)
{
    prepare(work);
    make_sort_i32(work);
}

static rj_status scan(Work *work)
{
    return rj_inclusive_scan(work->rj, ITEMS(float, in), ITEMS(float, out), renewed(work, &add));
}

static rj_status sort(Work *work)
{
    return rj_sort(work->rj, ITEMS(int32_t, keys), renewed(work, &before));
}

/* ---- These rows have no disk cache, and their parameter then serves their peers. ---- */

static void make_top(Work *work)
{
    prepare(work);
    work->parameter = TOP;
    work->keys = input_array(work, work->n * sizeof(float));
    work->out = output_array(work, TOP * sizeof(float));
    work->spare = spare_array(SPARE_BYTES);
    fill_keys(work->keys, work->n, sizeof(float), KEYS_NORMAL);
}

static void make_bins(Work *work)
{
    prepare(work);
    work->parameter = BINS;
    work->in = input_steps(work, AS_F32);
    work->keys = input_array(work, work->n * sizeof(int32_t));
    work->out = output_array(work, BINS * sizeof(float));
    platform_random(work->keys, work->n, AS_I32, 0, BINS);
}

/* A built-in cannot be made new, so its input is. Kernels that do not read the input stay warm. */
static rj_iter renewed_floats(const Work *work, const float *floats)
{
    return rj_transformed(rj_array(floats, work->n), rj_bind(renewed(work, &add), rj_constant(0.0F)));
}

static rj_status top(Work *work)
{
    return rj_top_k(work->rj, renewed_floats(work, work->keys), rj_array((float *)work->out, TOP), rj_less);
}

static rj_status top_by_function(Work *work)
{
    return rj_top_k(work->rj, ITEMS(float, keys), rj_array((float *)work->out, TOP), renewed(work, &lower));
}

static rj_status reduce_bins(Work *work, rj_iter in, rj_functor op)
{
    return rj_scatter_reduce(work->rj, in, ITEMS(int32_t, keys), rj_array((float *)work->out, BINS), rj_constant(0),
                             op);
}

static rj_status bins(Work *work)
{
    return reduce_bins(work, renewed_floats(work, work->in), rj_plus);
}

static rj_status bins_by_function(Work *work)
{
    return reduce_bins(work, ITEMS(float, in), renewed(work, &add));
}

// clang-format off
#define TOP_K(run) make_top, run, {PEER("CUB, warm", cub_top_k, 0)}
#define SCATTER(run) make_bins, run, {PEER("atomics, warm", shared_sums_f32, 0)}
#define SCAN make_scan, scan, {PEER("CUB, warm", cub_scan_f32, 0)}
#define SORT make_sort, sort, {PEER("CUB, warm", cub_merge_sort_i32, 0)}
static const Row rows[] = {
    {"first call, a scan, compiled", 100000, false, SCAN, .most_seconds = 0.8},
    {"first call, a sort of 10^5, compiled", 100000, false, SORT, .most_seconds = 1.5},
    {"first call, a sort of 2^26, compiled", 1 << 26, false, SORT, .most_seconds = 1.5},
    {"first call, top 100 of 2^26, compiled", 1 << 26, false, TOP_K(top), .most_seconds = 1.5},
    {"first call, top 100 of 2^26, a comparator", 1 << 26, false, TOP_K(top_by_function), .most_seconds = 1.5},
    {"first call, scatter_reduce of 2^26, compiled", 1 << 26, false, SCATTER(bins), .most_seconds = 1.5},
    {"first call, scatter_reduce of 2^26, an operator", 1 << 26, false, SCATTER(bins_by_function), .most_seconds = 1.5},
    {"first call, a scan, from the disk", 100000, true, SCAN, .most_seconds = 0.01},
    {"first call, a sort of 2^26, from the disk", 1 << 26, true, SORT, .most_seconds = 0.01},
};
// clang-format on
FAMILY(rows);
