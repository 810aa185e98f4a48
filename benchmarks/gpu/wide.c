/* Elements of `parameter` bytes, which lie in `in`. */
#include "benchmarks/row.h"

Run gather_sorted_records, gather_sorted_values, cub_scan_field;

RJ_DECLARE(typedef struct { uint32_t key, load[11]; } Record48;);
RJ_DECLARE(typedef struct { uint32_t key, load[24]; } Record100;);
RJ_FUNCTION(uint32_t, key_of_48, (Record48 record), { return record.key; });
RJ_FUNCTION(uint32_t, key_of_100, (Record100 record), { return record.key; });
RJ_FUNCTION(bool, before_48, (Record48 a, Record48 b), { return a.key < b.key; });
RJ_FUNCTION(bool, before_100, (Record100 a, Record100 b), { return a.key < b.key; });

typedef struct {
    uint64_t words[4];
} Value32;

typedef struct {
    uint64_t words[16];
} Value128;

typedef struct {
    int32_t amount, others[9];
} Account;

static void make_records(Work *work)
{
    const size_t bytes = work->n * work->parameter;
    work->in = in_place_array(work, bytes);
    work->out = spare_array(bytes);
    work->spare = spare_array(4 * work->n * sizeof(uint32_t));
    platform_random(work->in, bytes / sizeof(int32_t), AS_I32, 0, 0);
}

static void make_keys_and_values(Work *work)
{
    make_records(work);
    work->keys = in_place_array(work, work->n * sizeof(uint32_t));
    platform_random(work->keys, work->n, AS_I32, 0, 0);
}

#define RECORD_SORTS(bytes) \
    static rj_status by_key_##bytes(Work *work) \
    { \
        return rj_sort(work->rj, ITEMS(Record##bytes, in), rj_by(rj_fn(key_of_##bytes), rj_less)); \
    } \
    static rj_status by_comparator_##bytes(Work *work) \
    { \
        return rj_sort(work->rj, ITEMS(Record##bytes, in), rj_fn(before_##bytes)); \
    }
RECORD_SORTS(48)
RECORD_SORTS(100)

static rj_status with_values_32(Work *work)
{
    return rj_sort_by_key(work->rj, ITEMS(uint32_t, keys), ITEMS(Value32, in), rj_less);
}

static rj_status with_values_128(Work *work)
{
    return rj_sort_by_key(work->rj, ITEMS(uint32_t, keys), ITEMS(Value128, in), rj_less);
}

static void make_accounts(Work *work)
{
    work->in = input_array(work, work->n * sizeof(Account));
    work->out = output_array(work, work->n * sizeof(int32_t));
    platform_random(work->in, work->n * sizeof(Account) / sizeof(int32_t), AS_I32, -1, 3);
}

static rj_status scan_field(Work *work)
{
    return rj_inclusive_scan(work->rj, rj_field((Account *)work->in, amount, work->n), ITEMS(int32_t, out),
                             rj_plus);
}

// clang-format off
#define RECORDS(bytes, name, sort, floor, ...) {"wide, sort of 2^24 " #bytes "-byte records, " name, 1 << 24, bytes, \
    make_records, sort##_##bytes, {PEER("CUB and a gather", gather_sorted_records, floor)}, __VA_ARGS__}
#define VALUES(bytes, name, n) {"wide, sort of " name " keys with " #bytes "-byte values", n, bytes, \
    make_keys_and_values, with_values_##bytes, {PEER("CUB and a gather", gather_sorted_values, 0.95)}}
static const Row rows[] = {
    RECORDS(100, "rj_by", by_key, 0.95, HEADLINE),
    RECORDS(100, "a comparator", by_comparator, 0.8, 0),
    RECORDS(48, "rj_by", by_key, 0.95, 0),
    RECORDS(48, "a comparator", by_comparator, 0.8, 0),
    VALUES(32, "2^24", 1 << 24),
    VALUES(128, "2^22", 1 << 22),
    {"wide, scan of a field of 10^7 40-byte structs", 10000000, sizeof(Account), make_accounts, scan_field,
     {PEER("CUB", cub_scan_field, 0.95)}},
};
// clang-format on
FAMILY(rows);
