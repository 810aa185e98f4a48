#include <cub/device/device_scan.cuh>
#include <cuda/iterator>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "benchmarks/gpu/pooled.cuh"

void queue_prefix_sum(int32_t *items, int n)
{
    QUEUE_CUB(DeviceScan::InclusiveSum, items, items, n);
}

RUN(cub_scan_i32)
{
    return CUB(DeviceScan::InclusiveSum, (int32_t *)work->in, (int32_t *)work->out, length(work));
}

RUN(cub_scan_f32)
{
    return CUB(DeviceScan::InclusiveSum, (float *)work->in, (float *)work->out, length(work));
}

RUN(cub_scan_by_key)
{
    return CUB(DeviceScan::InclusiveSumByKey, (int32_t *)work->keys, (float *)work->in, (float *)work->out,
               length(work));
}

template <class Policy> static rj_status scan_i32(Policy policy, const Work *work)
{
    int32_t *in = (int32_t *)work->in;
    thrust::inclusive_scan(policy, in, in + work->n, (int32_t *)work->out);
    return RJ_OK;
}

RUN(thrust_scan_i32)
{
    return scan_i32(thrust::device, work);
}

RUN(pooled_scan_i32)
{
    return scan_i32(pooled(), work);
}

/* Of the first int32 of each struct of `parameter` bytes. */
RUN(cub_scan_field)
{
    const auto fields = cuda::make_strided_iterator((int32_t *)work->in, (int)(work->parameter / sizeof(int32_t)));
    return CUB(DeviceScan::InclusiveSum, fields, (int32_t *)work->out, length(work));
}

/* ---- For scan_table.c ---- */

RUN(cub_scan_either)
{
    int32_t *in = (int32_t *)work->in;
    int32_t *out = (int32_t *)work->out;
    return work->parameter ? CUB(DeviceScan::ExclusiveSum, in, out, length(work))
                           : CUB(DeviceScan::InclusiveSum, in, out, length(work));
}

RUN(thrust_scan_either)
{
    int32_t *in = (int32_t *)work->in;
    int32_t *out = (int32_t *)work->out;
    if (work->parameter)
        thrust::exclusive_scan(thrust::device, in, in + work->n, out);
    else
        thrust::inclusive_scan(thrust::device, in, in + work->n, out);
    return RJ_OK;
}

/* ---- For host_data.c ---- */

RUN(thrust_scan_of_host_data)
{
    int32_t *data = (int32_t *)work->in;
    const size_t bytes = work->n * sizeof *data;
    check(cudaMemcpy(data, work->keys, bytes, cudaMemcpyHostToDevice));
    thrust::inclusive_scan(pooled(), data, data + work->n, data);
    return finish(cudaMemcpy(work->keys_out, data, bytes, cudaMemcpyDeviceToHost));
}
