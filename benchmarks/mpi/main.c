/* The rows of libramjet-mpi, as a Markdown table. A wrong result or a missed floor fails the run.
 *
 *     mpiexec -n RANKS bench_mpi [-k]
 *
 * Start a rank for each core, and bind none: rank 0 also plays the one process that has all the cores. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "benchmarks/mpi/bench.h"
#include "tests/mpi/traffic.h"

size_t rank, ranks;
bool only_checks;
static size_t missed;

/* ---- What the rows share ---- */

void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "FAILED on rank %zu: %s\n", rank, what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void check(rj_context *rj, rj_status status)
{
    if (status)
        require(false, rj_error_message(rj));
}

size_t scaled(size_t n)
{
    return only_checks ? n / 256 : n;
}

rj_iter random_keys(size_t first, size_t n)
{
    return rj_converted(rj_sliced(rj_random_bits(1), first, n), RJ_U32);
}

double median(Times times)
{
    rj_context *rj = rj_default();
    check(rj, rj_sort(rj, rj_array(times.seconds, times.count), rj_less));
    return times.seconds[times.count / 2];
}

/* MPI's own barrier polls, which would take the cores from rank 0. */
static void sleep_until_all_arrive(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int has_ended = 0; !has_ended; nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL))
        MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE);
}

static const char *verdict(bool met)
{
    missed += !met && !only_checks;
    return met || only_checks ? "" : " MISSED";
}

static void print_ratio(const char *work, double ours, const char *peer, double peers, double floor)
{
    printf("| %s | %.4g ms | %s: %.4g ms | %.2f |", work, ours * 1e3, peer, peers * 1e3, peers / ours);
    if (floor > 0)
        printf(" %.2f%s", floor, verdict(peers / ours >= floor));
    puts(" |");
}

/* ---- One rank, beside the local call ---- */

typedef enum {
    REDUCE,
    FIND_IF,
    INCLUSIVE,
    EXCLUSIVE,
    SCAN_BY_KEY,
    REDUCE_BY_KEY,
    SORT,
    SORT_BY_KEY,
    CALL_COUNT
} Call;
static const char *const call_names[] = {"reduce",      "find_if",       "inclusive_scan", "exclusive_scan",
                                         "scan_by_key", "reduce_by_key", "sort",           "sort_by_key"};

typedef struct {
    rj_iter keys, values, keys_out, out;
} Arrays;

