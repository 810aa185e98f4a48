/* rj_qsort and rj_qsort_r on the CPU, beside a counting sort. test_text_or_code.c has them on the GPU. */
#include "tests/harness/mallocs.h"
#include "tests/harness/programs.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG = 70001, THREADS = 4 };

typedef int Compare(const void *a, const void *b);

static int by_first_byte(const void *a, const void *b)
{
    return *(const uint8_t *)a - *(const uint8_t *)b;
}

/* A stable counting sort by the first byte. */
static char *in_order(const char *elements, size_t count, size_t size)
{
    size_t places[257] = {0};
    char *sorted = host_array(char, count *size + 1);
    for (size_t i = 0; i < count; i++)
        places[(uint8_t)elements[i * size] + 1]++;
    for (size_t byte = 1; byte < 256; byte++)
        places[byte] += places[byte - 1];
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + places[(uint8_t)elements[i * size]]++ * size, elements + i * size, size);
    return sorted;
}

/* The array begins `offset` bytes into an allocation, and a byte follows it. */
static void check_sort(size_t count, size_t size, size_t offset, Compare *compare)
{
    char *room = random_array(char, offset + count * size + 1);
    char *elements = room + offset;
    char *want = in_order(elements, count, size);
    want[count * size] = elements[count * size];
    rj_qsort(elements, count, size, compare);
    assert_true(memcmp(elements, want, count * size + 1) == 0);
}

/* ---- Results ---- */

TEST_ON(ON_CPU, qsort_is_stable_for_every_size_alignment_and_length)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 33, 64, 65, 128, 257, 4099};
    static const size_t counts[] = {0, 1, 2, 3, 7, 32, 33, 255, 513, 2049, 9001, LONG};
    for (size_t s = 0; s < COUNT(sizes); s++)
        for (size_t c = 0; c < COUNT(counts) && counts[c] * sizes[s] < 5000000; c++)
            check_sort(counts[c], sizes[s], (s + c) % 3, by_first_byte);
}

TEST_ON(ON_CPU, qsort_takes_elements_beyond_the_limit_of_other_sorts)
{
    check_sort(33, (1 << 20) + 1, 0, by_first_byte);
}

TEST_ON(ON_CPU, qsort_of_nothing_touches_nothing)
{
    rj_qsort(NULL, 0, sizeof(int), by_first_byte);
    rj_qsort(NULL, 100, 0, by_first_byte);
}

static int is_greater(const void *a, const void *b)
{
    return by_first_byte(a, b) > 0;
}

TEST_ON(ON_CPU, qsort_takes_a_comparator_that_is_never_negative_as_glibc_does)
{
    for (size_t count = 5; count < LONG; count *= 10)
        check_sort(count, 4, 0, is_greater);
}

static int by_aligned_byte(const void *a, const void *b)
{
    return ((uintptr_t)a | (uintptr_t)b) % 16 ? 0 : by_first_byte(a, b);
}

TEST_ON(ON_CPU, qsort_shows_its_comparator_elements_that_are_aligned_as_in_the_array)
{
    for (size_t size = 16; size < 400; size += 80)
        check_sort(9001, size, 0, by_aligned_byte);
}

RJ_FUNCTION(int, by_double, (const double *a, const double *b), { return (*a > *b) - (*a < *b); });

TEST_ON(ON_CPU, qsort_takes_a_registered_function_that_is_cast_to_its_type)
{
    double *values = host_array(double, LONG);
    for (size_t i = 0; i < LONG; i++)
        values[i] = (double)(i * 1000 % LONG);
    rj_qsort(values, LONG, sizeof *values, (Compare *)by_double);
    for (size_t i = 0; i < LONG; i++)
        assert_true(values[i] == (double)i);
}

static int by_key_of_index(const void *a, const void *b, void *state)
{
    const int32_t *keys = state;
    const int32_t i = *(const int32_t *)a;
    const int32_t j = *(const int32_t *)b;
    return keys ? keys[i] - keys[j] : i - j;
}

TEST_ON(ON_CPU, qsort_r_passes_its_state_as_it_is_or_null)
{
    for (size_t count = 10; count < LONG; count *= 70) {
        int32_t *keys = random_integers(count, 50);
        int32_t *indices = host_array(int32_t, count);
        assert_ok(rj_copy(rj, rj_indices(count), rj_array(indices, count)));
        const int32_t *before = fetched(indices, count);
        rj_qsort_r(indices, count, sizeof *indices, by_key_of_index, keys);
        for (size_t i = 1; i < count; i++)
            assert_true(keys[indices[i - 1]] * LONG + indices[i - 1] < keys[indices[i]] * LONG + indices[i]);
        rj_qsort_r(indices, count, sizeof *indices, by_key_of_index, NULL);
        assert_items(indices, before, count);
    }
}

/* ---- The default context ---- */

TEST_ON(ON_CPU, qsort_reports_to_the_default_context_and_keeps_errno)
{
    for (size_t count = 5; count < LONG; count *= 10000) {
        char *bytes = random_array(char, count);
        errno = EDOM;
        rj_qsort(bytes, count, 1, by_first_byte);
        assert_int_equal(errno, EDOM);
        assert_words(rj_explain(rj_default()), "rj_qsort: sort of 5", "on the CPU");
    }
}

TEST_ON(ON_CPU, qsort_sorts_while_the_default_context_records_or_runs_dry)
{
    rj_plan *plan = NULL;
    assert_int_equal(rj_begin_plan(rj_default()), RJ_OK);
    check_sort(9001, 4, 0, by_first_byte);
    assert_int_equal(rj_end_plan(rj_default(), &plan), RJ_OK);
    rj_plan_destroy(plan);

    assert_int_equal(rj_begin_dry_run(rj_default(), 0), RJ_OK);
    check_sort(9001, 4, 0, by_first_byte);
    assert_int_equal(rj_end_dry_run(rj_default(), NULL, NULL), RJ_OK);
}

