/* What the peers are written with. A peer is declared in its family's C file as `Run name;`. */
#ifndef BENCHMARKS_GPU_PEER_CUH
#define BENCHMARKS_GPU_PEER_CUH

#include <cstdio>
#include <cstdlib>

#include "benchmarks/work.h"

#define RUN(name) extern "C" rj_status name(Work *work)

inline void check(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

inline rj_status finish(cudaError_t error = cudaGetLastError())
{
    check(error);
    check(cudaStreamSynchronize(nullptr));
    return RJ_OK;
}

inline void *cub_scratch;
inline size_t cub_scratch_bytes;

/* CUB's best case: a warm call neither asks for its scratch's size nor allocates it. */
template <class Call> void queue_with_scratch(Call call)
{
    size_t bytes = cub_scratch_bytes;
    if (cub_scratch && call(cub_scratch, bytes) == cudaSuccess)
        return;
    check(call(nullptr, cub_scratch_bytes));
    check(cudaFree(cub_scratch));
    check(cudaMalloc(&cub_scratch, cub_scratch_bytes));
    check(call(cub_scratch, cub_scratch_bytes));
}

template <class Call> rj_status with_scratch(Call call)
{
    queue_with_scratch(call);
    return finish(cudaSuccess);
}

/* Runs a function of CUB's, such as `DeviceScan::InclusiveSum`, on the arguments that follow its scratch. */
#define CUB(function, ...) \
    with_scratch([&](void *scratch, size_t &bytes) { return cub::function(scratch, bytes, __VA_ARGS__); })

/* The same for a step that others follow: it does not wait. */
#define QUEUE_CUB(function, ...) \
    queue_with_scratch([&](void *scratch, size_t &bytes) { return cub::function(scratch, bytes, __VA_ARGS__); })

/* CUB's quickest way to hand the host a result: pinned memory, which its kernel writes to directly. */
template <class T> T *host_result()
{
    static void *memory;
    if (!memory)
        check(cudaMallocHost(&memory, 64));
    return (T *)memory;
}

/* Takes the `int` that a finished call has left there as the answer. */
inline rj_status answered(Work *work, rj_status status)
{
    work->answer = *host_result<int>();
    return status;
}

/* CUB and Thrust are given 32-bit lengths, with which they are at their fastest. */
inline int length(const Work *work)
{
    return (int)work->n;
}

/* ---- For hand-written kernels ---- */

/* An H100 has 132 multiprocessors, each with room for 2,048 threads. */
enum { PROCESSORS = 132, THREADS = 256, RESIDENT_BLOCKS = PROCESSORS * 2048 / THREADS };

inline unsigned blocks_for(size_t items, size_t per_block = THREADS)
{
    return (unsigned)((items + per_block - 1) / per_block);
}

inline __device__ unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

inline __device__ unsigned thread_count()
{
    return gridDim.x * blockDim.x;
}

/* Elements that are loaded together. */
template <class T, int COUNT = 16 / sizeof(T)> struct alignas(16) Vector {
    T items[COUNT];
};

/* An unsigned integer that is ordered as the float is. */
inline __device__ uint32_t radix_key(float x)
{
    const uint32_t bits = __float_as_uint(x);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

inline __device__ float from_radix_key(uint32_t key)
{
    return __uint_as_float(key >> 31 ? key ^ 1u << 31 : ~key);
}

/* ---- Steps that several families share, so that CUB compiles each once. None waits. ---- */

void queue_prefix_sum(int32_t *items, int n);
void queue_sort_floats(const float *in, float *out, int n);
/* In place, for more keys than one block sorts. `room` holds `2 n` words. */
void queue_sort_pairs(uint32_t *keys, uint32_t *values, uint32_t *room, int n);

#endif
