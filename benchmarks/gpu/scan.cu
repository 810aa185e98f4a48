#include <cub/device/device_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "benchmarks/gpu/peer.cuh"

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
    const int32_t *in = (int32_t *)work->in;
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