CHILD(sorts_once)
{
    check_sort(LONG, 4, 0, by_first_byte);
}

TEST_ON(ON_CPU, qsort_sorts_whatever_the_variables_ask_for)
{
    run_child(sorts_once, "RAMJET_BACKEND=nonsense");
    run_child(sorts_once, "RAMJET_BACKEND=cuda", "CUDA_VISIBLE_DEVICES=");
}

/* ---- Without memory or threads ---- */

static size_t allocations_left;

static bool has_run_out(void)
{
    if (!allocations_left)
        return true;
    allocations_left--;
    return false;
}

CHILD(sorts_as_memory_runs_out)
{
    malloc_is_refused = has_run_out;
    for (size_t allowed = 0; allowed < 8; allowed++) {
        allocations_left = allowed;
        check_sort(9001 + allowed * 4000, 4 + allowed, allowed % 2, by_first_byte);
    }
    allocations_left = 0;
    check_sort(300, 5000, 1, by_first_byte);
    assert_words(rj_explain(rj_default()), "memory");
    malloc_is_refused = NULL;
}

TEST_ON(ON_CPU, qsort_is_stable_without_memory)
{
    run_child(sorts_as_memory_runs_out, "OMP_NUM_THREADS=2");
}

static pthread_t sorting_thread;
static atomic_bool had_help;

static int by_first_byte_noting_threads(const void *a, const void *b)
{
    if (!pthread_equal(pthread_self(), sorting_thread))
        had_help = true;
    return by_first_byte(a, b);
}

static void set_stack_size(size_t bytes)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    assert_int_equal(pthread_setattr_default_np(&attributes), 0);
    pthread_attr_destroy(&attributes);
}

CHILD(sorts_as_threads_run_out)
{
    /* No thread can have such a stack. */
    sorting_thread = pthread_self();
    set_stack_size((size_t)1 << 60);
    check_sort(LONG, 4, 0, by_first_byte_noting_threads);
    assert_false(had_help);

    /* Others help once they can, though one thread may happen to take all the tasks. */
    set_stack_size(1 << 21);
    for (size_t tries = 0; tries < 100 && !had_help; tries++)
        check_sort(LONG, 4, 0, by_first_byte_noting_threads);
    assert_true(had_help);
}

TEST_ON(ON_CPU, qsort_sorts_when_no_thread_can_be_started)
{
    run_child(sorts_as_threads_run_out, "OMP_NUM_THREADS=3");
}

/* ---- Inconsistent comparators ---- */

static int at_random(const void *a, const void *b)
{
    static _Thread_local uint64_t state;
    state = state * 6364136223846793005 + *(const uint32_t *)a + *(const uint32_t *)b;
    return (int)(state >> 62) - 1;
}

static int always_greater(const void *a, const void *b)
{
    return a && b;
}

static void check_permutation(size_t count, Compare *compare)
{
    uint32_t *values = host_array(uint32_t, count);
    bool *seen = host_array(bool, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (uint32_t)i;
    rj_qsort(values, count, sizeof *values, compare);
    for (size_t i = 0; i < count; i++) {
        assert_true(values[i] < count && !seen[values[i]]);
        seen[values[i]] = true;
    }
}

CHILD(sorts_inconsistently)
{
    /* The first round has no memory, and so merges in place. */
    for (size_t round = 0; round < 2; round++) {
        malloc_is_refused = round ? NULL : has_run_out;
        for (size_t count = 7; count <= LONG; count *= 10) {
            check_permutation(count, at_random);
            check_permutation(count, always_greater);
        }
    }
}

TEST_ON(ON_CPU, qsort_leaves_a_permutation_whatever_its_comparator_says)
{
    run_child(sorts_inconsistently, "OMP_NUM_THREADS=2");
}

/* ---- Callers ---- */

/* It asserts nothing, so that any thread or process may call it. */
static bool reverses(size_t count)
{
    int32_t *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int32_t)(count - 1 - i);
    rj_qsort_r(values, count, sizeof *values, by_key_of_index, NULL);
    bool is_right = true;
    for (size_t i = 0; i < count; i++)
        is_right &= values[i] == (int32_t)i;
    free(values);
    return is_right;
}

static void *sort_many(void *result)
{
    *(bool *)result = reverses(10) && reverses(3000) && reverses(LONG);
    return NULL;
}

TEST_ON(ON_CPU, qsort_can_be_called_by_many_threads_at_once)
{
    pthread_t threads[THREADS];
    bool results[THREADS] = {false};
    for (size_t k = 0; k < THREADS; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, sort_many, &results[k]), 0);
    for (size_t k = 0; k < THREADS; k++)
        assert_true(!pthread_join(threads[k], NULL) && results[k]);
}

static atomic_size_t inner_sorts, inner_failures;

static int by_first_byte_after_sorting(const void *a, const void *b)
{
    static _Thread_local size_t calls;
    if (calls++ % 20000 == 0) {
        inner_sorts++;
        inner_failures += !reverses(10) || !reverses(9001);
    }
    return by_first_byte(a, b);
}

TEST_ON(ON_CPU, qsort_can_be_called_by_its_own_comparator)
{
    for (size_t count = 7; count <= LONG; count *= 100)
        check_sort(count, 4, 0, by_first_byte_after_sorting);
    assert_true(inner_sorts > 2);
    assert_int_equal(inner_failures, 0);
}

TEST_ON(ON_CPU, qsort_works_in_a_child_that_is_forked_after_it_used_threads)
{
    assert_true(reverses(LONG));
    const pid_t child = fork();
    if (!child)
        _exit(!reverses(LONG));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
