#include "benchmarks/jobs.h"

Run cub_saxpy, thrust_saxpy, thrust_gather, cub_min_element, thrust_min_element, cub_count_if, thrust_count_if;
Run cub_minmax_element, cub_adjacent_difference, cub_move_particles;

RJ_FUNCTION(float, saxpy, (float x, float y), { return 3 * x + y; });
RJ_FUNCTION(bool, is_positive, (float x), { return x > 0; });
RJ_DECLARE(typedef struct { float place[4], speed[4]; } Particle;);
RJ_FUNCTION(Particle, moved, (Particle particle), {
    for (int k = 0; k < 4; k++)
        particle.place[k] += particle.speed[k];
    return particle;
});

static void make_pairs(Work *work)
{
    make_scan_f32(work);
    work->keys = input_steps(work, AS_F32);
}

static void make_gather(Work *work)
{
    make_scan_f32(work);
    work->keys = input_array(work, work->n * sizeof(int32_t));
    platform_random(work->keys, work->n, AS_I32, 0, work->parameter);
}

static void make_floats(Work *work)
{
    work->in = input_array(work, work->n * sizeof(float));
    platform_random(work->in, work->n, AS_F32, -(1 << 23), 1 << 24);
}

static void make_particles(Work *work)
{
    const size_t bytes = work->n * sizeof(Particle);
    work->in = input_array(work, bytes);
    platform_random(work->in, bytes / sizeof(float), AS_F32, 0, 1 << 20);
    work->out = output_array(work, bytes);
}

static rj_status move_particles(Work *work)
{
    return rj_transform(work->rj, ITEMS(Particle, in), ITEMS(Particle, out), rj_fn(moved));
}

static rj_status transform(Work *work)
{
    return rj_transform(work->rj, rj_zip(ITEMS(float, in), ITEMS(float, keys)), ITEMS(float, out), rj_fn(saxpy));
}

static rj_status gather(Work *work)
{
    return rj_gather(work->rj, ITEMS(int32_t, keys), ITEMS(float, in), ITEMS(float, out));
}

static rj_status min_element(Work *work)
{
    return rj_min_element(work->rj, ITEMS(float, in), rj_less, &work->answer);
}

static rj_status minmax_element(Work *work)
{
    size_t least = 0;
    size_t greatest = 0;
    const rj_status status = rj_minmax_element(work->rj, ITEMS(float, in), rj_less, &least, &greatest);
    work->answer = least * work->n + greatest;
    return status;
}

static void make_differences(Work *work)
{
    work->keys = in_place_array(work, work->n * sizeof(int32_t));
    platform_random(work->keys, work->n, AS_I32, 0, 1 << 30);
}

static rj_status adjacent_difference(Work *work)
{
    return rj_adjacent_difference(work->rj, ITEMS(int32_t, keys), ITEMS(int32_t, keys), rj_minus);
}

static rj_status count_if(Work *work)
{
    return rj_count_if(work->rj, ITEMS(float, in), rj_fn(is_positive), &work->answer);
}

/* The floor is 0.95 for gather, which checks its indices, and where a peer is within 10% of the copy's GB/s. */
// clang-format off
static const Row rows[] = {
    {"transform, saxpy of 2^28 floats", 1 << 28, 0, make_pairs, transform,
     {PEER("CUB", cub_saxpy, 0.95), PEER("Thrust", thrust_saxpy, 0.95), COPY(0)}, 0, HEADLINE},
    {"transform, 2^25 structs of 32 bytes", 1 << 25, 0, make_particles, move_particles,
     {PEER("CUB", cub_move_particles, 0.95), COPY(0)}, 0},
    {"gather, 2^26 floats from anywhere", 1 << 26, 1 << 26, make_gather, gather, {PEER("Thrust", thrust_gather, 0.95)}, 0},
    {"gather, 2^26 floats from the first 2^16", 1 << 26, 1 << 16, make_gather, gather, {PEER("Thrust", thrust_gather, 0.95)}, 0},
    {"min_element, 2^28 floats", 1 << 28, 0, make_floats, min_element,
     {PEER("CUB", cub_min_element, 0.95), PEER("Thrust, pooled", thrust_min_element, 1.0), COPY(0)}, 0.01},
    {"count_if, 2^28 floats", 1 << 28, 0, make_floats, count_if,
     {PEER("CUB", cub_count_if, 0.95), PEER("Thrust, pooled", thrust_count_if, 0.95), COPY(0)}, 0.01},
    {"minmax_element, 2^28 floats", 1 << 28, 0, make_floats, minmax_element,
     {PEER("CUB's reduce", cub_minmax_element, 0.95), COPY(0)}, 0.01},
    {"adjacent_difference, 2^28 int32 in place", 1 << 28, 0, make_differences, adjacent_difference,
     {PEER("CUB", cub_adjacent_difference, 0.95), COPY(0)}},
};
// clang-format on
FAMILY(rows);
