/* Hand-written kernels that combine the values `in` by their int32 `keys` into `parameter` bins, with atomics.
 * Lengths are multiples of 4. */
#include "benchmarks/gpu/peer.cuh"
#include "benchmarks/platform.h"

enum { BIG_BLOCK = 1024, WARP = 32 };

#define KEYS ((const Vector<int32_t> *)work->keys)

template <class T> struct Sum {
    typedef T Value;
    static constexpr T IDENTITY = 0;
    static __device__ void combine(T *bin, T x)
    {
        atomicAdd(bin, x);
    }
};

/* The bits of floats ascend as signed integers above 0, and descend as unsigned ones below it. */
struct Maximum {
    typedef float Value;
    static constexpr float IDENTITY = -INFINITY;
    static __device__ void combine(float *bin, float x)
    {
        if (x >= 0)
            atomicMax((int *)bin, __float_as_int(x));
        else
            atomicMin((unsigned *)bin, __float_as_uint(x));
    }
};

template <class Op> static __global__ void clear_bins(typename Op::Value *out, unsigned bins)
{
    if (thread_index() < bins)
        out[thread_index()] = Op::IDENTITY;
}

/* Each block has `copies` of the bins in shared memory, a power of two. Without values, it counts. */
template <class Op, bool HAS_VALUES, class T = typename Op::Value>
static __global__ void __launch_bounds__(BIG_BLOCK, 2)
    combine_in_shared(const Vector<int32_t> *keys, const Vector<T, 4> *values, unsigned vectors, unsigned bins,
                      unsigned copies, T *out)
{
    extern __shared__ double memory[];
    T *own = (T *)memory;
    for (unsigned i = threadIdx.x; i < bins * copies; i += BIG_BLOCK)
        own[i] = Op::IDENTITY;
    __syncthreads();

    const unsigned copy = threadIdx.x & (copies - 1);
#pragma unroll 2
    for (unsigned v = thread_index(); v < vectors; v += thread_count()) {
        const Vector<int32_t> key = keys[v];
        Vector<T, 4> value = {{1, 1, 1, 1}};
        if (HAS_VALUES)
            value = values[v];
        for (int k = 0; k < 4; k++)
            Op::combine(&own[key.items[k] * copies + copy], value.items[k]);
    }
    __syncthreads();

    /* The copies meet in the first, and then the blocks meet in the result. */
    for (unsigned bin = threadIdx.x; bin < bins; bin += BIG_BLOCK) {
        for (unsigned other = 1; other < copies; other++)
            Op::combine(&own[bin * copies], own[bin * copies + other]);
        Op::combine(&out[bin], own[bin * copies]);
    }
}

/* Lanes would contend for a few bins, so then each has a copy of its own. */
template <class Op, bool HAS_VALUES = true> static rj_status shared_atomics(Work *work)
{
    typedef typename Op::Value T;
    const unsigned bins = work->parameter;
    const unsigned copies = bins <= 128 ? WARP : 1;
    clear_bins<Op><<<blocks_for(bins), THREADS>>>((T *)work->out, bins);
    combine_in_shared<Op, HAS_VALUES><<<2 * PROCESSORS, BIG_BLOCK, bins * copies * sizeof(T)>>>(
        KEYS, (const Vector<T, 4> *)work->in, work->n / 4, bins, copies, (T *)work->out);
    return finish();
}

RUN(shared_maxima_f32)
{
    return shared_atomics<Maximum>(work);
}

RUN(shared_sums_f32)
{
    return shared_atomics<Sum<float>>(work);
}

RUN(shared_sums_f64)
{
    return shared_atomics<Sum<double>>(work);
}

RUN(shared_counts)
{
    return shared_atomics<Sum<uint32_t>, false>(work);
}

/* ---- 65,536 bins fit shared memory as 16-bit counts. One that reaches SPILL hands that much to the result. ----
 */

enum { MANY_BINS = 65536, SPILL = 0x8000 };

static __global__ void __launch_bounds__(BIG_BLOCK)
    count_in_halves(const Vector<int32_t> *keys, unsigned vectors, uint32_t *out)
{
    enum { LOADS = 4 };
    extern __shared__ uint32_t pairs[];
    for (unsigned i = threadIdx.x; i < MANY_BINS / 2; i += BIG_BLOCK)
        pairs[i] = 0;
    __syncthreads();

    /* One block fills a multiprocessor, so each thread keeps several loads in flight. */
    for (unsigned first = thread_index(); first < vectors; first += LOADS * thread_count()) {
        Vector<int32_t> loaded[LOADS];
#pragma unroll
        for (unsigned v = 0; v < LOADS; v++)
            loaded[v] = keys[min(first + v * thread_count(), vectors - 1)];
#pragma unroll
        for (unsigned k = 0; k < 4 * LOADS; k++) {
            if (first + k / 4 * thread_count() >= vectors)
                break;
            const unsigned bin = loaded[k / 4].items[k % 4];
            const unsigned shift = bin % 2 * 16;
            if ((uint16_t)(atomicAdd(&pairs[bin / 2], 1u << shift) >> shift) == SPILL - 1) {
                atomicSub(&pairs[bin / 2], (unsigned)SPILL << shift);
                atomicAdd(&out[bin], (unsigned)SPILL);
            }
        }
    }
    __syncthreads();

    for (unsigned bin = threadIdx.x; bin < MANY_BINS; bin += BIG_BLOCK)
        atomicAdd(&out[bin], pairs[bin / 2] >> bin % 2 * 16 & 0xFFFF);
}

RUN(shared_counts_in_halves)
{
    const int bytes = MANY_BINS * sizeof(uint16_t);
    static const cudaError_t allowed =
        cudaFuncSetAttribute(count_in_halves, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    check(allowed);
    check(cudaMemsetAsync(work->out, 0, MANY_BINS * sizeof(uint32_t)));
    count_in_halves<<<PROCESSORS, BIG_BLOCK, bytes>>>(KEYS, work->n / 4, (uint32_t *)work->out);
    return finish();
}

/* ---- Yet more bins stay in global memory. ---- */

static __global__ void add_in_global(const int32_t *keys, const int32_t *values, unsigned n, int32_t *out)
{
    const unsigned i = thread_index();
    if (i < n)
        atomicAdd(&out[keys[i]], values ? values[i] : 1);
}

/* Without `in`, it counts. */
RUN(global_sums_i32)
{
    check(cudaMemsetAsync(work->out, 0, work->parameter * sizeof(int32_t)));
    add_in_global<<<blocks_for(work->n), THREADS>>>((int32_t *)work->keys, (int32_t *)work->in, work->n,
                                                    (int32_t *)work->out);
    return finish();
}

static __global__ void fill_zipf(int32_t *keys, unsigned n, int bins)
{
    const unsigned i = thread_index();
    if (i < n)
        keys[i] = min((int)pow(bins + 1.0, scramble(i) * 0x1p-64), bins) - 1;
}

/* Makes the `keys`, with bin `k` about as likely as 1 / (k + 1). */
RUN(draw_zipf_keys)
{
    fill_zipf<<<blocks_for(work->n), THREADS>>>((int32_t *)work->keys, work->n, work->parameter);
    return finish();
}
