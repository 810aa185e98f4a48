#include "benchmarks/jobs.h"

Run cub_reduce_i32, cub_reduce_f32, cub_reduce_by_key, thrust_dot_product, pooled_dot_product;

// clang-format off
static const Row rows[] = {
    {"reduce, 2^28 int32", 1 << 28, 0, make_reduce_i32, reduce_i32, {PEER("CUB", cub_reduce_i32, 0.97), COPY(0)}, 0.01},
    {"reduce, 2^28 float", 1 << 28, 0, make_reduce_f32, reduce_f32, {PEER("CUB", cub_reduce_f32, 0.97), COPY(0)}, 0.01, HEADLINE},
    {"reduce, 2^28 float, a user's operator", 1 << 28, 0, make_reduce_f32, reduce_by_function,
     {PEER("the built-in", reduce_f32, 0.97), PEER("CUB", cub_reduce_f32, 0)}, 0.01},
    {"reduce of a transformed zip, 2^28 float pairs", 1 << 28, 0, make_dot_product, dot_product,
     {PEER("Thrust", thrust_dot_product, 1.0), PEER("Thrust, pooled", pooled_dot_product, 0.95)}, 0.01},
    {"reduce_by_key, 2^28 int32 and float, mean run 16", 1 << 28, 16, make_reduce_by_key, reduce_by_key,
     {PEER("CUB", cub_reduce_by_key, 1.05), COPY(0)}, 0.01, HEADLINE},
    {"reduce_by_key, 2^28 int32 and float, mean run 1,000", 1 << 28, 1000, make_reduce_by_key, reduce_by_key,
     {PEER("CUB", cub_reduce_by_key, 1.05), COPY(0)}, 0.01},
    {"reduce_by_key, 2^28 int32 and float, runs of one", 1 << 28, 1, make_reduce_by_key, reduce_by_key,
     {PEER("CUB", cub_reduce_by_key, 0.95), COPY(0)}, 0.01},
};
// clang-format on
FAMILY(rows);
