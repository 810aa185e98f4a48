/* Hand-written kernels for a row-major matrix of `pieces` rows and `parameter` columns. */
#include "benchmarks/gpu/peer.cuh"

/* The grid's stride is a whole number of rows, so each of a thread's sums stays in one column. */
template <class T> static __global__ void sum_columns(const Vector<T> *in, unsigned vectors, unsigned width, T *out)
{
    constexpr unsigned EACH_THREAD = 16 / sizeof(T);
    constexpr unsigned SPAN = THREADS * EACH_THREAD;
    __shared__ T partials[SPAN];
    T sums[EACH_THREAD] = {};
#pragma unroll 4
    for (unsigned v = thread_index(); v < vectors; v += thread_count()) {
        const Vector<T> vector = in[v];
        for (unsigned k = 0; k < EACH_THREAD; k++)
            sums[k] += vector.items[k];
    }

    /* The block adds up its sums of each column, and then adds that to the result. */
    for (unsigned k = 0; k < EACH_THREAD; k++)
        partials[threadIdx.x * EACH_THREAD + k] = sums[k];
    __syncthreads();
    for (unsigned first = threadIdx.x; first < min(width, SPAN); first += THREADS) {
        T sum = 0;
        for (unsigned k = first; k < SPAN; k += width)
            sum += partials[k];
        atomicAdd(&out[(blockIdx.x * SPAN + first) % width], sum);
    }
}

template <class T> static rj_status column_sums(Work *work)
{
    const unsigned each_thread = 16 / sizeof(T);
    if (RESIDENT_BLOCKS * THREADS * each_thread % work->parameter || work->n % each_thread)
        abort();
    check(cudaMemsetAsync(work->out, 0, work->parameter * sizeof(T)));
    sum_columns<<<RESIDENT_BLOCKS, THREADS>>>((Vector<T> *)work->in, work->n / each_thread, work->parameter,
                                              (T *)work->out);
    return finish();
}

RUN(kernel_column_sums_f32)
{
    return column_sums<float>(work);
}

RUN(kernel_column_sums_f64)
{
    return column_sums<double>(work);
}

/* A tile is read by rows and written by columns. Its padding keeps a column's elements in different banks. Both
 * sides of the matrix are multiples of TILE. */
enum { TILE = 64, TILE_STEP = THREADS / TILE };

template <class T>
static __global__ void transpose_tiles(const T *__restrict__ in, unsigned height, unsigned width,
                                       T *__restrict__ out)
{
    __shared__ T tile[TILE][TILE + 1];
    const unsigned top = blockIdx.x / (width / TILE) * TILE;
    const unsigned left = blockIdx.x % (width / TILE) * TILE;
    const unsigned x = threadIdx.x % TILE;
    const unsigned y = threadIdx.x / TILE;
#pragma unroll
    for (unsigned k = 0; k < TILE; k += TILE_STEP)
        tile[y + k][x] = in[(top + y + k) * width + left + x];
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < TILE; k += TILE_STEP)
        out[(left + y + k) * height + top + x] = tile[x][y + k];
}

template <class T> static rj_status transpose(Work *work)
{
    transpose_tiles<<<work->n / (TILE * TILE), THREADS>>>((T *)work->in, work->pieces, work->parameter,
                                                          (T *)work->out);
    return finish();
}

RUN(kernel_transpose_f32)
{
    return transpose<float>(work);
}

RUN(kernel_transpose_f64)
{
    return transpose<double>(work);
}

/* A thread takes a row. */
static __global__ void split_triples(const float *__restrict__ in, unsigned height, float *__restrict__ out)
{
    const unsigned row = thread_index();
    if (row >= height)
        return;
    for (unsigned column = 0; column < 3; column++)
        out[column * height + row] = in[3 * row + column];
}

RUN(kernel_transpose_triples)
{
    split_triples<<<blocks_for(work->pieces), THREADS>>>((float *)work->in, work->pieces, (float *)work->out);
    return finish();
}
