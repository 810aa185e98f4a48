#include "benchmarks/jobs.h"

Run cub_merge_sort_i32, cub_merge_sort_records;

RJ_DECLARE(typedef struct { int32_t major, minor, load[2]; } Record;);
RJ_FUNCTION(bool, record_before, (Record a, Record b),
            { return a.major < b.major || (a.major == b.major && a.minor < b.minor); });

/* With few values for each member, ties are common and stability shows. */
static void make_records(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(Record));
    platform_random(work->keys, work->n * sizeof(Record) / sizeof(int32_t), AS_I32, 0, 256);
}

static rj_status sort_records(Work *work)
{
    return rj_sort(work->rj, ITEMS(Record, keys), rj_fn(record_before));
}

// clang-format off
#define SORT(name, n, floor, ...) {"sort, " name " int32, a user's comparator", n, 0, make_sort_i32, \
    sort_by_function, {PEER("CUB's merge sort", cub_merge_sort_i32, floor)}, __VA_ARGS__}
static const Row rows[] = {
    SORT("1,000", 1000, 0.95, 0), SORT("10^4", 10000, 0.95, 0), SORT("10^5", 100000, 0.95, 0),
    SORT("10^6", 1000000, 0.95, 0), SORT("2^26", 1 << 26, 1.8, 1.05, HEADLINE),
    {"sort, 2^26 16-byte structs, a user's comparator", 1 << 26, 0, make_records, sort_records,
     {PEER("CUB's merge sort", cub_merge_sort_records, 2.3)}, 1.05},
};
// clang-format on
FAMILY(rows);