/* The local call if `comm` is null. A search or a count goes to `*number`. */
static rj_status make_call(rj_context *rj, MPI_Comm comm, Call call, const Arrays *a, size_t *number)
{
#define EITHER(name, ...) \
    (comm == MPI_COMM_NULL ? rj_##name(rj, __VA_ARGS__) : rj_mpi_##name(rj, comm, __VA_ARGS__))
    switch (call) {
    case REDUCE:
        return EITHER(reduce, a->values, rj_constant(0U), rj_plus, a->out);
    case FIND_IF:
        return EITHER(find_if, a->values, rj_bind(rj_equal_to, rj_constant(0U)), number);
    case INCLUSIVE:
        return EITHER(inclusive_scan, a->values, a->out, rj_plus);
    case EXCLUSIVE:
        return EITHER(exclusive_scan, a->values, a->out, rj_constant(0U), rj_plus);
    case SCAN_BY_KEY:
        return EITHER(inclusive_scan_by_key, a->keys, a->values, a->out, rj_equal_to, rj_plus);
    case REDUCE_BY_KEY:
        return EITHER(reduce_by_key, a->keys, a->values, a->keys_out, a->out, rj_equal_to, rj_plus, number);
    case SORT:
        return EITHER(sort, a->out, rj_less);
    default:
        return EITHER(sort_by_key, a->out, a->keys_out, rj_less);
    }
}

static uint32_t *new_arrays(rj_context *rj, size_t n, Arrays *arrays)
{
    uint32_t *memory = rj_new(rj, uint32_t, 4 * n);
    *arrays = (Arrays){rj_array(memory, n), rj_array(memory + n, n), rj_array(memory + 2 * n, n),
                       rj_array(memory + 3 * n, n)};
    check(rj, rj_transform(rj, rj_indices(n), arrays->keys, rj_bind(rj_divides, rj_constant(16U))));
    check(rj, rj_copy(rj, random_keys(rank * n, n), arrays->values));
    return memory;
}

/* Gives a checksum of the outputs, which depends on their order. */
static uint64_t time_call(rj_context *rj, MPI_Comm comm, Call call, const Arrays *arrays, Times *times)
{
    size_t number = 0;
    uint64_t sum = 0;
    check(rj, rj_copy(rj, arrays->values, arrays->out));
    check(rj, rj_copy(rj, arrays->keys, arrays->keys_out));
    if (comm != MPI_COMM_NULL)
        MPI_Barrier(comm);
    TIME(times, check(rj, make_call(rj, comm, call, arrays, &number)));
    check(rj, rj_inner_product(rj, arrays->out, arrays->values, rj_constant(0), rj_plus, rj_multiplies,
                               rj_scalar(&sum)));
    return sum + number;
}

static void print_one_rank(rj_context *rj)
{
    const bool has_gpu = rj_context_backend(rj) == RJ_CUDA;
    const size_t rounds = only_checks ? 1 : has_gpu ? MOST_TIMES : 5;
    Arrays arrays;
    uint32_t *memory = new_arrays(rj, scaled((size_t)1 << 26), &arrays);
    for (Call call = 0; call < CALL_COUNT; call++) {
        Times local = {0};
        Times collective = {0};
        for (size_t round = 0; round < rounds; round++) {
            const uint64_t want = time_call(rj, MPI_COMM_NULL, call, &arrays, &local);
            require(time_call(rj, MPI_COMM_SELF, call, &arrays, &collective) == want, call_names[call]);
        }
        char work[80];
        snprintf(work, sizeof work, "one rank on the %s, %s of 2^26 uint32", has_gpu ? "GPU" : "CPU",
                 call_names[call]);
        print_ratio(work, median(collective), "the local call", median(local), 0.9);
    }
    rj_free(rj, memory);
}

/* ---- Two ranks that share the GPU. They take turns on it, and on its bus. ---- */

static void print_two_ranks(MPI_Comm pair)
{
    const Call calls[] = {REDUCE, INCLUSIVE, SORT};
    rj_context *rj = rj_default();
    Arrays arrays;
    uint32_t *memory = new_arrays(rj, scaled((size_t)1 << 26), &arrays);
    for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) {
        Times times = {0};
        while (times.count < (only_checks ? 1 : 9))
            time_call(rj, pair, calls[k], &arrays, &times);
        if (!rank)
            printf("| two ranks that share the %s, %s of 2^26 uint32 each | %.4g ms | | | |\n",
                   rj_context_backend(rj) == RJ_CUDA ? "GPU" : "CPU", call_names[calls[k]], median(times) * 1e3);
    }
    rj_free(rj, memory);
}

/* ---- What all ranks send, on the CPU ---- */

static Traffic traffic_of(rj_context *rj, Call call, size_t n)
{
    Arrays arrays;
    uint32_t *memory = new_arrays(rj, n, &arrays);
    traffic = (Traffic){0};
    time_call(rj, MPI_COMM_WORLD, call, &arrays, &(Times){0});
    rj_free(rj, memory);
    return traffic;
}

static void print_fold_traffic(rj_context *rj)
{
    for (Call call = 0; call < SORT; call++) {
        const Traffic few = traffic_of(rj, call, 1 << 10);
        const Traffic many = traffic_of(rj, call, 1 << 20);
        const size_t bytes = many.element_bytes + many.other_bytes;
        const bool is_equal = bytes == few.element_bytes + few.other_bytes;
        require(is_equal || !only_checks, "the bytes that a fold sends depend on its length");
        if (!rank)
            printf(
                "| bytes from a rank, %s of 2^20 each | %zu in %zu collectives | of 2^10 each: %zu | | equal%s |\n",
                call_names[call], bytes, many.collectives, few.element_bytes + few.other_bytes, verdict(is_equal));
    }
}

/* ---- A rank to a core, beside a thread to a core ---- */

RJ_FUNCTION(bool, goes_before, (uint32_t a, uint32_t b), { return a < b; });

