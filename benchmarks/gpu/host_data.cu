#include <thrust/scan.h>

#include "benchmarks/gpu/peer.cuh"

RUN(thrust_scan_of_host_data)
{
    int32_t *data = (int32_t *)work->in;
    const size_t bytes = work->n * sizeof *data;
    check(cudaMemcpy(data, work->keys, bytes, cudaMemcpyHostToDevice));
    thrust::inclusive_scan(pooled(), data, data + work->n, data);
    return finish(cudaMemcpy(work->keys_out, data, bytes, cudaMemcpyDeviceToHost));
}
