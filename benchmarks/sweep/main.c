/* Looks for slow cases that no row has: draws calls, shapes and types from a seed, times each, and prints those
 * that are furthest below a plain copy of the bytes that they must move. It checks no results, and needs no peers.
 */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "benchmarks/sweep/draw.h"

enum { TIMED_CALLS = 3, PADDING = 4096, EXIT_USAGE = 2 };

typedef struct {
    uint64_t seed;
    size_t first, count; /* The draws' numbers. */
    size_t shown, megabytes;
} Options;

typedef struct {
    size_t number;
    double seconds, traffic;
    double share; /* Of the copy's rate. */
} Result;

/* Dry runs compile the kernels, on all cores. What fails here fails again when it is timed, and is reported then.
 */
static void compile_draws(const Options *options, const Arrays *arrays)
{
#pragma omp parallel
    {
        rj_context *rj = NULL;
        const bool is_ready = !rj_context_create(RJ_CUDA, 0, &rj) && !rj_begin_dry_run(rj, 0);
#pragma omp for schedule(dynamic)
        for (size_t k = 0; k < options->count; k++) {
            const Draw draw = draw_case(arrays, options->seed, options->first + k);
            double traffic = 0;
            if (is_ready && !fill_inputs(rj, &draw))
                draw.call->run(rj, &draw, &traffic);
        }
        rj_context_destroy(rj);
    }
}

/* The least time of a few calls, after one that warms up. */
static rj_status time_draw(rj_context *rj, const Draw *draw, Result *result)
{
    rj_status status = RJ_OK;
    result->seconds = INFINITY;
    for (size_t k = 0; k <= TIMED_CALLS && !status; k++) {
        if (k == 0 || draw->call->traits & IN_PLACE)
            status = fill_inputs(rj, draw);
        const double start = omp_get_wtime();
        if (!status)
            status = draw->call->run(rj, draw, &result->traffic);
        if (k > 0)
            result->seconds = fmin(result->seconds, omp_get_wtime() - start);
    }
    return status;
}

/* The copy has the draw's own traffic where that fits the arrays, so that both pay alike for a launch. */
static rj_status compare_with_copy(rj_context *rj, const Arrays *arrays, Result *result)
{
    const size_t n = (size_t)fmin(result->traffic / 2, (double)arrays->bytes) / sizeof(int32_t);
    rj_status status = RJ_OK;
    double seconds = INFINITY;
    for (size_t k = 0; k <= TIMED_CALLS && !status; k++) {
        const double start = omp_get_wtime();
        status = rj_copy(rj, rj_array((int32_t *)arrays->in, n), rj_array((int32_t *)arrays->out, n));
        seconds = fmin(seconds, omp_get_wtime() - start);
    }
    result->share = result->traffic / result->seconds / ((double)(2 * n * sizeof(int32_t)) / seconds);
    return status;
}

static int slowest_first(const void *a, const void *b)
{
    const double x = ((const Result *)a)->share;
    const double y = ((const Result *)b)->share;
    return (x > y) - (x < y);
}

static void print_slowest(const Options *options, const Arrays *arrays, Result *results, size_t count)
{
    qsort(results, count, sizeof *results, slowest_first);
    puts("| Draw | Of a copy |        ms | MB to move | Work |\n|--:|--:|--:|--:|---|");
    for (size_t k = 0; k < count && k < options->shown; k++) {
        const Result *result = &results[k];
        const Draw draw = draw_case(arrays, options->seed, result->number);
        printf("| %4zu | %8.1f%% | %9.3f | %10.1f | ", result->number, result->share * 100, result->seconds * 1e3,
               result->traffic * 1e-6);
        print_draw(&draw);
        puts(" |");
    }
    if (count)
        printf("\nThe median draw has %.0f%% of a copy's rate.\n", results[count / 2].share * 100);
}

/* Gives the number of draws that failed. */
static size_t sweep(rj_context *rj, const Options *options, const Arrays *arrays, Result *results)
{
    const bool on_gpu = rj_context_backend(rj) == RJ_CUDA;
    const double start = omp_get_wtime();
    if (on_gpu)
        compile_draws(options, arrays);
    const double compiled = omp_get_wtime();

    size_t timed = 0;
    for (size_t number = options->first; number < options->first + options->count; number++) {
        const Draw draw = draw_case(arrays, options->seed, number);
        results[timed].number = number;
        const rj_status status = time_draw(rj, &draw, &results[timed]);
        if (!status && options->count == 1)
            puts(rj_explain(rj));
        if (!status && !compare_with_copy(rj, arrays, &results[timed])) {
            timed++;
            continue;
        }
        printf("Draw %zu FAILED: ", number);
        print_draw(&draw);
        printf(": %s\n", rj_error_message(rj));
    }

    print_slowest(options, arrays, results, timed);
    printf("Seed %llu on the %s: %zu draws, %zu failed; %.0f s to compile and %.0f s to time\n",
           (unsigned long long)options->seed, on_gpu ? "GPU" : "CPU", options->count, options->count - timed,
           compiled - start, omp_get_wtime() - compiled);
    return options->count - timed;
}

static bool read_number(const char *text, size_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

static bool read_options(int argc, char **argv, Options *options)
{
    /* With more megabytes, an index would not fit an int32_t. */
    enum { MOST_MEGABYTES = 1024 };
    for (int option; (option = getopt(argc, argv, "n:w:m:d:")) != -1;) {
        size_t number = 0;
        if (option == '?' || !read_number(optarg, &number))
            return false;
        if (option == 'n')
            options->count = number;
        if (option == 'w')
            options->shown = number;
        if (option == 'm')
            options->megabytes = number;
        if (option == 'd') {
            options->first = number;
            options->count = 1;
        }
    }
    return optind == argc - 1 && read_number(argv[optind], &options->seed) && options->count > 0 &&
           options->megabytes > 0 && options->megabytes <= MOST_MEGABYTES;
}

int main(int argc, char **argv)
{
    Options options = {.count = 100, .shown = 25, .megabytes = 512};
    if (!read_options(argc, argv, &options)) {
        fprintf(stderr,
                "usage: %s [-n DRAWS] [-w WORST] [-m MEGABYTES] [-d DRAW] SEED\n"
                "  -n DRAWS      time so many draws (100)\n"
                "  -w WORST      print so many of them (25)\n"
                "  -m MEGABYTES  draw inputs of an eighth of this up to all of it (512, at most 1024)\n"
                "  -d DRAW       time only the draw of this number, and say how it ran\n",
                argv[0]);
        return EXIT_USAGE;
    }

    /* The arrays are on the device, if there is one. */
    rj_context *rj = rj_default();
    const size_t bytes = options.megabytes << 20;
    const Arrays arrays = {bytes, rj_new(rj, char, bytes + PADDING), rj_new(rj, char, 4 * bytes),
                           rj_new(rj, int32_t, bytes / sizeof(int32_t))};
    Result *results = calloc(options.count, sizeof *results);
    const bool has_memory = arrays.in && arrays.out && arrays.indices && results;
    if (!has_memory)
        fprintf(stderr, "%s: there is not enough memory; try a lower -m or -n\n", argv[0]);
    const bool passed = has_memory && sweep(rj, &options, &arrays, results) == 0;

    free(results);
    rj_free(rj, arrays.in);
    rj_free(rj, arrays.out);
    rj_free(rj, arrays.indices);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
