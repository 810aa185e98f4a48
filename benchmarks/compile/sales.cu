/* sales.c in Thrust, with only the headers that it needs. */
#include <cstdio>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

struct Before {
    __device__ bool operator()(thrust::tuple<int, float> a, thrust::tuple<int, float> b) const
    {
        using thrust::get;
        return get<0>(a) != get<0>(b) ? get<0>(a) < get<0>(b) : get<1>(a) > get<1>(b);
    }
};

struct Taxed {
    __host__ __device__ float operator()(float price) const
    {
        return price * 1.25F;
    }
};

int report(int *shop, float *price, float *so_far, float *large, size_t n)
{
    using thrust::device, thrust::placeholders::_1;
    const auto sales = thrust::make_zip_iterator(shop, price);
    thrust::sort(device, sales, sales + n, Before());
    thrust::inclusive_scan_by_key(device, shop, shop + n, price, so_far);
    const float total = thrust::transform_reduce(device, price, price + n, Taxed(), 0.0F, cuda::std::plus<float>());
    const size_t count = thrust::copy_if(device, price, price + n, large, _1 > 100) - large;
    const size_t first = thrust::find(device, shop, shop + n, 7) - shop;
    return printf("%g %zu %zu\n", total, count, first);
}
