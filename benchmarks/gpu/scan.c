#include "benchmarks/jobs.h"

Run cub_scan_i32, cub_scan_f32, cub_scan_by_key, thrust_scan_i32, pooled_scan_i32;

// clang-format off
static const Row rows[] = {
    {"scan, 2^28 int32", 1 << 28, 0, make_scan_i32, scan_i32, {PEER("CUB", cub_scan_i32, 1.12), COPY(0)}, 0.01, HEADLINE},
    {"scan, 2^28 float", 1 << 28, 0, make_scan_f32, scan_f32, {PEER("CUB", cub_scan_f32, 1.12), COPY(0)}, 0.01},
    {"scan, 2^28 float, a user's operator", 1 << 28, 0, make_scan_f32, scan_by_function,
     {PEER("the built-in", scan_f32, 0.97), PEER("CUB", cub_scan_f32, 0)}, 0.01},
    {"scan, 1,000 int32", 1000, 0, make_scan_i32, scan_i32,
     {PEER("Thrust", thrust_scan_i32, 1.6), PEER("Thrust, pooled", pooled_scan_i32, 0), PEER("CUB", cub_scan_i32, 0.95)}, 0},
    {"scan_by_key, 2^28 int32 and float, mean run 16", 1 << 28, 16, make_scan_by_key, scan_by_key,
     {PEER("CUB", cub_scan_by_key, 1.02), COPY(0)}, 0.01},
    {"scan_by_key, 2^28 int32 and float, mean run 1,000", 1 << 28, 1000, make_scan_by_key, scan_by_key,
     {PEER("CUB", cub_scan_by_key, 1.02), COPY(0)}, 0.01},
};
// clang-format on
FAMILY(rows);