static uint64_t checksum(rj_context *rj, MPI_Comm comm, rj_iter keys, size_t first)
{
    uint64_t sum = 0;
    const rj_iter products = rj_transformed(rj_zip(keys, rj_counting((uint64_t)first)), rj_multiplies);
    check(rj, rj_mpi_reduce(rj, comm, products, rj_constant(0), rj_plus, rj_scalar(&sum)));
    return sum;
}

/* Leaves `traffic` with that of the sort, and gives a checksum of the sorted whole. */
static uint64_t time_sort(rj_context *rj, MPI_Comm comm, uint32_t *keys, size_t first, size_t n, rj_functor before,
                          Times *times)
{
    check(rj, rj_copy(rj, random_keys(first, n), rj_array(keys, n)));
    MPI_Barrier(comm);
    traffic = (Traffic){0};
    TIME(times, check(rj, comm == MPI_COMM_SELF ? rj_sort(rj, rj_array(keys, n), before)
                                                : rj_mpi_sort(rj, comm, rj_array(keys, n), before)));
    const Traffic of_sort = traffic;
    const uint64_t sum = checksum(rj, comm, rj_array(keys, n), first);
    traffic = of_sort;
    return sum;
}

static void print_sort_on_cores(rj_context *rj, const char *name, rj_functor before, size_t rounds, double floor)
{
    const size_t total = scaled(100000000);
    const size_t first = total * rank / ranks;
    const size_t n = total * (rank + 1) / ranks - first;
    uint32_t *keys = rj_new(rj, uint32_t, rank ? n : total);
    Times threaded = {0};
    Times collective = {0};
    for (size_t round = 0; round < (only_checks ? 1 : rounds); round++) {
        check(rj, rj_set_threads(rj, (int)ranks));
        const uint64_t want = rank ? 0 : time_sort(rj, MPI_COMM_SELF, keys, 0, total, before, &threaded);
        sleep_until_all_arrive();
        check(rj, rj_set_threads(rj, 1));
        require(time_sort(rj, MPI_COMM_WORLD, keys, first, n, before, &collective) == want || rank, name);
    }
    rj_free(rj, keys);

    /* All that the ranks sent counts, the pivots too. */
    const Traffic own = traffic;
    uint64_t bytes = own.element_bytes + own.other_bytes;
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank)
        return;
    char work[100];
    const double times = (double)bytes / (double)(total * sizeof *keys);
    snprintf(work, sizeof work, "%zu ranks of one core, sort of 10^8 uint32, %s", ranks, name);
    print_ratio(work, median(collective), "one process", median(threaded), floor);
    printf("| times that it sends an element | %.3f | %zu collectives, all-to-all %.3g ms | | at most 1%s |\n",
           times, own.collectives, own.element_seconds * 1e3, verdict(times <= 1));
}

int main(int argc, char **argv)
{
    int own = 0;
    int count = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    rank = (size_t)own;
    ranks = (size_t)count;
    only_checks = argc == 2 && strcmp(argv[1], "-k") == 0;
    require(argc == 1 || only_checks, "usage: bench_mpi [-k]");

    rj_context *cpu = NULL;
    check(NULL, rj_mpi_context_create(MPI_COMM_WORLD, RJ_CPU, &cpu));
    if (!rank)
        printf("| Work | Ramjet %s | Beside | Ratio | Floor |\n|---|--:|---|--:|--:|\n", rj_version());
    print_sort_on_cores(cpu, "rj_less", rj_less, 5, 0.6);
    print_sort_on_cores(cpu, "a comparator", rj_fn(goes_before), 1, 0);
    print_fold_traffic(cpu);
    rj_context_destroy(cpu);

    /* The GPU is for the first two ranks, and then for rank 0 alone. */
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 && ranks > 1 ? 0 : MPI_UNDEFINED, 0, &pair);
    if (pair != MPI_COMM_NULL) {
        print_two_ranks(pair);
        MPI_Comm_free(&pair);
    }
    if (!rank) {
        print_one_rank(rj_default());
        if (rj_context_backend(rj_default()) == RJ_CUDA)
            print_model(rj_default());
        printf("\n%zu floors missed\n", missed);
    }
    sleep_until_all_arrive();
    MPI_Finalize();
    return missed ? EXIT_FAILURE : EXIT_SUCCESS;
}
