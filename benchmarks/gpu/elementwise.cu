#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/iterator>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/gather.h>
#include <thrust/transform.h>

#include "benchmarks/gpu/pooled.cuh"
#include "benchmarks/gpu/queue.h"

struct Saxpy {
    __device__ float operator()(float x, float y) const
    {
        return 3 * x + y;
    }
};

struct IsPositive {
    __device__ int operator()(float x) const
    {
        return x > 0;
    }
};

struct Particle {
    float place[4], speed[4];
};

struct Moved {
    __device__ Particle operator()(Particle particle) const
    {
        for (int k = 0; k < 4; k++)
            particle.place[k] += particle.speed[k];
        return particle;
    }
};

#define IN ((float *)work->in)
#define OUT ((float *)work->out)

RUN(cub_saxpy)
{
    return finish(cub::DeviceTransform::Transform(cuda::std::make_tuple(IN, (float *)work->keys), OUT, length(work),
                                                  Saxpy{}));
}

RUN(thrust_saxpy)
{
    thrust::transform(pooled(), IN, IN + work->n, (float *)work->keys, OUT, Saxpy{});
    return finish();
}

RUN(cub_move_particles)
{
    return finish(
        cub::DeviceTransform::Transform((Particle *)work->in, (Particle *)work->out, length(work), Moved{}));
}

RUN(thrust_gather)
{
    thrust::gather(pooled(), (int32_t *)work->keys, (int32_t *)work->keys + work->n, IN, OUT);
    return finish();
}

RUN(cub_min_element)
{
    float *least = host_result<float>() + 2;
    const rj_status status = CUB(DeviceReduce::ArgMin, IN, least, host_result<int64_t>(), (int64_t)work->n);
    work->answer = *host_result<int64_t>();
    return status;
}

RUN(thrust_min_element)
{
    work->answer = thrust::min_element(pooled(), IN, IN + work->n) - IN;
    return RJ_OK;
}

RUN(cub_count_if)
{
    return answered(work, CUB(DeviceReduce::TransformReduce, IN, host_result<int>(), length(work),
                              cuda::std::plus<>{}, IsPositive{}, 0));
}

RUN(thrust_count_if)
{
    work->answer = thrust::count_if(pooled(), IN, IN + work->n, IsPositive{});
    return RJ_OK;
}

RUN(cub_adjacent_difference)
{
    return CUB(DeviceAdjacentDifference::SubtractLeft, (int32_t *)work->keys, length(work), cuda::std::minus<>{});
}

/* ---- CUB has no call for both extremes, so this is a reduction of vectors. ---- */

struct Extremes {
    float least, greatest;
    int least_at, greatest_at;
};

/* Of equal elements the first wins, in whichever order they meet. */
struct Widen {
    __device__ Extremes operator()(Extremes a, Extremes b) const
    {
        const bool lower = b.least < a.least || (b.least == a.least && b.least_at < a.least_at);
        const bool higher = b.greatest > a.greatest || (b.greatest == a.greatest && b.greatest_at < a.greatest_at);
        return {lower ? b.least : a.least, higher ? b.greatest : a.greatest, lower ? b.least_at : a.least_at,
                higher ? b.greatest_at : a.greatest_at};
    }
};

struct ExtremesOfVector {
    const Vector<float> *vectors;
    __device__ Extremes operator()(int v) const
    {
        const Vector<float> vector = vectors[v];
        Extremes extremes = {vector.items[0], vector.items[0], 4 * v, 4 * v};
        for (int k = 1; k < 4; k++)
            extremes = Widen{}(extremes, {vector.items[k], vector.items[k], 4 * v + k, 4 * v + k});
        return extremes;
    }
};

RUN(cub_minmax_element)
{
    Extremes *result = host_result<Extremes>();
    const rj_status status =
        CUB(DeviceReduce::TransformReduce, cuda::counting_iterator<int>(0), result, length(work) / 4, Widen{},
            ExtremesOfVector{(Vector<float> *)work->in}, Extremes{INFINITY, -INFINITY, 0, 0});
    work->answer = result->least_at * work->n + result->greatest_at;
    return status;
}

/* ---- For queue.c ---- */

struct BoundSaxpy {
    float a;
    __device__ float operator()(float x, float y) const
    {
        return a * x + y;
    }
};

static __global__ void nothing()
{
}

template <class Call> static cudaError_t queue_calls(Call call)
{
    cudaError_t error = cudaSuccess;
    restart_clock();
    for (int k = 0; k < QUEUED_CALLS && error == cudaSuccess; k++)
        error = call();
    stop_clock();
    return error;
}

RUN(cub_queue_saxpy)
{
    const auto inputs = cuda::std::make_tuple(IN, (float *)work->keys);
    return finish(
        queue_calls([&] { return cub::DeviceTransform::Transform(inputs, OUT, length(work), BoundSaxpy{3}); }));
}

RUN(cub_queue_reduce)
{
    return with_scratch([&](void *scratch, size_t &bytes) {
        return queue_calls([&] { return cub::DeviceReduce::Sum(scratch, bytes, IN, OUT, length(work)); });
    });
}

RUN(queue_bare_launches)
{
    (void)work;
    queue_calls([] {
        nothing<<<1, 32>>>();
        return cudaSuccess;
    });
    return finish();
}
