/* A sort in pieces, on a card that is nearly full, while each call to the driver or malloc fails in turn. No
 * element may be lost, parted from its value, or moved past an equal one. */
#include "tests/harness/harness.h"
#include "tests/harness/mallocs.h"
#include "tests/standin/standin.h"

enum { KEYS = 100 };

/* Each value is its key's first index. */
typedef struct {
    size_t n;
    const int32_t *original;
    int32_t *keys;
    uint32_t *values;
    rj_functor order;
} Pairs;

RJ_FUNCTION(bool, goes_before, (int32_t a, int32_t b), { return a < b; });

static Pairs new_pairs(size_t n, rj_functor order)
{
    return (Pairs){n, random_integers(n, KEYS), host_array(int32_t, n), host_array(uint32_t, n), order};
}

static rj_status sort_afresh(const Pairs *pairs)
{
    for (size_t i = 0; i < pairs->n; i++) {
        pairs->keys[i] = pairs->original[i];
        pairs->values[i] = (uint32_t)i;
    }
    return rj_sort_by_key(rj, rj_array(pairs->keys, pairs->n), rj_array(pairs->values, pairs->n), pairs->order);
}

typedef enum { UNTOUCHED, IN_RUNS, SORTED, OUTCOMES } Outcome;

/* Values that rise for each key are all different, so they are all there. */
static Outcome check_pairs(const Pairs *pairs)
{
    size_t least_next[KEYS] = {0};
    bool is_untouched = true;
    bool is_sorted = true;
    for (size_t i = 0; i < pairs->n; i++) {
        const int32_t key = pairs->keys[i];
        const uint32_t value = pairs->values[i];
        assert_true(value < pairs->n && key == pairs->original[value] && value >= least_next[key]);
        least_next[key] = value + 1;
        is_untouched &= value == i;
        is_sorted &= !i || pairs->keys[i - 1] <= key;
    }
    return is_sorted ? SORTED : is_untouched ? UNTOUCHED : IN_RUNS;
}

/* A fresh context, with its kernels loaded and its bounce buffers made, on a card that has room for the data once.
 */
static void crowd_card(rj_backend backend, const Pairs *pairs)
{
    const size_t long_copy = 8 << 20;
    standin_leave_room(SIZE_MAX);
    use_context(backend);
    uint8_t *device = rj_new(rj, uint8_t, long_copy);
    assert_ok(rj_copy(rj, rj_array(host_array(uint8_t, long_copy), long_copy), rj_array(device, long_copy)));
    rj_free(rj, device);
    standin_leave_room(pairs->n * 8);
    assert_ok(sort_afresh(pairs));
    assert_words(rj_explain(rj), "4 pieces");
    assert_int_equal(check_pairs(pairs), SORTED);
}

static bool is_starved(void)
{
    return standin_failure("hostAlloc");
}

/* Fails every `step`-th call in turn, and counts how the sorts end. */
static void walk(const Pairs *pairs, CUresult error, unsigned step, size_t outcomes[static OUTCOMES])
{
    const StandinUsage usual = standin_usage();
    for (unsigned passes = 0;; passes += step) {
        standin_fail_after(passes, error);
        malloc_is_refused = error == CUDA_ERROR_OUT_OF_MEMORY ? is_starved : NULL;
        const rj_status status = sort_afresh(pairs);
        malloc_is_refused = NULL;
        const char *failed = standin_stop_failing();

        const Outcome outcome = check_pairs(pairs);
        if (status)
            assert_int_equal(status, error == CUDA_ERROR_OUT_OF_MEMORY ? RJ_ERROR_MEMORY : RJ_ERROR_DEVICE);
        else
            assert_int_equal(outcome, SORTED);
        const StandinUsage left = standin_usage();
        assert_true(left.streams == usual.streams && left.events == usual.events &&
                    left.allocations <= usual.allocations && !left.queued);
        if (!failed) {
            assert_ok(status);
            break;
        }
        outcomes[outcome]++;
    }
    standin_leave_room(SIZE_MAX);
}

TEST_ON(ON_STANDIN, sort_in_pieces_keeps_every_pair_after_each_failure_of_the_device)
{
    const Pairs pairs = new_pairs(3001, rj_less);
    size_t outcomes[OUTCOMES] = {0};
    crowd_card(RJ_CUDA, &pairs);
    walk(&pairs, INVALID_VALUE, 1, outcomes);
    assert_true(outcomes[UNTOUCHED] > 20 && outcomes[IN_RUNS] > 20);
}

TEST_ON(ON_STANDIN | SLOW, sort_in_pieces_keeps_every_pair_after_each_lack_of_memory_and_often_gets_over_it)
{
    /* These are enough for shorter pieces too. */
    const Pairs pairs = new_pairs(10007, rj_less);
    size_t outcomes[OUTCOMES] = {0};
    crowd_card(RJ_CUDA, &pairs);
    walk(&pairs, CUDA_ERROR_OUT_OF_MEMORY, 1, outcomes);
    assert_true(outcomes[SORTED] > 40);
}

TEST_ON(ON_STANDIN | SLOW, auto_finishes_a_sort_in_pieces_on_the_cpu_wherever_the_gpu_fails)
{
    const Pairs pairs = new_pairs(210011, rj_fn(goes_before));
    size_t outcomes[OUTCOMES] = {0};
    crowd_card(RJ_AUTO, &pairs);
    walk(&pairs, INVALID_VALUE, 37, outcomes);
    assert_true(outcomes[SORTED] > 3 && !outcomes[UNTOUCHED] && !outcomes[IN_RUNS]);
}

TEST_ON(ON_STANDIN, sort_in_pieces_needs_no_pinned_buffers)
{
    const Pairs pairs = new_pairs(3001, rj_less);
    crowd_card(RJ_CUDA, &pairs);
    assert_ok(rj_release_scratch(rj));
    standin_leave_room(pairs.n * 8);
    assert_ok(sort_afresh(&pairs));
    assert_int_equal(check_pairs(&pairs), SORTED);
    standin_leave_room(SIZE_MAX);
}

static bool refuse_always(void)
{
    return true;
}

TEST_ON(ON_STANDIN, sort_in_pieces_without_host_memory_for_its_runs_is_refused_untouched)
{
    const Pairs pairs = new_pairs(3001, rj_less);
    crowd_card(RJ_CUDA, &pairs);
    assert_ok(rj_release_scratch(rj));
    standin_leave_room(pairs.n * 8);
    malloc_is_refused = refuse_always;
    const rj_status status = sort_afresh(&pairs);
    malloc_is_refused = NULL;
    standin_leave_room(SIZE_MAX);
    assert_refused(status, RJ_ERROR_MEMORY, "host memory");
    assert_int_equal(check_pairs(&pairs), UNTOUCHED);
}
