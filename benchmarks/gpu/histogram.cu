#include <cub/device/device_histogram.cuh>

#include "benchmarks/gpu/peer.cuh"

template <class Item, class Bound> static rj_status histogram(Work *work)
{
    const Bound upper = work->parameter > work->pieces ? work->parameter : work->pieces;
    return CUB(DeviceHistogram::HistogramEven, (const Item *)work->in, (uint32_t *)work->out, (int)work->pieces + 1,
               Bound(0), upper, length(work));
}

RUN(cub_histogram_i32)
{
    return histogram<int32_t, int>(work);
}

RUN(cub_histogram_u8)
{
    return histogram<uint8_t, int>(work);
}

RUN(cub_histogram_f32)
{
    return histogram<float, float>(work);
}
