#include "benchmarks/measure.h"

#include <stdlib.h>
#include <time.h>

#include "benchmarks/arrays.h"

/* A run has as many rounds as its slowest contestant can do in RUN_SECONDS, within these bounds. A call that alone
 * takes longer varies little, so then LONG_ROUNDS will do. */
enum { LONG_ROUNDS = 3, FEWEST_ROUNDS = 5, MOST_ROUNDS = 1001 };
static const double RUN_SECONDS = 0.05;

/* A peer whose call takes a good part of a run, and many times as long as Ramjet's, is timed once in each run. */
static const double FAR_BEHIND_SECONDS = 0.02;
static const double FAR_BEHIND_RATIO = 4;

typedef struct {
    const Row *row;
    size_t count; /* Ramjet is contestant 0, and the peers follow. */
    Work work;
    size_t rounds[1 + MOST_PEERS]; /* In how many rounds of a run each contestant takes part. */
    rj_route route;
    const char *failure;
} Contest;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static double start;
static double stop; /* 0 while the clock runs. */

void restart_clock(void)
{
    stop = 0;
    start = now();
}

void stop_clock(void)
{
    stop = now();
}

static double time_call(Contest *contest, size_t contestant)
{
    Run *run = contestant ? contest->row->peers[contestant - 1].run : contest->row->run;
    arrays_restore();
    if (contest->work.restore)
        contest->work.restore(&contest->work);
    restart_clock();
    const rj_status status = run(&contest->work);
    const double seconds = (stop > 0 ? stop : now()) - start;
    if (status && !contest->failure)
        contest->failure = rj_error_message(contest->work.rj);
    return seconds;
}

static uint64_t result_of(Contest *contest, size_t contestant)
{
    arrays_spoil();
    contest->work.answer = UINT64_MAX;
    time_call(contest, contestant);
    return arrays_checksum() + scramble(contest->work.answer);
}

/* A yardstick has no result to check, and is called only to warm it up. */
static void check_results(Contest *contest, bool warm_up)
{
    const uint64_t ours = result_of(contest, 0);
    size_t compared = 0;
    size_t agreed = 0;
    for (size_t k = 1; k < contest->count; k++) {
        if (!contest->row->peers[k - 1].yardstick) {
            compared++;
            agreed += result_of(contest, k) == ours;
        } else if (warm_up) {
            time_call(contest, k);
        }
    }
    if (contest->failure)
        return;
    if (compared == 0)
        contest->failure = "no peer checks the result";
    if (agreed < compared)
        contest->failure = "the result differs from a peer's";
}

static size_t rounds_for(const Row *row, double slowest)
{
    const double affordable = RUN_SECONDS / slowest;
    if (row->most_seconds > 0)
        return 1;
    if (affordable < 1)
        return LONG_ROUNDS;
    if (affordable < FEWEST_ROUNDS)
        return FEWEST_ROUNDS;
    return affordable < MOST_ROUNDS ? (size_t)affordable | 1 : MOST_ROUNDS;
}

static void choose_rounds(Contest *contest)
{
    /* One warm call of each shows who is far behind, and who is the slowest of the others. */
    bool far_behind[1 + MOST_PEERS] = {false};
    const double ours = time_call(contest, 0);
    double slowest = ours;
    for (size_t k = 1; k < contest->count; k++) {
        const double theirs = time_call(contest, k);
        far_behind[k] = theirs > FAR_BEHIND_SECONDS && theirs > FAR_BEHIND_RATIO * ours;
        if (!far_behind[k] && theirs > slowest)
            slowest = theirs;
    }

    for (size_t k = 0; k < contest->count; k++)
        contest->rounds[k] = far_behind[k] ? 1 : rounds_for(contest->row, slowest);
}

/* Contestants take turns, forwards and backwards and from each start, so that clocks and caches treat them alike:
 * whoever follows a copy pays for writing back what that left in the cache. */
static void time_run(Contest *contest, double medians[][MOST_RUNS], size_t run)
{
    static double seconds[1 + MOST_PEERS][MOST_ROUNDS];
    for (size_t round = 0; round < contest->rounds[0]; round++) {
        for (size_t turn = 0; turn < contest->count; turn++) {
            const size_t k = (round / 2 + (round % 2 ? contest->count - turn : turn)) % contest->count;
            if (round >= contest->rounds[k])
                continue;
            contest->work.is_timed = k == 0;
            seconds[k][round] = time_call(contest, k);
            if (k == 0)
                contest->route = rj_last_route(contest->work.rj);
            contest->work.is_timed = false;
        }
    }
    for (size_t k = 0; k < contest->count; k++)
        medians[k][run] = median(seconds[k], contest->rounds[k]);
}

/* What a fresh context holds after one call. The kernels are loaded by now, so they do not count. */
static double weigh_scratch(Contest contest)
{
    const size_t before = platform_free_memory();
    if (before == 0 || rj_context_create(platform_backend(), 0, &contest.work.rj))
        return -1;
    time_call(&contest, 0);
    const size_t after = platform_free_memory();
    rj_context_destroy(contest.work.rj);
    if (contest.failure)
        return -1;
    return after < before ? (double)(before - after) / (double)arrays_input_bytes() : 0;
}

static void time_contest(Contest *contest, size_t runs, Measurement *measurement)
{
    double medians[1 + MOST_PEERS][MOST_RUNS];
    choose_rounds(contest);
    for (size_t run = 0; run < runs; run++)
        time_run(contest, medians, run);
    for (size_t k = 0; k < contest->count; k++)
        measurement->seconds[k] = median(medians[k], runs);
    measurement->route = contest->route;
    if (contest->row->scratch_limit > 0)
        measurement->scratch = weigh_scratch(*contest);
}

static Measurement hold(Contest contest, size_t runs)
{
    arrays_save();

    /* The first check also warms everyone up. The second sees what repeated calls may have left behind. */
    Measurement measurement = {.traffic = contest.work.traffic, .peer_count = contest.count - 1, .scratch = -1};
    check_results(&contest, runs > 0);
    if (runs == 0)
        return (Measurement){.failure = contest.failure};
    if (!contest.failure)
        time_contest(&contest, runs, &measurement);
    if (!contest.failure)
        check_results(&contest, false);
    for (size_t k = contest.count; k <= MOST_PEERS && contest.row->peers[k - 1].run && !contest.failure; k++) {
        measurement.seconds[k] = time_call(&contest, k);
        measurement.peer_count++;
    }
    measurement.failure = contest.failure;
    return measurement;
}

Measurement measure(const Row *row, rj_context *rj, size_t runs)
{
    Contest contest = {.row = row, .count = 1, .work = {.rj = rj, .n = row->n, .parameter = row->parameter}};
    while (contest.count <= MOST_PEERS && row->peers[contest.count - 1].run && !row->peers[contest.count - 1].once)
        contest.count++;
    row->make(&contest.work);
    const Measurement measurement = contest.work.skipped ? (Measurement){.skipped = true} : hold(contest, runs);
    arrays_free();
    if (contest.work.release)
        contest.work.release();
    return measurement;
}
