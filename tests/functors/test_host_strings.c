/* Sorts and other algorithms on the GPU, by plain comparators that read strings or a state in host memory. */
#include "tests/harness/mappings.h"
#include "tests/harness/programs.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { N = 3000 };

static void use_started_auto_context(void)
{
    use_context(RJ_AUTO);
    assert_ok(rj_fill(rj, rj_array(blank(int32_t, 1), 1), rj_constant(0)));
}

typedef const char *Word;

static int by_string(const void *a, const void *b)
{
    return strcmp(*(const Word *)a, *(const Word *)b);
}

static int by_collation(const void *a, const void *b)
{
    return strcoll(*(const Word *)a, *(const Word *)b);
}

/* They lie `spacing` apart, at every alignment. Many are equal, and many share a long prefix. */
static Word *make_words(char *heap, size_t n, size_t spacing)
{
    Word *words = host_array(Word, n);
    for (size_t i = 0; i < n; i++) {
        char *at = heap + i * spacing + random_below(8);
        words[i] = at;
        at = stpcpy(at, random_below(2) ? "/usr/share/doc/" : "");
        for (size_t k = random_below(6); k; k--)
            *at++ = "ab\xe9"[random_below(3)];
        *at = '\0';
    }
    return words;
}

/* A sanitizer puts its own string functions in libc's place, and those are declined. So there the test is skipped.
 */
static Word *dense_words(size_t n)
{
    enum { SPACING = 29 };
    if (dlsym(RTLD_DEFAULT, "__interceptor_strcmp"))
        skip();
    return make_words(random_array(char, n *SPACING), n, SPACING);
}

/* They ascend with their places in the input. */
static int by_string_then_address(const void *a, const void *b)
{
    const int order = by_string(a, b);
    return order ? order : (*(const Word *)a > *(const Word *)b) - (*(const Word *)a < *(const Word *)b);
}

static Word *sorted(const Word *words, size_t n)
{
    Word *copy = fetched(words, n);
    qsort((void *)copy, n, sizeof *copy, by_string_then_address);
    return copy;
}

static void check_sort_of_words(size_t n)
{
    Word *words = dense_words(n);
    Word *on_device = placed(words, n);
    const Word *want = sorted(words, n);
    assert_ok(rj_sort(rj, rj_array(words, n), rj_fn(by_string)));
    assert_items(words, want, n);
    assert_ok(rj_sort(rj, rj_array(on_device, n), rj_fn(by_string)));
    assert_items(on_device, want, n);
}

/* The second length takes a card's large tiles. */
TEST_ON(ON_GPU, a_sort_by_strcmp_is_stable_in_host_and_in_device_memory)
{
    check_sort_of_words(running_on(ON_CARD) ? 1000003 : 9001);
    if (running_on(ON_CARD))
        check_sort_of_words(4500017);
}

TEST_ON(ON_GPU, a_sort_that_meets_a_string_with_no_end_leaves_its_array_as_it_was)
{
    Word *words = dense_words(N);
    char *pages = map_zeros((size_t)2 * PAGE);
    assert_int_equal(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    memset(pages, 'z', PAGE);
    words[7] = pages + 1;
    words[N - 7] = pages + 2;
    Word *arrays[] = {fetched(words, N), placed(words, N)};
    for (size_t k = 0; k < COUNT(arrays); k++) {
        assert_refused(rj_sort(rj, rj_array(arrays[k], N), rj_fn(by_string)), RJ_ERROR_RANGE, "by_string", "wild");
        assert_items(arrays[k], words, N);
    }

    /* Nothing beyond a string's end is needed. */
    pages[PAGE - 1] = '\0';
    assert_ok(rj_sort(rj, rj_array(arrays[1], N), rj_fn(by_string)));
    assert_true(fetched(arrays[1], N)[N - 1] == sorted(words, N)[N - 1]);
    munmap(pages, (size_t)2 * PAGE);
}

TEST_ON(ON_GPU, strcoll_runs_on_the_gpu_only_in_a_locale_without_rules)
{
    Word *words = dense_words(N);
    const Word *want = sorted(words, N);
    assert_ok(rj_sort(rj, rj_array(words, N), rj_fn(by_collation)));
    assert_items(words, want, N);
    if (!setlocale(LC_COLLATE, "en_US.UTF-8"))
        return;
    const rj_status status = rj_sort(rj, rj_array(words, N), rj_fn(by_collation));
    setlocale(LC_COLLATE, "C");
    assert_refused(status, RJ_ERROR_UNAVAILABLE, "strcoll", "locale");
}

TEST_ON(ON_GPU | SLOW, auto_sorts_a_dense_heap_on_the_gpu_and_leaves_a_thin_one_to_the_cpu)
{
    enum { LONG = 1 << 16, WIDE_SPACING = 1024 };
    char *heap = map_zeros((size_t)LONG * WIDE_SPACING);
    Word *sets[] = {dense_words(LONG), make_words(heap, LONG, WIDE_SPACING)};
    use_started_auto_context();
    for (size_t k = 0; k < COUNT(sets); k++) {
        const Word *want = sorted(sets[k], LONG);
        assert_ok(rj_sort(rj, rj_array(sets[k], LONG), rj_fn(by_string)));
        assert_words(rj_explain(rj), k ? "on the CPU" : "on the GPU", k ? "too far apart" : "read host memory");
        assert_items(sets[k], want, LONG);
    }
    munmap(heap, (size_t)LONG * WIDE_SPACING);
}

static uint64_t length_at(uint64_t word)
{
    return strlen((Word)word);
}

typedef struct {
    Word least[N], unique[N], merged[2 * N];
    uint64_t bounds[N], letters;
    size_t first, sorted_until, unique_count;
} Answers;

static void find_answers(const Word *words, const Word *in_order, Answers *to)
{
    const rj_iter in = rj_array(words, N);
    const rj_iter ordered = rj_array(in_order, N);
    const rj_iter addresses = rj_array((const uint64_t *)(const void *)words, N);
    const rj_functor order = rj_fn(by_string);
    assert_ok(rj_top_k(rj, in, rj_array(to->least, 100), order));
    assert_ok(rj_min_element(rj, in, order, &to->first));
    assert_ok(rj_is_sorted_until(rj, in, order, &to->sorted_until));
    assert_ok(rj_lower_bound(rj, ordered, in, ALL(to->bounds), order));
    assert_ok(rj_unique_copy(rj, ordered, ALL(to->unique), order, &to->unique_count));
    assert_ok(rj_merge(rj, ordered, ordered, ALL(to->merged), order));
    assert_ok(rj_reduce(rj, rj_transformed(addresses, rj_fn(length_at)), rj_constant(0), rj_plus,
                        rj_scalar(&to->letters)));
}

TEST_ON(ON_GPU | SLOW, searches_selections_and_reductions_that_read_strings_give_what_the_cpu_gives)
{
    const Word *words = dense_words(N);
    const Word *in_order = sorted(words, N);
    Answers *want = host_array(Answers, 1);
    Answers *got = placed(want, 1);
    find_answers(words, in_order, got);
    got = fetched(got, 1);
    use_context(RJ_CPU);
    find_answers(words, in_order, want);
    assert_memory_equal(got, want, sizeof *want);
}

static int by_columns(const void *a, const void *b, void *state)
{
    const int32_t *const *columns = state;
    const int32_t i = *(const int32_t *)a;
    const int32_t j = *(const int32_t *)b;
    return columns[0][i] != columns[0][j] ? columns[0][i] - columns[0][j] : columns[1][i] - columns[1][j];
}

CHILD(sorts_indices_by_the_columns_of_its_state)
{
    int32_t *columns[] = {random_integers(N, 9), random_integers(N, 1000)};
    int32_t *indices = host_array(int32_t, N);
    for (int32_t i = 0; i < N; i++)
        indices[i] = i;
    rj_qsort_r(indices, N, sizeof *indices, by_columns, (void *)columns);
    assert_words(rj_explain(rj_default()), "on the GPU", "read host memory");
    for (size_t i = 1; i < N; i++) {
        const int order = by_columns(&indices[i - 1], &indices[i], (void *)columns);
        assert_true(order < 0 || (!order && indices[i - 1] < indices[i]));
    }
}

TEST_ON(ON_GPU | SLOW, rj_qsort_r_follows_its_state_on_the_gpu)
{
    run_child(sorts_indices_by_the_columns_of_its_state, "RAMJET_BACKEND=cuda");
}
